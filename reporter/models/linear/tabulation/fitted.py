"""A fitted linear model that can be asked about any combination of its terms, in the terms' own units."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from reporter.models.inference.covariance import Sandwich, Uncertainty, are_clusters, likelihood_sandwich, sandwich
from reporter.models.inference.estimates import Estimates, Wald, chi_squared_test, variances
from reporter.models.inference.layout import Units
from reporter.models.inference.separation import MOST_SEPARATED_WORK, refit_statistics
from reporter.models.linear.families.choice import outputs_of
from reporter.models.linear.tabulation.basis import EstimationSample
from reporter.models.linear.tabulation.diagnostics import diagnose
from reporter.models.linear.tabulation.solutions import Solution, solve
from reporter.models.linear.verdicts import spread
from reporter.parallel import tasks
from reporter.results.linear import Diagnostics, Intervals, Summary, TermTest

# Under separation the information along a coefficient vanishes. No finite estimate is this much less precise than
# least squares would make it.
SEPARATED_VARIANCE_RATIO = 1e6


@dataclass(frozen=True, eq=False)
class Inference:
    """`robust` is there when residuals are clearly uneven or clustered, and `intervals` says which."""

    estimation: EstimationSample
    first: Solution
    classical: Estimates
    robust: Sandwich | None
    intervals: Intervals
    summary: Summary
    diagnostics: Diagnostics
    completely_separated: bool

    @classmethod
    def fit(cls, estimation: EstimationSample) -> "Inference":
        sample = estimation.sample
        solutions = [solve(estimation.matrices[0], sample)]
        others = islice(estimation.matrices, 1, None)
        solutions += tasks.run([partial(solve, z, sample, solutions[0]) for z in others], here=True)
        parameters, covariances = [s.parameters for s in solutions], [s.covariance for s in solutions]
        classical = Estimates.pool(parameters, covariances, solutions[0].df, clustered=sample.psus is not None)
        diagnostics = diagnose(estimation, solutions[0])
        separated = any(solution.completely_separated for solution in solutions)
        robust, intervals = (None, "classical") if separated else _robust(estimation, solutions, diagnostics)
        summary = solutions[0].summary
        if len(solutions) > 1:
            slopes = estimation.index(np.arange(1, len(estimation.kept)))
            summary = _pooled_summary(solutions, classical.test(slopes) if len(slopes) and not separated else None)
        return cls(estimation, solutions[0], classical, robust, intervals, summary, diagnostics, separated)

    @property
    def outcomes(self) -> tuple[str | None, ...]:
        return self.estimation.sample.classes[1:] if outputs_of(self.estimation.sample) > 1 else (None,)

    def combine(self, terms: np.ndarray, weights: np.ndarray, output: int, cautious: bool) -> tuple[Wald, np.ndarray]:
        """Each row of `weights` applied to the kept `terms`, and which of the results separation makes infinite.

        The intercept here is the fit at the average row. A `cautious` interval takes any wider sandwich.
        """
        weights = weights / self.estimation.scale[self.estimation.kept[terms]]
        index = output * len(self.estimation.kept) + terms
        separated = np.full(len(weights), self.completely_separated)
        if self.first.maximum:
            # A sandwich stays small under separation, and a dispersion has units, so the model's own variance decides.
            own = variances(self.first.maximum.bread, index, weights)
            if self.first.maximum.likelihood.name in ("binomial", "multinomial"):
                own = np.maximum(own, self.classical.combine(index, weights).std_error ** 2)
            separated |= own > SEPARATED_VARIANCE_RATIO * variances(self.first.inverse, terms, weights)
        return Uncertainty(self.classical, self.robust if cautious else None).combine(index, weights), separated

    def test(self, terms: np.ndarray, refits: int) -> tuple[TermTest, float]:
        """The classical test of these kept terms in every output, and its p-value under `intervals`.

        Separated terms blind a Wald test, so theirs is the likelihood ratio, by one of so many `refits`. That has no
        form for imputations or clusters here, so there it is left undefined.
        """
        index = self.estimation.index(terms)
        if not refits:
            return self.classical.test(index), Uncertainty(self.classical, self.robust).p_value(index)
        df, maximum = len(index), self.first.maximum
        work = refits * len(self.estimation.sample) * len(self.classical.values) ** 2
        known = self.summary.log_likelihood is not None and not self.completely_separated
        if not maximum or not known or work > MOST_SEPARATED_WORK:
            return TermTest(statistic=None, df=df, p_value=None), np.nan
        test = chi_squared_test(refit_statistics(maximum, terms)[0], df)
        p_value = np.nan if self.robust or test.p_value is None else test.p_value
        return test.model_copy(update={"likelihood_ratio": True}), p_value


def _robust(
    estimation: EstimationSample, solutions: list[Solution], diagnostics: Diagnostics
) -> tuple[Sandwich | None, Intervals]:
    if estimation.sample.weight_kind == "survey":
        return None, "survey"
    units = Units.of((), estimation.sample.units)
    clusters = units if are_clusters(units) else None
    if not clusters and spread(diagnostics) == "even":
        return None, "classical"
    found = [_sandwich(z, solution, clusters) for z, solution in zip(estimation.matrices, solutions, strict=True)]
    covariance = np.mean([own.covariance for own in found], axis=0)
    return replace(found[0], covariance=covariance), "cluster" if clusters else "hc2"


def _sandwich(z: np.ndarray, solution: Solution, clusters: Units | None) -> Sandwich:
    if solution.maximum:
        return likelihood_sandwich(solution.maximum, clusters, "wider")
    return sandwich(solution.residuals, z, clusters, "wider", inverse=solution.inverse)


def _pooled_summary(solutions: list[Solution], overall: TermTest | None) -> Summary:
    """Measures of fit are averaged. Likelihoods of imputed tables cannot be compared, so they are left out."""
    first = solutions[0].summary
    averaged = {
        name: float(np.mean(np.array([getattr(solution.summary, name) for solution in solutions], float)))
        for name in ("sigma", "r2", "adjusted_r2", "deviance", "pseudo_r2")
    }
    return Summary(**vars(first) | averaged | {"overall": overall, "log_likelihood": None, "aic": None, "bic": None})
