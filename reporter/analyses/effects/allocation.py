"""Whether the arms look assigned: covariate balance, and sample ratio mismatch overall and within segments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from reporter.stats.descriptive import mid_ranks

# The usual alarm level for a sample ratio mismatch (Fabijan and others, 2019).
MISMATCH_LEVEL = 0.001
# Over all columns together, so one true experiment in a hundred is answered as a focus.
BALANCE_LEVEL = 0.01
_HOLDOUTS = (1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95, 98, 99)
# Outside the segment, an even split is evidence of assignment from so many units an arm; any round one, from so many.
_EVEN_FROM, _ROUND_FROM = 50, 1000
_MOST_SEGMENTS = 12


@dataclass(frozen=True, eq=False)
class Covariate:
    """One value for each assigned unit, with NaN for missing: a number, or the code of a level."""

    values: np.ndarray
    is_category: bool


@dataclass(frozen=True)
class Allocation:
    """`short` is the arm with too few units, and `segment` the column and code of the level where they are missing."""

    balanced: bool
    short: int | None = None
    segment: tuple[str, int] | None = None


def check_allocation(arm: np.ndarray, covariates: Mapping[str, Covariate]) -> Allocation:
    """`arm` numbers each assigned unit's arm, with 0 for the control."""
    counts = np.bincount(arm)
    p_values = {name: imbalance(arm, own) for name, own in covariates.items()}
    balanced = _all_pass(list(p_values.values()))
    if not balanced:
        for name in sorted(p_values, key=p_values.__getitem__):
            if p_values[name] * len(p_values) < MISMATCH_LEVEL and (found := _shortfall(arm, name, covariates)):
                return found
    return Allocation(balanced, None if is_round(counts) else int(counts.argmin()))


def imbalance(arm: np.ndarray, covariate: Covariate) -> float:
    """The p-value of Pearson's test for a category, and of Kruskal and Wallis's for a number."""
    known = ~np.isnan(covariate.values)
    values, arm = covariate.values[known], np.unique(arm[known], return_inverse=True)[1]
    if not len(values) or not np.ptp(values) or not arm.any():
        return 1.0
    if covariate.is_category:
        cells = _cells(np.unique(values, return_inverse=True)[1], arm)
        expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / len(arm)
        return float(chdtrc((len(cells) - 1) * arm.max(), np.sum((cells - expected) ** 2 / expected)))
    ranks = mid_ranks(values)
    between = np.sum(np.bincount(arm, ranks - ranks.mean()) ** 2 / np.bincount(arm))
    return float(chdtrc(arm.max(), between / ranks.var(ddof=1)))


def is_round(counts: np.ndarray) -> bool:
    """Whether chance could give these counts under a split that someone might have chosen."""
    return any(_fits(counts, ratio) for ratio in _round_ratios(counts))


def _round_ratios(counts: np.ndarray) -> Iterator[np.ndarray]:
    others = len(counts) - 1
    yield np.ones(len(counts))
    yield np.rint(2 * counts / counts.min())
    yield np.maximum(np.rint(10 * counts / counts.sum()), 1)
    yield from (np.r_[share, np.full(others, (100 - share) / others)] for share in _HOLDOUTS)


def _fits(counts: np.ndarray, ratio: np.ndarray, level: float = MISMATCH_LEVEL) -> bool:
    expected = counts.sum() * ratio / ratio.sum()
    return bool(chdtrc(len(counts) - 1, np.sum((counts - expected) ** 2 / expected)) >= level)


def _shortfall(arm: np.ndarray, name: str, covariates: Mapping[str, Covariate]) -> Allocation | None:
    """One arm lacks units at one level, and everywhere else the split is round and the arms are alike."""
    codes = np.nan_to_num(covariates[name].values, nan=-1)
    if not covariates[name].is_category or codes.max() >= _MOST_SEGMENTS:
        return None
    cells = _cells(codes.astype(np.intp) + 1, arm)
    evenest_first = sorted(range(1, len(cells)), key=lambda at: _unevenness(cells.sum(axis=0) - cells[at]))
    for level in evenest_first:
        inside, rest = cells[level], cells.sum(axis=0) - cells[level]
        even = rest.min() >= _EVEN_FROM and _fits(rest, np.ones(len(rest)), BALANCE_LEVEL)
        if not inside.any() or not (even or (rest.mean() >= _ROUND_FROM and rest.min() and is_round(rest))):
            continue
        short = int((inside / rest).argmin())
        spared = np.arange(len(rest)) != short
        outside = codes != level - 1
        tests = [imbalance(arm[outside], Covariate(c.values[outside], c.is_category)) for c in covariates.values()]
        tests.append(imbalance(arm[spared[arm]], Covariate(codes[spared[arm]], True)))
        if _all_pass(tests):
            return Allocation(True, short, (name, level - 1))
    return None


def _unevenness(counts: np.ndarray) -> float:
    return float(np.ptp(counts) / max(counts.sum(), 1))


def _all_pass(p_values: list[float]) -> bool:
    return min(p_values, default=1) * max(len(p_values), 1) >= BALANCE_LEVEL


def _cells(codes: np.ndarray, arm: np.ndarray) -> np.ndarray:
    arms = arm.max() + 1
    return np.bincount(codes * arms + arm, minlength=(codes.max() + 1) * arms).reshape(-1, arms)
