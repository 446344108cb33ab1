"""One column that is the response in another form. Every function takes the rows where the column has a value."""

import numpy as np

from reporter.stats.descriptive import mid_ranks
from reporter.study.leaks.cuts import stretches, were_cut
from reporter.study.leaks.evidence import LeakEvidence
from reporter.study.leaks.rounding import fit_line, half_step, predictor_half_step, within_rounding

FEWEST_ROWS = 10
FEWEST_FOR_CURVE = 20
FEWEST_FOR_BINS = 30
# In a smaller table, a steep but honest relation often splits the classes without a single overlap.
FEWEST_FOR_THRESHOLD = 80
MOST_LEVELS = 30
# Minus the log of the chance below which a pattern is not luck, even with thousands of columns to try.
BEYOND_CHANCE = 16
CLOSE = 0.98
NEAR_COPY = 0.999


def number_for_number(x: np.ndarray, y: np.ndarray, named: bool) -> LeakEvidence | None:
    """A numeric column against a numeric response. `named` says that it is named like the response."""
    same = x == y
    r2 = correlation(x, y) ** 2
    if same.mean() >= 0.9 and np.mean(same[y != np.median(y)]) >= 0.9:
        return LeakEvidence("copy")
    rank_r2 = correlation(mid_ranks(x), mid_ranks(y)) ** 2 if _mostly_in_order(x[np.argsort(y)]) else 0.0
    if max(r2, rank_r2) > 0.6:
        line = fit_line(x[:, None], y)
        if line.r2 > 0.99 and within_rounding(line, predictor_half_step(x)[:, None], half_step(y)):
            return LeakEvidence("copy" if abs(line.weights[0] - 1) < 0.01 and _agreement(x, y) > 0.99 else "rescaled")
    # Among few rows, a straight line with a little noise often never reverses, and can pass for a smooth curve.
    telling = r2 < 0.998 or named or len(y) >= FEWEST_FOR_THRESHOLD
    if telling and _never_reverses(x, y) and (verdict := _monotone(x, y, named)):
        return verdict
    if len(y) >= FEWEST_FOR_BINS and (r2 if named else _agreement(x, y)) >= NEAR_COPY:
        return LeakEvidence("near_copy", named)
    return LeakEvidence("close", False) if max(r2, rank_r2) >= CLOSE and len(y) >= FEWEST_FOR_CURVE else None


def levels_for_number(x: np.ndarray, y: np.ndarray, named: bool) -> LeakEvidence | None:
    """A factor against a numeric response."""
    parts = stretches(y, x) if len(y) >= max(FEWEST_FOR_BINS, 3 * len(np.unique(x))) else None
    if not parts or not were_cut(parts):
        return None
    if all(part[0] == part[-1] for part in parts):
        return LeakEvidence("determines")
    # In a small table, two or three strong treatments can look just like bands, but they do not part at zero.
    is_sign = len(parts) == 2 and parts[0][0] < 0 and parts[0][-1] <= 0 <= parts[1][0]
    return LeakEvidence("binned", named or is_sign or len(parts) > 3 or len(y) >= FEWEST_FOR_THRESHOLD)


def number_for_classes(x: np.ndarray, y: np.ndarray, named: bool) -> LeakEvidence | None:
    """A numeric column against classes."""
    if len(np.unique(x)) <= len(np.unique(y)) + 1:
        return levels_for_classes(x, y, named)
    parts = stretches(x, y)
    if not parts or _total_entropy(y) < BEYOND_CHANCE:
        return None
    evident = named or len(parts) > 2 or any(len(part) >= FEWEST_ROWS and part[0] == part[-1] for part in parts)
    enough = len(y) >= (FEWEST_FOR_BINS if evident else FEWEST_FOR_THRESHOLD)
    return LeakEvidence("thresholded") if enough and were_cut(parts) else LeakEvidence("separates", False)


def levels_for_classes(x: np.ndarray, y: np.ndarray, named: bool) -> LeakEvidence | None:
    """A factor against classes: how many of the errors of always guessing the commonest class does it remove?"""
    levels, codes = np.unique(x, return_inverse=True)
    if len(levels) > max(MOST_LEVELS, y.max() + 1) or len(y) < 4 * len(levels):
        return None
    counts = np.zeros((len(levels), int(y.max()) + 1))
    np.add.at(counts, (codes, y.astype(np.intp)), 1)
    if _total_entropy(y) * (1 - len(levels) / len(y)) < BEYOND_CHANCE:
        return None
    left = (len(y) - counts.max(axis=1).sum()) / (len(y) - counts.sum(axis=0).max())
    one_each = len(levels) == np.count_nonzero(counts.sum(axis=0))
    if left == 0:
        return LeakEvidence("relabelled" if one_each else "determines")
    if left <= 0.01 * one_each or left <= 0.05 * named:
        return LeakEvidence("near_copy")
    # A coarser grouping of the classes. Nature makes those too (only birds have feathers), so the name must agree.
    if np.all(np.count_nonzero(counts, axis=0) <= 1) and _total_entropy(x) >= BEYOND_CHANCE:
        alone = counts[np.count_nonzero(counts, axis=1) == 1].argmax(axis=1)
        return LeakEvidence("grouped", named, marks=tuple(alone.tolist()))
    return LeakEvidence("close", False) if left <= 0.1 else None


def sorts_number(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether sorting by an identifier all but sorts the response."""
    return abs(correlation(mid_ranks(x), mid_ranks(y))) >= 0.95


def sorts_classes(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether sorting by an identifier gathers each class into one run."""
    changes = int(np.count_nonzero(np.diff(y[np.argsort(x, kind="stable")])))
    by_chance = len(y) * (1 - np.sum((np.bincount(y.astype(np.intp)) / len(y)) ** 2))
    return _total_entropy(y) >= BEYOND_CHANCE and changes <= max(len(np.unique(y)) - 1, 0.05 * by_chance)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r, and 0 where either is constant."""
    x, y = x - x.mean(), y - y.mean()
    scale = np.sqrt(x @ x) * np.sqrt(y @ y)
    return float(x @ y / scale) if scale > 0 else 0.0


def _agreement(x: np.ndarray, y: np.ndarray) -> float:
    """The R² of the column itself as the prediction."""
    return float(1 - np.mean((x - y) ** 2) / y.var())


def _total_entropy(y: np.ndarray) -> float:
    """Minus the log of the chance of guessing every row's class: rows times entropy."""
    counts = np.unique(y, return_counts=True)[1]
    return float(-counts @ np.log(counts / len(y)))


def _mostly_in_order(x: np.ndarray) -> bool:
    """A quick screen on rows sorted by the response: do its two halves differ in one direction, pair by pair?"""
    half = len(x) // 2
    signs = np.sign(x[-half:] - x[:half])
    return bool(abs(signs.sum()) >= 0.7 * np.count_nonzero(signs))


def _never_reverses(x: np.ndarray, y: np.ndarray) -> bool:
    signed = x if correlation(x, y) > 0 else -x
    order = np.argsort(y)
    starts = np.flatnonzero(np.diff(y[order], prepend=-np.inf))
    lowest, highest = np.minimum.reduceat(signed[order], starts), np.maximum.reduceat(signed[order], starts)
    return bool(np.all(highest[:-1] <= lowest[1:]))


def _monotone(x: np.ndarray, y: np.ndarray, named: bool) -> LeakEvidence | None:
    """A relation without a single reversal may still be honest, when the noise is smaller than the gaps in x."""
    x_count, y_count = len(np.unique(x)), len(np.unique(y))
    if len(y) >= max(FEWEST_FOR_BINS, 4 * min(x_count, y_count)):
        parts = stretches(y, x) if x_count <= y_count else stretches(x, y)
        if parts and were_cut(parts) and _total_entropy(x if x_count <= y_count else y) >= BEYOND_CHANCE:
            if x_count < y_count:
                return levels_for_number(x, y, named)
            return LeakEvidence("recoded" if x_count == y_count else "thresholded")
    if min(x_count, y_count) < FEWEST_FOR_CURVE:
        return None
    order = np.lexsort((x, y))
    rows = order[np.flatnonzero(np.diff(y[order], prepend=-np.inf))]
    rows = rows[np.flatnonzero(np.diff(x[rows], prepend=np.inf))]
    if len(rows) < FEWEST_FOR_CURVE:
        return None
    if _is_smooth(x[rows], y[rows], half_step(x)[rows], half_step(y)[rows]):
        return LeakEvidence("recoded")
    # Ranks, and numbers handed out after sorting, keep the order of the response and nothing of its spacing.
    slopes = np.abs(np.diff(y[rows]) / np.diff(x[rows]))
    erratic = np.median(np.abs(np.diff(np.log(slopes)))) > 0.6
    return LeakEvidence("ranked") if erratic and len(rows) >= FEWEST_FOR_BINS else None


def _is_smooth(x: np.ndarray, y: np.ndarray, x_steps: np.ndarray, y_steps: np.ndarray) -> bool:
    """A formula's fourth divided differences keep their sign for long stretches; noise flips them beyond rounding."""
    slopes = np.abs(np.diff(y) / np.diff(x))
    doubt = y_steps + x_steps * np.maximum(np.append(slopes, 0), np.append(0, slopes))
    for order in range(1, 5):
        width = x[order:] - x[:-order]
        y, doubt = np.diff(y) / width, (doubt[1:] + doubt[:-1]) / np.abs(width)
    signs = np.sign(y[np.abs(y) > doubt])
    return bool(np.count_nonzero(np.diff(signs)) <= max(4, 0.02 * len(y)))
