"""The rows of a study that come before its treatment."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.study.encodings.features import columns_of
from reporter.study.roles.decided import Traits
from reporter.study.sample import Variable
from reporter.study.study import Study
from reporter.tables.table import Column


@dataclass(frozen=True, eq=False)
class Baseline:
    """`rows` marks them, and `columns` say so. If not `labelled`, they are only those at time 0."""

    columns: tuple[str, ...]
    rows: np.ndarray
    labelled: bool = True


def find_baseline(study: Study) -> Baseline | None:
    """From a phase such as pre or baseline, or from the time 0 of units that are followed."""
    roles, marks = study.roles, {}
    for name in columns_of(study.sample):
        column, level = study.table.column(name), roles.before(name)
        if level in column.levels and roles.of(name).declared != "plain" and roles.of(name).role != "treatment":
            marks[name] = column.values == column.levels.index(level)
    if marks:
        rows = next(iter(marks.values()))
        return Baseline(tuple(name for name, own in marks.items() if (own == rows).all()), rows)
    for time in map(study.table.column, roles.having("time")[:1]):
        followed = study.design.strata and study.design.level(time.name) is None
        if followed and time.kind == "numeric" and np.nanmin(time.values) == 0:
            return Baseline((time.name,), time.values == 0, labelled=False)
    return None


def after_baseline(study: Study, before: np.ndarray, treatment: str) -> tuple[Study, str | None]:
    """The later rows. Where whole units were treated, each one's earlier figure is a covariate, whose name is given."""
    rows, name = np.flatnonzero(~before), None
    table, sample, roles = study.table.take(rows), study.sample.take(rows), study.roles
    sample = sample.select([j for j, x in enumerate(sample.x.T) if np.fmax.reduce(x) > np.fmin.reduce(x)])
    if study.design.level(treatment):
        observed, units = Observed.of(study), study.design.strata[-1].labels
        totals, sizes = (np.bincount(units, own * before) for own in (observed.totals[:, 0], observed.sizes))
        first = (totals / np.where(sizes > 0, sizes, np.nan))[units[rows]]
        if np.fmax.reduce(first) > np.fmin.reduce(first) and np.isnan(first).mean() < 0.5:
            name = max((column.name for column in table.columns), key=len) + " (baseline)"
            table = replace(table, columns=(*table.columns, Column(name, "numeric", first)))
            variables = (*sample.variables, Variable(name, name, "numeric"))
            sample = replace(sample, x=np.column_stack([sample.x, first]), variables=variables)
            roles = replace(roles, traits={**roles.traits, name: Traits(fixed=True)})
    return replace(study, table=table, sample=sample, roles=roles), name
