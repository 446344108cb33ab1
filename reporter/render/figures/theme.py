"""The colours and type that all figures share. Importing this does not import matplotlib."""

import textwrap

from reporter.render.text.markup import one_line

INK = "#22272e"
GREY = "#6b7480"
LIGHT = "#c5cbd3"
FAINT = "#eceff2"
CONTRAST = "#d9822b"

# After the accent: Okabe and Ito's colours, which colour-blind readers can tell apart. Pair them with MARKERS or
# DASHES, so that a figure survives grey printing.
COLOURS = (CONTRAST, "#009e73", "#cc79a7", "#56b4e9", INK, "#b8a900", "#8c3b00", GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<")
DASHES = ("-", "--", "-.", ":")

WIDTH = 6.5  # inches: the width of the text
TALLEST = 8.0
DPI = 192
TEXT = 9.0  # points
SMALL = 8.0
# The least share of an axis from zero that its lines should span.
_FILLED = 0.6


def wrap(text: str, width: int = 28, lines: int = 2) -> str:
    """On at most `lines` lines of `width` characters. What is still too long loses its middle, as ends tell most."""
    text = one_line(text)
    wrapped = textwrap.wrap(text, width, break_on_hyphens=False) or [""]
    if len(wrapped) > lines:
        half = (width - 1) // 2
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][:half]}…{text[-half:]}"]
    return "\n".join(wrapped)


def tint(colour: str, strength: float) -> str:
    """A #rrggbb colour mixed with white: 0 is white and 1 the colour itself."""
    return "#" + "".join(f"{round(255 - (255 - part) * strength):02x}" for part in bytes.fromhex(colour[1:]))


def legible(colour: str) -> str:
    """The colour, darkened if need be until it has WCAG's contrast of 4.5 to 1 as text on a tinted box."""
    parts = [part / 255 for part in bytes.fromhex(colour[1:])]
    while _luminance(parts) > 0.14:
        parts = [0.97 * part for part in parts]
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def _luminance(parts: list[float]) -> float:
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def share_of_page(width: float, height: float) -> float:
    """How much of the text's width a figure takes: its own size, or less if it would be too tall for a page."""
    return min(1.0, width / WIDTH * min(1.0, TALLEST / height))


def starts_from_zero(low: float, high: float) -> bool:
    """Whether an axis for lines between these heights should: not if they would fill too little of it."""
    return 0 < low < (1 - _FILLED) * high
