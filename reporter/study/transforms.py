"""Transforms of a numeric response, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from reporter.results.base import Transform
from reporter.stats.descriptive import skewness

Elementwise = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Scale:
    """`allows` says which values the transform is defined for, and `needs` says the same in words."""

    forward: Elementwise
    back: Elementwise
    allows: Elementwise
    needs: str


# A linear model can extrapolate far enough to overflow the way back, or the square of its error.
_LARGEST_EXPONENT = 100

SCALES: dict[Transform, Scale] = {
    "log": Scale(np.log, lambda z: np.exp(np.minimum(z, _LARGEST_EXPONENT)), lambda y: y > 0, "above 0"),
    "log10": Scale(np.log10, lambda z: 10 ** np.minimum(z, _LARGEST_EXPONENT), lambda y: y > 0, "above 0"),
    "sqrt": Scale(np.sqrt, lambda z: np.maximum(z, 0) ** 2, lambda y: y >= 0, "of 0 or more"),
    "logit": Scale(logit, expit, lambda y: (y > 0) & (y < 1), "strictly between 0 and 1"),
}


def suggest_transform(y: np.ndarray) -> Transform | None:
    """The transform worth trying for a share that crowds its bounds, or for a strongly right-skewed response."""
    if SCALES["logit"].allows(y).all() and np.mean((y < 0.1) | (y > 0.9)) > 0.25 and y.max() > 0.5:
        return "logit"
    skew = skewness(y)
    candidates: tuple[Transform, ...] = ("log", "sqrt")
    for name in candidates:
        scale = SCALES[name]
        if skew > 1.25 and scale.allows(y).all() and abs(skewness(scale.forward(y))) < 0.6 * skew:
            return name
    return None
