"""The two groups of the focus, side by side in the other columns."""

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.analyses.associations.predictors import Predictor
from reporter.results.associations import Balance

_MOST_LISTED = 12
# With so many values on each side, chance would part two groups once in 90,000 times.
_FEWEST_VALUES = 10


def balance(focus: Pattern, others: list[Predictor], observed: Observed) -> list[Balance]:
    """Each column's mean, or the share at the level where the groups differ most; from the least balanced column."""
    sides = [focus.rows(0), focus.rows(1)]
    weights = observed.study.sample.weights
    weights = np.ones(len(sides[0])) if weights is None else weights
    found = []
    for other in others:
        known = [side & ~np.isnan(other.values) for side in sides] if other.form not in ("location", "months") else []
        if not known or min(side.sum() for side in known) < other.fewest:
            continue
        if not other.levels:
            means = [np.average(other.values[side], weights=weights[side]) for side in known]
            distance = abs(means[1] - means[0]) / (np.nanstd(other.values) or 1)
            found.append((distance, Balance(name=other.name, values=means)))
            continue
        partition = other.partition
        counts = np.array([partition.sums(side) for side in known])
        shares = np.array([partition.sums(weights * side) / weights[side].sum() for side in known])
        gaps = np.where(((counts == 0) | (counts >= other.fewest)).all(axis=0), np.abs(shares[1] - shares[0]), -1)
        if len(gaps) and gaps.max() >= 0:
            at = int(gaps.argmax())
            level = partition.bounds[at]["level"]
            found.append((2 * gaps[at], Balance(name=other.name, level=level, values=shares[:, at].tolist())))
    return [entry for _, entry in sorted(found, key=lambda pair: -pair[0])[:_MOST_LISTED]]


def cut_from(focus: Pattern, others: list[Predictor]) -> str | None:
    """The number whose values in one of two groups end just where those in the other begin."""
    for other in others if len(focus.groups) == 2 else ():
        if other.form != "bands":
            continue
        sides = [np.unique(other.values[focus.rows(k) & ~np.isnan(other.values)]) for k in (0, 1)]
        if min(map(len, sides)) >= _FEWEST_VALUES:
            low, high = sorted(sides, key=lambda side: side[0])
            if 0 < high[0] - low[-1] < min(low.std(), high.std()):
                return other.name
    return None
