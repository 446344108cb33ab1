"""The regression's terms averaged over real groups, and their differences on the response's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from reporter.models.inference.estimates import Wald
from reporter.models.inference.regression import Regression, Scenario
from reporter.models.inference.terms import Key
from reporter.models.linear.families.choice import family_of
from reporter.results.base import Interval
from reporter.study.follow_up import time_at_risk
from reporter.study.transforms import SCALES

_MOST_POINTS = 1000
_SMEARED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class GroupContrasts:
    """For the terms under each of `keys`, their mean in each group, and contrasts of those means.

    `codes` numbers the group of each of the study's rows, with −1 for none. Of ordered classes, `classes` are those
    whose share is measured.
    """

    fit: Regression
    keys: tuple[Key, ...]
    codes: np.ndarray
    classes: Sequence[int] | None = None
    _gaps: dict[tuple[int, int, int, bool], Wald] = field(default_factory=dict)

    @cached_property
    def _sizes(self) -> np.ndarray:
        """What each row counts for in an observed figure: its weight, exposure or time at risk."""
        sample = self.fit.study.sample
        weights = np.broadcast_to(1.0, len(sample)) if sample.row_weights is None else sample.row_weights
        return weights * time_at_risk(sample) if family_of(sample) == "cox" else weights

    @cached_property
    def bases(self) -> list[np.ndarray]:
        return [self._mean_basis(key) for key in self.keys]

    @cached_property
    def parts(self) -> np.ndarray:
        """Each group's part in the linear predictor: groups × outputs."""
        return np.sum([b @ self.fit.coefficients(key).T for key, b in zip(self.keys, self.bases, strict=True)], axis=0)

    @cached_property
    def effects(self) -> np.ndarray:
        """A column for each of the observed figures, which rises and falls with its like-for-like version."""
        if self.fit.outputs == 1:
            return self.parts
        logits = np.column_stack([np.zeros(len(self.parts)), self.parts - self.parts.mean(axis=0)])
        return softmax(logits + np.log(self.fit.study.sample.prior()), axis=1)

    def outputs(self, output: int) -> np.ndarray:
        """Weights on the regression's outputs. One class of many is held against the rest, by their shares."""
        if self.fit.outputs == 1:
            return np.ones(1)
        shares = self.fit.study.sample.prior()
        return np.where(np.arange(len(shares)) == output, 1, -shares / (1 - shares[output]))[1:]

    def scenario(self, group: int) -> Scenario:
        return {key: basis[group] for key, basis in zip(self.keys, self.bases, strict=True)}

    def compare(self, scenarios: Sequence[Scenario], weights: ArrayLike, output: int, linked: bool) -> Wald:
        """For one of the observed figures, on the scale of the link or on its own."""
        classes = self.classes or ([output] if self.fit.outputs > 1 else None)
        return self.fit.compare(scenarios, weights, classes, self.outputs(output) if linked else None)

    def contrast(self, a: int, b: int, output: int, linked: bool = True) -> Wald:
        """B less A."""
        if (asked := (a, b, output, linked)) not in self._gaps:
            self._gaps[asked] = self.compare([self.scenario(a), self.scenario(b)], [-1, 1], output, linked)
        return self._gaps[asked]

    def difference(self, a: int, b: int, output: int) -> Interval | None:
        """B less A on the scale of the observed figures, over all rows as they are in the other columns."""
        study = self.fit.study
        if study.sample.censored is not None:
            return None
        if study.response.transform:
            start, found = self.parts[a, 0], self.contrast(a, b, output)
            return interval(self._untransformed(start + limits(found)) - self._untransformed(np.array([start])))
        found = self.contrast(a, b, output, linked=study.sample.kind.link == "identity")
        widest = np.ptp(study.sample.kind.range)
        return interval(limits(found, -widest, widest))

    def levels(self, groups: list[int], output: int) -> list[Interval | None]:
        """What each group's figure would be, were it like all rows in the other columns."""
        sample, key, basis = self.fit.study.sample, self.keys[0], self.bases[0]
        if len(self.keys) > 1 or family_of(sample) == "censored_lognormal" or not groups:
            return [None] * len(groups)
        sizes = np.bincount(self.codes + 1, self._sizes)[1:]
        centre = np.average(np.nan_to_num(basis), axis=0, weights=sizes)
        if family_of(sample) == "cox":
            events = np.sum(~sample.observations().as_recorded[1] * (1 if sample.weights is None else sample.weights))
            found = events / self._sizes.sum() * _exp(limits(self.fit.contrast(key, basis[groups] - centre)))
        elif self.fit.study.response.transform:
            middle = self.fit.coefficients(key)[0] @ centre
            found = self._untransformed(middle + limits(self.fit.contrast(key, basis[groups] - centre)))
        else:
            scenarios = [self.scenario(group) for group in groups]
            found = limits(self.compare(scenarios, np.eye(len(groups)), output, False), *sample.kind.range)
            if sample.y.min() >= 0:
                # The mean of a quantity that is never negative is not so either.
                found[1] = np.maximum(found[1], np.minimum(found[0], 0))
        return [interval(column) for column in found.T]

    def _untransformed(self, parts: np.ndarray) -> np.ndarray:
        """The mean response if every row had this part in place of its own: Duan's smearing."""
        study = self.fit.study
        rows = slice(None, None, len(study.sample) // _SMEARED_ROWS + 1)
        own = sum(self.fit.basis(k, self.fit.columns[k][rows]) @ self.fit.coefficients(k)[0] for k in self.keys)
        rest = SCALES[study.response.transform or "log"].back(parts[..., None] + study.sample.y[rows] - own)
        return np.average(rest, axis=-1, weights=self._sizes[rows])

    def _mean_basis(self, key: Key) -> np.ndarray:
        """From each distinct value once, or from fine steps where there are very many."""
        inside = self.codes >= 0
        points, members = np.unique(self.fit.columns[key][inside], return_inverse=True)
        if len(points) > _MOST_POINTS:
            known = np.count_nonzero(~np.isnan(points))
            steps = np.where(np.isnan(points), _MOST_POINTS, np.arange(len(points)) * _MOST_POINTS // known)
            steps = np.unique(steps, return_inverse=True)[1]
            points, members = np.bincount(steps, points) / np.bincount(steps), steps[members]
        cells = self.codes[inside].astype(np.intp) * len(points) + members
        weights = np.bincount(cells, self._sizes[inside], (self.codes.max() + 1) * len(points))
        weights = weights.reshape(-1, len(points))
        basis = self.fit.basis(key, points)
        means = weights @ np.nan_to_num(basis) / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        # A level that no fitted row has leaves its own group unknown, and no other.
        return np.where((weights @ np.isnan(basis).any(axis=1) > 0)[:, None], np.nan, means)


def limits(wald: Wald, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
    """The estimates and their lower and upper 95% limits, as three rows.

    For a figure that lies above `low`, or between it and `high`, the interval is even on the log or logit scale.
    """
    reach = np.array([[0], [-1], [1]]) * wald.margin
    if np.isinf(low):
        return wald.estimate + reach
    above, below = np.maximum([wald.estimate - low, high - wald.estimate], 1e-150)
    if np.isinf(high):
        return low + above * _exp(reach / above)
    return low + (high - low) * expit(np.log(above / below) + reach / above + reach / below)


def interval(found: np.ndarray) -> Interval | None:
    estimate, lower, upper = found.ravel()
    return Interval(estimate=estimate, lower=lower, upper=upper) if np.isfinite(found).all() else None


def ratio(contrast: Wald) -> Interval | None:
    return interval(_exp(limits(contrast)))


def _exp(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.exp(values)
