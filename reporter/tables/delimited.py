"""CSV and other delimited text. Python's csv module looks at the head, and Arrow reads the body."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables import limits, numbers
from reporter.tables.arrow import cells_from, to_numpy
from reporter.tables.dialect import Dialect, Record, find_dialect
from reporter.tables.gaps import is_gap_among_numbers
from reporter.tables.kinds import FEW
from reporter.tables.layout import HEAD_ROWS, Header, filled, find_header, tidy
from reporter.tables.raw import RawColumn, RawTable
from reporter.tables.table import Column, fold

_SAMPLED_CELLS = 4000


def read_delimited(text: str, settings: Reading) -> RawTable:
    """The table in `text`, with plain numbers converted and all else left as cells."""
    dialect, text = find_dialect(text, settings.delimiter)
    lines = text.count("\n")
    limits.check_shape(lines - 1, 1)
    head = list(islice(dialect.records(text), HEAD_ROWS))
    limits.check_shape(0, max((len(record.fields) for record in head), default=0))
    header = find_header([record.fields for record in head])
    sample = [record for record in head[header.start :] if filled(record.fields)]
    if not sample:
        return RawTable("csv", [])
    header = _matched(header, sample)
    limits.check_shape(lines - 1, len(header.names))
    start = sum(len(record.text) for record in head[: header.start])
    table, notes = _read_body(text, start, len(header.names), dialect, sample)

    decimal, decimal_notes = _decimal(sample, dialect, settings)
    declared = _declared_text(sample, dialect, len(header.names))
    as_text = {fold(name) for name, kind in settings.kinds.items() if kind != "numeric"}
    columns = []
    for name, strings, marked in zip(header.names, table.columns, declared, strict=True):
        plain = None if marked or fold(name) in as_text else _plain_numbers(name, strings, decimal)
        columns.append(plain or _cells(name, strings, marked))
    return tidy(RawTable("csv", columns, (*notes, *decimal_notes), decimal), header)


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


def _read_body(
    text: str, start: int, width: int, dialect: Dialect, sample: Sequence[Record]
) -> tuple[pa.Table, tuple[Note, ...]]:
    """Arrow alone reads a body that has one full row on each line. Any other is first checked line by line."""
    spaced = dialect.delimiter != " " and any(f'{dialect.delimiter} "' in record.text for record in sample)
    end = len(text) - 1
    while text[end] == "\n":
        end -= 1
    if not spaced and text.count('"', text.rfind("\n", 0, end)) % 2 == 0:
        with suppress(pa.ArrowInvalid):
            table = _parse(memoryview(text.encode())[len(text[:start].encode()) :], width, dialect)
            if len(table) == text.count("\n", start, end) + 1:
                return table, ()
    body, notes = _regular(text[start:], text.count("\n", 0, start) + 1, width, dialect, spaced)
    return _parse(memoryview(body.encode()), width, dialect), notes


def _parse(body: memoryview, width: int, dialect: Dialect) -> pa.Table:
    """Every field as a string, with null for a bare NA: in quotes, R means the letters."""
    names = [str(j) for j in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=16 * 1024**2),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter, escape_char=dialect.escape or False, newlines_in_values=True
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=["NA"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def _regular(body: str, first_line: int, width: int, dialect: Dialect, rewrite: bool) -> tuple[str, tuple[Note, ...]]:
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
            kept.append(dialect.join(fields[:width]) if rewrite or len(fields) > width else record.text)
            after_blank = False
        elif fields[0].startswith("#"):
            comments += 1
        elif len(fields) < width and _is_remark(fields, after_blank or bool(remarks)) and len(remarks) < 20:
            remarks.append(record)
        else:
            raise _ragged(remarks[0] if remarks else record, width)
    if not kept:
        raise _ragged(remarks[0], width) if remarks else InputError("it has column names but no rows.")
    notes = [Note(code="footer", values={"first": record.text.strip()[:80]}) for record in remarks[:3]]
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


def _decimal(sample: Sequence[Record], dialect: Dialect, settings: Reading) -> tuple[str, tuple[Note, ...]]:
    """The decimal mark that the first rows show. Where they cannot, a comma is one only between semicolons."""
    if settings.decimal:
        return settings.decimal, ()
    texts = (text.strip() for record in sample for text in record.fields if "." in text or "," in text)
    found = {text: number for text in islice(texts, _SAMPLED_CELLS) if (number := numbers.written(text))}
    if decimal := numbers.evident_decimal(found.values()):
        return decimal, (Note(code="decimal_comma"),) * (decimal == ",")
    unclear = [text for text, number in found.items() if number.point != number.comma]
    if not unclear or dialect.delimiter == ",":
        return ".", ()
    decimal = "," if dialect.delimiter == ";" and any("," in text for text in unclear) else "."
    value = float(numbers.values_with([found[unclear[0]]], decimal)[0])
    return decimal, (Note(code="decimal_assumed", values={"decimal": decimal, "example": unclear[0], "value": value}),)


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


def _plain_numbers(name: str, chunks: pa.ChunkedArray, decimal: str) -> Column | None:
    """The column, if every cell is a number that needs no judgement or a usual spelling of missing.

    This is a short cut for long columns: the typing step gives the same answer, one distinct text at a time.
    """
    strings = chunks.combine_chunks()
    first = [text.strip() for text in strings[:20].to_pylist() if text]
    if not all(numbers.is_number(text) or is_gap_among_numbers(text) for text in first):
        return None
    if decimal == "," and pc.any(pc.match_substring_regex(strings, r"\.[0-9]")).as_py():
        return None
    values, spelled = _cast(strings, decimal), []
    if values is None:
        strings = pc.ascii_trim_whitespace(strings)
        plain = pc.match_substring_regex(strings, rf"^([-+]?[0-9]+([{decimal}][0-9]*)?([eE][-+]?[0-9]+)?)?$")
        others = strings.filter(pc.invert(plain))
        spelled = pc.unique(others).to_pylist()
        if not all(map(is_gap_among_numbers, spelled)):
            return None
        values = _cast(_where(plain, strings), decimal)
    if values is None or (spelled and len(np.unique(values)) <= FEW + 1):
        return None
    whole = not (values != np.floor(values))[~np.isnan(values)].any()
    if whole and pc.any(pc.match_substring_regex(strings, "^(0[0-9]+|[0-9]{17,})$")).as_py():
        return None
    column = Column(name, "numeric", values)
    return column.noting("missing_spellings", spellings=sorted(spelled)[:5]) if spelled else column


def _where(kept: pa.Array, strings: pa.Array) -> pa.Array:
    return pc.if_else(kept, strings, pa.nulls(len(strings), pa.string()))


def _cast(strings: pa.Array, decimal: str) -> np.ndarray | None:
    has_text = pc.cast(pc.binary_length(strings), pa.bool_())
    strings = _where(has_text, strings) if has_text.false_count else strings
    strings = pc.replace_substring(strings, ",", ".") if decimal == "," else strings
    try:
        return to_numpy(pc.cast(strings, pa.float64()), np.float64, np.nan)
    except pa.ArrowInvalid:
        return None


def _cells(name: str, strings: pa.ChunkedArray, declared: bool) -> RawColumn:
    cells = replace(cells_from(name, strings), declared=declared)
    if declared or not strings.null_count:
        return cells
    texts = cells.texts if "NA" in cells.texts else [*cells.texts, "NA"]
    return replace(cells, texts=texts, values=np.where(cells.values < 0, texts.index("NA"), cells.values))
