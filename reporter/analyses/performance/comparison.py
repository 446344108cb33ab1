"""Which model is best, which tie with it, and whether any beats guessing. The test rows decide none of these."""

from collections.abc import Mapping

import numpy as np

from reporter.analyses.performance.conformal import calibrate
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.performance.skill import NEGLIGIBLE_GAP, beats_baseline
from reporter.results.base import Interval
from reporter.results.comparison import Comparison, Headline, PredictionRange, Scatter, Standing
from reporter.results.linear import LinearResult
from reporter.stats.clustered import log_ratio, positive_mean_interval, share_interval
from reporter.stats.metrics import losses
from reporter.study.study import Study

_HEADLINE_ROWS = 100
_HEADLINE_UNITS = 8
_HEADLINE_RAREST = 15
_SCATTER_POINTS = 1500


def compare(study: Study, evaluated: Mapping[str, Evaluated]) -> tuple[str, Comparison]:
    """The best model's key, which is the baseline when nothing beats it, and the comparison behind that choice."""
    y, units = study.sample.y, study.sample.units
    power = 1 if study.sample.classes else 0.5
    rows = evaluated["baseline"].cv.rows
    held = {key: losses(y[rows], model.cv.values) for key, model in evaluated.items()}
    order = sorted(held, key=lambda key: held[key].mean())
    ranking = []
    for key in order:
        test = evaluated[key].test
        gap = error_gap(study, evaluated[key].cv, evaluated[order[0]].cv)
        standing = Standing(
            model=key,
            cv=positive_mean_interval(held[key], rows, units, power),
            test=test and positive_mean_interval(losses(y[test.rows], test.values), test.rows, units, power),
            gap=gap,
            ties=(gap.lower or 0) <= 0 or (gap.estimate or 0) < NEGLIGIBLE_GAP,
            beats_baseline=beats_baseline(study.sample, evaluated[key].cv, evaluated["baseline"].cv),
        )
        ranking.append(standing)
    skilled = {standing.model: standing for standing in ranking if standing.beats_baseline}
    best = order[0] if skilled else "baseline"
    sound = [key for key, standing in skilled.items() if standing.ties and not _is_separated(evaluated[key])]
    simplest = next(key for key in evaluated if key == best or key in sound)
    source = _headline_source(study)
    part, guess = getattr(evaluated[best], source), getattr(evaluated["baseline"], source)
    if study.sample.classes:
        headline, prediction_range, scatter = _class_headline(study, source, part, guess), None, None
    else:
        headline, prediction_range, scatter = _quantity_headline(study, source, evaluated[best], evaluated["baseline"])
    return best, Comparison(
        metric="log_loss" if study.sample.classes else "rmse",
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
    """The share by which the RMSE or log loss exceeds that of `reference`, on the same rows."""
    y = study.sample.y[part.rows]
    ratio = log_ratio(losses(y, part.values), losses(y, reference.values), part.rows, study.sample.units)
    interval = ratio.exponential(1 if study.sample.classes else 0.5)
    return Interval(**{name: None if value is None else value - 1 for name, value in interval})


def _headline_source(study: Study) -> str:
    """The test rows, unless they are too few to say more than cross-validation does."""
    test = study.test
    enough = len(test) >= _HEADLINE_ROWS and len(np.unique(test.units)) >= _HEADLINE_UNITS
    if enough and test.task == "binary":
        enough = min(test.y.sum(), len(test) - test.y.sum()) >= _HEADLINE_RAREST
    return "test" if enough else "cv"


def _skill(loss: np.ndarray, baseline: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Interval:
    left = log_ratio(loss, baseline, rows, units).exponential()
    limits = [None if value is None else 1 - value for value in (left.estimate, left.upper, left.lower)]
    return Interval(estimate=limits[0], lower=limits[1], upper=limits[2])


def _class_headline(study: Study, source: str, part: Predicted, guess: Predicted) -> Headline:
    y, units = study.sample.y[part.rows], study.sample.units
    return Headline(
        source=source,
        rows=len(np.unique(part.rows)),
        error=share_interval(part.values.argmax(axis=1) != y, part.rows, units),
        baseline_error=np.mean(guess.values.argmax(axis=1) != y),
        skill=_skill(losses(y, part.values), losses(y, guess.values), part.rows, units),
    )


def _quantity_headline(
    study: Study, source: str, best: Evaluated, baseline: Evaluated
) -> tuple[Headline, PredictionRange, Scatter]:
    part, units = getattr(best, source), study.sample.units
    observed = study.observed[part.rows]
    calibration = calibrate(study, best)
    point, lower, upper = calibration(part.values)
    guess = calibrate(study, baseline).point(getattr(baseline, source).values)
    first = np.unique(part.rows, return_index=True)[1]
    headline = Headline(
        source=source,
        rows=len(first),
        error=positive_mean_interval(np.abs(observed - point), part.rows, units),
        baseline_error=np.abs(observed - guess).mean(),
        skill=_skill(losses(observed, point), losses(observed, guess), part.rows, units),
    )
    coverage = None
    if best.test:
        _, low, high = calibration(best.test.values)
        coverage = np.mean((low <= study.observed[best.test.rows]) & (study.observed[best.test.rows] <= high))
    shown = first[:: -(-len(first) // _SCATTER_POINTS)]
    return (
        headline,
        PredictionRange(
            nine_in_ten=np.quantile(np.abs(observed - point), 0.9, method="higher"),
            median_width=np.median(upper - lower),
            test_coverage=coverage,
        ),
        Scatter(observed=observed[shown].tolist(), predicted=point[shown].tolist()),
    )
