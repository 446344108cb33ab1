"""Tables for forward selection and sets of predictors."""

from collections.abc import Mapping

from reporter.render.tables import Column, Names, Table
from reporter.render.tables.structure import main_metrics, metric_header
from reporter.results.structure import Selection, SetComparison


def sets(names: Names, comparison: SetComparison, titles: Mapping[str, str]) -> Table:
    metrics, everything = main_metrics(names), comparison.everything
    sources = ("CV", "Test") if everything.test else ("CV",)
    columns = [
        Column("Set"),
        Column("Size", "count"),
        *(Column(f"{source} {names.metric(metric)}", "number") for source in sources for metric in metrics),
        Column("Extra error", "percent"),
        Column("95% interval", "percent_span"),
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
    return Table(columns, rows)


def runs(names: Names, selection: Selection) -> Table:
    metrics = main_metrics(names)
    columns = [
        Column("Model"),
        Column("Clusters", "count"),
        *(Column(metric_header(names, metric), "number") for metric in metrics),
        Column("Size", "count"),
        Column("Predictors"),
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
    return Table(columns, rows, limit=len(rows))
