"""From a result to files. Importing this is cheap: the libraries that draw and print load when they are needed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter.render.writers import workers
from reporter.render.writers.workers import warmed_up

if TYPE_CHECKING:
    from reporter.render.text.document import Document
    from reporter.results.result import Result
    from reporter.results.style import Style

__all__ = ["Written", "check_formats", "warmed_up", "write_documents", "write_page"]


@dataclass(frozen=True)
class Written:
    """`paths` are the files and folders made directly inside the output folder."""

    paths: tuple[Path, ...]
    warnings: tuple[str, ...]


def check_formats(formats: Collection[str]) -> None:
    """Refuses, before any fitting, a format that cannot be written here."""
    if "docx" in formats:
        from reporter.render.writers import quarto

        quarto.program()


def write_documents(result: "Result", folder: Path, formats: Collection[str]) -> Written:
    files, warnings = workers.print_report(result, tuple(formats))
    return _save(files, warnings, folder)


def write_page(
    template: str,
    title: str,
    subtitle: str,
    context: Mapping[str, Any],
    style: "Style",
    stem: Path,
    formats: Collection[str] = ("html",),
    result: "Result | None" = None,
) -> Written:
    """A Markdown template as a page of its own in the house style, at `stem` with each format's suffix."""
    from reporter.render.text.document import compose

    document = compose(template, result, style=style.model_copy(update={"notes": {}}), context=context)
    document.title, document.subtitle = title, subtitle
    return write_document(document, stem, formats)


def write_document(document: "Document", stem: Path, formats: Collection[str]) -> Written:
    from reporter.render.writers.formats import print_document

    printed = print_document(document, {"html", "pdf"}.intersection(formats))
    files = {stem.name + Path(name).suffix: content for name, content in printed.files.items()}
    return _save(files, printed.warnings, stem.parent)


def _save(files: Mapping[str, bytes], warnings: Collection[str], folder: Path) -> Written:
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return Written(tuple(dict.fromkeys(folder / Path(name).parts[0] for name in files)), tuple(warnings))
