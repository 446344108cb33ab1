"""Tables of what changed since the last report."""

from collections.abc import Sequence

from reporter.render.tables import Names, ReportTable, col, label, worded
from reporter.render.text import numbers
from reporter.render.text.markup import sentence
from reporter.render.text.run_dates import run_date
from reporter.results.changes import Changes, TrendPoint

_RUNS_LISTED = 6


def shifts(names: Names, changes: Changes) -> ReportTable:
    rows = []
    for shift in changes.shifts:
        values = shift.before, shift.after
        if shift.measure in ("mean", "spread"):
            shown = list(map(worded, numbers.apart(*values), values))
        else:
            shown = [worded(numbers.percent(share), share, "percent") for share in values]
        measure = label(f"changes.measure.{shift.measure}", cut=numbers.number(shift.cut), level=shift.level)
        rows.append((names.with_unit(shift.name), measure, *shown))
    columns = [
        col("common.column"),
        col("changes.what_moved"),
        col("changes.last_report", "number"),
        col("changes.now", "number"),
    ]
    return ReportTable(columns, rows)


def drivers(names: Names, changes: Changes) -> ReportTable:
    columns = [
        col("common.predictor"),
        col("changes.change"),
        col("changes.importance_then", "percent", 0),
        col("changes.importance_now", "percent", 0),
        col("changes.material"),
    ]
    rows = [
        (names.label(d.name), label(f"changes.driver.{d.change}"), d.share_before, d.share_after, d.material)
        for d in changes.drivers
    ]
    return ReportTable(columns, rows)


def history(names: Names, trend: Sequence[TrendPoint]) -> ReportTable:
    metric = names.metric(names.result.comparison.metric)
    columns = [
        col("changes.report"),
        col("common.rows_used", "count", rows=sentence(names.rows)),
        col("common.best_model"),
        col("common.cross_validated", "number", metric=metric),
        col("common.interval", "span"),
    ]
    made = [run.created for run in trend]
    rows = [
        (run_date(run.created, made), run.rows, names.model_title(run.model), run.error.estimate, run.error)
        for run in reversed(trend)
    ]
    return ReportTable(columns, rows[:_RUNS_LISTED], strong=[0])
