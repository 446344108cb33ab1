"""Bounded responses, whose spread depends on their mean: counts, amounts and proportions."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reporter.results.response import KindName
from reporter.stats.losses import binomial_deviance, tweedie_deviance
from reporter.stats.metrics import regression_scores
from reporter.study.kinds.base import Observations
from reporter.study.kinds.quantities import Quantity

# Between a Poisson count (1) and a gamma amount (2): the spread grows with the mean, and zeros are allowed.
TWEEDIE_POWER = 1.5


@dataclass(frozen=True)
class Bounded(Quantity):
    """Scored by deviance. A prediction counts as no nearer a bound than `margin`, lest one miss outweigh the rest."""

    metric = "deviance"
    power = 1

    margin: float = 1e-6

    def scores(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
        return self.row_scores(Observations(y, weights), predicted)

    def row_scores(self, rows: Observations, predicted: np.ndarray) -> dict[str, float]:
        """`d2` is the share of the deviance that is explained. The plain scores are of totals, and not of rates."""
        guess = np.full(len(rows.y), self.prior(rows.y, rows.row_weights))
        own, null = (float(np.average(self.row_losses(rows, p), weights=rows.weights)) for p in (predicted, guess))
        size = 1 if rows.exposure is None else rows.exposure
        plain = regression_scores(rows.y * size, np.clip(predicted, *self.range) * size, rows.weights)
        return {"deviance": own, "d2": 1 - own / null if np.ptp(rows.y) else np.nan} | plain


@dataclass(frozen=True)
class Amount(Bounded):
    """Zero or more, with a long upper tail. The variance is taken to grow as the mean to `variance_power`."""

    name: ClassVar[KindName] = "amount"
    link = "log"
    range = (0, np.inf)

    variance_power: float = TWEEDIE_POWER

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return tweedie_deviance(y, np.maximum(predicted, self.margin), self.variance_power)


@dataclass(frozen=True)
class Count(Amount):
    """Whole numbers or, with an exposure, their rate."""

    name = "count"

    variance_power: float = 1


@dataclass(frozen=True)
class Proportion(Bounded):
    """From 0 to `scale`, which is 1 or 100. With an exposure, successes as a share of that many trials."""

    name = "proportion"
    link = "logit"

    scale: float = 1

    @property
    def range(self) -> tuple[float, float]:  # type: ignore[override]
        return 0, self.scale

    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return binomial_deviance(y / self.scale, np.clip(predicted, self.margin, self.scale - self.margin) / self.scale)
