"""Allowing for many tests."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr


def holm(p_values: np.ndarray, level: float = 0.05) -> np.ndarray:
    """Which hypotheses Holm's method rejects. As in R's `p.adjust`, a missing p-value is not counted."""
    # statsmodels' `multipletests` runs the garbage collector on every call, which stops all threads for 0.1 s.
    order = np.argsort(p_values, kind="stable")
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    return np.logical_and.accumulate(p_values[order] * remaining <= level)[np.argsort(order)]


def dunnett_level(sizes: np.ndarray, level: float = 0.05) -> float:
    """The two-sided level for each arm against the first, at which all their intervals hold together.

    Two contrasts with one control correlate as λᵢλⱼ, where λ² = n / (n + n₀), so Dunnett's (1955) integral has one
    dimension. It is taken for normal errors; Student's quantiles at that level are then slightly conservative.
    """
    loadings = np.sqrt(sizes[1:] / (sizes[1:] + sizes[0]))[:, None]
    shared = np.linspace(-8, 8, 1601)
    density, spread = np.exp(-(shared**2) / 2), np.sqrt(1 - loadings**2)

    def excess(limit: float) -> float:
        inside = ndtr((limit - loadings * shared) / spread) - ndtr((-limit - loadings * shared) / spread)
        return float(np.average(inside.prod(axis=0), weights=density)) - (1 - level)

    return level if len(sizes) < 3 else float(2 * ndtr(-brentq(excess, 1, 6)))
