"""Page 1 as the body of a mail. Mail programs drop style sheets, SVG and embedded data, so none is used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from markdown_it.token import Token

from reporter.render.figures import theme
from reporter.render.text import markup
from reporter.render.text.document import Document
from reporter.render.text.first_page import first_page, paragraphs
from reporter.render.text.parsing import parser
from reporter.render.writers import html_tables
from reporter.render.writers.pictures import draw, inches
from reporter.results.result import Result

WIDTH = 620  # pixels
_RULED = f"margin-top:14px;padding-top:12px;border-top:1px solid {theme.LIGHT};"
_SMALL = f"font-size:13px;color:{theme.GREY};"
_BOXED = "margin:14px 0;padding:10px 14px 4px;"
_STYLES = {
    "answer": "font-size:19px;",
    "figure": f"display:inline-block;width:190px;padding-right:14px;vertical-align:top;{_SMALL}",
    "point": _RULED,
    "asides": _RULED,
    "foot": f"{_RULED}{_SMALL}",
    "soft": f"font-size:14px;color:{theme.GREY};",
    "caution": f"{_BOXED}border-left:3px solid {theme.CONTRAST};background:#fdf5ec;",
    "note": f"{_BOXED}border-left:3px solid {theme.GREY};background:#f4f6f8;",
}


@dataclass(frozen=True)
class Body:
    """`pictures` are PNG files by their content id."""

    subject: str
    text: str
    html: str
    pictures: dict[str, bytes]


def of_one(result: Result) -> Body:
    page = first_page(result)
    drawn = draw(page, page.figures)
    pictures = {f"{key}@report": png for key, png in drawn.items()}
    return Body(page.title, _text(page), _framed(_Html(page, dict(drawn)).html()), pictures)


def of_several(title: str, results: Sequence[Result]) -> Body:
    """Each one's page 1 in turn, without charts, which would make the message long and heavy."""
    pages = [first_page(result) for result in results]
    html = '<div style="height:36px"></div>'.join(_Html(page, {}).html() for page in pages)
    return Body(markup.one_line(title), "\n\n".join(map(_text, pages)), _framed(html), {})


def _text(page: Document) -> str:
    return "\n\n".join([f"{page.title}\n{page.subtitle}", *(text for text, _ in paragraphs(page))]) + "\n"


def _framed(html: str) -> str:
    font = f"font-family:Helvetica,Arial,sans-serif;font-size:15px;line-height:1.4;color:{theme.INK}"
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    body = f'<div style="max-width:{WIDTH}px;{font}">{html}</div>'
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


class _Html:
    def __init__(self, page: Document, pictures: dict[str, bytes]) -> None:
        self.page = page
        self.pictures = pictures
        self.accent = theme.legible(page.style.accent)
        self.markdown = parser()
        self.markdown.renderer.rules.update(  # type: ignore[attr-defined]
            dict.fromkeys(("math_inline", "math_inline_double", "math_block"), _formula),
            division=self._division,
            paragraph_open=self._paragraph,
            heading_open=lambda *_: f'<h2 style="margin:0 0 4px;font-size:17px;color:{self.accent}">',
            heading_close=lambda *_: "</h2>\n",
        )

    def html(self) -> str:
        return (
            f'<h1 style="margin:0 0 6px;font-size:23px;line-height:1.2;color:{self.accent}">'
            f"{escape(self.page.title)}</h1>"
            f'<p style="margin:0 0 16px;{_SMALL}">{escape(self.page.subtitle)}</p>'
        ) + self.markdown.render(_without_anchors(self.page.markdown))

    def _paragraph(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        if k and (tokens[k - 1].type, tokens[k - 1].content) == ("division", "figure"):
            return f'<p style="margin:0;font-size:28px;line-height:1.15;color:{self.accent}">'
        return "" if tokens[k].hidden else '<p style="margin:0 0 6px">'

    def _division(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        kind, title = tokens[k].info, tokens[k].content
        if not kind:
            return "</div>\n"
        if kind == "part":
            return f'<div style="{_STYLES.get(title.split()[0], "")}">'
        if kind == "figure":
            return f"<div>{self._image(title) if title in self.pictures else ''}"
        if kind == "table":
            return f"<div>{html_tables.write(self.page.tables[title], title, True)}"
        heading = f'<p style="margin:0 0 4px"><strong>{self.markdown.renderInline(title)}</strong></p>'
        return f'<div style="{_STYLES.get(kind, _STYLES["note"])}">{heading}'

    def _image(self, key: str) -> str:
        width = min(WIDTH, round(inches(self.pictures[key])[0] * 110))
        alt = escape(self.page.figures[key].alt)
        return f'<img src="cid:{key}@report" alt="{alt}" width="{width}" style="max-width:100%;height:auto">'


def _without_anchors(markdown: str) -> str:
    """A message has no places to link to."""
    return re.sub(r"\[((?:\\.|[^\\\[\]])*)\]\(#[\w-]+\)", r"\1", re.sub(r"(?m) \{#[\w-]+\}$", "", markdown))


def _formula(tokens: Sequence[Token], k: int, *_: Any) -> str:
    return f"<code>{escape(tokens[k].content.strip())}</code>"
