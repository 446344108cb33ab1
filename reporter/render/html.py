"""A Document as one HTML file that needs nothing else."""

import base64
import struct
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import jinja2
from markdown_it.token import Token
from markupsafe import Markup

from reporter.render import fonts, formulas, html_tables
from reporter.render.document import Document
from reporter.render.figures import theme
from reporter.render.folder import TEMPLATES
from reporter.render.parsing import parser


def page(
    document: Document, pictures: Mapping[str, bytes], title: str, subtitle: str = "", printed: bool = False
) -> str:
    style = document.style
    env = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(style.templates), jinja2.FileSystemLoader(TEMPLATES)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    body = _Body(document, pictures)
    return env.get_template("page.html.j2").render(
        title=title,
        subtitle=subtitle,
        style=style,
        printed=printed,
        body=Markup(body.html()),
        contents=Markup(body.contents()),
        tint=theme.tint,
        fonts={name: base64.b64encode(path.read_bytes()).decode() for name, path in fonts.FILES.items()},
    )


class _Body:
    def __init__(self, document: Document, pictures: Mapping[str, bytes]) -> None:
        self.document = document
        self.pictures = pictures
        self.closers: list[str] = []
        self.markdown = parser()
        self.markdown.renderer.rules.update(  # type: ignore[attr-defined]
            division=self._division,
            math_inline=lambda tokens, k, *_: formulas.picture(tokens[k].content, True),
            math_inline_double=self._formula,
            math_block=self._formula,
        )

    def html(self) -> str:
        tokens = self.markdown.parse(self.document.markdown)
        headings = iter(self.document.headings)
        for k, token in enumerate(tokens):
            if token.type == "heading_open" and (heading := next(headings, None)):
                number = f'<span class="number">{heading.number}</span> ' if heading.number else ""
                token.tag = tokens[k + 2].tag = f"h{heading.level + 1}"
                token.attrSet("id", heading.key)
                tokens[k + 1] = Token("html_inline", "", 0, content=number + self.markdown.renderInline(heading.title))
        return self.markdown.renderer.render(tokens, self.markdown.options, {})

    def contents(self) -> str:
        return "".join(
            f'<a class="level{heading.level}" href="#{heading.key}"><span class="number">{heading.number}</span> '
            f"{self.markdown.renderInline(heading.title)}</a>\n"
            for heading in self.document.headings
            if heading.level == 1 or heading.number
        )

    def _formula(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        return f'<span class="formula">{formulas.picture(tokens[k].content, False)}</span>'

    def _division(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        if not tokens[k].info:
            return self.closers.pop()
        opening, closing = self._block(tokens[k].info, tokens[k].content)
        self.closers.append(closing)
        return opening

    def _block(self, kind: str, title: str) -> tuple[str, str]:
        if kind == "figure":
            return f'<figure id="{title}">{self._image(title)}<figcaption>', "</figcaption></figure>\n"
        if kind == "table":
            table = html_tables.write(self.document.tables[title], title)
            return f'<div class="table" id="{title}"><div class="caption">', f"</div>{table}</div>\n"
        if kind == "contents":
            return f'<div class="contents"><p class="heading">Contents</p>{self.contents()}', "</div>\n"
        title = self.markdown.renderInline(title)
        if kind == "detail":
            return f"<details open><summary>{title}</summary>", "</details>\n"
        return f'<div class="box {escape(kind)}"><p class="title">{title}</p>', "</div>\n"

    def _image(self, key: str) -> str:
        png = self.pictures[key]
        width, _ = struct.unpack(">II", png[16:24])
        share = min(100, 100 * width / theme.DPI / theme.WIDTH)
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return f'<img alt="{escape(self.document.figures[key].alt)}" style="width:{share:.0f}%" src="{source}">'
