"""The gains chart."""

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.text.labels import label
from reporter.results.predictions import Gains


def gains(canvas: Canvas, found: Gains) -> None:
    ax = canvas.axes(height=2.5, width=4.8)
    rows, quoted = [0, *(point.rows for point in found.points)], found.points[found.quoted]
    ranked, at_random = ([0, *(getattr(point, name) for point in found.points)] for name in ("found", "at_random"))
    ax.plot(rows, ranked, color=canvas.accent, label=label("predictions.gains.ranked"))
    ax.plot(rows, at_random, color=theme.GREY, linestyle="--", label=label("predictions.gains.at_random"))
    ax.plot([quoted.rows] * 2, [quoted.at_random, quoted.found], "o:", color=theme.CONTRAST, linewidth=1)
    listed = label("predictions.gains.listed_axis", rows=canvas.names.rows)
    ax.set(
        xlabel=listed[0].upper() + listed[1:],
        ylabel=label("predictions.gains.found_axis", sought=found.sought),
        xlim=(0, None),
        ylim=(0, None),
    )
    canvas.legend()
