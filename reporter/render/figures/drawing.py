"""From a figure's place in a document to a matplotlib figure or a PNG file's bytes."""

import io
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from matplotlib.figure import Figure
from PIL import Image

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, themed
from reporter.render.text.catalogue import speaking
from reporter.render.text.document import Document, find
from reporter.render.text.locales import using

# matplotlib's settings belong to the whole process.
_DRAWING = threading.Lock()


class _Measured(Exception):
    """Its arguments are the width and the height."""


class _Ruler(Canvas):
    """Stops a figure's function as soon as it has said how large the figure is."""

    def sheet(self, width: float, height: float) -> NoReturn:
        raise _Measured(width, height)


class FigureRenderer:
    """Draws one document's figures."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.accent = theme.legible(document.style.accent)
        self.fonts = fonts.cover(document.characters)

    def figure(self, key: str) -> Figure:
        with self._drawn(key) as figure:
            # Ticks are made at the first drawing, and must take the theme's settings and not the caller's.
            figure.draw_without_rendering()
        return figure

    def png(self, key: str) -> bytes:
        with self._drawn(key) as figure:
            pixels, size = figure.canvas.print_to_buffer()  # type: ignore[attr-defined]
        file = io.BytesIO()
        # Without transparency, a PDF needs no mask.
        Image.frombytes("RGB", size, pixels, "raw", "RGBX").save(file, "png", compress_level=1)
        return file.getvalue()

    def inches(self, key: str) -> tuple[float, float]:
        try:
            with self._drawn(key, _Ruler):
                raise LookupError(f"The figure {key} has no axes.")
        except _Measured as measured:
            return measured.args

    @contextmanager
    def _drawn(self, key: str, kind: type[Canvas] = Canvas) -> Iterator[Figure]:
        drawing = self.document.figures[key]
        with (
            _DRAWING,
            themed(self.accent, self.fonts.families),
            _quiet_about_fonts(),
            using(self.document.style.effective_locale),
            speaking(drawing.language),
        ):
            canvas = kind(self.document.names, self.accent)
            find("figures", drawing.function)(canvas, *drawing.args, **drawing.kwargs)
            yield canvas.finish()


@contextmanager
def _quiet_about_fonts() -> Iterator[None]:
    """Characters that no font has are reported once for the whole document, and a family may well have no bold."""

    def matters(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    logger = logging.getLogger("matplotlib.font_manager")
    logger.addFilter(matters)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            yield
    finally:
        logger.removeFilter(matters)
