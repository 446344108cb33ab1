"""Looking for coordinates, groups and time order in a table whose user named none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.study.identity import group_keys
from reporter.study.related import autocorrelation, space
from reporter.study.related.autocorrelation import Autocorrelation
from reporter.tables.table import Column, Table
from reporter.tables.types.dates import MONTH_NUMBERS, assemble
from reporter.tables.types.naming import tokens

MIN_PLACES = 20
MIN_MOMENTS = 12
MAX_PLACES = 50_000
MAX_TREND_PREDICTORS = 60
IN_ORDER = 0.95

# The words that tell the east-west column from the north-south one in otherwise equal names.
AXES = ((space.LONGITUDE, space.LATITUDE), (frozenset({"easting", "eastings"}), frozenset({"northing", "northings"})))
MAP_AXES = (frozenset({"x", "e", "east", "1"}), frozenset({"y", "n", "north", "2"}))
MAP_WORDS = frozenset({"utm", "coord", "coords", "coordinate", "point", "centroid", "gps", "proj"})
DATE_PARTS = (("year", "yr"), ("month", "mon", "mo", "mnth"), ("day", "dy"), ("quarter", "qtr"))
BIRTH_WORDS = frozenset({"birth", "birthdate", "birthday", "born", "dob"})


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
        east, north, spherical = space.orient(first, second)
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


def find_time(columns: Sequence[Column], y: np.ndarray) -> Candidate | None:
    """A date that orders the rows, or along which the response moves in runs even though the rows are shuffled."""
    found = []
    for column in filter(could_be_time, columns):
        rows, moment = _distinct((column,), ~column.missing)
        if len(rows) < MIN_MOMENTS:
            continue
        times = column.numbers()
        points = times[rows, None]
        means = autocorrelation.detrend(autocorrelation.means_by(moment, y)[: len(rows)], points)
        moran = autocorrelation.morans_i(means, autocorrelation.nearest_neighbours(points))
        steps = np.diff(times[~column.missing])
        forward = np.mean(steps[steps != 0] > 0)
        in_order = max(forward, 1 - forward) >= IN_ORDER
        if in_order or column.kind == "date":
            found.append(Candidate((column,), moran, bool(in_order or moran.evident)))
    return max(found, key=lambda time: (time.related, time.columns[0].kind == "date"), default=None)


def joined_date(table: Table, response: str) -> Column | None:
    """The date that a table with none holds in parts: a year with a quarter or a month, and perhaps a day."""
    if any(column.kind == "date" and could_be_time(column) for column in table.columns):
        return None
    named = {" ".join(tokens(column.name)): column for column in table.columns if column.name != response}
    year, month, day, quarter = (next((named[name] for name in names if name in named), None) for names in DATE_PARTS)
    within = month or quarter
    if not year or not within:
        return None
    used = [year, within, day] if month and day and not np.isnan(_part(day)).all() else [year, within]
    parts = np.zeros((len(table), 5), np.int64)
    parts[:, 2] = 1
    parts[:, : len(used)] = np.nan_to_num(np.column_stack([_part(column) for column in used])).clip(0, 10_000)
    parts[:, 1] = parts[:, 1] if month else 3 * parts[:, 1] - 2
    date = Column("-".join(column.name for column in used), "date", assemble(parts, True))
    taken = any(column.name == date.name for column in table.columns)
    return None if taken or date.missing.mean() > 0.1 else date


def _part(column: Column) -> np.ndarray:
    """Numbers, from levels such as 03, March or Q1 too."""
    if not column.levels:
        return column.numbers()
    digits = (level.lstrip("Qq") for level in column.levels)
    numbers = [int(text) if text.isdecimal() else MONTH_NUMBERS.get(text.lower(), np.nan) for text in digits]
    return np.array([*numbers, np.nan])[column.values]


def could_be_time(column: Column) -> bool:
    parts = tokens(column.name)
    if column.kind == "numeric":
        return parts == ["year"] and not ((column.values < 1500) | (column.values > 2200)).any()
    return column.kind == "date" and not BIRTH_WORDS.intersection(parts)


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
    named = [(c, tokens(re.sub(r"(?i)(utm|coord(?:inate)?s?)", r" \1 ", c.name))) for c in numbers]
    for east_words, north_words in AXES:
        easts, norths = (_with_word(named, wanted) for wanted in (east_words, north_words))
        matched = [(easts[rest], norths[rest]) for rest in easts if rest in norths]
        if not matched and len(easts) == len(norths) == 1:
            matched = list(zip(easts.values(), norths.values(), strict=True))
        for east, north in matched:
            yield east, north, east_words is not space.LONGITUDE or space.orient(east, north)[2]
    easts, norths = (_with_word(named, wanted) for wanted in MAP_AXES)
    for rest in (rest for rest in easts if rest in norths):
        if MAP_WORDS.intersection(rest):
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
