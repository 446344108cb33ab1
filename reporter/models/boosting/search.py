"""A small search for boosting's settings, with early stopping, inside each fold's training rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from reporter.models.boosting.booster import Booster, Setup
from reporter.models.boosting.inputs import Columns
from reporter.models.boosting.scouting import KEPT_PAIRS, MOST_VARIABLES, useful_pairs, useful_variables
from reporter.models.nesting import is_skewed, some_rows
from reporter.study.kinds import Ordinal
from reporter.study.sample import Sample

HELD_SHARE = 0.2
# The search takes long steps to be quick; the models that are kept cover the same ground in shorter ones.
SEARCH_ETA = 0.25
CHECK_EVERY, PATIENCE, MOST_SEARCH_ROUNDS = 4, 12, 240
# The loss has stopped moving when it falls by less than this share in the rounds that patience allows.
STILL = 0.002
# A second booster joins the average if its loss is within this share of the best's.
CLOSE = 0.1
MOST_ROUNDS, FEWEST_ALLOWED = 1000, 150
# Rows times variables times trees in a round: for one search, for a second booster; and times rounds, for one fit.
SEARCH_CELLS, AVERAGED_CELLS, FIT_CELLS = 1_000_000, 2_000_000, 10**10
FEWEST_SEARCH_ROWS = 2000
WATCHED_ROWS, WATCH_EVERY = 40_000, 10


class Pace(NamedTuple):
    """Steps of `eta`, unless they would take more than this share of the rounds allowed.

    On a long table the fit ends once a quarter of its rounds have lowered the loss by less than the share `still`.
    """

    eta: float
    share: float
    still: float


# A fold's model only gives a score, which shorter steps would barely move.
FINAL, IN_FOLD = Pace(0.04, 0.6, 0.0005), Pace(0.1, 0.2, 0.005)


@dataclass(frozen=True, eq=False)
class ParameterSearch:
    """For each setup, the loss on `held` rows after every CHECK_EVERY rounds from 0, of a model of `fitted` rows."""

    curves: dict[Setup, np.ndarray]
    columns: Columns
    fitted: float
    held: int

    def chosen(self, sample: Sample) -> list[Setup]:
        """The best setup, and the next if it is close and the table is small enough to gain from an average."""
        ranked = sorted(self.curves, key=lambda setup: self.curves[setup].min())
        limit = (1 + CLOSE) * self.curves[ranked[0]].min()
        count = 2 if len(sample) * _width(sample) <= AVERAGED_CELLS else 1
        return [ranked[0], *(setup for setup in ranked[1:count] if self.curves[setup].min() <= limit)]

    def rounds(self, setup: Setup) -> int:
        return CHECK_EVERY * int(self.curves[setup].argmin())


def rows_to_search(sample: Sample) -> int:
    return max(SEARCH_CELLS // max(_width(sample), 20), FEWEST_SEARCH_ROWS)


def most_rounds(sample: Sample) -> int:
    return int(np.clip(FIT_CELLS / (len(sample) * max(_width(sample), 20)), FEWEST_ALLOWED, MOST_ROUNDS))


def bins_for(rows: int, fewest: int, most: int) -> int:
    """On a small table the time goes on trying cuts rather than on counting rows, so the bins follow the rows."""
    return int(np.clip(1.5 * rows**0.5, fewest, most))


def candidates(sample: Sample, fixed: Mapping[str, Any]) -> list[Setup]:
    """Deep, on the log scale, with pairs, and shallow; all deeper on large tables. What the user has `fixed` stays so.

    Ordered classes share one score in these, and have their own trees in one more, for effects that ignore the order.
    On a small table a deep tree that may part a factor's levels in any way finds a pattern in noise.
    """
    rows, ordered = len(sample), isinstance(sample.kind, Ordinal)
    large = rows >= 10_000
    bins = bins_for(rows, 16, 256)
    base = Setup(eta=SEARCH_ETA, colsample=0.5, penalty=3.0, bins=bins, by_split=True, subsets=large, ordered=ordered)
    shallow, middle, deep = (3, 6, 8) if large else (2, 4, 5)
    setups = [
        replace(base, depth=deep, colsample=0.7),
        replace(base, depth=deep, penalty=5.0, log_scale=True),
        replace(base, depth=middle, paired=True),
        replace(base, depth=shallow, penalty=1.0, subsets=True),
        *([replace(base, depth=middle, paired=True, ordered=False)] if ordered else []),
    ]
    return list(dict.fromkeys(replace(setup, **fixed) for setup in setups))


def search(sample: Sample, setups: Sequence[Setup], in_time: bool, seed: int) -> ParameterSearch:
    """Whole units are held out: the latest, if the rows are in time order. The first setup shows what to pair."""
    distinct, unit = np.unique(sample.units, return_inverse=True)
    if len(distinct) < 2:
        unit = np.arange(len(sample))
    order = np.arange(unit.max() + 1)
    place = (order if in_time else np.random.default_rng(seed).permutation(order))[unit]
    is_held = place >= max(np.quantile(place, 1 - HELD_SHARE, method="higher"), 1)
    train, held = sample.take(np.flatnonzero(~is_held)), sample.take(np.flatnonzero(is_held))
    used = useful_variables(train, seed)
    first = Booster(train, setups[0], seed, Columns(used))
    curves = {setups[0]: _curve(first, held, np.inf)}
    columns = Columns(used, useful_pairs(train, used, first.finish().gains(len(sample.variables)), seed))
    for setup in setups[1:]:
        if not setup.log_scale or _may_multiply(sample):
            lowest = min(curve.min() for curve in curves.values())
            curves[setup] = _curve(Booster(train, setup, seed, columns), held, (1 + CLOSE) * lowest)
    return ParameterSearch(curves, columns, len(train), len(held))


def pooled(searches: Sequence[ParameterSearch], sample: Sample) -> ParameterSearch:
    """The mean of the folds' curves, and the columns that most folds kept. One that stopped keeps its last value."""
    weights, curves = [own.held for own in searches], {}
    for setup in searches[0].curves:
        if all(setup in own.curves for own in searches) and (not setup.log_scale or _may_multiply(sample)):
            each = [own.curves[setup] for own in searches]
            padded = [np.pad(curve, (0, max(map(len, each)) - len(curve)), "edge") for curve in each]
            curves[setup] = np.average(padded, axis=0, weights=weights)
    used = tuple(sorted(_most_kept([own.columns.used or () for own in searches], MOST_VARIABLES)))
    columns = Columns(used or None, _most_kept([own.columns.pairs for own in searches], KEPT_PAIRS))
    fitted = float(np.average([own.fitted for own in searches], weights=weights))
    return ParameterSearch(curves, columns, fitted, sum(weights))


def scaled_up(found: ParameterSearch, sample: Sample, pace: Pace, eta: float | None) -> list[Setup]:
    """The chosen setups for all of `sample`: eta × rounds grows with the square root of the rows.

    If that would take too many rounds, the steps get longer, though no longer than the search's. An average of two
    boosters is as steady as one with steps half as long.
    """
    chosen, most = found.chosen(sample), most_rounds(sample)

    def scaled(setup: Setup) -> Setup:
        distance = setup.eta * found.rounds(setup) * (len(sample) / found.fitted) ** 0.5
        step = max(distance / (pace.share * most), pace.eta) * len(chosen) ** 0.5
        step = eta or round(min(step, SEARCH_ETA), 3)
        return replace(setup, eta=step, rounds=int(np.clip(round(distance / step), 1, most)))

    return list(map(scaled, chosen))


def advance_while_moving(booster: Booster, rounds: int, pace: Pace, seed: int) -> None:
    """On a long table `rounds` is a far extrapolation from the search, so the loss on some training rows is watched.

    It falls at least as fast as the loss on new rows, so when it is still there is little left to gain.
    """
    if len(booster.sample) <= WATCHED_ROWS:
        booster.advance(rounds)
        return
    some = booster.sample.take(some_rows(len(booster.sample), WATCHED_ROWS, seed))
    watched, losses = booster.watch(some.x), []
    while booster.rounds < rounds:
        booster.advance(min(WATCH_EVERY, rounds - booster.rounds))
        losses.append(some.losses(booster.predict_watched(watched)).mean())
        earlier = losses[: -max(2, len(losses) // 4)]
        if earlier and earlier[-1] - losses[-1] < pace.still * losses[-1]:
            break


def _most_kept(choices: Sequence[tuple], count: int) -> tuple:
    return tuple(choice for choice, _ in Counter(chain(*choices)).most_common(count))


def _may_multiply(sample: Sample) -> bool:
    """Other kinds have a scale of their own."""
    return sample.kind.name == "quantity" and is_skewed(sample)


def _width(sample: Sample) -> int:
    return min(len(sample.variables), MOST_VARIABLES) * (len(sample.classes) if sample.task == "multiclass" else 1)


def _curve(booster: Booster, held: Sample, to_beat: float) -> np.ndarray:
    """Stops when the loss has not moved for PATIENCE rounds, and for a fifth of all rounds.

    It also stops when four more such stretches, at the present pace, would leave the loss above `to_beat`.
    """
    watched = booster.watch(held.x)
    losses = [held.losses(booster.predict_watched(watched)).mean()]
    while booster.rounds < MOST_SEARCH_ROUNDS:
        booster.advance(CHECK_EVERY)
        losses.append(held.losses(booster.predict_watched(watched)).mean())
        if earlier := losses[: -(max(PATIENCE, booster.rounds // 5) // CHECK_EVERY)]:
            fall = min(earlier) - min(losses)
            if fall <= STILL * min(losses) or min(losses) - 4 * fall > to_beat:
                break
    return np.array(losses)
