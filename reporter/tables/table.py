"""The typed table that every reader produces."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import JsonValue

from reporter.errors import InputError, Public, suggestion
from reporter.results.base import ColumnKind, Note
from reporter.results.data import Role, Source
from reporter.tables.secret import Secret


@dataclass(frozen=True, eq=False)
class Column:
    """One column, under a name that is unique in its table.

    `values` holds float64 with NaN for a numeric column and datetime64[s] with NaT for a date. For the other kinds it
    holds int32 positions in `levels`, with -1 for missing. A logical column is categorical, false before true.
    `aliases` gives the level that a stored code stands for, so that new rows may hold either. `below_limit` marks the
    rows that a laboratory could not measure, whose value is the limit of detection. `role` is the dictionary's.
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
    below_limit: np.ndarray | None = None
    role: Role | None = None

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

    def take(self, rows: np.ndarray | slice) -> "Column":
        below = None if self.below_limit is None else self.below_limit[rows]
        return replace(self, values=self.values[rows], below_limit=below)

    def noting(self, code: str, **values: JsonValue) -> "Column":
        """The same column, with one more decision on record."""
        return replace(self, notes=(*self.notes, Note(code=code, values=values)))

    def noted(self, code: str) -> dict[str, Any]:
        """The values of the decision with this code, if there was one."""
        return next((note.values for note in self.notes if note.code == code), {})

    def without(self, rows: np.ndarray, code: str, **values: JsonValue) -> "Column":
        """With the marked rows made missing, and if there are any, their count on record."""
        if not rows.any():
            return self
        gap = np.array(-1 if self.values.dtype.kind == "i" else "nan" if self.kind == "numeric" else "NaT")
        column = replace(self, values=np.where(rows, gap.astype(self.values.dtype), self.values))
        return column.noting(code, count=int(rows.sum()), **values)

    def as_written(self) -> np.ndarray:
        """Each row's level or None, with the names again where labels stand in for them."""
        names = {label: name for name, label in self.aliases.items()} if self.noted("stand_ins") else {}
        return np.array([*(names.get(level, level) for level in self.levels), None], object)[self.values]

    def counts(self) -> np.ndarray:
        """How many rows have each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. `notes` records the decisions made about the file as a whole.

    `taken` holds each row's position among the rows that were read, if some were left out. `selected_on` has the
    columns of --where as they were before any was, and `secret` keys the labels that stand in for names.
    """

    columns: tuple[Column, ...]
    source: Source
    notes: tuple[Note, ...] = ()
    row_noun: str = "row"
    row_noun_plural: str = "rows"
    taken: np.ndarray | None = None
    selected_on: tuple[Column, ...] = ()
    secret: Secret = field(default_factory=Secret)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def row_numbers(self) -> np.ndarray:
        """Each row's number among the rows that were read, from 1."""
        return (np.arange(len(self)) if self.taken is None else self.taken) + 1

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
        raise InputError(Public(f"{option}: {self.source.name} has no column {name!r}."), hint)

    def take(self, rows: np.ndarray) -> "Table":
        return replace(
            self, columns=tuple(column.take(rows) for column in self.columns), taken=self.row_numbers[rows] - 1
        )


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


def days_as_dates(days: np.ndarray) -> np.ndarray:
    """A date column's values from its `numbers`."""
    return np.rint(days * 86400).astype(np.int64).astype("datetime64[s]")
