"""What groups, time and place do to the results, and which predictors are needed."""

from typing import Literal

from reporter.results.base import Interval, Number, Part
from reporter.results.cells import Cells
from reporter.results.model import Metrics

SetVerdict = Literal["worse", "alike", "better"]


class Drop(Part):
    """One model's cross-validated scores on the same rows, under random folds and under the study's own."""

    model: str
    random: Metrics
    structured: Metrics


class SchemeError(Part):
    """A model's mean absolute error in the response's units, or share misclassified, and its R² or accuracy.

    For a duration they are the share of pairs put in the wrong order, and the concordance.
    """

    model: str
    error: float
    score: Number


class SchemeContrast(Part):
    """How well new groups, areas or periods are predicted, against more rows like these.

    `structured` is the best model and `random` the best of `drops` under random folds. A skill is the largest share of
    the baseline's loss that any of them removes. `flattered` says that random folds look clearly and materially better.
    `shows_skill` says that `structured_skill` is more than a trace, and `one_fold` that the table was large enough for
    a single random fold.
    """

    structured: SchemeError
    random: SchemeError
    structured_skill: Number
    random_skill: Number
    flattered: bool
    drops: tuple[Drop, ...]
    one_fold: bool = False
    shows_skill: bool = False


class Lag(Part):
    """Moran's I over the pairs of rows in one band of distance, whose median is `distance`."""

    distance: float
    pairs: int
    response: Number
    residual: Number


class Space(Part):
    """Distances are in kilometres on a sphere, else in the coordinates' units.

    The cells of `map` have the mean `response` (of several classes, the commonest), the mean held-out `residual`, and
    the commonest `fold`, which counts from 1 with 0 for test rows.

    `reach` is the distance at which residuals stop being alike: 0 if they never are, and None if they always are. The
    gaps are the median distance from a held-out row to the nearest row that its model was fitted on. `outreaches`
    says that the reach is well beyond the gap.
    """

    map: Cells
    lags: tuple[Lag, ...]
    lag_rows: int
    reach: Number
    gap: float
    random_gap: float
    outreaches: bool = False


class SweepPoint(Part):
    """One model with `clusters` held out, 0 being random folds. `spread` is the standard deviation over the folds."""

    model: str
    clusters: int
    metrics: Metrics
    spread: Metrics
    largest_fold: float
    unbalanced: bool


class Sweep(Part):
    """Light models on `rows` training rows. `settles` has each model's widest range of counts with a level error.

    `can_lengthen` says that a long sweep would try more counts.
    """

    rows: int
    points: tuple[SweepPoint, ...]
    settles: dict[str, tuple[int, int]]
    can_lengthen: bool = False


class Period(Part):
    """Held-out rows from `start` to `end`, with the mean absolute error or share misclassified."""

    start: float
    end: float
    rows: int
    is_test: bool
    error: float
    baseline_error: float
    bias: Number


class Timeline(Part):
    """Means over short runs of rows, of the response or of being in the class `shown`. Dates are days since 1970.

    `level_moved` says that most of the latest period's error runs one way.
    """

    times: tuple[float, ...]
    observed: tuple[float, ...]
    predicted: tuple[Number, ...]
    shown: str | None
    periods: tuple[Period, ...]
    level_moved: bool = False


class PredictorSet(Part):
    """`gap` is how much larger the cross-validated error is than with all predictors, as a share."""

    name: str
    columns: tuple[str, ...]
    cv: Metrics
    test: Metrics | None
    gap: Interval
    test_gap: Interval | None = None
    verdict: SetVerdict = "alike"
    test_verdict: SetVerdict | None = None


class SetComparison(Part):
    """One model on several sets of predictors, under the same folds."""

    model: str
    everything: PredictorSet
    sets: tuple[PredictorSet, ...]


class Step(Part):
    """A step of forward selection: the error after adding `added`, its standard error, and what the others gave."""

    added: tuple[str, ...]
    error: float
    standard_error: Number
    others: tuple[float, ...]
    kept: bool


class Run(Part):
    """Forward selection by one model with so many clusters held out."""

    model: str
    clusters: int
    columns: tuple[str, ...]
    metrics: Metrics


class Selection(Part):
    """The search on `rows` training rows among `candidates` columns, and its repeats across the sweep on `run_rows`.

    `comparison` holds the set "selected" and, when the runs agree on another, "consistent". `frequency` gives, for
    each column from the most chosen, the share of each model's runs that chose it. `options` has, for each set, the
    `--predictors` option that builds a report on it.
    """

    rows: int
    candidates: int
    tried: int
    path: tuple[Step, ...]
    selected: tuple[str, ...]
    comparison: SetComparison
    options: dict[str, str]
    runs: tuple[Run, ...] = ()
    run_rows: int = 0
    frequency: dict[str, dict[str, float]] = {}
    consistent: tuple[str, ...] = ()


class SpatialForest(Part):
    """A forest with coordinates and distances to `anchors` fixed points, beside the same forest without them.

    `random` holds both under random folds, when the study's own folds are not random.
    """

    columns: tuple[str, ...]
    anchors: int
    comparison: SetComparison
    random: SetComparison | None = None


class StructureResults(Part):
    """Random against structured folds, maps, sweeps, forward selection and named predictor sets."""

    contrast: SchemeContrast | None = None
    space: Space | None = None
    sweep: Sweep | None = None
    spatial_forest: SpatialForest | None = None
    timeline: Timeline | None = None
    selection: Selection | None = None
    sets: SetComparison | None = None
