"""A sandwich covariance beside the model's own, and the rule for which of them an interval or test uses."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from reporter.models.inference.estimates import Estimates, Wald, variances
from reporter.models.inference.layout import Units
from reporter.models.linear.families.base import Maximum

# The sandwich is used always; if it is wider; if it is wider by more than its own noise; or if it differs by that much.
Rule = Literal["always", "wider", "clearly_wider", "clearly_differs"]

FEWEST_CLUSTERS = 4
# One far row can bring Bell and McCaffrey's degrees of freedom near 1, where not even a t of 10 would be clear.
FEWEST_ROW_DF = 4
NOISE_QUANTILE = 1.28
# A narrower sandwich risks a false claim, so it must clear a higher bar, and be narrower by enough to matter.
NARROWER_QUANTILE = 2
NARROWER_RATIO = 0.85


@dataclass(frozen=True, eq=False)
class Sandwich:
    """`df` is each coefficient's effective degrees of freedom: few, if few rows or clusters decide it."""

    covariance: np.ndarray
    df: np.ndarray
    rule: Rule


def are_clusters(units: Units) -> bool:
    """Whether these units are larger than rows, and enough of them for a sandwich."""
    return units.count >= FEWEST_CLUSTERS and units.size >= 1 / 0.9


def sandwich(
    influence: np.ndarray,
    root: np.ndarray,
    clusters: Units | None,
    rule: Rule,
    strata: np.ndarray | None = None,
    inverse: np.ndarray | None = None,
) -> Sandwich:
    """HC2, or by clusters its like, with degrees of freedom after Bell and McCaffrey (2002).

    `influence` is each row's pull on each coefficient, and `root` the terms times the root of the rows' weights. Under
    the rule `always`, `strata` are the survey's; under `wider`, the clusters' own means are left in the errors.
    `inverse` is that of `root @ root.T`, if it is known. For least squares, the residuals may stand for `influence`.
    """
    inverse = np.linalg.pinv(root @ root.T, hermitian=True) if inverse is None else inverse
    shares = inverse @ root
    influence = shares * influence if influence.ndim == 1 else influence
    outputs, leverage = len(influence) // len(root), np.clip(np.einsum("ji,ji->i", shares, root), 0, 0.99)
    shares *= shares
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    if clusters:
        influence, shares = clusters.totals(influence), clusters.totals(shares)
        if rule == "clearly_wider":
            leverage = np.full(clusters.count, 1 / clusters.count)
        else:
            of_means = leverages(clusters.totals(root * root[0]), inverse) / clusters.totals(root[0] ** 2 + 1e-300)
            leverage = np.maximum(of_means, clusters.means(leverage, np.ones(len(leverage))))
        lost = np.tile(np.minimum(np.maximum(leverage, shares), 0.9), (outputs, 1))
    else:
        lost = leverage
    df = np.tile(
        np.maximum((1 - leverage.mean()) / np.maximum(np.einsum("ji,ji->j", shares, shares), 1e-12), 1), outputs
    )
    del shares
    influence = influence / np.sqrt(1 - lost)
    if not clusters:
        df = np.maximum(df, FEWEST_ROW_DF)
    if strata is None:
        return Sandwich(influence @ influence.T, df, rule)
    strata = clusters.of_units(strata) if clusters else strata
    # The design's own factor for small strata stands in for the part of the leverage that is the mean's.
    covariance, most = survey_covariance(influence * np.sqrt(1 - 1 / len(strata)), strata)
    return Sandwich(covariance, np.minimum(df, max(most, 1)), rule)


def likelihood_sandwich(fit: Maximum, clusters: Units | None, rule: Rule) -> Sandwich:
    likelihood = fit.likelihood
    influence = fit.bread[: fit.coefficients.size] @ likelihood.scores(fit.parameters)
    weights = likelihood.working(fit.parameters)[1]
    root = likelihood.z * np.sqrt(np.maximum(weights, 1e-8 * weights.mean()))
    return sandwich(influence, root, clusters, rule, likelihood.sample.strata)


def leverages(z: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    return np.einsum("ji,ji->i", inverse @ z, z)


def survey_covariance(influence: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, int]:
    """R's `survey::svyrecvar` of the sampling units' influences, and the design's degrees of freedom.

    A stratum with a single sampling unit is measured from zero, as with `survey.lonely.psu = "adjust"`.
    """
    _, strata, counts = np.unique(strata, return_inverse=True, return_counts=True)
    means = np.array([np.bincount(strata, row) for row in influence]) / counts * (counts > 1)
    deviations = (influence - means[:, strata]) * np.sqrt(counts / np.maximum(counts - 1, 1))[strata]
    return deviations @ deviations.T, len(strata) - len(counts)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Estimates pooled over imputations, with the model's covariance and perhaps a sandwich."""

    classical: Estimates
    robust: Sandwich | None

    def combine(self, index: np.ndarray, weights: np.ndarray) -> Wald:
        """Each row of `weights` applied to the coefficients at `index`."""
        own = self.classical.combine(index, weights)
        if self.robust is None:
            return own
        robust = replace(self.classical, within=self.robust.covariance).combine(index, weights)
        parts = weights**2 * self.classical.within.diagonal()[index] + 1e-300
        df = np.minimum(parts.sum(axis=1) / (parts / self.robust.df[index]).sum(axis=1), robust.df)
        wide, narrow = (variances(v, index, weights) for v in (self.robust.covariance, self.classical.within))
        chosen = self._prefers_sandwich(wide / np.maximum(narrow, 1e-300), df, 1)
        return Wald(own.estimate, np.where(chosen, robust.std_error, own.std_error), np.where(chosen, df, own.df))

    def p_value(self, index: np.ndarray, correction: float = 1) -> float:
        """That these coefficients are all zero, with Wald's statistic times `correction`.

        A sandwich enters by Rao and Scott's second-order correction. That needs no inverse of the sandwich, which is
        singular with more terms than clusters.
        """
        if len(index) == 1:
            wald = self.combine(index, np.ones((1, 1)))
            return float(replace(wald, estimate=wald.estimate * np.sqrt(correction)).p_value[0])
        test, block, count = self.classical.test(index, correction), np.ix_(index, index), len(index)
        if test.p_value is None or test.statistic is None:
            return np.nan
        if self.robust is None:
            return test.p_value
        between = 0 if self.classical.between is None else self.classical.between[block]
        effects = np.linalg.solve(self.classical.within[block] + between, self.robust.covariance[block] + between)
        mean, df = np.trace(effects) / count, 1 / np.mean(1 / self.robust.df[index])
        terms = np.trace(effects) ** 2 / max(np.sum(effects * effects.T), 1e-300)
        statistic = test.statistic / (count if test.df_residual is None else 1) / max(mean, 1e-300)
        robust = float(special.fdtrc(terms, min(df * terms, test.df_residual or np.inf), statistic))
        if self._prefers_sandwich(mean, df, count):
            return robust
        # Units that differ in slope inflate one term alone. The mean hides that, and the mean square does not.
        leading = mean * count / max(terms, 1e-300) / (1 + (count + 1) / df)
        return max(robust, test.p_value) if leading > 1 and self._prefers_sandwich(leading, df, 1) else test.p_value

    def _prefers_sandwich(self, ratio: np.ndarray, df: np.ndarray | float, terms: int) -> np.ndarray:
        assert self.robust is not None
        # Both variances come from the same residuals, so their ratio is only as noisy as the sandwich's extra noise.
        noise = np.sqrt(2 * np.maximum(1 / df - 1 / self.classical.df, 0) / terms)
        clearly = ratio > 1.001 + NOISE_QUANTILE * noise
        return {
            "always": ratio >= 0,
            "wider": ratio > 1,
            "clearly_wider": clearly,
            "clearly_differs": clearly | (ratio < np.minimum(NARROWER_RATIO, 1 - NARROWER_QUANTILE * noise)),
        }[self.robust.rule]
