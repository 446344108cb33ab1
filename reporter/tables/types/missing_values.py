"""The ways in which files spell a missing value."""

import re
from collections.abc import Collection

import numpy as np

from reporter.tables.raw import number_text
from reporter.tables.table import Column

SPREADSHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"}
)
# Letter case matters among words: Na is sodium, and Nan a name.
AMONG_WORDS = SPREADSHEET_ERRORS | {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "?", "."}
_AMONG_NUMBERS = frozenset(
    {text.lower() for text in AMONG_WORDS}
    | {"none", "nil", "missing", "unknown", "n.a.", "n.a", "n.d.", "nd", "n/d", "k.a.", "(null)", "(blank)", "*"}
    | {"not available", "not applicable", "no data", "tbd", "..", "...", "-", "--", "---", "–", "—"}
    | {"suppressed", "withheld", "**", "***", "(na)", "x", "m", "mm"}
)
# Statistical offices' marks, such as ": c", [x] and (D); and the dates that databases write for none.
_GAP_FORMS = re.compile(r": ?[a-z]{0,3}|[(\[][a-z][)\]]|(?:0000-00-00|00[./]00[./]0000)(?: 00:00:00)?")
NON_DETECT = re.compile(r"<? ?(?:bdl|b?lo[dq]|blq|[mr]?dl|rl|lor)|no[nt][- ]detect(?:ed)?|trace", re.IGNORECASE)
# These may also mean "no data".
MAYBE_NON_DETECT = frozenset({"nd", "n.d.", "n.d", "n/d", "t"})
NON_ANSWER = re.compile(
    r"\W*(?:(?:do ?n.?t|do not|does ?n.?t|does not) (?:know|apply)|dk|refus(?:ed|al)|no (?:answer|response|opinion)"
    r"|not (?:applicable|asked|answered|stated|ascertained|available|sure)|prefer not to \w+|inap\w*|iap|missing"
    r"|unknown|skipped|n/?a|keine angabe|wei(?:ß|ss) nicht|ne sait pas|no sabe)\b.{0,30}",
    re.IGNORECASE,
)
_CODES = np.array(
    [sign * (10**n - less) for sign in (1, -1) for n in range(2, 10) for less in (1, 2, 3, 0.1, 0.01)]
    + [sign * int(digit * n) for sign in (1, -1) for digit in "78" for n in range(2, 7)]
    + [-9, -8, -7, -999.25, -32768, -32767, 32767, 65535, 2**31 - 1, -(2**31)]
)
# The first and last days of spreadsheets, databases and Unix, and what people type for "no end".
_PLACEHOLDERS = np.array(
    ["1582-10-14", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01",
     "1960-01-01", "1969-12-31", "1970-01-01", "2079-06-06", "2099-01-01", "2099-12-31", "2100-01-01", "2199-12-31"],
    "datetime64[D]",
).astype(float)  # fmt: skip
_YEARS_1000_TO_2900 = (-354_000, 340_000)
_REGIONS = frozenset({"europe", "asia", "emea", "apac", "latam", "africa", "oceania"})
_ANSWERS = frozenset({"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH", "POS", "NEG", "PASS", "FAIL", "ON", "OFF"})


def is_gap_among_numbers(text: str) -> bool:
    """Whether `text` means "no value" in a column of numbers or dates."""
    text = text.lower()
    return not text or text in _AMONG_NUMBERS or (text[0] in ":([0" and _GAP_FORMS.fullmatch(text) is not None)


def is_non_detect(text: str) -> bool:
    """Whether `text` means, or may mean, "too little to measure"."""
    return text.lower() in MAYBE_NON_DETECT or NON_DETECT.fullmatch(text) is not None


def without_codes(column: Column, keep: bool, known: np.ndarray | None = None) -> Column:
    """With codes such as -999 and dates such as 9999-12-31 made missing, where they lie apart from all other values.

    A code is apart if it is further from them than they are spread, or is repeated and the only kind of negative
    number. One that is merely repeated beyond a gap is pointed out. New rows are judged by the `known` values.
    """
    dated = column.kind == "date"
    values, usual = (np.floor(column.numbers()), _PLACEHOLDERS) if dated else (column.values, _CODES)
    if dated:
        never = (values < _YEARS_1000_TO_2900[0]) | (values > _YEARS_1000_TO_2900[1])
        column, values = column.without(never, "placeholder_dates"), np.where(never, np.nan, values)
    if not np.isin([extreme.reduce(values, initial=np.nan) for extreme in (np.fmin, np.fmax)], usual).any():
        return column
    coded = np.isin(values, usual)
    others = values[~coded & ~np.isnan(values)] if known is None else known[~np.isnan(known)]
    if len(others) < 5 or not (spread := np.ptp(others)):
        return column
    prices = np.mean([number_text(value).endswith("9") for value in np.unique(others)[:50]]) > 0.5
    for code, count in zip(*np.unique(values[coded], return_counts=True), strict=True):
        gap = max(others.min() - code, code - others.max())
        lone_negative = not dated and code < 0 <= others.min() and (count > 1 or code <= -99)
        apart = (gap > spread or (count > 2 and gap > 7300)) and gap > 1800 if dated else gap > spread or lone_negative
        shown = str(np.datetime64(int(code), "D")) if dated else number_text(code)
        # A long tail may reach 99 or 999 by itself, and beside prices of 9 and 29, 99 is another.
        doubt = not dated and code > 0 and gap < 3 * spread
        next_in_line = doubt and gap <= np.diff(np.unique(others)).min()
        if next_in_line or (doubt and count == 1) or (prices and code > 0 and not dated):
            continue
        if apart and not keep:
            column = column.without(values == code, "missing_code", value=shown, assumed=bool(doubt))
        elif apart or (count >= 5 and gap > 0.15 * spread and not dated):
            column = column.noting("suspect_code", value=shown, count=int(count), assumed=not keep)
    return column


def na_is_a_code(others: Collection[str]) -> bool:
    """Whether NA stands beside regions or codes like itself, where it may be North America or Namibia."""
    if any(level.lower() in _REGIONS for level in others):
        return True
    return bool(others) and all(re.fullmatch("[A-Z]{2,5}", level) and level not in _ANSWERS for level in others)
