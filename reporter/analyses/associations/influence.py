"""The one row, or the few, that change a finding."""

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.results.findings import Finding
from reporter.stats.rounding import significant

# The row moves the quoted gap by this share, and lies this many standard deviations from the rest of its group.
_MOVES = 0.2
_APART = 5
# Tukey's fence, in interquartile ranges. The rows beyond it are few up to this share.
_FENCE, _FEW = 1.5, 0.15
# Without them the correlation is at least this strong, and with them under this part of that.
_STRONG, _LOST = 0.5, 0.5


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


def contrary_rows(pattern: Pattern, observed: Observed) -> Finding | None:
    """A few rows far out along a number, which undo the line that all the others follow."""
    if observed.measure != "mean" or pattern.predictor.form != "bands" or pattern.within:
        return None
    known = ~np.isnan(pattern.predictor.values)
    x, y = pattern.predictor.values[known], observed.values[known]
    low, high = np.quantile(x, [0.25, 0.75])
    for is_high, far in ((True, x > high + _FENCE * (high - low)), (False, x < low - _FENCE * (high - low))):
        if not (1 < far.sum() <= _FEW * len(x) and np.ptp(x[~far]) and np.ptp(y[~far])):
            continue
        rest, whole = (np.corrcoef(x[rows], y[rows])[0, 1] for rows in (~far, slice(None)))
        # Along a curve that only flattens, they would still be among the highest or the lowest.
        against = (np.median(y[far]) - np.quantile(y[~far], 0.75 if (rest > 0) == is_high else 0.25)) * rest
        if abs(rest) > _STRONG and whole / rest < _LOST and (against < 0) == is_high:
            values = {"rows": int(far.sum()), "high": is_high}
            return Finding(code="contrary_rows", severity="critical", columns=(pattern.predictor.name,), values=values)
    return None
