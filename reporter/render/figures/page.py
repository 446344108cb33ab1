"""The small charts of page 1: labelled bars, or lines that are named at their ends."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, ScalarFormatter

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.dates import date_axis
from reporter.render.text import locales, numbers
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.results.page import Chart
from reporter.results.result import Result

# In inches.
_NARROW = 3.15
_BAR = 0.215
_LABEL = 26
_DOTTED = 0.2


def chart(canvas: Canvas, found: Chart) -> None:
    if found.bars:
        texts = [Phrases(canvas.names).text(bar.label) for bar in found.bars]
        labels = [theme.wrap(text, _LABEL, 2 if len(texts) <= 6 else 1) for text in texts]
        pitch = _BAR * (1.3 if any("\n" in label for label in labels) else 1)
        _bars(canvas, canvas.axes(0.16 + pitch * len(labels), _NARROW), found, labels)
    else:
        _lines(canvas, canvas.axes(1.75 if found.wide else 1.4, theme.WIDTH if found.wide else _NARROW), found)


def chart_of(canvas: Canvas, result: Result, found: Chart) -> None:
    """In the words of its own result, where a document holds several."""
    canvas.names = Names(result)
    chart(canvas, found)


def _bars(canvas: Canvas, ax: Axes, found: Chart, labels: list[str]) -> None:
    """Bars start from zero, so figures that differ by little beside their size are dots instead."""
    phrases, places = Phrases(canvas.names), np.arange(len(found.bars))
    values, lower, upper = np.array([(bar.value.value, bar.lower, bar.upper) for bar in found.bars], float).T
    # A very wide range would leave no room for the bars.
    reach = 1.6 * np.abs(values).max()
    lower, upper = np.maximum(lower, -reach), np.minimum(upper, reach)
    colours = [canvas.accent if bar.strong else theme.tint(canvas.accent, 0.45) for bar in found.bars]
    start, ends = np.fmin(values, lower).min(), np.fmax(values, upper)
    dotted = start > 0 and ends.max() - start < _DOTTED * ends.max() and found.bars[0].value.style != "percent"
    if dotted:
        start -= 0.1 * (ends.max() - start or start)
        ax.scatter(values, places, 34, colours, zorder=3)
        ax.grid(axis="y")
    else:
        start, ends = min(start, 0), np.maximum(ends, 0)
        ax.barh(places, values, 0.76, color=colours)
    ax.hlines(places, lower, upper, color=theme.INK, linewidth=0.7)
    texts = [phrases.text(bar.value) for bar in found.bars]
    for at, end, text in zip(places, ends, texts, strict=True):
        _write(ax, text, end, int(at), theme.INK)
    ax.set_yticks(places, labels, linespacing=0.95)
    room = 72 * _NARROW - fonts.width("\n".join(labels), theme.SMALL) - 16
    beside = min((fonts.width("\n".join(texts), theme.SMALL) + 7) / room, 0.6)
    ax.set(xlim=(start, start + (ends.max() - start or 1) / (1 - beside)), ylim=(len(places) - 0.55, -0.45), xticks=[])
    ax.tick_params(axis="y", length=0)
    ax.spines[["left", "bottom"]].set_visible(False)
    if start < 0:
        ax.axvline(0, color=theme.GREY, linewidth=0.6)


def _write(ax: Axes, text: str, x: float, y: float, colour: str) -> None:
    """To the right of a point."""
    style: dict[str, Any] = {"va": "center_baseline", "fontsize": theme.SMALL, "bbox": {"color": "white", "pad": 0}}
    ax.annotate(text, (x, y), (5, 0), textcoords="offset points", color=colour, annotation_clip=False, **style)


def _lines(canvas: Canvas, ax: Axes, found: Chart) -> None:
    phrases, ends = Phrases(canvas.names), []
    colours = iter(canvas.colours * len(found.lines))
    for line in found.lines:
        x, y = np.array(line.x), np.array(line.y, float)
        colour, known = (
            next(colours) if line.strong else theme.LIGHT if len(found.lines) > 2 else theme.GREY,
            ~np.isnan(y),
        )
        colour = canvas.accent if line.dashed else theme.GREY if found.mark and not line.strong else colour
        if line.lower:
            limits = np.array([line.lower, line.upper], float)
            ax.fill_between(x, *limits, color=theme.tint(colour, 0.2), linewidth=0 if len(x) > 1 else 6)
        ax.plot(
            x[known],
            y[known],
            color=colour,
            marker="o" if len(x) <= 8 and not (line.dashed and len(x) > 1) else "",
            markersize=3,
            linestyle="--" if line.dashed else "-",
        )
        if line.label and known.any():
            name = " ".join(phrases.text(part) for part in (found.title, line.label) if part)
            ends.append((y[known][-1], theme.wrap(name, 22, 1), theme.legible(colour)))
    if found.mark is not None:
        ax.axvline(found.mark, color=theme.GREY, linewidth=0.6)
    low, high = ax.dataLim.intervaly
    if theme.starts_from_zero(low, high) and found.mark is None:
        ax.set_ylim(bottom=0)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if found.percent:
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: locales.percentage(numbers.exact(round(value, 9)))))
    _across(ax, found, phrases)
    ax.grid(axis="y")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    _name_ends(ax, ends, (theme.WIDTH if found.wide else _NARROW) * 72 - 30)


def _across(ax: Axes, found: Chart, phrases: Phrases) -> None:
    if found.ticks:
        texts = [phrases.text(tick) for tick in found.ticks]
        step = -(-len(texts) // 12)
        # Juin and juillet need a fourth letter.
        letters = 3 + (len({text[:3] for text in texts}) < len(set(texts)))
        short = [
            text[:letters] if len(texts) > 6 and text.isalpha() else theme.wrap(text, 40 // len(texts) + 2, 2)
            for text in texts
        ]
        step *= 1 + (len(texts) > 6 and max(map(len, short)) > 3)
        ax.set_xticks(range(0, len(texts), step), short[::step], fontsize=theme.SMALL - 1)
        ax.set_xlim(-0.3, len(texts) - 0.7)
    elif found.is_date:
        date_axis(ax, 9 if found.wide else 5)
    else:
        ax.xaxis.set_major_locator(
            MaxNLocator(8 if found.wide else 4, steps=[1, 2, 5, 10], integer=ax.dataLim.width >= 3)
        )
    if found.axis:
        ax.set_xlabel(phrases.text(found.axis), fontsize=theme.SMALL, color=theme.GREY)


def _name_ends(ax: Axes, ends: list[tuple[float, str, str]], width: float) -> None:
    """Each line's name beside its end, moved apart where two would touch. The axis stops where the lines do."""
    if not ends:
        return
    (left, right), (bottom, top), last = ax.get_xlim(), ax.get_ylim(), ax.dataLim.x1
    ticks, formatter = [at for at in ax.get_xticks() if left <= at <= right], ax.xaxis.get_major_formatter()
    if not isinstance(ax.xaxis.get_major_locator(), FixedLocator):
        plain = isinstance(formatter, ScalarFormatter)
        ax.set_xticks(ticks, numbers.ticks(ticks, True) if plain else formatter.format_ticks(ticks))
    beside = min((fonts.width("\n".join(text for _, text, _ in ends), theme.SMALL) + 6) / width, 0.45)
    ax.set_xlim(left, left + (last - left or 1) / (1 - beside))
    ax.spines["bottom"].set_bounds(left, last)
    pitch, heights = (top - bottom) / 7.5, [-np.inf]
    for y, _, _ in sorted(ends):
        heights.append(max(y, heights[-1] + pitch))
    lift = max(heights[-1] - top, 0)
    for height, (_, text, colour) in zip(heights[1:], sorted(ends), strict=True):
        _write(ax, text, last, height - lift, colour)
