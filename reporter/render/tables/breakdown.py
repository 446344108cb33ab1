"""Tables that set the levels of a `--by` run side by side."""

from collections.abc import Mapping

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.results.breakdown import Breakdown
from reporter.results.drivers import Driver
from reporter.results.result import Result

_DIRECTIONS = {"up": " (positive)", "down": " (negative)", "mixed": ""}
_DRIVERS_SHOWN = 5


def analysed(breakdown: Breakdown, results: Mapping[str, Result]) -> list[tuple[str, Result]]:
    """Each level that has a report, by its name."""
    return [(level.name or "no value", results[level.folder]) for level in breakdown.levels if level.folder]


def levels(names: Names, breakdown: Breakdown, results: Mapping[str, Result]) -> ReportTable:
    first = names.result
    regression = first.task == "regression"
    columns = [
        ReportColumn(names.label(breakdown.column)),
        ReportColumn(f"{names.rows[:1].upper()}{names.rows[1:]} used", "count"),
        ReportColumn(f"Average {names.with_unit(first.response.name)}", "number")
        if regression
        else ReportColumn("Commonest class"),
        ReportColumn("Best model"),
        ReportColumn("Its error", "number" if regression else "percent"),
        ReportColumn("Error of guessing", "number" if regression else "percent"),
        ReportColumn("Skill", "percent", 0),
    ]
    rows = []
    for name, result in analysed(breakdown, results):
        response, headline = result.response, result.comparison.headline
        typical = response.mean if regression else response.classes[response.counts.index(max(response.counts))]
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
    return ReportTable([ReportColumn(names.label(breakdown.column)), ReportColumn("What matters")], rows)


def _described(names: Names, result: Result, driver: Driver) -> str:
    """Categories have no direction, so the one with the highest prediction is named."""
    label = names.label(driver.name)
    if Names(result).columns[driver.name].kind != "categorical":
        return label + _DIRECTIONS[driver.direction]
    effects = result.explanation.effects if result.explanation and result.task != "multiclass" else ()
    effect = next((effect for effect in effects if effect.name == driver.name and effect.levels), None)
    return f"{label} (highest for {effect.levels[effect.values.index(max(effect.values))]})" if effect else label
