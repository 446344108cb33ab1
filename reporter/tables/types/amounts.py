"""A column of text as numbers: one decimal mark, one unit, and what its limits, flags and dashes mean."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from reporter.tables.raw import TextCells
from reporter.tables.table import Column
from reporter.tables.types import lexicon, missing_values, numbers
from reporter.tables.types.cells import (
    FEW,
    Hints,
    column_for,
    mostly_read,
    probe_of,
)

# A leading zero, or more digits than a float keeps.
CODE = re.compile(r"0[0-9]+|[0-9]{17,}|9[0-9]{15}")


def is_amount(text: str) -> bool:
    return numbers.is_number(text) or bool(numbers.limit(text)[0]) or missing_values.is_non_detect(text)


def has_meaning(text: str, cells: TextCells, hints: Hints) -> bool:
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


def as_numbers(cells: TextCells, hints: Hints) -> Column | None:
    probe = probe_of(cells)
    if hints.kind == "date" or (not hints.kind and (_are_codes(cells) or 2 * sum(map(is_amount, probe)) < len(probe))):
        return None
    found, sides = _with_limits(cells, hints)
    present = [number for number in found if number]
    places = (lexicon.mentions(cells.name, axis) for axis in ("longitude", "latitude"))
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
    if cells.texts and not (read.any() if hints.kind else mostly_read(cells, read)):
        return None
    column, counts = replace(column_for(cells, "numeric", values), unit=unit), cells.counts() * read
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


def _with_limits(cells: TextCells, hints: Hints) -> tuple[list[numbers.WrittenNumber | None], np.ndarray]:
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


def _decimal(found: list[numbers.WrittenNumber], hints: Hints) -> tuple[str, bool]:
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


def _are_codes(cells: TextCells) -> bool:
    """Digits that name rather than count: padded with zeros, too long for a float, or few and marked as text.

    Where 7 goes unpadded, 00 or 07 is a slip.
    """
    if lexicon.ends_in(cells.name, "quantity") and len(cells.texts) > 12:
        return False
    if cells.declared and 0 < len(cells.texts) <= 2 * FEW and all(map(str.isdigit, cells.texts)):
        return True
    codes = list(filter(CODE.fullmatch, cells.texts))
    if not codes or any("." in text or "," in text for text in cells.texts):
        return False
    width = max(map(len, codes))
    return width > 2 or sum(text.isdigit() and len(text) < width for text in cells.texts) <= len(codes)


def _one_unit(units: Counter[str | None], cells: TextCells, hints: Hints) -> tuple[str | None, set[str | None]]:
    """The column's unit, and those that its numbers may have: only the commonest, or lack of one, but a currency sign
    may be left off. A few values such as "10 mg" are levels."""
    if currency := next((unit for unit, _ in units.most_common() if numbers.is_currency(unit)), None):
        return currency, {currency, None}
    if hints.like and hints.like.unit and hints.like.unit in units:
        return hints.like.unit, {hints.like.unit, None}
    unit = units.most_common(1)[0][0] if units else None
    unit = unit if unit in ("%", "°") or hints.kind or len(cells.texts) > FEW else None
    return unit, {unit}
