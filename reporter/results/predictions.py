"""Predictions for new rows."""

from reporter.results.base import Number, Part


class NewRow(Part):
    """`row` counts from 1. `value` is the prediction or else a chance: the event's, or that of `predicted_class`."""

    row: int
    value: float
    lower: Number = None
    upper: Number = None
    predicted_class: str | None = None
    flags: tuple[str, ...] = ()


class RowWarning(Part):
    """How many rows carry a flag, and the columns that raised it, the commonest first."""

    rows: int
    columns: tuple[str, ...] = ()


class PredictionSummary(Part):
    """What the report says about predictions.csv. It holds no identifier, since reports get forwarded.

    `first` has the first few rows. When those are all the rows, `by_model` has each model's `value` for each of them.
    `quantiles` are the lowest, median and highest prediction; `class_counts` follows the response's classes.
    """

    source: str
    model: str
    rows: int
    flagged: int
    flags: dict[str, RowWarning]
    first: tuple[NewRow, ...]
    by_model: dict[str, tuple[float, ...]] = {}
    quantiles: tuple[float, float, float] | None = None
    class_counts: tuple[int, ...] = ()
