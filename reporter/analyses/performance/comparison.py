"""Which model is best, which tie with it, and whether any beats guessing. The test rows decide none of these."""

from collections.abc import Mapping

import numpy as np

from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.performance.skill import NEGLIGIBLE_GAP, beats_baseline
from reporter.results.base import Interval
from reporter.results.cells import Cells
from reporter.results.comparison import Comparison, Headline, PredictionRange, Standing
from reporter.results.linear import LinearResult
from reporter.stats.clustered import log_ratio, positive_mean_interval, share_interval
from reporter.stats.losses import squared_error
from reporter.study.disclosure.cells import bin_points
from reporter.study.study import Study

_HEADLINE_ROWS = 100
_HEADLINE_UNITS = 8
_HEADLINE_RAREST = 15
_SCATTER_POINTS = 20_000


def compare(study: Study, evaluated: Mapping[str, Evaluated]) -> tuple[str, Comparison]:
    """The best model's key, which is the baseline when nothing beats it, and the comparison behind that choice."""
    sample, units, power = study.sample, study.sample.units, study.sample.kind.power
    rows = evaluated["baseline"].cv.rows
    held = {key: sample.losses(model.cv.values, rows) for key, model in evaluated.items()}
    order = sorted(held, key=lambda key: held[key].mean())
    ranking = []
    for key in order:
        test = evaluated[key].test
        gap = error_gap(study, evaluated[key].cv, evaluated[order[0]].cv)
        standing = Standing(
            model=key,
            cv=positive_mean_interval(held[key], rows, units, power),
            test=test and positive_mean_interval(sample.losses(test.values, test.rows), test.rows, units, power),
            gap=gap,
            ties=(gap.lower or 0) <= 0 or (gap.estimate or 0) < NEGLIGIBLE_GAP,
            beats_baseline=beats_baseline(study.sample, evaluated[key].cv, evaluated["baseline"].cv),
        )
        ranking.append(standing)
    skilled = {standing.model: standing for standing in ranking if standing.beats_baseline}
    best = order[0] if skilled else "baseline"
    sound = [key for key, standing in skilled.items() if standing.ties and not _is_separated(evaluated[key])]
    simplest = next(key for key in evaluated if key == best or key in sound)
    describe = sample.kind.pick(
        {"regression": _quantity_headline, "binary": _class_headline, "multiclass": _class_headline}
    )
    headline, prediction_range, scatter = describe(
        study, _headline_source(study), evaluated[best], evaluated["baseline"]
    )
    return best, Comparison(
        metric=sample.kind.metric,
        ranking=tuple(ranking),
        simplest=simplest,
        headline=headline,
        prediction_range=prediction_range,
        scatter=scatter,
    )


def _is_separated(evaluated: Evaluated) -> bool:
    """A logistic model that parts the classes perfectly is overconfident, however well it happened to score."""
    return isinstance(result := evaluated.fit.result, LinearResult) and result.completely_separated


def error_gap(study: Study, part: Predicted, reference: Predicted) -> Interval:
    """The share by which the error exceeds that of `reference`, on the same rows."""
    own, other = (study.sample.losses(one.values, one.rows) for one in (part, reference))
    interval = log_ratio(own, other, part.rows, study.sample.units).exponential(study.sample.kind.power)
    return Interval(**{name: None if value is None else value - 1 for name, value in interval})


def _headline_source(study: Study) -> str:
    """The test rows, unless they are too few to say more than cross-validation does."""
    test = study.test
    enough = len(test) >= _HEADLINE_ROWS and len(np.unique(test.units)) >= _HEADLINE_UNITS
    if study.plan.record.scheme == "time":
        # Only the test rows reach the latest periods.
        enough = len(test) >= _HEADLINE_UNITS
    if enough and test.task == "binary":
        enough = min(test.y.sum(), len(test) - test.y.sum()) >= _HEADLINE_RAREST
    return "test" if enough else "cv"


def _skill(loss: np.ndarray, baseline: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Interval:
    left = log_ratio(loss, baseline, rows, units).exponential()
    limits = [None if value is None else 1 - value for value in (left.estimate, left.upper, left.lower)]
    return Interval(estimate=limits[0], lower=limits[1], upper=limits[2])


_Described = tuple[Headline, PredictionRange | None, Cells | None]


def _class_headline(study: Study, source: str, best: Evaluated, baseline: Evaluated) -> _Described:
    part, guess, sample = getattr(best, source), getattr(baseline, source), study.sample
    y, rows = sample.y[part.rows], part.rows
    headline = Headline(
        source=source,
        rows=len(np.unique(rows)),
        error=share_interval(sample.kind.mistakes(y, part.values), rows, sample.units),
        baseline_error=sample.kind.mistakes(y, guess.values).mean(),
        skill=_skill(sample.losses(part.values, rows), sample.losses(guess.values, rows), rows, sample.units),
    )
    return headline, None, None


def _quantity_headline(study: Study, source: str, best: Evaluated, baseline: Evaluated) -> _Described:
    part, units = getattr(best, source), study.sample.units
    observed = study.observed[part.rows]
    point, lower, upper = best.conformal(part.values)
    guess = baseline.point(getattr(baseline, source).values)
    first = np.unique(part.rows, return_index=True)[1]
    headline = Headline(
        source=source,
        rows=len(first),
        error=positive_mean_interval(np.abs(observed - point), part.rows, units),
        baseline_error=np.abs(observed - guess).mean(),
        skill=_skill(squared_error(observed, point), squared_error(observed, guess), part.rows, units),
    )
    coverage = None
    if best.test:
        _, low, high = best.conformal(best.test.values)
        coverage = np.mean((low <= study.observed[best.test.rows]) & (study.observed[best.test.rows] <= high))
    shown = first[:: -(-len(first) // _SCATTER_POINTS)]
    return (
        headline,
        PredictionRange(
            nine_in_ten=np.quantile(np.abs(observed - point), 0.9, method="higher"),
            median_width=np.median(upper - lower),
            test_coverage=coverage,
        ),
        bin_points(point[shown], observed[shown], study.sample.min_count),
    )
