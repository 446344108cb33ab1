"""Two readings on one scale in each row, such as before and after, whose difference is the question."""

from collections.abc import Sequence

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import Predictor
from reporter.results.associations import Pair
from reporter.stats.clustered import mean

# Readings share a scale if their spreads and their means are within these factors.
_SPREADS, _CENTRES = 2, 1.3
_MOST_COLUMNS, _TOGETHER = 2, 0.3


def find_pair(predictors: Sequence[Predictor], observed: Observed) -> Pair | None:
    """Only where the table has one number beside the response and little else. Chance could match one of many."""
    study, numbers = observed.study, [p for p in predictors if p.is_number]
    plain = observed.measure == "mean" and study.sample.weights is None and study.plan.record.related_by != "time"
    if not plain or len(numbers) != 1 or len(predictors) > _MOST_COLUMNS:
        return None
    (other,) = numbers
    rows = np.flatnonzero(~np.isnan(other.values))
    x, y = other.values[rows], observed.values[rows]
    low, high = sorted((x.std(), y.std()))
    measured = other.form == "bands" and study.roles.of(other.name).role == "plain"
    is_set = study.roles.is_planned(other.name) or len(np.unique(x)) < len(np.unique(y)) / 2
    alike = (
        min(x.min(), y.min()) >= 0
        and high < _SPREADS * low
        and max(x.mean(), y.mean()) < _CENTRES * min(x.mean(), y.mean())
    )
    # Two readings of one thing go together, or else their averages lie within the wider spread.
    alike &= np.corrcoef(x, y)[0, 1] > _TOGETHER or abs(x.mean() - y.mean()) < high
    if is_set or not (measured and alike):
        return None
    difference = mean(y - x, rows, study.sample.units)
    return (
        Pair(name=other.name, means=(x.mean(), y.mean()), difference=difference.interval())
        if difference.error > 0
        else None
    )
