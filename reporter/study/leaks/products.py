"""A column that is nearly the response times or over another, as turnover is sales × a typical price.

On the log scale that is log y = log a ± log b + c, with powers of 1, not fitted. An honest law can have the same
form, but it seldom has a constant of 1 as well.
"""

from collections.abc import Sequence

import numpy as np

from reporter.study.leaks.evidence import LeakEvidence
from reporter.study.leaks.rounding import fit_line
from reporter.study.roles import kinship

FEWEST_ROWS = 30
PROPOSAL_ROWS = 300
PROPOSALS = 3
# The variance that the pair may leave, as a share of that of log y, and of what the better of the two leaves alone.
LEFT_OF_RESPONSE = 0.1
LEFT_OF_ONE = 0.4
LARGEST_NOISE = 0.3
LEAST_SPREAD = 0.08
POWER_TOLERANCE = 0.2
# Changes of unit, and how far a total may stand from a count times a median or a list price.
CONSTANTS = np.log([12, 52, 60, 365, *10.0 ** np.arange(10)])
CONSTANT_TOLERANCE = np.log([1.05] * 4 + [1.35] * 10)


def find_near_product(
    x: np.ndarray, y: np.ndarray, columns: Sequence[str], response: str
) -> tuple[list[int], LeakEvidence] | None:
    """The positions of the leaking columns of `x`: the numerator of a ratio, or the factor that is named as derived.

    Failing names, a share was worked out from the response. Where nothing tells which factor was, both leak.
    """
    rows = y > 0
    if (y < 0).any() or rows.sum() < max(FEWEST_ROWS, 0.3 * len(y)) or len(np.unique(y)) < 8:
        return None
    usable = np.flatnonzero(~(x < 0).any(axis=0) & ((x[rows] > 0).mean(axis=0) >= 0.5))
    if len(usable) < 2:
        return None
    logs, target = np.log(np.where(x > 0, x, np.nan)[rows][:, usable]), np.log(y[rows])
    # Over a narrow range a ratio is just a difference, such as the one between two neighbours in a spectrum.
    if target.std() < LEAST_SPREAD:
        return None
    for a, b, sign in _proposals(logs[:PROPOSAL_ROWS], target[:PROPOSAL_ROWS]):
        first, second = columns[usable[a]], columns[usable[b]]
        constant = _constant(logs[:, [a, b]] * [1, sign], target)
        if constant is None or kinship.is_earlier(first, response) or kinship.is_earlier(second, response):
            continue
        derived = [name for name in (first, second) if kinship.named_like(name, response)]
        certain = bool(derived) or bool((np.abs(abs(constant) - CONSTANTS) <= CONSTANT_TOLERANCE).any())
        derived = [first] if sign < 0 else derived or [name for name in (first, second) if kinship.names_a_rate(name)]
        derived = derived or [columns[j] for j in usable[[a, b]] if np.nanmax(x[:, j]) <= 1]
        if len(derived) != 1:
            return sorted(usable[[a, b]].tolist()), LeakEvidence("near_product", certain)
        kind, other = "times" if sign < 0 else "over", second if derived == [first] else first
        return [columns.index(derived[0])], LeakEvidence(kind, certain, {"with": [other]})
    return None


def _proposals(logs: np.ndarray, target: np.ndarray) -> list[tuple[int, int, int]]:
    """The pairs that leave least of the target, each over the rows where both have a value."""
    known = np.isfinite(logs).astype(np.float32)
    centred = np.nan_to_num(logs - np.nansum(logs, axis=0) / np.maximum(known.sum(axis=0), 1)).astype(np.float32)
    rest = (target - target.mean()).astype(np.float32)[:, None] * known - centred
    rows = np.maximum(known.T @ known, 1)
    squares, cross = ((rest**2).T @ known + known.T @ centred**2) / rows, rest.T @ centred / rows
    first, second = rest.T @ known / rows, known.T @ centred / rows
    left = np.stack([squares - 2 * sign * cross - (first - sign * second) ** 2 for sign in (1, -1)])
    alone = np.minimum(squares.max(), (rest**2).sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    close = left < np.minimum(2 * LEFT_OF_RESPONSE * target.var(), 1.5 * LEFT_OF_ONE * alone[:, None])
    close &= (rows >= min(FEWEST_ROWS, len(target) // 2)) & ~np.eye(len(rows), dtype=bool)
    # A product is the same in either order.
    close[0] &= np.tri(len(rows), dtype=bool).T
    best = np.argwhere(close)[np.argsort(left[close])[:PROPOSALS]]
    return [(a, b, -1 if ratio else 1) for ratio, a, b in best.tolist()]


def _constant(terms: np.ndarray, target: np.ndarray) -> float | None:
    """The c of target ≈ sum of two terms + c, if that is close and needs both."""
    complete = np.isfinite(terms).all(axis=1)
    terms, target = terms[complete], target[complete]
    if len(target) < FEWEST_ROWS or min(len(np.unique(term)) for term in terms.T) < 3:
        return None
    left = target - terms.sum(axis=1)
    alone = min(fit_line(terms[:, [j]], target).residuals.var() for j in (0, 1))
    close = left.var() <= min(LEFT_OF_RESPONSE * target.var(), LEFT_OF_ONE * alone, LARGEST_NOISE**2)
    plain = np.abs(fit_line(terms, target).weights - 1).max() <= POWER_TOLERANCE
    return float(np.median(left)) if close and plain else None
