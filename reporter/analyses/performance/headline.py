"""How well the best model predicts, in terms that a lay reader would use."""

import numpy as np

from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.results.base import Interval
from reporter.results.cells import Cells
from reporter.results.comparison import Headline, PredictionRange
from reporter.stats.clustered import Estimate, log_ratio, positive_mean_interval, share_interval
from reporter.stats.descriptive import weighted_quantile
from reporter.stats.losses import squared_error
from reporter.stats.survival import concordance
from reporter.study.disclosure.cells import bin_points
from reporter.study.sample import Sample
from reporter.study.study import Study

_HEADLINE_ROWS = 100
_HEADLINE_UNITS = 8
_HEADLINE_RAREST = 15
_SCATTER_POINTS = 20_000
_JACKKNIFE_GROUPS = 10

_Described = tuple[Headline, PredictionRange | None, Cells | None]


def describe(study: Study, best: Evaluated, baseline: Evaluated) -> _Described:
    by_kind = {"regression": _numbers, "duration": _durations, "binary": _classes, "multiclass": _classes}
    return study.sample.kind.pick(by_kind)(study, _source(study), best, baseline)


def _source(study: Study) -> str:
    """The test rows, unless they are too few to say more than cross-validation does."""
    test = study.test
    enough = len(test) >= _HEADLINE_ROWS and len(np.unique(test.units)) >= _HEADLINE_UNITS
    if study.plan.record.scheme == "time":
        # Only the test rows reach the latest periods.
        enough = len(test) >= _HEADLINE_UNITS
    if enough and test.task == "binary":
        enough = min(test.y.sum(), len(test) - test.y.sum()) >= _HEADLINE_RAREST
    if enough and test.censored is not None:
        enough = int(np.count_nonzero(~test.censored)) >= _HEADLINE_ROWS
    return "test" if enough else "cv"


def _skill(loss: np.ndarray, baseline: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Interval:
    left = log_ratio(loss, baseline, rows, units).exponential()
    limits = [None if value is None else 1 - value for value in (left.estimate, left.upper, left.lower)]
    return Interval(estimate=limits[0], lower=limits[1], upper=limits[2])


def _skill_in_loss(sample: Sample, part: Predicted, guess: Predicted) -> Interval:
    rows = part.rows
    return _skill(sample.losses(part.values, rows), sample.losses(guess.values, rows), rows, sample.units)


def _classes(study: Study, source: str, best: Evaluated, baseline: Evaluated) -> _Described:
    part, guess, sample = getattr(best, source), getattr(baseline, source), study.sample
    rows = part.rows
    own, guessed = (sample.weighted(sample.kind.mistakes(sample.y[rows], one.values), rows) for one in (part, guess))
    headline = Headline(
        source=source,
        rows=len(np.unique(rows)),
        error=share_interval(own, rows, sample.units),
        baseline_error=guessed.mean(),
        skill=_skill_in_loss(sample, part, guess),
    )
    return headline, None, None


def _durations(study: Study, source: str, best: Evaluated, baseline: Evaluated) -> _Described:
    """The error is the share of pairs put in the wrong order, with a jackknife interval over groups of units."""
    part, sample = getattr(best, source), study.sample

    def wrong(kept: np.ndarray) -> float:
        rows = sample.observations(part.rows[kept])
        return 1 - concordance(rows.as_recorded[0], ~rows.as_recorded[1], part.values[kept], rows.weights, rows.entry)

    groups = np.unique(sample.units[part.rows], return_inverse=True)[1] % _JACKKNIFE_GROUPS
    without = [wrong(groups != k) for k in range(groups.max() + 1)] if groups.any() else [np.nan]
    error = float(np.sqrt((len(without) - 1) * np.var(without)))
    found = Estimate(wrong(groups >= 0), error, max(len(without) - 1, 1)).interval()
    headline = Headline(
        source=source,
        rows=len(np.unique(part.rows)),
        error=Interval(**{name: value and min(max(value, 0), 1) for name, value in found}),
        baseline_error=0.5,
        skill=_skill_in_loss(sample, part, getattr(baseline, source)),
    )
    return headline, None, None


def _numbers(study: Study, source: str, best: Evaluated, baseline: Evaluated) -> _Described:
    part, guess, sample = getattr(best, source), getattr(baseline, source), study.sample
    rows, weights = part.rows, sample.observations(part.rows).weights
    observed, point, lower, upper = _in_units(study, best, part)
    guessed = baseline.point(guess.values) * (1 if sample.exposure is None else sample.exposure[rows])
    misses = np.abs(observed - point)
    error = positive_mean_interval(sample.weighted(misses, rows), rows, sample.units)
    own, other = (sample.weighted(squared_error(observed, values), rows) for values in (point, guessed))
    first = np.unique(rows, return_index=True)[1]
    headline = Headline(
        source=source,
        rows=len(first),
        error=error,
        baseline_error=np.average(np.abs(observed - guessed), weights=weights),
        skill=_skill(own, other, rows, sample.units)
        if study.response.transform
        else _skill_in_loss(sample, part, guess),
        smaller_than_error=np.average(observed < error.estimate, weights=weights) if observed.min() >= 0 else None,
    )
    coverage = None
    if best.test:
        values, _, low, high = _in_units(study, best, best.test)
        coverage = sample.weighted((low <= values) & (values <= high), best.test.rows).mean()
    shown = first[:: -(-len(first) // _SCATTER_POINTS)]
    widest = np.quantile(misses, 0.9, method="higher") if weights is None else weighted_quantile(misses, 0.9, weights)
    return (
        headline,
        PredictionRange(nine_in_ten=widest, median_width=np.median(upper - lower), test_coverage=coverage),
        bin_points(point[shown], observed[shown], sample.min_count),
    )


def _in_units(study: Study, model: Evaluated, part: Predicted) -> tuple[np.ndarray, ...]:
    """The observed values, the predictions and their limits: with an exposure, all as totals."""
    exposure = study.sample.observations(part.rows).exposure
    observed = (
        study.observed[part.rows] if exposure is None else study.table.column(study.response.name).values[part.rows]
    )
    return observed, *model.conformal(part.values, exposure)
