"""Where a row goes when a split meets a level that it never saw: rpart's surrogate splits."""

from typing import NamedTuple

import numpy as np

from reporter.models.trees.cart.encoding import Encoded
from reporter.models.trees.cart.growth import Grown

MAX_SURROGATES = 5
FIRST, UNDECIDED, SECOND = -1, 0, 1


class Surrogate(NamedTuple):
    """`sides` gives the child for each level of a factor or, with a `cut`, for values below it and from it."""

    variable: int
    sides: np.ndarray
    cut: float | None = None

    def point(self, values: np.ndarray) -> np.ndarray:
        return self.sides[(values if self.cut is None else values >= self.cut).astype(np.intp)]


def learn_surrogates(grown: Grown, encoded: Encoded) -> dict[int, list[Surrogate]]:
    """For each split on a factor that lacks some level: the split itself, then the splits that best imitate it."""
    ranks, by_node = encoded.ranks, {}
    for at in np.flatnonzero(grown.is_split & ranks.is_factor[grown.nodes["variable"]]).tolist():
        j, rows = int(grown.nodes["variable"][at]), grown.rows_in(at)
        second = np.arange(len(rows)) >= len(grown.rows_in(grown.nodes["child"][at]))
        _, own = _imitate(encoded, j, rows, second)
        if own.sides[encoded.filling.recodings[j]].all():
            continue
        majority = max(second.sum(), (~second).sum())
        others = [_imitate(encoded, other, rows, second) for other in range(len(ranks.codes)) if other != j]
        useful = sorted((pair for pair in others if pair[0] > majority), key=lambda pair: -pair[0])
        by_node[at] = [own, *(surrogate for _, surrogate in useful[:MAX_SURROGATES])]
    return by_node


def follow(surrogates: list[Surrogate], x: np.ndarray, by_majority: np.ndarray) -> np.ndarray:
    """Whether each row goes to the second child, by the first surrogate that knows."""
    sides = np.where(by_majority, SECOND, FIRST)
    for surrogate in reversed(surrogates):
        pointed = surrogate.point(x[:, surrogate.variable])
        sides = np.where(pointed == UNDECIDED, sides, pointed)
    return sides == SECOND


def _imitate(encoded: Encoded, j: int, rows: np.ndarray, second: np.ndarray) -> tuple[int, Surrogate]:
    """The split on variable j that sends the most rows the way `second` says, and how many that is."""
    ranks = encoded.ranks
    start, bins = ranks.first[j], ranks.first[j + 1] - ranks.first[j]
    firsts, seconds = np.bincount(ranks.codes[j, rows] + bins * second, minlength=2 * bins).reshape(2, bins)
    if ranks.is_factor[j]:
        default = FIRST if firsts.sum() > seconds.sum() else SECOND
        sides = np.where(firsts == seconds, default * (firsts > 0), np.sign(seconds - firsts))
        return int(np.maximum(firsts, seconds).sum()), Surrogate(j, sides)
    seen = np.flatnonzero(firsts + seconds)
    below = np.cumsum((firsts + seconds)[seen])
    alike = np.cumsum((firsts - seconds)[seen]) + seconds.sum()
    # A cut must leave two rows on each side.
    agreement = np.maximum(alike, len(rows) - alike) * (below >= 2) * (len(rows) - below >= 2)
    best = int(np.argmax(agreement))
    cut = (ranks.high[start + seen[best]] + ranks.low[start + seen[min(best + 1, len(seen) - 1)]]) / 2
    sides = np.array([FIRST, SECOND] if alike[best] == agreement[best] else [SECOND, FIRST])
    return int(agreement[best]), Surrogate(j, sides, cut)
