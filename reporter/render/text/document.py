"""Runs templates into a Document: Markdown, with the tables and figures that it places. Every format starts here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from reporter.render.tables import ReportTable
from reporter.render.text import catalogue, locales, markup, notes
from reporter.render.text.environment import blaming, environment
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.render.text.outline import PLACED, Heading, arrange, nested, sections
from reporter.render.text.phrases import Phrases
from reporter.render.text.run_dates import run_date
from reporter.results.data import Data
from reporter.results.result import Result
from reporter.results.style import Style

Caller = Callable[[], Markup]


@dataclass(frozen=True)
class Drawing:
    """A figure that is still to be drawn, by `function` in the figures package, in the language of its page."""

    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    alt: str
    language: str = field(default_factory=catalogue.language.get)


@dataclass
class Document:
    """In `markdown`, a block from `::: table ID` or `::: figure ID` to `:::` holds the caption and marks the place."""

    names: Names
    style: Style
    title: str = ""
    subtitle: str = ""
    markdown: str = ""
    headings: list[Heading] = field(default_factory=list)
    tables: dict[str, ReportTable] = field(default_factory=dict)
    figures: dict[str, Drawing] = field(default_factory=dict)
    unresolved: list[str] = field(default_factory=list)
    language: str = field(default_factory=catalogue.language.get)
    # Of a whole report, the heading that each table stands under.
    sections: dict[str, str] = field(default_factory=dict)

    @cached_property
    def characters(self) -> str:
        """Text with every character that the pages and figures may show."""
        columns = "".join(column.model_dump_json() for column in self.names.columns.values())
        cells = "".join(str(table.rows[: table.limit]) for table in self.tables.values())
        return self.title + self.subtitle + self.markdown + columns + cells


def compose_report(result: Result, whole: bool = False) -> Document:
    """The report for the style's audience; or, with `whole`, the full write-up and all that it has no room for."""
    brief = not whole and result.style.audience != "full"
    with catalogue.speaking(result.style.language if brief else "en"):
        document = compose("brief.md.j2" if brief else "report.md.j2", result)
    if whole:
        _add_omitted(document, compose("report.md.j2", result, context={"exhaustive": True}))
    document.title = markup.one_line(result.style.title or answer(result))
    with catalogue.for_readers(result.style):
        scope = [Phrases(document.names).text(part) for part in (result.page.scope if result.page else ())]
        made = run_date(result.provenance.created, [result.changes.previous] if result.changes else [])
    byline = (result.style.author, result.data.source.name, *scope, made)
    document.subtitle = markup.one_line(" · ".join(filter(None, byline)))
    return document


def compose_brief(result: Result) -> Document:
    """Whatever the style's audience."""
    return compose_report(result.model_copy(update={"style": result.style.model_copy(update={"audience": "summary"})}))


def answer(result: Result) -> str:
    """Page 1's title, as plain text."""
    assert result.page
    with catalogue.for_readers(result.style):
        return markup.sentence(Phrases(Names(result)).text(result.page.title))


def _add_omitted(document: Document, exhaustive: Document) -> None:
    """They follow the report's own tables and figures without a number, so that those keep theirs."""
    document.sections = sections(exhaustive.markdown) | sections(document.markdown)
    for block in PLACED.finditer(exhaustive.markdown):
        key = block["key"]
        if key in document.tables or key in document.figures:
            continue
        if block["kind"] == "table":
            document.tables[key] = exhaustive.tables[key]
        else:
            document.figures[key] = exhaustive.figures[key]
        document.markdown += "\n" + re.sub(r"(?m)^\*\*.*?\*\* ", "", block[0], count=1) + "\n"


def compose(
    template: str,
    result: Result | None = None,
    *,
    macro: str | None = None,
    args: tuple[Any, ...] = (),
    data: Data | None = None,
    style: Style | None = None,
    context: Mapping[str, Any] | None = None,
) -> Document:
    """One template, or one macro of it called with `args`. Imported macros see `context` too."""
    document = Document(Names(result, data), style or (result.style if result else Style()))
    env = environment(document.names, document.style.templates)
    env.globals.update(_Blocks(document).functions(), result=result, style=document.style, **(context or {}))
    with blaming(document.style.templates), locales.using(document.style.effective_locale):
        loaded = env.get_template(template)
        text = getattr(loaded.module, macro)(*args) if macro else loaded.render()
    document.markdown, document.headings, document.unresolved = arrange(str(text), notes.boxes(document.style))
    for placed, kind in ((document.tables, "table"), (document.figures, "figure")):
        # A template may have made a block and then not printed it.
        for key in [key for key in placed if f"::: {kind} {key}\n" not in document.markdown]:
            del placed[key]
    return document


class _Blocks:
    """The functions that templates call to place things."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def functions(self) -> dict[str, Callable[..., Markup]]:
        return {
            "table": self.table,
            "figure": self.figure,
            "key_idea": lambda title=None, *, caller: _block("key", title or label("text.key_idea"), caller()),
            "teaching": lambda title, *, caller: _block("teaching", title, caller()),
            "caution": lambda title=None, *, caller: _block("caution", title or label("text.caution"), caller()),
            "detail": lambda title=None, *, caller: _block("detail", title or label("text.detail"), caller()),
            "part": lambda name, *, caller: _block("part", name, caller()),
            "translated": self.translated,
            "nested": nested,
            "anchor": lambda key: Markup(f"{{#{markup.identifier(key)}}}"),
            "ref": lambda key: Markup(f"[](#{markup.identifier(key)})"),
            "link": lambda text, address: Markup(f"[{markup.escape(text)}]({_quoted(address)})"),
        }

    def translated(self, *, caller: Caller) -> Markup:
        with catalogue.speaking(self.document.style.language):
            return caller()

    def table(self, key: str, function: str, /, *args: Any, caller: Caller | None = None, **kwargs: Any) -> Markup:
        table = find("tables", function)(self.document.names, *args, **kwargs)
        if not table.rows:
            return Markup()
        key = self._unused(key)
        self.document.tables[key] = table
        caption = str(caller() if caller else "").strip()
        if caption and len(table.rows) > table.limit:
            cut = label("text.rows_shown", shown=table.limit, rows=len(table.rows))
            caption = f"{markup.strong(cut)} {caption}"
        return _block("table", Markup(key), markup.flat(caption))

    def figure(
        self, key: str, function: str, /, *args: Any, alt: str, caller: Caller | None = None, **kwargs: Any
    ) -> Markup:
        key = self._unused(key)
        self.document.figures[key] = Drawing(function, args, kwargs, markup.one_line(markup.unescape(alt)))
        return _block("figure", Markup(key), markup.flat(caller() if caller else ""))

    def _unused(self, key: str) -> str:
        key = markup.identifier(key)
        while key in self.document.tables or key in self.document.figures:
            key += "-more"
        return key


def find(package: str, function: str) -> Callable[..., Any]:
    """The function that a template calls "module.name", in our `tables` or `figures` package."""
    module, _, name = f"reporter.render.{package}.{function}".rpartition(".")
    found = getattr(import_module(module), name)
    if not found.__module__.startswith(f"reporter.render.{package}."):
        raise LookupError(f"{function} is not one of the {package}.")
    return found


def _block(kind: str, title: object, body: str) -> Markup:
    return markup.apart(f"::: {kind} {markup.flat(markup.escape(title))}\n{body}\n:::")


def _quoted(address: str) -> str:
    return quote(markup.unescape(address))
