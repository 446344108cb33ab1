"""A Document as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it.token import Token
from markupsafe import Markup

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.text.calculator import answer_names
from reporter.render.text.document import Document
from reporter.render.text.environment import markup_environment
from reporter.render.text.labels import labels
from reporter.render.text.locales import language_tag
from reporter.render.text.parsing import parser
from reporter.render.writers import formulas, html_tables
from reporter.render.writers.pictures import Pictures, inches, measure
from reporter.results.style import Style

# On screen, the calculator stands above this table.
WORKED_CASES = "worked-cases"


def page(document: Document, pictures: Pictures, printed: bool = False) -> str:
    """For the screen, or for WeasyPrint."""
    body = _Body(document, pictures, printed)
    front, rest = split_front(body.html())
    return (
        markup_environment(document.style.templates)
        .get_template("page.html.j2")
        .render(
            title=document.title,
            subtitle=document.subtitle,
            style=document.style,
            printed=printed,
            language=document.language,
            front=Markup(front),
            body=Markup(rest),
            contents=Markup(body.contents()),
            stylesheet=Markup("" if printed else stylesheet(document.style, printed)),
        )
    )


def split_front(html: str) -> tuple[str, str]:
    """What belongs on the first page, and the rest. With no contents or page break, all is the rest."""
    end = re.search('<div class="(contents|new-page)">', html)
    return (html[: end.start()], html[end.start() :]) if end else ("", html)


def stylesheet(style: Style, printed: bool) -> str:
    faces = {
        name: f"font:{name}" if printed else _data("font/ttf", path.read_bytes()) for name, path in fonts.FILES.items()
    }
    template = markup_environment(style.templates).get_template("style.css.j2")
    return template.render(style=style, printed=printed, fonts=faces)


class _Body:
    def __init__(self, document: Document, pictures: Pictures, printed: bool) -> None:
        self.printed = printed
        self.document = document
        self.pictures = pictures
        self.closers: list[str] = []
        self.markdown = parser()
        self.markdown.renderer.rules.update(  # type: ignore[attr-defined]
            division=self._division,
            code_inline=_code,
            math_inline=lambda tokens, k, *_: self._math(tokens[k].content, True),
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
        """In two halves, which cost WeasyPrint a tenth of what CSS columns do. Only a numbered document has any."""
        listed = [heading for heading in self.document.headings if heading.level == 1 or heading.number]
        if not any(heading.number for heading in listed):
            return ""
        links = [
            f'<a class="level{heading.level}" href="#{heading.key}"><span class="number">{heading.number}</span>'
            f'<span class="entry">{self.markdown.renderInline(heading.title)}</span></a>'
            for heading in listed
        ]
        middle = (len(listed) + 1) // 2
        middle -= listed[middle - 1].level == 1
        return "".join(f'<div class="half">{"".join(half)}</div>' for half in (links[:middle], links[middle:]))

    def _formula(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        return f'<span class="formula">{self._math(tokens[k].content, False)}</span>'

    def _math(self, tex: str, inline: bool) -> str:
        """WeasyPrint fetches a picture in less time than it takes to read one that is written into the page."""
        svg, style = formulas.typeset(tex, inline)
        scheme = "inline" if inline else "formula"
        source = f"{scheme}:{tex.encode().hex()}" if self.printed else _data("image/svg+xml", svg.encode())
        return f'<img class="math" alt="{escape(tex)}" style="{style}" src="{source}">'

    def _division(self, tokens: Sequence[Token], k: int, *_: Any) -> str:
        if not tokens[k].info:
            return self.closers.pop()
        opening, closing = self._block(tokens[k].info, tokens[k].content)
        self.closers.append(closing)
        return opening

    def _block(self, kind: str, title: str) -> tuple[str, str]:
        if kind == "figure":
            return f'<figure id="figure-{title}">{self._image(title)}<figcaption>', "</figcaption></figure>\n"
        if kind == "table":
            table = self.document.tables[title]
            length = "short" if html_tables.is_short(table) else "long"
            length += "" if f"::: table {title}\n\n**" in self.document.markdown else " bare"
            closing = f"</div>{html_tables.write(table, title, self.printed)}</div>\n"
            form = self._calculator() if title == WORKED_CASES and not self.printed else ""
            return f'{form}<div class="table {length}" id="table-{title}"><div class="caption">', closing
        if kind == "contents":
            listed = f"<h2>Contents</h2>{self.contents()}" if self.printed else ""
            return f'<div class="contents">{listed}', "</div>\n"
        if kind == "part":
            return f'<div class="part {escape(title)}">', "</div>\n"
        if kind == "page":
            return '<div class="new-page">', "</div>\n"
        title = self.markdown.renderInline(title)
        if kind == "detail" and self.printed:
            return f'<p class="title detail">{title}</p>', ""
        if kind == "detail":
            return f"<details><summary>{title}</summary>", "</details>\n"
        return f'<div class="box {escape(kind)}"><p class="title">{title}</p>', "</div>\n"

    def _calculator(self) -> str:
        names, style = self.document.names, self.document.style
        if (calculator := names.result.calculator) is None:
            return ""
        words = labels("calculator.form") | {"answer": labels("calculator")["answer"]}
        return (
            markup_environment(style.templates)
            .get_template("calculator.html.j2")
            .render(
                calculator=calculator,
                names=[names.with_unit(own.name) for own in calculator.inputs],
                answers=answer_names(names),
                words=words,
                language_tag=language_tag(style.effective_locale),
                style=style,
            )
        )

    def _image(self, key: str) -> str:
        width, height = measure(self.document, key) if self.printed else inches(self.pictures[key])
        share = theme.share_of_page(width, height)
        if self.printed:
            source = f'src="figure:{key}" style="width:{share:.1%};height:{share * theme.WIDTH * height / width:.3f}in"'
        else:
            source = f'src="{_data("image/png", self.pictures[key])}" style="width:{share:.0%}"'
        return f'<img alt="{escape(self.document.figures[key].alt)}" {source}>'


def _code(tokens: Sequence[Token], k: int, *_: Any) -> str:
    """A short flag stays on one line: broken after its hyphens, it could not be copied."""
    whole = ' class="whole"' if len(tokens[k].content) < 28 else ""
    return f"<code{whole}>{escape(tokens[k].content)}</code>"


def _data(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
