"""Figures of what differs: each group's observed figure beside its like-for-like one."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.cells import dots
from reporter.render.text import groups, numbers
from reporter.render.text.labels import label
from reporter.results.associations import Association, Group
from reporter.results.cells import Cells


def profiles(canvas: Canvas, associations: Sequence[Association], legend: bool = True) -> None:
    """A line of panels: for each, a curve with its band over the bands of a number, or dots for categories."""
    names = canvas.names
    tallest = max(7 if _is_curve(found) else max(len(found.profile), 3) for found in associations)
    height = 0.8 + 0.16 * tallest + 0.2 * legend
    panels = canvas.grid(len(associations), 3, height, theme.WIDTH if len(associations) > 1 else 4.2)
    for ax, found in zip(panels, associations, strict=True):
        text, scale = groups.measure(names, found)
        ax.set_title(theme.wrap(names.label(found.name), 30, 1))
        if _is_curve(found):
            _curve(canvas, ax, found, scale)
            ax.set_ylabel(text if ax is panels[0] or found.response_class else "")
        else:
            places = canvas.categories(ax, [groups.counted(names, group, found) for group in found.profile], width=22)
            compared(canvas, ax, list(zip(places, found.profile, strict=True)), scale)
            ax.set_xlabel(text)
    if legend:
        canvas.legend()


def _is_curve(found: Association) -> bool:
    return found.form in ("bands", "months") and len(found.profile) > 2


def location(canvas: Canvas, cells: Cells, found: Association) -> None:
    names = canvas.names
    text, scale = groups.measure(names, found)
    ax, bar = canvas.grid(2, 2, 2.6, 4.4, widths=(24, 1))
    dots(
        ax,
        cells,
        scale=2,
        edgecolors=theme.LIGHT,
        linewidths=0.2,
        c=scale * np.array(cells.values["observed"], float),
        cmap=canvas.shades(),
    )
    east, north = names.result.validation.columns
    ax.set(xlabel=names.with_unit(east), ylabel=names.with_unit(north))
    canvas.figure.colorbar(ax.collections[0], cax=bar, label=text)


def _figures(found: Sequence[Group], scale: float) -> np.ndarray:
    """Observed, like for like, and its two limits, as four rows."""
    adjusted = [(a.estimate, a.lower, a.upper) if (a := group.adjusted) else (None,) * 3 for group in found]
    return scale * np.array([(group.observed, *rest) for group, rest in zip(found, adjusted, strict=True)], float).T


def compared(canvas: Canvas, ax: Axes, drawn: Sequence[tuple[int, Group]], scale: float) -> None:
    places = np.array([place for place, _ in drawn])
    observed, adjusted, lower, upper = _figures([group for _, group in drawn], scale)
    if np.isfinite(adjusted).any():
        ax.hlines(places, lower, upper, color=canvas.accent, linewidth=1.4)
        ax.plot(adjusted, places, "o", color=canvas.accent, label=label("associations.adjusted"))
    _observed(ax, observed, places)
    ax.grid(axis="x")


def _curve(canvas: Canvas, ax: Axes, found: Association, scale: float) -> None:
    places = np.arange(len(found.profile))
    observed, adjusted, lower, upper = _figures(found.profile, scale)
    if np.isfinite(adjusted).any():
        ax.fill_between(places, lower, upper, color=theme.tint(canvas.accent, 0.2), linewidth=0)
        ax.plot(places, adjusted, "o-", color=canvas.accent, label=label("associations.adjusted"))
    _observed(ax, places, observed)
    upright = len(places) > 7
    gap = " " if upright else "\n"
    texts = [f"{groups.brief(group)}{gap}({numbers.count(group.total or group.rows)})" for group in found.profile]
    ax.set_xticks(places, texts, fontsize=theme.SMALL - 1, rotation=90 * upright)
    ax.margins(x=0.1)


def _observed(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    style = {"color": theme.CONTRAST, "markerfacecolor": "none", "markersize": 6, "markeredgewidth": 1.2}
    ax.plot(x, y, "D", label=label("associations.observed"), **style)  # type: ignore[arg-type]
