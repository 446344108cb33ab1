"""ROC, precision–recall and calibration curves, and a confusion matrix too large for a table."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.results.classification import Calibration, Confusion

MOST_LABELLED_CLASSES = 24


def curves(canvas: Canvas, confusion: Confusion) -> None:
    binary = display(canvas.names.result).predicts == "event"
    roc, precision, calibration = canvas.grid(3, 3, height=2.1)
    for k, curve in enumerate(confusion.curves):
        style: dict[str, Any] = {"color": canvas.colours[k], "linestyle": theme.DASHES[k % len(theme.DASHES)]}
        roc.plot(
            (0, *curve.false_positive_rate), (0, *curve.sensitivity), label=None if binary else curve.name, **style
        )
        precision.step((0, *curve.sensitivity), (curve.precision[0], *curve.precision), where="pre", **style)
        if binary:
            precision.axhline(curve.prevalence, color=theme.LIGHT, linewidth=1, zorder=0)
    event = confusion.classes[0]
    if binary and event.sensitivity is not None and event.specificity is not None:
        roc.plot(1 - event.specificity, event.sensitivity, "o", color=theme.CONTRAST)
        if event.positive_predictive_value is not None:
            precision.plot(event.sensitivity, event.positive_predictive_value, "o", color=theme.CONTRAST)
    roc.plot((0, 1), (0, 1), color=theme.LIGHT, linewidth=1, zorder=0)
    limits = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02), "xticks": (0, 0.5, 1), "yticks": (0, 0.5, 1)}
    roc.set(
        title=label("classification.roc"),
        xlabel=label("classification.others_flagged"),
        ylabel=label("classification.share_caught"),
        **limits,
    )
    precision.set(
        title=label("classification.precision_recall"),
        xlabel=label("classification.share_caught"),
        ylabel=label("classification.flags_right"),
        **limits,
    )
    if confusion.calibration:
        _calibration(calibration, confusion.calibration, canvas.accent)
    calibration.set(
        title=label("classification.calibration"),
        xlabel=label("classification.predicted_chance"),
        ylabel=label("classification.came_true"),
    )
    canvas.legend()


def _calibration(ax: Axes, calibration: Calibration, colour: str) -> None:
    """The axes stop where the chances do, so that a rare event is not squeezed into a corner."""
    predicted = [part.predicted for part in calibration.bins]
    lower, share, upper = np.array(
        [(b.observed.lower, b.observed.estimate, b.observed.upper) for b in calibration.bins]
    ).T
    top = min(1, 1.1 * max(*predicted, *upper))
    ax.plot((0, top), (0, top), color=theme.LIGHT, linewidth=1, zorder=0)
    ax.vlines(predicted, lower, upper, color=theme.tint(colour, 0.45), linewidth=1)
    ax.plot(predicted, share, "o", color=colour, markersize=3.5)
    ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))


def matrix(canvas: Canvas, confusion: Confusion) -> None:
    """Shaded by the share of each observed class. Columns go by number when the names would not fit."""
    counts = np.array(confusion.counts)
    size = len(counts)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    ax = canvas.axes(height=min(6.0, 1.0 + 0.15 * size))
    ax.imshow(np.where(counts > 0, shares, np.nan), cmap=canvas.shades(), vmin=0, vmax=1, aspect="auto")
    shown = range(0, size, -(-size // 36))
    ticks = [theme.wrap(confusion.classes[k].name, 26, 1) for k in shown]
    short = max(map(len, ticks)) * len(ticks) <= 60
    ax.set_yticks(shown, ticks if short else [f"{name}  [{k + 1}]" for k, name in zip(shown, ticks, strict=True)])
    ax.set_xticks(shown, ticks if short else [str(k + 1) for k in shown])
    ax.set(
        xlabel=label("classification.observed_class" if short else "classification.observed_numbered"),
        ylabel=label("classification.predicted_class"),
    )
    ax.tick_params(length=0)
    if size <= MOST_LABELLED_CLASSES:
        points = min(theme.SMALL, 440 / size / max(3, len(str(counts.max()))))
        for i, j in np.argwhere(counts):
            colour = "white" if shares[i, j] > 0.55 else theme.INK
            ax.text(j, i, str(counts[i, j]), ha="center", va="center", fontsize=points, color=colour)
