"""Each series' latest periods, and its forecast with the range."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.dates import date_axis
from reporter.results.forecast import Forecast, SeriesForecast

_COLUMNS = 3


def series(canvas: Canvas, forecast: Forecast, shown: Sequence[SeriesForecast]) -> None:
    columns = min(len(shown), _COLUMNS)
    for ax, own in zip(canvas.grid(len(shown), columns, 1.4 * -(-len(shown) // columns)), shown, strict=True):
        ax.plot([point.time for point in own.history], [point.value for point in own.history], color=theme.GREY)
        x, value, lower, upper = np.array([(p.time, p.value, p.lower, p.upper) for p in own.points], float).T
        ax.fill_between(x, lower, upper, color=theme.tint(canvas.accent, 0.25), linewidth=0 if len(x) > 1 else 6)
        ax.plot(x, value, color=canvas.accent, marker="o" if len(x) == 1 else "", markersize=3)
        ax.set_title(theme.wrap(", ".join(own.key), 30, 1), fontsize=theme.SMALL)
        ax.yaxis.set_major_locator(MaxNLocator(3))
        if forecast.is_date:
            date_axis(ax, 4)
        else:
            ax.xaxis.set_major_locator(MaxNLocator(3, integer=True))
