"""Tables of the linear model: its sizes and levels, its ladder, and R's summary."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, rows_column, worded
from reporter.render.text import numbers
from reporter.render.text.labels import labels
from reporter.render.text.markup import sentence
from reporter.results.linear import Coefficient, Contrast, LinearResult, Rung, TermEffect, TermTest


def _step(names: Names, variable: str, size: float, is_date: bool) -> str:
    """ "5 °C", or "200 days" for a date."""
    if is_date:
        return label("linear.day" if size == 1 else "linear.days", count=numbers.exact(size))
    return names.amount(size, variable, "exact")


def _added(names: Names, effect: TermEffect) -> str:
    """A step with a unit stays text in a sheet, where the number alone would not say what it is."""
    size = effect.step or 0
    text = _step(names, effect.variable, size, effect.is_date)
    return worded(f"+{text}", size) if text == numbers.exact(size) else f"+{text}"


def slopes(names: Names, model: LinearResult, effects: Sequence[TermEffect], every_class: bool) -> ReportTable:
    """Unless `every_class`, a variable shows only the class whose odds it moves most surely."""
    pairs = [(effect, c) for effect in effects for c in effect.contrasts if every_class or c.outcome == effect.outcome]
    rows = [[names.label(e.variable), _added(names, e), c.outcome, _size(c)] for e, c in pairs]
    columns = [col("common.predictor"), col("linear.step"), col("common.class"), _size_column(model, effects)]
    return _without_empty(columns, rows)


def levels(names: Names, model: LinearResult, effects: Sequence[TermEffect], limit: int = 30) -> ReportTable:
    rows: list[list[Any]] = []
    for effect in effects:
        first = [names.label(effect.variable), effect.reference, effect.reference_rows, effect.outcome]
        rows.append([*first, label("linear.reference")])
        for contrast in effect.contrasts:
            rows.append([None, contrast.level, contrast.rows, None, _size(contrast)])
    columns = [col("common.predictor"), col("linear.level"), rows_column(names), col("common.class")]
    return _without_empty([*columns, _size_column(model, effects)], rows, limit=limit)


def _size_column(model: LinearResult, effects: Sequence[TermEffect]) -> ReportColumn:
    """Differences share their decimal places, since all are in one unit. Ratios can span many powers of ten."""
    sizes = sorted(abs(c.size.estimate) for effect in effects for c in effect.contrasts if c.size and c.size.estimate)
    odds = model.scale.endswith("ratio")
    decimals = max(numbers.decimals_for(sizes[len(sizes) * 3 // 4]), 0) if sizes and not odds else None
    return col(f"linear.size.{model.scale}", "number" if odds else "signed", decimals)


def _size(contrast: Contrast) -> float | str | None:
    if contrast.size is None:
        return label("linear.separated") if contrast.separated else label("linear.aliased")
    return contrast.size.estimate


def _without_empty(columns: list[ReportColumn], rows: list[list[Any]], **options: Any) -> ReportTable:
    used = [j for j in range(len(columns)) if any(row[j] is not None for row in rows)]
    return ReportTable([columns[j] for j in used], [[row[j] for j in used] for row in rows], **options)


def ladder(names: Names, model: LinearResult) -> ReportTable:
    assert model.ladder is not None
    rungs = model.ladder.rungs
    metric = names.metric(names.result.comparison.metric)
    decimals = max(numbers.decimals_for(rungs[0].held_out, 4), 0)
    columns = [
        col("common.model"),
        col("linear.predictors", "count"),
        col("linear.training_metric", "number", decimals, metric=metric),
        col("common.held_out_metric", "number", decimals, metric=metric),
    ]
    enough = max(i for i, rung in enumerate(rungs) if rung.size == model.ladder.enough)
    return ReportTable(
        columns, [(_rung(names, rung), rung.size, rung.train, rung.held_out) for rung in rungs], [enough]
    )


def _rung(names: Names, rung: Rung) -> str:
    if rung.variable is None:
        return label("linear.all_predictors") if rung.size else label("linear.no_predictors")
    name = names.label(rung.variable)
    if rung.kind == "single":
        return label("linear.alone", name=name)
    return label("linear.best", count=numbers.spelled(rung.size), name="+ " * (rung.size > 1) + name)


def coefficients(names: Names, model: LinearResult) -> ReportTable:
    """R's table, with statsmodels' intervals."""
    columns = [
        col("common.class"),
        col("linear.term"),
        col("linear.estimate", "number"),
        col("linear.std_error", "number"),
        col("linear.z" if _is_normal(model) else "linear.t", "number", 2),
        col("common.p", "p"),
        col("linear.signif"),
        col("common.interval", "span"),
    ]
    rows = [
        [c.outcome, c.term, _estimate(c), c.std_error, c.statistic, c.p_value, _stars(model, c), _limits(c)]
        for c in model.coefficients
    ]
    return _without_empty(columns, rows, limit=100)


def _stars(model: LinearResult, test: Coefficient | TermTest) -> str | None:
    """R's marks, unless its tests are known to overstate."""
    return None if model.intervals == "cluster" else numbers.stars(test.p_value)


def _is_normal(model: LinearResult) -> bool:
    """Whether the statistics are z's: they are t's where a dispersion is estimated, or from a survey."""
    estimated = model.summary is not None and model.summary.dispersion is not None
    return model.scale.endswith("ratio") and not estimated and model.intervals != "survey"


def proportionality(names: Names, model: LinearResult) -> ReportTable:
    assert model.diagnostics is not None
    found = sorted(model.diagnostics.proportionality, key=lambda entry: entry.test.p_value or 0)
    columns = [
        col("common.predictor"),
        col("linear.terms", "count"),
        col("linear.chi_squared", "number", 2),
        col("common.p", "p"),
    ]
    rows = [(names.label(entry.variable), entry.test.df, entry.test.statistic, entry.test.p_value) for entry in found]
    strong = [i for i, entry in enumerate(found) if entry.variable in model.diagnostics.disproportionate]
    return ReportTable(columns, rows, strong, limit=12)


def _estimate(coefficient: Coefficient) -> float | str | None:
    return (
        label("linear.aliased")
        if coefficient.aliased
        else label("linear.separated")
        if coefficient.separated
        else coefficient.estimate
    )


def _limits(coefficient: Coefficient) -> Coefficient | None:
    return None if coefficient.lower is None else coefficient


def tests(names: Names, model: LinearResult) -> ReportTable:
    """Variables with more than one coefficient, each tested as a whole."""
    effects = [effect for effect in model.effects if effect.test.df > 1 and effect.test.p_value is not None]
    inflation = {entry.variable: entry.vif for entry in model.diagnostics.inflation} if model.diagnostics else {}
    columns = [
        col("common.predictor"),
        col("linear.terms", "count"),
        ReportColumn(_statistic(effects[0].test) if effects else label("linear.f"), "number", 2),
        col("common.p", "p"),
        col("linear.signif"),
        col("linear.robust_p", "p"),
        col("common.test"),
        col("linear.variance_inflation", "number", 1),
    ]
    rows = [
        [
            names.label(effect.variable),
            effect.test.df,
            effect.test.statistic,
            effect.test.p_value,
            _stars(model, effect.test),
            None if model.intervals in ("classical", "survey") else effect.p_value,
            label("linear.likelihood_ratio") if effect.test.likelihood_ratio else None,
            inflation.get(effect.variable),
        ]
        for effect in effects
    ]
    return _without_empty(columns, rows, limit=30)


def _statistic(test: TermTest) -> str:
    return label("linear.chi_squared") if test.df_residual is None else label("linear.f")


def summary(names: Names, model: LinearResult) -> ReportTable:
    """The head of statsmodels' summary: two columns of measures."""
    assert model.summary is not None and model.basis is not None
    found, overall = model.summary, model.summary.overall
    measures = {sentence(names.rows): model.basis.rows}
    measures |= {title: getattr(found, field) for field, title in labels("linear.measures").items()}
    cells = [(name, _measure(value)) for name, value in measures.items() if value is not None]
    if overall:
        cells.insert(
            2,
            (
                label(
                    "linear.overall",
                    statistic=_statistic(overall),
                    terms=numbers.counted(overall.df, label("linear.a_term")),
                ),
                _measure(overall.statistic),
            ),
        )
        cells.insert(3, (label("linear.its_p"), _p(overall.p_value)))
    if checks := model.diagnostics:
        tested = {title: getattr(checks, field) for field, title in labels("linear.diagnostics").items()}
        cells += [(name, _p(p_value)) for name, p_value in tested.items() if p_value is not None]
    half = (len(cells) + 1) // 2
    rows = [(*left, *right) for left, right in zip(cells[:half], [*cells[half:], ("", "")], strict=False)]
    columns = [col("linear.measure"), col("common.value", "number")]
    # A trailing space keeps the second pair's names distinct in a data frame.
    return ReportTable([*columns, *(replace(c, header=c.header + " ") for c in columns)], rows)


def _measure(value: float | None) -> str:
    large = isinstance(value, float) and abs(value) >= 100
    text = numbers.fixed(value, 1) if large else numbers.number(value, 4)
    return worded(text, value, "count" if isinstance(value, int) else "number")


def _p(value: float | None) -> str:
    return worded(numbers.p_cell(value), value, "p")


def residuals(names: Names, model: LinearResult) -> ReportTable:
    quantiles = model.summary.residual_quantiles if model.summary else ()
    headers = labels("linear.quantiles").values()
    return ReportTable([ReportColumn(header, "number") for header in headers], [quantiles] if quantiles else [])
