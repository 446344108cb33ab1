"""The brief as slides: each heading is a title, with its picture and as much of its text as the slide holds."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reporter.render.tables.fitting import fit
from reporter.render.text.document import Document
from reporter.render.text.environment import markup_environment
from reporter.render.text.labels import label
from reporter.render.text.outline import HEADING, PLACED
from reporter.render.writers import quarto
from reporter.render.writers.pictures import Pictures, inches


@dataclass(frozen=True)
class _Box:
    """What a text box of quarto/slides.xml.j2 holds."""

    lines: float
    characters: int

    def holds(self, paragraphs: list[str]) -> bool:
        return sum(math.ceil(len(text) / self.characters) + 0.5 for text in paragraphs if text) <= self.lines + 0.5


_ALONE, _CAPTION = _Box(14, 88), _Box(5, 118)
_TABLE_LINES, _TABLE_CHARACTERS = 9, 110
_BLOCK = re.compile(rf"{PLACED.pattern}|^::: ?(?P<box>\w*) ?(?P<title>[^\n]*)|\S.*?(?=\n\n|\n- |\n?\Z)", re.M | re.S)
_INNER_LINK = re.compile(r"(?<!\\)\[((?:\\.|[^\]\\])*)\]\(#[\w-]+\)")


@dataclass
class _Part:
    """What stands under one heading. Each of `exhibits` is a picture or a piece of a table, and its caption."""

    title: str
    paragraphs: list[str] = field(default_factory=list)
    exhibits: list[tuple[str, str]] = field(default_factory=list)


def write(document: Document, pictures: Pictures) -> bytes:
    logo = quarto.logo_png(document.style.logo) if document.style.logo else None
    template = markup_environment(document.style.templates).get_template("quarto/slides.xml.j2")
    parts = template.render(style=document.style, logo=logo and inches(logo), title=document.title)
    files = {f"{key}.png": pictures[key] for key in document.figures}
    files["reference.pptx"] = quarto.reference(parts, {"ppt/media/image1.png": logo} if logo else {})
    options = f"  pptx:\n    reference-doc: {quarto.ASSETS}/reference.pptx\n    slide-level: 2\n"
    return quarto.render(quarto.front_matter(document, options) + markdown(document), files, "pptx")


def markdown(document: Document) -> str:
    slides = []
    for part in _parts(document):
        for number, blocks in enumerate(_slides(part)):
            slides += ["## " + (label("pages.continued", title=part.title) if number else part.title), *blocks]
    return "\n\n".join(slides) + "\n"


def _parts(document: Document) -> list[_Part]:
    parts = [_Part(quarto.metadata(document.title))]
    lead_in = ""
    for block in _BLOCK.finditer(_INNER_LINK.sub(r"\1", document.markdown)):
        if block["kind"]:
            caption = " ".join(block["caption"].split())
            parts[-1].exhibits += [(shown, caption) for shown in _exhibit(document, block["kind"], block["key"])]
        elif block["box"] is not None:
            lead_in = f"**{block['title']}:** " if block["title"] and block["box"] != "part" else ""
        elif heading := HEADING.fullmatch(block[0]):
            parts.append(_Part(heading[2]))
        else:
            parts[-1].paragraphs += (
                [lead_in, block[0]] if lead_in and block[0].startswith("- ") else [lead_in + block[0]]
            )
            lead_in = ""
    return parts


def _exhibit(document: Document, kind: str, key: str) -> Iterator[str]:
    if kind == "figure":
        yield quarto.picture(document, key)
        return
    table = document.tables[key]
    for piece in fit(table):
        room = [_TABLE_CHARACTERS * width / sum(piece.widths) for width in piece.widths]
        tallest = max(math.ceil(len(cell) / most) for row in piece.rows for cell, most in zip(row, room, strict=True))
        pages = math.ceil(len(piece.rows) / max(1, _TABLE_LINES // max(1, tallest)))
        step = math.ceil(len(piece.rows) / pages)
        for start in range(0, len(piece.rows), step):
            strong = [position - start for position in table.strong]
            yield quarto.pipe_table(replace(piece, rows=piece.rows[start : start + step]), strong)


def _slides(part: _Part) -> Iterator[list[str]]:
    """The text shares the first exhibit's slide if it all fits, and otherwise goes before. Pandoc wants text first."""
    rest = list(part.paragraphs)
    if not part.exhibits or not _CAPTION.holds([*rest, part.exhibits[0][1]]):
        while rest:
            count = max([1, *(k for k in range(1, len(rest) + 1) if _ALONE.holds(rest[:k]))])
            yield rest[:count]
            rest = rest[count:]
    for shown, caption in part.exhibits:
        yield [*rest, caption, shown]
        rest = []
