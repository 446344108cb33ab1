"""Confusion matrices and their statistics."""

from collections.abc import Sequence
from operator import attrgetter

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, worded
from reporter.render.text import numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import labels
from reporter.results.classification import Confusion, Rows

OVERALL = ("no_information_rate", "accuracy_p_value", "kappa", "mcnemar_p_value", "balanced_accuracy", "auc", "brier")
BY_CLASS = (
    *("sensitivity", "specificity", "positive_predictive_value", "negative_predictive_value"),
    *("prevalence", "detection_rate", "detection_prevalence", "f1", "youden"),
)


def matrices(names: Names, confusions: Sequence[Confusion]) -> ReportTable:
    """Side by side, with predicted classes down the side as caret has them."""
    classes = names.result.response.classes
    prefixes = [
        label(f"classification.source.{part.source}") + ": " if len(confusions) > 1 else "" for part in confusions
    ]
    columns = [
        col("classification.really", "count", prefix=prefix, name=name) for prefix in prefixes for name in classes
    ]
    rows = [(name, *(count for part in confusions for count in part.counts[i])) for i, name in enumerate(classes)]
    return ReportTable([col("classification.predicted"), *columns], rows)


def statistics(names: Names, confusions: Sequence[Confusion]) -> ReportTable:
    binary = display(names.result).predicts == "event"
    ends = {"accuracy": "estimate", "lower": "lower", "upper": "upper"}
    found = {key: [getattr(part.accuracy, end) for part in confusions] for key, end in ends.items()}
    for field in OVERALL:
        values = [getattr(part, field) for part in confusions]
        if field.endswith("p_value"):
            values = [
                worded(numbers.p_cell(value), value, "p") if value is not None and value < numbers.SMALLEST_P else value
                for value in values
            ]
        found[field if binary else field.replace("mcnemar", "bowker")] = values
    for field in BY_CLASS if binary else ():
        found[field] = [getattr(part.classes[0], field) for part in confusions]
    rows = [
        (label(f"classification.statistic.{key}"), *values, label(f"classification.meaning.{key}") or None)
        for key, values in found.items()
    ]
    columns = [col(f"classification.source.{part.source}", "number", 3) for part in confusions]
    return ReportTable([col("classification.statistic_header"), *columns, col("classification.meaning_header")], rows)


def by_class(names: Names, confusion: Confusion) -> ReportTable:
    fields = labels("classification.short")
    columns = [
        col("common.class"),
        col("classification.cases", "count"),
        *(ReportColumn(header, "number", 2) for header in fields.values()),
    ]
    rows = [(part.name, part.observed, *(getattr(part, f) for f in fields)) for part in confusion.classes]
    return ReportTable(columns, rows)


def thresholds(names: Names, confusion: Confusion) -> ReportTable:
    counts, shares = labels("classification.counts"), labels("classification.shares")
    columns = [ReportColumn(header, "count") for header in counts.values()]
    columns += [ReportColumn(header, "percent", 0) for header in shares.values()]
    fields = attrgetter(*counts, *shares)
    rows = [
        (worded(f"{numbers.exact(100 * part.chance)}%", part.chance, "percent"), *fields(part))
        for part in confusion.thresholds
    ]
    suggested = [k for k, threshold in enumerate(confusion.thresholds) if threshold.suggested]
    return ReportTable([col("classification.flag_above"), *columns], rows, strong=suggested)


def across_models(names: Names, source: Rows) -> ReportTable:
    """In the order of the comparison's ranking."""
    result = names.result
    overall = labels("classification.overall")
    event = (
        ("sensitivity", "specificity", "positive_predictive_value", "f1") if display(result).predicts == "event" else ()
    )
    rows: list[Sequence[object]] = []
    strong: list[int] = []
    for standing in result.comparison.ranking:
        if classification := result.models[standing.model].classification:
            part = classification.on(source)
            values = [getattr(part, f) for f in overall] + [getattr(part.classes[0], f) for f in event]
            strong += [len(rows)] * (standing.model == result.best_model)
            rows.append((names.model_title(standing.model), part.accuracy.estimate, *values))
    headers = [
        label("classification.statistic.accuracy"),
        *overall.values(),
        *(label(f"classification.short.{f}") for f in event),
    ]
    columns = [ReportColumn(header, "number", 3) for header in headers]
    return ReportTable([col("common.model"), *columns], rows, strong=strong)
