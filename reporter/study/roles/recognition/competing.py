"""Competing events: other endings, such as death, after which the event can no longer come."""

import numpy as np

from reporter.study.roles.traits import is_flag, yes_and_no
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon
from reporter.tables.types.labelled import as_factor


def find_competing(table: Table, marker: str, censored: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The column that shows them, and the censored rows that had one.

    They are further levels of the event's `marker` or, for an event other than death, a flag for death.
    """
    column = _as_levels(table.column(marker))
    others = np.unique(column.values[censored & ~column.missing]).tolist()
    ended = [k for k in others if not lexicon.mentions(column.levels[k], "ongoing", "lost")]
    if len(ended) == len(others):
        # As in R's Surv, the lowest of several codes means censored. Words that do not say so could mean anything.
        coded = all(column.levels[k].isdecimal() for k in others)
        ended = sorted(others, key=lambda k: int(column.levels[k]))[1:] if coded else []
    if ended:
        return marker, np.isin(column.values, ended)
    if lexicon.mentions(marker, "death"):
        return None
    for flag in table.columns:
        if flag.name != marker and lexicon.is_just(flag.name, "death") and is_flag(flag):
            flag = _as_levels(flag)
            died = flag.values == flag.levels.index((yes_and_no(flag.levels) or ("1",))[0])
            if (died & censored).any():
                return flag.name, died & censored
    return None


def _as_levels(column: Column) -> Column:
    return as_factor(column) if column.kind == "numeric" else column
