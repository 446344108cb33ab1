"""Durations as people keep them: between two dates, with survivors' times apart, or from a later entry."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from reporter.errors import InputError
from reporter.results.data import Basis
from reporter.settings import Modelling
from reporter.study.identity import group_keys
from reporter.study.roles.declared import given_as
from reporter.study.roles.evidence import SCANNED_COLUMNS, SCANNED_ROWS, seen
from reporter.study.roles.recognition.candidates import Guess, candidates, words
from reporter.study.roles.recognition.event import MOST_IMPOSSIBLE, names_follow_up
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon

_MOST_DATES = 6


@dataclass(frozen=True, eq=False)
class Spells:
    """`time` is the response as a length of time. `ended` marks the rows whose own cell gave it, if some did not.

    `again` marks the rows of a subject's later events.
    """

    time: Column
    parts: tuple[Guess, ...]
    ended: Column | None = None
    again: np.ndarray | None = None


def between_dates(table: Table, response: Column, settings: Modelling) -> Spells:
    """Days from a start to the response's date. A row with none lasts to its last known date, or the table's latest."""
    dates = [c for c in candidates(table, response, settings, dropped=True) if c.kind == "date"]
    before = [
        c for c in dates if c.missing.mean() < 0.1 and _share(c.values > response.values, response) <= MOST_IMPOSSIBLE
    ]
    before.sort(
        key=lambda c: (
            lexicon.mentions(c.name, "start"),
            not lexicon.mentions(c.name, "birth"),
            np.nanmean(c.numbers()),
        )
    )
    given = [table.column(name) for name in given_as(settings, "start")]
    if not (start := next(iter(given or before[::-1]), None)) or start.kind != "date":
        raise InputError(
            f"The response {response.name!r} holds dates. For the time until then, name an earlier date with "
            "--role COL=start. Otherwise choose a column of numbers or of classes."
        )
    parts = [Guess(start.name, "start", "name" if lexicon.mentions(start.name, "start") else "values")]
    if not given and len(before) > 1 and not lexicon.mentions(start.name, "start"):
        parts.append(Guess(before[-2].name, "start", certain=False))
    ends, open_ended = response.numbers(), response.missing
    later = [c for c in dates if c is not start and _share(c.values < start.values, c) <= MOST_IMPOSSIBLE]
    last = _survivors(table, response, later, settings)
    latest = max(np.nanmax(column.numbers()) for column in (start, response, *([last] if last else [])))
    ends = np.where(open_ended, np.nan_to_num(last.numbers(), nan=latest) if last else latest, ends)
    parts += [Guess(last.name, "end", "values")] if last else []
    label = f"time to {response.label or response.name}"
    time = Column(response.name, "numeric", ends - start.numbers(), label=label, unit="days", theme=response.theme)
    time = time.noting("time_between", start=start.name, open=0 if last else int(open_ended.sum()))
    return Spells(time, tuple(parts), _ended(table, response) if open_ended.any() else None)


def with_survivors(table: Table, response: Column, settings: Modelling) -> Spells | None:
    """The response with its gaps filled from a column that has a time for just those rows."""
    numbers = [c for c in candidates(table, response, settings, dropped=True) if c.kind == "numeric"]
    timed = names_follow_up(response) or lexicon.mentions(response.name, "span", "spell") or settings.task == "duration"
    named = [c for c in numbers if lexicon.mentions(c.name, "follow_up", "last", "censored", "censored_either_way")]
    last = _survivors(table, response, named if timed else [], settings)
    if last is None:
        return None
    time = replace(response, values=np.where(response.missing, last.values, response.values))
    filled = time.noting("survivors", column=last.name, count=int((response.missing & ~last.missing).sum()))
    return Spells(filled, (Guess(last.name, "end"),), _ended(table, response))


def within_dates(table: Table, response: Column, settings: Modelling) -> Spells | None:
    """Days until something that need not happen, blank where it did not. Those rows last from one date to another.

    The days must be named as an onset, since days in intensive care also lie within a stay and may be blank for none.
    """
    found, gaps = set(lexicon.words(response.name)), response.missing
    starts, ends = ([table.column(name) for name in given_as(settings, role)] for role in ("start", "end"))
    given = bool(starts and ends) and starts[0].kind == ends[0].kind == "date"
    onset = any(word.endswith(("start", "onset")) for word in found) or found & {"to", "until"}
    if not given and (gaps.mean() < 0.1 or not (onset or names_follow_up(response) or settings.task == "duration")):
        return None
    dates = [c for c in candidates(table, response, settings, dropped=True) if c.kind == "date"]
    dates, fits = [c for c in dates if c.missing.mean() < 0.1][:_MOST_DATES], []
    for start, end in product(starts or dates, ends or dates):
        followed = end.numbers() - start.numbers()
        shares = (response.values / np.where(followed > 0, followed, np.nan))[~gaps]
        inside = np.mean(shares <= 1) >= 1 - MOST_IMPOSSIBLE and np.mean(shares > 0.5) > 0.1
        if given or (inside and start.kind == end.kind == "date"):
            fits.append((np.nanmean(followed), start, end, followed))
    if not fits:
        return None
    _, start, end, followed = min(fits, key=lambda fit: fit[0])
    time = replace(response, values=np.where(gaps, followed, response.values))
    time = time.noting("survivors", column=end.name, count=int((gaps & ~np.isnan(followed)).sum()))
    parts = Guess(start.name, "start", "values"), Guess(end.name, "end", "values")
    return Spells(time, parts, _ended(table, response) if gaps.any() else None, _later_events(table, response, start))


def _later_events(table: Table, response: Column, start: Column) -> np.ndarray | None:
    """Where a subject has a row for each event or else one blank row, all but the first event of each."""
    for key in (c for c in table.columns if c.name != response.name and lexicon.names_a_key(c.name)):
        _, subjects, sizes = np.unique(group_keys([key, start]), return_inverse=True, return_counts=True)
        if not key.missing.any() and (sizes[subjects[response.missing]] == 1).all():
            order = np.argsort(np.where(response.values < 0, np.inf, response.values), kind="stable")
            again = np.ones(len(table), bool)
            again[order[np.unique(subjects[order], return_index=True)[1]]] = False
            return again
    return None


def _survivors(table: Table, response: Column, columns: list[Column], settings: Modelling) -> Column | None:
    for name in given_as(settings, "end"):
        if (column := table.column(name)).kind != response.kind:
            raise InputError(f"The role end needs the same kind of values as {response.name!r}, and {name!r} has not.")
        return column
    gaps = response.missing
    for column in columns if gaps.sum() >= 3 else ():
        only_there = (~column.missing[~gaps]).mean() < 0.5
        if (~column.missing[gaps]).mean() >= 0.9 and (only_there or lexicon.mentions(column.name, "last", "follow_up")):
            return column
    return None


def _ended(table: Table, response: Column) -> Column:
    name, taken = f"{response.name} (recorded)", {column.name for column in table.columns}
    while name in taken:
        name += "'"
    return Column(name, "categorical", (~response.missing).astype(np.int32), ("no", "yes"))


def dates_after(table: Table, start: Column, response: Column, settings: Modelling) -> list[str]:
    """Dates of things that happened while a row was followed."""
    dates = (c for c in candidates(table, response, settings) if c.kind == start.kind == "date" and c is not start)
    return [c.name for c in dates if _share(c.values > start.values, c) >= 1 - 2.5 * MOST_IMPOSSIBLE]


def find_entry(table: Table, response: Column, settings: Modelling) -> Guess | None:
    """The time from which each row is at risk, on the response's own clock.

    Start-stop rows show it in any language, since a row starts where the one before it stopped.
    """
    for name in given_as(settings, "start"):
        return Guess(name, "start", "flag") if table.column(name).kind == "numeric" else None
    stop = response.values[:SCANNED_ROWS]
    for position, column in enumerate(candidates(table, response, settings, dropped=True)):
        named = lexicon.mentions(column.name, "start")
        if column.kind != "numeric" or not (named or position < SCANNED_COLUMNS):
            continue
        start = column.values[:SCANNED_ROWS]
        if (
            np.mean(start < stop) < 1 - 2.5 * MOST_IMPOSSIBLE
            or np.mean(start > stop) > MOST_IMPOSSIBLE
            or (start < 0).any()
        ):
            continue
        basis: Basis | None = None
        chained = start[1:] == stop[:-1]
        if chained.sum() >= 10 and len(np.unique(stop[:-1][chained])) >= 8 and _restarts(start[1:][~chained]):
            basis = "values"
        elif (
            named and np.ptp(seen(column)) and (lexicon.mentions(response.name, "end") or _same_clock(column, response))
        ):
            basis = "name"
        if basis:
            return Guess(column.name, "start", basis)
    return None


def _restarts(starts: np.ndarray) -> bool:
    """Whether many chains begin afresh from 0, which the lagged values of a rising series do not."""
    return len(starts) >= 10 and bool(np.mean(starts == 0) > 0.8)


def _same_clock(entry: Column, time: Column) -> bool:
    """Named with one unit, and never later than the time although chance would often have it so."""
    shared = words(entry) & words(time) & (lexicon.of("span") | {"age"})
    crossed = np.mean(np.random.default_rng(0).permutation(entry.values) > time.values) > 0.05
    return bool(
        crossed and (shared or words(entry) <= lexicon.of("start", "span")) and not (entry.values > time.values).any()
    )


def subject_of(table: Table, entry: str, response: Column, settings: Modelling) -> str | None:
    """In start-stop rows, the column that stays the same from each row to the one that continues it."""
    chained = (table.column(entry).values[1:] == response.values[:-1]) & (table.column(entry).values[1:] > 0)
    if chained.sum() < 10:
        return None
    for column in sorted(
        candidates(table, response, settings, dropped=True), key=lambda c: not lexicon.names_a_key(c.name)
    ):
        same = column.values[1:] == column.values[:-1]
        if (
            column.kind != "date"
            and same[chained].mean() > 0.98
            and same[~chained].mean() < 0.5
            and len(np.unique(column.values)) >= 0.5 * (~chained).sum()
        ):
            return column.name
    return None


def _share(marked: np.ndarray, column: Column) -> float:
    """Of the rows where the column has a value."""
    return float(marked.sum() / max((~column.missing).sum(), 1))
