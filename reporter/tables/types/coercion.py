"""From a reader's columns to a table's: unique names, the typing step, and what the user settled by hand."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from reporter.errors import InputError, suggestion
from reporter.results.base import ColumnKind, Note
from reporter.settings import Reading
from reporter.tables.raw import RawColumn, RawTable, TextCells, dates, recode
from reporter.tables.table import Column, find_name
from reporter.tables.types import lexicon, numbers
from reporter.tables.types.cells import FEW, Hints
from reporter.tables.types.inference import type_cells
from reporter.tables.types.labelled import as_factor, reordered
from reporter.tables.types.missing_values import without_codes

# Infinity, and what GIS software and netCDF write for "no data": the largest number that a float holds, or near it.
_LARGEST = (np.inf, 1.797e308, 3.4e38, 9.969e36)
_EXCEL_EPOCH = 25569
# A spreadsheet's day numbers, dates written as 20240131, and seconds or milliseconds since 1970.
_DATE_RANGES = ((10_000, 73_050), (19000101, 21001231), (3e8, 4e9), (3e11, 4e12))


def with_unique_names(raw: RawTable) -> RawTable:
    """Stray spaces removed, a name for each unnamed column, and "x (2)" for the second of two named x."""
    names = [unicodedata.normalize("NFC", column.name).strip().strip("\u200b\ufeff") for column in raw.columns]
    reserved, used, columns, notes = set(names), set[str](), [], []
    for j, (column, typed) in enumerate(zip(raw.columns, names, strict=True), 1):
        name, copy = typed or f"(column {j})", 1
        while name in used or (name != typed and name in reserved):
            copy += 1
            name = f"{typed or f'(column {j})'} ({copy})"
        if typed and name != typed:
            notes.append(Note(code="equal_names", columns=(name,), values={"name": typed}))
        used.add(name)
        columns.append(replace(column, name=name))
    return replace(raw, columns=columns).noting(*notes)


def asked_kinds(settings: Reading, names: Sequence[str]) -> dict[str, ColumnKind]:
    kinds = {}
    for typed, kind in settings.kinds.items():
        if (name := find_name(typed, names)) is None:
            raise InputError(f"it has no column {typed!r} (--as).{suggestion(typed, names)}")
        kinds[name] = kind
    return kinds


def kinds_among(settings: Reading, names: Sequence[str]) -> dict[str, ColumnKind]:
    """As `asked_kinds`, where --as may also name the columns of other tables."""
    return {name: kind for typed, kind in settings.kinds.items() if (name := find_name(typed, names))}


def file_hints(raw: RawTable, settings: Reading) -> Hints:
    listed = frozenset(text.strip() for text in settings.na)
    decimal = settings.decimal or raw.decimal or _decimal_in_cells(raw)
    return Hints(
        None, decimal, bool(settings.decimal), raw.likely_decimal, settings.date_order, listed - {""}, "" in listed
    )


def _decimal_in_cells(raw: RawTable) -> str | None:
    texts = (text for column in raw.columns if isinstance(column, TextCells) for text in column.texts[:20])
    return numbers.evident_decimal(numbers.written(text.strip()) for text in texts)


def settle_all(raw: RawTable, hints: Hints, kinds: Mapping[str, ColumnKind]) -> list[Column]:
    """Every column typed. Dates that fit either order follow the file's other dates."""
    columns = [settle(column, replace(hints, kind=kinds.get(column.name))) for column in raw.columns]
    orders = [column.noted("date_order") for column in columns]
    evident = {order["order"] for order in orders if order and not order["assumed"]}
    for j, order in enumerate(orders):
        if len(evident) == 1 and order.get("assumed"):
            columns[j] = settle(raw.columns[j], replace(hints, order=next(iter(evident))))
    return columns


def settle(raw: RawColumn, hints: Hints) -> Column:
    """One column as the kind that was asked for or is evident, with no unused level and no infinite value."""
    column = _typed(raw, hints) if isinstance(raw, TextCells) else _converted(_without_listed(raw, hints), hints)
    if column.kind == "numeric":
        column = _finite(_without_listed(column, hints))
        column = column if hints.kind else _as_named(column, hints)
    if column.kind not in ("numeric", "date"):
        return used_levels(column)
    known = hints.like.numbers() if hints.like else None
    return without_codes(column, hints.literal or bool(hints.kind and not hints.like), known)


def _typed(cells: TextCells, hints: Hints) -> Column:
    """Levels that are all numbers come in the order of their values."""
    if hints.kind == "date" and cells.texts and all(re.fullmatch(r"\d+(\.\d+)?|NA|", text) for text in cells.texts):
        return _converted(type_cells(cells, replace(hints, kind="numeric")), hints)
    column = type_cells(cells, hints)
    if column.kind == "text" or not column.levels or not all(map(numbers.is_number, column.levels)):
        return column
    found = [numbers.written(level) for level in column.levels]
    if len({(number.unit, number.word) for number in found if number}) > 1:
        return column
    order = np.argsort(numbers.values_with(found, hints.decimal or "."), kind="stable")
    return reordered(column, [column.levels[i] for i in order])


def _as_named(column: Column, hints: Hints) -> Column:
    """Numbers that their column's name shows to be dates, postcodes or the codes of a few categories."""
    name = column.name
    if _are_months(column):
        return _numbers_as_dates(column, replace(hints, kind="date")).noting("day_numbers")
    if not (lexicon.names_a_date(name) or lexicon.names_a_postcode(name) or lexicon.names_a_key(name)):
        return column
    seen = np.unique(column.values[~column.missing])
    if not len(seen):
        return column
    if lexicon.names_a_date(name) and any(low <= seen[0] and seen[-1] <= high for low, high in _DATE_RANGES):
        with suppress(InputError):
            dated = _numbers_as_dates(column, replace(hints, kind="date"))
            if np.array_equal(dated.missing, column.missing):
                return dated.noting("day_numbers")
    few = 2 < len(seen) <= min(FEW, len(column.values) / 10)
    codes = lexicon.names_a_postcode(name) or (lexicon.names_a_key(name) and few)
    return as_factor(column).noting("digit_codes") if codes and not (seen % 1).any() else column


def _are_months(column: Column) -> bool:
    """Written as 202401: they jump from a twelfth month to the next year's first, as no amount or code would."""
    if not 190001 <= np.fmin.reduce(column.values, initial=np.inf) <= 210012:
        return False
    seen = np.unique(column.values[~column.missing])
    steps = np.diff(seen // 100 * 12 + seen % 100)
    return bool(np.isin(seen % 100, range(1, 13)).all() and np.any(np.diff(seen) == 89) and np.mean(steps == 1) > 0.7)


def _without_listed(column: Column, hints: Hints) -> Column:
    """With the values that --na lists made missing; -999 also means -999.0."""
    if not hints.na or column.kind == "date":
        return column
    if column.kind == "numeric":
        codes = numbers.values_with([numbers.written(text) for text in hints.na], hints.decimal or ".")
        listed = np.isin(column.values, codes)
    else:
        names = hints.na | {column.aliases[code] for code in hints.na if code in column.aliases}
        listed = np.isin(column.values, [i for i, level in enumerate(column.levels) if level in names])
    return column.without(listed, "listed_missing")


def _converted(column: Column, hints: Hints) -> Column:
    """A column that its file typed, as the kind that was asked for."""
    kind = hints.kind
    if kind is None or kind == column.kind:
        return column
    if column.kind == "numeric":
        return _numbers_as_dates(column, hints) if kind == "date" else replace(as_factor(_finite(column)), kind=kind)
    if column.kind == "date":
        if kind == "numeric":
            return replace(column, kind=kind, values=column.numbers())
        days = (
            None if text == "NaT" else text.removesuffix("T00:00:00") for text in column.values.astype(str).tolist()
        )
        return type_cells(replace(TextCells.of(column.name, days), label=column.label), hints)
    if kind not in ("numeric", "date"):
        return replace(column, kind=kind)
    codes = {"FALSE": "0", "TRUE": "1"} | {level: code for code, level in column.aliases.items()}
    texts = [codes.get(level, level) for level in column.levels]
    return type_cells(TextCells(column.name, texts, column.values, label=column.label), hints)


def _numbers_as_dates(column: Column, hints: Hints) -> Column:
    """By their size: years, a spreadsheet's day numbers, 20240131, or seconds since 1970."""
    typical = np.median(column.values[~column.missing]) if not column.missing.all() else 1e9
    if 3000 <= typical < 1e5:
        return replace(dates(column.name, (column.values - _EXCEL_EPOCH) * 86400), label=column.label)
    if typical >= 1e8:
        return replace(dates(column.name, column.values / (1000 if typical >= 1e11 else 1)), label=column.label)
    factor = as_factor(column)
    texts = [re.sub(r"^(\d{4})$", r"\1-01-01", re.sub(r"^(\d{4})(\d\d)$", r"\1-\2", level)) for level in factor.levels]
    return type_cells(TextCells(column.name, texts, factor.values, label=column.label), hints)


def _finite(column: Column) -> Column:
    if not (np.abs(column.values) > 1e36).any():
        return column
    infinite = np.isclose(np.abs(column.values)[:, None], _LARGEST, rtol=1e-3).any(axis=1)
    return column.without(np.asarray(infinite), "infinite")


def used_levels(column: Column) -> Column:
    used = column.counts() > 0
    if used.all():
        return column
    levels = tuple(level for level, kept in zip(column.levels, used, strict=True) if kept)
    column = replace(column, values=recode(column.values, np.cumsum(used) - 1), levels=levels)
    return column.noting("unused_levels", count=int((~used).sum()))
