"""Prediction intervals that allow for what a row lacks.

A model that has to do without a main driver errs far more than it does on complete rows. So the held-out rows are
predicted again with each set of the main drivers blanked, and each set gets a conformal calibration of its own.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.analyses.performance.conformal import Conformal
from reporter.analyses.performance.predictions import Evaluated
from reporter.results.base import Part
from reporter.study.study import Study

CALIBRATION_ROWS = 3000
FEWEST_ROWS = 60
MOST_MAIN = 4
# Doing without a variable counts when it adds this share to the loss.
LEAST_RISE = 0.03


class Intervals(Part):
    """`by_gaps[m]` is for rows that lack those of the `main` variables whose bits are set in m.

    Any other variable that a row lacks adds its entry of `rises` to the loss in `losses[m]`, and the interval grows
    with the square root of the loss. `range` bounds the limits.
    """

    main: tuple[int, ...]
    by_gaps: tuple[Conformal, ...]
    losses: tuple[float, ...]
    rises: dict[int, float]
    range: tuple[float | None, float | None]

    @classmethod
    def learn(
        cls, study: Study, evaluated: Evaluated, variables: Sequence[int], fills: Mapping[int, float], seed: int
    ) -> "Intervals":
        size = min(CALIBRATION_ROWS, len(evaluated.cv.rows) + len(study.plan.test))
        held = HeldOutRows.draw(study, evaluated, size, seed)

        @cache
        def without(*blanked: int) -> np.ndarray:
            values = np.tile([fills.get(j, np.nan) for j in blanked], (len(held), 1))
            return held.predict([(list(blanked), values)])[0]

        usual = held.loss.mean()
        rises = {j: held.losses(without(j)).mean() - usual for j in variables}
        rises = {j: rise for j, rise in rises.items() if rise > LEAST_RISE * usual}
        main = sorted(rises, key=lambda j: -rises[j])[:MOST_MAIN]
        by_gaps, losses = [], []
        for mask in range(1 << len(main)):
            blanked = [j for bit, j in enumerate(main) if mask >> bit & 1]
            # A held-out row that lacks another main variable belongs to another set.
            own = ~np.isnan(held.x[:, [j for j in main if j not in blanked]]).any(axis=1)
            own |= own.sum() < FEWEST_ROWS
            predicted = without(*blanked)
            by_gaps.append(Conformal.learn(study, held.rows[own], predicted[own]))
            losses.append(held.losses(predicted)[own].mean())
        low, high = study.sample.kind.range
        low = max(low, 0) if np.nanmin(study.observed) >= 0 else low
        return cls(
            main=main,
            by_gaps=by_gaps,
            losses=losses,
            rises={j: rise for j, rise in rises.items() if j not in main},
            range=[limit if np.isfinite(limit) else None for limit in (low, high)],
        )

    @property
    def variables(self) -> list[int]:
        """Those whose absence widens an interval."""
        return [*self.main, *self.rises]

    def point(self, predicted: np.ndarray) -> np.ndarray:
        return self.by_gaps[0].point(predicted)

    def __call__(self, predicted: np.ndarray, x: np.ndarray, exposure: np.ndarray | None) -> np.ndarray:
        """The predictions, lower limits and upper limits, in the response's own units."""
        masks = np.isnan(x[:, self.main]) @ (1 << np.arange(len(self.main)))
        found = np.empty((3, len(x)))
        for mask in np.unique(masks):
            own = masks == mask
            found[:, own] = self.by_gaps[mask](predicted[own], None if exposure is None else exposure[own])
        rise = np.isnan(x[:, list(self.rises)]) @ np.array(list(self.rises.values()))
        if (wider := rise > 0).any():
            growth = np.sqrt(1 + rise[wider] / np.maximum(np.array(self.losses)[masks[wider]], 1e-300))
            point = found[0, wider]
            found[1:, wider] = np.clip(point + growth * (found[1:, wider] - point), *self.range)
        return found
