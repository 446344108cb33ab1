"""Slides from page 1's plan: the answer, a slide for each finding, and then the cautions."""

import copy
import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from markdown_it.tree import SyntaxTreeNode
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from reporter.errors import InputError
from reporter.render.figures import theme
from reporter.render.text import catalogue, locales, markup
from reporter.render.text.document import Document
from reporter.render.text.parsing import parser
from reporter.render.text.phrases import Phrases
from reporter.render.text.plain import inline_text
from reporter.render.text.remarks import Remarks
from reporter.render.writers import quarto
from reporter.render.writers import slide_master as master
from reporter.render.writers.pictures import inches
from reporter.render.writers.slide_charts import add_chart, rgb
from reporter.render.writers.slide_master import Box, emu
from reporter.results.page import Columns, Message, Page, Point

# Arial's mean width of a character, with room for bold, and its line's height, in ems.
_CHARACTER, _LEADING = 0.53, 1.2
# In points. Text that does not fit at the smallest size goes on to another slide.
_LARGEST, _SMALLEST, _GAP = 22, 14, 12
_CAUTION = theme.legible(theme.CONTRAST)


class _Line(NamedTuple):
    """One paragraph. Plain text prints as it is, and Markdown with its emphasis."""

    text: str
    tone: Literal["plain", "soft", "caution"] = "plain"


def write(brief: Document, warnings: list[str]) -> bytes:
    """The brief lends its title, its byline and the analyst's notes."""
    page, style = brief.names.result.page, brief.style
    assert page
    with catalogue.for_readers(style):
        deck = _Deck(brief, page, _logo(brief, warnings))
        deck.answer()
        deck.text("heading.note", [_Line(text) for text in _notes(brief)])
        for point in (*page.points, *page.further, *filter(None, [page.prediction])):
            deck.finding(point)
        deck.asides()
        deck.cautions()
    return deck.saved()


def _logo(brief: Document, warnings: list[str]) -> bytes | None:
    if brief.style.logo:
        with suppress(InputError):
            return quarto.logo_png(brief.style.logo)
        warnings.append("The slides have no logo, since it takes Quarto to draw an SVG file. Give --logo a PNG file.")
    return None


def _notes(brief: Document) -> Iterator[str]:
    """A line for each paragraph, item of a list and row of a table."""
    inside = False
    for node in SyntaxTreeNode(parser().parse(brief.markdown)).children:
        if node.type == "division":
            inside = node.info == "note"
        elif inside and node.type == "table":
            yield from (" | ".join(map(_flat, row.children)) for part in node.children for row in part.children)
        elif inside and node.type.endswith("_list"):
            yield from (f"{item.info + '.' if item.info else '•'} {_flat(item)}" for item in node.children)
        elif inside:
            yield _flat(node) if node.children else node.content.strip()


def _flat(node: SyntaxTreeNode) -> str:
    return " ".join(inline_text(token) for token in node.to_tokens() if token.type == "inline")


class _Deck:
    def __init__(self, brief: Document, page: Page, logo: bytes | None) -> None:
        self.brief, self.page, self.logo = brief, page, logo
        self.phrases = Phrases(brief.names)
        self.remarks = Remarks(self.phrases)
        self.file = master.empty_deck(brief.style.accent)

    def saved(self) -> bytes:
        about, style = self.file.core_properties, self.brief.style
        # Office refuses a longer property.
        about.title, about.author = self.brief.title[:255], markup.one_line(style.author or "")[:255]
        about.last_modified_by = about.comments = ""
        about.created = about.modified = self.brief.names.result.provenance.created
        content = io.BytesIO()
        self.file.save(content)
        return content.getvalue()

    def answer(self) -> None:
        """A caution is named here too, since this slide may be shown alone."""
        slide = self._slide(master.OPENING, self.brief.title, master.ANSWER, 38)
        own_title = [_Line(markup.strong(self.phrases.sentence(self.page.title)))] if self.brief.style.title else []
        self._write(slide.placeholders[1], [*own_title, _Line(self.brief.subtitle, "soft")], master.BYLINE, 16)
        width = master.INNER / max(len(self.page.figures), 2)
        for at, key in enumerate(self.page.figures):
            left = master.MARGIN + at * width
            figure = self._box(slide, [_Line(self.phrases.text(key.figure))], (left, 4.3, width, 0.7), 36)
            for run in figure.text_frame.paragraphs[0].runs:
                run.font.bold, run.font.color.theme_color = True, MSO_THEME_COLOR.TEXT_2
            self._box(slide, [_Line(self.phrases.say(key.label))], (left, 5.0, width - 0.3, 1.3), 18)
        if titles := [self.phrases.sentence(caution.title) for caution in self.page.cautions]:
            self._box(
                slide, [_Line(markup.join(titles, " · "), "caution")], (master.MARGIN, 6.4, master.INNER, 0.7), 18
            )
        if self.logo:
            wide, tall = inches(self.logo)
            scale = min(2.5 / wide, 0.6 / tall)
            place = (master.WIDTH - master.MARGIN - scale * wide, 0.35, scale * wide, scale * tall)
            _describe(slide.shapes.add_picture(io.BytesIO(self.logo), *emu(place)), "Logo")

    def finding(self, point: Point) -> None:
        title, strong = self.phrases.sentence(point.heading), Phrases(self.brief.names, strong=True)
        lines = [_Line(strong.sentence(fact)) for fact in point.facts]
        lines += [_Line(self.phrases.sentence(qualifier), "soft") for qualifier in point.qualifiers]
        if not point.chart:
            self._text(title, lines)
            return
        slide, count = self._slide(master.FINDING, title), _fitting(lines, master.BESIDE)
        self._write(slide.placeholders[1], lines[:count], master.BESIDE, 20)
        slide.shapes.element.remove(slide.placeholders[2].element)
        left, top, width, height = master.CHART
        height = min(height, 1.2 + 0.9 * len(point.chart.bars)) if point.chart.bars else height
        frame = add_chart(
            slide.shapes, emu((left, top, width, height)), point.chart, self.phrases, self.brief.style.accent
        )
        _describe(frame, markup.unescape(lines[0].text))
        if any(bar.lower is not None for bar in point.chart.bars):
            self._box(
                slide, [_Line(self.phrases.word("note.ranges"), "soft")], (left, top + height, width - 1, 0.4), 12
            )
        self._text(title, lines[count:], continued=True)

    def asides(self) -> None:
        news = self.page.news.summary if self.page.news else ()
        texts = [*map(self.phrases.sentence, self._untold()), self._joined(news), self.remarks.new_rows()]
        self.text("heading.asides", [_Line(text) for text in texts if text])

    def _untold(self) -> Iterator[Message]:
        """The asides, less the columns that have a slide here."""
        told = {point.name for point in self.page.further}
        for aside in self.page.asides:
            line = aside.slots["first"] if aside.code == "aside.qualified" else aside
            own = line.slots.get("column") if isinstance(line, Message) and line.code.startswith("aside.line") else None
            listed = aside.slots.get("columns") if aside.code in ("aside.also", "aside.smaller") else own
            if not isinstance(listed, Columns) or told.isdisjoint(listed.names):
                yield aside
            elif names := tuple(name for name in listed.names if name not in told):
                yield Message(code=aside.code, slots={"columns": listed.model_copy(update={"names": names})})

    def cautions(self) -> None:
        lines = []
        for caution in self.page.cautions:
            lines += [_Line(self.phrases.sentence(caution.title), "caution"), _Line(self.remarks.caution(caution))]
        notes = [self.phrases.sentence(note) for note in self.page.footnotes if note.code != "note.ranges"]
        self.text("heading.cautions", [*lines, *(_Line(text) for text in (self.remarks.coverage(), *notes) if text)])

    def text(self, code: str, lines: Sequence[_Line]) -> None:
        self._text(self.phrases.word(code), lines)

    def _joined(self, messages: Sequence[Message]) -> str:
        return markup.join(map(self.phrases.sentence, messages), " ")

    def _text(self, title: str, lines: Sequence[_Line], continued: bool = False) -> None:
        """As many slides as it takes, and none for no lines."""
        while lines:
            count = _fitting(lines, master.BODY)
            slide = self._slide(
                master.TEXT, self.phrases.fill("heading.continued", title=title) if continued else title
            )
            self._write(slide.placeholders[1], lines[:count], master.BODY, _LARGEST)
            lines, continued = lines[count:], True

    def _slide(self, name: str, title: str, box: Box = master.TITLE, size: int = 28) -> Any:
        layout = self.file.slide_layouts.get_by_name(name)
        slide = self.file.slides.add_slide(layout)
        self._write(slide.shapes.title, [_Line(markup.unescape(title))], box, size)
        if name != master.OPENING:
            number = copy.deepcopy(list(layout.placeholders)[-1].element)
            number.find(".//{*}cNvPr").set("id", str(max(shape.shape_id for shape in slide.shapes) + 1))
            number.find(".//{*}fld/{*}t").text = str(len(self.file.slides))
            slide.shapes.element.append(number)
        return slide

    def _box(self, slide: Any, lines: Sequence[_Line], box: Box, size: int) -> Any:
        shape = slide.shapes.add_textbox(*emu(box))
        shape.text_frame.word_wrap = True
        self._write(shape, lines, box, size)
        return shape

    def _write(self, shape: Any, lines: Sequence[_Line], box: Box, largest: int) -> None:
        size = next((size for size in range(largest, 10, -1) if _fits(lines, box, size)), 10)
        frame = shape.text_frame
        for at, line in enumerate(lines):
            paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
            paragraph.space_before = Pt(_GAP if at else 0)
            settings = paragraph._p.get_or_add_pPr()
            settings.attrib.update({"marL": "0", "indent": "0"})
            settings.append(parse_xml(f"<a:buNone {nsdecls('a')}/>"))
            for text, bold, italic in _runs(line.text):
                run = paragraph.add_run()
                run.text = text
                run.font.size = Pt(size - 2 * (line.tone == "soft" and len(lines) > 1))
                run.font.bold, run.font.italic = bold or line.tone == "caution" or None, italic or None
                if line.tone != "plain":
                    run.font.color.rgb = rgb(theme.GREY if line.tone == "soft" else _CAUTION)
                run._r.get_or_add_rPr().set("lang", locales.language_tag(self.brief.style.language))


def _runs(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each stretch of text, and whether it is bold and in italics."""
    marks: set[str] = set()
    for token in parser().parseInline(str(markup.escape(text)))[0].children or ():
        if token.nesting:
            marks ^= {token.tag}
        elif token.content:
            yield token.content, "strong" in marks, "em" in marks


def _fits(lines: Sequence[_Line], box: Box, size: int) -> bool:
    width, height = (72 * length for length in (box[2] - 0.2, box[3] - 0.1))
    count = sum(len(textwrap.wrap(markup.unescape(line.text), int(width / (_CHARACTER * size)))) for line in lines)
    return count * size * _LEADING + _GAP * (len(lines) - 1) <= height


def _fitting(lines: Sequence[_Line], box: Box) -> int:
    """How many of them the box holds, and at least one."""
    return max([1, *(count for count in range(1, len(lines) + 1) if _fits(lines[:count], box, _SMALLEST))])


def _describe(shape: Any, text: str) -> None:
    """For screen readers."""
    shape.element.find(".//{*}cNvPr").set("descr", text)
