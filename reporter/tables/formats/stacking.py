"""Several files with the same columns, as one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.tables.formats.objects import cell_text
from reporter.tables.raw import RawColumn, RawTable, TextCells, recode
from reporter.tables.table import Column, find_name


def stack(parts: Mapping[str, RawTable]) -> RawTable:
    """The files' rows in turn, with columns matched by name. Kinds are settled afterwards, from all the rows."""
    (first_name, first), raws = next(iter(parts.items())), list(parts.values())
    pieces: dict[str, list[RawColumn]] = {column.name: [] for column in first.columns}
    for name, raw in parts.items():
        matched = {find_name(column.name, pieces) or column.name: column for column in raw.columns}
        if odd := sorted(matched.keys() ^ pieces.keys()):
            has, lacks = (name, first_name) if odd[0] in matched else (first_name, name)
            raise InputError(f"{has} has a column {odd[0]!r} and {lacks} does not. All need the same columns.")
        for key, column in matched.items():
            pieces[key].append(column)
    notes = {note.code: note for raw in raws for note in raw.notes}
    decimals = {raw.decimal for raw in raws} - {None}
    return replace(
        first,
        columns=[_stacked(columns) for columns in pieces.values()],
        notes=(Note(code="several_files", values={"count": len(parts)}), *notes.values()),
        decimal=decimals.pop() if len(decimals) == 1 else None,
        blank=np.concatenate([np.zeros(len(raw), bool) if raw.blank is None else raw.blank for raw in raws]),
    )


def _stacked(pieces: Sequence[RawColumn]) -> RawColumn:
    kinds = {piece.kind if isinstance(piece, Column) else None for piece in pieces}
    if kinds in ({"numeric"}, {"date"}):
        return replace(pieces[0], values=np.concatenate([piece.values for piece in pieces]))
    cells = [_as_cells(piece) for piece in pieces]
    texts = TextCells.of("", (text for piece in cells for text in piece.texts))
    targets = np.split(texts.values, np.cumsum([len(piece.texts) for piece in cells]))
    values = np.concatenate([recode(piece.values, part) for piece, part in zip(cells, targets, strict=False)])
    if isinstance(pieces[0], Column) and len(kinds) == 1:
        return replace(pieces[0], values=values, levels=tuple(texts.texts))
    return replace(cells[0], texts=texts.texts, values=values, declared=all(piece.declared for piece in cells))


def _as_cells(column: RawColumn) -> TextCells:
    if isinstance(column, TextCells):
        return column
    if column.kind in ("numeric", "date"):
        texts = (
            None if gap else cell_text(value) for value, gap in zip(column.values.tolist(), column.missing, strict=True)
        )
        return replace(TextCells.of(column.name, texts), label=column.label, unit=column.unit)
    return TextCells(column.name, list(column.levels), column.values, label=column.label)
