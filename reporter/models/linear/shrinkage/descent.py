"""Coordinate descent for penalised least squares (Friedman, Hastie and Tibshirani 2010).

Term 0 is the intercept, which is never penalised. The penalty is Σ l1ⱼ|bⱼ| + l2 Σ bⱼ²/2.
"""

import numpy as np

from reporter.models.compiling import compiled

# glmnet's rules for ending a path: not before this many steps, then on saturation or on too small a gain.
FEWEST_STEPS = 5
SATURATED = 0.999

kernel = compiled(nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


@kernel
def descend(
    columns: np.ndarray,
    state: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    b: np.ndarray,
    l1: np.ndarray,
    l2: float,
    order: np.ndarray,
    tolerance: float,
    sweeps: int,
) -> float:
    """Minimises a penalised quadratic in place, and returns the fall in its sum of squares.

    With no `weights`, `columns` is the Gram matrix and `state` the gradient. Otherwise they are the terms and the
    weighted residuals, which suits many terms. `order` lists the terms that have ever moved, padded with −1: these
    are cycled until they settle, and then one sweep over all terms looks for more.
    """
    entered = np.zeros(len(b), np.bool_)
    count = 0
    while count < len(b) and order[count] >= 0:
        entered[order[count]] = True
        count += 1
    by_rows, everything, gain = len(weights) > 0, count == 0, 0.0
    for _ in range(sweeps):
        largest = 0.0
        for position in range(len(b) if everything else count):
            j = position if everything else order[position]
            if diagonal[j] <= 0:
                continue
            column = columns[j]
            gradient = 0.0 if by_rows else state[j]
            for i in range(len(weights)):
                gradient += column[i] * state[i]
            free = gradient + diagonal[j] * b[j]
            new = np.copysign(max(abs(free) - l1[j], 0.0), free) / (diagonal[j] + (l2 if j else 0.0))
            step = new - b[j]
            if step == 0:
                continue
            if not entered[j]:
                entered[j], order[count] = True, j
                count += 1
            b[j] = new
            gain += step * (2 * gradient - step * diagonal[j])
            largest = max(largest, diagonal[j] * step * step)
            for i in range(len(weights)):
                state[i] -= step * weights[i] * column[i]
            for i in range(0 if by_rows else len(state)):
                state[i] -= step * column[i]
        if largest < tolerance and everything:
            break
        everything = largest < tolerance
    return gain


@kernel
def overfits(criterion: np.ndarray, step: int) -> bool:
    """Whether an information criterion, per row, has stayed well above its lowest value for three steps."""
    lowest = 0
    for earlier in range(step + 1):
        if criterion[earlier] < criterion[lowest]:
            lowest = earlier
    return step - lowest >= 3 and criterion[step] > criterion[lowest] + 0.03


@kernel
def gaussian_path(
    columns: np.ndarray,
    state: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    b: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    tolerance: float,
    least_gain: float,
    term_cost: float,
) -> np.ndarray:
    """The solution at each row of `l1` and `l2`, each starting from the last, for a response of unit variance.

    A positive `least_gain` ends the path as glmnet does, when R² grows by less than that share. A positive
    `term_cost` ends it once log(1 − R²) + term_cost × terms has turned up.
    """
    path = np.zeros((len(l2), len(b)))
    order = np.full(len(b), -1)
    criterion = np.zeros(len(l2))
    explained = 0.0
    sweeps = max(200, 2_000_000_000 // columns.size)
    for step in range(len(l2)):
        gain = descend(columns, state, weights, diagonal, b, l1[step], l2[step], order, tolerance, sweeps)
        explained += gain
        for j in range(len(b)):
            path[step, j] = b[j]
            criterion[step] += term_cost * (b[j] != 0)
        criterion[step] += np.log(max(1 - explained, 1e-12))
        finished = step + 1 >= FEWEST_STEPS and (gain < least_gain * explained or explained > SATURATED)
        if (least_gain > 0 and finished) or (term_cost > 0 and overfits(criterion, step)):
            return path[: step + 1]
    return path
