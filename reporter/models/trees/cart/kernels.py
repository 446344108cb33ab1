"""The compiled search for splits, and the recursive partitioning built on it.

They share a file because numba renews a cached function only when that function's own file changes.

No node sorts its rows. It adds them into a histogram over their ranks and walks the occupied bins in order.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe import numbers

from reporter.models.compiling import compiled
from reporter.models.trees.cart.encoding import Ranks

# GINI and ENTROPY add up impurity class by class, which makes equally good splits round, and so rank, as in rpart.
# QUICK_GINI is the same measure with two divisions in place of two for each class.
SQUARED_ERROR, GINI, ENTROPY, QUICK_GINI = range(4)

# A row goes to `child`, or to `child` + 1 if its value reaches `cut`. For a factor, `cut` is a bit mask of the levels
# that go to `child` + 1; at most 52 levels, so a float holds it exactly. A leaf's variable is -1.
NODE = np.dtype([("variable", "i4"), ("child", "i4"), ("cut", "f8")], align=True)

# A node holds rows[start:stop]. `lower` is the child with the lower mean, and `gain` the impurity its split removes.
# `stage` counts the children visited; `bound`, `kept_risk` and `kept_splits` serve pruning.
DETAIL = np.dtype(
    [(name, "i4") for name in ("start", "stop", "depth", "parent", "lower", "stage")]
    + [(name, "f8") for name in ("weight", "risk", "gain", "complexity", "bound", "kept_risk", "kept_splits")],
    align=True,
)

# Beyond so many ranks, those of a node with few rows are each a wait for memory, unless they are fetched together.
CACHED_RANKS, FEW_ROWS, FETCHED_TOGETHER = 1_000_000, 128, 16

# The kernels allocate nothing, so they run without numba's reference counting, which would double their time.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
inner = njit(**OPTIONS, **_INNER)
trailing_zeros: Any = numbers.trailing_zeros
int64: Any = np.int64


class Rules(NamedTuple):
    """`alpha` is the risk that a split must save. Up to `subsets` levels, every subset is tried for 3+ classes."""

    criterion: int
    minsplit: int
    minbucket: int
    maxdepth: int
    mtry: int
    subsets: int
    alpha: float


class Scratch(NamedTuple):
    """`histogram` has a row for each bin: its weight, then the sum of the response or the weight of each class."""

    histogram: np.ndarray
    occupied: np.ndarray
    order: np.ndarray
    keys: np.ndarray
    left: np.ndarray
    weights: np.ndarray
    responses: np.ndarray
    weighted: np.ndarray
    spare: np.ndarray
    variables: np.ndarray


@inner
def _summarise(rows: Any, y: Any, weights: Any, detail: Any, value: Any, rules: Rules, scratch: Scratch) -> None:
    """A node's mean and squared error, or its class weights and the weight that it misclassifies."""
    total = weighted = 0.0
    for k in range(len(value)):
        value[k] = 0.0
    varies = False
    for i in range(len(rows)):
        weight, response = weights[rows[i]], y[rows[i]]
        scratch.weights[i], scratch.responses[i], scratch.weighted[i] = weight, response, weight * response
        total += weight
        weighted += weight * response
        varies |= response != scratch.responses[0]
    detail.weight, risk = total, 0.0
    if rules.criterion == SQUARED_ERROR:
        value[0] = mean = weighted / total
        for i in range(len(rows) * varies):
            risk += scratch.weights[i] * (scratch.responses[i] - mean) ** 2
    else:
        for i in range(len(rows)):
            value[int(scratch.responses[i])] += scratch.weights[i]
        risk = total
        for k in range(len(value)):
            risk = min(risk, total - value[k])
    detail.risk = risk


@inner
def _tally(rows: Any, codes: Any, bins: int, rules: Rules, scratch: Scratch) -> int:
    """Fill the histogram, list its occupied bins in `order`, and count them."""
    histogram, count = scratch.histogram, 0
    if rules.criterion == SQUARED_ERROR:
        for i in range(len(rows)):
            code, weight, weighted = codes[rows[i]], scratch.weights[i], scratch.weighted[i]
            histogram[code, 0] += weight
            histogram[code, 1] += weighted
    else:
        for i in range(len(rows)):
            code, weight = codes[rows[i]], scratch.weights[i]
            histogram[code, 0] += weight
            histogram[code, np.uint32(scratch.responses[i] + 1)] += weight
    if 4 * len(rows) > bins:
        for code in range(bins):
            scratch.order[np.uint32(count)] = code
            count += histogram[code, 0] > 0
        return count
    # With few rows and many bins, one bit for each bin finds the occupied ones 64 at a time.
    for i in range(len(rows)):
        code = codes[rows[i]]
        scratch.occupied[code >> 6] |= 1 << (code & 63)
    for word in range((bins + 63) >> 6):
        bits = scratch.occupied[word]
        scratch.occupied[word] = 0
        while bits:
            scratch.order[np.uint32(count)] = 64 * word + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    return count


@inner
def _impurity(left: Any, value: Any, below: float, above: float, criterion: int) -> float:
    """Σ n·f(p) over both sides and all classes, where f(p) is p(1 − p) or −p·log p."""
    impurity = squares = 0.0
    if criterion == QUICK_GINI:
        for k in range(len(value)):
            impurity += left[k] * left[k]
            squares += (value[k] - left[k]) * (value[k] - left[k])
        return below + above - impurity / max(below, 1.0) - squares / above
    for k in range(len(value)):
        for part, whole in ((left[k], below), (value[k] - left[k], above)):
            if part > 0:
                share = part / whole
                impurity += whole * (share * (1 - share) if criterion == GINI else -share * math.log(share))
    return impurity


@inner
def _best_cut(count: int, detail: Any, value: Any, rules: Rules, scratch: Scratch) -> tuple[float, int]:
    """The largest gain from cutting `order` in two, and the last position before that cut."""
    histogram, order, left, total = scratch.histogram, scratch.order, scratch.left, detail.weight
    below, best, where = 0.0, 0.0, 0
    if rules.criterion == SQUARED_ERROR:
        mean = excess = 0.0
        # Summed afresh in this variable's order, so that two variables giving one partition rank as in rpart.
        for i in range(count):
            mean += histogram[order[i], 1]
        mean /= total
        for i in range(count - 1):
            below += histogram[order[i], 0]
            excess += histogram[order[i], 1] - histogram[order[i], 0] * mean
            gain = excess * excess / below + excess * excess / (total - below)
            better = (gain > best) & (below >= rules.minbucket) & (total - below >= rules.minbucket)
            best, where = (gain, i) if better else (best, where)
        return best / detail.risk, where
    for k in range(len(value)):
        left[k] = 0.0
    whole = best = _impurity(left, value, 0.0, total, rules.criterion)
    for i in range(count - 1):
        below += histogram[order[i], 0]
        for k in range(len(value)):
            left[k] += histogram[order[i], k + 1]
        if below >= rules.minbucket and total - below >= rules.minbucket:
            impurity = _impurity(left, value, below, total - below, rules.criterion)
            best, where = (impurity, i) if impurity < best else (best, where)
    return whole - best, where


@inner
def _may_beat(best: float, count: int, detail: Any, value: Any, scratch: Scratch) -> bool:
    """False only if no cut of `order` gains more than `best` in squared error, as `_best_cut` would find.

    Most variables lose to an earlier one, and this shows it in one pass with no division.
    """
    histogram, order, total, mean = scratch.histogram, scratch.order, detail.weight, value[0]
    # More than any order of summing can round by.
    slack = 1e-9 * (total * abs(mean) + math.sqrt(total * detail.risk))
    bar, below, excess = best * detail.risk / total, 0.0, 0.0
    for i in range(count - 1):
        weight = histogram[order[i], 0]
        below += weight
        excess += histogram[order[i], 1] - weight * mean
        most = abs(excess) + slack
        if most * most >= bar * below * (total - below):
            return True
    return False


@inner
def _best_subset(count: int, detail: Any, value: Any, rules: Rules, scratch: Scratch) -> tuple[float, int]:
    """Try every subset of the levels, in Gray-code order so that each step moves one level."""
    left, below, mask, best_mask = scratch.left, 0.0, 0, 0
    for k in range(len(value)):
        left[k] = 0.0
    whole = best = _impurity(left, value, 0.0, detail.weight, rules.criterion)
    for step in range(1, 1 << (count - 1)):
        level = scratch.order[trailing_zeros(step)]
        mask ^= 1 << level
        sign = 1.0 if mask >> level & 1 else -1.0
        below += sign * scratch.histogram[level, 0]
        for k in range(len(value)):
            left[k] += sign * scratch.histogram[level, k + 1]
        if below >= rules.minbucket and detail.weight - below >= rules.minbucket:
            impurity = _impurity(left, value, below, detail.weight - below, rules.criterion)
            best, best_mask = (impurity, mask) if impurity < best else (best, best_mask)
    return whole - best, best_mask


@inner
def _sort_levels(count: int, column: int, scratch: Scratch) -> None:
    """Sort `order` by mean response or by one class's share, keeping equal levels in their order."""
    order, keys = scratch.order, scratch.keys
    for i in range(count):
        level, place = order[i], i
        key = scratch.histogram[level, column] / scratch.histogram[level, 0]
        while place and keys[place - 1] > key:
            order[place], keys[place] = order[place - 1], keys[place - 1]
            place -= 1
        order[place], keys[place] = level, key


@inner
def _best_split(count: int, is_factor: bool, detail: Any, value: Any, rules: Rules, scratch: Scratch) -> Any:
    """The gain, then the bins on either side of the cut or, for a factor, the masks of the levels on either side.

    Ordering levels by their mean is exact for a number or two classes. With more classes, and too many levels to try
    every subset, the levels are ordered by each class's share in turn.
    """
    order, best, mask, present = scratch.order, 0.0, 0, 0
    if is_factor and len(value) > 2 and count <= rules.subsets:
        best, mask = _best_subset(count, detail, value, rules, scratch)
    else:
        for k in range(len(value) if is_factor and len(value) > 2 else 1):
            if is_factor:
                _sort_levels(count, k + 1, scratch)
            gain, where = _best_cut(count, detail, value, rules, scratch)
            if not is_factor:
                return gain, int64(order[where]), int64(order[where + 1])
            if gain > best:
                best, mask = gain, 0
                for i in range(where + 1):
                    mask |= 1 << order[i]
    for i in range(count):
        present |= 1 << order[i]
    return best, mask, present & ~mask


@inner
def _prefetch(rows: Any, codes: Any, variables: Any, scratch: Scratch) -> None:
    """Read ranks that will soon be needed, so that the processor waits for them all at once and not one by one."""
    total = 0
    for j in variables:
        for i in range(len(rows)):
            total += codes[j, rows[i]]
    # A sum that was kept nowhere would be compiled away.
    scratch.spare[0] = total


@inner
def _search(rows: Any, ranks: Ranks, detail: Any, value: Any, rules: Rules, scratch: Scratch, state: int) -> Any:
    """The best split among `mtry` variables, the first one winning a tie, and the random generator's new state."""
    variables = scratch.variables
    best, chosen, below, above = 1e-10, -1, 0, 0
    for i in range(rules.mtry if rules.mtry < len(variables) else 0):
        state = state * 6364136223846793005 + 1442695040888963407  # Knuth's 64-bit linear congruence
        other = i + ((state >> 33 & 0x7FFFFFFF) * (len(variables) - i) >> 31)
        variables[i], variables[other] = variables[other], variables[i]
    scattered = ranks.codes.size > CACHED_RANKS and len(rows) <= FEW_ROWS
    for i in range(rules.mtry):
        if scattered and i % FETCHED_TOGETHER == 0:
            _prefetch(rows, ranks.codes, variables[i : min(i + FETCHED_TOGETHER, rules.mtry)], scratch)
        j = int64(variables[i])
        count = _tally(rows, ranks.codes[j], ranks.first[j + 1] - ranks.first[j], rules, scratch)
        screened = rules.criterion == SQUARED_ERROR and not ranks.is_factor[j]
        if count > 1 and (not screened or _may_beat(best, count, detail, value, scratch)):
            gain, one, two = _best_split(count, ranks.is_factor[j], detail, value, rules, scratch)
            if gain > best:
                best, chosen, below, above = gain, j, one, two
        for position in range(count):
            code = scratch.order[position]
            scratch.histogram[code, 0] = scratch.histogram[code, 1] = 0.0
            for k in range(1, len(value)):
                scratch.histogram[code, k + 1] = 0.0
    detail.gain = best * detail.risk if rules.criterion == SQUARED_ERROR else best
    return chosen, below, above, state


@inner
def _divide(rows: Any, ranks: Ranks, node: Any, below: int, above: int, detail: Any, scratch: Scratch) -> int:
    """Set the node's cut, move the rows of its first child to the front, and count them."""
    j = node.variable
    codes, is_factor = ranks.codes[j], ranks.is_factor[j]
    front = back = 0
    weight = weighted = all_weighted = 0.0
    for i in range(len(rows)):
        row = rows[i]
        stays = (below >> (codes[row] & 63) & 1) if is_factor else int64(codes[row] <= below)
        rows[np.uint32(front)] = scratch.spare[np.uint32(back)] = row
        front += stays
        back += 1 - stays
        weight += stays * scratch.weights[i]
        weighted += stays * scratch.weights[i] * scratch.responses[i]
        all_weighted += scratch.weights[i] * scratch.responses[i]
    for i in range(back):
        rows[front + i] = scratch.spare[i]
    detail.lower = node.child + (weighted / weight >= (all_weighted - weighted) / (detail.weight - weight))
    if is_factor:
        # Levels that the node never saw follow the majority.
        node.cut = above if 2 * weight > detail.weight else ~below & (1 << 53) - 1
    else:
        low, high = ranks.high[ranks.first[j] + below], ranks.low[ranks.first[j] + above]
        node.cut = low / 2 + high / 2 if low / 2 + high / 2 > low else high
    return front


@inner
def _settle(detail: Any, lower: Any, upper: Any) -> None:
    """A split's complexity is the risk saved for each split kept at or below it.

    A child whose own complexity is smaller would be pruned first, so it counts as a leaf. Like rpart, and unlike exact
    weakest-link pruning, this looks no deeper than the children.
    """
    weaker, stronger = (lower, upper) if upper.complexity > lower.complexity else (upper, lower)
    for child in (weaker, stronger):
        saved = detail.risk - (lower.kept_risk + upper.kept_risk)
        if saved / (lower.kept_splits + upper.kept_splits + 1) <= child.complexity:
            break
        child.kept_risk, child.kept_splits = child.risk, 0.0
    detail.kept_risk = lower.kept_risk + upper.kept_risk
    detail.kept_splits = lower.kept_splits + upper.kept_splits + 1
    detail.complexity = (detail.risk - detail.kept_risk) / detail.kept_splits


@inner
def _open(detail: Any, parent: int, depth: int, start: int, stop: int) -> None:
    detail.parent, detail.depth, detail.start, detail.stop, detail.stage = parent, depth, start, stop, 0


@compiled(**OPTIONS)
def partition(
    ranks: Ranks, y: Any, weights: Any, rows: Any, rules: Rules, scratch: Scratch, state: int, tree: Any
) -> int:
    """Grow and prune one tree, depth first, into `tree`'s nodes, details and values. Returns how many nodes it has.

    A node is not split when its `bound`, the most complexity that its parent leaves it, could not survive pruning.
    """
    nodes, details, values = tree
    at, count = 0, 1
    _open(details[0], at - 1, at, at, len(rows))
    while at >= 0:
        node, detail = nodes[at], details[at]
        detail.stage += 1
        if detail.stage == 1:
            own = rows[detail.start : detail.stop]
            _summarise(own, y, weights, detail, values[at], rules, scratch)
            detail.bound = detail.bound if at else detail.risk
            detail.complexity, node.variable = rules.alpha, -1
            limit = min(detail.risk, detail.bound)
            if detail.weight >= rules.minsplit and detail.depth < rules.maxdepth and limit > max(rules.alpha, 0.0):
                node.variable, below, above, state = _search(own, ranks, detail, values[at], rules, scratch, state)
                if node.variable >= 0:
                    node.child = count
                    middle = detail.start + _divide(own, ranks, node, below, above, detail, scratch)
                    _open(details[count], at, detail.depth + 1, int64(detail.start), middle)
                    _open(details[count + 1], at, detail.depth + 1, middle, int64(detail.stop))
                    details[detail.lower].bound = limit - rules.alpha
                    at, count = detail.lower, count + 2
                    continue
        else:
            lower, upper = details[detail.lower], details[2 * node.child + 1 - detail.lower]
            if detail.stage == 2:
                saved = max((detail.risk - lower.kept_risk) / (lower.kept_splits + 1), detail.risk - lower.risk)
                upper.bound = min(saved, detail.bound) - rules.alpha
                at = 2 * node.child + 1 - detail.lower
                continue
            _settle(detail, lower, upper)
            if detail.complexity <= rules.alpha:
                node.variable, count = -1, node.child
        if node.variable < 0:
            detail.kept_risk, detail.kept_splits = detail.risk, 0.0
        at = detail.parent
    return count
