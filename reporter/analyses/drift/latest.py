"""Which figures of a study are watched from one report to the next, in which periods and by which columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reporter.analyses.drift.arrivals import Arrival, Stretches, by_period
from reporter.analyses.drift.moves import MOST_PAST, Watch, describe_latest, find_moves
from reporter.analyses.drift.successive import moves_between
from reporter.results.changes import Changes, Latest, Move, ProfilePeriod
from reporter.results.result import Result
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.roles import is_private
from reporter.study.study import Study
from reporter.tables.table import Column, Table

MOST_LEVELS, MOST_FACTORS, MOST_NUMBERS, MOST_CLASSES = 200, 12, 20, 6
# A total that falls below this share of the expected one, in one period and across the board, may be a part of it.
UNFINISHED = 0.75


class Moved(NamedTuple):
    """The fields of `Changes` on the newest period."""

    moved: tuple[Move, ...] = ()
    ended: tuple[Move, ...] = ()
    past: tuple[Move, ...] = ()
    latest: Latest | None = None
    unfinished: ProfilePeriod | None = None
    period_unit: str | None = None


def still(last: Changes) -> Moved:
    """For the same data again: what the last report said, no longer as news."""
    moved = tuple(move.model_copy(update={"status": "lasting"}) for move in last.moved)
    return Moved(
        moved, (), (*last.past, *last.ended), last.latest if moved else None, last.unfinished, last.period_unit
    )


def examine_replacement(before: Result, after: Result, last: Changes | None) -> Moved:
    """For a table that holds none of the last report's rows."""
    found, latest = moves_between(before, after, last.moved if last else ())
    ended = tuple(move for move in found if move.status == "ended")
    return Moved(moved=tuple(move for move in found if move not in ended), ended=ended, latest=latest)


def examine_latest(study: Study, result: Result, table: Table, arrival: Arrival, last: Changes | None) -> Moved:
    """`table` is as read. `last` is what the last report said, whose moves are followed."""
    periods = arrival.stretches
    if arrival.clock:
        periods = by_period(arrival.clock, arrival.since, last.period_unit if last else None)
    if periods is None or periods.count < 2:
        return Moved()
    periods = replace(periods, of_row=periods.of_row[table.row_numbers.searchsorted(study.table.row_numbers)])
    known, past = (last.moved, (*last.past, *last.ended)[-MOST_PAST:]) if last else ((), ())
    found = [(move, watch) for watch in _watches(study, result, periods) for move in find_moves(watch, known, past)]
    found.sort(key=lambda pair: (pair[0].status == "ended", pair[0].status == "lasting", _is_fall_of_class(pair[0])))
    # One class gains what the others lose, so a new move is told of the first class only.
    found = [(move, watch) for move, watch in found if move.status != "started" or watch is found[0][1]]
    moved = tuple(move for move, _ in found if move.status != "ended")
    newest = periods.count - 1
    short = study.series and study.roles.is_flow(study.response.name) and any(_is_short(*pair) for pair in found)
    return Moved(
        moved=moved,
        ended=tuple(move for move, _ in found if move.status == "ended"),
        past=past,
        latest=describe_latest(found[0][1], found[0][0]) if found else None,
        unfinished=periods.period(newest, newest) if periods.unfinished or short else None,
        period_unit=periods.unit,
    )


def _is_fall_of_class(move: Move) -> bool:
    return move.response_class is not None and move.direction == "down"


def _is_short(move: Move, watch: Watch) -> bool:
    now = watch.y[watch.periods.of_row == watch.count - 1].mean()
    return move.column is None and move.periods == 1 and move.status != "ended" and now < UNFINISHED * move.before


def _watches(study: Study, result: Result, periods: Stretches) -> Iterator[Watch]:
    """A duration is not watched, since its newest rows have not yet had the time."""
    sample, overall = study.sample, result.explanatory
    if sample.censored is not None:
        return
    figures: dict[str | None, np.ndarray] = {None: study.observed}
    if overall and overall.cut in sample.classes:
        figures = {None: sample.y >= sample.classes.index(overall.cut)}
    elif len(sample.classes) > 2:
        commonest = np.argsort(-np.bincount(sample.y.astype(np.intp)), kind="stable")[:MOST_CLASSES]
        figures = {sample.classes[code]: sample.y == code for code in commonest}
    weights = np.ones(len(sample)) if sample.row_weights is None else sample.row_weights
    factors, numbers = _columns(study, result, periods)
    for name, y in figures.items():
        yield Watch(
            y.astype(float),
            weights,
            periods,
            factors,
            numbers,
            sample.min_count,
            name,
            len(figures),
            study.series is not None,
        )


def _columns(study: Study, result: Result, periods: Stretches) -> tuple[list[Column], list[Column]]:
    """A panel's keys, then the findings' columns, then the rest. What only says when, or names people, is left out."""
    used = [variable.column for variable in study.sample.variables]
    keys = study.series.keys if study.series else ()
    names = dict.fromkeys([*keys, *(driver.name for driver in result.drivers if driver.name in used), *used])
    factors: list[Column] = []
    numbers: list[Column] = []
    for column in map(study.table.column, names):
        role = study.roles.of(column.name).role
        if role in ("time", "person") or study.roles.is_cyclic(column.name) or column.name == periods.name:
            continue
        if column.kind == "numeric":
            numbers.append(column)
        elif (
            column.levels
            and not is_private(column)
            and sum(len(own.levels) for own in (column, *factors)) <= MOST_LEVELS
        ):
            pooled = column.values == (*column.levels, OTHER_LEVEL).index(OTHER_LEVEL)
            factors.append(replace(column, values=np.where(pooled, -1, column.values)))
    return factors[:MOST_FACTORS], numbers[:MOST_NUMBERS]
