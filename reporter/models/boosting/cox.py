"""Cox's partial likelihood as an objective. XGBoost's own breaks ties by row order, and knows no delayed entry."""

from typing import Any

import numpy as np

from reporter.stats.survival import RiskSets
from reporter.study.sample import Sample


class PartialLikelihood:
    """With Breslow's ties. Calling it gives each row's gradient and Hessian, as XGBoost asks."""

    def __init__(self, sample: Sample, weights: np.ndarray | None) -> None:
        time, censored = sample.observations().as_recorded
        self.sets = RiskSets.of(time, sample.entry)
        self.weights = np.ones(len(sample)) if weights is None else weights
        self.events = self.weights * ~censored

    def __call__(self, scores: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = scores.reshape(-1).astype(np.float64)
        risks = self.weights * np.exp(np.maximum(scores - scores.max(), -20))
        hazard = self.sets.hazard(self.events, risks)
        expected = risks * self.sets.accumulated(hazard)
        own = risks**2 * self.sets.accumulated(hazard / np.maximum(self.sets.totals(risks), 1e-300))
        return expected - self.events, np.maximum(expected - own, 0)
