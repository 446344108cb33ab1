"""The time until an event, which some rows had not reached when their record ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reporter.stats import survival
from reporter.study.kinds.base import Observations
from reporter.study.kinds.quantities import Quantity

# The Brier score is averaged over these of the curve's steps.
_SCORED_STEPS = np.arange(5, survival.STEPS, 10)


@dataclass(frozen=True, kw_only=True)
class Duration(Quantity):
    """Models predict the mean time up to `horizon`, beyond which few rows were followed; `y` holds pseudo-values.

    A prediction stands for the curve of `reference` that has that mean. `followed` holds each cohort's chance of
    being uncensored.
    """

    name = "duration"
    metric = "brier"
    power = 1
    link = "log"

    reference: survival.ProportionalHazards
    followed: tuple[survival.Curve, ...] = field(compare=False)

    @classmethod
    def learn(
        cls,
        time: np.ndarray,
        censored: np.ndarray,
        weights: np.ndarray | None,
        horizon: float,
        followed: Sequence[survival.Curve] = (),
    ) -> "Duration":
        """By default all rows form one cohort."""
        reference = survival.ProportionalHazards.breslow(time, ~censored, np.zeros(len(time)), weights, horizon)
        return cls(reference=reference, followed=tuple(followed or [survival.kaplan_meier(time, censored, weights)]))

    @property
    def horizon(self) -> float:
        return self.reference.horizon

    @property
    def range(self) -> tuple[float, float]:  # type: ignore[override]
        return 0, self.horizon

    def row_losses(self, rows: Observations, predicted: np.ndarray) -> np.ndarray:
        """The integrated Brier score of Graf and others (1999).

        A row whose state at a time is unknown counts for nothing, and the rest for 1 / P(uncensored).
        """
        (recorded, censored), times = rows.as_recorded, survival.midpoints(self.horizon)[_SCORED_STEPS]
        cohorts = np.zeros(len(recorded), np.intp) if rows.cohorts is None else rows.cohorts
        ended = np.zeros(len(recorded))
        for k, curve in enumerate(self.followed):
            own = (cohorts == k) & ~censored
            ended[own] = 1 / curve.at(recorded[own], before=True)
        going = 1 / np.maximum([curve.at(times) for curve in self.followed], 1e-12)
        risk, total = self.reference.risk(predicted), np.zeros(predicted.shape)
        for step, time, weights in zip(_SCORED_STEPS, times, going.T, strict=True):
            lasting = np.exp(-self.reference.cumulative[step] * risk)
            total += np.where(recorded > time, weights[cohorts] * (1 - lasting) ** 2, ended * lasting**2)
        return total / len(times)

    def row_scores(self, rows: Observations, predicted: np.ndarray) -> dict[str, float]:
        recorded, censored = rows.as_recorded
        return {
            "brier": float(np.average(self.row_losses(rows, predicted), weights=rows.weights)),
            "concordance": survival.concordance(recorded, ~censored, predicted, rows.weights),
        }
