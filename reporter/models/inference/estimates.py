"""Wald tests and intervals from one fit, or from several imputations pooled by Rubin's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from reporter.results.linear import Summary, TermTest

if TYPE_CHECKING:
    from reporter.models.linear.families.base import Maximum

# Under separation the information along a coefficient vanishes. No finite estimate is this much less precise than
# least squares would make it.
SEPARATED_VARIANCE_RATIO = 1e6
# Student's t with this many degrees of freedom is the normal distribution to rounding.
NORMAL_DF = 1e15


@dataclass(frozen=True, eq=False)
class Solution:
    """One maximum-likelihood fit to standardised terms. Coefficients and residuals have one row for each output.

    `covariance` is usually `bread` times the dispersion. It runs output by output, and then over the family's `others`
    parameters. `inverse` is (Z′Z)⁻¹ and `fitted` the linear predictor. `maximum` is None for least squares. `weights`
    are a generalised linear model's working weights. `influence` is there if residuals times terms do not give it.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    bread: np.ndarray
    inverse: np.ndarray
    fitted: np.ndarray
    residuals: np.ndarray
    summary: Summary
    df: float
    completely_separated: bool = False
    exact: bool = False
    maximum: "Maximum | None" = None
    others: np.ndarray = field(default_factory=lambda: np.zeros(0))
    weights: np.ndarray | None = None
    influence: np.ndarray | None = None

    @property
    def parameters(self) -> np.ndarray:
        return np.r_[self.coefficients.ravel(), self.others]

    @property
    def slopes(self) -> np.ndarray:
        """The positions of the coefficients other than intercepts."""
        return np.flatnonzero(np.arange(self.coefficients.size) % self.coefficients.shape[1])


@dataclass(frozen=True, eq=False)
class Wald:
    """Linear combinations of the coefficients, with their standard errors and degrees of freedom."""

    estimate: np.ndarray
    std_error: np.ndarray
    df: np.ndarray

    @property
    def statistic(self) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.estimate / self.std_error

    @property
    def p_value(self) -> np.ndarray:
        return 2 * special.stdtr(self.df, -np.abs(self.statistic))

    @property
    def margin(self) -> np.ndarray:
        """Half the width of the 95% interval."""
        return special.stdtrit(self.df, 0.975) * self.std_error

    def or_wider(self, other: "Wald") -> "Wald":
        wider = other.margin > self.margin
        return Wald(self.estimate, np.where(wider, other.std_error, self.std_error), np.where(wider, other.df, self.df))


@dataclass(frozen=True, eq=False)
class Estimates:
    """`within` is the mean covariance, and `between` is (1 + 1/m) times the covariance of m imputations' estimates.

    `df` is the degrees of freedom that complete data would have. `clustered` says that it counts clusters.
    """

    values: np.ndarray
    within: np.ndarray
    between: np.ndarray | None
    imputations: int
    df: float
    clustered: bool = False

    @classmethod
    def pool(
        cls, values: Sequence[np.ndarray], covariances: Sequence[np.ndarray], df: float, clustered: bool = False
    ) -> "Estimates":
        m, flat = len(values), np.array([value.ravel() for value in values])
        deviations = flat - flat.mean(axis=0)
        between = (1 + 1 / m) * deviations.T @ deviations / (m - 1) if m > 1 else None
        return cls(flat.mean(axis=0), np.mean(covariances, axis=0), between, m, df, clustered)

    def combine(self, index: np.ndarray, weights: np.ndarray) -> Wald:
        """Each row of `weights` applied to the coefficients at `index`."""
        within = variances(self.within, index, weights)
        between = 0 * within if self.between is None else variances(self.between, index, weights)
        total = within + between
        share = np.divide(between, total, out=np.zeros_like(total), where=total > 0)
        return Wald(weights @ self.values[index], np.sqrt(total), self._pooled_df(share, 1))

    def test(self, index: np.ndarray) -> TermTest:
        """That the coefficients at `index` are all zero. For least squares this is the F test of R's `drop1`.

        Imputations use the D1 statistic of Li, Raghunathan and Rubin, and clusters Hotelling's small-sample factor.
        """
        count, values, block = len(index), self.values[index], np.ix_(index, index)
        df = self.df - count + 1 if self.clustered else self.df
        try:
            precision = np.linalg.inv(self.within[block])
        except np.linalg.LinAlgError:
            df = 0
        if df <= 0:
            return TermTest(statistic=None, df=count, p_value=None)
        statistic = max(values @ precision @ values, 0) * df / self.df
        if self.between is not None:
            increase = max(np.sum(precision * self.between[block]) / count, 0)
            statistic /= 1 + increase
            df = min(df, float(self._pooled_df(np.array(increase / (1 + increase)), count)))
        if df >= 1e7:
            return chi_squared_test(statistic, count)
        return f_test(statistic / count, count, df)

    def _pooled_df(self, share: np.ndarray, count: int) -> np.ndarray:
        """Barnard and Rubin's, where `share` of the variance is due to missing values."""
        if self.between is None:
            return np.full_like(share, self.df)
        observed = (self.df + 1) / (self.df + 3) * self.df * np.maximum(1 - share, 1e-6)
        return 1 / (share**2 / (count * (self.imputations - 1)) + 1 / observed)


def chi_squared_test(statistic: float, df: int) -> TermTest:
    return TermTest(statistic=statistic, df=df, p_value=special.chdtrc(df, statistic))


def f_test(statistic: float, df: int, df_residual: float) -> TermTest:
    return TermTest(
        statistic=statistic, df=df, df_residual=df_residual, p_value=special.fdtrc(df, df_residual, statistic)
    )


def variances(covariance: np.ndarray, index: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.maximum(np.sum(weights @ covariance[np.ix_(index, index)] * weights, axis=1), 0)
