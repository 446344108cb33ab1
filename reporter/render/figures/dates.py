"""An axis of days since 1970, labelled with dates."""

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from reporter.render.text import locales, numbers, periods

# About the years 1000 to 7400. matplotlib looks for ticks beyond the limits, and fails past the calendar's ends.
_SAFE = (-350_000, 2_000_000)


class _Local(dates.ConciseDateFormatter):
    """matplotlib names months in English only. Years and times of day are left to it."""

    def __init__(self, locator: dates.AutoDateLocator) -> None:
        super().__init__(locator, show_offset=False)
        self.locale = locales.current.get()

    def format_ticks(self, values: list[float]) -> list[str]:
        texts, moments = super().format_ticks(values), dates.num2date(values)
        daily = any(moment.day > 1 for moment in moments)
        with locales.using(self.locale):
            return [text if ":" in text else periods.tick(at, daily) for text, at in zip(texts, moments, strict=True)]


def date_axis(ax: Axes, most: int = 9) -> None:
    """Call it after plotting."""
    low, high = ax.dataLim.intervalx
    if _SAFE[0] < low and high < _SAFE[1]:
        locator = dates.AutoDateLocator(minticks=min(3, most // 2), maxticks=most)
        ax.xaxis.set(
            major_locator=locator,
            major_formatter=_Local(locator) if locales.current.get() else dates.ConciseDateFormatter(locator),
        )
    else:
        days = np.linspace(low, high, 3)
        ax.set_xticks(days, [numbers.date(day) for day in days])
