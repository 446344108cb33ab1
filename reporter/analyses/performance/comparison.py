"""Which model is best, which tie with it, and whether any beats guessing. The test rows decide none of these."""

from collections.abc import Mapping

from reporter.analyses.performance.headline import describe
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.performance.skill import NEGLIGIBLE_GAP, beats_baseline
from reporter.results.base import Interval
from reporter.results.comparison import Comparison, Standing
from reporter.results.linear import LinearResult
from reporter.stats.clustered import log_ratio, positive_mean_interval
from reporter.study.study import Study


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
    headline, prediction_range, scatter = describe(study, evaluated[best], evaluated["baseline"])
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
