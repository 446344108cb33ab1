"""A document's figures as PNG files."""

import io
from collections.abc import Iterable, Mapping

from PIL import Image

from reporter.render.figures import theme
from reporter.render.text.document import Document

Pictures = Mapping[str, bytes]


def draw(document: Document, keys: Iterable[str]) -> Pictures:
    if not document.figures:
        return {}
    from reporter.render.figures.drawing import FigureRenderer

    renderer = FigureRenderer(document)
    return {key: renderer.png(key) for key in keys}


def inches(png: bytes) -> tuple[float, float]:
    width, height = Image.open(io.BytesIO(png)).size
    return width / theme.DPI, height / theme.DPI
