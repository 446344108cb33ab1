"""The trend of accuracy over a report's runs."""

from collections.abc import Sequence

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.text.labels import label
from reporter.render.text.run_dates import run_date
from reporter.results.changes import TrendPoint

_DATES_SHOWN = 5


def trend(canvas: Canvas, runs: Sequence[TrendPoint]) -> None:
    """Runs are evenly spaced, since several may fall on one day and the next a month later."""
    ax = canvas.axes(height=2.2)
    at = np.arange(len(runs))
    error, lower, upper, guessing = np.array(
        [(run.error.estimate, run.error.lower, run.error.upper, run.baseline_error) for run in runs], dtype=float
    ).T
    ax.plot(at, guessing, color=theme.GREY, linestyle="--", label=label("changes.guessing"))
    ax.fill_between(at, lower, upper, color=theme.tint(canvas.accent, 0.2), linewidth=0)
    ax.plot(
        at,
        error,
        color=canvas.accent,
        marker="o" if len(runs) <= 40 else "",
        markersize=4,
        label=label("common.best_model"),
    )
    shown = at[::-1][:: -(-len(runs) // _DATES_SHOWN)][::-1]
    made = [run.created for run in runs]
    ax.set_xticks(shown, [run_date(made[position], made).replace(", ", "\n") for position in shown])
    margin = 0.1 * len(runs)
    metric = canvas.names.metric(canvas.names.result.comparison.metric)
    ax.set(
        xlim=(-margin, len(runs) - 1 + margin), ylim=(0, None), ylabel=label("common.cross_validated", metric=metric)
    )
    canvas.legend()
