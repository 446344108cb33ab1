"""Which columns pass through a query, and so keep their kind, order of levels, label and unit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter.results.base import Note
from reporter.tables.formats.arrow import to_numpy
from reporter.tables.query.engine import Mistake, as_arrow, identifier
from reporter.tables.table import Column, fold
from reporter.tables.types.coercion import used_levels

_BY_ORDER = ("COMPARE_LESSTHAN", "COMPARE_GREATERTHAN", "COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN")


class Lineage:
    """The parse tree says which name stands for which column, and the values must bear that out."""

    def __init__(self, nodes: Sequence[Mapping[str, Any]], columns: Sequence[Column]) -> None:
        self.nodes = nodes
        self.columns: dict[str, list[Column]] = {}
        for column in columns:
            self.columns.setdefault(fold(column.name), []).append(column)
        # What each alias renames, or None if it is computed.
        self.renamed = {
            fold(node["alias"]): _column_in(node) for node in nodes if "class" in node and node.get("alias")
        }
        self.renamed |= {fold(entry["key"]): None for node in nodes for entry in node.get("replace_list", ())}

    def sources(self, name: str) -> list[Column]:
        key: str | None = fold(name)
        seen = set()
        while key in self.renamed and key not in seen:
            seen.add(key)
            key = self.renamed[key]
        return self.columns.get(key or "", [])

    def passed(self, name: str, array: pa.Array) -> Column | None:
        """The column of the answer, if it holds only values of the column that it is named for."""
        values = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
        for source in self.sources(name):
            if (known := as_arrow(source)).type != values.type or not len(known):
                continue
            found = pc.index_in(values, known, skip_nulls=True)
            if found.null_count == values.null_count:
                rows = to_numpy(found, np.int32, -1)
                column = source.take(rows).without(rows < 0, "")
                if column.below_limit is not None:
                    column = replace(column, below_limit=column.below_limit & (rows >= 0))
                return replace(used_levels(column) if column.levels else column, name=name, notes=source.notes)
        return None

    def assumptions(self, name: str) -> tuple[Note, ...]:
        """What was assumed in reading the columns that a column is computed from, and so puts it in doubt too."""
        used, waiting = set(), {fold(name)}
        while waiting:
            used |= waiting
            defining = (node for node in self.nodes if "class" in node and fold(node.get("alias", "")) in waiting)
            waiting = {column for node in defining for column in _columns_under(node)} - used
        notes = (note for key in sorted(used) for column in self.columns.get(key, ()) for note in column.notes)
        return tuple({note.code: note for note in notes if note.values.get("assumed")}.values())

    def refuse_alphabetical(self) -> None:
        """DuckDB compares an ENUM with text by the alphabet, so size >= 'medium' would keep small and lose large."""
        for node in self.nodes:
            if not str(node.get("type")).startswith(_BY_ORDER):
                continue
            sides = [side for side in node.values() if isinstance(side, dict)]
            for column in (column for side in sides for column in self.sources(_column_in(side) or "")):
                worded = column.kind == "ordered" and pa.types.is_string(as_arrow(column.take(slice(0))).type)
                if worded and any(side.get("class") == "CONSTANT" for side in sides):
                    raise Mistake(
                        f"SQL would compare {identifier(column.name)} by the alphabet, and not by the order of its "
                        "levels. List the levels with IN, or use --where."
                    )


def _column_in(node: Mapping[str, Any]) -> str | None:
    return fold(node["column_names"][-1]) if node.get("class") == "COLUMN_REF" else None


def _columns_under(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and (name := _column_in(node)):
        yield name
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _columns_under(child)
