"""The table of segments."""

from reporter.render.tables import Names, ReportTable, col, label
from reporter.render.text import conditions
from reporter.results.associations import Overall
from reporter.results.segments import Segments


def extremes(names: Names, found: Segments, measure: Overall) -> ReportTable:
    """All rows stand between the highest segments and the lowest."""
    used = names.result.data.rows_used
    rows: list[tuple[object, ...]] = [
        (
            conditions.rule(names, segment.conditions),
            segment.rows,
            segment.rows / used,
            segment.observed * measure.per,
            segment.confirmed * measure.per,
        )
        for segment in found.segments
    ]
    middle = sum(segment.side == "highest" for segment in found.segments)
    rows.insert(middle, (label("segments.all", rows=names.rows), used, None, found.overall * measure.per, None))
    columns = [
        col("segments.segment"),
        col("segments.size", "count"),
        col("segments.share", "percent"),
        *(col(f"segments.{key}", "percent" if measure.is_share else "number") for key in ("observed", "confirmed")),
    ]
    return ReportTable(columns, rows, strong=[middle])
