"""Templates as plain text: for the terminal, and for tests of the prose."""

import re
from typing import Any

from markdown_it.token import Token

from reporter.render.text.document import Document, compose
from reporter.render.text.outline import PLACED
from reporter.render.text.parsing import parser
from reporter.results.data import Data
from reporter.results.result import Result


def render_text(
    template: str,
    result: Result | None = None,
    macro: str | None = None,
    *args: Any,
    data: Data | None = None,
    **context: Any,
) -> str:
    """A template, or one of its macros called with `args`. No figure is drawn."""
    return as_text(compose(template, result, macro=macro, args=args, data=data, context=context))


def as_text(document: Document) -> str:
    """One line for each heading, paragraph, list item and row of a table, with ordinary spaces."""
    markdown = parser()
    lines = []
    for token in markdown.parse(document.markdown):
        if token.type == "inline":
            lines.append(inline_text(token))
        elif token.type in ("fence", "math_block"):
            lines.append(token.content.strip("\n"))
        elif token.type == "division" and token.info == "table":
            table = document.tables[token.content]
            lines += [" | ".join(row) for row in ([column.header for column in table.columns], *table.shown())]
        elif token.type == "division" and token.content and token.info not in ("figure", "part"):
            lines.append(inline_text(markdown.parseInline(token.content)[0]))
    return "\n".join(lines).replace("\u00a0", " ")


def inline_text(token: Token) -> str:
    token_text = "".join(" " if child.type.endswith("break") else child.content for child in token.children or ())
    anchor = re.search(r" \{#[\w-]+\}$", token.content)
    return re.sub(" +", " ", token_text.removesuffix(anchor[0]) if anchor else token_text).strip()


def captions(document: Document) -> dict[str, str]:
    """Each table's and figure's caption, by its id."""
    markdown = parser()
    placed = PLACED.finditer(document.markdown)
    return {found["key"]: inline_text(markdown.parseInline(found["caption"].strip())[0]) for found in placed}
