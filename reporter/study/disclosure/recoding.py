"""Giving a study's factors other levels."""

from collections.abc import Mapping
from dataclasses import replace

from reporter.study.encodings.features import replay_features
from reporter.study.study import Study
from reporter.tables.table import Column


def recoded(study: Study, columns: Mapping[str, Column]) -> Study:
    """With these columns in place of their namesakes, in the table and in the sample."""
    sample = study.sample
    table = replace(study.table, columns=tuple(columns.get(column.name, column) for column in study.table.columns))
    variables = tuple(replace(v, levels=columns[v.name].levels) if v.name in columns else v for v in sample.variables)
    if changed := [j for j, variable in enumerate(variables) if variable.name in columns]:
        x = sample.x.copy()
        x[:, changed] = replay_features(table, tuple(variables[j] for j in changed))[0]
        sample = replace(sample, x=x, variables=variables)
    return replace(study, table=table, sample=sample)
