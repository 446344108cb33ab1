"""A small search for boosting's settings, with early stopping, inside each fold's training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.models.boosting.booster import Booster, Setup
from reporter.models.nesting import is_skewed
from reporter.study.sample import Sample

HELD_SHARE = 0.2
# The search takes long steps to be quick; the model that is kept covers the same ground in short ones.
SEARCH_ETA, FINAL_ETA = 0.15, 0.04
CHECK_EVERY, PATIENCE, MOST_SEARCH_ROUNDS = 4, 16, 400
MOST_ROUNDS, FEWEST_ALLOWED = 1000, 150
# Rows times variables times trees in a round, for one search; and that times rounds, for one fit.
SEARCH_CELLS, FIT_CELLS = 1_000_000, 10**10
FEWEST_SEARCH_ROWS = 2000


@dataclass(frozen=True, eq=False)
class ParameterSearch:
    """For each setup, the loss on `held` rows after every CHECK_EVERY rounds from 0, of a model of `fitted` rows."""

    curves: dict[Setup, np.ndarray]
    fitted: float
    held: int

    def best(self) -> Setup:
        return min(self.curves, key=lambda setup: self.curves[setup].min())

    def rounds(self, setup: Setup) -> int:
        return CHECK_EVERY * int(self.curves[setup].argmin())


def rows_to_search(sample: Sample) -> int:
    return max(SEARCH_CELLS // max(_width(sample), 20), FEWEST_SEARCH_ROWS)


def most_rounds(sample: Sample) -> int:
    return int(np.clip(FIT_CELLS / (len(sample) * max(_width(sample), 20)), FEWEST_ALLOWED, MOST_ROUNDS))


def candidates(rows: int, variables: int, fixed: Mapping[str, Any]) -> list[Setup]:
    """Shallow to deep, deeper on larger tables, and last on the log scale. What the user has `fixed` stays so."""
    base = Setup(eta=SEARCH_ETA, bins=256 if variables <= 200 else 64, by_split=True, subsets=True)
    shallow, middle, deep = (2, 4, 6) if rows < 10_000 else (3, 6, 9)
    share = min(1, 200 / variables) ** 0.5
    setups = [
        replace(base, depth=shallow, colsample=0.5 * share),
        replace(base, depth=middle, colsample=0.5 * share, penalty=3.0),
        replace(base, depth=deep, colsample=0.8 * share, penalty=3.0),
        replace(base, depth=middle + 1, colsample=0.5 * share, penalty=5.0, log_scale=True),
    ]
    return list(dict.fromkeys(replace(setup, **fixed) for setup in setups))


def search(sample: Sample, setups: Sequence[Setup], in_time: bool, seed: int) -> ParameterSearch:
    """Whole units are held out: the latest, if the rows are in time order."""
    distinct, unit = np.unique(sample.units, return_inverse=True)
    if len(distinct) < 2:
        unit = np.arange(len(sample))
    order = np.arange(unit.max() + 1)
    place = (order if in_time else np.random.default_rng(seed).permutation(order))[unit]
    is_held = place >= max(np.quantile(place, 1 - HELD_SHARE, method="higher"), 1)
    train, held = sample.take(np.flatnonzero(~is_held)), sample.take(np.flatnonzero(is_held))
    suited = [setup for setup in setups if not setup.log_scale or _may_multiply(sample)]
    return ParameterSearch({setup: _curve(train, held, setup, seed) for setup in suited}, len(train), len(held))


def pooled(searches: Sequence[ParameterSearch], sample: Sample) -> ParameterSearch:
    """The mean of the folds' curves. One that stopped early keeps its last value."""
    weights, curves = [own.held for own in searches], {}
    for setup in searches[0].curves:
        if all(setup in own.curves for own in searches) and (not setup.log_scale or _may_multiply(sample)):
            each = [own.curves[setup] for own in searches]
            padded = [np.pad(curve, (0, max(map(len, each)) - len(curve)), "edge") for curve in each]
            curves[setup] = np.average(padded, axis=0, weights=weights)
    return ParameterSearch(curves, float(np.average([own.fitted for own in searches], weights=weights)), sum(weights))


def scaled_up(found: ParameterSearch, sample: Sample, eta: float | None) -> Setup:
    """The best setup for all of `sample`: eta × rounds grows with the square root of the rows.

    If that would take too many rounds, the steps get longer, though no longer than the search's.
    """
    setup = found.best()
    distance = setup.eta * found.rounds(setup) * (len(sample) / found.fitted) ** 0.5
    most = most_rounds(sample)
    eta = eta or round(float(np.clip(distance / most, FINAL_ETA, SEARCH_ETA)), 3)
    return replace(setup, eta=eta, rounds=int(np.clip(round(distance / eta), 1, most)))


def _may_multiply(sample: Sample) -> bool:
    """Other kinds have a scale of their own."""
    return sample.kind.name == "quantity" and is_skewed(sample)


def _width(sample: Sample) -> int:
    return len(sample.variables) * sample.kind.columns(sample.y[:1]).shape[1]


def _curve(train: Sample, held: Sample, setup: Setup, seed: int) -> np.ndarray:
    """Stops when the best so far is PATIENCE rounds, and a fifth of all rounds, behind."""
    booster = Booster(train, setup, seed)
    watched = booster.watch(held.x)
    losses = [held.losses(booster.predict_watched(watched)).mean()]
    while booster.rounds < MOST_SEARCH_ROUNDS:
        booster.advance(CHECK_EVERY)
        losses.append(held.losses(booster.predict_watched(watched)).mean())
        if booster.rounds - CHECK_EVERY * np.argmin(losses) >= max(PATIENCE, booster.rounds / 5):
            break
    return np.array(losses)
