"""Ranks, class codings and moments."""

import numpy as np
from scipy.special import ndtri


def mid_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1, with ties sharing their mean, as R's rank gives them. Importing scipy.stats would cost a second."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[codes]


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantiles at the values' ranks, as in van der Waerden's test."""
    return ndtri((mid_ranks(values) - 0.5) / len(values))


def one_hot(codes: np.ndarray, levels: int) -> np.ndarray:
    """A row for each code and a 0/1 column for each level."""
    return (codes[:, None] == np.arange(levels)).astype(float)


def class_prior(codes: np.ndarray, classes: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Each class's share. An absent class counts as half a row, so that its log loss stays finite."""
    counts = np.bincount(codes.astype(np.intp), weights, classes).astype(float)
    counts[counts == 0] = 0.5 * counts.sum() / len(codes)
    return counts / counts.sum()


def skewness(values: np.ndarray) -> float:
    """The third standardised moment, g₁."""
    standard = (values - values.mean()) / values.std()
    return float(np.mean(standard * standard * standard))


def kurtosis(values: np.ndarray) -> float:
    """The fourth standardised moment: 3 for a normal distribution, and 0 for a constant."""
    squares = (values - values.mean()) ** 2
    return float(np.mean((squares / (squares.mean() or 1)) ** 2))


def weighted_quantile(values: np.ndarray, share: float, weights: np.ndarray | None = None) -> float:
    """The least value that has this share of the weight at or below it."""
    return float(np.quantile(values, share, method="inverted_cdf", weights=weights))


def systematic_sample(weights: np.ndarray, order: np.ndarray) -> np.ndarray:
    """As many positions as weights, each as often as its weight says. Any run of `order` is right to within one."""
    totals = np.cumsum(weights[order])
    return order[np.searchsorted(totals, totals[-1] * (np.arange(len(order)) + 0.5) / len(order))]
