"""Numbers as people write them: decimal commas, thousands separators, currency and percent signs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₦₱]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|CNY|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?)"
    r"(?(before)(?P<scale>[kKMB]|bn|m)?)(?P<close>\)?)"
    rf"(?: ?(?P<after>{_CURRENCY}|[%‰]|°[CF]?|[mck]m|[mk]g|ml)| (?P<word>[^\W\d][\w/²³]{{0,7}}))?(?P<end>[-)]?)"
    r"[*†‡]{0,3}"
)
_SCALES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
_PLAIN_SIGNS = str.maketrans("−–’\u00a0\u202f\u2009０１２３４５６７８９．，－＋％", "--'   0123456789.,-+%")
_POINTED = re.compile(r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")
_INFINITE = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)


def _digits_pattern(decimal: str, groups: str) -> re.Pattern[str]:
    """Groups of three, or the Indian two and then three, and an optional fraction and exponent."""
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    return re.compile(rf"({whole})(?:[{decimal}]([0-9]*))?([eE][-+]?[0-9]+)?")


_DIGITS = {".": _digits_pattern(".", ",' "), ",": _digits_pattern(",", ".' ")}
_SEPARATORS = str.maketrans("", "", ".,' ")


@dataclass(frozen=True, slots=True)
class Written:
    """One number's value if the decimal mark is a point, and if it is a comma; None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str | None = None
    grouped: bool = False


def _value(digits: str, decimal: str) -> float | None:
    match = _DIGITS[decimal].fullmatch(digits)
    return match and float(f"0{match[1].translate(_SEPARATORS)}.{match[2] or ''}{match[3] or ''}")


def written(text: str) -> Written | None:
    """How `text` reads as a number, if it does. Brackets and a trailing minus mean negative, as in accounts.

    After a currency sign, k, M and B multiply. A footnote's mark is set aside.
    """
    if text.isascii() and text.isdigit():
        return Written(float(text), float(text))
    if _POINTED.fullmatch(text):
        return Written(float(text), None)
    text = text.translate(_PLAIN_SIGNS)
    match = _DRESSED.fullmatch(text)
    if not match:
        return Written(np.inf, np.inf) if _INFINITE.fullmatch(text) else None
    signs = match["sign"] + match["inner"] + match["close"] + match["end"]
    if signs not in ("", "+", "-", "()"):
        return None
    digits, sign = match["digits"], (-1 if signs in ("-", "()") else 1) * _SCALES[(match["scale"] or "").lower()]
    point, comma = _value(digits, "."), _value(digits, ",")
    if point is None and comma is None:
        return None
    return Written(
        None if point is None else sign * point,
        None if comma is None else sign * comma,
        match["before"] or match["after"] or match["word"],
        sum(map(digits.count, ".,' ")) > 1 or " " in digits or "'" in digits,
    )


def is_number(text: str) -> bool:
    return written(text.strip()) is not None


def is_currency(unit: str | None) -> bool:
    return re.fullmatch(_CURRENCY, unit or "") is not None


def evident_decimal(numbers: Iterable[Written | None]) -> str | None:
    """The mark that most of the unambiguous numbers use. 1,234 and 1.234 say nothing."""
    votes = Counter(
        "," if number.point is None else "." for number in numbers if number and None in (number.point, number.comma)
    )
    return votes.most_common(1)[0][0] if votes else None


def values_with(numbers: Sequence[Written | None], decimal: str) -> np.ndarray:
    """The values under one decimal mark, with NaN for other text. A number that can only be read the other way is."""
    pairs = np.array([(number.point, number.comma) if number else (None, None) for number in numbers], np.float64)
    first, second = pairs.reshape(-1, 2).T[:: 1 if decimal == "." else -1]
    return np.where(np.isnan(first), second, first)
