"""Right-censored times. `event` is false where the time is only a lower bound."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# A curve that is stored or saved is read at this many even steps, so that it holds no one's own time.
STEPS = 100
_LOG_RISKS = np.linspace(-12, 12, 961)
_MOST_PAIRED = 50_000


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


def kaplan_meier(time: np.ndarray, event: np.ndarray, weights: np.ndarray | None = None) -> Curve:
    """R's survfit. statsmodels' version lacks the censored times' risk sets, which pseudo-values need."""
    times, codes = np.unique(time, return_inverse=True)
    at_risk = np.cumsum(np.bincount(codes, weights)[::-1])[::-1]
    events = np.bincount(codes, event if weights is None else event * weights)
    return Curve(times, np.cumprod(np.maximum(1 - events / at_risk, 0)), at_risk, events)


def cumulative_hazard(time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Nelson and Aalen's estimate at each row's own time: the events that it was expected to have."""
    curve = kaplan_meier(time, event)
    return np.cumsum(curve.events / curve.at_risk)[np.searchsorted(curve.times, time)]


def pseudo_values(time: np.ndarray, event: np.ndarray, horizon: float, weights: np.ndarray | None = None) -> np.ndarray:
    """Each row's part in the restricted mean, by the infinitesimal jackknife, as R's survival::pseudo.

    Without censoring this is min(time, horizon). With it, the mean over any group estimates its restricted mean.
    """
    curve = kaplan_meier(time, event, weights)
    areas, left = curve.areas(horizon), curve.at_risk - curve.events
    pull = np.divide(areas[1:], left, out=np.zeros(len(left)), where=left > 1e-9 * curve.at_risk)
    own = np.searchsorted(curve.times, time)
    return areas[0] - curve.at_risk[0] * (event * pull[own] - np.cumsum(pull * curve.events / curve.at_risk)[own])


@dataclass(frozen=True)
class ProportionalHazards:
    """The curves exp(−H(t) e^(r − centre)) for log risks r. `cumulative` is H in the middle of each of STEPS steps."""

    cumulative: tuple[float, ...]
    horizon: float
    centre: float = 0

    @classmethod
    def breslow(
        cls, time: np.ndarray, event: np.ndarray, log_risk: np.ndarray, weights: np.ndarray | None, horizon: float
    ) -> "ProportionalHazards":
        """Breslow's baseline hazard, as R's basehaz with ties = "breslow"."""
        centre, weights = float(np.median(log_risk)), np.ones(len(time)) if weights is None else weights
        times, codes = np.unique(time, return_inverse=True)
        risks = np.bincount(codes, weights * np.exp(np.clip(log_risk - centre, *_LOG_RISKS[[0, -1]])))
        hazard = np.append(0, np.cumsum(np.bincount(codes, weights * event) / np.cumsum(risks[::-1])[::-1]))
        return cls(tuple(hazard[np.searchsorted(times, midpoints(horizon), "right")].tolist()), horizon, centre)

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


def concordance(time: np.ndarray, event: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Harrell's C, as R's concordance: among pairs whose order is known, the share that `predicted` puts in order."""
    thinned = slice(None, None, -(-len(time) // _MOST_PAIRED))
    weights = np.ones(len(time)) if weights is None else weights
    time, event, predicted, weights = time[thinned], event[thinned], predicted[thinned], weights[thinned]
    # A row that is censored at the time of another's event outlasted it.
    order = 2 * np.unique(time, return_inverse=True)[1] + ~event
    ranks, span = np.unique(predicted, return_inverse=True)[1], 2 * len(time) + 2

    def outlasting(groups: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> float:
        """The weight of the pairs within a group in which a `later` row outlasts an `earlier` one."""
        keys = groups * span + order
        sorter = np.argsort(keys[later])
        ordered, totals = keys[later][sorter], np.append(0, np.cumsum(weights[later][sorter]))
        start, stop = (np.searchsorted(ordered, at[earlier]) for at in (keys + 1, (groups + 1) * span))
        return float(weights[earlier] @ (totals[stop] - totals[start]))

    everyone = np.ones(len(time), bool)
    pairs, tied = outlasting(0 * ranks, event, everyone), outlasting(ranks, event, everyone)
    # Two ranks first differ at one bit, so counting by bit takes n log² n steps and not n².
    bits = [(ranks >> (bit + 1), (ranks >> bit) % 2 == 1) for bit in range(int(ranks.max()).bit_length())]
    right = sum(outlasting(groups, event & ~high, high) for groups, high in bits)
    return (right + tied / 2) / pairs if pairs else np.nan
