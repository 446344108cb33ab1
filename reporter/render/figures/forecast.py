"""The latest periods, and the forecast with its range."""

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.dates import date_axis
from reporter.render.text import numbers, periods
from reporter.render.text.labels import label
from reporter.results.forecast import Forecast

_MOST_MARKED = 15


def path(canvas: Canvas, forecast: Forecast, height: float = 2.4) -> None:
    found, names = forecast.projection, canvas.names
    assert found is not None
    ax = canvas.axes(height)
    runs = numbers.counted(found.run, periods.unit(forecast))
    ax.plot(
        [point.time for point in found.history],
        [point.value for point in found.history],
        color=theme.GREY,
        label=label("forecast.observed_runs" if found.run > 1 else "forecast.observed", periods=runs),
    )
    x = [point.time for point in found.points]
    value, lower, upper = np.array([(point.value, point.lower, point.upper) for point in found.points], float).T
    ax.plot(
        x,
        value,
        color=canvas.accent,
        marker="o" if len(x) <= _MOST_MARKED else "",
        markersize=3.5,
        label=label("forecast.forecast"),
    )
    band = theme.tint(canvas.accent, 0.25)
    if len(x) > 1:
        ax.fill_between(x, lower, upper, color=band, linewidth=0, label=label("forecast.range"))
    else:
        ax.vlines(x, lower, upper, color=band, linewidth=6, zorder=1, label=label("forecast.range"))
    if forecast.is_date:
        date_axis(ax)
    else:
        ax.set_xlabel(names.with_unit(forecast.time))
    name = names.with_unit(names.result.response.name)
    several = label("forecast.of_all" if found.summed else "forecast.mean_of", name=name, count=found.series)
    ax.set_ylabel(several if found.series > 1 else name)
    canvas.legend()
