"""Responses that are predicted by one probability a class. `y` holds positions in `classes`."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reporter.results.response import Metric
from reporter.stats.descriptive import class_prior, one_hot
from reporter.stats.losses import log_loss, ranked_probability
from reporter.stats.metrics import classification_scores
from reporter.study.kinds.base import Kind


@dataclass(frozen=True)
class Classes(Kind):
    """What the kinds with classes share."""

    metric: ClassVar[Metric] = "log_loss"
    link = "logit"
    range = (0, 1)

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return log_loss(y, predicted)

    def scores(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
        return classification_scores(y, predicted, weights)

    def prior(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return class_prior(y, len(self.classes), weights)

    def target(self, y: np.ndarray) -> np.ndarray:
        return one_hot(y, len(self.classes))

    def mistakes(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return (predicted.argmax(axis=-1) != y).astype(float)

    def strata(self, y: np.ndarray) -> np.ndarray:
        """The classes, numbered from the rarest."""
        codes = y.astype(np.intp)
        return np.argsort(np.argsort(np.bincount(codes), kind="stable"))[codes]


@dataclass(frozen=True)
class Binary(Classes):
    """Two classes, of which the second is the event."""

    name = "binary"
    task = "binary"

    def columns(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]


@dataclass(frozen=True)
class Multiclass(Classes):
    """Three or more classes in no order."""

    name = "multiclass"
    task = "multiclass"


@dataclass(frozen=True)
class Ordinal(Classes):
    """Three or more classes from lowest to highest, so that a near miss costs less than a far one."""

    name = "ordinal"
    task = "multiclass"
    metric = "rps"

    def cut(self, prior: np.ndarray) -> int | None:
        return 1 + int(np.abs(np.cumsum(prior)[:-1] - 0.5).argmin())

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return ranked_probability(y, predicted)

    def scores(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
        near = np.abs(predicted.argmax(axis=1) - y) <= 1
        own = {"rps": self.loss(y, predicted), "within_one": near}
        means = {name: float(np.average(values, weights=weights)) for name, values in own.items()}
        return means | super().scores(y, predicted, weights)

    def columns(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]
