"""Intervals for shares."""

import numpy as np


def wilson(share: float, count: float, quantile: float) -> tuple[float, float]:
    """Wilson's score interval for a share of `count` independent rows: R's `prop.test(correct = FALSE)`."""
    square, count = quantile**2, max(count, 1e-9)
    centre = (share + square / (2 * count)) / (1 + square / count)
    reach = np.sqrt(square * (share * (1 - share) / count + square / (4 * count**2))) / (1 + square / count)
    return float(max(0, centre - reach)), float(min(1, centre + reach))
