"""Tables for forward selection and sets of predictors."""

from collections.abc import Mapping

from reporter.render.tables import Names, ReportTable, col, label
from reporter.render.tables.comparison import scored
from reporter.render.tables.structure import main_metrics, metric_column
from reporter.results.structure import Selection, SetComparison


def sets(names: Names, comparison: SetComparison, titles: Mapping[str, str]) -> ReportTable:
    metrics, everything = main_metrics(names), comparison.everything
    sources = ("cv", "test") if everything.test else ("cv",)
    columns = [
        col("selection.set"),
        col("selection.size", "count"),
        *(scored(names, source, metric) for source in sources for metric in metrics),
        col("selection.extra_error", "percent"),
        col("common.interval", "percent_span"),
    ]
    rows = [
        (
            label("selection.all_predictors") if one is everything else titles.get(one.name, one.name),
            len(one.columns),
            *(scores[metric] for scores in (one.cv, one.test) if scores for metric in metrics),
            *((None, None) if one is everything else (one.gap.estimate, one.gap)),
        )
        for one in (everything, *comparison.sets)
    ]
    return ReportTable(columns, rows)


def runs(names: Names, selection: Selection) -> ReportTable:
    metrics = main_metrics(names)
    columns = [
        col("common.model"),
        col("selection.clusters", "count"),
        *(metric_column(names, metric) for metric in metrics),
        col("selection.size", "count"),
        col("selection.predictors"),
    ]
    rows = [
        (
            names.model_title(run.model),
            run.clusters,
            *(run.metrics[metric] for metric in metrics),
            len(run.columns),
            ", ".join(map(names.label, run.columns)),
        )
        for run in selection.runs
    ]
    return ReportTable(columns, rows, limit=len(rows))
