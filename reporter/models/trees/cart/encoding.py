"""Predictors as the trees see them: complete, and with each value replaced by its rank."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample

# Ranks are 16-bit. A variable with more distinct values is cut only between this many quantile bins.
EXACT_BINS = 65_536


class Ranks(NamedTuple):
    """`codes[j, i]` is row i's bin on variable j. The bin spans `low` to `high`, at position `first[j]` + code."""

    codes: np.ndarray
    first: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_factor: np.ndarray


@dataclass(frozen=True, eq=False)
class Encoded:
    """Training rows: `x` is filled, and `filling` does the same for other rows."""

    x: np.ndarray
    ranks: Ranks
    filling: Filling


def encode(sample: Sample, bins: int) -> Encoded:
    filling = learn_filling(sample)
    x = np.ascontiguousarray(filling.apply(sample.x))
    is_factor = np.array([variable.kind == "categorical" for variable in sample.variables])
    codes = np.empty(x.shape[::-1], np.uint16)
    lows, highs = [], []
    for j, variable in enumerate(filling.variables):
        if is_factor[j]:
            codes[j] = x[:, j]
            low = high = np.arange(len(variable.levels) + 1.0)
        else:
            codes[j], low, high = _rank(x[:, j], bins)
        lows.append(low)
        highs.append(high)
    first = np.cumsum([0, *map(len, lows)], dtype=np.int64)
    return Encoded(x, Ranks(codes, first, np.concatenate(lows), np.concatenate(highs), is_factor), filling)


def learn_filling(sample: Sample) -> Filling:
    """The usual filling, except that a level which training never saw stays apart, as it does in rpart.

    An ordered factor keeps its positions, and an unseen level of any other gets the position after the last.
    """
    usual = Filling.learn(sample)
    variables, fills, recodings = list(usual.variables), usual.fills.copy(), {}
    for j, recoding in usual.recodings.items():
        kept, original = usual.variables[j].levels, sample.variables[j]
        if original.kind == "ordered":
            variables[j], fills[j] = original, original.levels.index(kept[int(fills[j])])
            continue
        values = sample.x[:, j]
        seen = np.bincount(values[~np.isnan(values)].astype(np.intp), minlength=len(recoding)) > 0
        recodings[j] = np.where(seen, recoding, len(kept))
    return replace(usual, variables=tuple(variables), fills=fills, recodings=recodings)


def _rank(values: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Half the bins follow the rows and half the distinct values, so one common value cannot use them all up."""
    distinct, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= bins:
        return ranks, distinct, distinct
    position = (np.cumsum(counts) - counts) / len(values) + np.arange(len(distinct)) / len(distinct)
    opens = np.diff((position * (bins / 2)).astype(np.intp), prepend=-1) > 0
    return (np.cumsum(opens) - 1)[ranks], distinct[opens], distinct[np.roll(opens, -1)]
