"""Tables for groups, time and place."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, rows_column
from reporter.render.text.kinds import DISPLAYS, display
from reporter.render.text.markup import sentence
from reporter.results.structure import SchemeContrast, SpatialForest, Timeline


def main_metrics(names: Names) -> tuple[str, ...]:
    """The loss that models are ranked on, then the score that readers know."""
    return names.result.comparison.metric, display(names.result).scores[0]


def metric_column(names: Names, metric: str) -> ReportColumn:
    return ReportColumn(sentence(names.metric(metric)), "number")


def drops(names: Names, contrast: SchemeContrast, own_folds: str) -> ReportTable:
    metrics = display(names.result).contrasted
    columns = [col("common.model"), col("common.held_out"), *(metric_column(names, m) for m in metrics)]
    rows = [
        (names.model_title(drop.model), folds, *(scores[metric] for metric in metrics))
        for drop in contrast.drops
        for folds, scores in (
            (label("structure.random_rows", rows=names.rows), drop.random),
            (own_folds, drop.structured),
        )
    ]
    return ReportTable(columns, rows)


def spatial_forest(names: Names, forest: SpatialForest) -> ReportTable:
    metrics = main_metrics(names)
    own = label("structure.own_folds") if forest.random else label("structure.random")
    rows = [
        (folds, title, *(fitted.cv[metric] for metric in metrics))
        for folds, comparison in ((own, forest.comparison), (label("structure.random"), forest.random))
        if comparison
        for title, fitted in (
            (label("structure.plain"), comparison.everything),
            (label("structure.spatial"), comparison.sets[0]),
        )
    ]
    return ReportTable(
        [col("structure.folds"), col("structure.forest"), *(metric_column(names, m) for m in metrics)], rows
    )


def periods(names: Names, timeline: Timeline) -> ReportTable:
    response = names.result.response
    # A duration's error is a share, of the pairs that are put in the wrong order.
    shown = DISPLAYS["binary"] if response.kind == "duration" else display(names.result)
    per = response.exposure.per if response.exposure else 1
    is_date = names.columns[names.result.validation.columns[0]].kind == "date"
    columns = [
        col("structure.period"),
        *(col(end, "date" if is_date else "exact") for end in ("structure.from", "structure.to")),
        rows_column(names),
        ReportColumn(shown.label("error"), shown.error_format),
        col("structure.by_guessing", shown.error_format),
        *([col("structure.bias", "signed")] if shown.predicts == "number" else []),
    ]
    rows = [
        (
            label("common.test") if p.is_test else label("structure.numbered_fold", number=k),
            p.start,
            p.end,
            p.rows,
            per * p.error,
            per * p.baseline_error,
            p.bias and per * p.bias,
        )[: len(columns)]
        for k, p in enumerate(timeline.periods, 1)
    ]
    return ReportTable(columns, rows)
