"""Confusion matrices and their statistics."""

from collections.abc import Sequence
from operator import attrgetter

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.render.text import numbers
from reporter.results.classification import Confusion, Rows

SOURCES = {"train": "Training", "cv": "Held out", "test": "Test"}
OVERALL = (
    ("No-information rate", "no_information_rate", "Accuracy of always naming the commonest class"),
    ("p, accuracy above that rate", "accuracy_p_value", "Small when the gain is unlikely to be luck"),
    ("Kappa", "kappa", "Agreement beyond chance: 0 is none, 1 is perfect"),
    ("p, McNemar's test", "mcnemar_p_value", "Small when the mistakes run mostly one way"),
    ("Balanced accuracy", "balanced_accuracy", "Accuracy with every class counting equally"),
    ("AUC", "auc", "Ranking by chance: 0.5 is a coin toss, 1 is perfect"),
    ("Brier score", "brier", "Squared error of the chances: 0 is perfect"),
)
BY_CLASS = (
    ("Sensitivity", "sensitivity", "Share of the events that are flagged (recall)"),
    ("Specificity", "specificity", "Share of the others that are not flagged"),
    ("Positive predictive value", "positive_predictive_value", "Share of the flags that are right (precision)"),
    ("Negative predictive value", "negative_predictive_value", "Share of the all-clears that are right"),
    ("Prevalence", "prevalence", "Share of all cases that are events"),
    ("Detection rate", "detection_rate", "Share of all cases that are flagged events"),
    ("Detection prevalence", "detection_prevalence", "Share of all cases that are flagged"),
    ("F1", "f1", "Harmonic mean of precision and recall"),
    ("Youden's J", "youden", "Sensitivity plus specificity, minus 1"),
)


def matrices(names: Names, confusions: Sequence[Confusion]) -> ReportTable:
    """Side by side, with predicted classes down the side as caret has them."""
    classes = names.result.response.classes
    prefixes = [f"{SOURCES[part.source]}: " if len(confusions) > 1 else "" for part in confusions]
    columns = [ReportColumn(f"{prefix}really {name}", "count") for prefix in prefixes for name in classes]
    rows = [(name, *(count for part in confusions for count in part.counts[i])) for i, name in enumerate(classes)]
    return ReportTable([ReportColumn("Predicted"), *columns], rows)


def statistics(names: Names, confusions: Sequence[Confusion]) -> ReportTable:
    binary = names.result.task == "binary"
    rows: list[Sequence[object]] = [
        ("Accuracy", *(part.accuracy.estimate for part in confusions), "Share of all cases put in the right class"),
        ("95% interval, lower", *(part.accuracy.lower for part in confusions), "Exact binomial interval"),
        ("95% interval, upper", *(part.accuracy.upper for part in confusions), None),
    ]
    for label, field, meaning in OVERALL:
        values = [getattr(part, field) for part in confusions]
        if field.endswith("p_value"):
            values = [numbers.p_cell(value) if value is not None and value < 0.001 else value for value in values]
        rows.append((label if binary else label.replace("McNemar", "Bowker"), *values, meaning))
    for label, field, meaning in BY_CLASS if binary else ():
        rows.append((label, *(getattr(part.classes[0], field) for part in confusions), meaning))
    columns = [ReportColumn(SOURCES[part.source], "number", 3) for part in confusions]
    return ReportTable([ReportColumn("Statistic"), *columns, ReportColumn("Meaning")], rows)


def by_class(names: Names, confusion: Confusion) -> ReportTable:
    fields = {
        "Sens.": "sensitivity",
        "Spec.": "specificity",
        "PPV": "positive_predictive_value",
        "NPV": "negative_predictive_value",
        "Prev.": "prevalence",
        "Det. rate": "detection_rate",
        "Det. prev.": "detection_prevalence",
        "Bal. acc.": "balanced_accuracy",
        "F1": "f1",
        "J": "youden",
        "AUC": "auc",
    }
    columns = [
        ReportColumn("Class"),
        ReportColumn("Cases", "count"),
        *(ReportColumn(header, "number", 2) for header in fields),
    ]
    rows = [(part.name, part.observed, *(getattr(part, f) for f in fields.values())) for part in confusion.classes]
    return ReportTable(columns, rows)


def thresholds(names: Names, confusion: Confusion) -> ReportTable:
    counts = [ReportColumn(header, "count") for header in ("Flagged", "Caught", "Missed", "False alarms")]
    shares = [ReportColumn(header, "percent", 0) for header in ("Events caught", "Others cleared", "Flags right")]
    fields = attrgetter("flagged", "caught", "missed", "false_alarms", "sensitivity", "specificity", "precision")
    rows = [(f"{numbers.exact(100 * part.chance)}%", *fields(part)) for part in confusion.thresholds]
    suggested = [k for k, threshold in enumerate(confusion.thresholds) if threshold.suggested]
    return ReportTable([ReportColumn("Flag above"), *counts, *shares], rows, strong=suggested)


def across_models(names: Names, source: Rows) -> ReportTable:
    """In the order of the comparison's ranking."""
    result = names.result
    overall = {"Kappa": "kappa", "Balanced accuracy": "balanced_accuracy", "AUC": "auc", "Brier": "brier"}
    event = {"Sens.": "sensitivity", "Spec.": "specificity", "PPV": "positive_predictive_value", "F1": "f1"}
    event = event if result.task == "binary" else {}
    rows: list[Sequence[object]] = []
    strong: list[int] = []
    for standing in result.comparison.ranking:
        if classification := result.models[standing.model].classification:
            part = classification.on(source)
            values = [getattr(part, f) for f in overall.values()] + [
                getattr(part.classes[0], f) for f in event.values()
            ]
            strong += [len(rows)] * (standing.model == result.best_model)
            rows.append((names.model_title(standing.model), part.accuracy.estimate, *values))
    columns = [ReportColumn(header, "number", 3) for header in ("Accuracy", *overall, *event)]
    return ReportTable([ReportColumn("Model"), *columns], rows, strong=strong)
