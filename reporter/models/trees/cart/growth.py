"""Growing one tree."""

from dataclasses import dataclass

import numpy as np

from reporter.models.trees.cart.encoding import Ranks
from reporter.models.trees.cart.kernels import DETAIL, NODE, SQUARED_ERROR, Rules, Scratch, partition


@dataclass(frozen=True, eq=False)
class Grown:
    """Nodes, parents before children. `values` holds each one's mean, or the weight of each class in it."""

    nodes: np.ndarray
    details: np.ndarray
    values: np.ndarray
    rows: np.ndarray

    @property
    def is_split(self) -> np.ndarray:
        return self.nodes["variable"] >= 0

    def rows_in(self, node: int) -> np.ndarray:
        return self.rows[self.details["start"][node] : self.details["stop"][node]]


def grow(ranks: Ranks, y: np.ndarray, weights: np.ndarray, classes: int, rules: Rules, seed: int = 0) -> Grown:
    """A weight counts as that many copies of the row, in the limits on a node's size too."""
    rows = np.flatnonzero(weights).astype(np.uint32)
    width = 1 if rules.criterion == SQUARED_ERROR else classes
    bins = int(np.diff(ranks.first).max())
    scratch = Scratch(
        histogram=np.zeros((bins, 1 + width)),
        occupied=np.zeros(bins // 64 + 1, np.int64),
        order=np.zeros(bins + 1, np.uint32),
        keys=np.empty(64),
        left=np.empty(width),
        weights=np.empty(len(rows)),
        responses=np.empty(len(rows)),
        weighted=np.empty(len(rows)),
        spare=np.empty(len(rows), np.uint32),
        variables=np.arange(len(ranks.codes), dtype=np.uint32),
    )
    most = min(2 * len(rows), 2 << min(rules.maxdepth, 40))
    nodes, details, values = np.empty(most, NODE), np.empty(most, DETAIL), np.empty((most, width))
    # One type for each argument, so that the kernel is compiled once.
    y, weights = np.require(y, np.float64, ["C", "W"]), np.require(weights, np.float64, ["C", "W"])
    rules = rules._replace(alpha=float(rules.alpha))
    count = partition(ranks, y, weights, rows, rules, scratch, seed, (nodes, details, values))
    return Grown(nodes[:count], details[:count], values[:count], rows)


def risk_of(y: np.ndarray, weights: np.ndarray, classes: int) -> float:
    """The risk of a tree with no split: its squared error, or the weight that it misclassifies."""
    if classes:
        return float(weights.sum() - np.bincount(y.astype(np.intp), weights).max())
    return float(weights @ (y - np.average(y, weights=weights)) ** 2)
