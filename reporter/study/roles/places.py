"""Coordinates, and whether near rows are alike in place or in time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.errors import InputError
from reporter.study.identity import group_keys
from reporter.study.related import autocorrelation, space
from reporter.study.related.autocorrelation import Autocorrelation
from reporter.study.related.units import UnitColumn
from reporter.study.roles import clock
from reporter.study.roles.traits import is_year
from reporter.study.series import find_calendar
from reporter.tables.table import Column
from reporter.tables.types import lexicon

MIN_PLACES = 20
MIN_MOMENTS = 12
MAX_PLACES = 50_000
MAX_TREND_PREDICTORS = 60

# What tells the east-west column from the north-south one in otherwise equal names.
AXES = (("longitude", "latitude"), ("easting", "northing"))


@dataclass(frozen=True, eq=False)
class Candidate:
    """Columns that could order or place the rows, and whether the table bears that out."""

    columns: tuple[Column, ...]
    moran: Autocorrelation
    related: bool
    spherical: bool = False


def find_coordinates(columns: Sequence[Column], predictors: Sequence[Column], y: np.ndarray) -> Candidate | None:
    """The first pair of coordinates by which near rows are alike, else the first pair.

    Rows count as related unless all their autocorrelation is a smooth trend that the other predictors carry, as when a
    response follows temperature and temperature follows latitude.
    """
    found = []
    for first, second, plainly_named in _coordinate_pairs([column for column in columns if column.kind == "numeric"]):
        east, north, spherical = orient(first, second)
        placed = space.placed(east.values, north.values, spherical)
        rows, place = _distinct((east, north), placed)
        if len(rows) < MIN_PLACES:
            continue
        points = space.to_points(east.values[rows], north.values[rows], spherical)
        means = autocorrelation.means_by(place, y)[: len(rows)]
        neighbours = autocorrelation.nearest_neighbours(points)
        moran = autocorrelation.morans_i(autocorrelation.detrend(means, points), neighbours)
        if plainly_named and not moran.evident:
            others = [column for column in predictors if column not in (east, north)]
            left = autocorrelation.morans_i(autocorrelation.residuals(means, _design(others, rows)), neighbours)
            moran = left if left.evident else moran
        if plainly_named or moran.evident:
            found.append(Candidate((east, north), moran, moran.evident, spherical))
    return max(found, key=lambda pair: pair.related, default=None)


def find_time(times: Sequence[Column], y: np.ndarray, insist: bool, units: Sequence[UnitColumn]) -> Candidate | None:
    """Of the columns with the role time, one that orders the rows or along which the response moves in runs.

    The occasions of repeated measurements count only if the user `insist`s. A panel of `units` is in time order,
    however its rows are sorted.
    """
    found = []
    for column in times:
        series = clock.is_series(column) or clock.is_panel(column, units)
        if not (insist or series or column.kind == "date" or is_year(column) or clock.in_order(column)):
            continue
        rows, moment = _distinct((column,), ~column.missing)
        if len(rows) < MIN_MOMENTS:
            continue
        points = column.numbers()[rows, None]
        means = autocorrelation.detrend(autocorrelation.means_by(moment, y)[: len(rows)], points)
        moran = autocorrelation.morans_i(means, autocorrelation.nearest_neighbours(points))
        # Numbers that are no calendar's, such as the minutes of one crash test, are what was varied.
        dated = column.kind == "date" or is_year(column) or find_calendar(column) is not None
        if (dated and (clock.in_order(column) or (series and column.kind != "date"))) or insist:
            found.append(Candidate((column,), moran, True))
        elif column.kind == "date":
            found.append(Candidate((column,), moran, moran.evident))
    return max(found, key=lambda time: time.related, default=None)


def orient(first: Column, second: Column) -> tuple[Column, Column, bool]:
    """The two coordinates with the east-west one first, and whether they are degrees on a sphere.

    That goes by their names, since small plane coordinates look just like degrees.
    """
    for column in (first, second):
        if column.kind != "numeric":
            raise InputError(f"--coords: {column.name!r} does not hold numbers. Give decimal degrees or map units.")
    if lexicon.mentions(first.name, "latitude") or lexicon.mentions(second.name, "longitude"):
        first, second = second, first
    named = bool(lexicon.mentions(first.name, "longitude") or lexicon.mentions(second.name, "latitude"))
    on_globe, present = (space.placed(first.values, second.values, spherical).sum() for spherical in (True, False))
    return first, second, named and bool(on_globe > 0.9 * present)


def _distinct(columns: Sequence[Column], known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row for each of up to MAX_PLACES distinct values, and each row's position among them; others come last."""
    _, first, position = np.unique(group_keys(columns)[known], return_index=True, return_inverse=True)
    rows = np.flatnonzero(known)[first[:MAX_PLACES]]
    labels = np.full(len(known), len(rows))
    labels[known] = np.minimum(position, len(rows))
    return rows, labels


def _design(predictors: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Scores of the first predictors, few enough that a fit on them cannot explain the response by chance."""
    usable = [column for column in predictors if column.kind != "text"][:MAX_TREND_PREDICTORS]
    design = np.column_stack(
        [np.ones(len(rows)), *(autocorrelation.rank_scores(column.take(rows)) for column in usable)]
    )
    return design[:, : len(rows) // 5]


def _coordinate_pairs(numbers: Sequence[Column]) -> Iterator[tuple[Column, Column, bool]]:
    """Pairs named like coordinates, and whether the names can mean nothing else."""
    named = [(c, list(lexicon.terms(re.sub(r"(?i)(utm|coord(?:inate)?s?)", r" \1 ", c.name)))) for c in numbers]
    for east_words, north_words in AXES:
        easts, norths = (_with_word(named, lexicon.of(wanted)) for wanted in (east_words, north_words))
        matched = [(easts[rest], norths[rest]) for rest in easts if rest in norths]
        if not matched and len(easts) == len(norths) == 1:
            matched = list(zip(easts.values(), norths.values(), strict=True))
        for east, north in matched:
            yield east, north, east_words != "longitude" or orient(east, north)[2]
    easts, norths = (_with_word(named, lexicon.of(wanted)) for wanted in ("across", "up"))
    for rest in (rest for rest in easts if rest in norths):
        if lexicon.of("map").intersection(rest):
            yield easts[rest], norths[rest], True
        elif not rest and easts[rest].name.casefold() == "x" and _spans_a_map(easts[rest], norths[rest], named):
            yield easts[rest], norths[rest], False


def _with_word(named: Sequence[tuple[Column, list[str]]], wanted: frozenset[str]) -> dict[tuple[str, ...], Column]:
    """The columns whose names hold one of the words, by the rest of the name."""
    return {
        tuple(word for word in parts if word not in wanted): column
        for column, parts in reversed(named)
        if wanted.intersection(parts)
    }


def _spans_a_map(x: Column, y: Column, named: Sequence[tuple[Column, list[str]]]) -> bool:
    """Columns called just x and y are as often two sizes of an object, or the first two of x, y and z."""
    both = ~(x.missing | y.missing)
    if both.sum() < MIN_PLACES or not np.ptp(x.values[both]) or not np.ptp(y.values[both]):
        return False
    if min(np.abs(x.values[both]).min(), np.abs(y.values[both]).min()) > 10_000:
        return True
    return abs(np.corrcoef(x.values[both], y.values[both])[0, 1]) < 0.8 and all(parts != ["z"] for _, parts in named)
