"""From a figure's place in a document to a matplotlib figure or a PNG file's bytes."""

import io
import warnings
from importlib import import_module

from matplotlib.figure import Figure
from PIL import Image

from reporter.render.document import Document, Drawing
from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, themed


def as_figure(drawing: Drawing, document: Document) -> Figure:
    with themed(document.style.accent):
        return _draw(drawing, document)


def as_png(drawing: Drawing, document: Document) -> bytes:
    """With a palette, which makes the file a third of the size and quicker to write than full colour."""
    with themed(document.style.accent), warnings.catch_warnings():
        # Characters that no font has are reported once, for the whole document.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = _draw(drawing, document).canvas
        canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())  # type: ignore[attr-defined]
    file = io.BytesIO()
    pixels.convert("RGB").save(file, "png", compress_level=1, dpi=(theme.DPI,) * 2)
    return file.getvalue()


def _draw(drawing: Drawing, document: Document) -> Figure:
    module, function = drawing.function.split(".")
    canvas = Canvas(document.names, document.style.accent)
    getattr(import_module(f"reporter.render.figures.{module}"), function)(canvas, *drawing.args, **drawing.kwargs)
    return canvas.finish()
