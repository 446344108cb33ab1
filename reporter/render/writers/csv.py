"""CSV files in which users' text stays text when a spreadsheet opens them."""

from pathlib import Path
from typing import TYPE_CHECKING

from reporter.tables.guarding import guarded

if TYPE_CHECKING:
    import pandas as pd


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """UTF-8, without the index, and with RFC 4180's line endings, so that a carriage return in a cell is quoted."""
    safe = frame.copy(deep=False)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = safe[name].map(guarded, na_action="ignore")
    safe.rename(columns=guarded).to_csv(path, index=False, encoding="utf-8", lineterminator="\r\n")
