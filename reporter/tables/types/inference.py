"""The one typing step: from cells of text to numbers, dates or levels, decided for each whole column."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from reporter.errors import InputError
from reporter.results.base import ColumnKind
from reporter.tables.raw import Cells, recode
from reporter.tables.table import Column, fold
from reporter.tables.types import choices, dates, missing_values, naming, numbers
from reporter.tables.types.levels import evident_order, seldom_repeats, usual_order, year_spans

BLANK_LEVEL = "(blank)"
FEW = 10
_PROBE = 60
_TICKS = frozenset({"x", "✓", "✔", "checked"})
# A leading zero, or more digits than a float keeps.
CODE = re.compile(r"0[0-9]+|[0-9]{17,}|9[0-9]{15}")
_LOOKS = {
    "dates": r"(?=.*(?:(?:19|20)\d\d|\d:\d\d))(?:[^\W\d]+\W+)*(?:(?:(?:19|20)\d\d|\d\d?)(?:\D{1,12}|$)){2,}",
    "numbers": r"\D{0,4}[\d,]+[.,]\d+(?:[^\d.@].{0,12})?|\W{0,2}\d{1,4} ?(?:[/±×'′°~]|[a-zµ]{1,6}\b) ?(?:\d.{0,9})?",
}
_PROTECTED = re.compile(r"=\"([^\"]*)\"|'([-+]?[0-9][0-9.,]*)")


@dataclass(frozen=True)
class Hints:
    """What the user, the rest of the file or the training table says about a column.

    `decimal` settles only numbers such as 1,234 unless it is `imposed`. `literal` keeps words such as NA as levels
    and codes such as -999 as numbers. `like` is the training column, whose decisions hold for new rows.
    """

    kind: ColumnKind | None = None
    decimal: str | None = None
    imposed: bool = False
    likely_decimal: str = "."
    order: str | None = None
    na: frozenset[str] = frozenset()
    literal: bool = False
    like: Column | None = None

    def decided(self, code: str, key: str) -> Any:
        return self.like.noted(code).get(key) if self.like else None


def type_cells(cells: Cells, hints: Hints) -> Column:
    """Numbers if nearly all cells are numbers, dates if nearly all are dates, and otherwise levels or free text."""
    cells = _trimmed(_keeping(cells, cells.counts() > 0))
    cells = cells if all(cells.texts) else _without(cells, frozenset({""}))
    present = np.count_nonzero(cells.values >= 0)
    cells = _without(cells, hints.na)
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


def _as_values(cells: Cells, hints: Hints) -> Column | None:
    if not hints.kind and cells.texts and not any(map(_is_value, _probe(cells))):
        return None
    gaps = filter(missing_values.is_gap_among_numbers, cells.texts)
    filled = _without(cells, frozenset(text for text in gaps if not _has_meaning(text, cells, hints)))
    # Beside 1, 2 and 3, None is an answer; beside many measurements, it is how Python writes missing.
    if not hints.kind and len(filled.texts) <= FEW and any(text.lower() == "none" for text in cells.texts):
        return None
    column = _as_numbers(filled, hints)
    if not column or column.noted("unreadable"):
        readings = filter(None, (column, _as_dates(filled, hints), _as_hours(filled, hints)))
        column = min(readings, key=lambda reading: reading.missing.sum(), default=None)
    if not column and hints.kind:
        raise InputError(f"column {cells.name!r} cannot be read as {hints.kind}: it holds {filled.texts[0]!r}.")
    return column and _noting_gaps(column, cells, filled)


def _is_value(text: str) -> bool:
    return _is_amount(text) or dates.is_date(text) or not np.isnan(dates.hours(text)[0])


def _is_amount(text: str) -> bool:
    return numbers.is_number(text) or bool(numbers.limit(text)[0]) or missing_values.is_non_detect(text)


def _has_meaning(text: str, cells: Cells, hints: Hints) -> bool:
    """Whether a usual spelling of missing is a value here: ND among concentrations, which reach down towards zero, or
    a dash in accounts, which bracket their negatives and never write 0."""
    dash = text in ("-", "–")
    if not (dash or missing_values.is_non_detect(text)) or hints.kind == "date":
        return False
    if hints.like:
        return bool(hints.decided("dash_zero" if dash else "below_limit", "count"))
    if dash and not any(other.endswith(")") and numbers.is_number(other) for other in cells.texts):
        return False
    values = numbers.values_with([numbers.written(other) for other in cells.texts], hints.decimal or ".")
    values = values[~np.isnan(values)]
    if dash:
        return bool(values.all())
    common = text.isupper() or cells.counts()[cells.texts.index(text)] >= len(cells.values) / 10
    return bool(common and len(values) > 3 and 0 <= values.min() <= np.median(values) / 2)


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
    return column.noting("unreadable", count=int(cells.counts()[unread].sum()), shape=_shape(cells.texts[unread[0]]))


def _shape(text: str) -> str:
    """What a cell looks like, without what it says: reports get forwarded."""
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", text[:30]))


def _as_numbers(cells: Cells, hints: Hints) -> Column | None:
    probe = _probe(cells)
    if hints.kind == "date" or (not hints.kind and (_are_codes(cells) or 2 * sum(map(_is_amount, probe)) < len(probe))):
        return None
    found, sides = _with_limits(cells, hints)
    present = [number for number in found if number]
    places = (naming.mentions(cells.name, stems) for stems in ("lon|long|lng|longitude", "lat|latitude"))
    meant = numbers.meanings(Counter(number.word for number in present), *places)
    meant |= {word: tuple(meaning) for word, meaning in (hints.decided("suffixes", "meanings") or {}).items()}
    units = [number and (number.unit if number.word in meant else number.word or number.unit) for number in found]
    unit, allowed = _one_unit(Counter(compress(units, found)), cells, hints)  # type: ignore[arg-type]
    found = [number if its in allowed else None for number, its in zip(found, units, strict=True)]
    decimal, assumed = _decimal(present, hints)
    values = numbers.values_with(found, decimal)
    if meant:
        values *= [meant.get(number.word, ("", 1))[1] if number else 1 for number in found]
        sides[[bool(number and number.word in meant and number.word in ("U", "UJ")) for number in found]] = "<"
    bare, below = sides == "?", np.isin(sides, ("<", "?"))
    # With no limit given, the smallest stated limit or value stands for it.
    limits = [values[sides == "<"], *([hints.like.values] if hints.like else []), values[~bare]]
    values[bare] = next((np.nanmin(part) for part in limits if not np.isnan(part).all()), np.nan)
    values[sides == "-"] = 0
    read = ~np.isnan(values)
    if cells.texts and not (read.any() if hints.kind else _mostly(cells, read)):
        return None
    column, counts = replace(_column(cells, "numeric", values), unit=unit), cells.counts() * read
    if (below := below & (values > 0)).any():
        column = replace(column, below_limit=np.append(below, False)[cells.values])
    doubtful = (t.lower() in missing_values.MAYBE_NON_DETECT and not t.isupper() for t in compress(cells.texts, bare))
    flagged = [bool(n and (n.marked or meant.get(n.word, "")[:1] == ("flag",))) for n in found]
    for code, texts, more in (
        ("below_limit", below | bare, {"bare": bool(bare.any()), "assumed": any(doubtful)}),
        ("bounds", sides == ">", {}),
        ("dash_zero", sides == "-", {}),
        ("flags", flagged, {}),
    ):
        column = column.noting(code, count=int(counts[texts].sum()), **more) if counts[texts].any() else column
    if meant:
        column = column.noting("suffixes", meanings={word: list(meant[word]) for word in sorted(meant)})
    if assumed or any(number.groups_digits(decimal) for number in present):
        column = column.noting("decimal_assumed" if assumed else "thousands", decimal=decimal, assumed=assumed)
    return column.noting("unit_removed", unit=unit) if unit else column


def _with_limits(cells: Cells, hints: Hints) -> tuple[list[numbers.Written | None], np.ndarray]:
    """Each text's number, and < or > if that is a limit, ? for a non-detect that gives none, and - for a dash.

    Among measurements, <0.5 is a low value: as missing it would be filled in with a typical one. Beside a few whole
    numbers, 3+ is a level.
    """
    found, sides = [numbers.written(text) for text in cells.texts], np.full(len(cells.texts), "")
    others = [i for i, number in enumerate(found) if not number]
    fractions = (number for number in found if number and None in (number.point, number.comma))
    if others and (hints.kind or len(found) - len(others) > FEW or any(fractions)):
        for i in others:
            side, found[i] = numbers.limit(text := cells.texts[i])
            sides[i] = side or ("?" if missing_values.is_non_detect(text) else "-" if text in ("-", "–") else "")
    return found, sides


def _decimal(found: list[numbers.Written], hints: Hints) -> tuple[str, bool]:
    """The decimal mark by the column's numbers, their spread, or the rest of the file; and whether it is assumed."""
    if mark := hints.decimal if hints.imposed else numbers.evident_decimal(found):
        return mark, False
    unclear = [number for number in found if number.point != number.comma]
    trained = hints.decided("thousands", "decimal") or hints.decided("decimal_assumed", "decimal")
    if trained or not unclear:
        return trained or ".", False
    if mark := numbers.decimal_by_spread(found):
        return mark, hints.decimal not in (None, mark) and len(found) < 2 * FEW
    if hints.like and (typical := np.nanmedian(np.abs(hints.like.values))) > 0:
        sizes = {mark: np.median(np.abs(numbers.values_with(unclear, mark))) for mark in ".,"}
        return min(sizes, key=lambda mark: abs(np.log(sizes[mark] / typical))), False
    return hints.decimal or hints.likely_decimal, not hints.decimal


def _are_codes(cells: Cells) -> bool:
    """Digits that name rather than count: padded with zeros, too long for a float, or few and marked as text.

    Where 7 goes unpadded, 00 or 07 is a slip.
    """
    if naming.words(cells.name)[-1] in naming.QUANTITIES and len(cells.texts) > 12:
        return False
    if cells.declared and 0 < len(cells.texts) <= 2 * FEW and all(map(str.isdigit, cells.texts)):
        return True
    codes = list(filter(CODE.fullmatch, cells.texts))
    if not codes or any("." in text or "," in text for text in cells.texts):
        return False
    width = max(map(len, codes))
    return width > 2 or sum(text.isdigit() and len(text) < width for text in cells.texts) <= len(codes)


def _one_unit(units: Counter[str | None], cells: Cells, hints: Hints) -> tuple[str | None, set[str | None]]:
    """The column's unit, and those that its numbers may have: only the commonest, or lack of one, but a currency sign
    may be left off. A few values such as "10 mg" are levels."""
    if currency := next((unit for unit, _ in units.most_common() if numbers.is_currency(unit)), None):
        return currency, {currency, None}
    unit = units.most_common(1)[0][0] if units else None
    unit = unit if unit == "%" or hints.kind or len(cells.texts) > FEW else None
    return unit, {unit}


def _as_dates(cells: Cells, hints: Hints) -> Column | None:
    probe = _probe(cells)
    if hints.kind == "numeric" or (not hints.kind and 2 * sum(map(dates.is_date, probe)) < len(probe)):
        return None
    texts = [re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", t) for t in cells.texts] if hints.kind else cells.texts
    births = naming.mentions(cells.name, r"dob|born|birth\w*|geburts\w*|naissance|nacimiento")
    order = hints.order or hints.decided("date_order", "order")
    parsed = dates.parse_dates(texts, order, hints.decided("century", "latest"), births)
    read = ~np.isnat(parsed.values)
    if parsed.order in ("dmy", "mdy"):
        _refuse_mixed_orders(cells, parsed)
    if cells.texts and not (read.any() if hints.kind else _mostly(cells, read)):
        return None
    column = _column(cells, "date", parsed.values)
    if parsed.order:
        column = column.noting("date_order", order=parsed.order, assumed=parsed.assumed)
    if parsed.latest:
        column = column.noting("century", latest=parsed.latest, assumed=parsed.century_assumed)
    swapped = 0 if parsed.swapped is None else int(cells.counts()[parsed.swapped].sum())
    return column.noting("swapped_dates", count=swapped) if swapped else column


def _refuse_mixed_orders(cells: Cells, parsed: dates.Dates) -> None:
    """One impossible date is a slip; several that fit only the other order put every ambiguous date in doubt."""
    unread = [cells.texts[i] for i in np.flatnonzero(np.isnat(parsed.values))]
    other = dates.parse_dates(unread, "mdy" if parsed.order == "dmy" else "dmy")
    if len(unread) > 1 and other.order != "ymd" and not np.isnat(other.values).any():
        usual = "day" if parsed.order == "dmy" else "month"
        raise InputError(
            f"most dates in column {cells.name!r} have the {usual} first, but {unread[0]!r} cannot. "
            f"Write them all one way, or read the column with --as {cells.name}=text."
        )


def _as_hours(cells: Cells, hints: Hints) -> Column | None:
    """A few values such as 6h and 24h are levels, and 5m alone may be metres."""
    probe = _probe(cells)
    if hints.kind == "date" or 2 * np.isnan([dates.hours(text)[0] for text in probe]).sum() > len(probe):
        return None
    worded = not any(":" in text for text in probe)
    if worded and not hints.kind and (len(cells.texts) <= FEW or len({t.lstrip("0123456789. ") for t in probe}) == 1):
        return None
    values, minutes = dates.parse_hours(cells.texts, hints.decided("durations", "minutes"))
    if not _mostly(cells, ~np.isnan(values)):
        return None
    column = _column(cells, "numeric", values)
    if minutes or worded or (np.nanmax(values) > 24 and any(text.count(":") > 1 for text in probe)):
        return replace(column, unit="hours").noting("durations", minutes=minutes)
    return column.noting("clock_time")


def _as_levels(cells: Cells, hints: Hints) -> Column:
    spellings = frozenset() if hints.literal else missing_values.AMONG_WORDS - ({"NA"} if cells.declared else set())
    ambiguous = "NA" in spellings and "NA" in cells.texts and missing_values.na_is_a_code(set(cells.texts) - spellings)
    filled = _without(cells, spellings - {"NA"} if ambiguous else spellings)
    distinct, rows = len(filled.texts), int(np.count_nonzero(filled.values >= 0))
    if hints.kind == "text" or (not hints.kind and seldom_repeats(distinct, rows)):
        return _noting_form(_noting_gaps(Column(cells.name, "text", filled.values, tuple(filled.texts)), cells, filled))
    answers = [text for text in filled.texts if not missing_values.NON_ANSWER.fullmatch(text)] if distinct < 20 else []
    if not (hints.kind or hints.literal) and 3 < len(answers) < distinct and evident_order(answers):
        filled = _without(filled, frozenset(filled.texts).difference(answers))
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
    probe = [level for level in column.levels[:: max(1, len(column.levels) // _PROBE)] if len(level) < 50]
    for looks, form in _LOOKS.items() if not naming.names_a_key(column.name) else ():
        alike = [_shape(text) for text in probe if re.fullmatch(form, text)]
        if len(alike) > 0.6 * min(_PROBE, len(column.levels)):
            return column.noting("unknown_form", looks=looks, shape=Counter(alike).most_common(1)[0][0])
    return column


def _merge_spellings(cells: Cells) -> tuple[Cells, int]:
    """Levels that differ only in case or spacing take the commonest spelling, unless nothing else does (AA, Aa, aa)."""
    keys = [fold(text) for text in cells.texts]
    if len(set(keys)) in (1, len(keys)):
        return cells, 0
    counts = cells.counts()
    commonest = {keys[i]: cells.texts[i] for i in sorted(range(len(keys)), key=lambda i: (counts[i], cells.texts[i]))}
    texts = [commonest[key] for key in keys]
    return _respelled(cells, texts), len(texts) - len(commonest)


def _factor(cells: Cells, hints: Hints) -> Column:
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
