"""Each row's loss: what models are tuned and ranked on."""

import numpy as np
from scipy.special import xlogy

# No model is so sure that one miss should outweigh every other row; glmnet clips at the same value.
SMALLEST_PROBABILITY = 1e-5


def squared_error(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return (y - predicted) ** 2


def log_loss(y: np.ndarray, probabilities: np.ndarray, floor: float = SMALLEST_PROBABILITY) -> np.ndarray:
    """−log of the probability of the class `y`. The last two axes of `probabilities` are rows and classes."""
    return surprisal(probabilities[..., np.arange(len(y)), y.astype(np.intp)], floor)


def surprisal(probability: np.ndarray, floor: float = SMALLEST_PROBABILITY) -> np.ndarray:
    """The log loss, from the probability that was given to what happened."""
    return -np.log(np.maximum(probability, floor))


def tweedie_deviance(y: np.ndarray, mean: np.ndarray, power: float) -> np.ndarray:
    """The unit deviance for a variance of mean ** power: Poisson at 1, gamma at 2, and allowing zeros in between."""
    if power == 1:
        half = xlogy(y, y / mean) - y + mean
    elif power == 2:
        half = np.log(mean / y) + y / mean - 1
    else:
        low, high = 1 - power, 2 - power
        half = y**high / (low * high) - y * mean**low / low + mean**high / high
    return 2 * np.maximum(half, 0)


def binomial_deviance(share: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The unit deviance of a share from 0 to 1, as R's quasibinomial."""
    return 2 * np.maximum(xlogy(share, share / mean) + xlogy(1 - share, (1 - share) / (1 - mean)), 0)


def ranked_probability(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The mean, over the cuts between ordered classes, of the squared error in the chance of lying below the cut."""
    below = y[:, None] <= np.arange(probabilities.shape[-1] - 1)
    return ((np.cumsum(probabilities[..., :-1], axis=-1) - below) ** 2).mean(axis=-1)
