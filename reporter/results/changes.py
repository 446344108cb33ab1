"""What changed since the last report."""

from datetime import datetime
from typing import Literal

from reporter.results.base import ColumnName, Interval, Level, LevelMention, Number, Part
from reporter.results.drivers import Direction


class ColumnProfile(Part):
    """One column as read. `counts` has the rows at or below each of `cuts`, or else the rows at each of `levels`.

    `design_effect` is how many rows are worth one independent row. `all_levels` is false when there are too many to
    list. Levels that are too rare to show are never listed.
    """

    name: ColumnName
    missing: int
    cuts: tuple[float, ...] = ()
    levels: tuple[Level, ...] = ()
    counts: tuple[int, ...] = ()
    all_levels: bool = True
    mean: Number = None
    sd: Number = None
    design_effect: float = 1


class ProfileTimeline(Part):
    """The column by which rows arrive. `rows` lie before the first cut, between each two, and from the last on."""

    name: str
    cuts: tuple[float, ...]
    rows: tuple[int, ...]


class Profile(Part):
    """What a later run needs in order to tell whether the data has shifted.

    `sums` add up signs that the rows' hashes give, and show how many of these rows a later table still holds.
    `repeated` counts the rows that equal an earlier one.
    """

    rows: int
    columns: tuple[ColumnProfile, ...]
    sums: tuple[int, ...] = ()
    timeline: ProfileTimeline | None = None
    repeated: int | None = None


class ProfilePeriod(Part):
    """From `start` to `end`, in days since 1970 if `is_date`. With a `unit`, each stands for its whole period."""

    start: float
    end: float
    unit: str | None = None
    is_date: bool = True


class Fault(Part):
    """A sign that the export is broken, in the whole table or `in_new_rows`, and in `period` if rows have a time.

    `ratio` is the size found over the size expected, and `power` the power of ten that it is near; for a column that
    is emptied or zeroed it is the share of rows. `old` and `new` are names of a column or level. Only results of
    earlier releases hold the kinds `incomplete` and `jump`.
    """

    kind: Literal[
        "cut_short", "rows_lost", "shrinking", "broken_row", "repeated", "period_missing", "few_rows", "incomplete",
        "units", "jump", "emptied", "zeroed", "copied", "column_lost", "retyped", "column_renamed", "level_renamed",
        "level_lost", "signs",
    ]  # fmt: skip
    columns: tuple[ColumnName, ...] = ()
    period: ProfilePeriod | None = None
    in_new_rows: bool = False
    rows: int | None = None
    expected: int | None = None
    ratio: Number = None
    power: int | None = None
    old: LevelMention | None = None
    new: LevelMention | None = None


class Mix(Part):
    """A level's share of the rows, before a move and now."""

    column: ColumnName
    level: Level
    before: float
    now: float


class Move(Part):
    """The response in the newest period, for one level or for all rows, and what was expected `before` it moved.

    That is the earlier average if `steady`, and otherwise allows for trend and season. `now` is None for too few rows.
    The move began at the time `since`, `periods` ago, and one that has ended was over by `until`. `announced` is its
    size, on the scale that it is tested on, when it was last news. `mix` is given if that accounts for most of it.
    A move `of_rest` is that of all rows but the levels that are named.
    """

    column: ColumnName | None
    level: Level | None
    before: float
    now: Number
    direction: Literal["up", "down"]
    since: float
    periods: int = 1
    status: Literal["started", "grown", "lasting", "ended"] = "started"
    steady: bool = True
    creeping: bool = False
    until: Number = None
    announced: Number = None
    response_class: str | None = None
    mix: Mix | None = None
    of_rest: bool = False


class MoveTrack(Part):
    """The response in each period, for one level or for all rows."""

    column: ColumnName | None
    level: Level | None
    values: tuple[Number, ...]


class Latest(Part):
    """What surrounds the leading move. Periods start at `times` of the column `clock`, and the last one ends at `end`.

    Without a clock they are runs of rows. `now` is the response of all rows in the newest period, and `before` in the
    `earlier` periods before the move. `account` says how much of that difference the leading level accounts for.
    A table that replaces the last is only compared with that, as observed: it is not `adjusted` for the mix.
    """

    clock: str | None
    unit: str | None
    is_date: bool
    times: tuple[float, ...]
    end: float
    earlier: int
    before: Number
    now: Number
    account: Literal["all", "most"] | None = None
    tracks: tuple[MoveTrack, ...] = ()
    adjusted: bool = True


class Shift(Part):
    """A column whose values moved by more than chance and by enough to matter.

    `before` and `after` are its mean, its standard deviation, or a share of rows: those at or below `cut`, those at
    `level`, or those that are missing.
    """

    name: ColumnName
    measure: Literal["mean", "spread", "cut", "level", "missing"]
    before: float
    after: float
    cut: Number = None
    level: Level | None = None
    distance: float


class LevelChange(Part):
    """Levels that appeared or disappeared, from the commonest. `count` includes any that are not listed."""

    name: ColumnName
    change: Literal["new", "gone"]
    levels: tuple[Level, ...]
    count: int
    rows: int
    material: bool


class ColumnChange(Part):
    name: str
    change: Literal["added", "removed", "retyped", "now_used", "now_left_out"]
    material: bool


class AccuracyChange(Part):
    """The error that page 1 quotes or, from schema 1, the cross-validated one. `change` is the rise over `before`.

    `unmoved` says that it is too small to quote, and `unsure` that it is large but within chance.
    """

    before: Interval
    after: Interval
    change: Number
    verdict: Literal["better", "worse", "same", "unsure"]
    unmoved: bool = False
    measure: Literal["headline", "cv"] = "headline"


class ModelChange(Part):
    """Not `material` when the two models cannot be told apart."""

    before: str
    after: str
    material: bool


class DriverChange(Part):
    """Shares are permutation importance, or None where it was not measured."""

    name: str
    change: Literal["entered", "left", "reversed"]
    direction_before: Direction | None = None
    direction_after: Direction | None = None
    share_before: Number = None
    share_after: Number = None
    material: bool


class TrendPoint(Part):
    """One run: the cross-validated error of its best model and of its baseline."""

    created: datetime
    rows: int
    model: str
    error: Interval
    baseline_error: Number


class Changes(Part):
    """This run against the previous one, and the trend over the runs that can be compared, ending with this one.

    `new_rows` estimates how many rows were not in the earlier table, and `rows_replaced` says that they are many, and
    more than the table grew by. `shifted` counts shifts, listed or not.
    `rows_peak` is the most rows that the table has held of late, against which `rows_lost` is judged.
    `accuracy` is None when the response is no longer modelled in the same way. `settings` has the flags that differ.
    `moved` has the moves that last, `ended` those that have just ended, and `past` earlier ones, by periods of
    `period_unit`. `unfinished` is the newest period, if it may not be complete.
    """

    previous: datetime
    material: bool
    same_data: bool
    rows_before: int
    rows_after: int
    rows_peak: int | None = None
    rows_lost: bool = False
    faults: tuple[Fault, ...] = ()
    new_rows: int | None = None
    rows_replaced: bool = False
    columns: tuple[ColumnChange, ...] = ()
    compared: int = 0
    shifted: int = 0
    shifts: tuple[Shift, ...] = ()
    levels: tuple[LevelChange, ...] = ()
    accuracy: AccuracyChange | None = None
    model: ModelChange | None = None
    drivers: tuple[DriverChange, ...] = ()
    settings: tuple[str, ...] = ()
    trend: tuple[TrendPoint, ...] = ()
    moved: tuple[Move, ...] = ()
    ended: tuple[Move, ...] = ()
    past: tuple[Move, ...] = ()
    latest: Latest | None = None
    unfinished: ProfilePeriod | None = None
    period_unit: str | None = None
