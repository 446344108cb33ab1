"""What a reader hands to the typing step: columns that the file typed itself, and cells of text that it did not."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from reporter.errors import InputError, suggestion
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables.table import Column, find_name

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class TextCells:
    """A column of text, as its distinct `texts` and each row's position in them; -1 is missing beyond doubt.

    `declared` says that the file marks the column as text and has its own mark for missing, so that "NA" and "1" in it
    are meant as written.
    """

    name: str
    texts: list[str]
    values: np.ndarray
    declared: bool = False
    label: str | None = None
    unit: str | None = None
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, name: str, texts: Iterable[str | None], declared: bool = False) -> "TextCells":
        seen: dict[str, int] = {}
        values = [-1 if text is None else seen.setdefault(text, len(seen)) for text in texts]
        return cls(name, list(seen), np.array(values, np.int32), declared)

    def take(self, rows: np.ndarray) -> "TextCells":
        return replace(self, values=self.values[rows])

    def counts(self) -> np.ndarray:
        return np.bincount(self.values + 1, minlength=len(self.texts) + 1)[1:]


RawColumn = Column | TextCells


@dataclass(frozen=True, eq=False)
class RawTable:
    """`decimal` is the mark that the file as a whole uses, where its reader can tell; else `likely_decimal` may be.

    `blank` marks the empty rows among the others, which count only where each row needs its own prediction.
    """

    format: str
    columns: list[RawColumn]
    notes: tuple[Note, ...] = ()
    decimal: str | None = None
    blank: np.ndarray | None = None
    likely_decimal: str = "."

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def without_blank_rows(self) -> "RawTable":
        if self.blank is None or not self.blank.any():
            return self
        columns = [column.take(np.flatnonzero(~self.blank)) for column in self.columns]
        note = Note(code="blank_rows", values={"count": int(self.blank.sum())})
        return replace(self, columns=columns, blank=None).noting(note)

    def noting(self, *notes: Note) -> "RawTable":
        return replace(self, notes=(*self.notes, *notes))


def recode(values: np.ndarray, targets: Iterable[int]) -> np.ndarray:
    """Each position replaced by its target, with -1 left as it is."""
    return np.array([*targets, -1], np.int32)[values]


def number_text(value: float) -> str:
    """A number as a level's name: 3, not 3.0."""
    return str(int(value)) if float(value).is_integer() else f"{value:.15g}"


def logical(name: str, values: np.ndarray, missing: np.ndarray) -> Column:
    return Column(name, "categorical", np.where(missing, -1, values != 0).astype(np.int32), ("FALSE", "TRUE"))


def dates(name: str, seconds: np.ndarray) -> Column:
    """A date column from seconds since 1970, with NaN for missing."""
    whole = np.where(np.isfinite(seconds), np.round(seconds), np.iinfo(np.int64).min).astype(np.int64)
    return Column(name, "date", whole.view("datetime64[s]"))


def integers(name: str, values: np.ndarray, missing: np.ndarray) -> RawColumn:
    """Whole numbers, as text when they are too long for a float to tell apart."""
    numbers = np.where(missing, np.nan, values)
    if (np.abs(numbers) >= 2**53).any():
        return TextCells.of(
            name, (None if gap else str(value) for value, gap in zip(values.tolist(), missing, strict=True))
        )
    return Column(name, "numeric", numbers)


def nested(name: str) -> Note:
    """The record of a column that holds something other than one value a row."""
    return Note(code="nested_column", columns=(name,))


def choose(
    what: str, found: Mapping[str, T], names_in: Callable[[T], Iterable[str]], asked: str | None, settings: Reading
) -> tuple[T, tuple[Note, ...]]:
    """The sheet or object that was asked for, the only one, or the only one that holds the response."""
    option = "--sheet" if what == "sheet" else "--object"
    if asked is not None:
        if (name := find_name(asked, found)) is None:
            raise InputError(f"it has no {what} {asked!r} that holds a table ({option}).{suggestion(asked, found)}")
        fitting = [name]
    elif not found:
        raise InputError(f"no {what} in it holds a table.")
    elif len(found) > 1 and settings.response:
        fitting = [name for name, item in found.items() if find_name(settings.response, list(names_in(item)))]
        if not fitting:
            hint = suggestion(settings.response, (name for item in found.values() for name in names_in(item)))
            raise InputError(f"no {what} in it has a column {settings.response!r}.{hint}")
    else:
        fitting = list(found)
    if len(fitting) > 1:
        listed = ", ".join(map(repr, fitting[:20]))
        raise InputError(f"more than one {what} in it could be the table: {listed}. Choose one with {option}.")
    others = [name for name in found if name != fitting[0]]
    note = Note(code="chosen_part", values={"what": what, "name": fitting[0], "others": [*others[:10]]})
    return found[fitting[0]], (note,) if others else ()
