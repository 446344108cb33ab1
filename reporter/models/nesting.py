"""Choosing settings for a fold without looking at the rows that it holds out."""

import numpy as np

from reporter.study.sample import Training


def informants(training: Training) -> list[list[int]]:
    """For each fold, the folds of its repeat whose held-out rows it trains on: all others, or in time the earlier."""
    found = []
    for fold in training.folds:
        trains_on = np.zeros(len(training.sample), bool)
        trains_on[fold.train] = True
        found.append(
            [k for k, other in enumerate(training.folds) if other.repeat == fold.repeat and trains_on[other.held].all()]
        )
    return found


def some_rows(count: int, most: int, seed: int) -> np.ndarray:
    """The positions of all rows or, if there are more than `most`, of so many at random; in order."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(seed).choice(count, most, False))
