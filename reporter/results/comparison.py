"""The models against each other and against guessing."""

from typing import Literal

from reporter.results.base import Interval, Number, Part


class Standing(Part):
    """One model's held-out error (RMSE or log loss). `gap` is how much higher it is than the lowest, as a share."""

    model: str
    cv: Interval
    test: Interval | None
    gap: Interval
    ties: bool
    beats_baseline: bool


class Headline(Part):
    """How well the best model predicts rows that it never saw, in the response's own units.

    `error` is the mean absolute error, or the share misclassified; `skill` is the share of the baseline's squared
    error or log loss that the model removes.
    """

    source: Literal["test", "cv"]
    rows: int
    error: Interval
    baseline_error: float
    skill: Interval


class PredictionRange(Part):
    """The 90th percentile of the headline's errors; and 90% prediction intervals' median width and test coverage."""

    nine_in_ten: float
    median_width: float
    test_coverage: Number


class Scatter(Part):
    """A sample of held-out rows."""

    observed: tuple[float, ...]
    predicted: tuple[float, ...]


class Comparison(Part):
    """`ranking` runs from the lowest cross-validated error; `simplest` is the simplest that ties with the best."""

    metric: Literal["rmse", "log_loss"]
    ranking: tuple[Standing, ...]
    simplest: str
    headline: Headline
    prediction_range: PredictionRange | None = None
    scatter: Scatter | None = None
