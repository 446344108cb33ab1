"""A document's figures as PNG files."""

import io
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future

from PIL import Image

from reporter.render.figures import theme
from reporter.render.text.document import Document

Pictures = Mapping[str, bytes]


class Awaited(Pictures):
    """Pictures that are being drawn elsewhere. The first look at them waits for them all."""

    def __init__(self, arriving: Future[Pictures]) -> None:
        self.arriving = arriving

    def __getitem__(self, key: str) -> bytes:
        return self.arriving.result()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arriving.result())

    def __len__(self) -> int:
        return len(self.arriving.result())


def draw(document: Document, keys: Iterable[str]) -> Pictures:
    if not document.figures:
        return {}
    from reporter.render.figures.drawing import FigureRenderer

    renderer = FigureRenderer(document)
    return {key: renderer.png(key) for key in keys}


def measure(document: Document, key: str) -> tuple[float, float]:
    """The width and height in inches that a figure will have once it is drawn."""
    from reporter.render.figures.drawing import FigureRenderer

    return FigureRenderer(document).inches(key)


def inches(png: bytes) -> tuple[float, float]:
    width, height = Image.open(io.BytesIO(png)).size
    return width / theme.DPI, height / theme.DPI
