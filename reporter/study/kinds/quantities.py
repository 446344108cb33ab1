"""Responses that are predicted by one number a row."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reporter.results.response import KindName, Metric
from reporter.stats.losses import squared_error
from reporter.stats.metrics import regression_scores
from reporter.study.kinds.base import Kind, Link


@dataclass(frozen=True)
class Quantity(Kind):
    """Any number, on the scale that is modelled."""

    name: ClassVar[KindName] = "quantity"
    task = "regression"
    metric: ClassVar[Metric] = "rmse"
    power = 0.5
    link: ClassVar[Link] = "identity"
    range = (-np.inf, np.inf)

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return squared_error(y, predicted)

    def scores(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
        return regression_scores(y, predicted, weights)

    def prior(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.asarray(np.average(y, weights=weights))

    def target(self, y: np.ndarray) -> np.ndarray:
        return y

    def mistakes(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.abs(y - predicted)

    def strata(self, y: np.ndarray) -> np.ndarray:
        """The bins between distinct quartiles, as in caret's createDataPartition."""
        breaks = np.unique(np.quantile(y, [0, 0.25, 0.5, 0.75, 1]))
        return np.searchsorted(breaks[1:-1], y)
