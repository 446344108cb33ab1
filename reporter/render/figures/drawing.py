"""From a figure's place in a document to a matplotlib figure or a PNG file's bytes."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from reporter.render import fonts
from reporter.render.document import Document, find
from reporter.render.figures import png, quick_axis, theme
from reporter.render.figures.canvas import Canvas, themed

# matplotlib's settings belong to the whole process.
_DRAWING = threading.Lock()


class Easel:
    """Draws one document's figures."""

    def __init__(self, document: Document) -> None:
        self.document = document
        columns = "".join(column.model_dump_json() for column in document.names.columns.values())
        cells = "".join(str(table.rows[: table.limit]) for table in document.tables.values())
        self.fonts = fonts.cover(document.title + document.subtitle + document.markdown + columns + cells)

    def figure(self, key: str) -> Figure:
        with self._drawn(key) as figure:
            # Ticks are made at the first drawing, and must take the theme's settings and not the caller's.
            figure.draw_without_rendering()
        return figure

    def png(self, key: str) -> bytes:
        with self._drawn(key) as figure:
            for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
                axis.draw = partial(quick_axis.draw, axis)  # type: ignore[method-assign]
            figure.canvas.draw()
        return png.encode(np.asarray(figure.canvas.buffer_rgba()))  # type: ignore[attr-defined]

    @contextmanager
    def _drawn(self, key: str) -> Iterator[Figure]:
        drawing, accent = self.document.figures[key], theme.legible(self.document.style.accent)
        with _DRAWING, themed(accent, self.fonts.families), warnings.catch_warnings():
            # Characters that no font has are reported once, for the whole document.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            canvas = Canvas(self.document.names, accent)
            find("figures", drawing.function)(canvas, *drawing.args, **drawing.kwargs)
            yield canvas.finish()
