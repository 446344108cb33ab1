"""Tables for forward selection and sets of predictors."""

from collections.abc import Mapping

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.render.tables.structure import main_metrics, metric_header
from reporter.results.structure import Selection, SetComparison


def sets(names: Names, comparison: SetComparison, titles: Mapping[str, str]) -> ReportTable:
    metrics, everything = main_metrics(names), comparison.everything
    sources = ("CV", "Test") if everything.test else ("CV",)
    columns = [
        ReportColumn("Set"),
        ReportColumn("Size", "count"),
        *(ReportColumn(f"{source} {names.metric(metric)}", "number") for source in sources for metric in metrics),
        ReportColumn("Extra error", "percent"),
        ReportColumn("95% interval", "percent_span"),
    ]
    rows = [
        (
            "All predictors" if one is everything else titles.get(one.name, one.name),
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
        ReportColumn("Model"),
        ReportColumn("Clusters", "count"),
        *(ReportColumn(metric_header(names, metric), "number") for metric in metrics),
        ReportColumn("Size", "count"),
        ReportColumn("Predictors"),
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
