"""The simplest broken line that describes a course: segmented regression, with segments that may be held level."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

# Each segment slopes or is level. A step is a slope between two levels.
_PATTERNS = (
    (True,),
    (True, False),
    (False, True),
    (True, True),
    (False, True, False),
    (True, True, False),
    (False, True, True),
    (True, False, True),
    (True, True, True),
)
_MOST_KNOTS = 100
# The first and last segments cover this share of the points, so that a few odd ones at an end make no shape.
_END_SHARE = 1 / 12
# Detail under this share of the variation is not worth words, and each slope or knot must cut the rest by this share.
_DETAIL, _PRICE = 0.05, 0.08
# The level for a straight line, and the share of it for each shape whose knots were searched for. benchmarks/claims.py
# measures how often noise passes.
STRAIGHT_LEVEL, _BENT_SHARE = 0.02, 1 / 40
# A line that accounts for this share is what any reader sees, however alike its neighbouring residuals are.
EVIDENT = 0.5
# An end rests if it has this share of the points, and a slope under this share of the whole line's, at this level.
_REST_SHARE, _REST_SLOPE, _REST_LEVEL = 0.2, 0.25, 0.001


@dataclass(frozen=True, eq=False)
class BrokenLine:
    """`knots` are positions among the points, from the first to the last. Each segment between two `slopes` or not.

    `share` is its R², and `persistence` the autocorrelation of its residuals at lag 1.
    """

    knots: tuple[int, ...]
    slopes: tuple[bool, ...]
    fitted: np.ndarray
    share: float
    persistence: float

    @property
    def parameters(self) -> int:
        return sum(self.slopes) + len(self.knots) - 2

    @property
    def cost(self) -> float:
        return float(np.log(1 - self.share + _DETAIL)) + _PRICE * self.parameters


def broken_line(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, shortest: int = 2, level: float = STRAIGHT_LEVEL, most: int = 3
) -> BrokenLine | None:
    """Of up to `most` segments, of which the outer ones span `shortest` steps. None if the points only scatter.

    A shape must beat both a constant and the simpler shapes by more than noise would, a straight line at `level`. That
    keeps noise from getting one. A random walk mostly does: this describes, and tests no trend.
    """
    if len(y) < 3 or not np.ptp(y):
        return None
    x, weights = (x - x[0]) / np.ptp(x), weights / weights.sum()
    shortest = max(shortest, round(_END_SHARE * len(y)))
    inner = np.unique(np.linspace(shortest, len(y) - 1 - shortest, _MOST_KNOTS).round()).astype(int)
    places = np.r_[0, inner if 2 * shortest < len(y) else inner[:0], len(y) - 1]
    hinges = np.maximum(x - x[places, None], 0)
    chosen, resting = None, None
    for pattern in _PATTERNS:
        found = _best(pattern, places, hinges, y, weights) if len(pattern) <= min(most, len(places) - 1) else None
        if not found or not _stands_out(found, y, level * (_BENT_SHARE if len(pattern) > 1 else 1)):
            continue
        if resting is not None and pattern[resting]:
            continue
        if not chosen or (found.cost < chosen.cost and _improves(found, chosen)):
            chosen = found
        elif _rests(found, chosen, x, y):
            chosen, resting = found, -1 if pattern[0] else 0
    return chosen


def _best(
    slopes: tuple[bool, ...], places: np.ndarray, hinges: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> BrokenLine:
    """By least squares at every choice of knots. A sloping segment's term is the difference of two hinges."""
    centred, mean = hinges - (hinges @ weights)[:, None], weights @ y
    products, moments = (centred * weights) @ centred.T, centred @ (weights * (y - mean))
    last = len(places) - 1
    knots = np.array([(0, *inner, last) for inner in combinations(range(1, last), len(slopes) - 1)])
    a, b = knots[:, :-1][:, list(slopes)], knots[:, 1:][:, list(slopes)]
    crossed = products[a[..., None], a[:, None]] + products[b[..., None], b[:, None]]
    crossed -= products[a[..., None], b[:, None]] + products[b[..., None], a[:, None]]
    right = moments[a] - moments[b]
    coefficients = np.linalg.solve(crossed + 1e-13 * np.eye(a.shape[1]), right[..., None])[..., 0]
    at = int((coefficients * right).sum(axis=1).argmax())
    fitted = mean + coefficients[at] @ (centred[a[at]] - centred[b[at]])
    left = (y - fitted) * np.sqrt(weights)
    share = 1 - left @ left / (weights @ (y - mean) ** 2)
    persistence = left[1:] @ left[:-1] / (left @ left or 1)
    return BrokenLine(tuple(places[knots[at]].tolist()), slopes, fitted, float(share), float(persistence))


def _p_value(gained: float, left: float, terms: int, df: float) -> float:
    return float(fdtrc(terms, df, max(gained, 0) / terms / max(left / df, 1e-12))) if df >= 1 else 1


def _stands_out(line: BrokenLine, y: np.ndarray, level: float) -> bool:
    """A faint shape is held to the points' effective number (Bartlett's), and no shape may rest on a few wild ones."""
    alike = max(line.persistence, 0) * (line.share < EVIDENT)
    df = len(y) * (1 - alike) / (1 + alike) - 1 - line.parameters
    low, high = np.sort(y)[[len(y) // 10, -1 - len(y) // 10]]
    tamed = np.clip(y, low - (high - low) / 4, high + (high - low) / 4)
    share = min(line.share, np.corrcoef(tamed, line.fitted)[0, 1] ** 2) if np.ptp(tamed) and line.share > 1e-9 else 0
    return _p_value(share, 1 - share, line.parameters, df) < level


def _improves(line: BrokenLine, simpler: BrokenLine) -> bool:
    terms, df = line.parameters - simpler.parameters, len(line.fitted) - 1 - line.parameters
    return terms < 1 or _p_value(line.share - simpler.share, 1 - line.share, terms, df) < STRAIGHT_LEVEL


def _rests(line: BrokenLine, simpler: BrokenLine, x: np.ndarray, y: np.ndarray) -> bool:
    """Whether a straight line misses the level end of a single move.

    A quiet end adds little to R², so it is judged by its own noise.
    """
    moves = np.diff(line.fitted[list(line.knots)])[list(line.slopes)]
    one_move = line.slopes.count(False) == 1 and line.slopes[0] != line.slopes[-1] and moves.min() * moves.max() > 0
    if len(simpler.knots) > 2 or not one_move or line.share <= simpler.share:
        return False
    at = line.slopes.index(False)
    x, y = (own[line.knots[at] : line.knots[at + 1] + 1] for own in (x, y))
    if len(y) < max(4, _REST_SHARE * len(line.fitted)):
        return False
    x, y, whole = x - x.mean(), y - y.mean(), simpler.fitted[-1] - simpler.fitted[0]
    slope = x @ y / (x @ x)
    left = y - slope * x
    alike = max(left[1:] @ left[:-1] / (left @ left or 1), 0)
    df = len(y) * (1 - alike) / (1 + alike) - 2
    missed = _p_value((slope - whole) ** 2 * (x @ x), left @ left, 1, df) < _REST_LEVEL
    return bool(missed and abs(slope) < _REST_SLOPE * abs(whole))
