"""The time until an event, which some rows had not reached when their record ended."""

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

    A prediction stands for the curve of `reference` that has that mean. `followed` is the chance of being uncensored.
    """

    name = "duration"
    metric = "brier"
    power = 1
    link = "log"

    reference: survival.ProportionalHazards
    followed: survival.Curve = field(compare=False)

    @classmethod
    def learn(cls, time: np.ndarray, censored: np.ndarray, weights: np.ndarray | None, horizon: float) -> "Duration":
        reference = survival.ProportionalHazards.breslow(time, ~censored, np.zeros(len(time)), weights, horizon)
        return cls(reference=reference, followed=survival.kaplan_meier(time, censored, weights))

    @property
    def horizon(self) -> float:
        return self.reference.horizon

    @property
    def range(self) -> tuple[float, float]:  # type: ignore[override]
        return 0, self.horizon

    def known(self, rows: Observations, time: float) -> np.ndarray:
        """Censoring weights: 0 for a row whose state at this time is unknown, and 1 / P(uncensored) for the rest."""
        recorded, censored = rows.as_recorded
        ended = np.where(censored, 0, 1 / self.followed.at(recorded, before=True))
        return np.where(recorded > time, 1 / max(float(self.followed.at(time)), 1e-12), ended)

    def row_losses(self, rows: Observations, predicted: np.ndarray) -> np.ndarray:
        """The integrated Brier score of Graf and others (1999)."""
        risk, total = self.reference.risk(predicted), np.zeros(predicted.shape)
        for step, time in zip(_SCORED_STEPS, survival.midpoints(self.horizon)[_SCORED_STEPS], strict=True):
            lasting = np.exp(-self.reference.cumulative[step] * risk)
            total += self.known(rows, time) * ((rows.as_recorded[0] > time) - lasting) ** 2
        return total / len(_SCORED_STEPS)

    def row_scores(self, rows: Observations, predicted: np.ndarray) -> dict[str, float]:
        recorded, censored = rows.as_recorded
        return {
            "brier": float(np.average(self.row_losses(rows, predicted), weights=rows.weights)),
            "concordance": survival.concordance(recorded, ~censored, predicted, rows.weights),
        }
