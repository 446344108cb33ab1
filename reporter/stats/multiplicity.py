"""Allowing for many tests."""

import numpy as np


def holm(p_values: np.ndarray, level: float = 0.05) -> np.ndarray:
    """Which hypotheses Holm's method rejects. As in R's `p.adjust`, a missing p-value is not counted."""
    # statsmodels' `multipletests` runs the garbage collector on every call, which stops all threads for 0.1 s.
    order = np.argsort(p_values, kind="stable")
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    return np.logical_and.accumulate(p_values[order] * remaining <= level)[np.argsort(order)]
