"""What differs between groups of rows, by how much, and how surely."""

from typing import Literal

from reporter.results.base import Interval, Number, Part
from reporter.results.cells import Cells
from reporter.results.drivers import Direction, Shape

# What `observed` is: a mean; the share of an event, the upper categories, detected values or trials; or a rate.
Measure = Literal["mean", "share", "upper_share", "detected", "trials", "rate", "event_rate"]
RatioOf = Literal["odds", "rates", "means", "hazards"]
# The like-for-like gap against the observed one.
Gap = Literal["same", "smaller", "larger", "gone", "reversed"]


class Group(Part):
    """The rows at `level`, or else those with start <= x < stop, where None is an open end.

    `value` is set when the band holds one value only, and `label` when that value is a month's number.
    `total` is the sum of frequency weights. `median` is given for a skewed response or a duration, and `event_free` is
    the share without the event at the `milestone`. `adjusted` is what `observed` would be if the group were like all
    rows in the other columns.
    """

    level: str | None = None
    start: Number = None
    stop: Number = None
    value: Number = None
    label: str | None = None
    rows: int
    total: Number = None
    observed: Number
    median: Number = None
    event_free: Number = None
    adjusted: Interval | None = None


class Slope(Part):
    """The change in a plain quantity over `step` of a number whose pattern is straight."""

    step: float
    observed: Interval
    adjusted: Interval


class Association(Part):
    """Two groups, A and B, by `name`: a column, a calendar part of `column`, or "location" for coordinates.

    `difference` is B less A and `ratio` B over A, like for like; `relative` is the difference as a share of A,
    and `told` says which of the three reads best.
    `unadjusted` is the observed gap, which `gap` holds the difference against. `explained_by` accounts for most of
    their distance, and is also `reversed_by` if it turns the gap round. `mediators` are allowed for, yet may be results
    of this column. `profile` has every group, or the highest and lowest of `levels` in all.

    The columns in `together` move so closely with this one that it speaks for them; a column that is spoken for names
    its speaker in `through`. `nested` says that one is a function of the other. `shared` marks the lead of columns that
    clearly matter together, though none does alone. `disputed` says that the flexible models go the other way.
    `units` counts the independent units where they are not the rows, and `unit_columns` identify them.
    """

    name: str
    column: str
    form: Literal["levels", "ordered", "bands", "flag", "months", "dates", "location"]
    clear: bool
    groups: tuple[Group, Group]
    difference: Interval | None = None
    ratio: Interval | None = None
    relative: Interval | None = None
    told: Literal["difference", "percent", "ratio"] = "difference"
    reversed_by: str | None = None
    unadjusted: Interval | None = None
    gap: Gap = "same"
    explained_by: str | None = None
    mediators: tuple[str, ...] = ()
    p_value: Number = None
    direction: Direction = "mixed"
    shape: Shape = "levels"
    slope: Slope | None = None
    response_class: str | None = None
    profile: tuple[Group, ...] = ()
    levels: int = 2
    together: tuple[str, ...] = ()
    through: str | None = None
    nested: bool = False
    shared: bool = False
    disputed: bool = False
    units: int | None = None
    unit_columns: tuple[str, ...] = ()


class Modification(Part):
    """The gap by `name` depends on `modifier`. `cells[i][j]` is `groups[j]` within `within[i]`, or None if too small.

    The observed gap between the first and last of `groups` is at its lowest and highest in the two rows `extremes`.
    """

    name: str
    modifier: str
    p_value: float
    groups: tuple[Group, ...]
    within: tuple[Group, ...]
    cells: tuple[tuple[Group | None, ...], ...]
    extremes: tuple[int, int]


class Balance(Part):
    """Another column in the two groups of the focus: its mean, or the share of rows at `level`."""

    name: str
    level: str | None = None
    values: tuple[Number, Number]


class Focus(Part):
    """The one column that the report is about. `without_mediators` allows only for the other columns."""

    name: str
    balance: tuple[Balance, ...] = ()
    without_mediators: Association | None = None


class Overall(Part):
    """The regression behind the associations, on `rows` rows, with `tested` columns or sets of columns.

    `lead` is told first, and `named` lists the findings in order. `unsettled` are worth telling though not clear, and
    `explained_away` have a plain observed gap that is not clearly their own. `predictive` are drivers that add to
    prediction without a clear association. `cut` is the lowest of the upper categories, and rates read best
    `per` units. Without a regression `adjusted` is false; `alone` says that it had no other column to allow for.
    """

    verdict: Literal["clear", "shared", "none"]
    rows: int
    tested: int
    adjusted: bool
    alone: bool = False
    measure: Measure
    ratio_of: RatioOf | None = None
    per: float = 1
    milestone: Number = None
    cut: str | None = None
    lead: str | None = None
    named: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    explained_away: tuple[str, ...] = ()
    predictive: tuple[str, ...] = ()
    unit_labels: tuple[str, ...] = ()
    interactions: tuple[Modification, ...] = ()
    focus: Focus | None = None
    map: Cells | None = None

    @property
    def is_share(self) -> bool:
        return self.measure in ("share", "upper_share", "detected", "trials")
