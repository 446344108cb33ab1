"""The analyst's own words. A note in Markdown is parsed and written again, so nothing else in it is markup."""

import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from reporter.render.text import catalogue, markup
from reporter.results.style import Style

_LINKED = ("https://", "http://", "mailto:")


def boxes(style: Style) -> dict[str, str]:
    """Each note as Markdown, by its section."""
    return {
        key: _box(
            _blocks(_parsed(text)) if key in style.note_files else _as_typed(text),
            style.language if key == "summary" else catalogue.language.get(),
        )
        for key, text in style.notes.items()
    }


def formulas_in(text: str) -> list[str]:
    return [_tex(node) for node in _parsed(text).walk() if node.type.startswith("math")]


def _box(blocks: list[str], language: str) -> str:
    return "\n\n".join(["::: note " + catalogue.messages(language)["heading.note"][0], *blocks, ":::"])


def _as_typed(text: str) -> list[str]:
    return [markup.escape(" ".join(part.split())) for part in re.split(r"\n\s*\n", text)]


def _parsed(text: str) -> SyntaxTreeNode:
    """As in Pandoc, "$5-$10" is money and no formula."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    return SyntaxTreeNode(markdown.parse(text))


def _blocks(parent: SyntaxTreeNode) -> list[str]:
    return [text for node in parent.children if (text := _block(node).strip())]


def _block(node: SyntaxTreeNode) -> str:
    if node.type == "heading":  # In bold, since a note has no place in the report's outline.
        return f"**{text}**" if (text := _inline(node, emphasis=False).strip()) else ""
    if node.type in ("bullet_list", "ordered_list"):
        return "\n\n".join(_items(node))
    if node.type == "table":
        header, *rows = (
            "| " + " | ".join(map(_cell, row.children)) + " |" for part in node.children for row in part.children
        )
        return "\n".join([header, "|" + "---|" * len(node[0][0].children), *rows])
    if node.type == "math_block":
        return f"$$\n{_tex(node)}\n$$"
    if node.type in ("fence", "code_block"):
        return "\\\n".join(markup.code(line) for line in node.content.splitlines() if line.strip())
    return _inline(node) if node.type == "paragraph" else "\n\n".join(_blocks(node))


def _cell(node: SyntaxTreeNode) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", _inline(node))


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        mark = "- " if node.type == "bullet_list" else f"{number}. "
        yield mark + textwrap.indent("\n\n".join(_blocks(item)), " " * len(mark)).lstrip()


def _inline(node: SyntaxTreeNode, emphasis: bool = True) -> str:
    inner = "".join(_inline(child, emphasis) for child in node.children)
    if node.type in ("em", "strong") and emphasis:
        mark = "*" if node.type == "em" else "**"
        return f"{mark}{inner}{mark}"
    if node.type == "link" and inner and str(node.attrs["href"]).startswith(_LINKED):
        return f"[{inner}]({str(node.attrs['href']).replace('(', '%28').replace(')', '%29')})"
    if node.type.startswith("math"):
        return f"${_tex(node)}$" if node.type == "math_inline" else f"$${_tex(node)}$$"
    if node.type == "code_inline":
        return str(markup.code(node.content))
    if node.type.endswith("break"):
        return "\\\n" if node.type == "hardbreak" else " "
    return str(markup.escape(node.content)) if node.type == "text" else inner


def _tex(node: SyntaxTreeNode) -> str:
    """On one line, with spaces, which TeX ignores, inside whatever Quarto or the outline would act on.

    Pandoc reads a formula that it finds unbalanced as text, so nothing in one may open a tag or code either.
    """
    tex = " ".join(node.content.replace("`", "'").replace("\\$", "\\textdollar ").replace("$", "").split())
    tex = re.sub(r"(?<=\{)(?=[{#=])|(?<=<)(?=\S)|(?<=\])(?=[({\[])|(?<=:)(?=:)", " ", tex).rstrip("\\ ")
    return tex if tex and tex[0] not in "#:" else "{}" + tex
