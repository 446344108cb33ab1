"""The one row that changes a finding."""

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.results.findings import Finding
from reporter.stats.rounding import significant

# The row moves the quoted gap by this share, and lies this many standard deviations from the rest of its group.
_MOVES = 0.2
_APART = 5


def influential_row(pattern: Pattern, observed: Observed) -> Finding | None:
    """The figure without the row keeps two digits, so that the row's own value cannot be worked out from it."""
    if observed.measure not in ("mean", "rate") or pattern.within or pattern.groups[pattern.pair[0]].median is not None:
        return None
    totals, sizes = observed.totals[:, 0], observed.sizes
    for side in (1, 0):
        rows = np.flatnonzero(pattern.rows(side))
        if len(rows) <= max(observed.study.sample.min_count, _APART):
            continue
        figure = totals[rows].sum() / sizes[rows].sum()
        without = (totals[rows].sum() - totals[rows]) / (sizes[rows].sum() - sizes[rows])
        at = int(np.abs(without - figure).argmax())
        rest = np.delete(observed.values[rows], at)
        apart = abs(observed.values[rows[at]] - without[at]) > _APART * rest.std(ddof=1) > 0
        if apart and abs(without[at] - figure) >= _MOVES * abs(pattern.gap.value):
            values = {
                "row": int(observed.study.table.row_numbers[rows[at]]),
                "side": side,
                "without": significant(without[at], 2),
                "high": bool(without[at] < figure),
            }
            return Finding(
                code="influential_row", severity="critical", columns=(pattern.predictor.name,), values=values
            )
    return None
