"""Telling an exact relation between rounded numbers from a close one between noisy numbers."""

from dataclasses import dataclass

import numpy as np

SINGLE_PRECISION = 1e-6
GROSS = 5
MOST_GROSS_MISSES = 0.1
MOST_NEAR_MISSES = 0.005


def half_step(values: np.ndarray) -> np.ndarray:
    """How far rounding may have moved each value, judged by the decimals and significant digits that all share."""
    size = np.abs(values)
    probe = np.unique(size[size > 0][:300])
    step = SINGLE_PRECISION * size
    if decimals := _coarsest(probe, 10.0 ** np.arange(3, -9, -1)):
        # Tables joined from two sources mix precisions: by chance only a tenth of the values would end in a zero.
        shorter = np.abs(size / decimals / 10 - np.round(size / decimals / 10)) < 1e-5
        mixed = decimals < 1 and len(probe) >= 30 and shorter.mean() > 0.35
        step = np.maximum(step, np.where(shorter & mixed, 10 * decimals, decimals))
    if digits := _coarsest(probe / _magnitude(probe), 10.0 ** np.arange(-2, -7, -1)):
        step = np.maximum(step, digits * _magnitude(np.where(size > 0, size, 1e-300)))
    return np.maximum(step / 2, 1e-12 * probe.max(initial=1e-100))


def predictor_half_step(values: np.ndarray) -> np.ndarray:
    """As `half_step`, but a column that spans few steps holds counts, ratings or settings, which are exact."""
    step = half_step(values)
    return step if np.ptp(values) > 50 * np.median(step) else np.minimum(step, SINGLE_PRECISION * np.abs(values))


def _magnitude(size: np.ndarray) -> np.ndarray:
    return 10 ** np.floor(np.log10(size))


def _coarsest(values: np.ndarray, steps: np.ndarray) -> float:
    multiples = values[:, None] / steps
    whole = (np.abs(multiples - np.round(multiples)) < 1e-5 * np.minimum(multiples, 1)).all(axis=0)
    return float(steps[whole.argmax()]) if whole.any() else 0.0


@dataclass(frozen=True, eq=False)
class Line:
    """A least-squares fit. `r2` and `t` (each weight over its standard error) leave out the gross misses."""

    weights: np.ndarray
    residuals: np.ndarray
    r2: float
    t: np.ndarray


def fit_line(x: np.ndarray, y: np.ndarray) -> Line:
    """Least squares, refitted without the worst rows while a few stand far out, so that typing errors hide nothing."""
    spread = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    design = np.column_stack([np.ones(len(y)), (x - x.mean(axis=0)) / spread])
    kept = np.ones(len(y), bool)
    for _ in range(6):
        rows = design[kept]
        inverse = np.linalg.pinv(rows.T @ rows, rcond=1e-13, hermitian=True)
        weights = inverse @ (rows.T @ y[kept])
        weights += inverse @ (rows.T @ (y[kept] - rows @ weights))  # wins back the digits that the Gram matrix loses
        residuals = y - design @ weights
        size = np.abs(residuals)
        ordinary = size <= 2 * np.quantile(size, 1 - MOST_GROSS_MISSES) + 1e-9 * y.std()
        if np.array_equal(ordinary, kept):
            break
        kept = ordinary
    variance = max(float(np.mean(residuals[kept] ** 2)), 1e-16 * y.var(), 1e-300)
    r2 = 1 - variance / y[kept].var() if np.ptp(y[kept]) > 0 else 0.0
    errors = np.sqrt(variance * np.maximum(np.diag(inverse), 1e-300))
    return Line(weights[1:] / spread, residuals, r2, (weights / errors)[1:])


def within_rounding(line: Line, x_steps: np.ndarray, y_steps: np.ndarray) -> bool:
    """Whether rounding alone explains the residuals.

    The response's rounding is always allowed for. A predictor's is allowed for only if the residuals are as large as
    that rounding would make them (a variance of h²/3 for a half step h): otherwise any small noise would pass beside a
    predictor in whole numbers.
    """
    rows, terms = x_steps.shape
    slack = 1 + 3 * np.sqrt((terms + 1) / rows)
    moves = x_steps * np.abs(line.weights)
    moves = np.column_stack([y_steps, moves[:, np.argsort(moves.mean(axis=0))]])
    bounds, variances = np.cumsum(moves, axis=1), np.cumsum(moves**2, axis=1) / 3
    size = np.abs(line.residuals)
    for rounded in range(terms + 1):
        bound = slack * bounds[:, rounded] + np.median(bounds[:, rounded]) * (slack - 1)
        gross = size > GROSS * bound
        near = (size > bound) & ~gross
        if gross.mean() > MOST_GROSS_MISSES or near.mean() > MOST_NEAR_MISSES:
            continue
        ratio = np.mean(size[~gross] ** 2 / variances[~gross, rounded])
        if ratio < 1.1 + 4 / np.sqrt(rows) and (rounded == 0 or ratio > 0.9 - 3 / np.sqrt(rows)):
            return True
    return False
