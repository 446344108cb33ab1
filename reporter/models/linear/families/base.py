"""What the regression of every kind of response has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from statsmodels.base.model import LikelihoodModel

from reporter.models.linear.predictor import Link
from reporter.results.linear import FamilyName
from reporter.study.sample import Sample

MOST_ITERATIONS = 60
# The gradient for each row at which a fit ends. The smaller is needed to expose separation, which a prior rules out.
TOLERANCE, TOLERANCE_WITH_PRIOR = 1e-10, 1e-7
# A multinomial Hessian takes as long as one gradient for every so many parameters (measured at 126 and at 520).
PARAMETERS_PER_GRADIENT = 16
# With fewer quasi-Newton steps than this for each Hessian, Newton's own are as quick.
FEWEST_STEPS = 6

T = TypeVar("T")


def keeping_latest(method: Callable[[Any, np.ndarray], T]) -> Callable[[Any, np.ndarray], T]:
    """For a method of the parameters: asked again at the same ones, it gives the same object, not to be changed."""
    slot = f"_latest_{method.__name__}"

    @wraps(method)
    def kept(self: Any, parameters: np.ndarray) -> T:
        key, latest = parameters.tobytes(), vars(self).get(slot, {})
        if key not in latest:
            latest = vars(self)[slot] = {key: method(self, parameters)}
        return latest[key]

    return kept


class TrendScore(NamedTuple):
    """The score of each term's trend over times or thresholds, its information, and that shared with the parameters."""

    score: np.ndarray
    information: np.ndarray
    shared: np.ndarray


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """A model of the sample's response, in complete and independent terms `z` (terms × rows, the intercept first).

    Parameters are the coefficients, output by output, and then any others of the family. `offset` is added to the
    linear predictor. A family is `separable` if the rows' working responses and weights hold all that it knows.
    """

    separable: ClassVar[bool] = True

    z: np.ndarray
    sample: Sample
    offset: np.ndarray | float = 0

    @property
    @abstractmethod
    def name(self) -> FamilyName: ...

    @abstractmethod
    def start(self) -> np.ndarray:
        """The parameters of the model with only an intercept, or nearly."""

    @abstractmethod
    def loss(self, parameters: np.ndarray) -> float:
        """Minus the log likelihood; for a generalised linear model, half the deviance."""

    @abstractmethod
    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and Hessian of the loss."""

    @abstractmethod
    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's slope of the log likelihood in the linear predictor (outputs × rows), and its working weight."""

    @abstractmethod
    def link(self, parameters: np.ndarray) -> Link: ...

    @property
    def outputs(self) -> int:
        return 1

    @cached_property
    def weights(self) -> np.ndarray:
        """Survey weights are scaled to average 1, so that the information is about that of the rows."""
        weights = self.sample.weights
        if weights is None:
            return np.ones(len(self.sample))
        return weights / weights.mean() if self.sample.weight_kind == "survey" else weights

    @property
    def sample_size(self) -> float:
        return float(self.weights.sum())

    def coefficients(self, parameters: np.ndarray) -> np.ndarray:
        return parameters[: self.outputs * len(self.z)].reshape(self.outputs, -1)

    def eta(self, parameters: np.ndarray) -> np.ndarray:
        return self.coefficients(parameters) @ self.z + self.offset

    def working_by_output(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slopes and weights, both outputs × rows, with which each output can be regressed apart from the others."""
        slopes, weights = self.working(parameters)
        return slopes, weights[None]

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        """Each row's part in the gradient of the log likelihood, parameters × rows."""
        return (self.working(parameters)[0][:, None] * self.z).reshape(-1, len(self.sample))

    def gradient(self, parameters: np.ndarray) -> np.ndarray:
        return self.derivatives(parameters)[0]

    def information(self, parameters: np.ndarray) -> np.ndarray:
        return self.derivatives(parameters)[1]

    def dispersion(self, parameters: np.ndarray) -> float | None:
        """None where the likelihood itself fixes the variance."""
        return None

    def separates(self, parameters: np.ndarray) -> bool:
        """Whether these parameters put every row in its own class, which proves that there is no maximum."""
        if not self.sample.classes:
            return False
        return bool(self.loss(parameters) < np.log(2) * self.weights.min())

    def trend_test(self, parameters: np.ndarray) -> TrendScore | None:
        """For a family that takes each effect to be the same at every time or threshold."""
        return None

    def _with_intercept(self, intercept: float, *others: float) -> np.ndarray:
        return np.r_[intercept - np.mean(self.offset), np.zeros(len(self.z) - 1), others]


@dataclass(frozen=True, eq=False)
class Maximum:
    """`precision` is that of a normal prior on each parameter: all zero for plain maximum likelihood."""

    likelihood: Likelihood
    parameters: np.ndarray
    precision: np.ndarray

    @property
    def coefficients(self) -> np.ndarray:
        return self.likelihood.coefficients(self.parameters)

    @property
    def loss(self) -> float:
        return self.likelihood.loss(self.parameters)

    @property
    def link(self) -> Link:
        return self.likelihood.link(self.parameters)

    @cached_property
    def bread(self) -> np.ndarray:
        """The inverse of the information."""
        with np.errstate(all="ignore"):
            return np.linalg.inv(_regular(self.likelihood.information(self.parameters), self.precision))


def maximise(likelihood: Likelihood, prior: np.ndarray | float = 0, start: np.ndarray | None = None) -> Maximum:
    """`prior` is the precision of a normal prior on each coefficient but the intercepts.

    statsmodels' default iterations fail or warn under separation. Its trust region runs until the likelihood stops
    rising, which leaves a separated coefficient with an enormous variance.
    """
    parameters = likelihood.start() if start is None else start
    precision = np.zeros(len(parameters))
    on_coefficients = likelihood.coefficients(precision)
    on_coefficients[:] = prior
    on_coefficients[:, 0] = 0

    def stop_if_separated(reached: np.ndarray) -> None:
        if not precision.any() and likelihood.separates(reached):
            raise StopIteration

    with np.errstate(all="ignore"):
        steps = len(parameters) // PARAMETERS_PER_GRADIENT
        if likelihood.outputs > 1 and precision.any() and steps >= FEWEST_STEPS:
            parameters = _approach(likelihood, precision, parameters, steps)
        fit = _Posterior(likelihood, precision).fit(
            parameters,
            method="minimize",
            min_method="trust-exact",
            maxiter=MOST_ITERATIONS,
            gtol=TOLERANCE_WITH_PRIOR if precision.any() else TOLERANCE,
            initial_trust_radius=8,
            callback=stop_if_separated,
            disp=False,
            skip_hessian=True,
            warn_convergence=False,
        )
    return Maximum(likelihood, fit.params, precision)


def _approach(likelihood: Likelihood, precision: np.ndarray, parameters: np.ndarray, steps: int) -> np.ndarray:
    """Nears a unique maximum with few Hessians: each whitens the parameters for so many `steps` of L-BFGS."""
    goal, remaining = TOLERANCE_WITH_PRIOR * likelihood.sample_size, np.inf

    def objective(move: np.ndarray, origin: np.ndarray, whiten: partial[np.ndarray]) -> tuple[float, np.ndarray]:
        nonlocal remaining
        at = origin + whiten(move, trans=1)
        gradient = likelihood.gradient(at) + precision * at
        remaining = float(np.linalg.norm(gradient))
        return likelihood.loss(at) + precision @ at**2 / 2, whiten(gradient)

    def stop_if_there(_: np.ndarray) -> None:
        if remaining < goal:
            raise StopIteration

    options = {"maxiter": steps, "ftol": 0, "gtol": 0}
    for _ in range(MOST_ITERATIONS):
        try:
            factor = np.linalg.cholesky(_regular(likelihood.information(parameters), precision))
        except np.linalg.LinAlgError:
            break
        given = parameters, partial(solve_triangular, factor, lower=True, check_finite=False)
        found = minimize(objective, 0 * parameters, given, "L-BFGS-B", True, callback=stop_if_there, options=options)
        parameters = parameters + given[1](found.x, trans=1)
        if found.nit < steps or remaining < goal:
            break
    return parameters


class _Posterior(LikelihoodModel):
    """A likelihood and its prior as statsmodels' optimiser wants them."""

    def __init__(self, likelihood: Likelihood, precision: np.ndarray) -> None:
        super().__init__(np.zeros(len(likelihood.sample)))
        self.likelihood, self.precision = likelihood, precision
        # The optimiser divides by the number of rows, and its tolerance is meant for the mean over people.
        self.per_person = len(likelihood.sample) / likelihood.sample_size

    @keeping_latest
    def _derivatives(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.likelihood.derivatives(params)

    def loglike(self, params: np.ndarray) -> float:
        loss = self.likelihood.loss(params) + self.precision @ params**2 / 2
        return -self.per_person * loss if np.isfinite(loss) else -np.inf

    def score(self, params: np.ndarray) -> np.ndarray:
        return -self.per_person * _finite(self._derivatives(params)[0] + self.precision * params)

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return -self.per_person * _regular(_finite(self._derivatives(params)[1]), self.precision)


def _finite(values: np.ndarray) -> np.ndarray:
    """The optimiser asks for derivatives even at a trial point whose loss overflows, before it rejects the point."""
    return np.clip(np.nan_to_num(values), -1e100, 1e100)


def _regular(hessian: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return hessian + np.diag(precision + 1e-14 * np.abs(hessian.diagonal()).max() + 1e-100)
