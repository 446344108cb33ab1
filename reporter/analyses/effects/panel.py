"""Difference in differences, by imputation (Borusyak, Jaravel and Spiess, 2024).

Unit and period effects are fitted to the cells that have not changed, so no unit is compared with one that has.
With one start and no gaps this is the plain difference in differences, as in two-way fixed effects.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reporter.analyses.effects.interrupted import later_slope, mean_shift
from reporter.stats.clustered import Estimate

# With fewer changed units than this, errors by unit are far too small (Conley and Taber, 2011).
FEWEST_CLUSTERS = 5
_FEWEST_PLACEBOS = 3

Errors = Literal["units", "placebo", "time"]


@dataclass(frozen=True, eq=False)
class Panel:
    """`y` is units × periods, with NaN for no row. `starts` has each unit's first changed period, or ∞."""

    y: np.ndarray
    starts: np.ndarray

    @cached_property
    def untreated(self) -> np.ndarray:
        return ~np.isnan(self.y) & (np.arange(self.y.shape[1]) < self.starts[:, None])

    @cached_property
    def treated(self) -> np.ndarray:
        """The changed cells whose unit and period are both seen unchanged too."""
        seen = self.untreated
        return ~np.isnan(self.y) & ~seen & seen.any(axis=1, keepdims=True) & seen.any(axis=0)

    @cached_property
    def changed(self) -> np.ndarray:
        return self.treated.sum(axis=1) > 0

    @cached_property
    def controls(self) -> np.ndarray:
        """The units that never change, and are seen both before and after others do."""
        after = self.treated.any(axis=0)
        return ~self.changed & self.untreated[:, after].any(axis=1) & self.untreated[:, ~after].any(axis=1)

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.untreated / np.maximum(self.untreated.sum(axis=1, keepdims=True), 1)

    @cached_property
    def _inverse(self) -> np.ndarray:
        """Of the normal equations for the periods, with the units eliminated."""
        normal = np.diag(self.untreated.sum(axis=0)) - self.untreated.T @ self._shares
        return np.linalg.pinv(normal, 1e-10, hermitian=True)

    def _projected(self, table: np.ndarray) -> np.ndarray:
        """The unit and period effects whose sums over the untreated cells are the table's, by unit and by period."""
        totals = table.sum(axis=1)
        periods = self._inverse @ (table.sum(axis=0) - totals @ self._shares)
        units = totals / np.maximum(self.untreated.sum(axis=1), 1) - self._shares @ periods
        return units[:, None] + periods

    @cached_property
    def expected(self) -> np.ndarray:
        return self._projected(np.where(self.untreated, self.y, 0))

    @property
    def residuals(self) -> np.ndarray:
        return (self.y - self.expected)[self.untreated]

    def effect(self) -> tuple[Estimate, Errors] | None:
        """The mean effect in the changed cells. None if nothing can say how sure it is."""
        if not self.treated.any():
            return None
        gaps = np.nan_to_num(self.y - self.expected)
        value, changed, controls = float(gaps[self.treated].mean()), self.changed.sum(), self.controls.sum()
        found: tuple[Estimate | None, Errors]
        if changed >= FEWEST_CLUSTERS:
            found = self._by_unit(value, gaps), "units"
        elif controls >= _FEWEST_PLACEBOS:
            found = self._by_placebo(value, gaps), "placebo"
        else:
            found = self._over_time(gaps), "time"
        return (found[0], found[1]) if found[0] and found[0].error > 0 else None

    def _by_unit(self, value: float, gaps: np.ndarray) -> Estimate:
        """Clustered by unit. With one start and no gaps this is Welch's test on the units' changes."""
        weights = self.treated / self.treated.sum()
        weights = weights - self.untreated * self._projected(weights)
        # A period's effect is fitted to its untreated cells, whose residuals are too small by that.
        peers = self.untreated.sum(axis=0)
        left = np.where(self.treated, gaps - value, gaps * np.sqrt(peers / np.maximum(peers - 1, 1)))
        scores, changed, controls = (weights * left).sum(axis=1), self.changed.sum(), self.controls.sum()
        own, others = np.sum(scores[self.changed] ** 2) * changed / (changed - 1), np.sum(scores[~self.changed] ** 2)
        if 0 < controls < FEWEST_CLUSTERS:
            # So few say little of their own spread, which is taken to be no less than that of the changed.
            return Estimate(value, np.sqrt(own + max(others, own * changed / controls)), changed + controls - 2)
        freedom = (own + others) ** 2 / (own**2 / (changed - 1) + others**2 / max(controls - 1, 1) + 1e-300)
        return Estimate(value, np.sqrt(own + others), max(round(freedom), 1))

    def _by_placebo(self, value: float, gaps: np.ndarray) -> Estimate | None:
        """Each changed unit's dates are tried on every control, whose spread is then that of no effect."""
        shares, seen, left = (
            self.treated.sum(axis=1) / self.treated.sum(),
            self.untreated[self.controls],
            gaps[self.controls],
        )

        def mean(periods: np.ndarray) -> np.ndarray:
            cells = seen & periods
            return (left * cells).sum(axis=1) / np.where(cells.any(axis=1), cells.sum(axis=1), np.nan)

        changed = np.flatnonzero(self.changed)
        placebos = np.array([shares[k] * (mean(self.treated[k]) - mean(self.untreated[k])) for k in changed])
        placebos = placebos[:, ~np.isnan(placebos).any(axis=0)]
        if (count := placebos.shape[1]) < _FEWEST_PLACEBOS:
            return None
        variance = placebos.var(axis=1, ddof=1).sum() + placebos.sum(axis=0).var(ddof=1) / count
        return Estimate(value, np.sqrt(variance), count - 1)

    def _over_time(self, gaps: np.ndarray) -> Estimate | None:
        """With hardly any units, the gap between the two groups is one series that may have shifted."""
        starts, seen = np.unique(self.starts[self.changed]), ~np.isnan(self.y)
        periods = np.flatnonzero(seen[self.changed].any(axis=0) & seen[self.controls].any(axis=0))
        if len(starts) > 1 or not len(periods):
            return None
        own, others = (
            gaps[group][:, periods].sum(axis=0) / seen[group][:, periods].sum(axis=0)
            for group in (self.changed, self.controls)
        )
        after = periods >= starts[0]
        return mean_shift(own - others, periods, after, later_slope(periods, after))

    def pretended(self) -> "Panel":
        """The cells before the change, as if it had come halfway through them."""
        first = self.untreated.argmax(axis=1)
        starts = np.where(self.changed, np.ceil((first + self.starts) / 2), np.inf)
        y = np.where(self.untreated, self.y, np.nan)
        return Panel(y, starts)
