"""Jinja, set up to write Markdown: whatever a template prints is escaped, unless a template made it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from reporter.render import markup, numbers
from reporter.render.folder import TEMPLATES
from reporter.render.names import Names

_TAGS_ALONE = re.compile(r"^[ \t]*((?:(?:\{%(?:(?!%\}).)*%\}|\{#(?:(?!#\}).)*#\})[ \t]*)+)\n", re.MULTILINE | re.DOTALL)


class _TagLines(Extension):
    """A line with nothing but tags leaves no trace. Unlike `trim_blocks`, a tag that ends a line of text keeps the
    line break, so words are never run together."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return _TAGS_ALONE.sub(lambda line: line[1].rstrip() + "{#\n#}", source)


class _MarkdownJoins(CodeGenerator):
    """Jinja's own `~` and `+` would escape text for HTML when they join it to Markdown."""

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.filters['join']((")
        for part in node.nodes:
            self.visit(part, frame)
            self.write(", ")
        self.write("))")


class _Environment(SandboxedEnvironment):
    """Sandboxed, because a result.json can carry templates and may have come from someone else."""

    code_generator_class = _MarkdownJoins
    intercepted_binops = frozenset("+")

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        return markup.join((left, right)) if isinstance(left, str) and isinstance(right, str) else left + right


def environment(names: Names, overrides: Mapping[str, str]) -> jinja2.Environment:
    """`overrides` replace our templates of the same name, which stay within reach as `default/<name>`."""
    ours = jinja2.FileSystemLoader(TEMPLATES)
    env = _Environment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(overrides), ours, jinja2.PrefixLoader({"default": ours})]),
        autoescape=True,
        # Asking for the context stops Jinja from escaping constants for HTML while it compiles.
        finalize=jinja2.pass_eval_context(lambda _, value: markup.escape(value)),
        undefined=jinja2.StrictUndefined,
        extensions=[_TagLines, "jinja2.ext.loopcontrols", "jinja2.ext.do"],
        bytecode_cache=_compiled(),
        optimized=False,
        auto_reload=False,
    )
    env.filters.update(numbers.FORMATS | _WORDING | _naming(names))
    env.globals.update(names=names, row=names.row, rows=names.rows)
    return env


@cache
def _compiled() -> jinja2.BytecodeCache:
    return jinja2.FileSystemBytecodeCache(pattern="reporter-1-%s.cache")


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
    "sentence": markup.sentence,
    "level": markup.emphasis,
    "code": markup.code,
    "code_block": markup.code_block,
    "plain": markup.unescape,
}


def _naming(names: Names) -> dict[str, Any]:
    def name(column: str) -> Markup:
        """A label reads as words; a bare column name is set in italics to mark where it starts and ends."""
        label = names.label(column)
        return markup.emphasis(label) if label == markup.one_line(column) else markup.escape(label)

    def name_unit(column: str) -> str:
        return markup.join([name(column), f" ({names.unit(column)})" if names.unit(column) else ""])

    return {
        "name": name,
        "name_unit": name_unit,
        "names": lambda columns, word="and", limit=None: markup.listing(map(name, columns), word, limit),
        "levels": lambda levels, word="and", limit=None: markup.listing(map(markup.emphasis, levels), word, limit),
        "amount": names.amount,
        "rows": names.counted,
        "model": names.model,
        "model_title": names.model_title,
        "metric": names.metric,
    }
