"""The one typing step: from cells of text to numbers, dates or levels, decided for each whole column."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from reporter.errors import InputError
from reporter.results.base import ColumnKind
from reporter.tables.raw import Cells, recode
from reporter.tables.table import Column, fold
from reporter.tables.types import dates, missing_values, naming, numbers
from reporter.tables.types.levels import evident_order, seldom_repeats, usual_order

BLANK_LEVEL = "(blank)"
FEW = 10
_PROBE = 60
_TICKS = frozenset({"x", "✓", "✔", "checked"})
_CODE = re.compile(r"0[0-9]+|[0-9]{17,}")
_PROTECTED = re.compile(r"=\"([^\"]*)\"|'([-+]?[0-9][0-9.,]*)")


@dataclass(frozen=True)
class Hints:
    """What the user, the rest of the file or the training table says about a column.

    `decimal` settles only numbers such as 1,234 unless it is `imposed`. `literal` keeps words such as NA as levels.
    """

    kind: ColumnKind | None = None
    decimal: str | None = None
    imposed: bool = False
    day_first: bool | None = None
    na: frozenset[str] = frozenset()
    literal: bool = False


def type_cells(cells: Cells, hints: Hints) -> Column:
    """Numbers if nearly all cells are numbers, dates if nearly all are dates, and otherwise levels or free text."""
    cells = _trimmed(_keeping(cells, cells.counts() > 0))
    cells = cells if all(cells.texts) else _without(cells, frozenset({""}))
    present = np.count_nonzero(cells.values >= 0)
    cells = _without(cells, hints.na)
    listed = int(present - np.count_nonzero(cells.values >= 0))
    column = _as_values(cells, hints) if hints.kind in (None, "numeric", "date") else None
    column = column or _as_levels(cells, hints)
    column = replace(column, label=cells.label, unit=cells.unit or column.unit)
    return column.noting("listed_missing", count=listed) if listed else column


def _as_values(cells: Cells, hints: Hints) -> Column | None:
    if not hints.kind and cells.texts and not any(map(_is_value, _probe(cells))):
        return None
    filled = _without(cells, frozenset(filter(missing_values.is_gap_among_numbers, cells.texts)))
    # Beside 1, 2 and 3, None is an answer; beside many measurements, it is how Python writes missing.
    if not hints.kind and len(filled.texts) <= FEW and any(text.lower() == "none" for text in cells.texts):
        return None
    column = _as_numbers(filled, hints) or _as_dates(filled, hints) or _as_hours(filled, hints)
    if not column and hints.kind:
        raise InputError(f"column {cells.name!r} cannot be read as {hints.kind}: it holds {filled.texts[0]!r}.")
    return column and _noting_gaps(column, cells, filled)


def _is_value(text: str) -> bool:
    return numbers.is_number(text) or dates.is_date(text) or not np.isnan(dates.hours(text))


def _trimmed(cells: Cells) -> Cells:
    """Without stray spaces, or the ="007" and '007 that keep a spreadsheet from dropping zeros."""
    texts = list(map(str.strip, cells.texts))
    joined = "".join(texts)
    if not joined.isascii() or "\0" in joined:
        texts = [unicodedata.normalize("NFC", text).strip("\0\u200b\ufeff") for text in texts]
    if "'" in joined or '="' in joined:
        texts = [(m[1] or m[2] or "") if (m := _PROTECTED.fullmatch(text)) else text for text in texts]
    return cells if texts == cells.texts else _respelled(cells, texts)


def _respelled(cells: Cells, texts: list[str]) -> Cells:
    merged = Cells.of(cells.name, texts)
    return replace(cells, texts=merged.texts, values=recode(cells.values, merged.values))


def _without(cells: Cells, missing: frozenset[str]) -> Cells:
    """With these texts made missing."""
    if not missing or missing.isdisjoint(cells.texts):
        return cells
    return _keeping(cells, ~np.fromiter(map(missing.__contains__, cells.texts), bool, len(cells.texts)))


def _keeping(cells: Cells, kept: np.ndarray) -> Cells:
    if kept.all():
        return cells
    targets = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    return replace(cells, texts=list(compress(cells.texts, kept.tolist())), values=targets[cells.values])


def _noting_gaps(column: Column, before: Cells, after: Cells) -> Column:
    """Blank and NA go without saying."""
    spellings = sorted(set(before.texts) - set(after.texts) - {"NA"}) if before is not after else []
    return column.noting("missing_spellings", spellings=[*spellings[:5]]) if spellings else column


def _probe(cells: Cells) -> list[str]:
    return cells.texts[:: max(1, len(cells.texts) // _PROBE)]


def _mostly(cells: Cells, read: np.ndarray) -> bool:
    """Whether the texts that were not `read` are slips or a few remarks, rather than levels in their own right."""
    counts = cells.counts()
    share = counts[~read].sum() / max(1, counts.sum())
    if read.sum() > FEW:
        return share <= 0.05 or (share <= 0.5 and (~read).sum() <= 5)
    slip = share <= 0.02 or (counts[~read].sum() == 1 and share <= 0.05)
    return share == 0 or (slip and not evident_order(cells.texts))


def _column(cells: Cells, kind: ColumnKind, values: np.ndarray) -> Column:
    """One value for each distinct text, spread over the rows, with a note of the texts that gave none."""
    gap = np.array([np.datetime64("NaT", "s") if kind == "date" else np.nan])
    column = Column(cells.name, kind, np.concatenate([values, gap])[cells.values])
    unread = np.flatnonzero(np.isnan(values))
    if not len(unread):
        return column
    examples = [cells.texts[i][:30] for i in unread[:3]]
    return column.noting("unreadable", count=int(cells.counts()[unread].sum()), examples=[*examples])


def _as_numbers(cells: Cells, hints: Hints) -> Column | None:
    if hints.kind == "date" or (not hints.kind and _are_codes(cells)):
        return None
    probe = _probe(cells)
    if not hints.kind and 2 * sum(map(numbers.is_number, probe)) < len(probe):
        return None
    found = [numbers.written(text) for text in cells.texts]
    # Among measurements, <0.5 is a low value. As missing it would be filled in with a typical one.
    measured = hints.kind or len(found) - found.count(None) > FEW
    bounds = [i for i, text in enumerate(cells.texts) if measured and not found[i] and _bound(text)]
    for i in bounds:
        found[i] = _bound(cells.texts[i])
    found = _one_unit(found, cells, hints)
    evident = numbers.evident_decimal(found)
    decimal = (hints.decimal if hints.imposed else evident or hints.decimal) or "."
    values = numbers.values_with(found, decimal)
    read = ~np.isnan(values)
    if cells.texts and not (read.any() if hints.kind else _mostly(cells, read)):
        return None
    column = _column(cells, "numeric", values)
    if bounds := [i for i in bounds if read[i]]:
        column = column.noting("bounds", count=int(cells.counts()[bounds].sum()), example=cells.texts[bounds[0]])
    separator = "," if decimal == "." else "."
    for text, number, value in zip(cells.texts, found, values, strict=True):
        if number and (number.grouped or (separator in text and None not in (number.point, number.comma))):
            column = column.noting("thousands", example=text, value=float(value), decimal=decimal)
            break
    unit = next((number.unit for number in found if number and number.unit), None)
    return replace(column, unit=unit).noting("unit_removed", unit=unit) if unit else column


def _bound(text: str) -> numbers.Written | None:
    return numbers.written(text.lstrip("<>≤≥= ").removesuffix("+"))


def _are_codes(cells: Cells) -> bool:
    """Digits that name rather than count: with leading zeros, too long for a float, or few and marked as text."""
    if naming.words(cells.name)[-1] in naming.QUANTITIES and len(cells.texts) > 12:
        return False
    if cells.declared and 0 < len(cells.texts) <= 2 * FEW and all(map(str.isdigit, cells.texts)):
        return True
    return any(map(_CODE.fullmatch, cells.texts)) and not any("." in text or "," in text for text in cells.texts)


def _one_unit(found: list[numbers.Written | None], cells: Cells, hints: Hints) -> list[numbers.Written | None]:
    """Only numbers in the commonest unit, or lack of one, are comparable; a currency sign alone may be left off.

    A few values such as "10 mg" are levels.
    """
    units = Counter(number.unit for number in found if number)
    if set(units) <= {None}:
        return found
    currency = next((unit for unit, _ in units.most_common() if unit and numbers.is_currency(unit)), None)
    allowed = {currency, None} if currency else {units.most_common(1)[0][0]}
    if not currency and "%" not in allowed and not hints.kind and len(cells.texts) <= FEW:
        allowed = {None}
    return [number if number and number.unit in allowed else None for number in found]


def _as_dates(cells: Cells, hints: Hints) -> Column | None:
    if hints.kind == "numeric":
        return None
    probe = _probe(cells)
    if not hints.kind and 2 * sum(map(dates.is_date, probe)) < len(probe):
        return None
    texts = [re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", t) for t in cells.texts] if hints.kind else cells.texts
    parsed = dates.parse_dates(texts, hints.day_first)
    read = ~np.isnat(parsed.values)
    if parsed.day_first is not None:
        _refuse_mixed_orders(cells, parsed)
    if cells.texts and not (read.any() if hints.kind else _mostly(cells, read)):
        return None
    column = _column(cells, "date", parsed.values)
    if parsed.day_first is None:
        return column
    first = int(np.argmax(read))
    example = {"example": cells.texts[first], "date": str(parsed.values[first])[:10]}
    return column.noting("date_order", day_first=parsed.day_first, assumed=parsed.assumed, **example)


def _refuse_mixed_orders(cells: Cells, parsed: dates.Dates) -> None:
    """One impossible date is a slip; several that fit only the other order put every ambiguous date in doubt."""
    unread = [cells.texts[i] for i in np.flatnonzero(np.isnat(parsed.values))]
    swapped = np.flatnonzero(~np.isnat(dates.parse_dates(unread, not parsed.day_first).values))
    if len(swapped) > 1 and len(swapped) == len(unread):
        usual = "day" if parsed.day_first else "month"
        raise InputError(
            f"most dates in column {cells.name!r} have the {usual} first, but {unread[swapped[0]]!r} cannot. "
            f"Write them all one way, or read the column with --as {cells.name}=text."
        )


def _as_hours(cells: Cells, hints: Hints) -> Column | None:
    if hints.kind == "date" or np.isnan([dates.hours(text) for text in _probe(cells)]).mean() > 0.5:
        return None
    values = np.array([dates.hours(text) for text in cells.texts])
    return _column(cells, "numeric", values).noting("clock_time") if _mostly(cells, ~np.isnan(values)) else None


def _as_levels(cells: Cells, hints: Hints) -> Column:
    spellings = frozenset() if hints.literal else missing_values.AMONG_WORDS - ({"NA"} if cells.declared else set())
    ambiguous = "NA" in spellings and "NA" in cells.texts and missing_values.na_is_a_code(set(cells.texts) - spellings)
    filled = _without(cells, spellings - {"NA"} if ambiguous else spellings)
    distinct, rows = len(filled.texts), int(np.count_nonzero(filled.values >= 0))
    if hints.kind == "text" or (not hints.kind and seldom_repeats(distinct, rows)):
        return _noting_gaps(Column(cells.name, "text", filled.values, tuple(filled.texts)), cells, filled)
    merged, variants = _merge_spellings(filled)
    column = _noting_gaps(_factor(merged, hints), cells, filled)
    if variants:
        column = column.noting("merged_spellings", count=len(variants), example=variants[0][0], level=variants[0][1])
    if ambiguous:
        column = column.noting("na_is_level", count=int(filled.counts()[filled.texts.index("NA")]))
    if any(map(_CODE.fullmatch, column.levels)) and all(map(str.isdigit, column.levels)):
        column = column.noting("digit_codes")
    return column


def _merge_spellings(cells: Cells) -> tuple[Cells, list[tuple[str, str]]]:
    """Levels that differ only in case or spacing take the commonest spelling, unless nothing else does (AA, Aa, aa)."""
    keys = [fold(text) for text in cells.texts]
    if len(set(keys)) in (1, len(keys)):
        return cells, []
    counts = cells.counts()
    commonest = {keys[i]: cells.texts[i] for i in sorted(range(len(keys)), key=lambda i: (counts[i], cells.texts[i]))}
    texts = [commonest[key] for key in keys]
    return _respelled(cells, texts), [pair for pair in zip(cells.texts, texts, strict=True) if pair[0] != pair[1]]


def _factor(cells: Cells, hints: Hints) -> Column:
    if len(cells.texts) == 1 and fold(cells.texts[0]) in _TICKS and (cells.values < 0).any():
        return Column(cells.name, "categorical", cells.values + 1, (BLANK_LEVEL, cells.texts[0])).noting("ticks")
    order = evident_order(cells.texts)
    inferred = bool(order) and len(cells.texts) > 2 and not hints.kind
    levels = order or usual_order(cells.texts)
    position = {level: i for i, level in enumerate(levels)}
    values = recode(cells.values, map(position.__getitem__, cells.texts))
    column = Column(cells.name, hints.kind or ("ordered" if inferred else "categorical"), values, tuple(levels))
    return column.noting("order_inferred") if inferred else column
