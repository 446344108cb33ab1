"""The models against each other and against guessing."""

from typing import Literal

from reporter.results.base import Interval, Number, Part
from reporter.results.cells import Cells
from reporter.results.response import Metric

Grade = Literal[
    "baseline_only",
    "too_little_data",
    "no_signal",
    "unconfirmed",
    "on_average",
    "slightly",
    "roughly",
    "moderately",
    "well",
    "very_well",
]
GroupVerdict = Literal["linear", "flexible", "neither"]
ScoreVerdict = Literal["closer_in_training", "exact_in_training", "worse_on_test"]
CallVerdict = Literal[
    "beats_commonest",
    "accuracy_flatters",
    "close_calibration",
    "near_perfect_ranking",
    "few_events",
    "few_flagged",
    "flags_most_others",
    "lower_threshold",
    "repeated_mistake",
    "weak_class",
]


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

    `error` is the mean absolute error, the share misclassified, or for a duration the share of pairs put in the wrong
    order. `skill` is the share of the baseline's loss that the model removes. `smaller_than_error` is the share of
    values that are smaller than the error, for a response that is never negative.
    """

    source: Literal["test", "cv"]
    rows: int
    error: Interval
    baseline_error: float
    skill: Interval
    smaller_than_error: Number = None


class PredictionRange(Part):
    """The 90th percentile of the headline's errors; and 90% prediction intervals' median width and test coverage."""

    nine_in_ten: float
    median_width: float
    test_coverage: Number


class Verdicts(Part):
    """`grade` is page 1's answer. By model, `scores` judges its errors and `calls` its matrix on the headline's rows.

    The grade `on_average` is for a model that tells higher from lower, yet misses single rows as much as guessing does.
    `uneven_difficulty` says that a typical prediction interval is much narrower than one margin for all rows.
    """

    grade: Grade = "baseline_only"
    better_group: GroupVerdict | None = None
    best_of_other_group: str | None = None
    uneven_difficulty: bool = False
    scores: dict[str, tuple[ScoreVerdict, ...]] = {}
    calls: dict[str, tuple[CallVerdict, ...]] = {}


class Comparison(Part):
    """`ranking` runs from the lowest cross-validated error; `simplest` is the simplest that ties with the best."""

    metric: Metric
    ranking: tuple[Standing, ...]
    simplest: str
    headline: Headline
    prediction_range: PredictionRange | None = None
    scatter: Cells | None = None
    verdicts: Verdicts = Verdicts()
