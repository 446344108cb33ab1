"""The content of predictions.csv: one row for each new row, in order."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from reporter.tables.table import Column

if TYPE_CHECKING:
    import pandas as pd

NO_PREDICTION = "no_prediction"


class Wording(Protocol):
    """The words of the file's cells, which belong to the rendering layer."""

    def state(self, variable: str, value: float | str | None) -> str: ...

    def effect(self, size: float) -> str: ...

    def why_not(self, code: str, column: str) -> str: ...


def ranks(columns: Mapping[str, Any], kind: str, classes: Sequence[str]) -> "pd.Series":
    """From 1 for the highest prediction, chance of the event or expected ordered class, or else the surest class.

    Ties go by the file's order.
    """
    import pandas as pd

    if not classes:
        value = np.asarray(columns["prediction"], float)
    else:
        chances = np.column_stack([columns[f"probability_{name}"] for name in classes]).astype(float)
        # Under --by, a level may lack a class.
        chances = np.where(np.isnan(chances).all(axis=1, keepdims=True), np.nan, np.nan_to_num(chances))
        value = chances.max(axis=1) if kind == "multiclass" else chances @ np.arange(len(classes))
    ranked = pd.Series(value).rank(method="first", ascending=False)
    return ranked.astype("Int64" if ranked.hasnans else np.int64)


def with_identifiers(ours: Mapping[str, Any], identifiers: Sequence[Column], rows: np.ndarray | None) -> "pd.DataFrame":
    """Our column names are fixed, so an identifier that has one of them gives way."""
    import pandas as pd

    theirs = {} if rows is None else {"row": rows + 1}
    for column in identifiers:
        name = column.name
        while name in ours or name in theirs:
            name += "_input"
        labelled = column.kind not in ("numeric", "date")
        theirs[name] = column.as_written() if labelled else column.values
        if column.kind == "numeric" and (column.values % 1 == 0).all() and np.abs(column.values).max() < 2**53:
            theirs[name] = column.values.astype(np.int64)
    return pd.DataFrame(theirs | dict(ours), copy=False)


def merged(
    parts: Sequence["pd.DataFrame"],
    identifiers: Sequence[Column],
    why_not: np.ndarray,
    kind: str,
    classes: Sequence[str],
) -> "pd.DataFrame":
    """The levels' rows of --by in the file's order, ranked together. `why_not` speaks for each row that they lack."""
    import pandas as pd

    rows = np.arange(len(why_not))
    own = [part.set_index(part["row"].to_numpy() - 1).loc[:, "prediction":] for part in parts]
    ours = (pd.concat(own) if own else pd.DataFrame({"prediction": []})).reindex(rows)
    ours["rank"] = ranks(ours, kind, [name for name in classes if f"probability_{name}" in ours])
    texts = [name for name in ours if name.startswith("reason_") or name == "flag_columns"]
    ours[texts] = ours[texts].fillna("")
    ours[NO_PREDICTION] = ours.pop(NO_PREDICTION).fillna(pd.Series(why_not)) if NO_PREDICTION in ours else why_not
    return with_identifiers(dict(ours.items()), identifiers, rows)


def of_levels(frames: Mapping[str | None, "pd.DataFrame"], by: str) -> "pd.DataFrame":
    """The forecasts of --horizon for each level of --by, one level after another."""
    import pandas as pd

    whole = pd.concat([frame.assign(**{by: level}) for level, frame in frames.items()], ignore_index=True)
    return whole[[by, *whole.columns.drop(by)]]
