"""The response's course over time."""

from typing import Literal

from reporter.results.base import Interval, Level, Number, Part, Subject
from reporter.results.forecast import PeriodUnit


class Stretch(Part):
    """The observed figure of the rows whose time is from `start` to `end`, both included."""

    start: float
    end: float
    rows: int
    observed: float


class Track(Part):
    """The course of the rows at one level."""

    level: Level
    stretches: tuple[Stretch, ...]


class Tracks(Part):
    """The course differs by the column `name`."""

    name: Subject
    tracks: tuple[Track, ...]


class Course(Part):
    """Times are numbers of the column `name` or, if `is_date`, days since 1970. `unit` is what a stretch is made of.

    `is_series` says that the table follows its units through time. `trend` and `turn` are claimed only on tests that
    hold on random walks; the turn is at the stretch `turn_at`. A trend that is straight has a `slope` for each `step`
    of time (in years, on a calendar), and one that is `exponential` has its growth in the association of this name.
    The rows run from `first` to `last`. A course `wanders` if neighbouring stretches are alike. It `leans` if a line
    through them plainly slopes, which on a random walk it often does too.
    `varies` says that the stretches differ by far more than their rows would by chance.
    `season` names the association of the season, and `cycle` is the length of a longer regular swing.
    """

    name: str
    is_date: bool
    unit: PeriodUnit
    is_series: bool
    stretches: tuple[Stretch, ...]
    first: float
    last: float
    wanders: bool = False
    leans: Literal["up", "down"] | None = None
    varies: bool = False
    trend: Literal["up", "down"] | None = None
    turn: Literal["peak", "trough"] | None = None
    turn_at: int | None = None
    exponential: bool = False
    slope: Interval | None = None
    step: Number = None
    season: str | None = None
    cycle: Number = None
    by: Tracks | None = None
