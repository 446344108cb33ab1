"""Tables for groups, time and place."""

from reporter.render.tables import Column, Names, Table
from reporter.results.structure import Contrast, SpatialForest, Timeline


def main_metrics(names: Names) -> tuple[str, ...]:
    """The loss that models are ranked on, then the score that readers know."""
    return ("rmse", "r2") if names.result.task == "regression" else ("log_loss", "accuracy")


def metric_header(names: Names, metric: str) -> str:
    name = names.metric(metric)
    return name[0].upper() + name[1:]


def drops(names: Names, contrast: Contrast, own_folds: str) -> Table:
    metrics = ("rmse", "mae", "r2") if names.result.task == "regression" else ("log_loss", "accuracy", "kappa", "auc")
    columns = [Column("Model"), Column("Held out"), *(Column(metric_header(names, m), "number") for m in metrics)]
    rows = [
        (names.model_title(drop.model), label, *(scores[metric] for metric in metrics))
        for drop in contrast.drops
        for label, scores in ((f"Random {names.rows}", drop.random), (own_folds, drop.structured))
    ]
    return Table(columns, rows)


def spatial_forest(names: Names, forest: SpatialForest) -> Table:
    metrics = main_metrics(names)
    own = "As in this report" if forest.random else "Random"
    rows = [
        (folds, title, *(fitted.cv[metric] for metric in metrics))
        for folds, comparison in ((own, forest.comparison), ("Random", forest.random))
        if comparison
        for title, fitted in (("Plain", comparison.everything), ("Spatial", comparison.sets[0]))
    ]
    return Table(
        [Column("Folds"), Column("Forest"), *(Column(metric_header(names, m), "number") for m in metrics)], rows
    )


def periods(names: Names, timeline: Timeline) -> Table:
    regression = names.result.task == "regression"
    is_date = names.columns[names.result.validation.columns[0]].kind == "date"
    columns = [
        Column("Period"),
        *(Column(header, "date" if is_date else "exact") for header in ("From", "To")),
        Column(names.rows.capitalize(), "count"),
        Column("Typical error", "number") if regression else Column("Wrong", "percent"),
        Column("By guessing", "number" if regression else "percent"),
        *([Column("Bias", "signed")] if regression else []),
    ]
    rows = [
        ("Test" if p.is_test else f"Fold {k}", p.start, p.end, p.rows, p.error, p.baseline_error, p.bias)[
            : len(columns)
        ]
        for k, p in enumerate(timeline.periods, 1)
    ]
    return Table(columns, rows)
