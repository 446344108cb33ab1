"""The pages that stand above single reports: a configuration's index, and the overview of `--by`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reporter.errors import InputError
from reporter.render.text.names import Names
from reporter.render.text.plain import render_text
from reporter.render.write import write_page
from reporter.results.breakdown import Breakdown
from reporter.results.result import Result
from reporter.results.style import Style
from reporter.runs.folder.history import earlier_runs
from reporter.runs.loading import load_edition
from reporter.study.disclosure.messages import without_cells

_DOCUMENTS = {"html": "Web page", "pdf": "PDF", "docx": "Word", "xlsx": "Excel", "qmd": "Quarto"}
_RUNS_LISTED = 12


@dataclass(frozen=True)
class Listed:
    """One report on the index page. Links are pairs of text and relative path."""

    title: str
    error: str | None
    result: Result | None = None
    breakdown: Breakdown | None = None
    lines: Sequence[str] = ()
    documents: Sequence[tuple[str, str]] = ()
    earlier: Sequence[tuple[str, str]] = ()
    earlier_count: int = 0


def titled(result: Result, breakdown: Breakdown, place: str) -> Result:
    """A level's result with the level in its title, since its documents get passed on alone."""
    level = next(level.name for level in breakdown.levels if level.folder == place)
    title = _title(result, f"where {Names(result).label(breakdown.column)} is {level or 'missing'}")
    return result.model_copy(update={"style": result.style.model_copy(update={"title": title})})


def _title(result: Result, scope: str) -> str:
    own = result.style.title
    return f"{own} ({scope})" if own else f"What predicts {Names(result).label(result.response.name)}, {scope}?"


def write_overview(
    breakdown: Breakdown, results: Mapping[str, Result], folder: Path, formats: Sequence[str]
) -> tuple[str, ...]:
    """index.html, and index.pdf if PDFs are wanted, in the folder that holds the levels' folders."""
    first = next(iter(results.values()))
    context = {
        "breakdown": breakdown,
        "results": results,
        "documents": [(_DOCUMENTS[suffix], f"report.{suffix}") for suffix in formats if suffix != "qmd"],
    }
    kinds = ("html", "pdf") if "pdf" in formats else ("html",)
    title = _title(first, f"by {Names(first).label(breakdown.column)}")
    return write_page("pages/overview.md.j2", title, context, first.style, folder / "index", kinds, first).warnings


def write_index(errors: Mapping[Path, str | None], home: Path, folder: Path) -> Path:
    """Write into `folder` the page that will stand in `home`."""
    reports = [_listed(report, error, home) for report, error in errors.items()]
    style = next((report.result.style for report in reports if report.result), Style())
    style = style.model_copy(update={"title": None, "author": None, "notes": {}})
    return write_page("pages/index.md.j2", "Reports", {"reports": reports}, style, folder / "index").paths[0]


def _listed(folder: Path, error: str | None, home: Path) -> Listed:
    try:
        edition = load_edition(folder)
    except InputError:
        return Listed(folder.name, error and without_cells(error, ()))
    result = next(iter(edition.results.values()))
    stem = "index" if edition.breakdown else "report"
    runs = earlier_runs(folder)[::-1]
    lines = []
    if not edition.breakdown:
        macros = ("verdict", "accuracy", "leading")
        lines = [" ".join(render_text("words/headline.md.j2", result, macro) for macro in macros)]
        lines += render_text("words/changes.md.j2", result, "on_summary").splitlines()
    return Listed(
        title=result.style.title or folder.resolve().name,
        error=error and without_cells(error, [column.name for column in result.data.columns]),
        result=result,
        breakdown=edition.breakdown,
        lines=lines,
        documents=_links(folder, stem, home),
        earlier=[(run.created, link) for path, run in runs[:_RUNS_LISTED] for _, link in _links(path, stem, home)[:1]],
        earlier_count=len(runs),
    )


def _links(folder: Path, stem: str, home: Path) -> list[tuple[str, str]]:
    links = []
    for suffix, text in _DOCUMENTS.items():
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            if (path := folder / f"{stem}.{suffix}").is_file():
                links.append((text, Path(os.path.relpath(path, home)).as_posix()))
    return links
