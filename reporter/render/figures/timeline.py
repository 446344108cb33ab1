"""Observed and predicted values over time."""

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.dates import date_axis
from reporter.render.figures.first_look import response_title
from reporter.render.text.labels import label
from reporter.results.structure import Timeline


def series(canvas: Canvas, timeline: Timeline) -> None:
    names = canvas.names
    ax, time = canvas.axes(height=2.5), names.result.validation.columns[0]
    is_date = names.columns[time].kind == "date"
    x, marker = timeline.times, "o" if len(timeline.times) < 30 else None
    per = exposure.per if (exposure := names.result.response.exposure) else 1
    ax.plot(
        x,
        per * np.array(timeline.observed),
        color=theme.GREY,
        linewidth=0.9,
        marker=marker,
        label=label("structure.observed"),
    )
    ax.plot(
        x,
        per * np.array(timeline.predicted, float),
        color=canvas.accent,
        marker=marker,
        label=label("structure.predicted_held_out"),
    )
    starts = [period.start for period in timeline.periods]
    ax.vlines(starts, 0, 1, transform=ax.get_xaxis_transform(), color=theme.LIGHT, linewidth=0.7, zorder=0)
    if timeline.periods and (last := timeline.periods[-1]).is_test:
        ax.axvspan(last.start, last.end, color=theme.FAINT, zorder=0, label=label("structure.test_period"))
    if is_date:
        date_axis(ax)
    ylabel = label("structure.share_of", name=timeline.shown) if timeline.shown else response_title(canvas)
    ax.set(xlabel=names.with_unit(time), ylabel=ylabel)
    canvas.legend()
