"""The one typing step: from cells of text to numbers, dates or levels, decided for each whole column."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.tables.raw import TextCells, recode
from reporter.tables.table import Column, fold
from reporter.tables.types import choices, dates, lexicon, missing_values
from reporter.tables.types.amounts import CODE, as_numbers, has_meaning, is_amount
from reporter.tables.types.cells import (
    FEW,
    PROBE,
    Hints,
    keeping,
    probe_of,
    respelled,
    shape_of,
    without_texts,
)
from reporter.tables.types.levels import evident_order, seldom_repeats, usual_order, year_spans
from reporter.tables.types.times import as_dates, as_hours

BLANK_LEVEL = "(blank)"
_UNDECIDED = ("undecided", "unsure")
_TICKS = frozenset({"x", "✓", "✔", "checked"})
_LOOKS = {
    "dates": r"(?=.*(?:(?:19|20)\d\d|\d:\d\d))(?:[^\W\d]+\W+)*(?:(?:(?:19|20)\d\d|\d\d?)(?:\D{1,12}|$)){2,}",
    "numbers": r"\D{0,4}[\d,]+[.,]\d+(?:[^\d.@].{0,12})?|\W{0,2}\d{1,4} ?(?:[/±×'′°~]|[a-zµ]{1,6}\b) ?(?:\d.{0,9})?",
}
_PROTECTED = re.compile(r"=\"([^\"]*)\"|'([-+]?[0-9][0-9.,]*)")


def type_cells(cells: TextCells, hints: Hints) -> Column:
    """Numbers if nearly all cells are numbers, dates if nearly all are dates, and otherwise levels or free text."""
    cells = _trimmed(keeping(cells, cells.counts() > 0))
    cells = cells if all(cells.texts) else without_texts(cells, frozenset({""}))
    present = np.count_nonzero(cells.values >= 0)
    cells = without_texts(cells, hints.na)
    listed = int(present - np.count_nonzero(cells.values >= 0))
    if not hints.kind and (separator := choices.separator_in(cells.texts, hints.decimal)):
        column = _as_levels(cells, replace(hints, kind="categorical")).noting("choices", separator=separator)
    elif not hints.kind and year_spans(cells.texts):
        column = _as_levels(cells, replace(hints, kind="ordered")).noting("year_spans")
    else:
        column = (hints.kind in (None, "numeric", "date") and _as_values(cells, hints)) or _as_levels(cells, hints)
    unit = cells.unit or column.unit if column.kind == "numeric" else None
    column = replace(column, label=cells.label, unit=unit, notes=(*cells.notes, *column.notes))
    return column.noting("listed_missing", count=listed) if listed else column


def _as_values(cells: TextCells, hints: Hints) -> Column | None:
    if not hints.kind and cells.texts and not any(map(_is_value, probe_of(cells))):
        return None
    gaps = filter(missing_values.is_gap_among_numbers, cells.texts)
    filled = without_texts(cells, frozenset(text for text in gaps if not has_meaning(text, cells, hints)))
    # Beside 1, 2 and 3, None or X is an answer; beside many measurements, it marks a gap.
    if not hints.kind and len(filled.texts) <= FEW and {"none", "x", "m"} & {text.lower() for text in cells.texts}:
        return None
    column = as_numbers(filled, hints)
    if not column or column.noted("unreadable"):
        readings = filter(None, (column, as_dates(filled, hints), as_hours(filled, hints)))
        column = min(readings, key=lambda reading: reading.missing.sum(), default=None)
    if not column and hints.kind:
        raise InputError(f"column {cells.name!r} cannot be read as {hints.kind}: it holds {filled.texts[0]!r}.")
    return column and _noting_gaps(column, cells, filled)


def _is_value(text: str) -> bool:
    return is_amount(text) or dates.is_date(text) or not np.isnan(dates.hours(text)[0])


def _trimmed(cells: TextCells) -> TextCells:
    """Without stray spaces, or the ="007" and '007 that keep a spreadsheet from dropping zeros."""
    texts = list(map(str.strip, cells.texts))
    joined = "".join(texts)
    if not joined.isascii() or "\0" in joined:
        texts = [unicodedata.normalize("NFC", text).strip("\0\u200b\ufeff") for text in texts]
    if "'" in joined or '="' in joined:
        texts = [(m[1] or m[2] or "") if (m := _PROTECTED.fullmatch(text)) else text for text in texts]
    return cells if texts == cells.texts else respelled(cells, texts)


def _noting_gaps(column: Column, before: TextCells, after: TextCells) -> Column:
    """Blank and NA go without saying."""
    spellings = sorted(set(before.texts) - set(after.texts) - {"NA"}) if before is not after else []
    return column.noting("missing_spellings", spellings=[*spellings[:5]]) if spellings else column


def _as_levels(cells: TextCells, hints: Hints) -> Column:
    spellings = frozenset() if hints.literal else missing_values.AMONG_WORDS - ({"NA"} if cells.declared else set())
    ambiguous = "NA" in spellings and "NA" in cells.texts and missing_values.na_is_a_code(set(cells.texts) - spellings)
    filled = without_texts(cells, spellings - {"NA"} if ambiguous else spellings)
    distinct, rows = len(filled.texts), int(np.count_nonzero(filled.values >= 0))
    if hints.kind == "text" or (not hints.kind and seldom_repeats(distinct, rows)):
        return _noting_form(_noting_gaps(Column(cells.name, "text", filled.values, tuple(filled.texts)), cells, filled))
    answers = [text for text in filled.texts if not missing_values.NON_ANSWER.fullmatch(text)] if distinct < 20 else []
    # Undecided is the middle of a scale of agreement, and no answer beside bands of a number.
    answers = answers if evident_order(answers) else [text for text in answers if fold(text) not in _UNDECIDED]
    if not (hints.kind or hints.literal) and 3 < len(answers) < distinct and evident_order(answers):
        filled = without_texts(filled, frozenset(filled.texts).difference(answers))
    merged, variants = _merge_spellings(filled)
    column = _noting_gaps(_factor(merged, hints), cells, filled)
    if variants:
        column = column.noting("merged_spellings", count=variants)
    if ambiguous:
        column = column.noting("na_is_level", count=int(filled.counts()[filled.texts.index("NA")]))
    if any(map(CODE.fullmatch, column.levels)) and all(map(str.isdigit, column.levels)):
        column = column.noting("digit_codes")
    return column


def _noting_form(column: Column) -> Column:
    """Says so if text that could not be read looks like dates or numbers, and not like names."""
    probe = [level for level in column.levels[:: max(1, len(column.levels) // PROBE)] if len(level) < 50]
    for looks, form in _LOOKS.items() if not lexicon.names_a_key(column.name) else ():
        alike = [shape_of(text) for text in probe if re.fullmatch(form, text)]
        if len(alike) > 0.6 * min(PROBE, len(column.levels)):
            return column.noting("unknown_form", looks=looks, shape=Counter(alike).most_common(1)[0][0])
    return column


def _merge_spellings(cells: TextCells) -> tuple[TextCells, int]:
    """Levels that differ only in case or spacing take the commonest spelling, unless nothing else does (AA, Aa, aa)."""
    keys = [fold(text) for text in cells.texts]
    if len(set(keys)) in (1, len(keys)):
        return cells, 0
    counts = cells.counts()
    commonest = {keys[i]: cells.texts[i] for i in sorted(range(len(keys)), key=lambda i: (counts[i], cells.texts[i]))}
    texts = [commonest[key] for key in keys]
    return respelled(cells, texts), len(texts) - len(commonest)


def _factor(cells: TextCells, hints: Hints) -> Column:
    only = fold(cells.texts[0]) if len(cells.texts) == 1 and (cells.values < 0).any() else None
    # Survey tools fill a ticked cell with the choice that heads its column.
    if only and (only in _TICKS or f" {fold(cells.label or cells.name)}".endswith(f" {only}")):
        return Column(cells.name, "categorical", cells.values + 1, (BLANK_LEVEL, cells.texts[0])).noting("ticks")
    order = evident_order(cells.texts)
    inferred = bool(order) and len(cells.texts) > 2 and not hints.kind
    levels = order or usual_order(cells.texts)
    position = {level: i for i, level in enumerate(levels)}
    values = recode(cells.values, map(position.__getitem__, cells.texts))
    column = Column(cells.name, hints.kind or ("ordered" if inferred else "categorical"), values, tuple(levels))
    return column.noting("order_inferred") if inferred else column
