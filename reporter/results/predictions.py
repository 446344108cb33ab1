"""Predictions for new rows, and what a ranked list of them would find."""

from typing import Literal

from reporter.results.base import ColumnName, Level, Number, Part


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


class Difference(Part):
    """How a column of the new rows differs from the training rows. `matters` says that the model relies on it.

    `larger` and `smaller` are by one `factor` throughout, as from other units. `share` and `usual_share` are of the
    rows that are `blank`, have an `unseen` level or, for `mix`, have `level`.
    """

    column: ColumnName
    way: Literal["larger", "smaller", "higher", "lower", "spread", "blank", "unseen", "mix"]
    matters: bool
    factor: Number = None
    share: Number = None
    usual_share: Number = None
    level: Level | None = None


class Total(Part):
    """What new rows should come to, with 90% limits: their sum, their mean, or their count in the class `level`."""

    measure: Literal["sum", "mean", "count"]
    level: str | None = None
    expected: float
    lower: float
    upper: float


class PredictionSummary(Part):
    """What the report says about predictions.csv. Reports get forwarded, so it holds no row unless --preview asks.

    `first` then has the first few rows and, when those are all, `by_model` each model's `value` for each of them.
    `middle` holds the middle 80% of the predictions, and `class_counts` follows the response's classes. `refitted`
    says that the model learned from the test rows too. `widened` counts the rows whose interval is wider for lack of a
    value. `quantiles` (lowest, median and highest) is filled only in results of schema 1.
    """

    source: str
    model: str
    rows: int
    flagged: int
    flags: dict[str, RowWarning]
    first: tuple[NewRow, ...] = ()
    by_model: dict[str, tuple[float, ...]] = {}
    quantiles: tuple[float, float, float] | None = None
    class_counts: tuple[int, ...] = ()
    middle: tuple[float, float] | None = None
    totals: tuple[Total, ...] = ()
    differences: tuple[Difference, ...] = ()
    threshold: float | None = None
    refitted: bool = False
    widened: RowWarning = RowWarning(rows=0)
    unpredicted: int = 0
    many_flagged: bool = False


class Gain(Part):
    """The top `rows` of the list hold `found` of the class, where as many taken at random would hold `at_random`."""

    rows: int
    found: float
    at_random: float


class Gains(Part):
    """Held-out rows ranked by their chance of the class `sought`. The last point is all of them."""

    sought: str
    points: tuple[Gain, ...]
    quoted: int
