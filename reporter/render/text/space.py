"""About how much of a printed page some Markdown takes, so that page 1 can give up detail before it overflows.

Heights are in points, and follow style.css.j2 and print.css.j2.
"""

import math
import re

from markupsafe import Markup

from reporter.render import fonts
from reporter.render.text import markup
from reporter.results.style import Style

_WIDTH = 470
_SIZE, _LINE = 10, 14
_PAGES = {"a4": 751, "letter": 701}
# The title, the byline the heading "Summary", and a little to spare.
_TOP = 100
_HEADING, _PARAGRAPH, _BOX = 25, 6.2, 36
# Lines end short of the margin, and bold is wider.
_RAGGED = 1.04


def height(markdown: str) -> float:
    """Of headings, paragraphs, list items, boxes and captions. A figure itself is not counted."""
    total, indent = 0.0, 0
    for block in re.split(r"\f|\n\s*(?=- |#+ |:::)", re.sub(r"(?m)^\s*(:::.*|#+ .*)$", r"\1\f", str(markdown))):
        text = markup.unescape(Markup(block))
        if text.startswith(":::"):
            total, indent = (total, 0) if text == ":::" else (total + _BOX, 22)
        elif text.startswith("#"):
            total += _HEADING
        elif text:
            room = _WIDTH - indent - 12 * text.startswith("- ")
            total += _LINE * math.ceil(_RAGGED * fonts.width(text, _SIZE) / room) + _PARAGRAPH
    return total


def first_page(style: Style, title: str) -> float:
    """What is left for the summary under the title and any note of the analyst's."""
    further_lines = int(_RAGGED**2 * fonts.width(title, 21.5) // (_WIDTH - 125 * bool(style.logo)))
    note = _BOX + height(re.sub(r"\n\s*\n", "\f", style.notes["summary"])) if "summary" in style.notes else 0
    return _PAGES[style.paper] - _TOP - 24 * min(further_lines, 2) - note
