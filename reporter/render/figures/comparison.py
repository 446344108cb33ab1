"""Figures that compare the models."""

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.figures.cells import bulk, cut, dots
from reporter.render.text.labels import label
from reporter.render.text.markup import sentence
from reporter.results.cells import Cells
from reporter.results.comparison import Comparison
from reporter.results.model import BASELINE


def ranking(canvas: Canvas, comparison: Comparison) -> None:
    """Cross-validated error with its interval, beside the training and test error."""
    names, standings = canvas.names, comparison.ranking
    ax = canvas.axes(min(height_for(len(standings)), 3.0))
    places = canvas.categories(ax, [names.model_title(standing.model) for standing in standings])
    guessing = next(standing.cv.estimate for standing in standings if standing.model == BASELINE) or 0
    ax.axvline(guessing, color=theme.GREY, linestyle="--", linewidth=0.8)
    lower, middle, upper = (
        [getattr(standing.cv, end) or standing.cv.estimate or 0 for standing in standings]
        for end in ("lower", "estimate", "upper")
    )
    ax.hlines(places, lower, upper, color=canvas.accent, linewidth=1.5)
    ax.plot(middle, places, "o", markersize=5.5, label=label("comparison.part.cv"))
    ax.set_xlabel(sentence(names.metric(comparison.metric)))
    for part, marker, colour in (("train", "s", theme.GREY), ("test", "^", theme.CONTRAST)):
        scores = [getattr(names.result.models[standing.model].metrics, part) for standing in standings]
        if all(scores):
            values, title = [found[comparison.metric] for found in scores], label(f"comparison.part.{part}")
            ax.plot(values, places, marker, color=colour, fillstyle="none", markersize=5, label=title)
    canvas.legend()
    # One wild model must not squeeze the others into a corner.
    if ax.get_xlim()[1] > 3 * guessing > 0:
        ax.set_xlim(0, 3 * guessing)


def observed(canvas: Canvas, scatter: Cells) -> None:
    name = canvas.names.with_unit(canvas.names.result.response.name)
    ax = canvas.axes(height=2.1, width=3.6)
    dots(ax, scatter, scale=1.4)
    ends = [min(scatter.x), max(scatter.x)]
    ax.plot(ends, ends, color=theme.INK, linewidth=0.9)
    titles = label("comparison.predicted"), label("comparison.observed", name=name)
    for axis, title, values in zip("xy", titles, (scatter.x, scatter.y), strict=True):
        low, high = bulk(values, scatter.rows)
        ax.set(**{f"{axis}label": cut(title, values, (low, high))})
        if (low, high) != (min(values), max(values)):
            ax.set(**{f"{axis}lim": (low - (high - low) / 20, high + (high - low) / 20)})
