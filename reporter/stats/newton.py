"""Newton's method with step halving, for the logistic likelihoods that libraries cannot take through separation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

MOST_HALVINGS = 30


class Iterate(NamedTuple):
    """The parameters and loss after a step, and the Hessian and full `step` from before it."""

    parameters: np.ndarray
    loss: float
    hessian: np.ndarray
    step: np.ndarray


def newton_steps(
    loss: Callable[[np.ndarray], float],
    derivatives: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    most: int,
) -> Iterator[Iterate]:
    """Up to `most` steps down a convex loss, whose gradient and Hessian `derivatives` gives.

    The steps end at the minimum, or where the Hessian overflows. A caller may stop sooner.
    """
    parameters, reached = start, loss(start)
    for _ in range(most):
        gradient, hessian = derivatives(parameters)
        if not np.isfinite(hessian).all():
            return
        step = np.linalg.solve(hessian, -gradient)
        if -gradient @ step < 1e-18:
            yield Iterate(parameters, reached, hessian, step)
            return
        for halvings in range(MOST_HALVINGS):
            trial = parameters + step / 2**halvings
            if (lower := loss(trial)) <= reached * (1 + 1e-14):
                parameters, reached = trial, lower
                break
        yield Iterate(parameters, reached, hessian, step)
