"""Generalised linear models, on statsmodels' GLM: R's `glm` and `MASS::glm.nb`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from reporter.models.linear.families.base import Likelihood, Maximum, maximise
from reporter.models.linear.predictor import Link
from reporter.results.linear import FamilyName
from reporter.study.kinds import Amount, Proportion

# The likelihood-ratio test of Poisson against negative binomial, at 5% on the boundary.
OVERDISPERSED = 2.706
# A log link would otherwise extrapolate without limit: predictions stop at this multiple of the largest response.
FURTHEST_MEAN = 3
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
    def model(self) -> GLM:
        kind, exposure = self.sample.kind, self.sample.exposure
        y, offset, weights = self.sample.y / self.unit, self.offset + np.zeros(len(self.sample)), self.weights
        if exposure is not None and kind.name == "count":
            y, offset = y * exposure, offset + np.log(exposure)
        elif exposure is not None:
            weights = weights * exposure
        match self.family:
            case "gaussian":
                family = families.Gaussian()
            case "binomial" | "quasibinomial":
                family = families.Binomial()
            case "poisson" | "quasipoisson":
                family = families.Poisson()
            case "negative_binomial":
                family = families.NegativeBinomial(alpha=self.alpha)
            case "gamma":
                family = families.Gamma(families.links.Log())
            case _:
                assert isinstance(kind, Amount)
                family = families.Tweedie(var_power=kind.variance_power)
        return GLM(y, self.z.T, family, offset=offset, var_weights=weights, hasconst=True)

    def start(self) -> np.ndarray:
        mean = float(self.sample.mean(self.sample.y)) / self.unit
        return self._with_intercept(float(self.model.family.link(mean)))

    def loss(self, parameters: np.ndarray) -> float:
        model = self.model
        return float(model.family.deviance(model.endog, model.predict(parameters), model.var_weights)) / 2

    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Away from the canonical link, only the observed Hessian converges quadratically.
        observed = self.family in ("negative_binomial", "gamma", "tweedie")
        return -self.model.score(parameters, scale=1), -self.model.hessian(parameters, scale=1, observed=observed)

    def information(self, parameters: np.ndarray) -> np.ndarray:
        return -self.model.hessian(parameters, scale=1, observed=False)

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = self.model.score_factor(parameters, scale=1)
        return slopes[None], self.model.hessian_factor(parameters, scale=1, observed=False)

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
        return float(self.model.loglike(parameters, scale=1))


def allow_overdispersion(poisson: Maximum) -> Maximum:
    """The negative binomial fit if it is clearly better. As in `glm.nb`, α and the coefficients are fitted in turn."""
    assert isinstance(poisson.likelihood, Generalised)
    fit, model, alpha = poisson, poisson.likelihood.model, 0.0
    prior = poisson.likelihood.coefficients(poisson.precision)

    def loss(log_alpha: float, mean: np.ndarray) -> float:
        return -families.NegativeBinomial(alpha=np.exp(log_alpha)).loglike(model.endog, mean, model.var_weights)

    for _ in range(12):
        best = minimize_scalar(loss, bounds=(-14, 7), args=(model.predict(fit.parameters),), options={"xatol": 1e-6})
        if 2 * (-best.fun - poisson.likelihood.log_likelihood(poisson.parameters)) < OVERDISPERSED:
            return poisson
        if abs(np.exp(best.x) - alpha) < 1e-5 * alpha:
            break
        alpha = float(np.exp(best.x))
        fit = maximise(replace(poisson.likelihood, family="negative_binomial", alpha=alpha), prior, fit.parameters)
    return fit
