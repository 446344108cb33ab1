"""Makes the content of every file for one document, in this process."""

import pkgutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from reporter.render import figures, fonts, tables
from reporter.render.text.document import Document, compose_brief, compose_report
from reporter.render.text.environment import blaming, environment
from reporter.render.text.names import Names
from reporter.render.text.outdated import outdated, warning
from reporter.render.text.packaged import TEMPLATES
from reporter.render.writers import html, pdf, quarto
from reporter.render.writers.pictures import Pictures, draw
from reporter.results.result import Result


class Printed(NamedTuple):
    files: dict[str, bytes]
    warnings: list[str]


def draw_share(result: Result, part: int, parts: int) -> Pictures:
    """One process's share of a report's figures."""
    document = compose_report(result)
    return draw(document, list(document.figures)[part::parts])


def print_report(result: Result, formats: Collection[str], pictures: Pictures | None = None) -> Printed:
    printed = Printed({}, [warning(name) for name in outdated(result.style.templates)])
    if "xlsx" in formats:
        from reporter.render.writers import spreadsheet

        printed.files["report.xlsx"] = spreadsheet.of_result(result)
    if "pptx" in formats:
        from reporter.render.writers import slides

        printed.files["report.pptx"] = slides.write(compose_brief(result), printed.warnings)
    if set(formats) - {"xlsx", "pptx"}:
        document = compose_report(result)
        pages = print_document(document, formats, pictures)
        placed = {heading.key for heading in document.headings}
        printed = Printed(pages.files | printed.files, printed.warnings + pages.warnings)
        unplaced = [key for key in result.style.notes if key not in placed]
        if unplaced and result.style.audience == "full":
            printed.warnings.append(f"This report has no section for the note on {', '.join(unplaced)}.")
    return printed


def print_document(document: Document, formats: Collection[str], pictures: Pictures | None = None) -> Printed:
    """Figures are drawn once for all formats, unless `pictures` has them already."""
    printed = Printed({}, [])
    if (document.figures or "pdf" in formats) and (coverage := fonts.cover(document.characters)).missing:
        printed.warnings.append(coverage.warning())
    pictures = draw(document, document.figures) if pictures is None else pictures
    with blaming(document.style.templates), ThreadPoolExecutor(1) as beside:
        word = beside.submit(quarto.word, document, pictures) if "docx" in formats else None
        printed.files.update(_pages(document, pictures, formats, printed.warnings))
        if word:
            printed.files["report.docx"] = word.result()
        printed.files.update(quarto.project(document, pictures) if "qmd" in formats else {})
    return printed


def _pages(document: Document, pictures: Pictures, formats: Collection[str], warnings: list[str]) -> dict[str, bytes]:
    files, wants_html = {}, "html" in formats
    if "pdf" in formats:
        try:
            files["report.pdf"] = pdf.write(document, pictures)
        except pdf.NoPango as error:
            warnings.append(str(error))
            wants_html = True
    return {"report.html": html.page(document, pictures).encode(), **files} if wants_html else files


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
            pdf.rehearse()
