"""Dummy variables: 0/1 columns that exclude one another are one category, and make one finding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from reporter.study.encodings.features import build_features
from reporter.study.encodings.filling import NO_FLAG_LEVEL
from reporter.study.related.units import is_constant_within
from reporter.study.study import Study
from reporter.tables.table import Column

# Two flags, such as black and hispanic, read well enough apart.
_FEWEST = 3
# Independent flags would meet in so many rows. None at all then has a chance of exp(-7), under 0.001.
_EXPECTED_OVERLAP = 7
_SHORTEST_STEM = 3
# So many flags are listed in a category's name, in up to so many letters, which a sentence does not cut short.
_SPELLED_OUT, _LONGEST_LIST = 3, 33


def find_dummies(study: Study, focus: str | None) -> list[list[str]]:
    """Each set of neighbouring flags of which no row has two. A treatment or the focus speaks for itself."""
    roles = study.roles
    apart = {focus, *roles.having("treatment"), *roles.having("time"), *roles.sisters}
    columns = (study.table.column(v.name) for v in study.sample.variables if v.kind == "numeric" and not v.is_date)
    flags = [c for c in columns if c.name not in apart and np.isin(c.values[~c.missing], (0, 1)).all()]
    found: list[list[str]] = []
    for run in sorted(_exclusive_runs(flags), key=len, reverse=True):
        free = [flag for flag in run if not any(flag.name in names for names in found)]
        counts = np.array([np.nansum(flag.values) for flag in free])
        if len(free) >= _FEWEST and (counts.sum() ** 2 - counts @ counts) / 2 >= _EXPECTED_OVERLAP * len(study.table):
            found.append([flag.name for flag in free])
    return found


def _exclusive_runs(flags: Sequence[Column]) -> Iterator[Sequence[Column]]:
    """From each flag on, as far as they exclude one another and have the same gaps."""
    stop = 0
    for start, first in enumerate(flags):
        if stop == len(flags):
            return
        taken, stop = first.values == 1, start + 1
        while (
            stop < len(flags) and not flags[stop].values[taken].any() and (flags[stop].missing == first.missing).all()
        ):
            taken, stop = taken | (flags[stop].values == 1), stop + 1
        yield flags[start:stop]


def with_categories(study: Study, dummies: Sequence[Sequence[str]]) -> Study:
    """With one category in place of each set, unless the table already has the column that the set was made from."""
    if not dummies:
        return study
    table, gone = study.table, {name for names in dummies for name in names}
    sample = study.sample.select([j for j, v in enumerate(study.sample.variables) if v.name not in gone])
    added = []
    for names in dummies:
        category = _category([table.column(name) for name in names], {column.name for column in table.columns})
        if not any(_gives(sample.x[:, j], category) for j in range(len(sample.variables))):
            table = replace(table, columns=(*table.columns, category))
            added.append(category.name)
    x, variables = build_features(table, added)
    sample = replace(sample, x=np.hstack([sample.x, x]), variables=sample.variables + variables)
    return replace(study, table=table, sample=sample)


def _category(flags: Sequence[Column], taken: set[str]) -> Column:
    """Named for the stem that the flags share, as region is for region_north, or else "category" with a few."""
    names = [flag.name for flag in flags]
    levels = [flag.label or flag.name for flag in flags]
    shared = "".join(letters[0] for letters in takewhile(lambda own: len(set(own)) == 1, zip(*names, strict=False)))
    stem = re.findall(r".*[\W_]|\D*", shared)[0]
    name, ends = re.sub(r"[\W_]+$", "", stem), [own.removeprefix(stem) for own in names]
    if len(name) < _SHORTEST_STEM or name in taken or not all(ends) or (name == stem and not "".join(ends).isdigit()):
        lists = [", ".join(own) for own in (names, [*names[:2], "etc."]) if len(own) <= _SPELLED_OUT]
        name = f"category ({next((own for own in lists if len(own) <= _LONGEST_LIST), f'{names[0]}, etc.')})"
    elif name != stem:
        levels = [flag.label or end for flag, end in zip(flags, ends, strict=True)]
    levels = levels if len(set(levels)) == len(levels) else names
    is_set = np.column_stack([flag.values == 1 for flag in flags])
    codes = np.where(flags[0].missing, -1, np.where(is_set.any(axis=1), is_set.argmax(axis=1), len(flags)))
    return Column(name, "categorical", codes, (*levels, NO_FLAG_LEVEL)[: codes.max() + 1])


def _gives(values: np.ndarray, category: Column) -> bool:
    """Whether a predictor is the category itself, with perhaps a level or two more that had no flag."""
    distinct, labels = np.unique(values, return_inverse=True)
    return len(distinct) <= len(category.levels) + 2 and is_constant_within(category, labels)
