"""From a figure's place in a document to a matplotlib figure or a PNG file's bytes."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.figure import Figure
from PIL import Image

from reporter.render import fonts
from reporter.render.document import Document, find
from reporter.render.figures import theme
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
            return figure

    def png(self, key: str) -> bytes:
        with self._drawn(key) as figure:
            figure.canvas.draw()
        pixels = Image.frombuffer("RGBA", figure.canvas.get_width_height(), figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
        file = io.BytesIO()
        pixels.convert("RGB").save(file, "png", compress_level=1, dpi=(theme.DPI,) * 2)
        return file.getvalue()

    @contextmanager
    def _drawn(self, key: str) -> Iterator[Figure]:
        drawing, accent = self.document.figures[key], theme.legible(self.document.style.accent)
        with _DRAWING, themed(accent, self.fonts.families), warnings.catch_warnings():
            # Characters that no font has are reported once, for the whole document.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            canvas = Canvas(self.document.names, accent)
            find("figures", drawing.function)(canvas, *drawing.args, **drawing.kwargs)
            yield canvas.finish()
