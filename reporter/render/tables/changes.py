"""Tables of what changed since the last report."""

from collections.abc import Sequence

from reporter.render import numbers
from reporter.render.tables import Column, Names, Table
from reporter.results.changes import Changes, Shift, TrendPoint

_RUNS_LISTED = 6
_DRIVER_CHANGES = {
    "entered": "Now named",
    "left": "No longer named",
    "reversed": "Reversed",
}


def shifts(names: Names, changes: Changes) -> Table:
    rows = []
    for shift in changes.shifts:
        if shift.measure in ("mean", "spread"):
            shown = numbers.apart(shift.before, shift.after)
        else:
            shown = numbers.percent(shift.before), numbers.percent(shift.after)
        rows.append((names.with_unit(shift.name), _measure(shift), *shown))
    columns = [Column("Column"), Column("What moved"), Column("Last report", "number"), Column("Now", "number")]
    return Table(columns, rows)


def _measure(shift: Shift) -> str:
    if shift.measure == "cut":
        return f"Share at {numbers.number(shift.cut)} or less"
    if shift.measure == "level":
        return f"Share that is {shift.level}"
    return {"mean": "Average", "spread": "Standard deviation", "missing": "Share missing"}[shift.measure]


def drivers(names: Names, changes: Changes) -> Table:
    columns = [
        Column("Predictor"),
        Column("Change"),
        Column("Importance then", "percent", 0),
        Column("Importance now", "percent", 0),
        Column("Material"),
    ]
    rows = [
        (names.label(d.name), _DRIVER_CHANGES[d.change], d.share_before, d.share_after, d.material)
        for d in changes.drivers
    ]
    return Table(columns, rows)


def history(names: Names, trend: Sequence[TrendPoint]) -> Table:
    metric = names.metric(names.result.comparison.metric)
    columns = [
        Column("Report", "date"),
        Column(f"{names.rows[:1].upper()}{names.rows[1:]} used", "count"),
        Column("Best model"),
        Column(f"Cross-validated {metric}", "number"),
        Column("95% interval", "span"),
    ]
    rows = [
        (run.created.isoformat(), run.rows, names.model_title(run.model), run.error.estimate, run.error)
        for run in reversed(trend)
    ]
    return Table(columns, rows[:_RUNS_LISTED], strong=[0])
