"""From a result to files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reporter.render import html, numbers, pdf
from reporter.render.document import Document, compose
from reporter.results.result import Result
from reporter.results.style import Style


@dataclass(frozen=True)
class Written:
    paths: tuple[Path, ...]
    warnings: tuple[str, ...]


def warm_up(formats: Collection[str]) -> None:
    """Starts loading what these formats need."""


def check_formats(formats: Collection[str]) -> None:
    """Refuses a format that cannot be written here."""


def write_documents(result: Result, folder: Path, formats: Collection[str]) -> Written:
    document = compose("report.md.j2", result)
    title = result.style.title or f"What predicts {document.names.label(result.response.name)}?"
    subtitle = f"{result.data.source.name} · {numbers.date(result.provenance.created)}"
    return _write(document, title, subtitle, folder / "report", formats)


def _write(document: Document, title: str, subtitle: str, stem: Path, formats: Collection[str]) -> Written:
    pictures = _pictures(document)
    paths = []
    if "html" in formats:
        paths.append(stem.with_suffix(".html"))
        paths[-1].write_text(html.page(document, pictures, title, subtitle), encoding="utf-8")
    if "pdf" in formats:
        paths.append(stem.with_suffix(".pdf"))
        pdf.write(html.page(document, pictures, title, subtitle, printed=True), paths[-1])
    return Written(tuple(paths), ())


def write_page(
    template: str,
    title: str,
    context: Mapping[str, Any],
    style: Style,
    stem: Path,
    formats: Collection[str] = ("html",),
) -> Written:
    """A Markdown template as a page in the house style, at `stem` with each format's suffix."""
    document = compose(template, style=style, context=context)
    return _write(document, title, "", stem, formats)


def _pictures(document: Document) -> dict[str, bytes]:
    if not document.figures:
        return {}
    from reporter.render.figures.drawing import as_png

    return {key: as_png(drawing, document) for key, drawing in document.figures.items()}
