"""CSV files in which users' text stays text when a spreadsheet opens them."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.parallel import progress
from reporter.tables.guarding import guarded, unguarded

if TYPE_CHECKING:
    import pandas as pd

CHUNK_ROWS = 50_000


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """UTF-8, without the index, and with RFC 4180's line endings, so that a carriage return in a cell is quoted."""
    texts = frame.select_dtypes(exclude=["number", "bool", "datetime"]).columns
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, max(len(frame), 1), CHUNK_ROWS):
            progress.report("Writing the predictions", start, len(frame))
            safe = frame.iloc[start : start + CHUNK_ROWS].copy()
            for name in texts:
                changed = {
                    text: own
                    for text in safe[name].dropna().unique().tolist()
                    if isinstance(text, str) and (own := guarded(text)) != text
                }
                if changed:
                    safe[name] = safe[name].map(changed).fillna(safe[name])
            safe.rename(columns=guarded).to_csv(file, index=False, header=not start, lineterminator="\r\n")


def holds_predictions(path: Path) -> bool:
    """Whether a file has the header of predictions.csv, with no column added after ours."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header = next(csv.reader([file.readline(csv.field_size_limit())]), [])
    return {"prediction", "flagged", "rank"} <= set(header) and header[-1] in ("flag_columns", "no_prediction")


def read_predictions(path: Path) -> "pd.DataFrame":
    """The identifiers before the prediction stay text, so that a code such as 007 keeps its zeros."""
    import pandas as pd

    header = list(pd.read_csv(path, nrows=0))
    first = header.index("prediction")
    of_classes = any(name.startswith("probability_") for name in header[first:])
    texts = [name for name in header[: first + of_classes] if name != "row"]
    texts += [
        name for name in header[first:] if name.startswith("reason_") or name in ("flag_columns", "no_prediction")
    ]
    blanks = {name: [""] for name in header if name not in texts}
    frame = pd.read_csv(path, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=blanks)
    frame[texts] = frame[texts].map(unguarded)
    return frame.rename(columns=unguarded)
