"""The overview of `--by`, as it may be forwarded."""

from reporter.results.breakdown import Breakdown


def without_small_levels(breakdown: Breakdown, min_count: int) -> Breakdown:
    """Levels of too few rows are only counted."""
    levels = tuple(level for level in breakdown.levels if level.folder or level.name is None or level.rows >= min_count)
    unnamed = breakdown.unnamed + len(breakdown.levels) - len(levels)
    return breakdown.model_copy(update={"levels": levels, "unnamed": unnamed})
