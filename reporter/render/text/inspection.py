"""What `reporter inspect` prints: each column as it was read, then the report's own ledger."""

import textwrap

from rich.cells import cell_len

from reporter.render.tables.data import values
from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.render.text.markup import listing, one_line
from reporter.render.text.plain import render_text
from reporter.results.data import ColumnRecord, Inspection, Reading

_WIDEST_NAME = 32


def inspection_text(inspection: Inspection, width: int = 100) -> str:
    data = inspection.data
    size = listing(
        [
            numbers.counted(data.rows_read, label("data.a_row")),
            numbers.counted(len(data.columns), label("data.a_column")),
        ]
    )
    headers = ("common.column", "data.kind_header", "data.use", "data.role_header", "data.missing", "data.values")
    rows = [tuple(map(label, headers))] + [
        (
            one_line(column.name),
            label(f"data.kind.{column.kind}"),
            label(f"data.role.{column.role}"),
            _role(column),
            numbers.count(column.missing),
            one_line(values(column)),
        )
        for column in data.columns
    ]
    lines = [f"{one_line(data.source.name)}: {size}", "", *_aligned(rows)]
    for line in render_text("words/notes.md.j2", None, "ledger", data, 1000, data=data).splitlines():
        is_item = line.endswith(".")
        lines += (
            textwrap.wrap(line, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
            if is_item
            else ["", line]
        )
    asked = render_text("words/roles.md.j2", None, "questions", inspection.questions, data=data)
    for line in asked.splitlines():
        lines += ["", *textwrap.wrap(line, width, subsequent_indent="  ", break_on_hyphens=False)]
    for name, key in inspection.stand_ins.items():
        lines += ["", label("data.key", name=one_line(name)), *(f"  {own}  {one_line(key[own])}" for own in key)]
    return "\n".join(lines)


def _role(column: ColumnRecord) -> str:
    reading = column.reading
    if column.role == "response":
        return ""
    if reading == Reading():
        return reading.role
    return label(f"data.basis.{'doubtful' if reading.doubtful else reading.basis}", role=reading.role)


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [min(_WIDEST_NAME, max(cell_len(row[j]) for row in rows)) for j in range(5)]
    return [
        "  ".join(
            [
                name + " " * (widths[0] - cell_len(name)),
                kind.ljust(widths[1]),
                use.ljust(widths[2]),
                role.ljust(widths[3]),
                gaps.rjust(widths[4]),
                rest,
            ]
        )
        for name, kind, use, role, gaps, rest in rows
    ]
