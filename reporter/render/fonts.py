"""The text face that travels with the package."""

from functools import cache

from reporter.render.folder import TEMPLATES

FAMILY = "Reporter Sans"
FILES = {
    style: TEMPLATES / "fonts" / f"ReporterSans-{style}.ttf" for style in ("Regular", "Italic", "Bold", "BoldItalic")
}


@cache
def for_figures() -> list[str]:
    from matplotlib.font_manager import fontManager

    for path in FILES.values():
        fontManager.addfont(path)
    return [FAMILY, "DejaVu Sans"]


def width(text: str, size: float) -> float:
    """About how wide the longest line is, in the units of `size`."""
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


@cache
def _advance(character: str) -> float:
    face = _face()
    return face.getlength(character) / 1000 if ord(character) < 0x2300 else 1.0


@cache
def _face():  # type: ignore[no-untyped-def]
    from PIL import ImageFont

    return ImageFont.truetype(FILES["Regular"], 1000, layout_engine=ImageFont.Layout.BASIC)
