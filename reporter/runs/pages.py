"""The pages that stand above single reports: a configuration's index, and the overview of `--by`."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reporter.analyses.page.overview import compare_levels
from reporter.errors import InputError
from reporter.render.tables.breakdown import analysed
from reporter.render.text import locales, numbers
from reporter.render.text.catalogue import fill, for_readers
from reporter.render.text.labels import label, labels
from reporter.render.text.markup import sentence, unescape
from reporter.render.text.names import Names
from reporter.render.text.responses import compose_responses
from reporter.render.write import write_document, write_page
from reporter.results.breakdown import Breakdown
from reporter.results.result import Result
from reporter.results.style import Style
from reporter.runs.folder.history import earlier_runs
from reporter.runs.folder.links import RUNS_LISTED
from reporter.runs.folder.publishing import DOCUMENTS
from reporter.runs.loading import load_edition
from reporter.runs.news import changes, in_short
from reporter.settings import Settings

_LEVELS_LISTED = 4


@dataclass(frozen=True)
class Listed:
    """One report on the index page. Links are pairs of text and relative path."""

    title: str
    error: str | None
    result: Result | None = None
    source: str = ""
    breakdown: Breakdown | None = None
    lines: Sequence[str] = ()
    documents: Sequence[tuple[str, str]] = ()
    earlier: Sequence[tuple[str, str]] = ()
    earlier_count: int = 0


def titled(result: Result, breakdown: Breakdown, place: str) -> Result:
    """A level's result with the level in its title, since its documents get passed on alone."""
    if breakdown.of_responses:
        return result
    level = next(level.name for level in breakdown.levels if level.folder == place)
    with for_readers(result.style):
        column = Names(result).label(breakdown.column)
        scope = fill("scope.level" if level else "scope.level.missing", {"column": column, "level": level})
        title = _title(result, unescape(scope))
    return result.model_copy(update={"style": result.style.model_copy(update={"title": title})})


def _title(result: Result, scope: str) -> str:
    own = result.style.title
    return f"{own} ({scope})" if own else f"{_subject(result)}, {scope}"


def _subject(result: Result) -> str:
    return sentence(Names(result).words(result.response.name))


def overview_title(result: Result, breakdown: Breakdown) -> str:
    if breakdown.of_responses:
        named = ", ".join(Names(result).words(level.name or "") for level in breakdown.levels)
        return result.style.title or sentence(named)
    return _title(result, f"by {Names(result).label(breakdown.column)}")


def _source(result: Result, breakdown: Breakdown | None) -> str:
    """The whole table's name. That of a level's rows ends in "(column: level)", and the column may hold brackets."""
    if not breakdown or breakdown.of_responses:
        return result.data.source.name
    level = next(level.name for level in breakdown.levels if level.folder)
    name = result.data.source.name.removesuffix(f": {'missing' if level is None else level})")
    return re.sub(r" \((?:[^()]|\([^()]*\))*$", "", name)


def write_overview(
    breakdown: Breakdown, results: Mapping[str, Result], folder: Path, formats: Sequence[str]
) -> tuple[str, ...]:
    """index.html, and index.pdf if PDFs are wanted, in the folder that holds the levels' folders."""
    first = next(iter(results.values()))
    context = {
        "breakdown": breakdown,
        "results": results,
        "comparison": None if breakdown.of_responses else compare_levels(breakdown, results),
        "findings": {place: in_short(result) for place, result in results.items()},
        "documents": [
            (label(f"pages.documents.{suffix}"), f"report.{suffix}") for suffix in formats if suffix != "qmd"
        ],
    }
    kinds = ("html", "pdf") if "pdf" in formats else ("html",)
    with locales.using(first.style.effective_locale):
        byline = (first.style.author, _source(first, breakdown), numbers.date(first.provenance.created))
    titles = overview_title(first, breakdown), " · ".join(filter(None, byline))
    if breakdown.of_responses:
        document = compose_responses(results, context)
        document.title, document.subtitle = titles
        return write_document(document, folder / "index", kinds).warnings
    return write_page("pages/overview.md.j2", *titles, context, first.style, folder / "index", kinds, first).warnings


def write_index(errors: Mapping[Path, str | None], planned: Mapping[Path, Settings], home: Path, folder: Path) -> Path:
    """Write into `folder` the page that will stand in `home`."""
    reports = [_listed(report, error, planned[report], home) for report, error in errors.items()]
    style = next((report.result.style for report in reports if report.result), Style())
    style = style.model_copy(update={"title": None, "author": None, "notes": {}})
    context = {"reports": reports}
    return write_page("pages/index.md.j2", label("pages.index"), "", context, style, folder / "index").paths[0]


def _listed(folder: Path, error: str | None, settings: Settings, home: Path) -> Listed:
    try:
        edition = load_edition(folder)
    except InputError:
        return Listed(settings.title or settings.response or "", error)
    result, breakdown = next(iter(edition.results.values())), edition.breakdown
    stem = "index" if breakdown else "report"
    runs = earlier_runs(folder)[::-1]
    if breakdown:
        title = overview_title(result, breakdown)
        lines = [f"{name}: {in_short(own)}" for name, own in analysed(breakdown, edition.results)[:_LEVELS_LISTED]]
    else:
        title = result.style.title or _subject(result)
        lines = [in_short(result), *changes(result)]
    return Listed(
        title=title,
        error=error,
        result=result,
        source=_source(result, breakdown),
        breakdown=breakdown,
        lines=lines,
        documents=_links(folder, stem, home),
        earlier=[
            (run.created, link)
            for path, run in runs[:RUNS_LISTED]
            for _, link in _links(path, stem, home, DOCUMENTS)[:1]
        ],
        earlier_count=len(runs),
    )


def _links(folder: Path, stem: str, home: Path, only: Sequence[str] = ()) -> list[tuple[str, str]]:
    links = []
    for suffix, text in labels("pages.documents").items():
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            if (path := folder / f"{stem}.{suffix}").is_file() and suffix in (only or [suffix]):
                links.append((text, Path(os.path.relpath(path, home)).as_posix()))
    return links
