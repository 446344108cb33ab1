"""A contingency table whose count was named as the response: its cells are no observations, and its cases are."""

from dataclasses import replace

import numpy as np
from scipy.special import rel_entr

from reporter.results.base import Note
from reporter.settings import Settings
from reporter.study.roles.evidence import is_whole
from reporter.study.roles.recognition.weights import CROSSED, filled_cells
from reporter.study.roles.screening import counts_rows
from reporter.study.roles.traits import is_flag, is_treatment, is_year
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon

# Each of these says how the count itself is to be modelled, or names a column that must stay a predictor.
_ABOUT_THE_COUNT = (
    "task", "transform", "exposure", "predict", "horizon", "save_model", "focus", "control", "predictors",
    "drop", "keep", "group", "time", "by", "responses", "test_column", "fold_column",
)  # fmt: skip


def as_cases(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """With one margin as the response and the count as its weight.

    Only a name such as Freq says that cases are counted: the insects on each plot of a trial are laid out the same way.
    """
    count = table.column(settings.response or "")
    named = lexicon.is_just(count.name, "frequency") and is_whole(count) and not count.missing.any()
    if not named or settings.is_workshop or any(getattr(settings, name) for name in _ABOUT_THE_COUNT):
        return table, settings
    if settings.weights is not None or not {"exposure", "trials", "failures", "weight"}.isdisjoint(
        settings.roles.values()
    ):
        return table, settings
    margins = [column for column in table.columns if column is not count and not counts_rows(column)]
    if len(margins) < 2 or count.values.sum() <= len(table) or any(c.kind == "date" or is_year(c) for c in margins):
        return table, settings
    free = [c for c in margins if not find_name(c.name, list(settings.roles))]
    results = [c for c in free if not (is_treatment(c) or lexicon.mentions(c.name, "trait"))] or free
    results = [c for c in results if is_flag(c)] or results
    if not results or filled_cells(count, table, results[-1]) < CROSSED:
        return table, settings
    ties = [sum(_information(own, other, count.values) for other in margins if other is not own) for own in results]
    # Tables list what came first before what followed, so the last of equals is taken.
    response = results[int(np.flatnonzero(np.isclose(ties, max(ties)))[-1])]
    note = Note(code="cell_counts", columns=(count.name, response.name))
    update = {"response": response.name}
    if (
        response.kind == "numeric"
        and len(np.unique(response.values)) > 2
        and not lexicon.ends_in(response.name, "nominal")
    ):
        update["task"] = "ordinal"
    return replace(table, notes=(*table.notes, note)), settings.model_copy(update=update)


def _information(first: Column, second: Column, counts: np.ndarray) -> float:
    """The mutual information of two margins, which is G² of their independence over twice the cases."""
    rows, columns = (np.unique(margin.values, return_inverse=True)[1] for margin in (first, second))
    shares = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(shares, (rows, columns), counts / counts.sum())
    return float(rel_entr(shares, np.outer(shares.sum(axis=1), shares.sum(axis=0))).sum())
