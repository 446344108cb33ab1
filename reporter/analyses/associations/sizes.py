"""A number's size as a statistician would give it: a slope for a round step, or an elasticity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reporter.analyses.associations.comparison import scaled
from reporter.analyses.associations.design import Design
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.regressions import MOST_ROWS_ALONE, Regressions
from reporter.models.inference.contrasts import interval, limits
from reporter.models.inference.fitting import fit_regression
from reporter.models.inference.regression import Regression
from reporter.models.inference.terms import Key
from reporter.models.nesting import some_rows
from reporter.results.associations import Slope
from reporter.results.base import Interval
from reporter.stats.descriptive import skewness
from reporter.stats.rounding import power_of_ten

# A line is straight if bends add under this share to what it accounts for, or no more than chance would.
_BENT_SHARE, _BENT_F = 0.08, 2.5
# Where the points lie close to a curve, a far smaller bend is plain to see.
_CLOSE_SHARE = 0.02
# A number is thought of in percentages if its large values are this many times its small ones. Beyond this skewness a
# slope would describe its tail, and not its usual values.
_SPANS, _SKEWED = 2.5, 2.5
# Below this a percentage is harder to picture than the figures themselves.
_LEAST_ELASTICITY = 0.2
# No slope is quoted if one row makes this share of it.
_ONE_ROW = 0.3
_MOST_ROWS = 20_000


def size_fields(
    pattern: Pattern, covariates: Sequence[Predictor], observed: Observed, design: Design, regressions: Regressions
) -> dict[str, Any]:
    """The association's slope and elasticity, where the response is an amount that is straight in the number."""
    predictor, sample = pattern.predictor, observed.study.sample
    numeric = predictor.form == "bands" and len(pattern.groups) > 2 and predictor.positions
    if not numeric or observed.measure != "mean" or pattern.shape in ("hump", "dip", "step", "levels"):
        return {}
    x, y, (j,) = predictor.values, observed.values, predictor.positions
    unit, others = design.unit_of(predictor), [k for p in covariates for k in p.positions if k != j]

    def left(x: np.ndarray, y: np.ndarray) -> float:
        return unexplained(design.residuals(x, unit), design.residuals(y, unit))

    def slopes(x: np.ndarray, y: np.ndarray) -> list[Interval | None]:
        study = regressions.of_values(y, regressions.study.sample.with_values({j: x}).x).study
        fits = (
            fit_regression(study, regressions.seed, [j], own, MOST_ROWS_ALONE, straight=[j])
            for own in ((), others)[: 1 + bool(others)]
        )
        found = [straight_slope(fit, j) for fit in fits]
        return [found[0], found[-1]]

    if observed.logarithm:
        # Beside a logarithm, a number that spans multiples is told by the elasticity of the column that was logged.
        low, high = np.nanquantile(x, [0.05, 0.95])
        if np.nanmin(x) > 0 and high > _SPANS * low and left(np.log(x), y) < left(x, y):
            ends = slopes(np.log(x), y * np.log(observed.logarithm.base))
            return dict(zip(("observed_elasticity", "elasticity"), ends, strict=True))
    fields: dict[str, Any] = {}
    # A slope of means would not match the medians that are charted.
    straight = abs(skewness(x[~np.isnan(x)])) < _SKEWED and pattern.groups[pattern.pair[0]].median is None
    raw = left(x, y) if straight else np.inf
    many = len(np.unique(x[:_MOST_ROWS])) > len(pattern.groups)
    logged = (
        left(np.log(x), np.log(y)) if np.nanmin(x) > 0 and y.min() > 0 and many and observed.has_true_zero else np.inf
    )
    if logged < np.inf:
        seen, fields["elasticity"] = slopes(np.log(x), np.log(y))
        low, high = np.nanquantile([x, y], [0.05, 0.95], axis=1)
        multiplies = (high > _SPANS * low).all() and (sample.kind.link == "log" or skewness(y) > 1 or raw == np.inf)
        if (
            multiplies
            and (logged < raw or sample.kind.link == "log")
            and seen
            and abs(seen.estimate or 0) >= _LEAST_ELASTICITY
        ):
            return fields | {"observed_elasticity": seen}
    seen, adjusted = slopes(x, y) if raw < np.inf else (None, None)
    if seen and adjusted:
        step = round_unit(design.residuals(x, unit), whole=not (x % 1 > 0).any())
        fields["slope"] = Slope(step=step, observed=scaled(seen, step), adjusted=scaled(adjusted, step))
    return fields


def round_unit(values: np.ndarray, whole: bool) -> float:
    """The power of ten that is about a standard deviation or less; but 1 wherever the values span that much."""
    return max(
        power_of_ten(2 * float(np.nanstd(values)) or 1),
        float(whole or np.ptp(np.nanquantile(values, [0.05, 0.95])) > 1),
    )


def straight_slope(fit: Regression | None, key: Key) -> Interval | None:
    """On the scale of the link, for each unit of a variable that was fitted as a straight line."""
    if fit is None or key not in fit.estimated:
        return None
    ends = np.nanquantile(fit.columns[key], [0, 1])
    return interval(limits(fit.contrast(key, np.diff(fit.basis(key, ends), axis=0) / np.ptp(ends))))


def unexplained(x: np.ndarray, y: np.ndarray) -> float:
    """1 − R² of a straight line; infinite if the pattern bends, or if the line rests on one row."""
    rows = np.flatnonzero(~np.isnan(x + y))
    rows = rows[some_rows(len(rows), _MOST_ROWS, 0)]
    x, y = x[rows] - x[rows].mean(), y[rows] - y[rows].mean()
    if len(rows) < 5 or not x.any() or not y.any():
        return np.inf
    x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)
    slope = x @ y
    bends = np.column_stack([np.ones(len(x)), x, *(np.maximum(x - k, 0) for k in np.quantile(x, [1 / 3, 2 / 3]))])
    left = np.sum((y - bends @ np.linalg.lstsq(bends, y)[0]) ** 2)
    gained = 1 - slope**2 - left
    bent = gained > min(
        _BENT_SHARE * slope**2, max(_CLOSE_SHARE * slope**2, left / 2)
    ) and gained / 2 > _BENT_F * left / (len(x) - 4)
    pulls = x * (y - slope * x) / np.maximum(1 - 1 / len(x) - x**2, 1e-9)
    return np.inf if bent or np.abs(pulls).max() > _ONE_ROW * abs(slope) else float(1 - slope**2)
