"""The ways in which files spell a missing value."""

import re
from collections.abc import Collection

SPREADSHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"}
)
# Letter case matters among words: Na is sodium, and Nan a name.
AMONG_WORDS = SPREADSHEET_ERRORS | {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "?", "."}
_AMONG_NUMBERS = frozenset(
    {text.lower() for text in AMONG_WORDS}
    | {"none", "nil", "missing", "unknown", "n.a.", "n.a", "n.d.", "nd", "n/d", "k.a.", "(null)", "(blank)", "*"}
    | {"not available", "not applicable", "no data", "tbd", "..", "...", "-", "--", "---", "–", "—"}
)
_REGIONS = frozenset({"europe", "asia", "emea", "apac", "latam", "africa", "oceania"})
_ANSWERS = frozenset({"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH", "POS", "NEG", "PASS", "FAIL", "ON", "OFF"})


def is_gap_among_numbers(text: str) -> bool:
    """Whether `text` means "no value" in a column of numbers or dates."""
    return not text or text.lower() in _AMONG_NUMBERS


def na_is_a_code(others: Collection[str]) -> bool:
    """Whether NA stands beside regions or codes like itself, where it may be North America or Namibia."""
    if any(level.lower() in _REGIONS for level in others):
        return True
    return bool(others) and all(re.fullmatch("[A-Z]{2,5}", level) and level not in _ANSWERS for level in others)
