"""What `reporter inspect` prints: each column as it was read, then the report's own ledger."""

import textwrap

from rich.cells import cell_len

from reporter.render.tables.data import KINDS, ROLES, values
from reporter.render.text import numbers
from reporter.render.text.markup import one_line
from reporter.render.text.plain import render_text
from reporter.results.data import Data

_WIDEST_NAME = 32


def inspection_text(data: Data, width: int = 100) -> str:
    size = f"{numbers.counted(data.rows_read, 'row')} and {numbers.counted(len(data.columns), 'column')}"
    rows = [("Column", "Kind", "Use", "Missing", "Values")] + [
        (
            one_line(column.name),
            KINDS[column.kind],
            ROLES[column.role],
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
    return "\n".join(lines)


def _aligned(rows: list[tuple[str, str, str, str, str]]) -> list[str]:
    widths = [min(_WIDEST_NAME, max(cell_len(row[j]) for row in rows)) for j in range(4)]
    return [
        "  ".join(
            [
                name + " " * (widths[0] - cell_len(name)),
                kind.ljust(widths[1]),
                use.ljust(widths[2]),
                gaps.rjust(widths[3]),
                rest,
            ]
        )
        for name, kind, use, gaps, rest in rows
    ]
