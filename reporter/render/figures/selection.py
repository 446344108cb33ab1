"""The path of forward selection, and how often each predictor is chosen."""

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.text.labels import label
from reporter.render.text.markup import listing
from reporter.results.structure import Selection

MOST_BARS = 25


def path(canvas: Canvas, selection: Selection) -> None:
    steps = selection.path
    ax = canvas.axes(height=height_for(len(steps) + 2))
    added = [listing(map(canvas.names.label, step.added)) for step in steps]
    y = np.array(canvas.categories(ax, [added[0], *(f"+ {name}" for name in added[1:])]))
    others = [(error, k) for k, step in enumerate(steps) for error in step.others]
    if others:
        ax.scatter(
            [error for error, _ in others], [k for _, k in others], marker="|", s=30, linewidths=0.8, color=theme.LIGHT
        )
    errors, spread = np.array([(step.error, step.standard_error) for step in steps], float).T
    kept = np.array([step.kept for step in steps])
    ax.hlines(y, errors - spread, errors + spread, color=canvas.accent, linewidth=0.9)
    ax.plot(errors[kept], y[kept], color=canvas.accent)
    ax.scatter(errors, y, s=24, facecolors=np.where(kept, canvas.accent, "white"), edgecolors=canvas.accent, zorder=3)
    ax.set_xlabel(label("common.cross_validated", metric=canvas.names.metric(canvas.names.result.comparison.metric)))


def frequency(canvas: Canvas, selection: Selection) -> None:
    shown = dict(list(selection.frequency.items())[:MOST_BARS])
    ax = canvas.axes(height=height_for(len(shown) + 1))
    y = np.array(canvas.categories(ax, [canvas.names.label(column) for column in shown]))
    for k, model in enumerate(next(iter(shown.values()))):
        shares = [100 * by_model[model] for by_model in shown.values()]
        ax.barh(
            y - 0.19 + 0.38 * k, shares, height=0.36, color=canvas.colours[k], label=canvas.names.model_title(model)
        )
    ax.set(xlim=(0, 100), xlabel=label("selection.frequency"))
    canvas.legend()
