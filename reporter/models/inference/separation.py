"""Estimates that run off to infinity, and the tests that still work where Wald's is blind (Hauck and Donner, 1977)."""

from dataclasses import replace

import numpy as np

from reporter.models.linear.families.base import Maximum, maximise

# Precisions of normal priors. The first only keeps estimates finite; the second is for those that it alone holds back.
FAINT_PRIOR = 1 / 30**2
SEPARATION_PRIOR = 1 / 3**2
# Rows × coefficients² of a refit: of any term, and of one that is separated.
MOST_REFIT_WORK = 5e6
MOST_SEPARATED_WORK = 2e9


def held_back(maximum: Maximum) -> Maximum:
    """A fit under the faint prior, with the stronger one on any term that only a prior keeps finite."""
    variances = maximum.likelihood.coefficients(maximum.bread.diagonal())
    separated = ((variances * FAINT_PRIOR > 0.02) & (np.abs(maximum.coefficients) > 3)).any(axis=0)
    if not maximum.precision.any() or not separated[1:].any():
        return maximum
    return maximise(maximum.likelihood, np.where(separated, SEPARATION_PRIOR, FAINT_PRIOR), maximum.parameters)


def refit_statistics(maximum: Maximum, terms: np.ndarray) -> tuple[float, float]:
    """The likelihood-ratio and Rao's score statistic for dropping these terms: R's `drop1(test = "LRT")` and "Rao"."""
    likelihood = maximum.likelihood
    kept = np.ones(len(maximum.parameters), bool)
    likelihood.coefficients(kept)[:, terms] = False
    prior = np.delete(likelihood.coefficients(maximum.precision)[0], terms)
    without = maximise(replace(likelihood, z=np.delete(likelihood.z, terms, axis=0)), prior, maximum.parameters[kept])
    null = Maximum(likelihood, np.zeros(len(kept)), maximum.precision * kept)
    null.parameters[kept] = without.parameters
    score = likelihood.derivatives(null.parameters)[0] + null.precision * null.parameters
    return max(2 * (without.loss - maximum.loss), 0), float(score @ null.bread @ score)


def wald_correction(maximum: Maximum, terms: np.ndarray, separated: bool) -> float:
    """The smaller of those two statistics over Wald's, or 1 where the rows are too many for them to differ.

    Alone, the score test is the textbook's: Pearson's, Cochran and Armitage's, the log-rank. It overrates a single
    event in a rare level, which the likelihood ratio does not; that in turn overrates small tables.
    """
    likelihood = maximum.likelihood
    work = len(likelihood.sample) * len(maximum.parameters) ** 2
    exact = likelihood.dispersion(maximum.parameters) is None and likelihood.sample.weight_kind != "survey"
    if work > (MOST_SEPARATED_WORK if separated else MOST_REFIT_WORK * exact):
        return 1
    index = likelihood.coefficients(np.arange(len(maximum.parameters)))[:, terms].ravel()
    wald = maximum.parameters[index] @ np.linalg.pinv(maximum.bread[np.ix_(index, index)]) @ maximum.parameters[index]
    if wald <= 1:
        return 1
    ratio, score = refit_statistics(maximum, terms)
    # Far from its maximum, a censored likelihood need not be concave, and then has no score test.
    return (min(ratio, score) if score > 0 else ratio) / wald
