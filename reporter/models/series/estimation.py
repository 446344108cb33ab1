"""Smoothing parameters for every series at once: the mean of a grid of candidates, weighted by their likelihoods.

One pass of a recursion tries the whole grid on the whole panel, which costs less than an optimiser does on one series.
"""

from collections.abc import Callable, Iterable

import numpy as np

from reporter.models.series import grids

WINDOW = 240
# In a wider panel, so many series try the whole grid, and all then choose among a few of their estimates.
MOST_SEARCHED, SHORTLIST = 24, 4
# The share of each error that moves the level.
ALPHAS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.42, 0.56, 0.72, 0.87, 1.0)

# From values and parameters, each period's one-step errors: candidates by series, and 0 where there is none.
Innovations = Callable[[np.ndarray, np.ndarray], Iterable[np.ndarray]]


def estimate(values: np.ndarray, candidates: np.ndarray, innovations: Innovations) -> np.ndarray:
    """One row a series, like those of `candidates`, whose first column is alpha."""
    if len(values) > MOST_SEARCHED:
        by_size = np.argsort(grids.mean(values, 1), kind="stable")
        found = estimate(values[_middles(by_size, MOST_SEARCHED)], candidates, innovations)
        candidates = found[_middles(np.argsort(found[:, 0], kind="stable"), SHORTLIST)]
    squares = sum(error**2 for error in innovations(values, candidates[:, None]))
    deviance = np.sum(~np.isnan(values), 1) * np.log(np.maximum(squares, 1e-300))
    likelihood = np.exp((deviance.min(0) - deviance) / 2)
    own = likelihood / likelihood.sum(0)
    # Empirical Bayes: a series' prior is what the others found, with one series' worth spread evenly.
    posterior = likelihood * (own.sum(1, keepdims=True) - own + 1 / len(candidates))
    return (posterior / posterior.sum(0)).T @ candidates


def _middles(order: np.ndarray, count: int) -> list[int]:
    return [part[len(part) // 2] for part in np.array_split(order, count)]
