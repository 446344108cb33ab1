"""Tables of what changed since the last report."""

from collections.abc import Sequence

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.render.text import numbers
from reporter.results.changes import Changes, Shift, TrendPoint

_RUNS_LISTED = 6
_DRIVER_CHANGES = {
    "entered": "Now named",
    "left": "No longer named",
    "reversed": "Reversed",
}


def shifts(names: Names, changes: Changes) -> ReportTable:
    rows = []
    for shift in changes.shifts:
        if shift.measure in ("mean", "spread"):
            shown = numbers.apart(shift.before, shift.after)
        else:
            shown = numbers.percent(shift.before), numbers.percent(shift.after)
        rows.append((names.with_unit(shift.name), _measure(shift), *shown))
    columns = [
        ReportColumn("Column"),
        ReportColumn("What moved"),
        ReportColumn("Last report", "number"),
        ReportColumn("Now", "number"),
    ]
    return ReportTable(columns, rows)


def _measure(shift: Shift) -> str:
    if shift.measure == "cut":
        return f"Share at {numbers.number(shift.cut)} or less"
    if shift.measure == "level":
        return f"Share that is {shift.level}"
    return {"mean": "Average", "spread": "Standard deviation", "missing": "Share missing"}[shift.measure]


def drivers(names: Names, changes: Changes) -> ReportTable:
    columns = [
        ReportColumn("Predictor"),
        ReportColumn("Change"),
        ReportColumn("Importance then", "percent", 0),
        ReportColumn("Importance now", "percent", 0),
        ReportColumn("Material"),
    ]
    rows = [
        (names.label(d.name), _DRIVER_CHANGES[d.change], d.share_before, d.share_after, d.material)
        for d in changes.drivers
    ]
    return ReportTable(columns, rows)


def history(names: Names, trend: Sequence[TrendPoint]) -> ReportTable:
    metric = names.metric(names.result.comparison.metric)
    columns = [
        ReportColumn("Report", "date"),
        ReportColumn(f"{names.rows[:1].upper()}{names.rows[1:]} used", "count"),
        ReportColumn("Best model"),
        ReportColumn(f"Cross-validated {metric}", "number"),
        ReportColumn("95% interval", "span"),
    ]
    rows = [
        (run.created.isoformat(), run.rows, names.model_title(run.model), run.error.estimate, run.error)
        for run in reversed(trend)
    ]
    return ReportTable(columns, rows[:_RUNS_LISTED], strong=[0])
