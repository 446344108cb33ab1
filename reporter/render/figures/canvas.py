"""What a figure's function draws on: matplotlib axes in the house theme, with margins worked out afterwards."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FixedFormatter, FixedLocator

from reporter.render.figures import margins, theme
from reporter.render.text.names import Names

_UNLABELLED = re.compile(r"|_(child|container|line|collection)\d+|_nolegend_")


class Canvas:
    """Call `axes` or `grid` once, then use matplotlib as usual. Text is never read as maths."""

    def __init__(self, names: Names, accent: str) -> None:
        self.names = names
        self.accent = accent
        self.colours = (self.accent, *theme.COLOURS)
        self.panels: list[Axes] = []
        self._columns = 1
        self._widths: Sequence[float] | None = None
        self._legend: tuple[list[Artist], list[str]] | None = None

    def axes(self, height: float = 2.5, width: float = theme.WIDTH) -> Axes:
        """One panel. Sizes are in inches and include the margins."""
        return self.grid(1, 1, height, width)[0]

    def grid(
        self,
        panels: int,
        columns: int,
        height: float = 2.5,
        width: float = theme.WIDTH,
        widths: Sequence[float] | None = None,
    ) -> list[Axes]:
        """Panels in reading order, `columns` to a row. `height` is the whole figure's; `widths` are ratios."""
        self.figure = self.sheet(width, height)
        self._columns, self._widths = min(columns, panels), widths
        self.panels = [self.figure.add_axes((0, 0, 1, 1)) for _ in range(panels)]
        return self.panels

    def sheet(self, width: float, height: float) -> Figure:
        return FigureCanvasAgg(Figure(figsize=(width, height), dpi=theme.DPI)).figure

    def categories(self, ax: Axes, labels: Sequence[str], width: int = 34) -> range:
        """Names down the side of a bar or dot plot, the first on top. Returns their positions."""
        pitch = (
            72 * (self.figure.get_figheight() / math.ceil(len(self.panels) / self._columns) - 0.6) / max(len(labels), 1)
        )
        width, lines = (width, 2) if pitch > 19 else (width + 8, 1)
        ax.yaxis.set_major_locator(FixedLocator(range(len(labels))))
        ax.yaxis.set_major_formatter(FixedFormatter([theme.wrap(label, width, lines) for label in labels]))
        ax.set_ylim(len(labels) - 0.4, -0.6)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        return range(len(labels))

    def legend(self, handles: Sequence[Artist] | None = None, labels: Sequence[str] | None = None) -> None:
        """One legend above all panels: by default, of everything drawn so far with a `label`."""
        if handles is None:
            drawn: list[Any] = [
                a for ax in self.panels for a in (*ax.lines, *ax.collections, *ax.patches, *ax.containers)
            ]
            handles = list({a.get_label(): a for a in drawn if not _UNLABELLED.fullmatch(a.get_label() or "")}.values())
        labels = labels or [str(handle.get_label()) for handle in handles]
        self._legend = (list(handles), [theme.wrap(label, 40, 1) for label in labels]) if handles else None

    def shades(self, diverging: bool = False) -> Colormap:
        """From white to the accent; or from the contrasting colour through white to the accent."""
        stops = [theme.CONTRAST, "white", self.accent] if diverging else [theme.tint(self.accent, 0.08), self.accent]
        return LinearSegmentedColormap.from_list("house", stops)

    def finish(self) -> Figure:
        margins.fit(self.figure, self.panels, self._columns, self._widths, self._legend)
        return self.figure


def height_for(rows: int) -> float:
    """The height in inches of a bar or dot plot with so many rows."""
    return 0.65 + 0.21 * max(rows, 2)


@contextmanager
def themed(accent: str, families: Sequence[str]) -> Iterator[None]:
    """The house theme in place of the caller's matplotlib settings, which come back afterwards."""
    settings: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    settings |= {
        "font.family": list(families),
        "font.size": theme.TEXT,
        "text.parse_math": False,
        "text.color": theme.INK,
        "text.hinting": "none",
        "axes.prop_cycle": cycler(color=[accent, *theme.COLOURS]),
        "axes.edgecolor": theme.GREY,
        "axes.linewidth": 0.6,
        "axes.labelcolor": theme.INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": theme.TEXT,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.titlepad": 5,
        "axes.axisbelow": True,
        "grid.color": theme.FAINT,
        "lines.linewidth": 1.5,
        "lines.markersize": 4,
        "patch.facecolor": accent,
        "legend.frameon": False,
        "legend.fontsize": theme.SMALL,
    }
    for axis in ("xtick", "ytick"):
        settings |= {f"{axis}.color": theme.GREY, f"{axis}.labelcolor": theme.INK, f"{axis}.labelsize": theme.SMALL}
        settings |= {f"{axis}.major.size": 2.5, f"{axis}.major.width": 0.6, f"{axis}.major.pad": 2.5}
    with mpl.rc_context(settings):
        yield
