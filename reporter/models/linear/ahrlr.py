"""Adaptive hybrid relaxed lasso regression (AHRLR).

On standardised terms and response, stage one minimises RSS/(2n) + λ Σ wⱼ|bⱼ| + λ₂(1 − φ) Σ bⱼ²/(2n), where
wⱼ = 1/|initial bⱼ|^γ. Stage two refits the selected terms without the first penalty. The model is stage one moved
toward stage two by the share `relaxation`. Cross-validation chooses λ, φ and the relaxation.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from reporter.models.linear.shrinkage.paths import TOLERANCE, Path, exact_tolerance, grid
from reporter.models.linear.shrinkage.problem import EXCLUDED, Problem
from reporter.models.linear.shrinkage.tuning import PenaltyParameters, fit_penalised
from reporter.models.protocol import Fit, Request

PHIS = (0.0, 0.9)
RELAXATIONS = (0.0, 0.5, 1.0)
STRIDE = 5
SMALLEST_INITIAL = 1e-4


class Parameters(PenaltyParameters):
    lambda2: float = Field(default=1.0, ge=0)
    gamma: float = Field(default=1.0, ge=0, le=4)
    phi: float | None = Field(default=None, ge=0, le=1)
    relaxation: float | None = Field(default=None, ge=0, le=1)


def fit(request: Request) -> Fit:
    given = request.parameters
    phis = PHIS if given.phi is None else (given.phi,)
    relaxations = RELAXATIONS if given.relaxation is None else (given.relaxation,)
    return fit_penalised(request, AdaptiveRelaxed(given.lambda2, given.gamma, phis, relaxations))


@dataclass(frozen=True)
class AdaptiveRelaxed:
    lambda2: float
    gamma: float
    phis: tuple[float, ...]
    relaxations: tuple[float, ...]

    @property
    def variants(self) -> list[dict[str, float]]:
        return [{"phi": phi, "relaxation": share} for phi in self.phis for share in self.relaxations]

    def trace(self, problem: Problem, stride: int) -> Path:
        weights = self.weights(problem)
        lambdas = grid(problem, (np.abs(problem.gradient) / weights).max(), STRIDE)
        # The weights come from the same rows, so each term costs more freedom than the 2 of Akaike's criterion.
        cost = 4.0 if problem.is_large else 0.0
        stages = [self._stages(problem, np.outer(lambdas, weights), phi, 10 * TOLERANCE, cost) for phi in self.phis]
        steps = min(len(selected) for selected, _ in stages)
        mixes = [
            (1 - share) * selected[:steps] + share * refitted[:steps]
            for selected, refitted in stages
            for share in self.relaxations
        ]
        return Path(lambdas[:steps], np.array(mixes))

    def exactly(self, problem: Problem, path: Path, variant: int, penalty: float) -> np.ndarray:
        phi, share = self.variants[variant].values()
        l1 = penalty * self.weights(problem)[None]
        selected, refitted = self._stages(problem, l1, phi, exact_tolerance(problem), 0.0)
        return (1 - share) * selected[0] + share * refitted[0]

    def weights(self, problem: Problem) -> np.ndarray:
        """From a ridge fit that is nearly unpenalised, unless the terms are too many for the rows to settle them."""
        ridge = max(1e-4, 0.1 * min(1, problem.terms / problem.rows) ** 2)
        tolerance = TOLERANCE if problem.is_large or problem.terms > problem.rows else 1e-11
        initial = problem.solve(np.zeros((1, problem.terms + 1)), np.array([ridge]), tolerance)[0]
        return np.maximum(np.linalg.norm(initial, axis=0), SMALLEST_INITIAL) ** -self.gamma

    def _stages(
        self, problem: Problem, l1: np.ndarray, phi: float, tolerance: float, term_cost: float
    ) -> tuple[np.ndarray, np.ndarray]:
        l2 = np.full(len(l1), max(self.lambda2 * (1 - phi) / problem.rows, 1e-10))
        selected = problem.solve(l1, l2, tolerance, momentum=0.6, term_cost=term_cost)
        used = np.count_nonzero(selected, axis=1) > 0
        used[:, 0] = True
        # A refit with more coefficients than rows memorises them, slowly. A search lets the first stand for the rest.
        crowded = used.sum(axis=1) * selected.shape[1] > problem.rows
        if term_cost and crowded.any():
            used[crowded.argmax() :] = used[crowded.argmax()]
        changes = np.r_[True, (used[1:] != used[:-1]).any(axis=1)]
        ever = np.flatnonzero(used.any(axis=0))
        barred = np.where(used[changes][:, ever], 0, EXCLUDED)
        refitted = np.zeros_like(selected)
        refitted[:, :, ever] = problem.restrict(ever).solve(barred, l2[: len(barred)], tolerance)[changes.cumsum() - 1]
        return selected, refitted
