"""Numbers as people write them: decimal commas, thousands separators, currency signs, limits, flags and units."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₦₱]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|CNY|Rs\.?|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<sign>[-+(]?) *(?P<before>{_CURRENCY})? *(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?)"
    r"(?(before)(?P<scale>[kKMB]|bn|m)?)(?P<close>\)?)"
    rf"(?: ?(?P<after>{_CURRENCY}|[%‰]|°[CF]?|[mck]m|[mk]g|ml))?"
    # A word may touch a fraction, as in 7.5p, but 7b is a name.
    r"(?:(?: |(?<=[.,][0-9])|(?<=[.,][0-9]{2})|(?=[kKM]$|CR|DR))(?P<word>[^\W\d][\w/²³]{0,7}))?(?P<end>[-)]?)"
    r"(?P<mark>[*†‡#]{1,3}| ?\[\w{1,8}\]| ?\([a-z]\))?"
)
_DASH = re.compile(rf"({_CURRENCY}) *-+|-+ *({_CURRENCY})")
_ANGLE = re.compile(r"(\d{1,3}(?:\.\d+)?) ?[°º] ?(?:([\d.]+) ?['′] ?(?:([\d.]+) ?(?:[\"″]|''))?)? ?([NSEW])")
_LIMITS = (
    ("<", re.compile(r"(?:(?:nd ?\(?)?<=?|≤|less than|under|below|up to) ?(.+?)\)?", re.IGNORECASE)),
    ("<", re.compile(r"(.+) (?:or|and) (?:less|fewer|under|younger|below)", re.IGNORECASE)),
    (">", re.compile(r"(?:>=?|≥|more than|greater than|over|above|at least) ?(.+)", re.IGNORECASE)),
    (">", re.compile(r"(.+?) ?(?:\+|plus|(?:or|and) (?:more|over|older|above|higher))", re.IGNORECASE)),
)
_SCALES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
# Statistical offices' letters (provisional, estimated, break in series) and laboratories' and gauges' qualifiers.
_FLAG = re.compile(r"(?!sec|ppb)[abcdefnprsuvz]{1,3}|[ABEJPQRU]{1,2}")
_PLAIN_SIGNS = str.maketrans("−–’\u00a0\u202f\u2009\u3000", "--'    ") | {
    0xFEE0 + code: code for code in range(33, 127)
}
# The commonest forms whose point cannot set off thousands. They are read without weighing the others.
_POINTED = re.compile(r"([$€£])?(-?(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)\.(?:[0-9]{1,2}|[0-9]{4,}))(?: ?([€%]))?")
_INFINITE = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)


def _digits_pattern(decimal: str, groups: str) -> re.Pattern[str]:
    """Groups of three, or the Indian two and then three, and an optional fraction and exponent."""
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    return re.compile(rf"({whole})(?:[{decimal}]([0-9]*))?([eE][-+]?[0-9]+)?")


_DIGITS = {".": _digits_pattern(".", ",' "), ",": _digits_pattern(",", ".' ")}
_SEPARATORS = str.maketrans("", "", ".,' ")


class WrittenNumber(NamedTuple):
    """One number's value if the decimal mark is a point, and if it is a comma; None where it cannot be.

    What its `word` means, only the whole column can tell. `marked` says that it has a footnote.
    """

    point: float | None
    comma: float | None
    unit: str | None = None
    grouped: bool = False
    word: str = ""
    marked: bool = False

    def groups_digits(self, decimal: str) -> bool:
        """Whether it has a thousands separator, under this decimal mark."""
        if self.point is None or self.comma is None or self.point == self.comma:
            return self.grouped
        return (abs(self.point) > abs(self.comma)) == (decimal == ".")


def _value(digits: str, decimal: str, factor: float) -> float | None:
    match = _DIGITS[decimal].fullmatch(digits)
    return match and factor * float(f"0{match[1].translate(_SEPARATORS)}.{match[2] or ''}{match[3] or ''}")


def written(text: str) -> WrittenNumber | None:
    """How `text` reads as a number, if it does. As in accounts, brackets and a trailing minus mean negative and a
    currency sign with a dash is zero. After a currency sign, k, M and B multiply."""
    if text.isascii() and text.isdigit():
        return WrittenNumber(float(text), float(text))
    if plain := _POINTED.fullmatch(text):
        before, digits, after = plain.groups()
        return WrittenNumber(float(digits.replace(",", "")), None, before or after, "," in digits)
    text = text.translate(_PLAIN_SIGNS)
    if angle := _ANGLE.fullmatch(text):
        degrees = sum((_value(part or "", ".", 1) or 0) / 60**k for k, part in enumerate(angle.groups()[:3]))
        degrees *= -1 if angle[4] in "SW" else 1
        return WrittenNumber(degrees, degrees, "°")
    if dash := _DASH.fullmatch(text):
        return WrittenNumber(0.0, 0.0, dash[1] or dash[2])
    match = _DRESSED.fullmatch(text)
    if not match:
        return WrittenNumber(np.inf, np.inf) if _INFINITE.fullmatch(text) else None
    signs, digits = match["sign"] + match["inner"] + match["close"] + match["end"], match["digits"]
    factor = (-1 if signs in ("-", "()") else 1) * _SCALES[(match["scale"] or "").lower()]
    point, comma = _value(digits, ".", factor), _value(digits, ",", factor)
    if signs not in ("", "+", "-", "()") or (point is None and comma is None):
        return None
    grouped = sum(map(digits.count, ".,' ")) > 1 or " " in digits or "'" in digits
    return WrittenNumber(
        point, comma, match["before"] or match["after"], grouped, match["word"] or "", bool(match["mark"])
    )


def limit(text: str) -> tuple[str, WrittenNumber | None]:
    """The side, < or >, and the number of a limit such as <0.5 or "65 or older"."""
    for side, form in _LIMITS:
        if (match := form.fullmatch(text.translate(_PLAIN_SIGNS))) and (number := written(match[1])):
            return side, number
    return "", None


def meanings(words: Counter[str], longitude: bool, latitude: bool) -> dict[str, tuple[str, float]]:
    """For each of a column's words that is not a unit: whether it is a sign, a scale or a flag, and its factor.

    `words` counts them, with "" for a bare number. Alone, W may be watts and K kelvins; and CR is the negative side
    only where the other side goes unmarked.
    """
    seen = {word.upper() for word in words if word}
    if seen <= {"CR", "DR"}:
        negative = "DR" if "DR" in seen or "" not in words else "CR"
        return {word: ("sign", -1 if word.upper() == negative else 1) for word in words if word}
    for pair, named in (("EW", longitude), ("NS", latitude)):
        if seen == set(pair) or (named and seen <= set(pair)):
            return {word: ("sign", -1 if word.upper() == pair[1] else 1) for word in words if word}
    if "K" in seen and len(words) > 1 and set(words) <= {"", "k", "K", "M", "B", "bn"}:
        return {word: ("scale", _SCALES[word.lower()]) for word in words if word}
    return {word: ("flag", 1) for word in words if _FLAG.fullmatch(word) and words[""] >= words.total() / 10}


def is_number(text: str) -> bool:
    return written(text.strip()) is not None


def is_currency(unit: str | None) -> bool:
    return re.fullmatch(_CURRENCY, unit or "") is not None


def evident_decimal(numbers: Iterable[WrittenNumber | None]) -> str | None:
    """The mark that most of the unambiguous numbers use. 1,234 and 1.234 say nothing."""
    votes = Counter(
        "," if number.point is None else "." for number in numbers if number and None in (number.point, number.comma)
    )
    return votes.most_common(1)[0][0] if votes else None


def decimal_by_spread(numbers: Collection[WrittenNumber]) -> str | None:
    """The mark that gives one plausible spread, where every number has no mark or three digits after it.

    Among fractions, whole numbers are rare and lie in the same range. Beside 910, 1.403 is therefore 1403.
    """
    pairs = np.abs(np.array([(number.point, number.comma) for number in numbers], np.float64))
    marked, whole = pairs[pairs[:, 0] != pairs[:, 1]], pairs[(pairs[:, 0] == pairs[:, 1]) & (pairs[:, 0] > 0), 0]
    if len(marked) < 2 or not len(whole):
        return None
    as_fraction, as_thousands = ".," if marked[0, 0] < marked[0, 1] else ",."
    if whole.max() >= 10_000:
        return as_fraction
    beyond = whole > 2 * marked.min(axis=1).max()
    return (
        as_thousands if beyond.mean() > 0.5 or (len(whole) >= max(5, len(marked) / 20) and whole.max() > 300) else None
    )


def values_with(numbers: Sequence[WrittenNumber | None], decimal: str) -> np.ndarray:
    """The values under one decimal mark, with NaN for other text. A number that can only be read the other way is."""
    pairs = np.array([(number.point, number.comma) if number else (None, None) for number in numbers], np.float64)
    first, second = pairs.reshape(-1, 2).T[:: 1 if decimal == "." else -1]
    return np.where(np.isnan(first), second, first)
