"""The response's distribution, the pairs plot and missingness."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.figures.cells import bulk, cut, dots
from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.results.cells import Cells
from reporter.results.overview import Distribution, Overview, PairAxis
from reporter.results.response import Response

_CLASSES_SHOWN = 12
_SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}


def distribution(canvas: Canvas, overview: Overview, response: Response) -> None:
    shown = [item for item in (overview.distribution, overview.transformed) if item]
    titles = (response_title(canvas), _modelled(canvas, response.name))
    for ax, item, title in zip(canvas.grid(len(shown), 2, height=1.5), shown, titles, strict=False):
        _histogram(ax, item, canvas.accent)
        limits = bulk([*item.edges[:-1], *item.edges[1:]], [*item.counts, *item.counts])
        ax.set(
            xlim=limits, xlabel=cut(title, item.edges, limits).replace("\n", " "), ylabel=canvas.names.rows.capitalize()
        )


def _histogram(ax: Axes, item: Distribution, accent: str) -> None:
    heights = np.divide(item.counts, item.spans or 1)
    ax.stairs(heights, item.edges, fill=True, color=theme.tint(accent, 0.6))
    ax.vlines(item.edges[1:-1], 0, np.maximum(heights[1:], heights[:-1]), color="white", linewidth=0.6)
    ax.axvline(item.quartiles[1], color=theme.INK, linewidth=1, linestyle="--")


def _modelled(canvas: Canvas, name: str) -> str:
    response = canvas.names.result.response
    if name == response.name and response.transform:
        return label("common.transformed", transform=response.transform, name=canvas.names.label(name))
    return response_title(canvas) if name == response.name else canvas.names.with_unit(name)


def response_title(canvas: Canvas) -> str:
    names, response = canvas.names, canvas.names.result.response
    if not (exposure := response.exposure):
        return names.with_unit(response.name)
    per = label("first_look.one_unit") if exposure.per == 1 else numbers.count(exposure.per)
    return label("first_look.rate", name=names.label(response.name), per=per, exposure=names.label(exposure.column))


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


def pairs(canvas: Canvas, overview: Overview, triangle: bool = True) -> None:
    """The response against each predictor along the bottom row, and above it the `triangle` of the predictors."""
    response, *predictors = overview.pairs
    size, down = len(predictors), [*predictors[1:], response]
    places = [(i, j) for i, j in np.ndindex(size, size) if triangle or i == size - 1]
    height = (2.1, 2.7, 3.0)[size - 1 if triangle else 0]
    panels = canvas.grid(len(places), size, height, width=4.5 if size == 1 else theme.WIDTH)
    coloured = response.levels if any(cells.groups for cells in overview.panels) else ()
    styles: list[dict[str, Any]] = [
        {"color": canvas.colours[k], "marker": theme.MARKERS[k]} for k in range(len(coloured))
    ]
    binned = dict(zip(zip(*np.tril_indices(size), strict=True), overview.panels, strict=True))
    across = [_extent(predictors[k], [c for (_, j), c in binned.items() if j == k], "x") for k in range(size)]
    up = [_extent(down[k], [c for (i, _), c in binned.items() if i == k], "y") for k in range(size)]
    for (i, j), ax in zip(places, panels, strict=True):
        if j > i:
            ax.set_visible(False)
            continue
        _panel(ax, binned[i, j], styles or [{"color": canvas.accent}], (1.4, 1.1, 0.9)[size - 1])
        ax.set(xlim=_limits(predictors[j], across[j]), ylim=_limits(down[i], up[i]))
        _ticks(ax.xaxis, predictors[j], across[j], i == size - 1)
        _ticks(ax.yaxis, down[i], up[i], j == 0)
        if i == size - 1:
            ax.set_xlabel(cut(_title(canvas, predictors[j], 28), binned[i, j].x, ax.get_xlim()))
            ax.set_ylabel(cut(_title(canvas, response, 18), binned[i, j].y, ax.get_ylim()) if j == 0 else "")
        elif i == j:  # The empty triangle has room for a name that would not fit up the side.
            ax.text(1.04, 0.5, f"← {_title(canvas, down[i], 32)}", transform=ax.transAxes, va="center")
    if coloured:
        canvas.legend([Line2D([], [], ls="", c=style["color"], marker=style["marker"]) for style in styles], coloured)


def _panel(ax: Axes, cells: Cells, styles: list[dict[str, Any]], scale: float) -> None:
    """Classes share one grid, so each is drawn a little to the side of the last."""
    for k, style in enumerate(styles):
        dots(ax, cells, k if cells.groups else None, scale, 1.5 * (k - (len(styles) - 1) / 2), **style)


def _extent(points: PairAxis, panels: list[Cells], axis: str) -> list[float]:
    """The values that the panels on one axis must have room for."""
    values = [value for cells in panels for value in getattr(cells, axis)]
    if points.levels or not values:
        return values
    return list(bulk(values, [rows for cells in panels for rows in cells.rows]))


def _limits(points: PairAxis, values: list[float]) -> tuple[float, float]:
    low, high = min(values, default=0), max(values, default=0)
    margin = 0.5 if points.levels else 0.08 * (high - low) or 1
    return low - margin, high + margin


def _title(canvas: Canvas, points: PairAxis, width: int) -> str:
    return (
        theme.wrap(_modelled(canvas, points.name), width) + ("\n" + label("first_look.log_scale")) * points.logarithmic
    )


def _ticks(axis: Axis, points: PairAxis, values: list[float], outer: bool) -> None:
    if not outer or not values:
        axis.set_ticks([])
        return
    across = axis.axis_name == "x"  # type: ignore[attr-defined]
    if points.levels:
        ticks = range(int(min(values)), int(max(values)) + 1, -(-len(points.levels) // 7))
        labels = [theme.wrap(points.levels[i], 16, 1) for i in ticks]
        slanted = across and len(labels) * max(map(len, labels)) > 28
        axis.set_ticks(ticks, labels, **(_SLANTED if slanted else {}))
    elif points.logarithmic:
        whole = np.arange(np.ceil(min(values)), np.floor(max(values)) + 1)
        whole = whole[:: -(-len(whole) // 4)] if len(whole) > 1 else np.array([min(values), max(values)])
        axis.set_ticks(whole, [numbers.exact(10**power, 2) for power in whole])
    elif points.is_date:
        ends = np.linspace(min(values), max(values), 7)[[1, 5]]
        axis.set_ticks(ends, [numbers.as_date(day).isoformat() for day in ends])
