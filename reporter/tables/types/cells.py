"""What every way of reading a column of text shares."""

import re
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from reporter.results.base import ColumnKind
from reporter.tables.raw import TextCells, recode
from reporter.tables.table import Column
from reporter.tables.types import lexicon
from reporter.tables.types.levels import evident_order

# So many different values under a measure's name are no classes or labels, so more stray text is put up with.
_PAST_LEVELS = 50
FEW = 10
PROBE = 60


@dataclass(frozen=True)
class Hints:
    """What the user, the rest of the file or the training table says about a column.

    `decimal` settles only numbers such as 1,234 unless it is `imposed`. `literal` keeps words such as NA as levels
    and codes such as -999 as numbers. `like` is the training column, whose decisions hold for new rows.
    """

    kind: ColumnKind | None = None
    decimal: str | None = None
    imposed: bool = False
    likely_decimal: str = "."
    order: str | None = None
    na: frozenset[str] = frozenset()
    literal: bool = False
    like: Column | None = None

    def decided(self, code: str, key: str) -> Any:
        return self.like.noted(code).get(key) if self.like else None


def respelled(cells: TextCells, texts: list[str]) -> TextCells:
    merged = TextCells.of(cells.name, texts)
    return replace(cells, texts=merged.texts, values=recode(cells.values, merged.values))


def without_texts(cells: TextCells, missing: frozenset[str]) -> TextCells:
    """With these texts made missing."""
    if not missing or missing.isdisjoint(cells.texts):
        return cells
    return keeping(cells, ~np.fromiter(map(missing.__contains__, cells.texts), bool, len(cells.texts)))


def keeping(cells: TextCells, kept: np.ndarray) -> TextCells:
    if kept.all():
        return cells
    targets = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    return replace(cells, texts=list(compress(cells.texts, kept.tolist())), values=targets[cells.values])


def probe_of(cells: TextCells) -> list[str]:
    return cells.texts[:: max(1, len(cells.texts) // PROBE)]


def mostly_read(cells: TextCells, read: np.ndarray) -> bool:
    """Whether the texts that were not `read` are slips or a few remarks, rather than levels in their own right."""
    counts = cells.counts()
    share = counts[~read].sum() / max(1, counts.sum())
    if read.sum() > FEW:
        measured = read.sum() > _PAST_LEVELS and lexicon.ends_in(cells.name, "measure")
        return share <= (0.1 if measured else 0.05) or (share <= 0.5 and (~read).sum() <= 5)
    slip = share <= 0.02 or (counts[~read].sum() == 1 and share <= 0.05)
    return share == 0 or (slip and not evident_order(cells.texts))


def column_for(cells: TextCells, kind: ColumnKind, values: np.ndarray) -> Column:
    """One value for each distinct text, spread over the rows, with a note of the texts that gave none."""
    gap = np.array([np.datetime64("NaT", "s") if kind == "date" else np.nan])
    column = Column(cells.name, kind, np.concatenate([values, gap])[cells.values])
    unread = np.flatnonzero(np.isnan(values))
    if not len(unread):
        return column
    return column.noting("unreadable", count=int(cells.counts()[unread].sum()), shape=shape_of(cells.texts[unread[0]]))


def shape_of(text: str) -> str:
    """What a cell looks like, without what it says: reports get forwarded."""
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", text[:30]))
