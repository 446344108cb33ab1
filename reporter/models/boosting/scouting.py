"""Which columns boosting should see, as judged by a few quick trees."""

from dataclasses import replace

import numpy as np

from reporter.models.boosting.booster import Booster, Setup
from reporter.models.boosting.inputs import Columns
from reporter.models.boosting.pairs import Pair, possible_pairs
from reporter.models.inference.screening import screen
from reporter.models.nesting import some_rows
from reporter.study.sample import Sample

MOST_VARIABLES, KEPT_PAIRS, MOST_ROWS = 200, 6, 5000
SCOUT = Setup(
    rounds=15, eta=0.35, depth=4, colsample=0.5, penalty=3.0, bins=32, by_split=True, paired=True, ordered=True
)


def useful_variables(sample: Sample, seed: int) -> tuple[int, ...] | None:
    """None unless the table is wide. Up to half come from the trees, which see bends; the rest by correlation."""
    if (count := len(sample.variables)) <= MOST_VARIABLES:
        return None
    split_on = _best(_gains(sample, replace(SCOUT, bins=16), Columns(), seed)[:count], MOST_VARIABLES // 2)
    others = dict.fromkeys(sorted(set(range(count)).difference(split_on)), 1)
    return tuple(sorted(split_on + screen(sample, others, MOST_VARIABLES - len(split_on))))


def useful_pairs(sample: Sample, used: tuple[int, ...] | None, gains: np.ndarray, seed: int) -> tuple[Pair, ...]:
    """The pairs with most gain in trees that are offered them all. `gains` are each variable's in an earlier model."""
    if len(offered := possible_pairs(sample, gains)) <= KEPT_PAIRS:
        return offered
    earned = _gains(sample, SCOUT, Columns(used, offered), seed)[-len(offered) :]
    return tuple(offered[k] for k in _best(earned, KEPT_PAIRS))


def _gains(sample: Sample, setup: Setup, columns: Columns, seed: int) -> np.ndarray:
    scout = Booster(sample.take(some_rows(len(sample), MOST_ROWS, seed)), setup, seed, columns)
    scout.advance(setup.rounds)
    return scout.finish().column_gains()


def _best(gains: np.ndarray, most: int) -> list[int]:
    return np.argsort(-gains, kind="stable")[: min(most, np.count_nonzero(gains))].tolist()
