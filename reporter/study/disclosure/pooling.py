"""Pooling rare levels before any model sees them, so that nothing can name them or describe their rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from reporter.errors import InputError
from reporter.settings import Modelling
from reporter.study.encodings.features import replay_features
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.roles import is_private
from reporter.study.roles.people import is_contact
from reporter.study.study import Study
from reporter.tables.table import Column


def follows_r(models: Any, test_column: str | None) -> bool:
    """Whether coefficient tables must be those that R gives for the same training rows."""
    return "workshop" in models or bool(test_column)


def pool_rare_levels(study: Study, settings: Modelling) -> Study:
    """The study with its unordered predictors' rare levels pooled, in the table and in the sample.

    Where the fit must be R's, levels stay apart and their figures are withheld afterwards, unless the rare one is the
    reference that all others are measured from. That holds for every ordered factor, whose contrasts count its levels.
    Columns that say which rows belong together stay as they are.
    """
    min_count, as_r = settings.min_count, follows_r(settings.models, settings.test_column)
    sample, record = study.sample, study.plan.record
    if len(sample) < min_count:
        raise InputError(f"Too few rows: --min-count is {min_count}, and only {len(sample)} can be used.")
    pooled = {}
    for variable in sample.variables:
        column = study.table.column(variable.column)
        if not column.levels or column.kind == "ordered" or column.name in (*record.columns, *record.kept_whole):
            continue
        rare = _rare(column, min_count)
        is_reference = rare[np.argmax(column.counts() > 0)]
        if (rare & (column.counts() > 0)).any() and not rare.all() and (is_reference or not as_r):
            pooled[column.name] = _pooled(column, rare)
    sample = replace(sample, min_count=min_count)
    if not pooled:
        return replace(study, sample=sample)
    table = replace(study.table, columns=tuple(pooled.get(column.name, column) for column in study.table.columns))
    variables = tuple(replace(v, levels=pooled[v.name].levels) if v.name in pooled else v for v in sample.variables)
    changed = [j for j, variable in enumerate(variables) if variable.name in pooled]
    x = sample.x.copy()
    x[:, changed] = replay_features(table, tuple(variables[j] for j in changed))[0]
    columns = tuple(c.model_copy(update={"pooled": c.name in pooled}) for c in study.data.columns)
    data = study.data.model_copy(update={"columns": columns})
    return replace(study, table=table, sample=replace(sample, x=x, variables=variables), data=data)


def _rare(column: Column, min_count: int) -> np.ndarray:
    """A stray address among ordinary levels counts as rare, however often it repeats."""
    rare = column.counts() < min_count
    if not is_private(column):
        rare[~rare] = [is_contact(column.levels[code]) for code in np.flatnonzero(~rare)]
    return rare


def _pooled(column: Column, rare: np.ndarray) -> Column:
    levels = [column.levels[code] for code in np.flatnonzero(~rare)]
    levels += [OTHER_LEVEL] * (OTHER_LEVEL not in levels)
    recoding = np.where(rare, levels.index(OTHER_LEVEL), np.cumsum(~rare) - 1)
    renamed = {column.levels[code]: OTHER_LEVEL for code in np.flatnonzero(rare)}
    aliases = {code: renamed.get(level, level) for code, level in column.aliases.items()} | renamed
    values = np.append(recoding, -1).astype(np.int32)[column.values]
    return replace(column, values=values, levels=tuple(levels), aliases=aliases)
