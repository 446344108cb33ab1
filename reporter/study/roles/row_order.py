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
# A column is sorted, if only within blocks, where this share of its moves go one way.
_SORTED = 0.9
# A column is a setting if it stays the same in this share of its steps.
_HELD = 0.5
# Up to so many units, or units of so many rows, show as steps between them that are this many times those within.
_LONGEST_BLOCK, _JUMP = 60, 2.5


def row_order(whole: Table, table: Table, response: str, excluded: Mapping[str, Note]) -> Column | None:
    """1, 2, 3, ... for the rows of `whole`, if those that are used, in `table`, plainly are one series.

    The response and most other numbers must wander. Rows are also alike where they are sorted, or listed unit by unit
    or dose by dose, so any sign of that, or of rows that have names, decides against.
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
    if not numbers or _is_sorted(own) or _is_sorted(numbers[0]) or any(map(_is_setting, [own, *numbers])):
        return None
    if any(c.levels and _is_sorted(_seen(c)) for c in others) or _has_blocks([own, *numbers]):
        return None
    # Along a column by which the rows were sorted, the response would follow a smooth curve.
    degree = 3 if any(_is_sorted(values, 1) for values in numbers) else 1
    flags = [values for values in flags if len(values) == len(own)]
    if not _wanders(own, degree, flags) or 2 * sum(_wanders(values, degree) for values in numbers) < len(numbers):
        return None
    return Column(NAME, "numeric", np.arange(1.0, len(whole) + 1))


def _seen(column: Column) -> np.ndarray:
    return column.values[:HEAD][~column.missing[:HEAD]].astype(float)


def _is_sorted(values: np.ndarray, share: float = _SORTED) -> bool:
    steps = np.diff(values)
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= share * np.count_nonzero(steps) > 0)


def _is_setting(values: np.ndarray) -> bool:
    """Held for runs of rows, unlike a rare count, which is mostly at one value anyway; or stepped evenly."""
    steps, shares = np.diff(values), np.unique(values, return_counts=True)[1] / len(values)
    by_chance = shares @ shares
    usual = np.isclose(steps, np.median(steps)).mean()
    return bool(usual - by_chance > _HELD * (1 - by_chance))


def _has_blocks(columns: Sequence[np.ndarray]) -> bool:
    """Whether the columns jump together at every so many rows, as where one unit's rows end and the next's begin."""
    rows = len(columns[0])
    steps = np.mean([np.abs(np.diff(mid_ranks(values))) for values in columns if len(values) == rows], axis=0)
    lengths = {n for k in range(2, _LONGEST_BLOCK + 1) if not rows % k for n in (k, rows // k) if 1 < n < rows}
    return any(steps[n - 1 :: n].mean() > _JUMP * np.delete(steps, np.s_[n - 1 :: n]).mean() for n in lengths)


def _wanders(values: np.ndarray, degree: int, flags: Sequence[np.ndarray] = ()) -> bool:
    design = np.column_stack([np.vander(np.linspace(-1, 1, len(values)), degree + 1), *flags])
    ranks = mid_ranks(values)
    left = ranks - design @ np.linalg.lstsq(design, ranks)[0]
    return bool(left[1:] @ left[:-1] > max(_WANDERS, _ERRORS / len(left) ** 0.5) * (left @ left) > 0)
