"""Jinja, set up to write Markdown: whatever a template prints is escaped, unless a template made it."""

import re
import traceback
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup
from pydantic import BaseModel

from reporter.errors import InputError, ReporterError
from reporter.render.figures import theme
from reporter.render.text import answers, conditions, groups, markup, numbers, periods
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.render.text.outdated import outdated
from reporter.render.text.packaged import TEMPLATES
from reporter.render.text.phrases import Phrases
from reporter.render.text.remarks import Remarks
from reporter.render.text.run_dates import run_date
from reporter.results.page import Measured, Message

_TAGS_ALONE = re.compile(r"^[ \t]*((?:(?:\{%(?:(?!%\}).)*%\}|\{#(?:(?!#\}).)*#\})[ \t]*)+)\n", re.MULTILINE | re.DOTALL)


class _Lines(Extension):
    """Marks the source's blank lines, since only they end a paragraph, and drops the lines that hold only tags.

    Unlike `trim_blocks`, a tag that ends a line of text keeps the line break, so words are never run together.
    """

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        source = re.sub(r"^[ \t]*(?=\n)", markup.BLANK_LINE, source.replace("\r\n", "\n"), flags=re.MULTILINE)
        return _TAGS_ALONE.sub(lambda line: line[1].rstrip() + "{#\n#}", source)


class _MarkdownJoins(CodeGenerator):
    """Jinja's own `~` and `+` would escape text for HTML when they join it to Markdown."""

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.filters['join']((")
        for part in node.nodes:
            self.visit(part, frame)
            self.write(", ")
        self.write("))")


class _Sandbox(SandboxedEnvironment):
    """A result.json can carry templates, and may have come from someone else."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Some of pydantic's own methods read files.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr) and attr not in ("model_dump", "model_copy"):
            return False
        return super().is_safe_attribute(obj, attr, value)


class _Environment(_Sandbox):
    code_generator_class = _MarkdownJoins
    intercepted_binops = frozenset("+")

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        return markup.join((left, right)) if isinstance(left, str) and isinstance(right, str) else left + right


class _Compiled(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        # A full temporary folder should cost time, and not the report.
        with suppress(OSError):
            super().dump_bytecode(bucket)


def environment(names: Names, overrides: Mapping[str, str]) -> jinja2.Environment:
    """`overrides` replace our templates of the same name, which stay within reach as `default/<name>`."""
    env = _Environment(
        loader=_loader(overrides),
        autoescape=True,
        # Asking for the context stops Jinja from escaping constants for HTML while it compiles.
        finalize=jinja2.pass_eval_context(lambda _, value: markup.escape(value)),
        undefined=jinja2.StrictUndefined,
        extensions=[_Lines, "jinja2.ext.do"],
        bytecode_cache=_compiled(),
        optimized=False,
        auto_reload=False,
    )
    env.filters.update(numbers.FORMATS | _WORDING | _naming(names))
    env.globals.update(names=names, row=names.row, rows=names.rows, event=partial(answers.event, names))
    env.globals.update(message=lambda code, **slots: Message(code=code, slots=slots), measured=Measured)
    env.globals.update(remarks=Remarks(Phrases(names)))
    return env


def markup_environment(overrides: Mapping[str, str]) -> jinja2.Environment:
    """For the templates that write HTML, CSS or XML."""
    env = _Sandbox(
        loader=_loader(overrides), autoescape=True, undefined=jinja2.StrictUndefined, bytecode_cache=_compiled()
    )
    env.filters.update(tint=theme.tint, legible=theme.legible)
    return env


@contextmanager
def blaming(overrides: Mapping[str, str]) -> Iterator[None]:
    """A fault met while one of the user's templates is running becomes a message with its name and line."""
    try:
        yield
    except Exception as error:
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__) if f.filename in overrides]
        problem = f"there is no template {error}" if isinstance(error, jinja2.TemplateNotFound) else error
        if isinstance(error, jinja2.TemplateSyntaxError) and error.name in overrides:
            places, problem = [(str(error.name), error.lineno)], error.message or ""
        if places:
            raise InputError(f"The template {places[-1][0]} failed on line {places[-1][1]}: {problem}") from None
        # Jinja's error for a missing template is an OSError, which callers would take for a fault of the disk.
        if isinstance(error, jinja2.TemplateNotFound):
            raise ReporterError(f"The report cannot be written: {problem}.") from None
        raise


def _loader(overrides: Mapping[str, str]) -> jinja2.BaseLoader:
    usable = overrides.keys() - outdated(overrides)
    theirs = jinja2.FunctionLoader(lambda name: (overrides[name], name, None) if name in usable else None)
    ours = jinja2.FileSystemLoader(TEMPLATES)
    return jinja2.ChoiceLoader([theirs, ours, jinja2.PrefixLoader({"default": ours})])


def cache_folder() -> Path:
    """The temporary folder that Jinja keeps private to this user."""
    return Path(_compiled().directory)


@cache
def _compiled() -> _Compiled:
    """Jinja's cache, in its private temporary folder. This module shapes the compiled code, so is part of the key."""
    return _Compiled(pattern=f"reporter-{zlib.crc32(Path(__file__).read_bytes()):x}-%s.cache")


def _join(items: Iterable[Any], separator: str = "", attribute: str | None = None) -> str:
    return markup.join(map(attrgetter(attribute), items) if attribute else items, separator)


_WORDING: dict[str, Any] = {
    "p": numbers.p_value,
    "span": numbers.span,
    "apart": numbers.apart,
    "spelled": numbers.spelled,
    "counted": numbers.counted,
    "join": _join,
    "listing": markup.listing,
    "flat": markup.flat,
    "anchored": markup.anchored,
    "sentence": markup.sentence,
    "level": markup.emphasis,
    "code": markup.code,
    "code_block": markup.code_block,
    "plain": markup.unescape,
    "run_date": run_date,
    "period": periods.period,
    "period_unit": periods.unit,
    "rule": periods.rule,
}


def _naming(names: Names) -> dict[str, Any]:
    def name(column: str) -> Markup:
        """A label reads as words; a bare column name is set in italics to mark where it starts and ends."""
        text = names.label(column)
        return markup.emphasis(text) if text == markup.one_line(column) else markup.escape(text)

    def name_unit(column: str) -> str:
        return markup.join([name(column), f" ({names.unit(column)})" if names.unit(column) else ""])

    def opening(columns: Sequence[str], limit: int | None = None) -> str:
        """To start a sentence. A bare name keeps its case, so one in lower case is introduced."""
        listed = markup.sentence(markup.listing(map(name, columns), limit=limit))
        if not (listed.startswith("*") and listed[1:2].islower()):
            return listed
        return markup.join([label("text.columns" if columns[1:] else "text.column"), listed], " ")

    return {
        "name": name,
        "name_unit": name_unit,
        "names": lambda columns, word=markup.AND, limit=None: markup.listing(map(name, columns), word, limit),
        "levels": lambda levels, word=markup.AND, limit=None: markup.listing(map(markup.emphasis, levels), word, limit),
        "amount": names.amount,
        "amounts": names.amounts_between,
        "is_plural": names.is_plural,
        "phrase": Phrases(names).say,
        "say": lambda message, strong=False: Phrases(names, strong).sentence(message),
        "words": Phrases(names).name,
        "opening": opening,
        "association": partial(groups.association, names),
        "group": partial(groups.group, names),
        "predicate": partial(conditions.predicate, names),
        "rows": names.counted,
        "model": names.model,
        "model_title": names.model_title,
        "metric": names.metric,
    }
