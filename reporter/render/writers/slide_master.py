"""An empty deck in the house style. Its look is in the master and the theme, so slides added by hand share it."""

import io
import re
import zipfile
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Inches

from reporter.render.figures import theme

# Places are left, top, width and height, in inches.
Box = tuple[float, float, float, float]
WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.7
INNER = WIDTH - 2 * MARGIN
TITLE: Box = (MARGIN, 0.4, INNER, 1.0)
BODY: Box = (MARGIN, 1.55, INNER, 5.2)
BESIDE: Box = (MARGIN, 1.55, 4.3, 5.2)
CHART: Box = (5.2, 1.45, WIDTH - MARGIN - 5.2, 5.3)
NUMBER: Box = (WIDTH - MARGIN - 1, 6.85, 1, 0.4)
ANSWER: Box = (MARGIN, 1.0, INNER, 2.05)
BYLINE: Box = (MARGIN, 3.1, INNER, 1.05)
OPENING, TEXT, FINDING = "Title Slide", "Title and Content", "Two Content"
# The places of each layout's placeholders. The rest follow the master.
_LAYOUTS = {OPENING: (ANSWER, BYLINE), TEXT: (TITLE, BODY), FINDING: (TITLE, BESIDE, CHART)}


def emu(box: Box) -> list[int]:
    return [Inches(size) for size in box]


def empty_deck(accent: str) -> Any:
    deck: Any = Presentation(_themed(accent))
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    deck.element.find("{*}sldSz").attrib.pop("type", None)
    master = deck.slide_master
    _place(master, (TITLE, BODY, (MARGIN, 6.85, 3, 0.4), (4, 6.85, 5.3, 0.4), NUMBER))
    title, first = (master.element.find(f".//{{*}}{name}Style/{{*}}lvl1pPr") for name in ("title", "body"))
    title.set("algn", "l")
    title.find("{*}defRPr").attrib.update({"sz": "2800", "b": "1"})
    title.find(".//{*}schemeClr").set("val", "tx2")
    first.find("{*}defRPr").set("sz", "2000")
    for layout in list(deck.slide_layouts):
        if layout.name in _LAYOUTS:
            _place(layout, _LAYOUTS[layout.name])
        else:
            deck.slide_layouts.remove(layout)
    answer, byline, *_ = deck.slide_layouts.get_by_name(OPENING).placeholders
    answer.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    byline.element.find(".//{*}lvl1pPr").set("algn", "l")
    return deck


def _place(layout: Any, boxes: tuple[Box, ...]) -> None:
    for shape, box in zip(layout.placeholders, boxes, strict=False):
        shape.left, shape.top, shape.width, shape.height = emu(box)


def _themed(accent: str) -> io.BytesIO:
    """python-pptx's own deck with our colours and typeface. It has no interface to a theme."""
    colours = {"dk1": theme.INK, "dk2": theme.legible(accent)}
    colours |= {f"accent{k}": colour for k, colour in enumerate((accent, *theme.COLOURS[:5]), 1)}
    plain, themed = io.BytesIO(), io.BytesIO()
    Presentation().save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(themed, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.startswith("ppt/theme/"):
                text = content.decode().replace('"Calibri"', '"Arial"')
                for key, colour in colours.items():
                    text = re.sub(rf"(?s)(?<=<a:{key}>).*?(?=</a:{key}>)", f'<a:srgbClr val="{colour[1:]}"/>', text)
                content = text.encode()
            target.writestr(name, content)
    return themed
