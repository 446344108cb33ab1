"""The time until an event, which some rows had not reached when their record ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reporter.stats import survival
from reporter.study.kinds.base import Observations
from reporter.study.kinds.quantities import Quantity

# Beyond the time that this share of the rows reach, a survival curve rests on too few to predict from.
FOLLOWED = 0.1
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
        entry: np.ndarray | None = None,
    ) -> "Duration":
        """By default all rows form one cohort."""
        reference = survival.ProportionalHazards.breslow(time, ~censored, np.zeros(len(time)), weights, horizon, entry)
        followed = followed or [survival.kaplan_meier(time, censored, weights, entry)]
        return cls(reference=reference, followed=tuple(followed))

    @property
    def horizon(self) -> float:
        return self.reference.horizon

    @property
    def range(self) -> tuple[float, float]:  # type: ignore[override]
        return 0, self.horizon

    def row_losses(self, rows: Observations, predicted: np.ndarray) -> np.ndarray:
        """The integrated Brier score of Graf and others (1999).

        A row whose state at a time is unknown counts for nothing, and the rest for 1 / P(uncensored). After a
        late entry both chances are conditional on it, and the row is scored while such rows tend to be followed.
        """
        (recorded, censored), times = rows.as_recorded, survival.midpoints(self.horizon)[_SCORED_STEPS]
        cohorts = np.zeros(len(recorded), np.intp) if rows.cohorts is None else rows.cohorts
        entry = np.full(len(recorded), -np.inf) if rows.entry is None else rows.entry
        at_entry, at_end = np.ones((2, len(recorded)))
        for k, curve in enumerate(self.followed):
            own = cohorts == k
            at_entry[own], at_end[own] = curve.at(entry[own]), curve.at(recorded[own], before=True)
        ended = ~censored * at_entry / np.maximum(at_end, 1e-300)
        going = np.maximum([curve.at(times) for curve in self.followed], 1e-300)
        spent = np.interp(entry, survival.midpoints(self.horizon), self.reference.cumulative, left=0)
        risk, total = self.reference.risk(predicted), np.zeros(predicted.shape)
        for step, time, chances in zip(_SCORED_STEPS, times, going.T, strict=True):
            lasting = np.exp(-np.maximum(self.reference.cumulative[step] - spent, 0) * risk)
            weights = np.minimum(at_entry / chances[cohorts], 1e12)
            scored = rows.entry is None or (entry < time) & (weights < 1 / FOLLOWED)
            total += scored * np.where(recorded > time, weights * (1 - lasting) ** 2, ended * lasting**2)
        return total / len(times)

    def row_scores(self, rows: Observations, predicted: np.ndarray) -> dict[str, float]:
        recorded, censored = rows.as_recorded
        return {
            "brier": float(np.average(self.row_losses(rows, predicted), weights=rows.weights)),
            "concordance": survival.concordance(recorded, ~censored, predicted, rows.weights, rows.entry),
        }
