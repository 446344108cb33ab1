"""The overview of `--by`, as it may be forwarded."""

from reporter.results.breakdown import Breakdown
from reporter.results.data import Data
from reporter.study.disclosure.messages import without_cells


def without_small_levels(breakdown: Breakdown, data: Data) -> Breakdown:
    """Levels of too few rows are only counted, and the reason that a level has no report quotes no cell."""
    names = [column.name for column in data.columns]
    levels = tuple(
        level.model_copy(update={"refusal": level.refusal and without_cells(level.refusal, names)})
        for level in breakdown.levels
        if level.folder or level.name is None or level.rows >= data.min_count
    )
    unnamed = breakdown.unnamed + len(breakdown.levels) - len(levels)
    return breakdown.model_copy(update={"levels": levels, "unnamed": unnamed})
