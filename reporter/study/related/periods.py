"""Splits in time order: every row is scored by a model that saw only earlier rows."""

import numpy as np

from reporter.errors import InputError
from reporter.stats.descriptive import mid_ranks
from reporter.study.sample import Fold
from reporter.tables.table import Column

# The earliest part of the training rows is never held out, so that the first fold has enough to learn from.
WARM_UP = 1 / 3
PERIODS = 60


def moments(column: Column) -> np.ndarray:
    """Numbers that put the rows in time order."""
    if column.kind not in ("date", "numeric", "ordered"):
        raise InputError(
            f"--time: {column.name!r} was read as labels, which have no order. "
            "It must hold dates, numbers or ordered levels; `reporter inspect` shows how each column was read."
        )
    return column.numbers()


def latest(times: np.ndarray, share: float) -> np.ndarray:
    """Whether each row is among the latest `share` of rows, to the nearest whole moment."""
    if not share:
        return np.zeros(len(times), bool)
    return (shares_before(times) > 1 - share) | (times == times.max())


def forward_folds(times: np.ndarray, count: int) -> tuple[Fold, ...]:
    """Up to `count` successive stretches, each held out from a model of all the rows before it."""
    distinct, moment = np.unique(times, return_inverse=True)
    if len(distinct) <= count + 1:
        stretch = moment - 1
    else:
        stretch = np.floor((shares_before(times) - WARM_UP) / (1 - WARM_UP) * count).astype(np.intp)
        stretch[moment == 0] = -1
    return tuple(
        Fold(np.flatnonzero(stretch < k), np.flatnonzero(stretch == k)) for k in np.unique(stretch[stretch >= 0])
    )


def period_labels(times: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    """About PERIODS runs of successive rows, numbered in time order, each inside one stretch."""
    labels = np.zeros(len(times))
    for k, stretch in enumerate(sorted(np.unique(stretches), key=lambda s: times[stretches == s].min())):
        rows = stretches == stretch
        labels[rows] = k * PERIODS + np.floor(shares_before(times[rows]) * max(1, round(PERIODS * rows.mean())))
    return np.unique(labels, return_inverse=True)[1]


def shares_before(times: np.ndarray) -> np.ndarray:
    """The share of rows that come before each row, counting half of those at the same moment."""
    return (mid_ranks(times) - 0.5) / len(times)
