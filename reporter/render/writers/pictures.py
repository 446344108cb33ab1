"""A document's figures as PNG files, which other processes may still be drawing."""

from functools import partial

from reporter.render.text.document import Document
from reporter.render.writers import forking


class Pictures:
    """`sizes`, in inches, are known at once, so that pages can be laid out meanwhile."""

    def __init__(self, document: Document, processes: int) -> None:
        self.sizes: dict[str, tuple[float, float]] = {}
        calls = []
        if document.figures:
            from reporter.render.figures.drawing import FigureRenderer

            easel = FigureRenderer(document)
            self.sizes = {key: easel.size(key) for key in document.figures}
            calls = [partial(easel.png, key) for key in document.figures]
        self._finish = forking.begin(calls, processes)

    def __getitem__(self, key: str) -> bytes:
        """Waits until all are drawn."""
        return self._finish()[list(self.sizes).index(key)]
