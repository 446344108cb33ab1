"""Tables that set the levels of a `--by` run side by side."""

from collections.abc import Mapping

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text.kinds import display
from reporter.render.text.markup import sentence
from reporter.render.text.phrases import Phrases
from reporter.results.breakdown import Breakdown
from reporter.results.drivers import Driver
from reporter.results.result import Result

_DRIVERS_SHOWN = 5


def analysed(breakdown: Breakdown, results: Mapping[str, Result]) -> list[tuple[str, Result]]:
    """Each level that has a report, by its name."""
    return [
        (level.name or label("breakdown.no_value"), results[level.folder]) for level in breakdown.levels if level.folder
    ]


def levels(names: Names, breakdown: Breakdown, results: Mapping[str, Result]) -> ReportTable:
    shown = display(names.result)
    numeric = shown.predicts == "number"
    columns = [
        ReportColumn(names.label(breakdown.column)),
        col("common.rows_used", "count", rows=sentence(names.rows)),
        col("breakdown.average", "number", response=names.with_unit(names.result.response.name))
        if numeric
        else col("breakdown.commonest_class"),
        col("common.best_model"),
        col("breakdown.its_error", shown.error_format),
        col("breakdown.error_of_guessing", shown.error_format),
        col("breakdown.skill", "percent", 0),
    ]
    rows = []
    for name, result in analysed(breakdown, results):
        response, headline = result.response, result.comparison.headline
        typical = response.mean if numeric else response.classes[response.counts.index(max(response.counts))]
        best = Names(result).model_title(result.best_model)
        errors = headline.error.estimate, headline.baseline_error
        rows.append((name, result.data.rows_used, typical, best, *errors, headline.skill.estimate))
    return ReportTable(columns, rows)


def drivers(names: Names, breakdown: Breakdown, results: Mapping[str, Result]) -> ReportTable:
    rows = [
        (name, ", ".join(_described(names, result, d) for d in result.drivers[:_DRIVERS_SHOWN]))
        for name, result in analysed(breakdown, results)
        if result.drivers
    ]
    return ReportTable([ReportColumn(names.label(breakdown.column)), col("breakdown.what_matters")], rows)


def _described(names: Names, result: Result, driver: Driver) -> str:
    """Categories have no direction, so the highest is named."""
    name, column = names.label(driver.name), Names(result).columns.get(driver.name)
    if column and column.kind != "categorical":
        return label(f"breakdown.direction.{driver.direction}", name=name)
    if found := next((found for found in result.associations if found.name == driver.name), None):
        highest = max(found.groups, key=lambda group: group.observed or 0)
        plain = found.clear and not found.response_class and found.gap != "reversed"
        return label("breakdown.highest", name=name, level=highest.level) if plain else name
    effects = result.explanation.effects if result.explanation and display(result).predicts != "class" else ()
    effect = next((effect for effect in effects if effect.name == driver.name and effect.levels), None)
    if not effect:
        return name
    return label("breakdown.highest", name=name, level=effect.levels[effect.values.index(max(effect.values))])


def responses(_: Names, results: Mapping[str, Result]) -> ReportTable:
    """Each response with its answer and its key figures, as on its page 1."""
    rows = []
    for result in results.values():
        assert result.page
        own = Names(result)
        text = Phrases(own).text
        figures = "; ".join(f"{text(key.figure)} {text(key.label)}" for key in result.page.figures)
        answer = sentence(text(result.page.title))
        rows.append((sentence(own.words(result.response.name)), result.data.rows_used, answer, figures))
    columns = [
        col("breakdown.response"),
        col("designs.size", "count"),
        col("breakdown.answer"),
        col("breakdown.figures"),
    ]
    return ReportTable(columns, rows)
