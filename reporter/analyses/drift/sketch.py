"""How many rows two tables share, from sums that give no row away: a count sketch (Charikar, Chen and Farach-Colton).

Each distinct row adds +1 or −1 to one of B sums, both chosen by its hash. Shared rows cancel between two tables, so the
squared distance between their sums estimates the rows in only one of them, with a relative error of √(2/B).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.study.identity import group_keys
from reporter.tables.table import Column

FEWEST_SUMS = 4
MOST_SUMS = 1000
ROWS_PER_SUM = 5
# With more equal rows than this, a later table could hold them by coincidence.
MOST_EQUAL = 0.03


@dataclass(frozen=True)
class SharedRows:
    """The estimated number of rows in both tables, and a number that it surely reaches."""

    common: int
    at_least: float


def sketch(columns: Sequence[Column]) -> list[int]:
    keys = np.unique(group_keys(columns))
    enough = len(keys) >= max(FEWEST_SUMS * ROWS_PER_SUM, (1 - MOST_EQUAL) * len(columns[0].values))
    return _sums(keys, min(len(keys) // ROWS_PER_SUM, MOST_SUMS)).tolist() if enough else []


def overlap(sums: Sequence[int], rows: int, columns: Sequence[Column]) -> SharedRows:
    """Against an earlier table of `rows` rows. An estimate that is within chance of all or none is taken as that."""
    now = len(columns[0].values)
    apart = float(((_sums(np.unique(group_keys(columns)), len(sums)) - sums) ** 2).sum())
    common, doubt = (rows + now - apart) / 2, apart * math.sqrt(2 / len(sums))
    most = min(rows, now)
    estimate = most if common >= most - doubt else 0 if common <= doubt else round(common)
    return SharedRows(estimate, min(max(0, common - doubt), most))


def _sums(keys: np.ndarray, count: int) -> np.ndarray:
    signs = 1 - 2 * (keys >> np.uint64(63)).astype(np.int64)
    return np.bincount((keys % np.uint64(count)).astype(np.intp), signs, count).astype(np.int64)
