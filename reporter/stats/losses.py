"""Each row's loss: what models are tuned and ranked on."""

import numpy as np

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
