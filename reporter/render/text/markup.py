"""The line between Markdown and text. A `Markup` string is Markdown; any other string prints exactly as it is."""

import html
import re
from collections.abc import Iterable

from markupsafe import Markup

from reporter.render.text import numbers
from reporter.render.text.labels import label

# White space that no escaped text can hold. It tells a paragraph's end from a line that happened to come out empty.
BLANK_LINE = "\f"
AND = label("text.and")

# Special anywhere to CommonMark, Pandoc or Quarto; then what is special only at the start of a line.
_SPECIAL = re.compile(r"[\\`*_\[\]{}<>#|$~^@&!]")
_OPENS_BLOCK = re.compile(r"^( *\d+(?=[.)](?: |$))| *(?=[-+:=]))")
# Code has no escapes, yet Quarto acts on shortcodes inside it, and we on anchors and references.
_ACTIVE_IN_CODE = re.compile(r"`|\{[{#]|\]\(|^:::|\A\s*\Z", re.MULTILINE)
_CONTROL = re.compile("\r\n|[\x00-\x1f\x7f-\x9f\u2028\u2029]")
# French keeps its unbreakable spaces beside punctuation.
_SPACES = re.compile(r"(?!(?<=«)\u00a0|\u00a0[»:;?])\s+")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|(&#\d+;)|\*+")


def one_line(text: str) -> str:
    """Line breaks and control characters, which no name can carry into a sentence, become spaces."""
    return _CONTROL.sub(" ", text)


def escape(value: object) -> Markup:
    """Any value as Markdown. Bare numbers get the house format, so that none prints as 1e-05 or None."""
    if isinstance(value, Markup):
        return value
    if value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
        value = numbers.number(value)
    return Markup(_OPENS_BLOCK.sub(r"\1\\", _SPECIAL.sub(r"\\\g<0>", one_line(str(value)))))


def unescape(markdown: str) -> str:
    """The text of a line of Markdown that has nothing but escapes and emphasis. Plain text is returned as it is."""
    if not isinstance(markdown, Markup):
        return markdown
    return _ESCAPED.sub(
        lambda found: found[1] or html.unescape(found[2] or ""), _SPACES.sub(" ", str(markdown)).strip()
    )


def join(parts: Iterable[object], separator: object = "") -> str:
    """Markdown if any part is Markdown, and otherwise text."""
    parts = list(parts)
    if any(isinstance(part, Markup) for part in (*parts, separator)):
        return Markup(str(escape(separator)).join(map(escape, parts)))
    return str(separator).join(map(str, parts))


def emphasis(value: object, mark: str = "*") -> Markup:
    """In italics. Markdown ignores an asterisk beside a space, so spaces at either end are written as entities."""
    text = re.sub(r"^\s|\s$", lambda space: f"&#{ord(space[0])};", str(escape(value)))
    return Markup(f"{mark}{text}{mark}" if text else label("text.blank"))


def strong(value: object) -> Markup:
    return emphasis(value, "**")


def code(value: object) -> Markup:
    """In the fixed-width face, or as ordinary text if code cannot hold it safely."""
    text = one_line(str(value))
    if _ACTIVE_IN_CODE.search(text):
        return escape(text)
    return Markup(f"`{text}`")


def code_block(value: object) -> Markup:
    """Lines in the fixed-width face, with their spacing kept."""
    text = "\n".join(map(one_line, str(value).splitlines()))
    if _ACTIVE_IN_CODE.search(text):
        return apart("\\\n".join(escape(line) for line in text.split("\n") if line.strip()))
    return apart(f"```text\n{text}\n```")


def apart(markdown: str) -> Markup:
    """As a block of its own."""
    return Markup(f"\n{BLANK_LINE}\n{markdown}\n{BLANK_LINE}\n")


def listing(items: Iterable[object], word: str = AND, limit: int | None = None) -> str:
    """ "a", "a and b" or "a, b and c"; past `limit`, "a, b and 7 others". A single extra item is simply named."""
    items = [item if isinstance(item, str) else numbers.number(item) for item in items]  # type: ignore[arg-type]
    if limit and len(items) > limit + 1:
        items = [*items[:limit], label("text.others", count=len(items) - limit)]
    return join(items) if len(items) < 2 else join([join(items[:-1], ", "), items[-1]], f" {word} ")


def flat(text: str) -> str:
    """On one line, with no space at either end or before a stop."""
    return type(text)(re.sub(r"\s*\n\s*(?=([.,;:)]+(?:\s|$))?)", lambda found: "" if found[1] else " ", text).strip())


def sentence(text: str) -> str:
    """With a capital first letter and the rest untouched. A name in italics keeps its own case, as does "pH"."""
    stripped = text.lstrip()
    if stripped[1:2].isupper():
        return stripped
    return type(text)(str(stripped[:1]).upper() + str(stripped[1:]))


def identifier(key: str) -> str:
    """Any other character is spelled as its code, so that different keys stay different."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda found: f"-{ord(found[0]):x}", unescape(key))


def anchored(section: Markup, key: str) -> Markup:
    """Gives a section's first heading the anchor `key`, unless it has one."""
    heading = re.search(r"^[ \t]*#+ .*", section, re.MULTILINE)
    if not heading or "{#" in heading[0]:
        return apart(section)
    text = str(section)
    return apart(f"{text[: heading.end()]} {{#{identifier(key)}}}{text[heading.end() :]}")
