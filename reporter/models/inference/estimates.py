"""Wald tests and intervals from one fit, or from several imputations pooled by Rubin's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from reporter.results.linear import TermTest

# Student's t with this many degrees of freedom is the normal distribution to rounding.
NORMAL_DF = 1e15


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

    def test(self, index: np.ndarray, correction: float = 1) -> TermTest:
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
        statistic = correction * max(values @ precision @ values, 0) * df / self.df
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
    return np.maximum(np.sum(weights @ covariance[index[:, None], index] * weights, axis=1), 0)
