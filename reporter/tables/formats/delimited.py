"""CSV and other delimited text. Python's csv module looks at the head, and Arrow reads the body."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.arrow import cells_from
from reporter.tables.formats.dialect import Dialect, Record, find_dialect
from reporter.tables.formats.header import HEAD_ROWS, Header, filled, find_header
from reporter.tables.formats.layout import tidy
from reporter.tables.formats.plain import plain_numbers
from reporter.tables.raw import RawColumn, RawTable
from reporter.tables.table import fold
from reporter.tables.types import numbers

_SAMPLED_CELLS = 1000


@dataclass(frozen=True)
class _Body:
    """The rows of data: `text` from the byte `start`. `lines` counts the line ends in all of `text`."""

    text: bytes
    start: int
    lines: int
    width: int
    dialect: Dialect
    decimal: str
    marks_text: bool


def read_delimited(text: bytes, settings: Reading) -> RawTable:
    """The table in `text`, with plain numbers converted and all else left as cells."""
    dialect, text = find_dialect(text, settings.delimiter)
    lines = _count_lines(text)
    limits.check_shape(lines - 1, 1)
    top = sum(map(len, islice(io.BytesIO(text), dialect.preamble)))
    head = list(islice(dialect.records(text[top:], dialect.preamble + 1), HEAD_ROWS))
    limits.check_shape(0, max((len(record.fields) for record in head), default=0))
    prose = [i for i, record in enumerate(head) if f"{dialect.delimiter} " in record.text and '"' not in record.text]
    header = find_header([record.fields for record in head], settings.response, prose, dialect.preamble)
    sample = [record for record in head[header.start :] if filled(record.fields)]
    if not sample:
        return RawTable("csv", [])
    header = _matched(header, sample)
    limits.check_shape(lines - 1, len(header.names))
    shown, decimal = _decimal(sample, dialect, settings)
    width = len(header.names)
    declared = _declared_text(sample, dialect, width)
    as_text = {fold(name) for name, kind in settings.kinds.items() if kind != "numeric"}
    free = [not marked and fold(name) not in as_text for name, marked in zip(header.names, declared, strict=True)]
    body = _Body(
        text,
        top + sum(len(record.text.encode()) for record in head[: header.start]),
        lines,
        width,
        dialect,
        decimal,
        any(declared),
    )
    table, notes = _read_body(body, sample, [j for j in range(width) if free[j] and _has_fractions(sample, j, decimal)])
    columns = []
    for j, (name, chunks) in enumerate(zip(header.names, table.columns, strict=True)):
        plain = free[j] and plain_numbers(name, chunks, decimal, bool(shown))
        columns.append(plain or _cells(name, chunks, declared[j]))
    notes += (Note(code="decimal_comma"),) * (shown == "," and not settings.decimal)
    return tidy(RawTable("csv", columns, notes, shown, likely_decimal=decimal), header)


def _count_lines(text: bytes) -> int:
    """In a third of the time that `bytes.count` takes."""
    codes = np.frombuffer(text, np.uint8)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in np.array_split(codes, len(text) // 2**18 + 1))


def _matched(header: Header, sample: Sequence[Record]) -> Header:
    """The header with one name for each field: R writes none for row names, and rows may end in a separator."""
    names, width = header.names, Counter(len(record.fields) for record in sample).most_common(1)[0][0]
    rows = [record.fields for record in sample if len(record.fields) == width]
    if width == len(names) + 1 and any(row[-1].strip() for row in rows) and len({row[0] for row in rows}) == len(rows):
        if not all(row[0].isdigit() or not numbers.is_number(row[0]) for row in rows):
            return header
        return replace(header, names=["", *names], notes=(*header.notes, Note(code="short_header")))
    if width > len(names) and not any(filled(row[len(names) :]) for row in rows):
        return replace(header, names=names + [""] * (width - len(names)))
    if width < len(names) and not filled(names[width:]):
        return replace(header, names=names[:width])
    return header


def _has_fractions(sample: Sequence[Record], j: int, decimal: str) -> bool:
    """Whether a column starts with plain numbers that cannot be codes or thousands, which Arrow may convert."""
    cells = {record.fields[j] for record in sample[:30] if j < len(record.fields)} - {"", "NA"}
    number = re.compile(rf"-?[0-9]+(?:[{decimal}][0-9]+)?")
    return all(map(number.fullmatch, cells)) and any(numbers.evident_decimal([numbers.written(c)]) for c in cells)


def _read_body(body: _Body, sample: Sequence[Record], fractions: list[int]) -> tuple[pa.Table, tuple[Note, ...]]:
    """Arrow alone reads a body that has one full row on each line. Any other is first checked line by line."""
    text, delimiter = body.text, body.dialect.delimiter
    spaced = delimiter != " " and any(f'{delimiter} "' in record.text for record in sample)
    end = len(text)
    while text[end - 1 : end] == b"\n":
        end -= 1
    above = text.count(b"\n", 0, body.start)
    if not spaced and text.count(b'"', text.rfind(b"\n", 0, end)) % 2 == 0:
        for converted in (fractions, []) if fractions else ([],):
            with suppress(pa.ArrowInvalid):
                table = _parse(body, converted, multiline=False)
                if len(table) == body.lines - above - (len(text) - end) + 1:
                    return table, ()
                break
    regular, notes = _regular(text[body.start :], above + 1, body.width, body.dialect, spaced)
    return _parse(replace(body, text=regular.encode(), start=0), [], multiline=True), notes


def _parse(body: _Body, converted: Sequence[int], multiline: bool) -> pa.Table:
    """Strings, apart from the `converted` columns. Where quotes mark text, NA is missing only without them."""
    types = {str(j): pa.string() for j in range(body.width)} | {str(j): pa.float64() for j in converted}
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(body.text)[body.start :]),
        pyarrow.csv.ReadOptions(column_names=list(types), use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=body.dialect.delimiter, escape_char=body.dialect.escape or False, newlines_in_values=multiline
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=types,
            decimal_point=body.decimal,
            null_values=["NA"] if body.marks_text else ["NA", ""],
            strings_can_be_null=body.marks_text,
            quoted_strings_can_be_null=not body.marks_text,
        ),
    )


def _regular(body: bytes, first_line: int, width: int, dialect: Dialect, rewrite: bool) -> tuple[str, tuple[Note, ...]]:
    """The body without comments, remarks at its foot and surplus separators. Any other ragged row is an error."""
    kept: list[str] = []
    remarks: list[Record] = []
    comments, after_blank = 0, False
    for record in dialect.records(body, first_line):
        fields = record.fields
        if not filled(fields):
            kept += [record.text] * (len(fields) == width > 1 and not remarks)
            after_blank = True
        elif len(fields) == width or (len(fields) > width and not filled(fields[width:])):
            if remarks:
                raise _ragged(remarks[0], width)
            if after_blank and kept and width > 1 and not any(map(numbers.is_number, fields)):
                kept.append(dialect.join([""] * width))  # The gap may set a second table apart.
            kept.append(dialect.join(fields[:width]) if rewrite or len(fields) > width else record.text)
            after_blank = False
        elif fields[0].startswith("#"):
            comments += 1
        elif len(fields) < width and _is_remark(fields, after_blank or bool(remarks)) and len(remarks) < 100:
            remarks.append(record)
        else:
            raise _ragged(remarks[0] if remarks else record, width)
    if not kept:
        raise _ragged(remarks[0], width) if remarks else InputError("it has column names but no rows.")
    notes = [Note(code="footer", values={"count": len(remarks)})] * bool(remarks)
    return "".join(kept), (*notes, *[Note(code="comment_lines", values={"count": comments})] * bool(comments))


def _is_remark(fields: list[str], set_apart: bool) -> bool:
    """Whether a short line is prose, and not a row that was cut off."""
    first = fields[0].strip()
    if numbers.is_number(first) or not any(map(str.isalpha, first)):
        return False
    return set_apart or first.lower().startswith("total") or ": " in first or len(first.split()) > 2 or first[0] == "("


def _ragged(record: Record, width: int) -> InputError:
    count = len(record.fields)
    advice = "Put quotes round a value that holds the separator" if count > width else "Add the missing values"
    return InputError(
        f"line {record.line} has {count} field{'s' * (count != 1)} where the header has {width}, so its values cannot "
        f"be matched to columns. {advice} or remove the line; if the separator was misjudged, give --delimiter."
    )


def _decimal(sample: Sequence[Record], dialect: Dialect, settings: Reading) -> tuple[str | None, str]:
    """The decimal mark that the first rows show, if they do, and the likelier one: a comma only between semicolons.

    Between commas it is a point, unless the numbers say otherwise.
    """
    texts = (text.strip() for record in sample for text in record.fields if "." in text or "," in text)
    found = {text: number for text in islice(texts, _SAMPLED_CELLS) if (number := numbers.written(text))}
    shown = settings.decimal or numbers.evident_decimal(found.values()) or ("." if dialect.delimiter == "," else None)
    return shown, shown or ("," if dialect.delimiter == ";" and any("," in text for text in found) else ".")


def _declared_text(sample: Sequence[Record], dialect: Dialect, width: int) -> list[bool]:
    """Which columns are quoted in a file that quotes text and leaves numbers bare, as R writes them."""
    rows = [(record.fields, dialect.quoted(record)) for record in sample[:30] if '"' in record.text]
    rows = [(fields, quoted) for fields, quoted in rows if len(fields) == len(quoted) == width]
    if not any(not quoted[j] and numbers.is_number(fields[j]) for fields, quoted in rows for j in range(width)):
        return [False] * width
    # Quotes round a separator are there of necessity, and say nothing.
    return [
        any(quoted[j] and "," not in fields[j] and dialect.delimiter not in fields[j] for fields, quoted in rows)
        for j in range(width)
    ]


def _cells(name: str, strings: pa.ChunkedArray, declared: bool) -> RawColumn:
    cells = replace(cells_from(name, strings.combine_chunks()), declared=declared)
    if declared or not strings.null_count:
        return cells
    texts = cells.texts if "NA" in cells.texts else [*cells.texts, "NA"]
    return replace(cells, texts=texts, values=np.where(cells.values < 0, texts.index("NA"), cells.values))
