"""Coefficients along a falling sequence of penalties, with glmnet's scaling, grid and early stop."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reporter.models.linear.shrinkage.problem import EXCLUDED, Problem

STEPS = 100
# glmnet's `thresh` and `fdev`. Coefficients that are reported are then solved far more exactly.
TOLERANCE = 1e-7
LEAST_GAIN = 1e-5
EXACT = 1e-15


@dataclass(frozen=True, eq=False)
class Path:
    """Standardised coefficients, variants × penalties × outputs × terms. A variant is a method's other settings."""

    lambdas: np.ndarray
    coefficients: np.ndarray

    def at(self, lambdas: np.ndarray) -> np.ndarray:
        """Interpolated linearly in λ and clamped at the ends, as `predict.glmnet` does."""
        position = np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas)))
        before = position.astype(np.intp)
        after = np.minimum(before + 1, len(self.lambdas) - 1)
        share = (position - before)[:, None, None]
        return (1 - share) * self.coefficients[:, before] + share * self.coefficients[:, after]


class Method(Protocol):
    """A way to penalise. `variants` has the further settings that cross-validation chooses between."""

    @property
    def variants(self) -> list[dict[str, float]]: ...

    def trace(self, problem: Problem, stride: int) -> Path:
        """The path at every `stride`-th penalty of the grid."""

    def exactly(self, problem: Problem, path: Path, variant: int, penalty: float) -> np.ndarray:
        """The standardised coefficients at one penalty, which need not be on the path."""


def grid(problem: Problem, largest: float, stride: int) -> np.ndarray:
    """glmnet's 100 values, evenly spaced in logs down to 1e-4 of the largest, or 0.01 with fewer rows than terms."""
    ratio = 0.01 if problem.rows < problem.terms else 1e-4
    return max(largest, 1e-12) * ratio ** (np.arange(0, STEPS, stride) / (STEPS - 1))


def exact_tolerance(problem: Problem) -> float:
    return 1e-10 if problem.is_large else EXACT


@dataclass(frozen=True)
class ElasticNet:
    """glmnet's penalty, λ Σ [α|bⱼ| + (1 − α) bⱼ²/(2s)], where s is the standard deviation of a numeric response."""

    alpha: float

    @property
    def variants(self) -> list[dict[str, float]]:
        return [{"alpha": self.alpha}]

    def trace(self, problem: Problem, stride: int) -> Path:
        largest = np.abs(problem.gradient).max() * problem.y_scale / max(self.alpha, 1e-3)
        lambdas = grid(problem, largest, stride)
        l1, l2 = self._penalties(problem, lambdas)
        # No finite ridge penalty gives the null model, but glmnet's paths all start from it.
        l1[0] = EXCLUDED
        coefficients = problem.solve(
            l1,
            l2,
            TOLERANCE,
            momentum=lambdas[1] / lambdas[0] if self.alpha else 1.0,
            least_gain=LEAST_GAIN * stride,
            term_cost=2.0 if problem.is_large and self.alpha > 0.1 else 0.0,
        )
        return Path(lambdas[: len(coefficients)], coefficients[None])

    def exactly(self, problem: Problem, path: Path, variant: int, penalty: float) -> np.ndarray:
        at = np.array([penalty])
        return problem.solve(*self._penalties(problem, at), exact_tolerance(problem), start=path.at(at)[0, 0])[0]

    def _penalties(self, problem: Problem, lambdas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scaled = lambdas / problem.y_scale
        return np.outer(self.alpha * scaled, np.ones(problem.terms + 1)), (1 - self.alpha) * scaled
