"""Ticks and margins from the widths of the labels: a fraction of the cost of matplotlib's own layout engines."""

import math
import re
from collections.abc import Sequence

from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.transforms import Transform, offset_copy

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.text import locales, numbers

# In points.
LINE = 11.0
TICK = 6.0
EDGE = 3.0
GAP = 10.0


def fit(
    figure: Figure,
    panels: Sequence[Axes],
    columns: int,
    widths: Sequence[float] | None,
    legend: tuple[list[Artist], list[str]] | None,
) -> None:
    """Places the panels in a grid, each row and column with the room that its labels need."""
    width, height = figure.get_size_inches() * 72
    below_legend = height - (_add_legend(figure, *legend, width) if legend else 0)
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    shares = [share / sum(widths) for share in widths] if widths else [1 / columns] * columns
    for position, ax in enumerate(panels):
        _name_ticks(ax.xaxis, width * shares[position % columns] / 60)
        _name_ticks(ax.yaxis, height / len(rows) / 36)
    _place(figure, rows, shares, below_legend)
    # Only now are the panels' sizes known. What has to change to suit them changes the margins in turn.
    if sum(_make_room(ax, *(figure.get_size_inches() * 72 * ax.get_position(original=True).size)) for ax in panels):
        _place(figure, rows, shares, below_legend)


def _place(figure: Figure, rows: Sequence[Sequence[Axes]], shares: Sequence[float], y: float) -> None:
    width, height = figure.get_size_inches() * 72
    sides = [[_Sides(ax) for ax in row] for row in rows]
    lefts = [max(row[k].left for row in sides if k < len(row)) + (GAP if k else EDGE) for k in range(len(shares))]
    right = max(EDGE, *(row[-1].right for row in sides))
    tops = [max(side.top for side in row) for row in sides]
    belows = [max(side.below for side in row) for row in sides]
    bottoms = [below + max(side.label for side in row) + EDGE for row, below in zip(sides, belows, strict=True)]
    panel_height = max((y - sum(tops) - sum(bottoms)) / len(rows), LINE)
    room = max(width - sum(lefts) - right, LINE)
    for row, top, below, bottom in zip(sides, tops, belows, bottoms, strict=True):
        x, y = 0.0, y - top - panel_height
        for side, left, share in zip(row, lefts, shares, strict=False):
            side.ax.set_position(((x + left) / width, y / height, room * share / width, panel_height / height))
            side.place_labels(figure, below)
            x += left + room * share
        y -= bottom


def _name_ticks(axis: Axis, most: float) -> None:
    """Few ticks, in the house's number format, wherever the figure's function left them to matplotlib."""
    if type(axis.get_major_locator()) is ticker.AutoLocator:
        axis.set_major_locator(ticker.MaxNLocator(max(2, min(round(most), 7)), steps=[1, 2, 5, 10]))
    if axis.get_scale() == "log":
        axis.set_minor_locator(ticker.NullLocator())
        low, high = sorted(axis.get_view_interval())
        if type(axis.get_major_locator()) is ticker.LogLocator and high < 100 * low:
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)) if high > 6 * low else ticker.MaxNLocator(4))
    if isinstance(axis.get_major_formatter(), ticker.ScalarFormatter | ticker.LogFormatter):
        axis.set_major_formatter(_Plain())


class _Plain(ticker.Formatter):
    """It keeps its locale, since a figure that is handed to a user is drawn again later."""

    def __init__(self) -> None:
        self.locale = locales.current.get()

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        with locales.using(self.locale):
            return numbers.ticks(values, even=self.axis.get_scale() == "linear")  # type: ignore[union-attr]


def _make_room(ax: Axes, width: float, height: float) -> bool:
    """Wraps labels that are longer than their panel, and thins ticks that would touch. True if anything changed."""
    changed = False
    for text, room, relabel in (
        (ax.get_xlabel(), width, ax.set_xlabel),
        (ax.get_ylabel(), height + 4, ax.set_ylabel),
        (ax.get_title("left"), width, ax.set_title),
    ):
        if (needed := fonts.width(text, theme.TEXT)) > room:
            longest = max(map(len, text.split("\n")))
            # A long line with no space was broken inside a name, which must not gain one.
            relabel(theme.wrap(re.sub(r"(?m)^(\S{14,})\n", r"\1", text), max(8, int(longest * room / needed)), 3))
            changed = True
    locator = ax.xaxis.get_major_locator()
    if type(locator) is ticker.MaxNLocator and (labels := _tick_labels(ax.xaxis)):
        pitch = max(fonts.width(label, theme.SMALL) for label in labels) + 6
        if pitch * (len(labels) - 0.5) > width:
            locator.set_params(nbins=max(2, int(width / pitch) - 1), min_n_ticks=1)
            changed = True
    return changed


def _tick_labels(axis: Axis) -> list[str]:
    if not (axis.axes.axison and axis.get_visible()):
        return []
    shown = axis.get_tick_params()
    if not any(shown.get(f"label{side}") for side in ("left", "right", "top", "bottom")):
        return []
    low, high = sorted(axis.get_view_interval())
    slack = (high - low) * 1e-9
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(list(places))
    return [label for at, label in zip(places, labels, strict=True) if label and low - slack <= at <= high + slack]


def _lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


class _Sides:
    """The room that one panel needs on each side, in points."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        across, down = _tick_labels(ax.xaxis), _tick_labels(ax.yaxis)
        self.beside = max((fonts.width(label, theme.SMALL) + TICK for label in down), default=0) + 3
        self.below = 2.0
        if across:
            angle = math.radians(ax.xaxis.get_major_ticks(1)[0].label1.get_rotation())
            longest = max(fonts.width(label, theme.SMALL) for label in across)
            self.below += TICK + longest * abs(math.sin(angle)) + 9.5 * max(map(_lines, across)) * abs(math.cos(angle))
        self.left = self.beside + LINE * _lines(ax.get_ylabel())
        self.label = LINE * _lines(ax.get_xlabel())
        self.top = 6 + LINE * max(_lines(ax.get_title("left")), _lines(ax.get_title()))
        self.right = min(fonts.width(across[-1], theme.SMALL) / 2 + 1, 24) if across else 0
        self.flipped = bool(down) and not ax.yaxis.get_tick_params().get("labelleft", True)
        if self.flipped:
            self.left, self.right = 0, self.left

    def place_labels(self, figure: Figure, below: float) -> None:
        def shifted(x: float, y: float) -> Transform:
            return offset_copy(self.ax.transAxes, figure, x, y, units="points")

        self.ax.xaxis.set_label_coords(0.5, 0, shifted(0, -below))
        self.ax.yaxis.set_label_coords(self.flipped, 0.5, shifted(self.beside if self.flipped else -self.beside, 0))


def _add_legend(figure: Figure, handles: list[Artist], labels: list[str], width: float) -> float:
    """Returns the height that it takes."""
    entries = [fonts.width(label, theme.SMALL) + 32 for label in labels]
    columns = len(labels) if sum(entries) < width else max(1, int(width // max(entries)))
    lines = math.ceil(len(labels) / columns)
    figure.legend(
        handles,
        labels,
        loc="upper center",
        ncols=math.ceil(len(labels) / lines),
        borderaxespad=0,
        handletextpad=0.5,
        labelspacing=0.3,
        columnspacing=1.4,
    )
    return 12.5 * lines + 4
