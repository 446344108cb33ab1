"""Tables for groups, time and place."""

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.results.structure import SchemeContrast, SpatialForest, Timeline


def main_metrics(names: Names) -> tuple[str, ...]:
    """The loss that models are ranked on, then the score that readers know."""
    return ("rmse", "r2") if names.result.task == "regression" else ("log_loss", "accuracy")


def metric_header(names: Names, metric: str) -> str:
    name = names.metric(metric)
    return name[0].upper() + name[1:]


def drops(names: Names, contrast: SchemeContrast, own_folds: str) -> ReportTable:
    metrics = ("rmse", "mae", "r2") if names.result.task == "regression" else ("log_loss", "accuracy", "kappa", "auc")
    columns = [
        ReportColumn("Model"),
        ReportColumn("Held out"),
        *(ReportColumn(metric_header(names, m), "number") for m in metrics),
    ]
    rows = [
        (names.model_title(drop.model), label, *(scores[metric] for metric in metrics))
        for drop in contrast.drops
        for label, scores in ((f"Random {names.rows}", drop.random), (own_folds, drop.structured))
    ]
    return ReportTable(columns, rows)


def spatial_forest(names: Names, forest: SpatialForest) -> ReportTable:
    metrics = main_metrics(names)
    own = "As in this report" if forest.random else "Random"
    rows = [
        (folds, title, *(fitted.cv[metric] for metric in metrics))
        for folds, comparison in ((own, forest.comparison), ("Random", forest.random))
        if comparison
        for title, fitted in (("Plain", comparison.everything), ("Spatial", comparison.sets[0]))
    ]
    return ReportTable(
        [
            ReportColumn("Folds"),
            ReportColumn("Forest"),
            *(ReportColumn(metric_header(names, m), "number") for m in metrics),
        ],
        rows,
    )


def periods(names: Names, timeline: Timeline) -> ReportTable:
    regression = names.result.task == "regression"
    is_date = names.columns[names.result.validation.columns[0]].kind == "date"
    columns = [
        ReportColumn("Period"),
        *(ReportColumn(header, "date" if is_date else "exact") for header in ("From", "To")),
        ReportColumn(names.rows.capitalize(), "count"),
        ReportColumn("Typical error", "number") if regression else ReportColumn("Wrong", "percent"),
        ReportColumn("By guessing", "number" if regression else "percent"),
        *([ReportColumn("Bias", "signed")] if regression else []),
    ]
    rows = [
        ("Test" if p.is_test else f"Fold {k}", p.start, p.end, p.rows, p.error, p.baseline_error, p.bias)[
            : len(columns)
        ]
        for k, p in enumerate(timeline.periods, 1)
    ]
    return ReportTable(columns, rows)
