"""How well a model tells classes apart."""

from typing import Literal

from reporter.results.base import Interval, Number, Part

Rows = Literal["train", "cv", "test"]
CalibrationVerdict = Literal["consistent", "too_high", "too_low", "too_extreme", "too_cautious", "uneven"]


class ClassStatistics(Part):
    """One class against the rest. `observed` rows are in it, `flagged` are said to be, and `caught` are both."""

    name: str
    observed: int
    flagged: int
    caught: int
    sensitivity: Number
    specificity: Number
    positive_predictive_value: Number
    negative_predictive_value: Number
    prevalence: float
    detection_rate: float
    detection_prevalence: float
    balanced_accuracy: Number
    f1: Number
    youden: Number
    auc: Number = None


class Mistake(Part):
    """`rows` rows of class `observed`, which is `share` of that class, were taken for `predicted`."""

    observed: str
    predicted: str
    rows: int
    share: float


class RocCurve(Part):
    """Points of one class's ROC and precision–recall curves, from the highest threshold down."""

    name: str
    false_positive_rate: tuple[float, ...]
    sensitivity: tuple[float, ...]
    precision: tuple[float, ...]
    auc: float
    average_precision: float
    prevalence: float


class CalibrationBin(Part):
    """Rows with similar predicted chances: their mean, and the share for which the prediction came true."""

    rows: int
    predicted: float
    observed: Interval


class Calibration(Part):
    """Of the event's chance or, with more classes, of the likeliest class's. `error` is the bins' mean absolute gap."""

    bins: tuple[CalibrationBin, ...]
    error: float
    verdict: CalibrationVerdict


class Threshold(Part):
    """What flagging every row above `chance` would do. The `suggested` one has the best Youden's J in the folds."""

    chance: float
    flagged: int
    caught: int
    missed: int
    false_alarms: int
    sensitivity: Number
    specificity: Number
    precision: Number
    suggested: bool = False


class Confusion(Part):
    """caret's confusionMatrix. `counts[i][j]` rows were predicted as class i and observed as class j.

    With two classes `classes` holds the event alone. `mistakes` are the commonest, first to last. Curves, calibration
    and thresholds are kept for the best model only.
    """

    source: Rows
    rows: int
    counts: tuple[tuple[int, ...], ...]
    accuracy: Interval
    no_information_rate: float
    accuracy_p_value: float
    kappa: Number
    mcnemar_p_value: Number
    balanced_accuracy: float
    auc: Number = None
    brier: Number = None
    classes: tuple[ClassStatistics, ...]
    mistakes: tuple[Mistake, ...]
    curves: tuple[RocCurve, ...] = ()
    calibration: Calibration | None = None
    thresholds: tuple[Threshold, ...] = ()

    @property
    def recurring(self) -> tuple[ClassStatistics, ...]:
        """The classes with enough rows for their sensitivity to be worth a remark."""
        return tuple(part for part in self.classes if part.observed >= 3)


class Classification(Part):
    """Each row goes to its likeliest class. `cv` counts each training row once, as held out in the first repeat."""

    train: Confusion
    cv: Confusion
    test: Confusion | None = None

    def on(self, source: Rows) -> Confusion:
        """The matrix for those rows, with cross-validation standing in when there are no test rows."""
        return getattr(self, source) or self.cv
