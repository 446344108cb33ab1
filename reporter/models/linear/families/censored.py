"""Likelihoods of responses that some rows only bound: durations, and amounts below a detection limit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from reporter.models.linear.families.base import Likelihood, TrendScore
from reporter.models.linear.families.glm import FURTHEST_MEAN
from reporter.models.linear.predictor import Link
from reporter.results.linear import FamilyName
from reporter.stats.survival import ProportionalHazards, kaplan_meier
from reporter.study.kinds import Duration


@dataclass(frozen=True, eq=False)
class CensoredLogNormal(Likelihood):
    """log y is normal around η, and the last parameter is log σ: R's `survreg(Surv(type = "left"), "lognormal")`."""

    @property
    def name(self) -> FamilyName:
        return "censored_lognormal"

    @cached_property
    def _logs(self) -> tuple[np.ndarray, np.ndarray]:
        """The logs of the values or limits, and which are limits. A zero lies below the smallest other value."""
        recorded, censored = self.sample.observations().as_recorded
        return np.log(np.maximum(recorded, recorded[recorded > 0].min())), censored | (recorded <= 0)

    def start(self) -> np.ndarray:
        logs, below = self._logs
        guesses = logs - below * np.log(2)
        return self._with_intercept(guesses.mean(), np.log(np.std(guesses - self.offset) + 1e-3))

    def loss(self, parameters: np.ndarray) -> float:
        (logs, below), t = self._logs, self._standardised(parameters)
        exact = (t * t + np.log(2 * np.pi)) / 2 + parameters[-1] + logs
        return float(self.weights @ np.where(below, -log_ndtr(t), exact))

    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        t, slope, curvature = self._in_standardised(parameters)
        sigma, scores = np.exp(parameters[-1]), self.scores(parameters)
        cross = self.z @ (curvature * t - slope) / sigma
        among = (self.z * curvature) @ self.z.T / sigma**2
        hessian = np.block([[among, cross[:, None]], [cross, (curvature * t - slope) @ t]])
        return -scores.sum(axis=1), hessian

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, slope, curvature = self._in_standardised(parameters)
        return -slope[None] / np.exp(parameters[-1]), curvature / np.exp(2 * parameters[-1])

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        t, slope, _ = self._in_standardised(parameters)
        return np.vstack([super().scores(parameters), -slope * t - self.weights * ~self._logs[1]])

    def link(self, parameters: np.ndarray) -> Link:
        """The mean of a log-normal is exp(η + σ²/2)."""
        lift = min(np.exp(2 * parameters[-1]) / 2, 50)
        return Link(name="log", scale=np.exp(lift), ceiling=self._logs[0].max() + np.log(FURTHEST_MEAN) - lift)

    def _standardised(self, parameters: np.ndarray) -> np.ndarray:
        return (self._logs[0] - self.eta(parameters)[0]) / np.exp(parameters[-1])

    def _in_standardised(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The standardised residual t, with the slope of the log likelihood and the curvature of the loss in it."""
        t, below = self._standardised(parameters), self._logs[1]
        mills = np.exp(-t * t / 2 - log_ndtr(t)) / np.sqrt(2 * np.pi)
        return t, self.weights * np.where(below, mills, -t), self.weights * np.where(below, mills * (mills + t), 1)


class Events(NamedTuple):
    """The rows with an event, in time order. `first` and `last` are the range of events that tie with each."""

    rows: np.ndarray
    times: np.ndarray
    first: np.ndarray
    last: np.ndarray


@dataclass(frozen=True, eq=False)
class Cox(Likelihood):
    """The partial likelihood with Efron's ties: R's `survival::coxph`. It says nothing of the intercept, which stays 0.

    statsmodels' PHReg takes no weights, and its residuals ignore ties and take time in the square of the rows.
    """

    separable = False

    @property
    def name(self) -> FamilyName:
        return "cox"

    @cached_property
    def _times(self) -> np.ndarray:
        return self.sample.observations().as_recorded[0]

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self._times, kind="stable")

    @cached_property
    def ended(self) -> np.ndarray:
        return ~self.sample.observations().as_recorded[1]

    @cached_property
    def events(self) -> Events:
        rows = self._order[self.ended[self._order]]
        times = self._times[rows]
        return Events(rows, times, np.searchsorted(times, times), np.searchsorted(times, times, "right"))

    @cached_property
    def _gone(self) -> np.ndarray:
        """Efron's share of the tied rows that has left the risk set by each event."""
        _, _, first, last = self.events
        return (np.arange(len(first)) - first) / (last - first)

    @cached_property
    def _event_weights(self) -> np.ndarray:
        return self._tied_mean(self.weights[self.events.rows])

    def start(self) -> np.ndarray:
        return np.zeros(len(self.z))

    def loss(self, parameters: np.ndarray) -> float:
        eta, rows = self._centred(parameters), self.events.rows
        return float(
            self._event_weights @ np.log(self._at_risk(self.weights * np.exp(eta))) - self.weights[rows] @ eta[rows]
        )

    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (residuals,), expected = self.working(parameters)
        gradient, hessian = -self.z @ residuals, self._spread(parameters, 1)
        gradient[0] = hessian[0] = hessian[:, 0] = 0
        hessian[0, 0] = max(expected.sum(), 1)
        return gradient, hessian

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The martingale residuals, and the expected numbers of events."""
        risk = self.weights * np.exp(self._centred(parameters))
        expected = risk * self._lived_through(self._event_weights / self._at_risk(risk))
        return (self.weights * self.ended - expected)[None], expected

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        """R's score residuals, weighted."""
        risk, means, rows = self.weights * np.exp(self._centred(parameters)), self._means(parameters), self.events.rows
        scores = super().scores(parameters) + risk * self._lived_through(
            means * self._event_weights / self._at_risk(risk)
        )
        scores[:, rows] -= self.weights[rows] * self._tied_mean(means)
        return scores

    def trend_test(self, parameters: np.ndarray) -> TrendScore | None:
        """Of effects that change over time, on the Kaplan–Meier scale: R's `cox.zph`."""
        rows, times, *_ = self.events
        at = 1 - kaplan_meier(self._times, self.ended, self.weights, self.sample.entry).at(times, before=True)
        schoenfeld = self.weights[rows] * (self.z[:, rows] - self._tied_mean(self._means(parameters)))
        return TrendScore(schoenfeld @ at, self._spread(parameters, at**2), self._spread(parameters, at))

    def link(self, parameters: np.ndarray) -> Link:
        kind, eta = self.sample.kind, self.eta(parameters)[0]
        assert isinstance(kind, Duration)
        hazards = ProportionalHazards.breslow(
            self._times, self.ended, eta, self.weights, kind.horizon, self.sample.entry
        )
        return Link(name="hazard", hazards=hazards)

    def _centred(self, parameters: np.ndarray) -> np.ndarray:
        eta = self.eta(parameters)[0]
        return np.maximum(eta - eta.max(), -300)

    def _spread(self, parameters: np.ndarray, by_event: np.ndarray | float) -> np.ndarray:
        """The sum over events of the terms' covariance among the rows at risk, each times `by_event`."""
        risk, means = self.weights * np.exp(self._centred(parameters)), self._means(parameters)
        counts = self._event_weights * by_event
        expected = risk * self._lived_through(counts / self._at_risk(risk))
        return (self.z * expected) @ self.z.T - (means * counts) @ means.T

    def _means(self, parameters: np.ndarray) -> np.ndarray:
        risk = self.weights * np.exp(self._centred(parameters))
        return self._at_risk(self.z * risk) / self._at_risk(risk)

    @cached_property
    def _ties(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.unique(self.events.first, return_inverse=True, return_counts=True)

    @cached_property
    def _positions(self) -> tuple[np.ndarray, np.ndarray]:
        """For each event the number of earlier rows, and for each row the number of events up to its time."""
        times = self.events.times
        return np.searchsorted(self._times[self._order], times), np.searchsorted(times, self._times, "right")

    @cached_property
    def _entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """The rows from the last to enter; how many are yet to enter at each event; and the events before each row."""
        if (entry := self.sample.entry) is None:
            return None
        order, times = np.argsort(-entry, kind="stable"), self.events.times
        return order, np.searchsorted(-entry[order], -times, "right"), np.searchsorted(times, entry, "right")

    def _tied_mean(self, by_event: np.ndarray) -> np.ndarray:
        starts, tie, sizes = self._ties
        return (np.add.reduceat(by_event, starts, axis=-1) / sizes).take(tie, -1) if len(starts) else by_event

    def _at_risk(self, by_row: np.ndarray) -> np.ndarray:
        """The sum over the rows at risk of each event."""
        rows, _, first, last = self.events
        # Unlike an index, `take` keeps each term contiguous.
        from_last = np.cumsum(by_row.take(self._order[::-1], -1), axis=-1)
        remaining = from_last.take(len(self._order) - 1 - self._positions[0], -1)
        remaining -= self._tied_mean(by_row.take(rows, -1)) * (self._gone * (last - first))
        if self._entries:
            order, waiting, _ = self._entries
            remaining -= np.cumsum(np.insert(by_row.take(order, -1), 0, 0, axis=-1), axis=-1).take(waiting, -1)
        return remaining

    def _lived_through(self, by_event: np.ndarray) -> np.ndarray:
        """The sum over the events of which each row was at risk."""
        rows, _, first, last = self.events
        running = np.cumsum(np.insert(by_event, 0, 0, axis=-1), axis=-1)
        total = running.take(self._positions[1], -1)
        if self._entries:
            total -= running.take(self._entries[2], -1)
        total[..., rows] -= self._tied_mean(by_event * self._gone) * (last - first)
        return total
