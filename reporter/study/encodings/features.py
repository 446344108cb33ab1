"""From a table's columns to the matrix that models see. Nothing here looks at the response."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reporter.study.sample import Sample, Variable
from reporter.tables.table import Column, Table
from reporter.tables.types.dates import MONTHS, QUARTERS, WEEKDAYS

# Each calendar part's levels, the days that a column must span to have it, and its position from a date.
_PARTS: dict[str, tuple[tuple[str, ...], int, Callable[[np.ndarray], np.ndarray]]] = {
    "month": (MONTHS, 540, lambda dates: dates.astype("datetime64[M]").astype(np.int64) % 12),
    "weekday": (WEEKDAYS, 21, lambda dates: (dates.astype("datetime64[D]").astype(np.int64) + 3) % 7),
    "hour": (tuple(f"{hour:02}:00" for hour in range(24)), 3, lambda dates: dates.astype(np.int64) // 3600 % 24),
}
_ROWS_PER_LEVEL = 10
_SEASONS = {"month": MONTHS, "quarter": QUARTERS}


def build_features(table: Table, predictors: Sequence[str]) -> tuple[np.ndarray, tuple[Variable, ...]]:
    """The matrix and its variables. A date or decimal year gives itself, and each cycle that it repeats."""
    names = {column.name for column in table.columns}
    variables = tuple(variable for name in predictors for variable in _variables(table.column(name), names))
    return replay_features(table, variables)[0], variables


def _variables(column: Column, taken: set[str]) -> Iterator[Variable]:
    name = column.name
    if column.kind not in ("numeric", "date"):
        yield Variable(name, name, "ordered" if column.kind == "ordered" else "categorical", column.levels)
        return
    yield Variable(name, name, "numeric", is_date=column.kind == "date")
    if (cycle := column.noted("decimal_years").get("cycle")) and f"{name} ({cycle})" not in taken:
        yield Variable(f"{name} ({cycle})", name, "categorical", _SEASONS[cycle])
    seen = column.values[~column.missing] if column.kind == "date" else column.values[:0]
    for part, (levels, span, position) in _PARTS.items() if len(seen) else ():
        used = np.unique(position(seen))
        enough = np.ptp(seen) >= np.timedelta64(span, "D") and len(seen) >= _ROWS_PER_LEVEL * len(used)
        # The first of each month falls on every weekday, by accident.
        accidental = part == "weekday" and (seen.astype("datetime64[M]") == seen).all()
        if len(used) > 1 and enough and not accidental and f"{name} ({part})" not in taken:
            yield Variable(f"{name} ({part})", name, "categorical", tuple(levels[i] for i in used))


def replay_features(new: Table, variables: tuple[Variable, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The same matrix for other rows, and where they hold a level that the variables lack, which becomes NaN."""
    x = np.empty((len(new), len(variables)))
    unseen = np.zeros(x.shape, bool)
    for j, variable in enumerate(variables):
        column = new.column(variable.column, "--predict")
        if variable.kind == "numeric":
            x[:, j] = column.numbers()
            if column.below_limit is not None:
                # Half the limit, by convention, which sets these rows apart from those measured at the limit.
                x[column.below_limit, j] -= np.abs(x[column.below_limit, j]) / 2
            continue
        levels, values = column.levels, column.values
        if column.kind == "date":
            levels, _, position = next(v for part, v in _PARTS.items() if variable.name == f"{column.name} ({part})")
            values = np.where(column.missing, -1, position(column.values))
        elif column.kind == "numeric":
            # Decimal years, which are often rounded to just short of their month.
            slack, parts = np.where(np.round(values, 2) == values, 0.19, 0.02), len(variable.levels)
            values = np.nan_to_num(np.floor(values % 1 * parts + slack) % parts, nan=-1)
            levels, values = variable.levels, values.astype(np.intp)
        known = {level: i for i, level in enumerate(variable.levels)}
        x[:, j] = positions = np.array([*(known.get(level, np.nan) for level in levels), np.nan])[values]
        unseen[:, j] = np.isnan(positions) & (values >= 0)
    return x, unseen


def columns_of(sample: Sample) -> tuple[str, ...]:
    return tuple(dict.fromkeys(variable.column for variable in sample.variables))


def positions_of(sample: Sample, columns: Sequence[str]) -> list[int]:
    """A date brings its calendar parts with it."""
    return [j for j, variable in enumerate(sample.variables) if variable.column in columns]


def date_parts(variables: Sequence[Variable]) -> dict[str, tuple[str, ...]]:
    """The calendar parts among `variables`, by the date column that they come from."""
    derived = {variable.name for variable in variables if variable.name != variable.column}
    dates = (variable.column for variable in variables if variable.is_date)
    return {name: tuple(part for part in _PARTS if f"{name} ({part})" in derived) for name in dates}
