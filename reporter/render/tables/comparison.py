"""Tables that compare the models and the predictors."""

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.results.comparison import Comparison
from reporter.results.drivers import Explanation

_PARTS = {"train": "Training", "cv": "Cross-validation", "test": "Test"}


def ranking(names: Names, comparison: Comparison) -> ReportTable:
    result = names.result
    part = "test" if result.validation.test_rows else "cv"
    label = "Test" if part == "test" else "CV"
    metrics = ["r2", "r2_corr"] if result.task == "regression" else ["accuracy", "auc"]
    metrics = [comparison.metric] * (part == "test") + metrics
    columns = [
        ReportColumn("Model"),
        ReportColumn(f"CV {names.metric(comparison.metric)}", "number"),
        ReportColumn("95% interval", "span"),
        ReportColumn("Gap to the first", "percent", 0 if (comparison.ranking[-1].gap.estimate or 0) >= 10 else 1),
        *(ReportColumn(f"{label} {names.metric(m)}", "number", None if m == comparison.metric else 3) for m in metrics),
    ]
    rows = []
    for standing in comparison.ranking:
        scores = _scores(names, standing.model, "metrics", part)
        against = "" if standing is comparison.ranking[0] else "ties" if standing.ties else standing.gap.estimate
        rows.append(
            (names.model_title(standing.model), standing.cv.estimate, standing.cv, against, *map(scores.get, metrics))
        )
    return ReportTable(columns, rows, strong=[[s.model for s in comparison.ranking].index(result.best_model)])


def scores(names: Names, scale: str) -> ReportTable:
    """Every metric of every model; `scale` is "metrics" or "original_metrics"."""
    found = [
        (names.model_title(standing.model), label, values)
        for standing in names.result.comparison.ranking
        for part, label in _PARTS.items()
        if (values := _scores(names, standing.model, scale, part))
    ]
    metrics = [key for key in (found[0][2] if found else ()) if any(row[2][key] is not None for row in found)]
    sized = ("rmse", "mse", "mae", "mape")
    headers = [names.metric(key)[0].upper() + names.metric(key)[1:] for key in metrics]
    columns = [
        ReportColumn(header, "number", None if key in sized else 3)
        for key, header in zip(metrics, headers, strict=True)
    ]
    rows = [(model, label, *map(values.get, metrics)) for model, label, values in found]
    return ReportTable([ReportColumn("Model"), ReportColumn("Scored on"), *columns], rows)


def _scores(names: Names, key: str, scale: str, part: str) -> dict[str, float | None]:
    """The baseline's predictions vary only from fold to fold, so their correlation with the response means nothing."""
    found = getattr(getattr(names.result.models[key], scale), part) or {}
    return {metric: None if (key, metric) == ("baseline", "r2_corr") else value for metric, value in found.items()}


def groups(names: Names, explanation: Explanation) -> ReportTable:
    rows = []
    for entry in explanation.importance[:8]:
        lead, *others = map(names.label, entry.columns)
        if others:
            rows.append((lead, ", ".join(others[:8]) + (f" and {len(others) - 8:,} more" if len(others) > 8 else "")))
    return ReportTable([ReportColumn("Shown as"), ReportColumn("Together with")], rows)


def themes(names: Names, explanation: Explanation) -> ReportTable:
    return ReportTable(
        [ReportColumn("Theme"), ReportColumn("Rise in loss", "percent")], list(explanation.themes.items())
    )
