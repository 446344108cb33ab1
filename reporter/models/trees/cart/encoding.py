"""Predictors as the trees see them: complete, and with each value replaced by its rank."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reporter.models.compiling import compiled
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample, by_variable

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
    """The ranks of the training rows, once `filling` has completed them as it will other rows."""

    ranks: Ranks
    filling: Filling


def encode(sample: Sample, bins: int) -> Encoded:
    filling = learn_filling(sample)
    is_factor = np.array([variable.kind == "categorical" for variable in sample.variables])
    codes = np.empty(sample.x.shape[::-1], np.uint16)
    lows, highs = [], []
    for j, given in enumerate(values for _, block in by_variable(sample.x) for values in block):
        values = filling.apply_to(j, given)
        if is_factor[j]:
            codes[j] = values
            low = high = np.arange(len(filling.variables[j].levels) + 1.0)
        else:
            low, high = _rank(values, np.sort(values), bins, codes[j])
        lows.append(low)
        highs.append(high)
    first = np.cumsum([0, *map(len, lows)], dtype=np.int64)
    return Encoded(Ranks(codes, first, np.concatenate(lows), np.concatenate(highs), is_factor), filling)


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


@compiled(nogil=True)
def _rank(values: np.ndarray, ordered: np.ndarray, bins: int, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Puts each value's bin in `codes`, and returns the bins' ends.

    Half the bins follow the rows and half the distinct values, so one common value cannot use them all up.
    """
    rows, distinct = len(ordered), 1
    for i in range(1, rows):
        distinct += ordered[i] != ordered[i - 1]
    low, high = np.empty(min(distinct, bins)), np.empty(min(distinct, bins))
    count, seen, last = 0, 0, -1
    for i in range(rows):
        if i == 0 or ordered[i] != ordered[i - 1]:
            slot = seen if distinct <= bins else int((i / rows + seen / distinct) * (bins / 2))
            if slot > last:
                low[count], count, last = ordered[i], count + 1, slot
            seen += 1
        high[count - 1] = ordered[i]
    # A bisection of many values in step, by a mask and not a branch, which the processor would guess wrongly.
    found = np.empty(512, np.uint64)
    for start in range(0, rows, len(found)):
        some, span = values[start : start + len(found)], count
        found[:] = 0
        while span > 1:
            half = np.uint64(span >> 1)
            for i in range(len(some)):
                found[i] += half & -np.uint64(low[found[i] + half] <= some[i])
            span -= span >> 1
        for i in range(len(some)):
            codes[start + i] = found[i]
    return low[:count], high[:count]
