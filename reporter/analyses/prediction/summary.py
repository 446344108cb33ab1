"""What the report says about the new rows as a whole."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtri

from reporter.analyses.performance.conformal import COVERAGE
from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.prediction.differences import differences
from reporter.analyses.prediction.scoring import Scored
from reporter.results.findings import Finding
from reporter.results.predictions import NewRow, PredictionSummary, RowWarning, Total

FEW_ROWS = 8
# With fewer rows than this in each tail, a percentile of the predictions is about one row.
TAIL = 0.1
# Page 1 casts doubt on a file when more than this share of its rows is flagged.
MANY_FLAGGED = 0.2
_Z = ndtri((1 + COVERAGE) / 2)


def summarise(scored: Scored, min_count: int) -> PredictionSummary:
    scoring, variables = scored.scorer.scoring, scored.scorer.variables
    known = ~np.isnan(scored.value)
    widened = np.zeros(scored.x.shape, bool)
    if scoring.intervals:
        widened[:, scoring.intervals.variables] = np.isnan(scored.x[:, scoring.intervals.variables])

    def warning(rows: np.ndarray, cells: np.ndarray | None) -> RowWarning:
        counts = np.zeros(0, int) if cells is None else cells.sum(axis=0)
        columns = dict.fromkeys(variables[j].column for j in np.argsort(-counts, kind="stable") if counts[j])
        return RowWarning(rows=rows.sum(), columns=tuple(columns))

    has_middle = not scoring.classes and TAIL * known.sum() >= min_count
    return PredictionSummary(
        source=scored.table.source.name,
        model=scoring.model,
        rows=len(known),
        unpredicted=np.count_nonzero(~known),
        flagged=scored.flagged.sum(),
        many_flagged=len(known) >= min_count and scored.flagged.mean() > MANY_FLAGGED,
        flags={name: warning(rows, scored.cells.get(name)) for name, rows in scored.flags.items()},
        widened=warning(widened.sum(axis=1) > 0, widened),
        class_counts=() if scored.classes is None else np.bincount(scored.classes, minlength=len(scoring.classes)),
        middle=np.quantile(scored.value[known], [TAIL, 1 - TAIL]) if has_middle else None,
        totals=_totals(scored, scored.predicted[known]) if known.sum() >= min_count else (),
        differences=differences(variables, scoring.marginals, scored.x, scored.unseen, scoring.rows, scoring.main),
        threshold=scored.threshold,
        refitted=scoring.refitted,
    )


def new_rows_differ(summary: PredictionSummary) -> tuple[Finding, ...]:
    """Critical when the model relies on a column that differs."""
    if not summary.differences:
        return ()
    severity = "critical" if summary.differences[0].matters else "warning"
    columns = [difference.column for difference in summary.differences]
    return (Finding(code="new_rows_differ", severity=severity, columns=columns),)


def with_preview(summary: PredictionSummary, scored: Scored, evaluated: Mapping[str, Evaluated]) -> PredictionSummary:
    """With the first few rows and, if those are all, what each of the tested models makes of them."""
    scoring, shown = scored.scorer.scoring, np.flatnonzero(~np.isnan(scored.value[:FEW_ROWS]))
    first = []
    for i in shown:
        if scored.classes is None:
            own = {"lower": scored.predicted[i, 1], "upper": scored.predicted[i, 2]}
        else:
            own = {"predicted_class": scoring.classes[scored.classes[i]]}
        flags = [name for name, marks in scored.flags.items() if marks[i]]
        first.append(NewRow(row=scored.rows[i] + 1, value=scored.value[i], flags=flags, **own))

    def values(model: Evaluated) -> np.ndarray:
        predicted = model.fit.predict(scored.x[shown])
        if scored.classes is not None:
            return predicted[np.arange(len(shown)), 1 if scoring.kind == "binary" else scored.classes[shown]]
        return model.point(predicted) * (
            scored.table.column(scoring.exposure).numbers()[shown] if scoring.exposure else 1
        )

    by_model = {}
    if 0 < len(shown) <= summary.rows <= FEW_ROWS:
        by_model = {key: values(model) for key, model in evaluated.items()}
        by_model[scoring.model] = scored.value[shown]
    listed = {key: tuple(own.tolist()) for key, own in by_model.items()}
    return summary.model_copy(update={"first": tuple(first), "by_model": listed})


def _totals(scored: Scored, predicted: np.ndarray) -> tuple[Total, ...]:
    """Var(Σ) = Σσ² + ρ(Σσ)², where σ is a row's own error and ρ the share of its variance that all rows share."""
    scoring, rows = scored.scorer.scoring, len(predicted)

    def limits(values: np.ndarray, errors: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
        reach = _Z * np.sqrt(errors @ errors + scoring.shared_error * errors.sum() ** 2)
        return rows * np.clip((values.sum() + np.array([0, -reach, reach])) / rows, low, high)

    def total(figures: np.ndarray | list[float], **given: object) -> Total:
        return Total(expected=figures[0], lower=figures[1], upper=figures[2], **given)

    if scoring.intervals:
        point, lower, upper = predicted.T
        low, high = scoring.intervals.range
        sums = limits(point, (upper - lower) / (2 * _Z), -np.inf if low is None else low, high)
        mean = total(sums / rows, measure="mean")
        return (total(sums, measure="sum"), mean) if scoring.adds_up else (mean,)

    def count(p: np.ndarray) -> list[float]:
        expected, lower, upper = limits(p, np.sqrt(p * (1 - p)), 0, 1)
        return [expected, np.floor(lower), np.ceil(upper)]

    chances = list(zip(scoring.classes, predicted.T, strict=True))[1 if scoring.kind == "binary" else 0 :]
    return tuple(total(count(p), measure="count", level=name) for name, p in chances)
