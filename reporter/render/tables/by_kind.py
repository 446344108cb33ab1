"""The response by its leading predictors, in the terms of its kind."""

from collections.abc import Callable

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, rows_column
from reporter.render.text import numbers
from reporter.results.kinds import KindSummary, Subset

_Figures = list[tuple[ReportColumn, Callable[[Subset], float | None]]]


def subset_name(subset: Subset) -> str:
    if subset.level is not None:
        return subset.level
    ends = {end: numbers.exact(value) for end in ("start", "stop") if (value := getattr(subset, end)) is not None}
    return label("by_kind." + ("between" if len(ends) == 2 else "from" if "start" in ends else "under"), **ends)


def subsets(names: Names, summary: KindSummary) -> ReportTable:
    figures = _figures(names, summary)
    named = [
        (names.label(split.column) if k == 0 else "", subset_name(subset), subset)
        for split in summary.splits
        for k, subset in enumerate(split.subsets)
    ]
    rows = [
        (column, group, subset.rows, *(read(subset) for _, read in figures))
        for column, group, subset in (*named, (label("by_kind.all"), "", summary.overall))
    ]
    columns = [col("common.predictor"), col("by_kind.group"), rows_column(names), *(column for column, _ in figures)]
    return ReportTable(columns, rows)


def _figures(names: Names, summary: KindSummary) -> _Figures:
    response, cut = names.result.response, summary.cut
    if cut is not None:
        return [(col("by_kind.at_least", "percent", level=response.classes[cut]), lambda s: sum(s.shares[cut:]))]
    if exposure := response.exposure:
        share = response.kind == "proportion"
        rate = (
            col("by_kind.share", "percent") if share else col("by_kind.rate", "number", per=numbers.count(exposure.per))
        )
        return [
            (ReportColumn(names.label(response.name), "count"), lambda s: s.total),
            (ReportColumn(names.label(exposure.column), "number"), lambda s: s.exposure),
            (rate, lambda s: (s.mean or 0) * (1 if share else exposure.per)),
        ]
    marks = {"duration": "censored", "proportion": "bound"}.get(
        response.kind, "detected" if response.censoring else "zero"
    )
    marked: _Figures = [(col(f"by_kind.{marks}", "percent"), lambda s: s.share)] if summary.overall.share else []
    return [
        *marked,
        (col("by_kind.median", "number"), lambda s: s.median),
        (col("by_kind.mean", "number"), lambda s: s.mean),
    ]
