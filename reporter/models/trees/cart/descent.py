"""The compiled descent of many rows through many trees.

Rows descend together, one level at a time, so the processor overlaps their memory reads and guesses no branch.
"""

from typing import Any, NamedTuple

import numpy as np

from reporter.models.compiling import compiled
from reporter.models.trees.cart.kernels import OPTIONS, inner

# A row on its way down. Where a node asks for variable `swapped`, the value comes from row `donor`.
WALKER = np.dtype([(name, "u4") for name in ("row", "node", "swapped", "donor")], align=True)
NO_VARIABLE = 2**32 - 1


class Trees(NamedTuple):
    """Tree t's nodes start at `first_node[t]`. A leaf's `child` is its row in `values`, from `first_value[t]`.

    Bit i of `in_bag[t]` says that tree t learned from training row i.
    """

    nodes: np.ndarray
    values: np.ndarray
    first_node: np.ndarray
    first_value: np.ndarray
    in_bag: np.ndarray
    is_factor: np.ndarray


@inner
def _step(node: Any, value: float, is_factor: Any) -> Any:
    by_level = np.int64(node.cut) >> (np.int64(value) & 63) & 1
    by_size = np.int64(value >= node.cut)
    return np.uint32(node.child + (by_level if is_factor[np.uint32(node.variable)] else by_size))


@inner
def _descend(nodes: Any, is_factor: Any, x: Any, walkers: Any, count: int, active: Any) -> None:
    """Move the first `count` walkers to their leaves."""
    moving = 0
    for i in range(count):
        active[np.uint32(moving)] = i
        moving += nodes[walkers[i].node].variable >= 0
    while moving:
        still = 0
        for i in range(moving):
            which = active[i]
            walker = walkers[which]
            node = nodes[walker.node]
            variable, row, donor = np.uint32(node.variable), walker.row, walker.donor
            walker.node = reached = _step(node, x[donor if variable == walker.swapped else row, variable], is_factor)
            active[np.uint32(still)] = which
            still += nodes[reached].variable >= 0
        moving = still


@compiled(**OPTIONS)
def add_votes(trees: Trees, x: Any, known_as: Any, walkers: Any, active: Any, sums: Any, voters: Any) -> None:
    """Add each tree's prediction for each row of `x` to `sums`, and count the trees in `voters`.

    If `known_as` is not empty it gives each row's position in training, and trees that learned from it do not vote.
    """
    for t in range(len(trees.in_bag)):
        nodes, count = trees.nodes[trees.first_node[t] :], 0
        for i in range(len(x)):
            walker = walkers[np.uint32(count)]
            walker.row, walker.node, walker.swapped = i, 0, NO_VARIABLE
            count += 1 - (trees.in_bag[t, known_as[i] >> 3] >> (known_as[i] & 7) & 1) if len(known_as) else 1
        _descend(nodes, trees.is_factor, x, walkers, count, active)
        for i in range(count):
            row, leaf = walkers[i].row, np.uint64(trees.first_value[t] + nodes[walkers[i].node].child)
            voters[row] += 1
            for k in range(sums.shape[1]):
                sums[row, k] += trees.values[leaf, k]


@inner
def _error(value: Any, y: float) -> float:
    """Squared error; for class shares, half the Brier score, which is 0 or 1 in a pure leaf."""
    if len(value) == 1:
        return (y - value[0]) * (y - value[0])
    error = 0.0
    for k in range(len(value)):
        error += (value[k] - (k == y)) * (value[k] - (k == y))
    return error / 2


@compiled(**OPTIONS)
def add_shuffled_errors(tree: Any, x: Any, y: Any, rows: Any, shifts: Any, scratch: Any, increases: Any) -> None:
    """Add to `increases[j]` how much one tree's error on `rows` grows when variable j is shuffled among them.

    `rows` are in random order, and each takes variable j from the row `shifts[j]` places on. Only a row whose path
    asks for j can change its leaf, so only those descend again, from the first node that asks.
    """
    nodes, values, is_factor = tree
    walkers, active, asked_by = scratch
    count = 0
    for i in range(len(rows)):
        row, at, first = rows[i], np.uint32(0), count
        while nodes[at].variable >= 0:
            j = np.uint32(nodes[at].variable)
            walker, other = walkers[np.uint32(count)], i + shifts[j]
            walker.row, walker.node, walker.swapped = row, at, j
            walker.donor = rows[np.uint32(other - len(rows) * (other >= len(rows)))]
            count += asked_by[j] != i + 1
            asked_by[j] = i + 1
            at = _step(nodes[at], x[row, j], is_factor)
        error = _error(values[nodes[at].child], y[row])
        for w in range(first, count):
            increases[walkers[w].swapped] -= error
        if count + len(shifts) >= len(walkers) or i == len(rows) - 1:
            _descend(nodes, is_factor, x, walkers, count, active)
            for w in range(count):
                increases[walkers[w].swapped] += _error(values[nodes[walkers[w].node].child], y[walkers[w].row])
            count = 0
