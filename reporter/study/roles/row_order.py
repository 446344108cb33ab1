"""A series that was exported without its time, so that only the order of its rows tells it."""

from collections.abc import Mapping, Sequence

import numpy as np

from reporter.results.base import Note
from reporter.stats.descriptive import mid_ranks
from reporter.study.roles.evidence import HEAD, SCANNED_COLUMNS
from reporter.study.roles.screening import counts_rows
from reporter.tables.table import Column, Table, fold

NAME = "period"
_FEWEST_ROWS = 20
# A column wanders from this autocorrelation of its ranks around their trend, and so many standard errors of noise's.
_WANDERS, _ERRORS = 0.5, 2.5
# Where no column is sorted, a trend is evidence too, from this autocorrelation of the ranks themselves.
_DRIFTS = 0.8
# A column is sorted, if only within blocks, where this share of its moves go one way.
_SORTED, _THROUGHOUT = 0.9, 0.99
# A column is a setting if it stays the same in this share of its steps.
_HELD = 0.5
# Up to so many units, or units of so many rows, show as steps between them that are this many times those within.
_LONGEST_BLOCK, _JUMP = 60, 2.5
# Groups are sought in so many rows and columns, since the search takes the square of the rows.
_SEARCHED_ROWS, _SEARCHED_COLUMNS = 400, 5
# Within its runs some column of a series with jumps keeps this autocorrelation. Groups have none. Chosen by simulation.
_WITHIN_RUNS = 0.2
# The runs and the noise around them are estimated in turn, so many times.
_ROUNDS = 2
# With a second lag, an autoregression can follow a series that is read with noise.
_LAGS = 2


def row_order(whole: Table, table: Table, response: str, excluded: Mapping[str, Note]) -> Column | None:
    """1, 2, 3, ... for the rows of `whole`, if those that are used, in `table`, plainly are one series.

    The response and a third of the other numbers must wander. Rows are also alike where they are sorted, or listed unit
    by unit or dose by dose, so any sign of that, or of rows that have names, decides against. A response that only
    grows, as a price index does, is told from one that the rows were sorted by if most of the others still wander.
    """
    y = table.column(response)
    others = [c for c in table.columns[:SCANNED_COLUMNS] if c is not y and not (c.kind == "numeric" and counts_rows(c))]
    if len(table) < _FEWEST_ROWS or y.kind != "numeric" or any(fold(c.name) == NAME for c in table.columns):
        return None
    if any(c.kind != "numeric" and len(np.unique(c.values[:HEAD])) > 2 for c in others):
        return None
    if any(why.code in ("identifier", "row_number") for c in others if (why := excluded.get(c.name))):
        return None
    varied = [values for c in others if len(np.unique(values := _seen(c))) > 1]
    flags, numbers = ([v for v in varied if (len(np.unique(v)) == 2) == two] for two in (True, False))
    own = _seen(y)
    if not numbers or any(map(_is_setting, [own, *numbers])):
        return None
    unsorted = [values for values in numbers if not _is_sorted(values, 1)]
    in_blocks = _is_sorted(numbers[0]) and not _is_sorted(numbers[0], 1)
    if not unsorted or in_blocks or any(c.levels and _is_sorted(_seen(c)) for c in others):
        return None
    along = len(unsorted) < len(numbers) or _is_sorted(own)
    wandering = sum(_wanders(values, along) for values in unsorted)
    flags = [values for values in flags if len(values) == len(own)]
    moves = (
        _only_grows(own) and wandering >= max(2, len(unsorted) / 2) if _is_sorted(own) else _wanders(own, along, flags)
    )
    if not moves or 3 * wandering < len(unsorted):
        return None
    whole_columns = np.array([values for values in (own, *unsorted) if len(values) == len(own)])
    if _has_even_blocks([own, *numbers]) or _is_in_groups(whole_columns[:_SEARCHED_COLUMNS, :_SEARCHED_ROWS]):
        return None
    return Column(NAME, "numeric", np.arange(1.0, len(whole) + 1))


def _seen(column: Column) -> np.ndarray:
    return column.values[:HEAD][~column.missing[:HEAD]].astype(float)


def _is_sorted(values: np.ndarray, share: float = _SORTED) -> bool:
    steps = np.diff(values)
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= share * np.count_nonzero(steps) > 0)


def _only_grows(values: np.ndarray) -> bool:
    """Or only shrinks, from the first row to the last, and does not start again with each unit."""
    return bool(abs(np.corrcoef(mid_ranks(values), np.arange(len(values)))[0, 1]) > _THROUGHOUT)


def _is_setting(values: np.ndarray) -> bool:
    """Held for runs of rows, unlike a rare count, which is mostly at one value anyway; or stepped evenly."""
    steps, shares = np.diff(values), np.unique(values, return_counts=True)[1] / len(values)
    by_chance = shares @ shares
    usual = np.isclose(steps, np.median(steps)).mean()
    return bool(usual - by_chance > _HELD * (1 - by_chance))


def _has_even_blocks(columns: Sequence[np.ndarray]) -> bool:
    """Whether the columns jump together at every so many rows, as where one unit's rows end and the next's begin."""
    rows = len(columns[0])
    steps = np.mean([np.abs(np.diff(mid_ranks(values))) for values in columns if len(values) == rows], axis=0)
    lengths = {n for k in range(2, _LONGEST_BLOCK + 1) if not rows % k for n in (k, rows // k) if 1 < n < rows}
    return any(steps[n - 1 :: n].mean() > _JUMP * np.delete(steps, np.s_[n - 1 :: n]).mean() for n in lengths)


def _is_in_groups(columns: np.ndarray) -> bool:
    """Whether flat runs with jumps between them fit better than an autoregression, by Schwarz's criterion.

    The runs are those of optimal partitioning (Jackson and others, 2005), on columns whose steps are uncorrelated.
    """
    rows = columns.shape[1]
    centred = (columns - columns.mean(axis=1, keepdims=True)) / np.maximum(columns.std(axis=1, keepdims=True), 1e-300)
    axes, spreads, _ = np.linalg.svd(np.diff(centred), full_matrices=False)
    kept = spreads > 1e-6 * spreads[0]
    z = (axes[:, kept] / spreads[kept]).T @ centred * rows**0.5
    serial = float(np.mean([np.mean(_innovations(own) ** 2) for own in z]))
    # Each run costs its place, and a level in each column.
    penalty, noise = (len(z) + 1) * np.log(rows), serial / 2
    for _ in range(_ROUNDS):
        runs = _partition(z, penalty * noise)
        noise = max(np.mean(_around(z, runs) ** 2), 1e-12)
    left = _around(centred, runs)
    is_flat = all(own[1:] @ own[:-1] <= _WITHIN_RUNS * (own @ own) for own in left)
    return bool(is_flat and z.size * np.log(serial / noise) > runs[-1] * penalty - (_LAGS + 1) * len(z) * np.log(rows))


def _innovations(values: np.ndarray) -> np.ndarray:
    """What a trend and the `_LAGS` values before leave of each."""
    windows = np.lib.stride_tricks.sliding_window_view(values, _LAGS + 1)
    design = np.column_stack([np.vander(np.linspace(-1, 1, len(windows)), 2), windows[:, :-1]])
    return np.asarray(windows[:, -1] - design @ np.linalg.lstsq(design, windows[:, -1])[0])


def _partition(z: np.ndarray, penalty: float) -> np.ndarray:
    """Each row's run, such that the squares around the runs' means are least if each run adds `penalty` to them."""
    sums, rows = np.pad(z.cumsum(axis=1), ((0, 0), (1, 0))), z.shape[1]
    best, starts = np.zeros(rows + 1), np.zeros(rows + 1, int)
    for stop in range(1, rows + 1):
        costs = best[:stop] - np.sum((sums[:, [stop]] - sums[:, :stop]) ** 2, axis=0) / np.arange(stop, 0, -1)
        best[stop], starts[stop] = costs.min() + penalty, costs.argmin()
    begins, at = np.zeros(rows, int), rows
    while at := starts[at]:
        begins[at] = 1
    return begins.cumsum()


def _around(columns: np.ndarray, runs: np.ndarray) -> np.ndarray:
    return np.array([own - (np.bincount(runs, own) / np.bincount(runs))[runs] for own in columns])


def _wanders(values: np.ndarray, along_sorted: bool, flags: Sequence[np.ndarray] = ()) -> bool:
    """Along a column by which the rows were sorted it would follow a smooth curve, so there it must leave a cubic."""
    ranks = mid_ranks(values)

    def around(degree: int) -> float:
        design = np.column_stack([np.vander(np.linspace(-1, 1, len(values)), degree + 1), *flags])
        left = ranks - design @ np.linalg.lstsq(design, ranks)[0]
        return float(left[1:] @ left[:-1] / (left @ left or 1))

    least = max(_WANDERS, _ERRORS / len(values) ** 0.5)
    return around(3) > least if along_sorted else around(1) > least or around(0) > _DRIFTS
