"""The proportional-odds objective, which XGBoost lacks: one tree a round moves a score past cuts between classes."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from reporter.models.nesting import some_rows
from reporter.study.sample import Sample

CUT_ROWS = 4000


class CumulativeLogit:
    """P(class ≤ k) = expit(cuts[k] − score). Calling it gives each row's gradient and Hessian, as XGBoost asks.

    As the scores spread, each call moves the cuts one Newton step toward keeping every class at its share.
    """

    def __init__(self, sample: Sample, weights: np.ndarray | None, seed: int) -> None:
        self.classes = sample.y.astype(np.intp)
        self.weights = np.ones(len(sample)) if weights is None else weights
        self.some = some_rows(len(sample), CUT_ROWS, seed)
        self.shares = np.cumsum(sample.prior())[:-1]
        self.cuts = logit(self.shares)

    def __call__(self, scores: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        scores, weights = scores.reshape(-1), self.weights[self.some]
        below = expit(self.cuts[:, None] - scores[self.some])
        step = (self.shares * weights.sum() - below @ weights) / ((below * (1 - below)) @ weights + 1e-9)
        self.cuts = np.maximum.accumulate(self.cuts + np.clip(step, -1, 1))
        edges = np.r_[-np.inf, self.cuts, np.inf]
        lower, upper = (expit(edges[at] - scores) for at in (self.classes, self.classes + 1))
        return self.weights * (1 - lower - upper), self.weights * (lower * (1 - lower) + upper * (1 - upper))
