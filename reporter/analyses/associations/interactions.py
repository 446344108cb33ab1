"""One column's groups within another's: effect modification, and the strata in which a gap turns round."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from reporter.analyses.associations.comparison import LEVEL
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.models.inference.contrasts import GroupContrasts, interval, limits, ratio
from reporter.models.inference.regression import Regression
from reporter.results.associations import Modification
from reporter.stats.bands import Partition
from reporter.stats.multiplicity import holm

_MOST_COLUMNS = 4
_MOST_REPORTED = 2
# A few columns may matter only together. That would be the page's one claim, so it is held to this level.
_ALONE_LEVEL = 0.005
_MOST_GROUPS = 6
_ROWS_FOR_THIRDS = 45
# The widest and narrowest gap must differ by this share of the larger, or the test only shows how many rows there are.
_MATERIAL = 0.3
# And by so many times what is negligible.
_MARGINS = 2
# They change a finding's meaning if they differ by this share, with the cells large enough to show it.
_DECISIVE, _DECISIVE_ERRORS = 0.75, 2.5
_FEWEST_IN_CELL = 0.01


def find_interactions(
    leading: Sequence[Pattern], clear: int, fit: Regression, observed: Observed
) -> list[Modification]:
    """Among the `leading` columns, of which the first so many are `clear`. Holm's method covers the pairs."""
    fitted = {(key,) for key in fit.estimated}
    usable = [(at, p) for at, p in enumerate(leading) if p.predictor.keys in fitted and not p.predictor.is_listing]
    pairs = [
        (a, b)
        for (at, a), (_, b) in combinations(usable[:_MOST_COLUMNS], 2)
        if (at < clear or (not clear and len(usable) <= _MOST_COLUMNS)) and a.predictor.column != b.predictor.column
    ]
    p_values = np.array([fit.interaction(a.predictor.keys[0], b.predictor.keys[0]) for a, b in pairs], float)
    passed = holm(p_values, LEVEL if clear else _ALONE_LEVEL)
    found = []
    for at in np.argsort(p_values)[: passed.sum()]:
        first, second = sorted(pairs[at], key=lambda pattern: (pattern.predictor.is_number, len(pattern.groups)))
        cells = cross(first, second, p_values[at], observed)
        gaps = list(gaps_in(cells).values()) if cells else [0]
        if cells and np.ptp(gaps) > max(_MATERIAL * np.abs(gaps).max(), _MARGINS * observed.margin(first.output)):
            found += [] if _is_proportional(cells, observed) else [(cells, first, second)]
    return [_estimated(*own, fit, observed) for own in found[:_MOST_REPORTED]]


def _estimated(
    cells: Modification, first: Pattern, second: Pattern, fit: Regression, observed: Observed
) -> Modification:
    """The estimand is the difference in differences of the four corner cells, each standardised to all rows."""
    crossed = fit.with_interaction(first.predictor.keys[0], second.predictor.keys[0])
    assert crossed, "It was tested."
    across, within = (
        GroupContrasts(crossed, own.predictor.keys, _coarse(own).codes, observed.classes) for own in (first, second)
    )
    corners = [{**across.scenario(j), **within.scenario(k)} for k in cells.extremes for j in (0, -1)]
    contrast = partial(across.compare, corners, [1, -1, -1, 1], first.output)
    update = {
        "difference": interval(limits(contrast(linked=False))) if observed.study.sample.censored is None else None,
        "ratio": ratio(contrast(linked=True)) if observed.ratio_of else None,
    }
    return cells.model_copy(update=update)


def _is_proportional(cells: Modification, observed: Observed) -> bool:
    """Whether the gaps in an amount differ only because they are much the same share of different levels."""
    ends = np.array([(a.observed, b.observed) for a, *_, b in cells.cells if a and b], float)
    if observed.ratio_of not in ("means", "rates") or ends.min() <= 0:
        return False
    ratios = np.log(ends[:, 1] / ends[:, 0])
    return bool(np.ptp(ratios) < np.abs(ratios).max() / 2)


def cross(first: Pattern, second: Pattern, p_value: float, observed: Observed) -> Modification | None:
    """The observed figure in each cell. None unless two groups of the second column allow a gap in the first."""
    across, within = _coarse(first), _coarse(second)
    if min(len(across), len(within)) < 2:
        return None
    rows = np.arange(len(across.codes))
    fewest = max(first.predictor.fewest, min(_FEWEST_IN_CELL * len(rows), 20))
    cells = []
    for k in range(len(within)):
        part = Partition(np.where(within.codes == k, across.codes, -1), across.bounds)
        cells.append([g if g.rows >= fewest else None for g in observed.groups(part, first.output, rows)])
    found = Modification(
        name=first.predictor.name,
        modifier=second.predictor.name,
        p_value=p_value,
        groups=observed.groups(across, first.output),
        within=observed.groups(within, first.output),
        cells=cells,
        extremes=(0, 0),
    )
    gaps = gaps_in(found)
    if len(gaps) < 2:
        return None
    low, high = min(gaps, key=gaps.__getitem__), max(gaps, key=gaps.__getitem__)
    corners = [cells[k][end] for k in (low, high) for end in (0, -1)]
    error = np.linalg.norm([((g.upper or 0) - (g.lower or 0)) / 4 for g in corners if g])
    decisive = gaps[high] - gaps[low] > max(_DECISIVE * max(map(abs, gaps.values())), _DECISIVE_ERRORS * error)
    return found.model_copy(update={"extremes": tuple(sorted((low, high))), "decisive": bool(decisive)})


def gaps_in(cells: Modification) -> dict[int, float]:
    """The last group less the first, in each row of cells that has both."""
    return {k: (b.observed or 0) - (a.observed or 0) for k, (a, *_, b) in enumerate(cells.cells) if a and b}


def _coarse(pattern: Pattern) -> Partition:
    """Few enough groups for a table of cells: wide bands, or the pair at each end with the commonest between them."""
    predictor = pattern.predictor
    if predictor.is_ordered and not predictor.levels:
        return predictor.divided(3 if len(predictor.values) >= _ROWS_FOR_THIRDS else 2)
    if predictor.form == "months":
        # A calendar with months missing would hide its own peak.
        return predictor.partition
    a, b = pattern.pair
    rest = [k for k in np.argsort(-predictor.partition.counts, kind="stable").tolist() if k not in (a, b)]
    kept = [a, *sorted(rest[: _MOST_GROUPS - 2]), b]
    return predictor.partition.keeping(sorted(kept) if predictor.is_ordered else kept)
