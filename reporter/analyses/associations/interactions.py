"""Gaps that depend on another column, with the observed figure in each cell."""

from itertools import combinations

import numpy as np

from reporter.analyses.associations.comparison import LEVEL, Compared
from reporter.analyses.associations.observed import Observed
from reporter.models.inference.regression import Regression
from reporter.results.associations import Modification
from reporter.stats.bands import Partition
from reporter.stats.multiplicity import holm

_MOST_COLUMNS = 4
_MOST_TOLD = 2
_MOST_GROUPS = 5
_ROWS_FOR_THIRDS = 200
# The widest and narrowest gap must differ by this share of the larger, or the test only shows how many rows there are.
_MATERIAL = 0.3


def find_interactions(compared: list[Compared], fit: Regression, observed: Observed) -> list[Modification]:
    """Among the leading columns, of which one in each pair must be clear by itself. Holm's method covers the pairs."""
    # A column that the others all but determine was compared in a regression of its own, and is not in this one.
    fitted = {(key,) for key in (*fit.included, *fit.added)}
    leading = [c for c in compared if tuple(c.subject.keys) in fitted and not c.subject.through and c.strength]
    pairs = [
        (a, b)
        for a, b in combinations(leading[:_MOST_COLUMNS], 2)
        if (a.association.clear or b.association.clear) and a.subject.column != b.subject.column
    ]
    p_values = np.array([fit.interaction(a.subject.keys[0], b.subject.keys[0]) for a, b in pairs], float)
    passed = holm(p_values, LEVEL)
    found = (_cells(pairs[at][0], pairs[at][1], p_values[at], observed) for at in np.argsort(p_values) if passed[at])
    return [modification for modification in found if modification][:_MOST_TOLD]


def _cells(first: Compared, second: Compared, p_value: float, observed: Observed) -> Modification | None:
    if len(second.subject.partition) < len(first.subject.partition):
        first, second = second, first
    across, within = _coarse(first), _coarse(second)
    if min(len(across), len(within)) < 2:
        return None
    cells = []
    for k in range(len(within)):
        groups = observed.groups(Partition(np.where(within.codes == k, across.codes, -1), across.bounds), first.output)
        cells.append([group if group.rows >= first.subject.fewest else None for group in groups])
    gaps = {k: (b.observed or 0) - (a.observed or 0) for k, (a, *_, b) in enumerate(cells) if a and b}
    order = sorted(gaps, key=gaps.__getitem__)
    if len(order) < 2 or gaps[order[-1]] - gaps[order[0]] <= _MATERIAL * max(map(abs, gaps.values())):
        return None
    return Modification(
        name=first.subject.name,
        modifier=second.subject.name,
        p_value=p_value,
        groups=observed.groups(across, first.output),
        within=observed.groups(within, first.output),
        cells=cells,
        extremes=sorted((order[0], order[-1])),
    )


def _coarse(compared: Compared) -> Partition:
    """Few enough groups for a table of cells: wide bands, or the pair at each end with the commonest between them."""
    subject = compared.subject
    if subject.is_ordered and not subject.levels:
        return subject.divided(3 if len(subject.values) >= _ROWS_FOR_THIRDS else 2)
    a, b = compared.pair
    rest = [k for k in np.argsort(-subject.partition.counts, kind="stable").tolist() if k not in (a, b)]
    kept = [a, *sorted(rest[: _MOST_GROUPS - 2]), b]
    return subject.partition.keeping(sorted(kept) if subject.is_ordered else kept)
