"""The periods of a series and its rules of thumb, in words. All of it is plain text."""

import datetime as dt
import math

from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.results.forecast import Forecast, Rule


def unit(forecast: Forecast) -> str:
    return label(f"forecast.units.{forecast.unit}")


def moment_of(time: float, is_date: bool, unit: str) -> dt.datetime | None:
    """From days since 1970, or a decimal year that counts months or quarters. Any other number is no moment."""
    if is_date:
        return numbers.as_moment(time)
    if unit not in ("month", "quarter"):
        return None
    year, month = divmod(math.floor(12 * time + 0.5), 12)
    return dt.datetime(year, month + 1, 1)


def period(time: float, forecast: Forecast) -> str:
    """ "March 2026", "Q1 2026", "4 March 2026", or the number as the table has it."""
    if not (moment := moment_of(time, forecast.is_date, forecast.unit)):
        return numbers.exact(time) if forecast.unit == "year" else label("forecast.step", number=numbers.exact(time))
    day = numbers.date(moment)
    named = {
        "year": str(moment.year),
        "quarter": label("forecast.quarter", quarter=(moment.month + 2) // 3, year=moment.year),
        "month": numbers.date(moment, "yMMMM"),
        "week": label("forecast.week", date=day),
    }
    return named.get(forecast.unit) or (f"{day}, {moment:%H:%M}" if forecast.unit == "hour" or time % 1 else day)


def tick(moment: dt.date, daily: bool) -> str:
    """On an axis: "4 Mar"; or where ticks are months apart, "Mar", and the year in place of January."""
    return numbers.date(moment, "MMMd" if daily else "LLL" if moment.month > 1 else "y")


def rule(code: Rule, forecast: Forecast) -> str:
    """What the rule repeats: "the same month of last year"."""
    if code in ("season", "long_season"):
        return label(f"forecast.rules.{code}.{forecast.unit}")
    return label(f"forecast.rules.{'own_average' if code == 'average' and forecast.keys else code}")
