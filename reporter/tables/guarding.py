"""Keeping users' text from running as a formula when a spreadsheet opens a CSV file of ours."""

import re

# The openings that spreadsheets take for a formula, their full-width forms included. A signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+(?:[.,]\d+)?\Z)(?:\s*[-=+@－＝＋＠]|[\t\r\n])")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
