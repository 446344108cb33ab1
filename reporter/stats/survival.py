"""Right-censored times. `event` is false where the time is only a lower bound.

With `entry`, a row is at risk only after that time: left truncation, as in R's `Surv(entry, time, event)`.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

# A curve that is stored or saved is read at this many even steps, so that it holds no one's own time.
STEPS = 100
_LOG_RISKS = np.linspace(-12, 12, 961)
_MOST_PAIRED = 50_000
# While rows are still to enter, a tiny risk set must not decide the whole curve (Lai and Ying, 1991), nor any end it.
_FEWEST_AT_RISK = 5
_LEAST_KEPT = 0.05


@dataclass(frozen=True, eq=False)
class Curve:
    """The share that lasts beyond each distinct time, with the weight at risk and the events at that time."""

    times: np.ndarray
    survival: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray

    def at(self, times: np.ndarray | float, before: bool = False) -> np.ndarray:
        return np.append(1, self.survival)[np.searchsorted(self.times, times, "left" if before else "right")]

    @property
    def median(self) -> float:
        """NaN if more than half outlast the data. As in R's survfit, the middle of a stretch at exactly one half."""
        reached, passed = self.times[self.survival <= 0.5 + 1e-9], self.times[self.survival < 0.5 - 1e-9]
        return float((reached[0] + (passed if len(passed) else self.times[-1:])[0]) / 2) if len(reached) else np.nan

    def areas(self, horizon: float) -> np.ndarray:
        """The area under the curve up to the horizon: from 0, and then from each time."""
        widths = np.diff(np.minimum(self.times, horizon), prepend=0, append=horizon)
        return np.cumsum((widths * np.append(1, self.survival))[::-1])[::-1]

    def restricted_mean(self, horizon: float) -> float:
        return float(self.areas(horizon)[0])


@dataclass(frozen=True, eq=False)
class RiskSets:
    """The rows at risk at each distinct time. A row is so from position `first` in `times` to position `last`."""

    times: np.ndarray
    first: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, time: np.ndarray, entry: np.ndarray | None = None) -> "RiskSets":
        times, last = np.unique(time, return_inverse=True)
        return cls(times, 0 * last if entry is None else np.searchsorted(times, entry, "right"), last)

    def totals(self, by_row: np.ndarray | None) -> np.ndarray:
        """For each time, the sum over the rows at risk."""
        leaving, entering = (np.bincount(at, by_row, len(self.times) + 1) for at in (self.last + 1, self.first))
        return np.cumsum((leaving - entering)[::-1])[::-1][1:]

    def accumulated(self, by_time: np.ndarray) -> np.ndarray:
        """For each row, the sum over the times at which it was at risk."""
        running = np.append(0, np.cumsum(by_time))
        return running[self.last + 1] - running[self.first]

    def hazard(self, events: np.ndarray, risks: np.ndarray | None = None) -> np.ndarray:
        """The steps of Nelson and Aalen's cumulative hazard or, given the rows' relative `risks`, of Breslow's."""
        return np.bincount(self.last, events) / np.maximum(self.totals(risks), 1e-300)


def kaplan_meier(
    time: np.ndarray, event: np.ndarray, weights: np.ndarray | None = None, entry: np.ndarray | None = None
) -> Curve:
    """R's survfit. statsmodels' version lacks the censored times' risk sets, which pseudo-values need."""
    sets = RiskSets.of(time, entry)
    at_risk, events = sets.totals(weights), np.bincount(sets.last, event if weights is None else event * weights)
    filling = np.arange(len(events)) < sets.first.max()
    events[filling & (sets.totals(None) < _FEWEST_AT_RISK)] = 0
    return Curve(sets.times, np.cumprod(np.maximum(1 - events / at_risk, _LEAST_KEPT * filling)), at_risk, events)


def aalen_johansen(
    time: np.ndarray,
    event: np.ndarray,
    competing: np.ndarray,
    weights: np.ndarray | None = None,
    entry: np.ndarray | None = None,
) -> Curve:
    """One less the cumulative incidence of the event, where a `competing` one rules it out: R's multi-state survfit."""
    own, either = (kaplan_meier(time, ended, weights, entry) for ended in (event, event | competing))
    return replace(own, survival=1 - np.cumsum(either.at(own.times, before=True) * own.events / own.at_risk))


def cumulative_hazard(time: np.ndarray, event: np.ndarray, entry: np.ndarray | None = None) -> np.ndarray:
    """Nelson and Aalen's estimate over each row's own time at risk: the events that it was expected to have."""
    sets = RiskSets.of(time, entry)
    return sets.accumulated(sets.hazard(event))


def pseudo_values(
    time: np.ndarray,
    event: np.ndarray,
    horizon: float,
    weights: np.ndarray | None = None,
    entry: np.ndarray | None = None,
) -> np.ndarray:
    """Each row's part in the restricted mean, by the infinitesimal jackknife, as R's survival::pseudo.

    Without censoring this is min(time, horizon). With it, the mean over any group estimates its restricted mean.
    """
    curve, sets = kaplan_meier(time, event, weights, entry), RiskSets.of(time, entry)
    areas, left = curve.areas(horizon), curve.at_risk - curve.events
    pull = np.divide(areas[1:], left, out=np.zeros(len(left)), where=(left > 1e-9 * curve.at_risk) & (curve.events > 0))
    total = len(time) if weights is None else weights.sum()
    return areas[0] - total * (event * pull[sets.last] - sets.accumulated(pull * curve.events / curve.at_risk))


@dataclass(frozen=True)
class ProportionalHazards:
    """The curves exp(−H(t) e^(r − centre)) for log risks r. `cumulative` is H in the middle of each of STEPS steps."""

    cumulative: tuple[float, ...]
    horizon: float
    centre: float = 0

    @classmethod
    def breslow(
        cls,
        time: np.ndarray,
        event: np.ndarray,
        log_risk: np.ndarray,
        weights: np.ndarray | None,
        horizon: float,
        entry: np.ndarray | None = None,
    ) -> "ProportionalHazards":
        """Breslow's baseline hazard, as R's basehaz with ties = "breslow"."""
        centre, weights = float(np.median(log_risk)), np.ones(len(time)) if weights is None else weights
        sets, risks = RiskSets.of(time, entry), weights * np.exp(np.clip(log_risk - centre, *_LOG_RISKS[[0, -1]]))
        hazard = np.append(0, np.cumsum(sets.hazard(weights * event, risks)))
        return cls(tuple(hazard[np.searchsorted(sets.times, midpoints(horizon), "right")].tolist()), horizon, centre)

    @cached_property
    def _means(self) -> np.ndarray:
        return self.horizon * np.exp(-np.outer(np.exp(_LOG_RISKS), self.cumulative)).mean(axis=1)

    def restricted_mean(self, log_risk: np.ndarray) -> np.ndarray:
        return np.interp(log_risk - self.centre, _LOG_RISKS, self._means)

    def risk(self, restricted_mean: np.ndarray) -> np.ndarray:
        """The multiple of the hazard whose curve has this restricted mean."""
        return np.exp(np.interp(-restricted_mean, -self._means, _LOG_RISKS))

    def quantile(self, restricted_mean: np.ndarray, share: float) -> np.ndarray:
        """The time by which that curve has lost this share, or the horizon if it never does."""
        steps = np.searchsorted(self.cumulative, -np.log1p(-share) / self.risk(restricted_mean))
        return self.horizon * steps / STEPS


def midpoints(horizon: float) -> np.ndarray:
    return horizon * (np.arange(STEPS) + 0.5) / STEPS


def concordance(
    time: np.ndarray,
    event: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray | None = None,
    entry: np.ndarray | None = None,
) -> float:
    """Harrell's C, as R's concordance: among pairs whose order is known, the share that `predicted` puts in order."""
    thinned = slice(None, None, -(-len(time) // _MOST_PAIRED))
    weights = np.ones(len(time)) if weights is None else weights
    time, event, predicted, weights = time[thinned], event[thinned], predicted[thinned], weights[thinned]
    # A row that is censored at the time of another's event outlasted it.
    sets = RiskSets.of(time, None if entry is None else entry[thinned])
    order = 2 * sets.last + ~event
    # A row that had yet to enter was not there to be compared.
    ends = [(1, order)] + [(-1, np.maximum(2 * sets.first - 1, 0))] * (entry is not None)
    ranks, span = np.unique(predicted, return_inverse=True)[1], 2 * len(time) + 2

    def outlasting(groups: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> float:
        """The weight of the pairs within a group in which a `later` row outlasts an `earlier` one."""
        total, limits = 0.0, ((groups * span + order + 1)[earlier], (groups[earlier] + 1) * span)
        for sign, end in ends:
            keys = (groups * span + end)[later]
            sorter = np.argsort(keys)
            start, stop = np.append(0, np.cumsum(weights[later][sorter]))[np.searchsorted(keys[sorter], limits)]
            total += sign * float(weights[earlier] @ (stop - start))
        return total

    everyone = np.ones(len(time), bool)
    pairs, tied = outlasting(0 * ranks, event, everyone), outlasting(ranks, event, everyone)
    # Two ranks first differ at one bit, so counting by bit takes n log² n steps and not n².
    bits = [(ranks >> (bit + 1), (ranks >> bit) % 2 == 1) for bit in range(int(ranks.max()).bit_length())]
    right = sum(outlasting(groups, event & ~high, high) for groups, high in bits)
    return (right + tied / 2) / pairs if pairs else np.nan
