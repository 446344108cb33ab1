"""The typed table that every reader produces."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.errors import InputError, suggestion
from reporter.results.base import Kind, Note
from reporter.results.data import Source


@dataclass(frozen=True, eq=False)
class Column:
    """One column, under a name that is unique in its table.

    `values` holds float64 with NaN for a numeric column and datetime64[s] with NaT for a date. For the other kinds it
    holds int32 positions in `levels`, with -1 for missing. A logical column is categorical, false before true.
    """

    name: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    label: str | None = None
    unit: str | None = None
    description: str | None = None
    theme: str | None = None
    notes: tuple[Note, ...] = ()

    @property
    def missing(self) -> np.ndarray:
        """Whether each row has no value."""
        return np.isnan(self.values) if self.kind in ("numeric", "date") else self.values < 0

    def numbers(self) -> np.ndarray:
        """The values as float64 with NaN for missing: level positions, or for a date, days since 1970."""
        if self.kind == "numeric":
            return self.values
        numbers = self.values.astype(np.int64) / 86400 if self.kind == "date" else self.values.astype(np.float64)
        return np.where(self.missing, np.nan, numbers)

    def take(self, rows: np.ndarray) -> "Column":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. `notes` records the decisions made about the file as a whole."""

    columns: tuple[Column, ...]
    source: Source
    notes: tuple[Note, ...] = ()
    row_noun: str = "row"
    row_noun_plural: str = "rows"

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str, option: str = "--response") -> Column:
        """The column that a user means by `name`, forgiving stray spaces and letter case where that is unambiguous."""
        for column in self.columns:
            if column.name == name:
                return column
        alike = [column for column in self.columns if column.name.casefold().split() == name.casefold().split()]
        if len(alike) == 1:
            return alike[0]
        hint = suggestion(name, (column.name for column in self.columns))
        raise InputError(f"{option}: {self.source.name} has no column {name!r}.{hint}")

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))
