"""What differs between groups of rows, by how much, and how surely."""

from typing import Any, Literal

from pydantic import model_validator

from reporter.results.base import ColumnName, Interval, Level, LevelMention, Number, Part
from reporter.results.cells import Cells
from reporter.results.drivers import Direction, Shape
from reporter.results.forecast import PeriodUnit

# What `observed` is: a mean; the share of an event, the upper categories, detected values or trials; or a rate.
Measure = Literal["mean", "share", "upper_share", "detected", "trials", "rate", "event_rate"]
RatioOf = Literal["odds", "rates", "means", "hazards"]
# The like-for-like gap against the observed one.
Gap = Literal["same", "smaller", "larger", "gone", "reversed"]
Form = Literal["levels", "ordered", "bands", "flag", "months", "dates", "location"]
Evidence = Literal["clear", "possible", "none"]
# What the two tests, alone and like for like, say together. docs/methods/findings.md has the table.
Holding = Literal[
    "alone", "all", "most", "part", "some", "entangled", "unsure", "explained", "shadowed", "reversed", "hidden",
    "reordered",
    "negligible", "unclear", "companion", "derived", "sister", "between_units", "trending",
]  # fmt: skip


class Group(Part):
    """The rows at `level`, or else those with start <= x < stop, where None is an open end.

    `value` is set when the band holds one value only, and `label` when that value is a month's number. `last` is
    `stop` less 1, in a column of whole numbers.
    A group with a `side` is instead the rows below, at or above what is usual for their unit or time.
    `total` is the sum of frequency weights, and `lower` and `upper` are the limits of `observed`. `median` is given for
    a duration or a very skewed amount, and `event_free` is the share without the event at the `milestone`. `adjusted`
    is what `observed` would be if the group were like all rows in the other columns.
    """

    level: Level | None = None
    start: Number = None
    stop: Number = None
    value: Number = None
    last: Number = None
    label: str | None = None
    side: Literal["below", "usual", "above"] | None = None
    rows: int
    total: Number = None
    observed: Number
    lower: Number = None
    upper: Number = None
    median: Number = None
    event_free: Number = None
    adjusted: Interval | None = None


class Slope(Part):
    """The change in a plain quantity over `step` of a number whose pattern is straight."""

    step: float
    observed: Interval
    adjusted: Interval


class Within(Part):
    """The comparison that was tested, where the raw one would mislead: within each `unit`, or else against the trend.

    `groups` are A and B, and `profile` all the groups, with the differences between units or times taken out.
    """

    unit: str | None
    groups: tuple[Group, Group]
    profile: tuple[Group, ...]


class Steps(Part):
    """A series' average `changes` from one period to the next, where a number fell and where it rose.

    If the number does not go `either_way`, they are where its change was below and above the median. They are shares if
    `relative`. A period is one `unit` long.
    """

    changes: tuple[float, float]
    either_way: bool
    relative: bool
    unit: PeriodUnit = "step"


class Modification(Part):
    """The groups of `name` within those of `modifier`: `cells[i][j]` is `groups[j]` in `within[i]`, None if too small.

    The observed gap between the first and last of `groups` is at its lowest and highest in the two rows `extremes`.
    `decisive` says that it changes sign between them, or all but goes. Like for like, `difference` is that gap in the
    second of those rows less that in the first, on the modelled scale if the response is transformed, and `ratio` the
    same as a ratio of ratios. An association's `strata` have neither: they only show its own gap.
    """

    name: ColumnName
    modifier: ColumnName
    p_value: float
    groups: tuple[Group, ...]
    within: tuple[Group, ...]
    cells: tuple[tuple[Group | None, ...], ...]
    extremes: tuple[int, int]
    decisive: bool = False
    difference: Interval | None = None
    ratio: Interval | None = None


class ClassGap(Part):
    """Another class of the response, whose share in groups A and B differs the other way."""

    response_class: LevelMention
    shares: tuple[float, float]


class Agreement(Part):
    """The share of rows in which a column with the response's own classes has the same one, and that by chance."""

    observed: float
    expected: float


class Association(Part):
    """Two groups, A and B, by `name`: a column, a calendar part of `column`, or "location" for coordinates.

    `is_flag` says that its two values mean no and yes.

    `evidence` is the verdict, from the tests alone (`p_alone`) and like for like (`p_value`), and `holds` says how the
    two compare. `share` is that of the response's variation which the column accounts for alone, and
    `own_share` what it adds to the covariates, or to the one column that explains its gap away.

    `difference` is B less A and `ratio` B over A, like for like; `relative` is the difference as a share of A,
    and `told` says which of the three reads best. `unadjusted` is the observed gap, which `gap` holds the difference
    against. `explained_by` accounts for most of their distance, and is also `reversed_by` if it turns the gap round;
    `strata` then has the groups within that column. `mediators` are allowed for, yet may be results of this column.
    `profile` has every group, or the highest and lowest of `levels` in all.

    A number that is straight has a `slope`. One that is straight in logs has an `elasticity`, like for like, and an
    `observed_elasticity` if that is the better way to tell it. `growth` is a time's share a year. Of classes in no
    order, `by_class` has a number's own mean in each.

    `companions` re-express this column, and each names it in `through`; `nested` says that one is a function of the
    other. `together` adds any column that it cannot be told from, in which case it is `shared`. `units` counts the
    independent units where they are not the rows, and `unit_columns` identify them. `disputed` is set only in results
    of release 0.2.
    """

    name: ColumnName
    column: str
    form: Form
    is_flag: bool = False
    clear: bool
    evidence: Evidence = "none"
    holds: Holding = "unclear"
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
    p_alone: Number = None
    share: Number = None
    own_share: Number = None
    direction: Direction = "mixed"
    shape: Shape = "levels"
    slope: Slope | None = None
    elasticity: Interval | None = None
    observed_elasticity: Interval | None = None
    growth: Interval | None = None
    response_class: str | None = None
    opposite: ClassGap | None = None
    agreement: Agreement | None = None
    by_class: tuple[Group, ...] = ()
    profile: tuple[Group, ...] = ()
    levels: int = 2
    within: Within | None = None
    steps: Steps | None = None
    strata: Modification | None = None
    companions: tuple[str, ...] = ()
    together: tuple[str, ...] = ()
    through: str | None = None
    nested: bool = False
    shared: bool = False
    disputed: bool = False
    units: int | None = None
    unit_columns: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_verdicts(cls, stored: Any) -> Any:
        """Release 0.2 stored the like-for-like test only."""
        if not isinstance(stored, dict) or "evidence" in stored:
            return stored
        gap, clear = stored.get("gap", "same"), stored.get("clear")
        if clear:
            holds = "alone" if stored.get("disputed") else {"reversed": gap, "smaller": "part"}.get(gap, "some")
        elif stored.get("through"):
            holds = "companion"
        else:
            holds = "unsure" if stored.get("shared") else "explained" if gap == "gone" else "unclear"
        return {"evidence": "clear" if clear else "none", "holds": holds} | stored


class Balance(Part):
    """Another column in the two groups of the focus: its mean, or the share of rows at `level`."""

    name: ColumnName
    level: Level | None = None
    values: tuple[Number, Number]


class Focus(Part):
    """The one column that the report is about: `asked` for, or else a treatment.

    `without_mediators` allows only for the columns that cannot be its results, and is the answer if it `is_mediated`:
    the others were measured after it. Its two groups may be `cut_from` a number, at a threshold.
    """

    name: str
    asked: bool = True
    balance: tuple[Balance, ...] = ()
    without_mediators: Association | None = None
    is_mediated: bool = False
    cut_from: str | None = None


class Pile(Part):
    """The `share` of rows at exactly the lowest or highest `value`."""

    value: float
    share: float


class Pair(Part):
    """The `means` of the number `name` and of the response, which share a scale, and the response less that number."""

    name: ColumnName
    means: tuple[float, float]
    difference: Interval


class Clustering(Part):
    """The `share` of the response's variation that lies between the `units` of the column `name`."""

    name: str
    units: int
    share: float


class Logarithm(Part):
    """The response is the logarithm to this `base` of the column `of`."""

    of: str
    base: float


class Overall(Part):
    """The regression behind the associations, on `rows` rows, with `tested` columns or sets of columns.

    `named` lists the findings in order, and `featured` the columns that page 1 tells in full, from the `lead` on.
    `dominant` says that the lead far outweighs the next. `unsettled` are worth telling though not clear, and
    `explained_away` have a clear observed gap that is not their own. `predictive` add to prediction without a clear
    association. A gap within `margin` is negligible. `everyone` is the group of all rows, of which a `pile` lies at one
    end of the range. `cut` is the lowest of the upper categories, and rates read best `per` units. `nouns` says what
    one and several of a column's units are called. Without a regression `adjusted` is false; `alone` says that it had
    no other column to allow for. `sisters` go with the response, but seem to be results too. `is_serial` says
    that the rows seem to be in time order, though no column tells the time.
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
    featured: tuple[str, ...] | None = None
    dominant: bool = False
    everyone: Group | None = None
    median: Number = None
    margin: Number = None
    pile: Pile | None = None
    logarithm: Logarithm | None = None
    pair: Pair | None = None
    clustering: Clustering | None = None
    unsettled: tuple[str, ...] = ()
    explained_away: tuple[str, ...] = ()
    predictive: tuple[str, ...] = ()
    sisters: tuple[str, ...] = ()
    is_serial: bool = False
    unit_labels: tuple[str, ...] = ()
    nouns: dict[str, tuple[str, str]] = {}
    interactions: tuple[Modification, ...] = ()
    focus: Focus | None = None
    map: Cells | None = None

    @property
    def is_share(self) -> bool:
        return self.measure in ("share", "upper_share", "detected", "trials")
