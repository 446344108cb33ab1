"""Tables of the linear model: its sizes and levels, its ladder, and R's summary."""

from collections.abc import Sequence
from typing import Any

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.render.text import numbers
from reporter.results.linear import Coefficient, Contrast, LinearResult, Rung, TermEffect, TermTest

SIZE_HEADERS = {
    "difference": "Difference",
    "percent": "Change (%)",
    "percent_at_typical": "Change (%)",
    "odds_ratio": "Odds ratio",
}
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def _step(names: Names, variable: str, size: float, is_date: bool) -> str:
    """ "5 °C", or "200 days" for a date."""
    if is_date:
        return f"{numbers.exact(size)} {'day' if size == 1 else 'days'}"
    return names.amount(size, variable, "exact")


def slopes(names: Names, model: LinearResult, effects: Sequence[TermEffect], every_class: bool) -> ReportTable:
    """Unless `every_class`, a variable shows only the class whose odds it moves most surely."""
    pairs = [(effect, c) for effect in effects for c in effect.contrasts if every_class or c.outcome == effect.outcome]
    rows = [
        [names.label(e.variable), "+" + _step(names, e.variable, e.step or 0, e.is_date), c.outcome, *_size_cells(c)]
        for e, c in pairs
    ]
    columns = [ReportColumn("Predictor"), ReportColumn("Step"), ReportColumn("Class"), *_size_columns(model, effects)]
    return _without_empty(columns, rows, strong=[i for i, (_, c) in enumerate(pairs) if c.direction != "unclear"])


def levels(names: Names, model: LinearResult, effects: Sequence[TermEffect]) -> ReportTable:
    rows: list[list[Any]] = []
    strong = []
    for effect in effects:
        first = [names.label(effect.variable), effect.reference, effect.reference_rows, effect.outcome]
        rows.append([*first, "reference", "", ""])
        for contrast in effect.contrasts:
            strong += [len(rows)] * (contrast.direction != "unclear")
            rows.append([None, contrast.level, contrast.rows, None, *_size_cells(contrast)])
    columns = [
        ReportColumn("Predictor"),
        ReportColumn("Level"),
        ReportColumn(names.rows.capitalize(), "count"),
        ReportColumn("Class"),
    ]
    return _without_empty([*columns, *_size_columns(model, effects)], rows, strong=strong, limit=30)


def _size_columns(model: LinearResult, effects: Sequence[TermEffect]) -> list[ReportColumn]:
    """Differences share their decimal places, since all are in one unit. Odds ratios can span many powers of ten."""
    sizes = sorted(abs(c.size.estimate) for effect in effects for c in effect.contrasts if c.size and c.size.estimate)
    odds = model.scale == "odds_ratio"
    decimals = max(numbers.decimals_for(sizes[len(sizes) * 3 // 4]), 0) if sizes and not odds else None
    return [
        ReportColumn(SIZE_HEADERS[model.scale], "number" if odds else "signed", decimals),
        ReportColumn("95% interval", "span", decimals),
        ReportColumn("p", "p"),
    ]


def _size_cells(contrast: Contrast) -> list[Any]:
    if contrast.size is None:
        return ["separated" if contrast.separated else "aliased", None, None]
    return [contrast.size.estimate, contrast.size, contrast.p_value]


def _without_empty(columns: list[ReportColumn], rows: list[list[Any]], **options: Any) -> ReportTable:
    used = [j for j in range(len(columns)) if any(row[j] is not None for row in rows)]
    return ReportTable([columns[j] for j in used], [[row[j] for j in used] for row in rows], **options)


def ladder(names: Names, model: LinearResult) -> ReportTable:
    assert model.ladder is not None
    rungs = model.ladder.rungs
    metric = names.metric(names.result.comparison.metric)
    decimals = max(numbers.decimals_for(rungs[0].held_out, 4), 0)
    columns = [
        ReportColumn("Model"),
        ReportColumn("Predictors", "count"),
        ReportColumn(f"Training {metric}", "number", decimals),
        ReportColumn(f"Held-out {metric}", "number", decimals),
    ]
    enough = max(i for i, rung in enumerate(rungs) if rung.size == model.ladder.enough)
    return ReportTable(
        columns, [(_rung(names, rung), rung.size, rung.train, rung.held_out) for rung in rungs], [enough]
    )


def _rung(names: Names, rung: Rung) -> str:
    if rung.variable is None:
        return "All predictors" if rung.size else "No predictors"
    name = names.label(rung.variable)
    if rung.kind == "single":
        return f"{name} alone"
    return f"Best {numbers.spelled(rung.size)}: {'+ ' * (rung.size > 1)}{name}"


def coefficients(names: Names, model: LinearResult) -> ReportTable:
    """R's table, with statsmodels' intervals."""
    columns = [
        ReportColumn("Class"),
        ReportColumn("Term"),
        ReportColumn("Estimate", "number"),
        ReportColumn("Std. error", "number"),
        ReportColumn("z" if model.scale == "odds_ratio" else "t", "number", 2),
        ReportColumn("p", "p"),
        ReportColumn("Signif."),
        ReportColumn("95% interval", "span"),
    ]
    rows = [
        [c.outcome, c.term, _estimate(c), c.std_error, c.statistic, c.p_value, _stars(c.p_value), _limits(c)]
        for c in model.coefficients
    ]
    return _without_empty(columns, rows, limit=100)


def _estimate(coefficient: Coefficient) -> float | str | None:
    return "aliased" if coefficient.aliased else "separated" if coefficient.separated else coefficient.estimate


def _limits(coefficient: Coefficient) -> Coefficient | None:
    return None if coefficient.lower is None else coefficient


def _stars(p_value: float | None) -> str | None:
    return None if p_value is None else next((mark for level, mark in STARS if p_value < level), None)


def tests(names: Names, model: LinearResult) -> ReportTable:
    """Variables with more than one coefficient, each tested as a whole."""
    effects = [effect for effect in model.effects if effect.test.df > 1 and effect.test.p_value is not None]
    inflation = {entry.variable: entry.vif for entry in model.diagnostics.inflation} if model.diagnostics else {}
    columns = [
        ReportColumn("Predictor"),
        ReportColumn("Terms", "count"),
        ReportColumn(_statistic(effects[0].test) if effects else "F", "number", 2),
        ReportColumn("p", "p"),
        ReportColumn("Signif."),
        ReportColumn("Robust p", "p"),
        ReportColumn("Test"),
        ReportColumn("Variance inflation", "number", 1),
    ]
    rows = [
        [
            names.label(effect.variable),
            effect.test.df,
            effect.test.statistic,
            effect.test.p_value,
            _stars(effect.test.p_value),
            None if model.intervals == "classical" else effect.p_value,
            "likelihood ratio" if effect.test.likelihood_ratio else None,
            inflation.get(effect.variable),
        ]
        for effect in effects
    ]
    return _without_empty(columns, rows, limit=30)


def _statistic(test: TermTest) -> str:
    return "χ²" if test.df_residual is None else "F"


def summary(names: Names, model: LinearResult) -> ReportTable:
    """The head of statsmodels' summary: two columns of measures."""
    assert model.summary is not None and model.basis is not None
    found, overall = model.summary, model.summary.overall
    measures: dict[str, float | None] = {
        names.rows.capitalize(): model.basis.rows,
        "Residual degrees of freedom": found.df_residual,
        "Residual standard error": found.sigma,
        "R²": found.r2,
        "Adjusted R²": found.adjusted_r2,
        "Null deviance": found.null_deviance,
        "Residual deviance": found.deviance,
        "McFadden's R²": found.pseudo_r2,
        "Log-likelihood": found.log_likelihood,
        "AIC": found.aic,
        "BIC": found.bic,
        "Skewness of residuals": found.skewness,
        "Kurtosis of residuals": found.kurtosis,
        "Durbin–Watson": found.durbin_watson,
    }
    cells = [(name, _measure(value)) for name, value in measures.items() if value is not None]
    tested = {}
    if overall:
        cells.insert(
            2, (f"{_statistic(overall)} on {numbers.counted(overall.df, 'term')}", _measure(overall.statistic))
        )
        cells.insert(3, ("Its p-value", numbers.p_cell(overall.p_value)))
    if checks := model.diagnostics:
        tested = {
            "Breusch–Pagan p-value": checks.heteroscedasticity_p,
            "White p-value": checks.white_p,
            "RESET p-value": checks.curvature_p,
        }
    cells += [(name, numbers.p_cell(p_value)) for name, p_value in tested.items() if p_value is not None]
    half = (len(cells) + 1) // 2
    rows = [(*left, *right) for left, right in zip(cells[:half], [*cells[half:], ("", "")], strict=False)]
    return ReportTable(
        [
            ReportColumn("Measure"),
            ReportColumn("Value", "number"),
            ReportColumn("Measure "),
            ReportColumn("Value ", "number"),
        ],
        rows,
    )


def _measure(value: float | None) -> str:
    return numbers.fixed(value, 1) if isinstance(value, float) and abs(value) >= 100 else numbers.number(value, 4)


def residuals(names: Names, model: LinearResult) -> ReportTable:
    quantiles = model.summary.residual_quantiles if model.summary else ()
    headers = ("Minimum", "First quartile", "Median", "Third quartile", "Maximum")
    return ReportTable([ReportColumn(header, "number") for header in headers], [quantiles] if quantiles else [])
