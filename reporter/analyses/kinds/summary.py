"""What a count, amount, proportion, rating or duration looks like, overall and by the leading predictors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from reporter.results.drivers import Driver
from reporter.results.kinds import KindBreakdown, KindSummary, Subset
from reporter.stats.bands import by_band, by_level
from reporter.stats.descriptive import weighted_quantile
from reporter.stats.rounding import rounded_down, significant
from reporter.stats.survival import STEPS
from reporter.study.follow_up import event_free
from reporter.study.kinds import plain_kind
from reporter.study.sample import Sample
from reporter.study.study import Study

MOST_SPLITS = 2
_MOST_LEVELS = 6
_BANDS = 3

_Figures = Callable[[Sample], dict[str, Any]]


def summarise_kind(study: Study, focus: str | None, drivers: Sequence[Driver]) -> KindSummary | None:
    """None for a plain quantity or plain classes. With no leading predictor, the first factor stands in."""
    sample = study.sample
    if sample.kind == plain_kind(sample.classes):
        return None
    curves = partial(_durations, reach=rounded_down(max(np.quantile(study.observed, 0.98), 1e-9)))
    by_kind: dict[str, _Figures] = {"regression": _numbers, "ordinal": _classes, "duration": curves}
    figures = sample.kind.pick(by_kind)
    leading = [study.table.column(focus, "--focus").name] if focus else []
    leading += [driver.name for driver in drivers]
    position = {variable.name: j for j, variable in enumerate(sample.variables) if not variable.is_date}
    factors = [variable.name for variable in sample.variables if 0 < len(variable.levels) <= _MOST_LEVELS]
    chosen = [position[name] for name in dict.fromkeys(leading) if name in position] or [
        position[n] for n in factors[:1]
    ]
    splits = [
        split for j in chosen[: 2 * MOST_SPLITS] if len((split := _split(sample.select([j]), figures)).subsets) > 1
    ]
    overall = _subset(sample.select([]), figures)
    return KindSummary(overall=overall, splits=tuple(splits[:MOST_SPLITS]), cut=sample.kind.cut(sample.prior()))


def _split(sample: Sample, figures: _Figures) -> KindBreakdown:
    """The commonest levels, or thirds cut at round values."""
    x, variable = sample.x[:, 0], sample.variables[0]
    fewest = max(sample.min_count, 3)
    if variable.levels:
        groups = by_level(x, variable.levels, fewest)
        groups = groups.keeping(np.sort(np.argsort(-groups.counts, kind="stable")[:_MOST_LEVELS]))
    else:
        groups = by_band(x, fewest, parts=_BANDS, most_values=_BANDS + 1)
    subsets = [
        _subset(sample.take(groups.codes == k), figures, **_named(**bounds))
        for k, bounds in enumerate(groups.bounds)
        if groups.counts[k]
    ]
    return KindBreakdown(column=variable.name, subsets=tuple(subsets))


def _named(value: float | None = None, **bounds: Any) -> dict[str, Any]:
    return bounds if value is None else {"level": f"{value:g}"}


def _subset(sample: Sample, figures: _Figures, **named: Any) -> Subset:
    return Subset(rows=len(sample), **named, **figures(sample))


def _rounded(value: float) -> float:
    """A median is some row's value, so it keeps no more digits than a reader takes in."""
    return significant(value, 3)


def _numbers(sample: Sample) -> dict[str, Any]:
    recorded, below = sample.observations().as_recorded
    figures: dict[str, Any] = {"mean": sample.mean(sample.y)}
    if sample.exposure is not None:
        totals = (sample.weighted(values).sum() for values in (recorded, sample.exposure))
        return figures | dict(zip(("total", "exposure"), totals, strict=True))
    marked = ~below if sample.censored is not None else np.isin(sample.y, sample.kind.range)
    # Where half or more lie below a limit, the median is not known.
    median = weighted_quantile(sample.y, 0.5, sample.weights)
    known = not below.any() or median > recorded[below].max()
    return figures | {"share": sample.mean(marked), "median": _rounded(median) if known else None}


def _classes(sample: Sample) -> dict[str, Any]:
    return {"shares": sample.mean(sample.kind.target(sample.y)).tolist()}


def _durations(sample: Sample, reach: float) -> dict[str, Any]:
    time, censored = sample.observations().as_recorded
    curve, horizon = event_free(sample), sample.kind.range[1]
    steps = np.linspace(0, reach, STEPS + 1)
    steps = steps[steps <= np.sort(time)[-min(sample.min_count, len(time))]]
    return {
        "mean": curve.restricted_mean(horizon),
        "median": _rounded(curve.median),
        "share": sample.mean(censored if sample.competing is None else censored & ~sample.competing),
        "survival": curve.at(steps).tolist(),
        "reach": steps[-1],
    }
