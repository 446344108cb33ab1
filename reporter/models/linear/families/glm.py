"""Generalised linear models, on statsmodels' families: R's `glm` and `MASS::glm.nb`.

Its GLM class is not used, because each instance decomposes the design to find a rank that is already known.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar
from statsmodels.genmod import families

from reporter.models.linear.families.base import Likelihood, Maximum, maximise
from reporter.models.linear.predictor import Link
from reporter.results.linear import FamilyName
from reporter.study.kinds import Amount, Proportion

# The likelihood-ratio test of Poisson against negative binomial, at 5% on the boundary.
OVERDISPERSED = 2.706
LOG_ALPHAS = (-14, 7)
# A log link would otherwise extrapolate without limit: predictions stop at this multiple of the largest response.
FURTHEST_MEAN = 3
# As in R's families, a mean stays above the machine's epsilon. Below it, statsmodels' logit overflows, and its log link
# gives a row a working weight that grows without limit.
LOWEST_ETA = np.log(np.finfo(float).eps)
_QUASI = ("gaussian", "quasipoisson", "quasibinomial", "gamma", "tweedie")


@dataclass(frozen=True, eq=False, kw_only=True)
class Generalised(Likelihood):
    """A count's variance is μ + `alpha` μ². Its exposure is an offset; that of any other mean is a weight."""

    family: FamilyName
    alpha: float = 0

    @property
    def name(self) -> FamilyName:
        return self.family

    @cached_property
    def unit(self) -> float:
        """What the response is divided by. An amount's deviance then does not depend on its currency."""
        kind = self.sample.kind
        if self.family in ("gamma", "tweedie"):
            return float(self.sample.mean(self.sample.y))
        return kind.scale if isinstance(kind, Proportion) else 1

    @cached_property
    def observed(self) -> tuple[np.ndarray, np.ndarray | float, np.ndarray]:
        """The response, the part of the offset that is the exposure's, and the rows' weights."""
        y, exposure = self.sample.y / self.unit, self.sample.exposure
        if exposure is not None and self.sample.kind.name == "count":
            return y * exposure, np.log(exposure), self.weights
        return y, 0, self.weights if exposure is None else self.weights * exposure

    @cached_property
    def distribution(self) -> families.Family:
        match self.family:
            case "gaussian":
                return families.Gaussian()
            case "binomial" | "quasibinomial":
                return families.Binomial()
            case "poisson" | "quasipoisson":
                return families.Poisson()
            case "negative_binomial":
                return families.NegativeBinomial(alpha=self.alpha)
            case "gamma":
                return families.Gamma(families.links.Log())
            case _:
                assert isinstance(self.sample.kind, Amount)
                power = self.sample.kind.variance_power
                # They are one family at a power of 1, where Tweedie's deviance takes the logarithm of each zero.
                return families.Poisson() if power == 1 else families.Tweedie(var_power=power)

    def means(self, parameters: np.ndarray) -> np.ndarray:
        eta = self.eta(parameters)[0] + self.observed[1]
        return self.distribution.fitted(eta if self.family == "gaussian" else np.maximum(eta, LOWEST_ETA))

    def start(self) -> np.ndarray:
        mean = float(self.sample.mean(self.sample.y)) / self.unit
        return self._with_intercept(float(self.distribution.link(mean)))

    def loss(self, parameters: np.ndarray) -> float:
        y, _, weights = self.observed
        return float(self.distribution.deviance(y, self.means(parameters), weights)) / 2

    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes, weights = self.working(parameters)
        # Away from the canonical link, only the observed Hessian converges quadratically. These links are all logs.
        if self.family in ("negative_binomial", "gamma", "tweedie"):
            means, variance = self.means(parameters), self.distribution.variance
            weights = np.maximum(weights + slopes[0] * (means * variance.deriv(means) / variance(means) - 1), 0)
        return -self.z @ slopes[0], self._gram(weights)

    def information(self, parameters: np.ndarray) -> np.ndarray:
        return self._gram(self.working(parameters)[1])

    def _gram(self, weights: np.ndarray) -> np.ndarray:
        root = self.z * np.sqrt(weights)
        return root @ root.T

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (y, _, weights), means = self.observed, self.means(parameters)
        stretch = self.distribution.link.deriv(means)
        pull = weights / (stretch * self.distribution.variance(means))
        return (pull * (y - means))[None], pull / stretch

    def dispersion(self, parameters: np.ndarray) -> float | None:
        """Pearson's, as in R's `summary.glm`."""
        if self.family not in _QUASI:
            return None
        slopes, weights = self.working(parameters)
        return float(np.sum(slopes[0] ** 2 / np.maximum(weights, 1e-300)) / max(self.sample_size - len(self.z), 1))

    def link(self, parameters: np.ndarray) -> Link:
        if self.family == "binomial":
            return Link(name="softmax")
        name = self.sample.kind.link
        ceiling = np.log(FURTHEST_MEAN * self.sample.y.max() / self.unit + 1e-300) if name == "log" else 700
        return Link(name=name, scale=self.unit, ceiling=ceiling)

    def log_likelihood(self, parameters: np.ndarray) -> float:
        y, _, weights = self.observed
        return float(self.distribution.loglike(y, self.means(parameters), weights))


def allow_overdispersion(poisson: Maximum) -> Maximum:
    """The negative binomial fit if it is clearly better. As in `glm.nb`, α and the coefficients are fitted in turn."""
    assert isinstance(poisson.likelihood, Generalised)
    fit, likelihood, alpha = poisson, poisson.likelihood, 0.0
    prior, (y, _, weights) = likelihood.coefficients(poisson.precision), likelihood.observed
    to_beat = likelihood.log_likelihood(poisson.parameters) + OVERDISPERSED / 2

    def loss(log_alpha: float, mean: np.ndarray) -> float:
        return -families.NegativeBinomial(alpha=np.exp(log_alpha)).loglike(y, mean, weights)

    for _ in range(12):
        # Once α is roughly known, the search need only look nearby.
        bounds = np.clip(np.log(alpha) + np.array([-0.5, 0.5]), *LOG_ALPHAS) if alpha else LOG_ALPHAS
        best = minimize_scalar(loss, bounds=bounds, args=(likelihood.means(fit.parameters),), options={"xatol": 1e-6})
        if -best.fun < to_beat:
            return poisson
        if abs(np.exp(best.x) - alpha) < 1e-5 * alpha:
            break
        alpha = float(np.exp(best.x))
        fit = maximise(replace(likelihood, family="negative_binomial", alpha=alpha), prior, fit.parameters)
    return fit
