"""A fitted linear model that can be asked about any combination of its terms, in the terms' own units."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reporter.models.inference.estimates import (
    SEPARATED_VARIANCE_RATIO,
    Estimates,
    Solution,
    Wald,
    chi_squared_test,
    variances,
)
from reporter.models.linear.inference.basis import EstimationSample
from reporter.models.linear.inference.diagnostics import diagnose
from reporter.models.linear.inference.sandwich import sandwich
from reporter.models.linear.inference.solutions import solve
from reporter.models.linear.verdicts import spread
from reporter.parallel import tasks
from reporter.results.linear import Diagnostics, Intervals, Summary, TermTest

# A robust covariance is only worth explaining if it widens some interval by this much.
MATERIAL_WIDENING = 1.1
FEWEST_CLUSTERS = 4
MOST_REFIT_WORK = 2e9


@dataclass(frozen=True, eq=False)
class Inference:
    """`robust` is there when residuals are clearly uneven or clustered, and `intervals` says which."""

    estimation: EstimationSample
    first: Solution
    classical: Estimates
    robust: Estimates | None
    intervals: Intervals
    summary: Summary
    diagnostics: Diagnostics
    completely_separated: bool

    @classmethod
    def fit(cls, estimation: EstimationSample) -> "Inference":
        sample = estimation.sample
        solutions = [solve(estimation.matrices[0], sample)]
        solutions += tasks.run([partial(solve, z, sample, solutions[0]) for z in estimation.matrices[1:]], here=True)
        parameters, covariances = [s.parameters for s in solutions], [s.covariance for s in solutions]
        classical = Estimates.pool(parameters, covariances, solutions[0].df, clustered=sample.psus is not None)
        diagnostics = diagnose(estimation, solutions[0])
        separated = any(solution.completely_separated for solution in solutions)
        robust, intervals = (None, "classical") if separated else _robust(estimation, solutions, classical, diagnostics)
        summary = solutions[0].summary if len(solutions) == 1 else _pooled_summary(solutions, classical, separated)
        return cls(estimation, solutions[0], classical, robust, intervals, summary, diagnostics, separated)

    @property
    def outputs(self) -> int:
        return len(self.first.coefficients)

    @property
    def outcomes(self) -> tuple[str | None, ...]:
        return self.estimation.sample.classes[1:] if self.outputs > 1 else (None,)

    def combine(self, terms: np.ndarray, weights: np.ndarray, output: int, cautious: bool) -> tuple[Wald, np.ndarray]:
        """Each row of `weights` applied to the kept `terms`, and which of the results separation makes infinite.

        The intercept here is the fit at the average row. A robust standard error is itself noisy, most of all for a
        rare level, so a `cautious` interval is the wider of the robust and the classical.
        """
        weights = weights / self.estimation.scale[self.estimation.kept[terms]]
        index = output * len(self.estimation.kept) + terms
        wald = self.classical.combine(index, weights)
        separated = np.full(len(weights), self.completely_separated)
        if self.first.maximum:
            # A sandwich stays small under separation, and a dispersion has units, so the model's own variance decides.
            own = wald.std_error**2 if self.first.maximum.likelihood.name in ("binomial", "multinomial") else 0
            own = np.maximum(own, variances(self.first.bread, index, weights))
            separated |= own > SEPARATED_VARIANCE_RATIO * variances(self.first.inverse, terms, weights)
        if cautious and self.robust:
            wald = wald.or_wider(self.robust.combine(index, weights))
        return wald, separated

    def test(self, terms: np.ndarray) -> tuple[TermTest, float]:
        """The classical test of these kept terms in every output, and the p-value that the prose may rely on."""
        index = (np.arange(self.outputs)[:, None] * len(self.estimation.kept) + terms).ravel()
        test = self.classical.test(index)
        p_values = [test.p_value] + ([self.robust.test(index).p_value] if self.robust else [])
        return test, float(np.max(np.array(p_values, float)))

    def likelihood_ratio(self, terms: np.ndarray, refits: int) -> tuple[TermTest, float]:
        """As `test`, for separated terms, whose infinite variance blinds a Wald test. It is one of so many `refits`.

        This test has no form for imputations or clusters here, so there it is left undefined.
        """
        sample, (z, *others) = self.estimation.sample, self.estimation.matrices
        df = len(terms) * self.outputs
        work = refits * len(sample) * len(self.classical.values) ** 2
        if others or self.completely_separated or work > MOST_REFIT_WORK or self.summary.log_likelihood is None:
            return TermTest(statistic=None, df=df, p_value=None), np.nan
        without = solve(np.delete(z, terms, axis=0), sample).summary.log_likelihood or 0.0
        test = chi_squared_test(2 * max(self.summary.log_likelihood - without, 0), df)
        p_value = np.nan if self.robust or test.p_value is None else test.p_value
        return test.model_copy(update={"likelihood_ratio": True}), p_value


def _robust(
    estimation: EstimationSample, solutions: list[Solution], classical: Estimates, diagnostics: Diagnostics
) -> tuple[Estimates | None, Intervals]:
    if estimation.sample.weight_kind == "survey":
        return None, "survey"
    units = estimation.sample.units
    clusters = len(np.unique(units))
    related = FEWEST_CLUSTERS <= clusters <= 0.9 * len(units)
    if not related and spread(diagnostics) == "even":
        return None, "classical"
    pairs = zip(estimation.matrices, solutions, strict=True)
    covariances = [sandwich(z, solution, units if related else None) for z, solution in pairs]
    df = min(classical.df, clusters - 1) if related else classical.df
    robust = Estimates.pool([solution.parameters for solution in solutions], covariances, df, related)
    if not (robust.within.diagonal() > MATERIAL_WIDENING**2 * classical.within.diagonal())[solutions[0].slopes].any():
        return None, "classical"
    return robust, "cluster" if related else "hc3"


def _pooled_summary(solutions: list[Solution], classical: Estimates, separated: bool) -> Summary:
    """Measures of fit are averaged. Likelihoods of imputed tables cannot be compared, so they are left out."""
    first = solutions[0].summary
    averaged = {
        name: float(np.mean(np.array([getattr(solution.summary, name) for solution in solutions], float)))
        for name in ("sigma", "r2", "adjusted_r2", "deviance", "pseudo_r2")
    }
    slopes = solutions[0].slopes
    overall = classical.test(slopes) if len(slopes) and not separated else None
    return Summary(**vars(first) | averaged | {"overall": overall, "log_likelihood": None, "aic": None, "bic": None})
