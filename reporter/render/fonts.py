"""The text face that travels with the package, and installed fonts for the scripts that it lacks."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from PIL import ImageFont

from reporter.render.text.packaged import TEMPLATES

FAMILY = "Reporter Sans"
STYLES = ("Regular", "Italic", "Bold", "BoldItalic")
FILES = {style: TEMPLATES / "fonts" / f"ReporterSans-{style}.ttf" for style in STYLES}

_BEYOND_LATIN = re.compile("[^\x00-\u017f]")
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO")


@dataclass(frozen=True)
class Coverage:
    """The families that figures need for some text, and the characters that no installed font has."""

    families: tuple[str, ...]
    missing: str

    def warning(self) -> str:
        wanted = " and ".join(sorted({_font_for(character) for character in self.missing}))
        return (
            f"No installed font has some of the characters, such as {self.missing[:6]}, so figures and the PDF show "
            f"boxes or gaps for them. Install {wanted} (https://notofonts.github.io), then render again."
        )


def cover(text: str) -> Coverage:
    """Makes the fonts that `text` needs known to matplotlib. DejaVu Sans comes with it."""
    return _cover(frozenset(c for c in _BEYOND_LATIN.findall(text) if unicodedata.category(c)[0] not in "CZ"))


@cache
def _cover(characters: frozenset[str]) -> Coverage:
    from matplotlib import font_manager

    manager = font_manager.fontManager
    families = [FAMILY, "DejaVu Sans"]
    missing = characters - _characters(str(FILES["Regular"]))
    if missing:
        missing -= _characters(manager.findfont(families[-1]))
    needed = [str(path) for path in FILES.values()]
    # matplotlib's own list of fonts is cached, and would miss one that the user has just installed.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if missing else ():
        if missing and missing & _characters(path):
            missing -= _characters(path)
            needed.append(path)
            families.append(font_manager.get_font(path).family_name)
    for path in needed:
        _register(path)
    return Coverage(tuple(families), "".join(sorted(missing)))


@cache
def _register(path: str) -> None:
    from matplotlib import font_manager

    font_manager.fontManager.addfont(path)


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    return bool(re.search("bold|italic|oblique|light|thin|black|mono", path.lower())), "sans" not in path.lower(), path


@cache
def _characters(path: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
        font.set_size(9, 72)  # which fails for the fonts that hold only pictures of fixed sizes
    except (OSError, RuntimeError):
        return frozenset()
    return (
        frozenset()
        if "lastresort" in font.family_name.lower().replace(" ", "")
        else frozenset(map(chr, font.get_charmap()))
    )


def _font_for(character: str) -> str:
    script = re.split("[ -]", unicodedata.name(character, "CJK"))[0]
    if script in _EAST_ASIAN:
        return "Noto Sans CJK"
    return f"Noto Sans {script.title()}" if unicodedata.category(character)[0] in "LMN" else "Noto Emoji"


def width(text: str, size: float) -> float:
    """About how wide the longest line is, in the units of `size`."""
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


@cache
def _advance(character: str) -> float:
    return _face().getlength(character) / 1000 if ord(character) < 0x2300 else 1.0


@cache
def _face() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FILES["Regular"], 1000, layout_engine=ImageFont.Layout.BASIC)
