"""Responses that are predicted by one probability a class. `y` holds positions in `classes`."""

from dataclasses import dataclass

import numpy as np

from reporter.stats.descriptive import class_prior, one_hot
from reporter.stats.losses import log_loss
from reporter.stats.metrics import classification_scores
from reporter.study.kinds.base import Kind


@dataclass(frozen=True)
class Classes(Kind):
    """What the kinds with classes share."""

    metric = "log_loss"
    link = "logit"
    range = (0, 1)

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return log_loss(y, predicted)

    def scores(self, y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        return classification_scores(y, predicted)

    def prior(self, y: np.ndarray) -> np.ndarray:
        return class_prior(y, len(self.classes))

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
