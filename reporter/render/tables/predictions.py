"""Predictions for the first few new rows."""

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.results.predictions import PredictionSummary

FLAGS = {
    "outside_range": "outside range",
    "unseen_level": "unseen level",
    "filled": "value filled in",
    "unlike_training": "unlike training",
}


def first_rows(names: Names, summary: PredictionSummary) -> ReportTable:
    response = names.result.response
    if response.classes:
        chance = f"Chance of {response.event}" if response.event else "Its chance"
        columns = [ReportColumn("Likeliest class"), ReportColumn(chance, "percent")]
    else:
        columns = [
            ReportColumn(f"Predicted {names.with_unit(response.name)}", "number"),
            ReportColumn("90% interval", "span"),
        ]
    rows = [
        (
            new.row,
            *((new.predicted_class, new.value) if response.classes else (new.value, (new.lower, new.upper))),
            ", ".join(FLAGS[flag] for flag in new.flags) or "none",
        )
        for new in summary.first
    ]
    return ReportTable([ReportColumn("Row", "count"), *columns, ReportColumn("Flags")], rows)


def by_model(names: Names, summary: PredictionSummary) -> ReportTable:
    columns = [ReportColumn(f"Row {new.row}", "percent" if new.predicted_class else "number") for new in summary.first]
    rows = [(names.model_title(key), *values) for key, values in summary.by_model.items()]
    return ReportTable([ReportColumn("Model"), *columns], rows, strong=[list(summary.by_model).index(summary.model)])
