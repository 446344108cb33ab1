"""Bytes to text, and how that text separates and quotes its fields."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

from reporter.errors import InputError
from reporter.tables.formats.header import HEAD_ROWS, filled
from reporter.tables.types.numbers import is_number

# As charset_normalizer names it.
UTF8 = "utf_8"
_ENCODINGS = [UTF8, "utf_16", "cp1252"]
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_QUOTED = r'"(?:[^"\\]|""|\\.)*"'


def encoding_of(content: bytes) -> str:
    """The first encoding that fits. The library's score for odd text is set aside: a column of £ or ° looks odd."""
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"))
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError("it is in no format that is known, or is text in another encoding. Name that with --encoding.")
    return match.encoding


def as_utf8(content: bytes, encoding: str) -> bytes:
    """The text in UTF-8, which Arrow reads without a copy, and with every line ending as a newline."""
    try:
        text = content if encoding == UTF8 else content.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"it cannot be read with --encoding {encoding}: {error}.") from error
    text = text.removeprefix(codecs.BOM_UTF8).removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if b"\r" not in text:
        return text
    # A file written in text mode twice over ends its lines with two carriage returns.
    text = text.replace(b"\r\r\n" if b"\r\r\n" in text[:100_000] else b"\r\n", b"\n")
    return text.replace(b"\r", b"\n")


@dataclass(frozen=True)
class Record:
    """One row's fields, the number of the line that it starts on, and its text."""

    fields: list[str]
    line: int
    text: str


@dataclass(frozen=True)
class Dialect:
    """`preamble` counts the lines at the top that are not worth parsing."""

    delimiter: str
    escape: str | None = None
    preamble: int = 0

    def records(self, text: bytes, first_line: int = 1) -> Iterator[Record]:
        """The rows of `text`. A quote left open would swallow the rows after it, so it is an error."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in io.BytesIO(text):
                taken.append(line.decode())
                yield taken[-1]

        reader = self._reader(lines(), strict=True)
        while True:
            try:
                fields = next(reader, None)
            except csv.Error as error:
                if len(taken) > 1 or taken[0].count('"') % 2 or "limit" in str(error):
                    raise InputError(f"line {first_line} opens a quote that is not closed, or is too long.") from error
                fields = next(self._reader(iter(taken), strict=False))
            if fields is None:
                return
            yield Record(fields, first_line, "".join(taken))
            first_line += len(taken)
            taken.clear()

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, escapechar=self.escape, skipinitialspace=True, strict=strict)

    def join(self, fields: list[str]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter, escapechar=self.escape, lineterminator="\n").writerow(fields)
        return line.getvalue()

    def quoted(self, record: Record) -> list[bool]:
        """Whether each field is in quotes."""
        fields = re.sub(_QUOTED, '"', record.text).split(self.delimiter)
        return [field.lstrip().startswith('"') for field in fields]


def find_dialect(text: bytes, asked: str | None) -> tuple[Dialect, bytes]:
    """The dialect, and the text made regular: a `sep=` line blanked, and runs of separating spaces made one."""
    declared = re.match(rb'"?sep=([\t -~])"?[,;\t]*\n', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() - 1 :]
    preamble = _preamble(text)
    head = b"".join(islice(io.BytesIO(text), preamble, preamble + HEAD_ROWS)).decode()
    delimiter = _NAMED.get(asked, asked) if asked else declared[1].decode() if declared else _likeliest(head)
    if len(delimiter.encode()) != 1 or delimiter in '"\n':
        raise InputError(f"--delimiter must be one plain character, or one of {', '.join(_NAMED)}.")
    if delimiter == " ":
        text = re.sub(rf"({_QUOTED})|^ +| +$|( ) +".encode(), rb"\1\2", text, flags=re.MULTILINE)
    escaped = re.search(rf'\\"[^"\n{re.escape(delimiter)}]', head)
    return Dialect(delimiter, "\\" if escaped else None, preamble), text


def _preamble(text: bytes) -> int:
    """The lines of a long preamble, up to just above the first that is no comment and is separated as the last are."""

    def separators(line: bytes) -> list[tuple[str, int]]:
        bare = re.sub(_QUOTED, "", line.decode(errors="ignore"))
        return [(mark, bare.count(mark)) for mark in "\t;|," if mark in bare]

    usual = Counter(pair for line in text[-200_000:].splitlines()[-40:] for pair in separators(line)).most_common(1)
    words = 0
    for number, line in enumerate(io.BytesIO(text)):
        if line.strip() and not line.startswith((b"#", b'"#', b"%", b"!", b"//", b"/*")):
            if not usual or usual[0][1] < 5 or usual[0][0] in separators(line):
                # Many lines that are not comments may be a table, with a smaller one under it.
                return number - 5 if number > 20 and words < text.count(b"\n") - number else 0
            if (words := words + 1) > 1000:
                break
    return 0


def _likeliest(head: str) -> str:
    """The separator that gives most lines the same number of fields; among equals, the one less common in values."""
    head = re.sub(_QUOTED, "q", head)
    lines = [line for line in head.split("\n") if line.strip()]
    scores, fitting = {}, {}
    for delimiter in "\t;|, ":
        rows = [line.split(None if delimiter == " " else delimiter) for line in lines]
        widths = Counter(len(row) for row in rows if filled(row))
        width, count = widths.most_common(1)[0] if widths else (1, 0)
        several = sum(n for size, n in widths.items() if size > 1)
        if not rows or (width == 1 and several < len(rows) / 2):
            continue
        if delimiter == " " and not any(is_number(field) for row in rows for field in row):
            continue
        # A single column of decimal commas has a header without one.
        if delimiter == "," and width == 2 and len(rows[0]) == 1 and all(map(is_number, lines[1:])):
            continue
        # A header and a title may differ from the rest; spaces count only when nothing else separates.
        scores[delimiter] = (delimiter != " ", min(count / len(rows), 0.6), min(several / len(rows), 0.6))
        fitting[delimiter] = {i for i, row in enumerate(rows) if len(row) == width}
    # A mark inside every value, as in "red;blue", fits each line that the true separator fits except the header.
    best = [d for d in scores if not any(fitting[d] < fitting[other] for other in scores if other != " ")]
    return max(best, key=scores.__getitem__, default=";" if "," in head else ",")
