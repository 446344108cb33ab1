"""From a figure's place in a document to a matplotlib figure or a PNG file's bytes."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from reporter.render import fonts
from reporter.render.figures import png, quick_axis, theme
from reporter.render.figures.canvas import Canvas, themed
from reporter.render.text.document import Document, find

# matplotlib's settings belong to the whole process.
_DRAWING = threading.Lock()


class FigureRenderer:
    """Draws one document's figures."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.accent = theme.legible(document.style.accent)
        self.fonts = fonts.cover(document.characters)

    def size(self, key: str) -> tuple[float, float]:
        """In inches. The figure's function is stopped as soon as it asks for its axes."""
        try:
            self._call(key, _Measuring(self.document.names, self.accent))
        except _Measured as measured:
            return measured.args
        raise LookupError(f"The figure {key} never asked for axes.")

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
        with _DRAWING, themed(self.accent, self.fonts.families), warnings.catch_warnings():
            # Characters that no font has are reported once, for the whole document.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            canvas = Canvas(self.document.names, self.accent)
            self._call(key, canvas)
            yield canvas.finish()

    def _call(self, key: str, canvas: Canvas) -> None:
        drawing = self.document.figures[key]
        find("figures", drawing.function)(canvas, *drawing.args, **drawing.kwargs)


class _Measured(Exception):
    pass


class _Measuring(Canvas):
    def _resize(self, width: float, height: float) -> None:
        raise _Measured(width, height)
