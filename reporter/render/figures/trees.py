"""Figures for a single tree's size and shape, and for the importance of variables in ensembles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.figures.cells import dots
from reporter.render.text import numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.results.trees import ErrorCurve, ForestImportance, Regions, Share, Steps, TreeResult

TOP = 10
MOST_BARS = 60


def size(canvas: Canvas, tree: TreeResult) -> None:
    """rpart's `plotcp` and, beside it, error against cp and against depth over repeated splits."""
    panels = canvas.grid(3, 3, 2.3) if tree.studies else [canvas.axes(2.1, 4.2)]
    table, ax = tree.cp_table, panels[0]
    leaves, own, error, spread = np.array([(r.nsplit + 1, r.rel_error, r.xerror, r.xstd) for r in table]).T
    few = len(table) <= MOST_BARS
    ax.plot(leaves, own, color=theme.GREY, linestyle="--", label=label("common.training"))
    ax.plot(leaves, error, color=canvas.accent, marker="o" if few else "", markersize=3, label=label("common.held_out"))
    every = slice(None, None, len(table) // MOST_BARS + 1)
    ax.vlines(leaves[every], (error - spread)[every], (error + spread)[every], color=canvas.accent, linewidth=0.8)
    ax.axhline(error[tree.lowest] + spread[tree.lowest], color=theme.INK, linestyle=":", linewidth=0.8)
    _mark(ax, leaves[tree.lowest], error[tree.lowest])
    ax.set(xlabel=label("trees.leaves"), ylabel=label("trees.error_axis"))
    if leaves[-1] <= 10:
        ax.set_xticks(leaves, [numbers.count(count) for count in leaves])
    if tree.studies:
        _curve(canvas, panels[1], tree.studies.by_cp)
        panels[1].set(xscale="log", xlabel=label("trees.cp_axis"))
        panels[1].invert_xaxis()
        _curve(canvas, panels[2], tree.studies.by_depth)
        panels[2].set(xlabel=label("trees.depth_axis"), xticks=tree.studies.by_depth.settings[::3])
    canvas.legend()


def _curve(canvas: Canvas, ax: Axes, curve: ErrorCurve) -> None:
    shown = display(canvas.names.result)
    train, held_out, spread = np.array([curve.train, curve.held_out, curve.spread]) * shown.error_scale
    ax.fill_between(curve.settings, held_out - spread, held_out + spread, color=canvas.accent, alpha=0.15, linewidth=0)
    ax.plot(curve.settings, train, color=theme.GREY, linestyle="--")
    ax.plot(curve.settings, held_out, color=canvas.accent)
    _mark(ax, curve.settings[curve.best], held_out[curve.best])
    ax.set_ylabel(shown.label("tree_error"))


def _mark(ax: Axes, x: float, y: float) -> None:
    ax.plot([x], [y], "D", color=theme.CONTRAST, markersize=5, label=label("trees.lowest"))


def steps(canvas: Canvas, fit: Steps) -> None:
    ax, response = canvas.axes(2.3, 5.2), canvas.names.result.response
    dots(ax, fit.cells, scale=1.3, color=theme.LIGHT, alpha=1)
    ax.plot(
        [fit.edges[0], fit.edges[-1]],
        fit.line,
        color=theme.CONTRAST,
        linestyle="--",
        label=label("trees.straight_line"),
    )
    ax.plot(
        fit.edges,
        [*fit.heights, fit.heights[-1]],
        color=canvas.accent,
        drawstyle="steps-post",
        label=label("trees.tree"),
    )
    name = canvas.names.with_unit(response.name)
    ax.set_ylabel(label("common.transformed", transform=response.transform, name=name) if response.transform else name)
    _name_axis(canvas, ax.xaxis, fit.variable, fit.edges[0], fit.edges[-1])
    canvas.legend()


def regions(canvas: Canvas, fit: Regions) -> None:
    """Beyond the palette, the rarer classes share grey."""
    ax, classes = canvas.axes(2.9, 5.2), canvas.names.result.response.classes
    observed = np.array(fit.cells.groups, int)
    common = np.argsort(-np.bincount(observed, fit.cells.rows, len(classes)), kind="stable")[: len(theme.MARKERS) - 1]
    colours = dict(zip(np.sort(common), canvas.colours, strict=False))
    corners = [[(r.x[0], r.y[0]), (r.x[1], r.y[0]), (r.x[1], r.y[1]), (r.x[0], r.y[1])] for r in fit.regions]
    fills = [theme.tint(colours.get(r.predicted, theme.GREY), 0.16) for r in fit.regions]
    ax.add_collection(PolyCollection(corners, facecolors=fills, edgecolors=theme.GREY, linewidths=0.5))
    marked = {
        k: (colour, marker, classes[k]) for (k, colour), marker in zip(colours.items(), theme.MARKERS, strict=False)
    }
    for k in np.unique(observed):
        colour, marker, name = marked.get(k, (theme.GREY, theme.MARKERS[-1], label("trees.other_classes")))
        dots(ax, fit.cells, k, 1.3, 1.5 * (k % 3 - 1), color=colour, marker=marker, label=name)
    ax.margins(0.01)
    (left, bottom), (right, top) = np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))
    _name_axis(canvas, ax.xaxis, fit.variables[0], left, right)
    _name_axis(canvas, ax.yaxis, fit.variables[1], bottom, top)
    canvas.legend()


def _name_axis(canvas: Canvas, axis: Any, variable: str, low: float, high: float) -> None:
    axis.set_label_text(canvas.names.with_unit(variable))
    if (column := canvas.names.columns.get(variable)) and column.kind == "date":
        days = np.linspace(low, high, 4)
        axis.set_ticks(days, [numbers.date(day) for day in days])


def forest_importance(canvas: Canvas, importance: Sequence[ForestImportance]) -> None:
    top = importance[:TOP]
    shuffled, purity = canvas.grid(2, 2, height_for(len(top)))
    canvas.categories(shuffled, [canvas.names.label(own.variable) for own in top])
    canvas.categories(purity, [""] * len(top))
    shown = display(canvas.names.result)
    _bars(canvas, shuffled, [own.increase * shown.error_scale for own in top])
    _bars(canvas, purity, [100 * own.purity_share for own in top])
    shuffled.set_xlabel(shown.label("shuffled"))
    purity.set_xlabel(label("trees.purity_axis"))


def gain(canvas: Canvas, importance: Sequence[Share]) -> None:
    top = importance[:TOP]
    ax = canvas.axes(height_for(len(top)), 5.0)
    canvas.categories(ax, [canvas.names.label(own.variable) for own in top])
    _bars(canvas, ax, [100 * own.share for own in top])
    ax.set_xlabel(label("trees.gain_axis"))


def _bars(canvas: Canvas, ax: Axes, lengths: Sequence[float]) -> None:
    ax.hlines(range(len(lengths)), 0, lengths, color=canvas.accent, linewidth=8)
    ax.set_xlim(left=min(0, 1.05 * min(lengths)))
