"""What the models that tune themselves share, so that no fold's settings rest on the rows that it holds out."""

import numpy as np

from reporter.stats.descriptive import skewness
from reporter.study.sample import Sample, Training

SKEWED = 0.75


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


def is_in_time(training: Training) -> bool:
    """Whether every fold holds out later units than it trains on; periods are numbered from the earliest."""
    units = training.sample.units
    return not training.random and all(units[fold.train].max() <= units[fold.held].min() for fold in training.folds)


def is_skewed(sample: Sample) -> bool:
    """Whether the response is an amount with a long upper tail."""
    y = sample.y
    return sample.task == "regression" and y.min() >= 0 and y.std() > 0 and skewness(y) > SKEWED
