"""Likelihoods of three or more classes. statsmodels' MNLogit and OrderedModel take no weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from reporter.models.linear.families.base import Likelihood, TrendScore, keeping_latest
from reporter.models.linear.predictor import Link, probabilities
from reporter.results.linear import FamilyName
from reporter.stats.descriptive import class_prior, one_hot
from reporter.stats.losses import log_loss, surprisal

# A threshold this far out leaves no probability beyond it.
_BEYOND = 40.0


@dataclass(frozen=True, eq=False)
class Multinomial(Likelihood):
    """The log odds of each class against the first: R's `nnet::multinom`."""

    @property
    def name(self) -> FamilyName:
        return "multinomial"

    @property
    def outputs(self) -> int:
        return len(self.sample.classes) - 1

    def start(self) -> np.ndarray:
        shares = class_prior(self.sample.y, self.outputs + 1, self.weights)
        return np.concatenate([self._with_intercept(odds) for odds in np.log(shares[1:] / shares[0])])

    def loss(self, parameters: np.ndarray) -> float:
        return float(self.weights @ log_loss(self.sample.y, self._fitted(parameters).T, floor=0))

    def gradient(self, parameters: np.ndarray) -> np.ndarray:
        return -(self._slopes(self._fitted(parameters)) @ self.z.T).ravel()

    # A fit ends where its variances, and the next fit, begin.
    @keeping_latest
    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fitted, terms = self._fitted(parameters)[1:], len(self.z)
        hessian = np.empty((len(parameters), len(parameters)))
        blocks = hessian.reshape(self.outputs, terms, self.outputs, terms)
        # Each block is symmetric, which halves its work when it is written as a matrix times its own transpose.
        for k, j in zip(*np.tril_indices(self.outputs), strict=True):
            root = self.z * np.sqrt(self.weights * fitted[k] * (1 - fitted[k] if j == k else fitted[j]))
            blocks[k, :, j] = blocks[j, :, k] = (1 if j == k else -1) * (root @ root.T)
        return self.gradient(parameters), hessian

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fitted = self._fitted(parameters)
        return self._slopes(fitted), self.weights * (fitted * (1 - fitted)).mean(axis=0)

    def working_by_output(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class against the first alone, after Begg and Gray (1984)."""
        fitted = self._fitted(parameters)
        seen, pairs = self._seen, self.weights / (fitted[0] + fitted[1:])
        return pairs * (seen[1:] * fitted[0] - seen[0] * fitted[1:]), pairs * fitted[0] * fitted[1:]

    def link(self, parameters: np.ndarray) -> Link:
        """It expects a score for the first class too, which is zero."""
        return Link(name="softmax")

    @cached_property
    def _seen(self) -> np.ndarray:
        return np.ascontiguousarray(one_hot(self.sample.y, self.outputs + 1).T)

    def _slopes(self, fitted: np.ndarray) -> np.ndarray:
        return self.weights * (self._seen[1:] - fitted[1:])

    @keeping_latest
    def _fitted(self, parameters: np.ndarray) -> np.ndarray:
        return probabilities(np.vstack([np.zeros(len(self.sample)), self.eta(parameters)]))


@dataclass(frozen=True, eq=False)
class ProportionalOdds(Likelihood):
    """P(y ≤ k) = expit(θₖ − η): R's `MASS::polr`. The threshold nearest the median is 0, and η has an intercept."""

    @property
    def name(self) -> FamilyName:
        return "proportional_odds"

    @cached_property
    def present(self) -> np.ndarray:
        return np.unique(self.sample.y)

    @cached_property
    def codes(self) -> np.ndarray:
        return np.searchsorted(self.present, self.sample.y)

    @cached_property
    def _marginal(self) -> np.ndarray:
        return logit(np.cumsum(class_prior(self.codes, len(self.present), self.weights))[:-1])

    @cached_property
    def anchor(self) -> int:
        return int(np.argmin(np.abs(self._marginal)))

    def start(self) -> np.ndarray:
        middle = self._marginal[self.anchor]
        return self._with_intercept(-middle, *np.delete(self._marginal, self.anchor) - middle)

    def thresholds(self, parameters: np.ndarray) -> np.ndarray:
        """Between the classes that are present."""
        return np.insert(parameters[len(self.z) :], self.anchor, 0)

    def loss(self, parameters: np.ndarray) -> float:
        upper, lower = self._limits(parameters)
        return float(self.weights @ surprisal(_between(lower, upper), floor=0))

    def derivatives(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        up, down, (both_up, mixed, both_down) = self._in_limits(parameters)
        above, below = self._thresholds_of_rows
        with_eta = above * (both_up + mixed) + below * (both_down + mixed)
        among = (above * both_up + below * mixed) @ above.T + (above * mixed + below * both_down) @ below.T
        cross = -self.z @ with_eta.T
        hessian = np.block([[(self.z * (both_up + 2 * mixed + both_down)) @ self.z.T, cross], [cross.T, among]])
        return np.r_[self.z @ (up + down), -above @ up - below @ down], hessian

    def working(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        up, down, (both_up, mixed, both_down) = self._in_limits(parameters)
        return -(up + down)[None], both_up + 2 * mixed + both_down

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        up, down, _ = self._in_limits(parameters)
        above, below = self._thresholds_of_rows
        return np.vstack([-self.z * (up + down), above * up + below * down])

    def trend_test(self, parameters: np.ndarray) -> TrendScore | None:
        """Of effects that grow or shrink from the lowest threshold to the highest, as they do if spreads differ."""
        if len(self.present) < 3:
            return None
        up, down, (both_up, mixed, both_down) = self._in_limits(parameters)
        at = np.pad(self.thresholds(parameters), 1)
        high, low = at[self.codes + 1], at[self.codes]
        with_upper, with_lower = high * both_up + low * mixed, high * mixed + low * both_down
        above, below = self._thresholds_of_rows
        shared = np.vstack([-self.z * (with_upper + with_lower), above * with_upper + below * with_lower])
        information = (self.z * (high * with_upper + low * with_lower)) @ self.z.T
        return TrendScore(self.z @ (high * up + low * down), information, self.z @ shared.T)

    def link(self, parameters: np.ndarray) -> Link:
        limits = np.r_[-_BEYOND, self.thresholds(parameters), _BEYOND]
        passed = np.searchsorted(self.present, np.arange(len(self.sample.classes) - 1), "right")
        return Link(name="cumulative_logit", cuts=np.maximum.accumulate(limits[passed]).tolist())

    @cached_property
    def _thresholds_of_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Which free threshold is above each row, and which below: thresholds × rows."""
        classes = one_hot(self.codes, len(self.present)).T
        return np.delete(classes[:-1], self.anchor, axis=0), np.delete(classes[1:], self.anchor, axis=0)

    def _limits(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        limits, eta = np.r_[-np.inf, self.thresholds(parameters), np.inf], self.eta(parameters)[0]
        return limits[self.codes + 1] - eta, limits[self.codes] - eta

    def _in_limits(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's slopes of the log likelihood in its upper and lower limit, and the loss's curvatures."""
        upper, lower = self._limits(parameters)
        inside = np.maximum(_between(lower, upper), 1e-300)
        up, down = expit(upper) * expit(-upper) / inside, -expit(lower) * expit(-lower) / inside
        curvatures = np.array([up * (up + np.tanh(upper / 2)), up * down, down * (down + np.tanh(lower / 2))])
        return self.weights * up, self.weights * down, self.weights * curvatures


def _between(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """expit(upper) − expit(lower), without cancellation in the tails."""
    return expit(upper) * expit(-lower) * -np.expm1(lower - upper)
