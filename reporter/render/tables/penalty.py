"""The coefficients of several linear models side by side."""

from collections.abc import Sequence
from typing import Any

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text import numbers
from reporter.render.text.labels import labels
from reporter.results.linear import Coefficient, LinearResult, PenalisedResult, Trace, Weight


def term_label(names: Names, term: Weight | Trace) -> str:
    """A term in words: "soil: clay", "grade (quadratic)", and "→ class" where there are several."""
    name = term.term if term.variable is None else names.label(term.variable)
    if term.kind == "treatment":
        name += f": {term.level}"
    elif term.degree:
        trend = labels("penalty.trend").get(str(term.degree)) or label("penalty.degree", degree=term.degree)
        name += f" ({trend})"
    elif term.kind == "missing":
        name = label("penalty.missing", name=name)
    return name if term.outcome is None else f"{name} → {term.outcome}"


def standardised(names: Names, keys: Sequence[str], most: int) -> ReportTable:
    """The terms that are largest on average, per standard deviation."""
    joined = [row for row in _join(names, keys) if row[0].kind != "intercept"]
    joined.sort(key=lambda row: -sum(abs(weight.standardised or 0) for weight in row[1] if weight))
    rows = [[term_label(names, term), *(_cell(w, "standardised") for w in weights)] for term, weights in joined[:most]]
    sizes = sorted(abs(cell) for row in rows for cell in row if isinstance(cell, float))
    decimals = max(numbers.decimals_for(sizes[len(sizes) * 3 // 4]), 0) if sizes else None
    return ReportTable(_columns(names, keys, "signed", decimals), rows)


def estimates(names: Names, keys: Sequence[str]) -> ReportTable:
    rows = [
        [term.term + (f" → {term.outcome}" if term.outcome else ""), *(_cell(w, "estimate") for w in weights)]
        for term, weights in _join(names, keys)
    ]
    return ReportTable(_columns(names, keys, "number"), rows, limit=50)


def _columns(names: Names, keys: Sequence[str], style: Any, decimals: int | None = None) -> list[ReportColumn]:
    return [
        col("penalty.term"),
        *(
            ReportColumn(
                labels("penalty.short").get(names.result.models[key].traits.section) or names.model_title(key),
                style,
                decimals,
            )
            for key in keys
        ),
    ]


def _join(names: Names, keys: Sequence[str]) -> list[tuple[Weight, list[Weight | None]]]:
    """Each term with its weight in each model. Names can collide, so terms are matched by what they stand for."""
    models = [model for key in keys if isinstance(model := names.result.models[key], LinearResult | PenalisedResult)]
    # Polynomials over different sets of levels are different terms, and the complete rows may lack a level.
    degrees = [{w.variable: w.degree for w in model.coefficients if w.degree} for model in models]
    joined: dict[tuple, tuple[Weight, list[Weight | None]]] = {}
    for position, model in enumerate(models):
        for w in model.coefficients:
            if (
                isinstance(model, LinearResult)
                and w.degree
                and degrees[position][w.variable] != degrees[-1].get(w.variable)
            ):
                continue
            identity = (w.variable, w.kind, w.level, w.reference, w.degree, w.outcome)
            joined.setdefault(identity, (w, [None] * len(keys)))[1][position] = w
    return list(joined.values())


def _cell(weight: Weight | None, field: str) -> float | str | None:
    if isinstance(weight, Coefficient) and (weight.aliased or weight.separated):
        return label("linear.aliased" if weight.aliased else "linear.separated")
    return None if weight is None else getattr(weight, field) if weight.estimate else label("penalty.dropped")
