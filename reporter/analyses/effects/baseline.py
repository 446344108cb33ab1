"""The rows of a study that come before its treatment."""

from dataclasses import dataclass

import numpy as np

from reporter.study.study import Study


@dataclass(frozen=True, eq=False)
class Baseline:
    """`rows` marks them, and `columns` say so. If not `labelled`, they are only those at time 0."""

    columns: tuple[str, ...]
    rows: np.ndarray
    labelled: bool = True


def find_baseline(study: Study) -> Baseline | None:
    """From a phase such as pre or baseline, or from the time 0 of units that are followed."""
    roles, marks = study.roles, {}
    for name in dict.fromkeys(variable.column for variable in study.sample.variables):
        column, level = study.table.column(name), roles.before(name)
        plain = roles.of(name).role == "plain" and roles.of(name).basis in ("flag", "dictionary")
        if level in column.levels and not plain and roles.of(name).role != "treatment":
            marks[name] = column.values == column.levels.index(level)
    if marks:
        rows = next(iter(marks.values()))
        return Baseline(tuple(name for name, own in marks.items() if (own == rows).all()), rows)
    for time in map(study.table.column, roles.having("time")[:1]):
        followed = study.design.strata and study.design.level(time.name) is None
        if followed and time.kind == "numeric" and np.nanmin(time.values) == 0:
            return Baseline((time.name,), time.values == 0, labelled=False)
    return None
