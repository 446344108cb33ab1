"""Whether groups are stretches of one measurement, and whether someone cut them or nature did."""

from itertools import pairwise

import numpy as np

NEIGHBOURS = 10
MOST_TIED = 0.05


def stretches(values: np.ndarray, groups: np.ndarray) -> list[np.ndarray] | None:
    """Each group's sorted values, lowest group first, or None if groups overlap by more than a shared end point."""
    order = np.lexsort((values, groups))
    parts = np.split(values[order], np.flatnonzero(np.diff(groups[order])) + 1)
    parts.sort(key=lambda part: (part[0], part[-1]))
    if len(parts) < 2 or any(low[-1] > high[0] for low, high in pairwise(parts)):
        return None
    shared = [high[0] for low, high in pairwise(parts) if low[-1] == high[0]]
    return parts if np.isin(values, shared).mean() <= min(0.5, MOST_TIED * len(parts)) else None


def were_cut(parts: list[np.ndarray]) -> bool:
    """Whether most borders run through the thick of the data. Natural clusters thin out before they meet."""
    step = float(np.diff(np.unique(np.concatenate(parts))).min())
    borders = [(low, high) for low, high in pairwise(parts) if min(len(low), len(high)) >= 3]
    return sum(_is_sharp(low, high, step) for low, high in borders) > 0.6 * len(borders)


def _is_sharp(low: np.ndarray, high: np.ndarray, step: float) -> bool:
    """Rows lie about as close together at the border as inside the looser group, or one group is a single value."""
    if low[0] == low[-1] or high[0] == high[-1]:
        return True
    smaller = min(len(low), len(high))
    k = min(NEIGHBOURS, max(2, smaller // 2))
    span, gap = high[k - 1] - low[-k], high[0] - low[-1]
    at_border = (span - step) / (2 * k - 1)
    inside = max((part[3 * len(part) // 4] - part[len(part) // 4]) / (len(part) / 2) for part in (low, high))
    # The more rows, the further apart clusters must be never to overlap, and the deeper the valley between them.
    return bool(at_border <= max(1.6, smaller / 50) * inside + 1e-9 * step and gap - step <= (0.4 + 1 / k) * span)
