"""The regressions behind the findings: each family alone, and like for like with the covariates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.variance import Variance, is_long_tailed
from reporter.analyses.first_look.correlation import correlations
from reporter.models.inference.contrasts import GroupContrasts
from reporter.models.inference.fitting import fit_regression, information, outputs_of
from reporter.models.inference.regression import Regression
from reporter.stats.descriptive import kurtosis, normal_scores, skewness
from reporter.study.kinds import Amount, Quantity
from reporter.study.study import Study

# The part of a number's level that is spent on a straight trend, the rest going to its whole curve.
STRAIGHT_SHARE = 2 / 3
# One column's pattern is plain long before this many rows.
MOST_ROWS_ALONE = 50_000
# With fewer observations than this for each term, one regression on everything can tell nothing apart.
_OBSERVATIONS_PER_TERM = 4
# Classes in no order each have their own coefficients, and a fit's time grows with the square of their number.
_MOST_COEFFICIENTS = 400
# The level at which forward selection then admits a covariate.
_ADMITTED = 0.1
# Under separation each step fits so many, those that least squares finds the most promising.
_SHORTLIST = 5
_SKEWED = 2
# With fewer rows than this for each covariate, needless splines would cost every test much of its power. A number then
# keeps its spline only if its bends reach this level.
_ROWS_TO_SPARE, _BENDS = 200, 0.03
# Tests of means hold, far into their tails, once there are this many rows for each unit of excess kurtosis.
_ROWS_PER_KURTOSIS = 1000


@dataclass(frozen=True, eq=False)
class Regressions:
    """Fits of one study, each made once. Among covariates, the numbers at the positions `straight` get no spline."""

    study: Study
    seed: int
    classes: Sequence[int] | None = None
    straight: Sequence[int] = ()
    _fits: dict[frozenset[int], Regression | None] = field(default_factory=dict)
    _contrasts: dict[tuple[Regression, Predictor], GroupContrasts] = field(default_factory=dict)

    def on(self, predictors: Collection[Predictor]) -> Regression | None:
        """With no predictors, on the design alone. Earlier ones are kept where later ones are aliased."""
        positions = list(dict.fromkeys(j for predictor in predictors for j in predictor.positions))
        key = frozenset(positions)
        if key not in self._fits:
            most = MOST_ROWS_ALONE if len(predictors) < 2 else len(self.study.sample)
            self._fits[key] = fit_regression(
                self.study, self.seed, positions, (), most, straight=self.straight if len(predictors) > 1 else ()
            )
        return self._fits[key]

    def contrasts(self, fit: Regression | None, predictor: Predictor) -> GroupContrasts | None:
        if fit is None or not fit.estimated.issuperset(predictor.keys):
            return None
        fresh = GroupContrasts(fit, predictor.keys, predictor.partition.codes, self.classes)
        return self._contrasts.setdefault((fit, predictor), fresh)

    def p_value(self, fit: Regression | None, predictor: Predictor) -> float:
        """Of the family whole: Bonferroni's bound over its straight line and its curve. NaN if it has no terms."""
        contrasts = self.contrasts(fit, predictor)
        if fit is None or contrasts is None:
            return np.nan
        if predictor.borrowed:
            effects = contrasts.parts[:, 0]
            pairs = len(effects) * (len(effects) - 1) / 2 * fit.outputs
            return min(1, pairs * contrasts.contrast(int(effects.argmin()), int(effects.argmax()), 0).p_value[0])
        found = []
        for key in predictor.keys:
            # A number that lost its spline to a test of its bends has spent the curve's share on that.
            may_bend = fit.coefficients(key).shape[1] > 1 or (key in self.straight and len(fit.included) > 1)
            curved = (predictor.is_ordered or predictor.form == "location") and may_bend
            straight = fit.test(key, straight=True) / STRAIGHT_SHARE if curved else np.nan
            found += [straight, fit.test(key) / (1 - STRAIGHT_SHARE if np.isfinite(straight) else 1)]
        return float(np.minimum(1, len(predictor.keys) * np.fmin.reduce(found)))

    def of_values(self, y: np.ndarray, x: np.ndarray | None = None) -> "Regressions":
        """Least squares on these values of the response, and of the predictors."""
        sample = self.study.sample
        plain = replace(sample, y=y, x=sample.x if x is None else x, kind=Quantity(), exposure=None)
        return Regressions(self.study.recoded(plain), self.seed)


def for_tests(
    regressions: Regressions, principals: Sequence[Predictor], covariates: Sequence[Predictor], variance: Variance
) -> Regressions:
    """The same on normal scores of the response and the numbers, if a few far values would decide a test of means.

    That is so of any amount, and of a quantity or count whose long tail the covariates do not account for. A count
    that is mostly zeros has a long tail even in ranks, and its own likelihood suits it better.
    """
    sample = regressions.study.sample
    if sample.classes or sample.censored is not None or sample.exposure is not None or sample.kind.link == "logit":
        return regressions
    if len(sample) > _ROWS_PER_KURTOSIS * max(kurtosis(sample.y) - 3, 1):
        return regressions
    scores = normal_scores(sample.y)
    if not isinstance(sample.kind, Amount):
        if not is_long_tailed(sample.y) or (sample.kind.link == "log" and is_long_tailed(scores)):
            return regressions
        left = variance.residuals(covariates, sample.y)[:, 0] / variance.roots[:, 0]
        # A few rows that are far out in a covariate too are fitted well, but leave most of the variation as it was.
        if not is_long_tailed(left) and left.var() < sample.y.var() / 2:
            return regressions
    numbers = {p: p.values.copy() for p in principals if p.form == "bands"}
    for values in numbers.values():
        values[~np.isnan(values)] = normal_scores(values[~np.isnan(values)])
    x = sample.with_values({p.positions[0]: values for p, values in numbers.items()}).x
    ranked, scored = regressions.of_values(scores, x), {p: replace(p, values=own) for p, own in numbers.items()}
    principals, covariates = ([scored.get(p, p) for p in own] for own in (principals, covariates))
    return replace(ranked, straight=without_bends(principals, covariates, Variance.of(ranked.study, ranked.seed)))


def with_tails_logged(study: Study, predictors: Sequence[Predictor], variance: Variance) -> Study:
    """A few huge values of a number would decide its whole curve, unless the response is as straight in them."""
    sample, logged = study.sample, {}
    for predictor in (p for p in predictors if p.form == "bands"):
        values = predictor.values[variance.rows]
        seen = values[~np.isnan(values)]
        if len(np.unique(seen)) < 3 or np.nanmin(predictor.values) < 0 or skewness(seen) < _SKEWED:
            continue
        shift = 0 if np.nanmin(predictor.values) > 0 else np.quantile(seen[seen > 0], 0.1)
        fits = np.abs(correlations(np.column_stack([sample.y[variance.rows], values, np.log(values + shift)]))[0])
        if sample.kind.link != "identity" or fits[2] > fits[1]:
            logged[predictor.positions[0]] = np.log(predictor.values + shift)
    if not logged:
        return study
    recoded = study.recoded(sample.with_values(logged))
    vars(recoded).update(response=study.response, observed=study.observed)
    return recoded


def without_bends(numbers: Sequence[Predictor], covariates: Sequence[Predictor], variance: Variance) -> list[int]:
    """The positions of those that show no sign of a bend, alone or among the covariates, unless rows abound."""
    if len(variance.rows) >= _ROWS_TO_SPARE * len(covariates):
        return []
    plain = (p for p in numbers if p.is_number and min(variance.bends(p, ()), variance.bends(p, covariates)) > _BENDS)
    return [p.positions[0] for p in plain]


def choose_covariates(study: Study, candidates: list[Predictor], variance: Variance) -> list[Predictor]:
    """All of them if the rows can bear it, and otherwise those that forward selection admits."""
    room, outputs = information(study.sample) / _OBSERVATIONS_PER_TERM, outputs_of(study.sample)
    room = min(room, _MOST_COEFFICIENTS / outputs) if outputs > 1 else room
    widths = {p: len(p.partition) - 1 if p.form in ("levels", "months") else len(p.keys) for p in candidates}
    # Factors that a plan has crossed do not blur one another, so they need fewer rows.
    planned = all(p.levels and not np.ptp(p.partition.counts) for p in candidates)
    if sum(widths.values()) <= max(room * (2 if planned else 1), 2):
        return candidates
    chosen: list[Predictor] = []
    while left := [p for p in candidates if p not in chosen and widths[p] <= room]:
        p_value, _, at = min((variance.p_value(p, chosen), -variance.gain(p), k) for k, p in enumerate(left))
        if p_value > _ADMITTED:
            break
        chosen.append(left[at])
        room -= widths[left[at]]
    return chosen


def short_of_separation(regressions: Regressions, covariates: list[Predictor], variance: Variance) -> list[Predictor]:
    """If together they tell every row's class, as few of them as do so, by forward selection.

    Beside columns that leave no row in doubt no column adds anything, so each would seem to be the others' shadow.
    """
    if len(covariates) < 3 or not regressions.study.sample.classes:
        return covariates
    if not ((fit := regressions.on(covariates)) and fit.separates):
        return covariates
    chosen: list[Predictor] = []
    while left := sorted((p for p in covariates if p not in chosen), key=lambda p: -variance.gain(p, chosen)):
        fits = {p: fit for p in left[:_SHORTLIST] if (fit := regressions.on([*chosen, p]))}
        chosen.append(min(fits, key=lambda p: fits[p].doubtful_rows, default=left[0]))
        if fits and fits[chosen[-1]].separates:
            break
    return chosen
