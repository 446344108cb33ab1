"""Predictions for the first few new rows."""

from reporter.render.tables import Names, ReportTable, col, label
from reporter.render.text.kinds import display
from reporter.results.predictions import PredictionSummary


def first_rows(names: Names, summary: PredictionSummary) -> ReportTable:
    response = names.result.response
    predicts = display(names.result).predicts
    if predicts == "number":
        columns = [
            col("predictions.predicted", "number", response=names.with_unit(response.name)),
            col("predictions.interval", "span"),
        ]
    else:
        chance = "predictions.chance_of" if predicts == "event" else "predictions.its_chance"
        columns = [col("predictions.likeliest_class"), col(chance, "percent", event=response.event)]
    rows = [
        (
            new.row,
            *((new.value, (new.lower, new.upper)) if predicts == "number" else (new.predicted_class, new.value)),
            ", ".join(label(f"predictions.flag.{flag}") for flag in new.flags) or label("predictions.none"),
        )
        for new in summary.first
    ]
    return ReportTable([col("predictions.row", "count"), *columns, col("predictions.flags")], rows)


def by_model(names: Names, summary: PredictionSummary) -> ReportTable:
    columns = [
        col("predictions.numbered_row", "percent" if new.predicted_class else "number", row=new.row)
        for new in summary.first
    ]
    rows = [(names.model_title(key), *values) for key, values in summary.by_model.items()]
    return ReportTable([col("common.model"), *columns], rows, strong=[list(summary.by_model).index(summary.model)])
