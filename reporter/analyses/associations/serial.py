"""What is particular to the findings of a series: what its steps show, and ties in the long run."""

from typing import Any

import numpy as np

from reporter.analyses.associations.assessment import Assessed, Assessor
from reporter.analyses.associations.comparison import scaled
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.regressions import MOST_ROWS_ALONE
from reporter.analyses.associations.sizes import round_unit, straight_slope, unexplained
from reporter.analyses.first_look.correlation import correlations
from reporter.models.inference.fitting import fit_regression
from reporter.results.associations import Slope, Steps
from reporter.results.forecast import PeriodUnit
from reporter.stats.descriptive import mid_ranks

# A gap around the trend is slight if it accounts for under this share of the steps from one period to the next, and is
# under this share of what is negligible in the response as a whole.
_SHARE_OF_STEPS, _SHARE_OF_MARGIN = 0.02, 0.5
# From this autocorrelation around a straight trend, a series wanders, and its test rests on its steps.
_WANDERS = 0.6
# Steps are shares if the largest value is this many times the smallest.
_MULTIPLE = 2
# A number's steps are split into falls and rises if each makes this share of them, and otherwise at their median.
_EITHER_WAY = 0.2


def in_steps(own: Assessed, assessor: Assessor) -> Assessed:
    """What a series' steps show of a column that was compared against its trend.

    Gaps from a straight trend mean little where the series wanders, so a number is then told by its steps. Thousands of
    periods can also make sure of a gap that no reader would notice, and that is no finding.
    """
    found, predictor, observed = own.association, own.predictor, assessor.observed
    series = observed.study.series
    if not (series and found.within and observed.measure == "mean") or predictor is assessor.focus:
        return own
    order = np.lexsort((series.period, series.code))
    follows = (np.diff(series.code[order]) == 0) & ~np.isnan(np.diff(predictor.values[order]))
    if follows.sum() < 2 * predictor.fewest:
        return own
    before, after = order[:-1][follows], order[1:][follows]
    y, relative = (observed.values, False) if observed.logarithm else _scaled(observed.values)
    figures = [group.observed or 0 for group in found.within.profile]
    small = np.ptp(figures) < _SHARE_OF_MARGIN * observed.margin()
    if not predictor.is_number:
        pairs = predictor.values[before] * (np.nanmax(predictor.values) + 1) + predictor.values[after]
        slight = small and found.clear and _share(y[after] - y[before], pairs) < _SHARE_OF_STEPS
        return own.updated(evidence="possible", holds="negligible") if slight else own
    design, x = assessor.design, _scaled(predictor.values)[0]
    units = design.unit_of(predictor)
    left, x_left = design.residuals(y, units), design.residuals(x, units)
    wanders = left[before] @ left[after] > _WANDERS * (left[before] @ left[before])
    if not (small or wanders):
        return own

    def changes(whole: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """With the season taken out, and the trend left in."""
        steps = rest[after] - rest[before]
        return steps - steps.mean() + np.mean(whole[after] - whole[before])

    rises, moves = changes(y, left), changes(x, x_left)
    alike = np.nan_to_num(correlations(np.column_stack([mid_ranks(rises), mid_ranks(moves)]))[0, 1])
    if alike**2 < _SHARE_OF_STEPS or found.direction not in ("mixed", "up" if alike > 0 else "down"):
        return own.updated(evidence="possible" if found.clear else found.evidence, holds="trending", strata=None)
    return own.updated(steps=_steps(rises, moves, relative, predictor.fewest, series.calendar.unit)) if wanders else own


def _scaled(values: np.ndarray) -> tuple[np.ndarray, bool]:
    """In logs, if the values span multiples."""
    relative = bool(0 < _MULTIPLE * np.nanmin(values) < np.nanmax(values))
    return np.log(values) if relative else values, relative


def _share(steps: np.ndarray, kinds: np.ndarray) -> float:
    """The share of the variation in the steps' ranks that lies between their kinds."""
    ranks, codes = mid_ranks(steps), np.unique(kinds, return_inverse=True)[1]
    return float((np.bincount(codes, ranks) / np.bincount(codes))[codes].var() / (ranks.var() or 1))


def _steps(rises: np.ndarray, moves: np.ndarray, relative: bool, fewest: int, unit: PeriodUnit) -> Steps | None:
    either_way = min(np.mean(moves < 0), np.mean(moves > 0)) >= _EITHER_WAY
    cut = 0 if either_way else np.median(moves)
    lower, higher = rises[moves < cut], rises[moves > cut]
    if min(len(lower), len(higher)) < fewest:
        return None
    means = np.array([lower.mean(), higher.mean()])
    changes = tuple(np.expm1(means) if relative else means)
    return Steps(either_way=either_way, relative=relative, changes=changes, unit=unit)


def long_run_fields(predictor: Predictor, assessor: Assessor) -> dict[str, Any]:
    """The slope between the levels of two cointegrated series, which least squares gives consistently (Stock, 1987)."""
    x, y, (j,) = predictor.values, assessor.observed.values, predictor.positions
    if unexplained(x, y) == np.inf:
        return {}
    study = assessor.regressions.of_values(y, assessor.observed.study.sample.x).study
    fit = fit_regression(study, assessor.regressions.seed, [j], (), MOST_ROWS_ALONE, fixed_effects=False, straight=[j])
    slope, step = straight_slope(fit, j), round_unit(x, whole=not (x % 1 > 0).any())
    return {"slope": Slope(step=step, observed=scaled(slope, step), adjusted=scaled(slope, step))} if slope else {}
