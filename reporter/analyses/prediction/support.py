"""Where the calculator's rows lie, told without any row, so that it can refuse a case that is like none of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from reporter.results.calculator import CalculatorInput, Support
from reporter.stats.rounding import significant

MOST_CENTRES, FEWEST_ROWS = 200, 5
# Another level is as far away as this many standard deviations of a number.
LEVEL_DISTANCE = 2.0
# Keeps two inputs that are all but the same from dividing by nothing.
RIDGE = 0.01
# A case may lie this much further from a centre than all but this share of the rows do.
# benchmarks/calculator.py measures what that refuses.
MARGIN, FURTHEST = 1.25, 0.01


def learn_support(values: np.ndarray, inputs: Sequence[CalculatorInput], min_count: int) -> Support | None:
    """Microaggregation: rows are halved into groups of `min_count` or more, and only each group's centre is kept.

    `values` has a column for each input, with positions for levels and no gaps. Distance is Mahalanobis's among the
    numbers, so that a case is far when it breaks a relation between them, though each value is ordinary.
    """
    least = max(min_count, FEWEST_ROWS, len(values) // MOST_CENTRES)
    if len(inputs) < 2 or len(values) < 2 * least:
        return None
    numbers = [k for k, own in enumerate(inputs) if not own.levels]
    whitening = np.zeros((len(numbers), len(inputs)))
    if numbers:
        spread = np.where((sd := values[:, numbers].std(axis=0)) > 0, sd, 1)
        scaled = (values[:, numbers] - values[:, numbers].mean(axis=0)) / spread
        root = np.linalg.cholesky(scaled.T @ scaled / len(scaled) + RIDGE * np.eye(len(numbers)))
        whitening[:, numbers] = np.linalg.inv(root) / spread
    dummies = [values[:, [k]] == np.arange(len(own.levels)) for k, own in enumerate(inputs) if own.levels]
    points = np.hstack([values @ whitening.T, *(LEVEL_DISTANCE * own for own in dummies)])
    centres = [
        [_centre(values[rows, k], own) for k, own in enumerate(inputs)]
        for rows in _groups(points, np.arange(len(values)), least)
    ]
    support = Support(
        centres=np.unique(centres, axis=0).tolist(),
        whitening=whitening.tolist(),
        level_distance=LEVEL_DISTANCE,
        reach=0,
    )
    nearest = distances(support, inputs, values).min(axis=1)
    return support.model_copy(update={"reach": max(MARGIN * float(np.quantile(nearest, 1 - FURTHEST)), 1.0)})


def distances(support: Support, inputs: Sequence[CalculatorInput], values: np.ndarray) -> np.ndarray:
    """From each case to each centre."""
    centres = np.array(support.centres)
    squares = np.zeros((len(values), len(centres)))
    for weights in np.array(support.whitening):
        squares += np.subtract.outer(values @ weights, centres @ weights) ** 2
    for k, own in enumerate(inputs):
        if own.levels:
            squares += support.level_distance**2 * np.not_equal.outer(values[:, k], centres[:, k])
    return np.sqrt(squares)


def _groups(points: np.ndarray, rows: np.ndarray, least: int) -> Iterator[np.ndarray]:
    """Split at the mean of the widest coordinate, or as near to it as leaves `least` rows on each side."""
    waiting = [rows]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * least or not (spread := points[rows].var(axis=0)).any():
            yield rows
            continue
        along = points[rows, spread.argmax()]
        cut = np.clip(np.count_nonzero(along < along.mean()), least, len(rows) - least)
        waiting += np.split(rows[np.argsort(along, kind="stable")], [cut])


def _centre(values: np.ndarray, own: CalculatorInput) -> float:
    if own.levels:
        return int(np.bincount(values.astype(np.intp)).argmax())
    return on_slider(values.mean(), own)


def on_slider(value: float, own: CalculatorInput) -> float:
    return float(np.clip(significant(np.round(value / own.step) * own.step, 12), own.grid[0], own.grid[-1]))
