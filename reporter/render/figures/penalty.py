"""A penalised model's cross-validation curve beside its coefficient paths."""

import math

from matplotlib.collections import LineCollection

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.tables.penalty import term_label
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.results.linear import PenalisedResult

NAMED_TRACES = 4


def search(canvas: Canvas, model: PenalisedResult) -> None:
    """The axis holds log₁₀ λ as plain numbers: logarithmic axes cost several times more to draw."""
    path = model.path
    curve, paths = canvas.grid(2, 2, height=2.15)
    x = [math.log10(penalty) for penalty in path.lambdas]
    errors = list(zip(path.error, path.std_error, strict=True))
    band = [e - s for e, s in errors], [e + s for e, s in errors]
    curve.fill_between(x, *band, color=theme.FAINT, linewidth=0)
    # Not in the accent, which the legend gives to the first coefficient.
    curve.plot(x, path.error, color=theme.INK)
    # Past the best penalty the error can grow so large that it would flatten the part that matters.
    if max(band[1]) > 2 * band[1][0]:
        curve.set_ylim(0.9 * max(min(band[0]), 0), 1.5 * band[1][0])
    curve.set_ylabel(label("common.cross_validated", metric=display(canvas.names.result).label("deviance")))

    named = [trace for trace in path.traces[:NAMED_TRACES] if any(trace.values)]
    others = [list(zip(x, trace.values, strict=True)) for trace in path.traces[NAMED_TRACES:]]
    paths.add_collection(LineCollection(others, colors=theme.LIGHT, linewidths=0.7))
    lines = [
        paths.plot(x, trace.values, color=colour, linestyle=dashes)[0]
        for trace, colour, dashes in zip(named, canvas.colours, theme.DASHES, strict=False)
    ]
    paths.set_ylabel(label("penalty.standardised_coefficient"))
    for ax in (curve, paths):
        ax.axvline(math.log10(model.lambda_min), color=theme.INK, linewidth=0.8)
        ax.axvline(math.log10(model.lambda_1se), color=theme.INK, linewidth=0.8, linestyle=":")
        ax.set_xlabel(label("penalty.axis"))
    canvas.legend(lines, [term_label(canvas.names, trace) for trace in named])
