"""Numbers that carry value labels and declared missing values, as in SPSS, Stata and haven."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter.tables.raw import RawColumn, TextCells, number_text, recode
from reporter.tables.table import Column
from reporter.tables.types.levels import evident_order
from reporter.tables.types.missing_values import NON_ANSWER


def without_declared(column: Column, ranges: Sequence[tuple[float, float]]) -> Column:
    """With the values in any of these closed ranges made missing."""
    declared = np.zeros(len(column.values), bool)
    for low, high in ranges:
        declared |= (column.values >= low) & (column.values <= high)
    codes = [number_text(code) for code in np.unique(column.values[declared])[:5]]
    return column.without(declared, "declared_missing", codes=[*codes])


def as_factor(column: Column) -> Column:
    """A numeric column as levels in rising order."""
    distinct = np.unique(column.values[~column.missing])
    names = TextCells.of(column.name, map(number_text, distinct))
    positions = np.where(column.missing, -1, np.searchsorted(distinct, column.values))
    return replace(column, kind="categorical", values=recode(positions, names.values), levels=tuple(names.texts))


def relabel(column: Column, labels: Mapping[str, str]) -> Column:
    """A factor with its levels renamed. Levels that get the same label become one."""
    names = TextCells.of(column.name, (labels.get(level, level) for level in column.levels))
    aliases = {**{code: labels.get(level, level) for code, level in column.aliases.items()}, **labels}
    return replace(column, values=recode(column.values, names.values), levels=tuple(names.texts), aliases=aliases)


def reordered(column: Column, levels: list[str]) -> Column:
    position = {level: i for i, level in enumerate(levels)}
    return replace(column, values=recode(column.values, map(position.__getitem__, column.levels)), levels=tuple(levels))


def _without_non_answers(column: Column, labels: Mapping[str, str]) -> Column:
    """Codes labelled "Don't know" and the like are missing, unless they simply continue a list of categories. So, in
    any language, are labelled negative codes beside unlabelled amounts that are never negative."""
    seen = np.unique(column.values[~column.missing])
    bare = [code for code in seen if number_text(code) not in labels]
    said = {code: labels[number_text(code)] for code in seen if number_text(code) in labels}
    if not bare and len(seen) and seen[0] >= 0 and (np.diff(seen) == 1).all():
        return column
    amounts = len(bare) > 3 and bare[0] >= 0
    codes = [code for code, label in said.items() if NON_ANSWER.fullmatch(label) or (amounts and code < 0)]
    return column.without(np.isin(column.values, codes), "non_answers", codes=[*map(number_text, codes)])


def with_labels(column: RawColumn, labels: Mapping[str, str], ordinal: bool = False) -> RawColumn:
    """A factor in the order of its codes if every value has a label. A scale with labels at its ends stays a number."""
    if not labels:
        return column
    if isinstance(column, TextCells):
        return relabel(Column(column.name, "categorical", column.values, tuple(column.texts)), labels)
    if column.kind != "numeric":
        return column
    column = _without_non_answers(column, labels)
    factor = as_factor(column)
    if not factor.levels or not all(level in labels for level in factor.levels):
        return column
    factor = relabel(factor, labels)
    levels = list(factor.levels)
    ordered = len(levels) > 2 and (ordinal or evident_order(levels) in (levels, levels[::-1]))
    return replace(factor, kind="ordered") if ordered else factor
