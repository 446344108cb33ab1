"""The response's course over time."""

from typing import Literal

from reporter.results.base import ColumnName, Interval, Level, Number, Part
from reporter.results.forecast import PeriodUnit

Counted = Literal["periods", "years", "cycles"]


class Stretch(Part):
    """The observed figure of the rows whose time is from `start` to `end`, both included."""

    start: float
    end: float
    rows: int
    observed: float


class Landmark(Stretch):
    """An end or a turn of the course, or a `plateau`: a long stretch without a steady rise or fall."""

    plateau: bool = False


class Bend(Part):
    """A rise or fall went at least twice as fast on one side of this `time`: `later`, or else earlier."""

    time: float
    later: bool


class Track(Part):
    """The course of the rows at one level. It may have levelled off, in a closing `plateau`."""

    level: Level
    stretches: tuple[Stretch, ...]
    plateau: Stretch | None = None


class Tracks(Part):
    """The course differs by the column `name`."""

    name: ColumnName
    tracks: tuple[Track, ...]


class Course(Part):
    """Times are numbers of the column `name` or, if `is_date`, days since 1970. `unit` is what a stretch is made of.

    `is_series` says that the rows are in time order, from `first` to `last`. On a regular calendar they make so many
    `series`, whose total means something if it `adds_up`. In a single one, each stretch may be a `run` of several rows.
    A time off the calendar `counts` periods, years, or whole cycles of a season that has so many `positions`.
    Where units come and go, the figures are without the effects of the columns `allowed_for`.

    The shape is described without a test of trend. The course goes from each of its `landmarks` to the next; it `moves`
    if that is by more than a negligible amount, and `leans` if it ends far from its start. A single move may `bend`,
    judged `in_logs` if it is growth. If straight it has a `slope` for each `step` of time (in years, on a calendar),
    with limits if it is a trend; beside a plateau, that of the move alone.
    A shape that is faint among the stretches has the times and figures of its `outline`.
    The course `wanders` if neighbouring periods are alike, and `varies` if they differ by far more than their rows
    would by chance.

    `trend` and `turn` are claimed only on tests that hold on random walks; the turn is at the stretch `turn_at`. A
    trend that is `exponential` has its growth in the association of this name. `season` names the association of the
    season, and `cycle` is the length of a longer regular swing.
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
    landmarks: tuple[Landmark, ...] = ()
    moves: bool = False
    in_logs: bool = False
    bend: Bend | None = None
    outline: tuple[tuple[float, float], ...] = ()
    allowed_for: tuple[str, ...] = ()
    series: int = 0
    adds_up: bool = False
    run: int = 1
    counts: Counted | None = None
    positions: int = 1
