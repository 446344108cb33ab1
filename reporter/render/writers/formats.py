"""Makes the content of every file for one document, in this process."""

import pkgutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module

from reporter.render import figures, fonts, tables
from reporter.render.text.document import Document, compose_report
from reporter.render.text.environment import blaming, environment
from reporter.render.text.names import Names
from reporter.render.text.packaged import TEMPLATES
from reporter.render.writers import html, pdf, quarto
from reporter.render.writers.pictures import Pictures
from reporter.results.result import Result


@dataclass
class Printed:
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def print_report(result: Result, formats: Collection[str], processes: int = 1) -> Printed:
    printed = Printed()
    if "xlsx" in formats:
        from reporter.render.writers import spreadsheet

        printed.files["report.xlsx"] = spreadsheet.write(compose_report(result, whole=True))
    if set(formats) - {"xlsx"}:
        document = compose_report(result)
        pages = print_document(document, formats, processes)
        placed = {heading.key for heading in document.headings}
        printed = Printed(pages.files | printed.files, pages.warnings)
        unplaced = [key for key in result.style.notes if key not in placed]
        if unplaced and result.style.audience == "full":
            printed.warnings.append(f"This report has no section for the note on {', '.join(unplaced)}.")
    return printed


def print_document(document: Document, formats: Collection[str], processes: int = 1) -> Printed:
    """Figures are drawn once for all formats. More than one of `processes` means that this process may fork."""
    printed = Printed()
    if (document.figures or "pdf" in formats) and (coverage := fonts.cover(document.characters)).missing:
        printed.warnings.append(coverage.warning())
    pictures = Pictures(document, processes)
    with blaming(document.style.templates), ThreadPoolExecutor(1) as beside:
        project = quarto.project(document, pictures) if {"qmd", "docx"} & set(formats) else {}
        word = beside.submit(quarto.word, project) if "docx" in formats else None
        _print_pages(document, pictures, formats, printed)
        if word:
            printed.files["report.docx"] = word.result()
    printed.files |= project if "qmd" in formats else {}
    return printed


def _print_pages(document: Document, pictures: Pictures, formats: Collection[str], printed: Printed) -> None:
    wants_html = "html" in formats
    if "pdf" in formats:
        try:
            printed.files["report.pdf"] = pdf.write(document, pictures)
        except pdf.NoPango as error:
            printed.warnings.append(str(error))
            wants_html = True
    if wants_html:
        printed.files = {"report.html": html.page(document, pictures).encode(), **printed.files}


def load(formats: Collection[str]) -> None:
    """Does whatever can be done before there is a result."""
    Result.model_rebuild()
    for package in (figures, tables):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    # On a machine's first run, this compiles the templates.
    env = environment(Names(), {})
    for path in TEMPLATES.rglob("*.md.j2"):
        env.get_template(path.relative_to(TEMPLATES).as_posix())
    fonts.cover("")
    if "pdf" in formats:
        with suppress(pdf.NoPango):
            pdf.load()
