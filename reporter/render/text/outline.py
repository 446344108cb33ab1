"""Tidies the Markdown that templates write, numbers its headings, tables and figures, and resolves references.

Numbers are written into the text, so that every format shows the same ones.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from reporter.render.text import markup
from reporter.render.text.labels import label

# Users' text cannot match any of these: it has no line break, and its `#`, `[`, `{` and backticks are escaped.
CODE_BLOCK = re.compile(r"^```text\n.*?\n```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^(#{1,4}) (.*?)(?: *\{#([\w-]+)\})?$", re.MULTILINE)
CAPTION = re.compile(r"^::: (table|figure) ([\w-]+)\n\n(?!:::$)", re.MULTILINE)
REFERENCE = re.compile(r"\[\]\(#([\w-]+)\)")
PLACED = re.compile(r"^::: (?P<kind>table|figure) (?P<key>[\w-]+)\n(?P<caption>.*?)^:::$", re.MULTILINE | re.DOTALL)

UNNUMBERED = ("summary",)


@dataclass(frozen=True)
class Heading:
    """`title` is Markdown, and `number` is empty for the summary and below the second level."""

    level: int
    number: str
    title: str
    key: str


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    """Applies `change` to each stretch between code blocks."""
    pieces, start = [], 0
    for block in CODE_BLOCK.finditer(markdown):
        pieces += [change(markdown[start : block.start()]), block[0]]
        start = block.end()
    return "".join([*pieces, change(markdown[start:])])


def nested(markdown: str, depth: int) -> Markup:
    """With its headings moved down, so that `#` is of the level `depth`."""

    def lower(found: re.Match[str]) -> str:
        return "#" * min(len(found[1]) + depth - 1, 4) + " "

    text = str(markup.escape(markdown))
    return markup.apart(outside_code(text, lambda part: re.sub(r"(?m)^[ \t]*(#{1,4}) ", lower, part)))


def arrange(markdown: str, notes: Mapping[str, str]) -> tuple[str, list[Heading], list[str]]:
    """The finished Markdown, its headings, and any references to things that it does not hold."""
    outline = _Outline(notes, numbered="\n::: contents" in f"\n{markdown}")
    markdown = outside_code(markdown, outline.number)
    markdown = outside_code(markdown, lambda text: REFERENCE.sub(outline.resolve, text))
    return markdown.strip() + "\n", outline.headings, outline.unresolved


def sections(markdown: str) -> dict[str, str]:
    """For each table, the plain title of the chapter or section that it stands in."""
    found, title = {}, ""
    for line in markdown.splitlines():
        if (heading := HEADING.match(line)) and len(heading[1]) <= 2:
            title = markup.unescape(Markup(re.sub(r"^(?:\d+|A)(?:\.\d+)? ", "", heading[2])))
        elif line.startswith("::: table "):
            found[line.removeprefix("::: table ")] = title
    return found


def _tidy(text: str) -> str:
    """Templates indent freely and break lines anywhere, even before a full stop."""
    text = re.sub(
        r"^[ \t]*(#{1,4} .*|:::.*|\$\$.*\$\$[ \t]*)$", lambda line: markup.apart(line[1]), text, flags=re.MULTILINE
    )
    text = re.sub(r"\s*\n(?=[ \t]*[.,;:)]+(?:\s|$))(?![ \t]*:::)[ \t]*", "", text)
    paragraphs = (re.sub(r"[ \t]*\n\s*", "\n", part).strip(" \n") for part in text.split(markup.BLANK_LINE))
    # Pandoc, unlike CommonMark, needs a blank line before a list.
    paragraphs = (re.sub(r"\A(?!- |1\. )(.*?)\n(?=- |1\. )", r"\1\n\n", part, flags=re.DOTALL) for part in paragraphs)
    return "\n\n".join(["", *filter(None, paragraphs), ""])


class _Outline:
    """Headings are numbered only in a document that has a table of contents."""

    def __init__(self, notes: Mapping[str, str], numbered: bool) -> None:
        self.notes = notes
        self.numbered = numbered
        self.headings: list[Heading] = []
        self.unresolved: list[str] = []
        self.targets: dict[str, tuple[str, str]] = {}
        self.counts: Counter[str] = Counter()
        self.chapter = ""

    def number(self, text: str) -> str:
        return CAPTION.sub(self._caption, HEADING.sub(self._heading, _tidy(text)))

    def resolve(self, found: re.Match[str]) -> str:
        if found[1] in self.targets:
            return "[{}](#{})".format(*self.targets[found[1]])
        self.unresolved.append(found[1])
        opens_sentence = re.search(r"(^|[.?]\s|\n\n)$", found.string[max(found.start() - 2, 0) : found.start()])
        return markup.sentence(label("text.full_report")) if opens_sentence else label("text.full_report")

    def _caption(self, found: re.Match[str]) -> str:
        self.counts[found[1]] += 1
        name = label(f"text.{found[1]}") + f"\u00a0{self.counts[found[1]]}"
        self.targets.setdefault(found[2], (name, f"{found[1]}-{found[2]}"))
        return f"{found[0]}**{name}.** "

    def _heading(self, found: re.Match[str]) -> str:
        level, title, key = len(found[1]), found[2], found[3]
        if not key or any(heading.key == key for heading in self.headings):
            key = f"part-{len(self.headings) + 1}"
        number = self._next_number(level, key) if self.numbered else ""
        self.headings.append(Heading(level, number, title, key))
        kind = label("text.appendix") if self.chapter == "A" else label("text.section")
        self.targets[key] = (f"{kind}\u00a0{number}" if number else f"“{title}”", key)
        line = f"{found[1]} {number + ' ' if number else ''}{title} {{#{key}}}"
        return f"{line}\n\n{self.notes[key]}" if key in self.notes else line

    def _next_number(self, level: int, key: str) -> str:
        if level == 1:
            self.counts["section"] = 0
            self.counts["chapter"] += key not in UNNUMBERED
            self.chapter = "" if key in UNNUMBERED else "A" if key == "appendix" else str(self.counts["chapter"])
            return self.chapter
        self.counts["section"] += level == 2
        return f"{self.chapter}.{self.counts['section']}" if level == 2 and self.chapter else ""
