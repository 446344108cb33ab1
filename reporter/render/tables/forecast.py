"""Tables of a series: the forecast, the errors by step ahead, and the methods."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text import periods
from reporter.render.text.markup import sentence
from reporter.results.forecast import Forecast

_ROWS_SHOWN = 14


def points(names: Names, forecast: Forecast) -> ReportTable:
    assert forecast.projection is not None
    rows = [(sentence(periods.period(p.time, forecast)), p.value, p) for p in forecast.projection.points]
    columns = [col("forecast.period"), col("forecast.forecast", "number"), col("forecast.range", "span")]
    return ReportTable(columns, rows, limit=_ROWS_SHOWN)


def series(names: Names, forecast: Forecast, start: int, stop: int | None) -> ReportTable:
    found = forecast.projection
    assert found is not None
    compared = any(own.year_before is not None for own in found.by_series)
    columns = [
        *(ReportColumn(sentence(names.label(key))) for key in forecast.keys),
        col("forecast.at_end" if found.at_end else "forecast.total" if found.summed else "forecast.average", "number"),
        col("forecast.range", "span"),
        *[col("forecast.year_before", "number")] * compared,
        col("forecast.typical_error", "percent", 0),
    ]
    rows = [
        (*own.key, own.total.value, own.total, *[own.year_before] * compared, own.error)
        for own in found.by_series[start:stop]
    ]
    return ReportTable(columns, rows, limit=len(rows))


def steps(names: Names, forecast: Forecast) -> ReportTable:
    columns = [
        col("forecast.ahead", "count", units=sentence(periods.unit(forecast)) + "s"),
        col("forecast.typical_error", "number"),
        col("forecast.rule_error", "number"),
        col("forecast.held", "percent", 0),
    ]
    rows = [(step.ahead, step.error, step.yardstick_error, step.coverage) for step in forecast.steps]
    return ReportTable(columns, rows, limit=_ROWS_SHOWN)


def rules(names: Names, forecast: Forecast) -> ReportTable:
    rows = [(sentence(periods.rule(code, forecast)), error) for code, error in forecast.rules.items()]
    return ReportTable(_columns(), rows, strong=[list(forecast.rules).index(forecast.yardstick)])


def members(names: Names, forecast: Forecast) -> ReportTable:
    return ReportTable(
        _columns(), [(label(f"forecast.members.{key}"), error) for key, error in forecast.members.items()]
    )


def _columns() -> list[ReportColumn]:
    return [col("forecast.method"), col("forecast.cv_error", "number")]
