"""Predictions for new rows, and the gains of a ranked list."""

from reporter.render.tables import Names, ReportTable, col, label
from reporter.render.text.kinds import display
from reporter.results.predictions import Gains, PredictionSummary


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


def expected_classes(names: Names, summary: PredictionSummary) -> ReportTable:
    counts = dict(zip(names.result.response.classes, summary.class_counts, strict=True))
    columns = [
        col("common.class"),
        col("predictions.expected", "count"),
        col("predictions.interval", "span", 0),
        col("predictions.predicted_as", "count"),
    ]
    rows = [
        (t.level, round(t.expected), (round(t.lower), round(t.upper)), counts[t.level or ""]) for t in summary.totals
    ]
    return ReportTable(columns, rows)


def gains(names: Names, found: Gains) -> ReportTable:
    whole = found.points[-1]
    columns = [
        col("predictions.gains.top", "count"),
        col("predictions.gains.share_listed", "percent", 0),
        col("predictions.gains.found", "count", sought=found.sought),
        col("predictions.gains.at_random", "count"),
        col("predictions.gains.share_found", "percent", 0),
        col("predictions.gains.lift", "number", 1),
    ]
    rows = [
        (p.rows, p.rows / whole.rows, round(p.found), round(p.at_random), p.found / whole.found, p.found / p.at_random)
        for p in found.points
    ]
    return ReportTable(columns, rows, strong=[found.quoted])
