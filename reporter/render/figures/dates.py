"""An axis of days since 1970, labelled with dates."""

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from reporter.render.text import numbers

# About the years 1000 to 7400. matplotlib looks for ticks beyond the limits, and fails past the calendar's ends.
_SAFE = (-350_000, 2_000_000)


def date_axis(ax: Axes) -> None:
    """Call it after plotting."""
    low, high = ax.dataLim.intervalx
    if _SAFE[0] < low and high < _SAFE[1]:
        locator = dates.AutoDateLocator(minticks=3, maxticks=9)
        ax.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    else:
        days = np.linspace(low, high, 3)
        ax.set_xticks(days, [numbers.date(day) for day in days])
