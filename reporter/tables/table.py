"""The typed table that every reader produces."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from pydantic import JsonValue

from reporter.errors import InputError, suggestion
from reporter.results.base import ColumnKind, Note
from reporter.results.data import Source


@dataclass(frozen=True, eq=False)
class Column:
    """One column, under a name that is unique in its table.

    `values` holds float64 with NaN for a numeric column and datetime64[s] with NaT for a date. For the other kinds it
    holds int32 positions in `levels`, with -1 for missing. A logical column is categorical, false before true.
    `aliases` gives the level that a stored code stands for, so that new rows may hold either.
    """

    name: str
    kind: ColumnKind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    label: str | None = None
    unit: str | None = None
    description: str | None = None
    theme: str | None = None
    notes: tuple[Note, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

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

    def noting(self, code: str, **values: JsonValue) -> "Column":
        """The same column, with one more decision on record."""
        return replace(self, notes=(*self.notes, Note(code=code, values=values)))

    def counts(self) -> np.ndarray:
        """How many rows have each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]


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

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str, option: str = "--response") -> Column:
        """The column that a user means by `name`, forgiving stray spaces and letter case where that is unambiguous."""
        if name in self._by_name:
            return self._by_name[name]
        if (match := find_name(name, self._by_name)) is not None:
            return self._by_name[match]
        hint = suggestion(name, (column.name for column in self.columns))
        raise InputError(f"{option}: {self.source.name} has no column {name!r}.{hint}")

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))


def fold(text: str) -> str:
    """What is left of a name or level when letter case, stray spaces and the encoding of accents are set aside."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def find_name(typed: str, names: Collection[str]) -> str | None:
    """The one name that is `typed`, exactly or once folded."""
    if typed in names:
        return typed
    folded = fold(typed)
    alike = [name for name in names if fold(name) == folded]
    return alike[0] if len(alike) == 1 else None
