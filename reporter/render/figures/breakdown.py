"""The levels of a `--by` run side by side."""

from collections.abc import Mapping

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.tables.breakdown import analysed
from reporter.render.text.labels import label
from reporter.results.breakdown import Breakdown
from reporter.results.result import Result


def skill(canvas: Canvas, breakdown: Breakdown, results: Mapping[str, Result]) -> None:
    levels = analysed(breakdown, results)
    skills = [result.comparison.headline.skill for _, result in levels]
    estimate, lower, upper = 100 * np.array([(s.estimate, s.lower, s.upper) for s in skills], dtype=float).T
    ax = canvas.axes(height=height_for(len(levels)))
    at = np.arange(len(levels))
    ax.axvline(0, color=theme.GREY, linewidth=0.8)
    ax.hlines(at, lower, upper, color=canvas.accent)
    ax.plot(estimate, at, "o", color=canvas.accent)
    canvas.categories(ax, [name for name, _ in levels])
    ax.set(xlabel=label("breakdown.skill_axis"), xlim=(max(-50, np.nanmin([*lower, 0])) - 3, 100))
