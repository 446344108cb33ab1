"""Tables that compare the models and the predictors."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text.kinds import display
from reporter.render.text.labels import labels
from reporter.render.text.markup import sentence
from reporter.results.comparison import Comparison
from reporter.results.drivers import Explanation
from reporter.results.model import BASELINE

# Their size follows the response, so they cannot have fixed decimal places.
_SIZED = ("rmse", "mse", "mae", "mape", "deviance")


def scored(names: Names, part: str, metric: str, decimals: int | None = None) -> ReportColumn:
    """A metric's column, on the "train", "cv" or "test" rows."""
    return col(f"comparison.scored.{part}", "number", decimals, metric=names.metric(metric))


def ranking(names: Names, comparison: Comparison) -> ReportTable:
    result = names.result
    part = "test" if result.validation.test_rows else "cv"
    metrics = [comparison.metric] * (part == "test") + [*display(result).scores]
    columns = [
        col("common.model"),
        scored(names, "train", comparison.metric),
        scored(names, "cv", comparison.metric),
        col("common.interval", "span"),
        col("comparison.gap_to_the_first", "percent", 0 if (comparison.ranking[-1].gap.estimate or 0) >= 10 else 1),
        *(scored(names, part, m, None if m in (comparison.metric, *_SIZED) else 3) for m in metrics),
    ]
    rows = []
    for standing in comparison.ranking:
        scores = _scores(names, standing.model, "metrics", part)
        against = (
            ""
            if standing is comparison.ranking[0]
            else label("comparison.ties")
            if standing.ties
            else standing.gap.estimate
        )
        title = names.model_title(standing.model)
        rows.append(
            (
                title,
                _training(names, standing.model),
                standing.cv.estimate,
                standing.cv,
                against,
                *map(scores.get, metrics),
            )
        )
    preferred = [k for k, standing in enumerate(comparison.ranking) if standing.model == comparison.simplest]
    return ReportTable(columns, rows, strong=preferred)


def own_scores(names: Names, key: str) -> ReportTable:
    """One model's line of scores, with the verdict on its fit."""
    result = names.result
    metric, fit = result.comparison.metric, result.models[key].fit
    parts = ["train", "cv", "test"] if result.validation.test_rows else ["train", "cv"]
    shown = [*((part, metric) for part in parts), (parts[-1], display(result).scores[0])]
    row = [_training(names, key), *(_scores(names, key, "metrics", part).get(name) for part, name in shown[1:])]
    columns = [scored(names, part, name, None if name == metric else 3) for part, name in shown]
    return ReportTable([*columns, col("comparison.verdict")], [(*row, fit and label(f"comparison.fit.{fit}"))])


def _training(names: Names, key: str) -> float | str | None:
    """An error of next to nothing would force its decimal places on the whole column."""
    comparison = names.result.comparison
    if "exact_in_training" in comparison.verdicts.scores.get(key, ()):
        return label("comparison.almost_zero")
    return _scores(names, key, "metrics", "train").get(comparison.metric)


def scores(names: Names, scale: str, models: int | None = None) -> ReportTable:
    """Every metric of every model, or of the first `models`; `scale` names a field of the model."""
    found = [
        (names.model_title(standing.model), title, values)
        for standing in names.result.comparison.ranking[:models]
        for part, title in labels("comparison.part").items()
        if (values := _scores(names, standing.model, scale, part))
    ]
    metrics = [key for key in (found[0][2] if found else ()) if any(row[2][key] is not None for row in found)]
    columns = [ReportColumn(sentence(names.metric(key)), "number", None if key in _SIZED else 3) for key in metrics]
    rows = [(model, title, *map(values.get, metrics)) for model, title, values in found]
    return ReportTable([col("common.model"), col("comparison.scored_on"), *columns], rows)


def _scores(names: Names, key: str, scale: str, part: str) -> dict[str, float | None]:
    """The baseline's predictions vary only from fold to fold, so their correlation with the response means nothing."""
    found = getattr(getattr(names.result.models[key], scale), part) or {}
    return {metric: None if (key, metric) == (BASELINE, "r2_corr") else value for metric, value in found.items()}


def groups(names: Names, explanation: Explanation) -> ReportTable:
    rows = []
    for entry in explanation.importance[:8]:
        lead, *others = map(names.label, entry.columns)
        listed = ", ".join(others[:8])
        if others:
            rows.append((lead, label("common.and_more", names=listed, count=len(others) - 8) if others[8:] else listed))
    return ReportTable([col("comparison.shown_as"), col("comparison.together_with")], rows)


def themes(names: Names, explanation: Explanation) -> ReportTable:
    return ReportTable(
        [col("comparison.theme"), col("comparison.rise_in_loss", "percent")], list(explanation.themes.items())
    )
