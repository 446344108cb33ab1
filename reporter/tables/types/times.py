"""A column of text as dates or as hours."""

import re
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.tables.raw import TextCells
from reporter.tables.table import Column
from reporter.tables.types import dates, lexicon
from reporter.tables.types.cells import (
    FEW,
    Hints,
    column_for,
    mostly_read,
    probe_of,
)


def as_dates(cells: TextCells, hints: Hints) -> Column | None:
    probe = probe_of(cells)
    if hints.kind == "numeric" or (not hints.kind and 2 * sum(map(dates.is_date, probe)) < len(probe)):
        return None
    texts = [re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", t) for t in cells.texts] if hints.kind else cells.texts
    births = lexicon.mentions(cells.name, "birth")
    order = hints.order or hints.decided("date_order", "order")
    parsed = dates.parse_dates(texts, order, hints.decided("century", "latest"), births)
    read = ~np.isnat(parsed.values)
    if parsed.order in ("dmy", "mdy"):
        _refuse_mixed_orders(cells, parsed)
    if cells.texts and not (read.any() if hints.kind else mostly_read(cells, read)):
        return None
    column = column_for(cells, "date", parsed.values)
    if parsed.order:
        column = column.noting("date_order", order=parsed.order, assumed=parsed.assumed)
    if parsed.latest:
        column = column.noting("century", latest=parsed.latest, assumed=parsed.century_assumed)
    swapped = 0 if parsed.swapped is None else int(cells.counts()[parsed.swapped].sum())
    return column.noting("swapped_dates", count=swapped) if swapped else column


def _refuse_mixed_orders(cells: TextCells, parsed: dates.Dates) -> None:
    """One impossible date is a slip; several that fit only the other order put every ambiguous date in doubt."""
    unread = [cells.texts[i] for i in np.flatnonzero(np.isnat(parsed.values))]
    other = dates.parse_dates(unread, "mdy" if parsed.order == "dmy" else "dmy")
    if len(unread) > 1 and other.order != "ymd" and not np.isnat(other.values).any():
        usual = "day" if parsed.order == "dmy" else "month"
        raise InputError(
            f"most dates in column {cells.name!r} have the {usual} first, but {unread[0]!r} cannot. "
            f"Write them all one way, or read the column with --as {cells.name}=text."
        )


def as_hours(cells: TextCells, hints: Hints) -> Column | None:
    """A few values such as 6h and 24h are levels, and 5m alone may be metres."""
    probe = probe_of(cells)
    if hints.kind == "date" or 2 * np.isnan([dates.hours(text)[0] for text in probe]).sum() > len(probe):
        return None
    worded = not any(":" in text for text in probe)
    if worded and not hints.kind and (len(cells.texts) <= FEW or len({t.lstrip("0123456789. ") for t in probe}) == 1):
        return None
    values, minutes = dates.parse_hours(cells.texts, hints.decided("durations", "minutes"))
    if not mostly_read(cells, ~np.isnan(values)):
        return None
    column = column_for(cells, "numeric", values)
    if minutes or worded or (np.nanmax(values) > 24 and any(text.count(":") > 1 for text in probe)):
        return replace(column, unit="hours").noting("durations", minutes=minutes)
    return column.noting("clock_time")
