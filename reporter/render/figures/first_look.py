"""The response's distribution, the pairs plot and missingness."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.results.overview import Distribution, Overview, Points
from reporter.results.response import Response

_CLASSES_SHOWN, _COLOURED = 12, 6
_SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}


def distribution(canvas: Canvas, overview: Overview, response: Response) -> None:
    shown = [item for item in (overview.distribution, overview.transformed) if item]
    titles = (canvas.names.with_unit(response.name), _modelled(canvas, response.name))
    for ax, item, title in zip(canvas.grid(len(shown), 2, height=1.9), shown, titles, strict=False):
        _histogram(ax, item, canvas.accent)
        ax.set(xlabel=title, ylabel=canvas.names.rows.capitalize())


def _histogram(ax: Axes, item: Distribution, accent: str) -> None:
    ax.stairs(item.counts, item.edges, fill=True, color=theme.tint(accent, 0.6))
    ax.vlines(item.edges[1:-1], 0, np.maximum(item.counts[1:], item.counts[:-1]), color="white", linewidth=0.6)
    ax.axvline(item.quartiles[1], color=theme.INK, linewidth=1, linestyle="--")


def _modelled(canvas: Canvas, name: str) -> str:
    response = canvas.names.result.response
    if name == response.name and response.transform:
        return label("common.transformed", transform=response.transform, name=canvas.names.label(name))
    return canvas.names.with_unit(name)


def classes(canvas: Canvas, response: Response) -> None:
    largest = sorted(np.argsort(-np.array(response.counts), kind="stable")[:_CLASSES_SHOWN])
    ax = _bars(canvas, [response.classes[i] for i in largest], [response.counts[i] for i in largest])
    ax.set_xlabel(canvas.names.rows.capitalize())


def missing(canvas: Canvas, overview: Overview, count: int) -> None:
    gaps, rows = overview.gaps[:count], canvas.names.result.data.rows_used
    ax = _bars(canvas, [canvas.names.label(gap.name) for gap in gaps], [gap.count / rows for gap in gaps])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.set_xlabel(label("first_look.missing", rows=canvas.names.rows))


def _bars(canvas: Canvas, labels: list[str], lengths: list[float]) -> Axes:
    ax = canvas.axes(height=height_for(len(labels)))
    ax.hlines(canvas.categories(ax, labels), 0, lengths, color=theme.tint(canvas.accent, 0.75), linewidth=9)
    ax.set_xlim(0, 1.04 * max(lengths))
    return ax


def pairs(canvas: Canvas, overview: Overview) -> None:
    """The lower triangle, with the response along the bottom row."""
    response, *predictors = overview.pairs
    size, down = len(predictors), [*predictors[1:], response]
    panels = canvas.grid(size * size, size, height=(2.2, 3.0, 3.8)[size - 1], width=4.5 if size == 1 else theme.WIDTH)
    spread = {points.name: _spread(points, seed) for seed, points in enumerate(overview.pairs)}
    coloured = response.levels if len(response.levels) <= _COLOURED else ()
    groups = [np.array(response.values) == i for i in range(len(coloured))] or [slice(None)]
    dots = {"linestyle": "", "markersize": 2.4 if len(response.values) > 250 else 3.2, "markeredgewidth": 0}
    styles: list[dict[str, Any]] = [
        {"color": canvas.colours[i], "marker": theme.MARKERS[i], **dots} for i in range(len(groups))
    ]
    for (i, j), ax in zip(np.ndindex(size, size), panels, strict=True):
        if j > i:
            ax.set_visible(False)
            continue
        x, y = spread[predictors[j].name], spread[down[i].name]
        for rows, style in zip(groups, styles, strict=True):
            ax.plot(x[rows], y[rows], alpha=0.5, rasterized=True, **style)
        _ticks(ax.xaxis, predictors[j], i == size - 1)
        _ticks(ax.yaxis, down[i], j == 0)
        if i == size - 1:
            ax.set(xlabel=_title(canvas, predictors[j], 28), ylabel=_title(canvas, response, 18) if j == 0 else "")
        elif i == j:  # The empty triangle has room for a name that would not fit up the side.
            ax.text(1.04, 0.5, f"← {_title(canvas, down[i], 32)}", transform=ax.transAxes, va="center")
    if coloured:
        canvas.legend([Line2D([], [], ls="", c=style["color"], marker=style["marker"]) for style in styles], coloured)


def _spread(points: Points, seed: int) -> np.ndarray:
    """The values, with those of a factor or a short scale spread a little so that they do not hide each other."""
    values = np.array(points.values, np.float64)
    values = np.log10(values) if points.logarithmic else values
    distinct = np.unique(values[~np.isnan(values)])
    if not points.levels and not 1 < len(distinct) <= 12:
        return values
    step = 1 if points.levels else np.diff(distinct).min()
    return values + np.random.default_rng(seed).uniform(-0.25, 0.25, len(values)) * step


def _title(canvas: Canvas, points: Points, width: int) -> str:
    return (
        theme.wrap(_modelled(canvas, points.name), width) + ("\n" + label("first_look.log_scale")) * points.logarithmic
    )


def _ticks(axis: Axis, points: Points, outer: bool) -> None:
    if not outer:
        axis.set_ticks([])
        return
    across = axis.axis_name == "x"  # type: ignore[attr-defined]
    if points.levels:
        ticks = range(0, len(points.levels), -(-len(points.levels) // 7))
        labels = [theme.wrap(points.levels[i], 16, 1) for i in ticks]
        slanted = across and len(labels) * max(map(len, labels)) > 28
        axis.set_ticks(ticks, labels, **(_SLANTED if slanted else {}))
    elif points.logarithmic:
        powers = np.log10([value for value in points.values if value is not None])
        whole = np.arange(np.ceil(powers.min()), np.floor(powers.max()) + 1)
        whole = whole[:: -(-len(whole) // 4)]
        axis.set_ticks(whole, [numbers.exact(10**power) for power in whole])
    elif points.is_date and (days := [day for day in points.values if day is not None]):
        ends = np.linspace(min(days), max(days), 7)[[1, 5]]
        axis.set_ticks(ends, [numbers.as_date(day).isoformat() for day in ends])
