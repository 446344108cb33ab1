"""Pooling rare levels before any model sees them, so that nothing can name them or describe their rows."""

from dataclasses import replace

import numpy as np

from reporter.errors import InputError, Public
from reporter.settings import Modelling
from reporter.study.disclosure.headcount import Headcount, find_headcount
from reporter.study.disclosure.recoding import recoded
from reporter.study.encodings.features import columns_of
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.roles import is_private
from reporter.study.roles.decided import Roles
from reporter.study.roles.people import is_contact
from reporter.study.sample import Sample
from reporter.study.study import Study
from reporter.tables.raw import recode
from reporter.tables.table import Column, Table

# Rows stand out if they are under this share of all, and this many standard deviations from the rest.
_FEW, _FAR = 0.05, 4


def joined_level(level: str) -> str:
    """What a level is called once it has taken in a few rows of others."""
    return f"{level} or other"


def joined_name(level: str | None) -> str | None:
    """Its own name, if it is such a level."""
    return level.removesuffix(joined_level("")) if level and level.endswith(joined_level("")) else None


def pool_rare_levels(study: Study, settings: Modelling) -> Study:
    """The study with its predictors' rare levels pooled, in the table and in the sample.

    A pool that is itself under the minimum could be worked out from the total and the other levels, so it joins a
    level that is not: secondary suppression, at the cost of a label. An ordered level joins its neighbour.

    Where the fit must be R's, levels stay apart and their figures are withheld afterwards, unless the rare one is the
    reference that all others are measured from. Columns that say which rows belong together stay as they are.
    """
    min_count, as_r = settings.min_count, settings.follows_r
    sample, record = study.sample, study.plan.record
    if len(sample) < min_count:
        raise InputError(Public(f"Too few rows: --min-count is {min_count}, and only {len(sample)} can be used."))
    people = None if as_r else find_headcount(study.table, study.response.name, sample, study.roles)
    pooled: dict[str, Column] = {}
    for variable in sample.variables:
        column = study.table.column(variable.column)
        if not column.levels or column.name in (*record.columns, *record.kept_whole):
            continue
        counted = _counted(people, column, min_count)
        rare, present = _rare(column, min_count, counted), column.counts() > 0
        if not (rare & present).any() or rare.all() or (as_r and not rare[np.argmax(present)]):
            continue
        if column.kind == "ordered":
            pooled |= {} if as_r else {column.name: _with_neighbours(column, rare)}
            continue
        pool = _renamed(column, dict.fromkeys(np.flatnonzero(rare).tolist(), OTHER_LEVEL))
        if not as_r and _rare(pool, min_count, counted)[pool.levels.index(OTHER_LEVEL)]:
            pool = _with_partner(pool, study)
        pooled[column.name] = pool
    sample = replace(sample, min_count=people.smallest_cell(min_count) if people else min_count)
    columns = tuple(c.model_copy(update={"pooled": c.name in pooled}) for c in study.data.columns)
    return recoded(
        replace(study, sample=sample, data=study.data.model_copy(update={"columns": columns, "min_count": min_count})),
        pooled,
    )


def standing_out(table: Table, response: str, sample: Sample, roles: Roles, settings: Modelling) -> np.ndarray:
    """The rows of a pool too small to show that lie far from all the rest, as a chief executive's pay does.

    They would distort any level that they joined, and could hide its finding. Left out, they are in no total either.
    """
    found, y, least = np.zeros(len(table), bool), table.column(response), settings.min_count
    if y.kind != "numeric" or settings.follows_r:
        return found
    people = find_headcount(table, response, sample, roles)
    for column in map(table.column, columns_of(sample)):
        if not column.levels:
            continue
        counted = _counted(people, column, least)
        rows = np.append(_rare(column, least, counted), False)[column.values]
        if 0 < (len(np.unique(counted.labels[rows])) if counted else rows.sum()) < least and rows.mean() < _FEW:
            rest, own = y.values[~rows], y.values[rows].mean()
            beyond = not rest.min() <= own <= rest.max()
            found |= rows & (beyond and abs(own - rest.mean()) > _FAR * rest.std())
    return found


def _counted(people: Headcount | None, column: Column, min_count: int) -> Headcount | None:
    """Rows count where a level is meant to be a person or two."""
    if not people or column.name == people.column or column.noted("stand_ins"):
        return None
    return None if people.mostly_thin(column, min_count) else people


def _rare(column: Column, min_count: int, people: Headcount | None) -> np.ndarray:
    """A stray address among ordinary levels counts as rare, however often it repeats."""
    rare = column.counts() < min_count
    if not is_private(column):
        rare[~rare] = [is_contact(column.levels[code]) for code in np.flatnonzero(~rare)]
    return rare | people.thin(column, min_count) if people else rare


def _with_partner(pool: Column, study: Study) -> Column:
    """The pool joins a level such as Unknown, or else the largest but the control, whose figures it moves least."""
    residual, control = study.roles.residual_levels(pool.name), study.roles.control(pool.name)
    counts, own = dict(zip(pool.levels, pool.counts().tolist(), strict=True)), pool.levels.index(OTHER_LEVEL)
    del counts[OTHER_LEVEL]
    partner = min(counts, key=lambda level: (level not in residual, level == control, -counts[level]))
    name = OTHER_LEVEL if partner in residual else joined_level(partner)
    return _renamed(pool, {pool.levels.index(partner): name, own: name})


def _with_neighbours(column: Column, rare: np.ndarray) -> Column:
    full, names = np.flatnonzero(~rare), {}
    for code in np.flatnonzero(rare & (column.counts() > 0)).tolist():
        nearest = int(full[np.abs(full - code).argmin()])
        names[code] = names[nearest] = joined_level(column.levels[nearest])
    return _renamed(column, names)


def _renamed(column: Column, names: dict[int, str]) -> Column:
    """Levels that get one name become one, where the first of them stood. The pool comes last."""
    new = [names.get(code, level) for code, level in enumerate(column.levels)]
    positions = {level: k for k, level in enumerate(sorted(dict.fromkeys(new), key=OTHER_LEVEL.__eq__))}
    renamed = {column.levels[code]: name for code, name in names.items()}
    aliases = {code: renamed.get(level, level) for code, level in column.aliases.items()}
    if column.noted("stand_ins"):
        # Someone in the pool counts as unseen in new rows, and so keeps their own name in the predictions.
        aliases = {code: level for code, level in aliases.items() if level != OTHER_LEVEL}
    else:
        aliases |= renamed
    values = recode(column.values, (positions[level] for level in new))
    return replace(column, values=values, levels=tuple(positions), aliases=aliases)
