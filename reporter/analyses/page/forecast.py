"""The forecast, as the opening of page 1."""

from reporter.analyses.page.latest import period_of
from reporter.analyses.page.slots import Scale, column, message
from reporter.results.findings import Finding
from reporter.results.forecast import Forecast
from reporter.results.page import Caution, Chart, KeyFigure, Line, Message, Period, Point
from reporter.results.result import Result


def open_forecast(result: Result, forecast: Forecast) -> tuple[Message, list[KeyFigure], Point]:
    """The title, the key figures and the first point."""
    found = forecast.projection
    assert found
    scale = Scale("amount", name=result.response.name)
    earlier = [] if found.year_before is None else [found.year_before]
    total, lower, upper, *before = scale.figures(
        [found.total.value, found.total.lower or 0, found.total.upper or 0, *earlier]
    )
    first, last = (
        Period(column=forecast.time, start=point.time, end=point.time, unit=forecast.unit, is_date=forecast.is_date)
        for point in (found.points[0], found.points[-1])
    )
    how = "total" if found.summed else "average"
    span = "one" if len(found.points) == 1 else "many"
    code = "forecast.title.level" if found.at_end else f"title.forecast.{how}.{span}"
    response = column(result.response.name)
    title = message(code, response=response, figure=total, first=first, last=last)
    figures = [KeyFigure(figure=total, label=message("key.forecast", lower=lower, upper=upper))]
    figures += [KeyFigure(figure=figure, label=message("key.year_before")) for figure in before]
    notes = {
        "forecast.series": found.series if found.series > 1 else 0,
        "forecast.untested": forecast.horizon if len(found.points) > forecast.horizon else 0,
        "forecast.unplaced": found.unplaced,
        "forecast.ended": found.ended,
        # Otherwise the forecast's peaks would seem to have no precedent.
        "forecast.averaged": found.run if found.run > 1 else 0,
    }
    qualifiers = [message(code, count=count) for code, count in notes.items() if count]
    if forecast.method == "baseline":
        qualifiers.insert(0, message("forecast.repeats", rule=rule(forecast)))
    if any(note.code == "absent_zeros" for note in result.data.notes):
        qualifiers.append(message("forecast.absent_zeros"))
    if forecast.first_month > 1:
        qualifiers.append(message("forecast.fiscal"))
    if forecast.calibration == "too_narrow":
        qualifiers.append(message("forecast.too_narrow"))
    x, y, low, high = zip(*((p.time, p.value, p.lower, p.upper) for p in found.points), strict=True)
    lines = [
        Line(x=[point.time for point in found.history], y=[point.value for point in found.history]),
        Line(label=message("chart.forecast"), x=x, y=y, lower=low, upper=high, strong=True),
    ]
    chart = Chart(lines=lines, is_date=forecast.is_date, wide=True)
    fact = message("forecast.range", lower=lower, upper=upper)
    return title, figures, Point(heading=message("heading.forecast"), facts=[fact], qualifiers=qualifiers, chart=chart)


def rule(forecast: Forecast) -> Message:
    """What the rule of thumb repeats."""
    seasonal = forecast.yardstick in ("season", "long_season")
    yearly = forecast.unit in ("month", "quarter", "week") or (forecast.yardstick, forecast.unit) == (
        "long_season",
        "day",
    )
    return message(f"rule.{'year' if yearly else 'season'}" if seasonal else f"rule.{forecast.yardstick}")


def record(result: Result, forecast: Forecast) -> Message:
    """How the method has done against the rule of thumb. A logarithm's or a panel's errors are told as shares."""
    headline, scale = result.comparison.headline, Scale("amount", name=result.response.name)
    errors = [headline.error.estimate or 0, headline.baseline_error]
    errors = [forecast.error, forecast.yardstick_error] if forecast.projection else errors
    if base := Scale.of(result).base:
        errors, scale = [base**error - 1 for error in errors], Scale("percent", 100)
    elif forecast.size and forecast.projection:
        errors, scale = [error / forecast.size for error in errors], Scale("percent", 100)
    own, guessed = scale.figures(errors, errors[1] - errors[0])
    method = forecast.method if forecast.projection else result.best_model
    lead = forecast.lead if method == forecast.method else None
    if method == "baseline" or own.value >= guessed.value or lead == "none":
        if forecast.projection and method != "baseline":
            return message("series.no_better", error=scale.one(errors[0]), rule=rule(forecast))
        return message("series.rule", rule=rule(forecast), guessed=scale.one(errors[1]))
    code = "series.forecasts" if method == "forecaster" or forecast.projection else "series.predictions"
    return message("series.partly" if lead == "partly" else code, error=own, guessed=guessed, rule=rule(forecast))


def unfinished(finding: Finding) -> Caution:
    values = finding.model_dump()["values"]
    period = period_of(values["start"], values["end"], values["unit"], values["is_date"])
    text = [message(f"forecast.unfinished.{values['why']}", period=period), message("forecast.unfinished.left_out")]
    return Caution(title=message("forecast.unfinished"), text=text)
