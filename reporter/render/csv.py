"""CSV files in which users' text stays text when a spreadsheet opens them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# The openings that spreadsheets take for a formula, their full-width forms included. A signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+(?:[.,]\d+)?\Z)(?:\s*[-=+@－＝＋＠]|[\t\r\n])")


def as_text(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text. Everything else is returned as it is."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """UTF-8, without the index, and with RFC 4180's line endings, so that a carriage return in a cell is quoted."""
    safe = frame.copy(deep=False)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = safe[name].map(as_text)
    safe.rename(columns=as_text).to_csv(path, index=False, encoding="utf-8", lineterminator="\r\n")
