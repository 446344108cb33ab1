"""What an experiment or a change did."""

from typing import Literal

from reporter.results.associations import Balance, Form, Group
from reporter.results.base import ColumnName, Interval, LevelMention, Number, Part
from reporter.results.course import Stretch
from reporter.results.forecast import PeriodUnit


class Effect(Part):
    """The response at `level` of the column `name`, less that at `against`. A change known by its date has neither.

    `difference` is in the response's units, and `relative` is the same as a share. Among several arms the limits hold
    for all at once, by Dunnett's method. An effect is `clear` exactly when its limits leave out zero.
    """

    name: ColumnName
    level: LevelMention | None = None
    against: LevelMention | None = None
    design: Literal["experiment", "controlled_change", "interrupted_series"]
    difference: Interval
    relative: Interval | None = None
    clear: bool


class Shortfall(Part):
    """All of an arm's missing rows are at this level of the column `name`."""

    name: ColumnName
    level: LevelMention


class SegmentEffect(Part):
    group: Group
    difference: Interval


class Heterogeneity(Part):
    """The effect of the leading arm in each group of the column `name`, by which a test shows it to differ."""

    name: ColumnName
    form: Form
    p_value: float
    segments: tuple[SegmentEffect, ...]


class Experiment(Part):
    """`arms` start with the control, and the result's effects are those of the others, in order.

    `lead` and `short` are positions in `arms`: of the one to tell first, and of one with fewer rows than any round
    split would give it. `assigned` counts what was assigned to each arm: rows, or the units of the column `unit`.
    The effects allow for `covariates`, and are compared within `blocks`. `as_observed` says that this hardly moved
    the lead. `tested` are the columns by which the effect might have differed, and `factors` are crossed with the arms.
    If no arm clearly differs from the control, `between` is the clearest gap between two others: the lead, less the
    arm at `rival`. The rows from before the treatment, which the column `baseline` marks, are in no arm;
    `from_baseline` says that the effects allow for each unit's figure in them. Where allowing for the covariates
    moved the lead, `imbalance` has the means, in the rival and the lead, of the one that did most of that.
    """

    name: ColumnName
    form: Form
    declared: bool
    arms: tuple[Group, ...]
    assigned: tuple[int, ...]
    unit: str | None = None
    lead: int
    short: int | None = None
    shortfall: Shortfall | None = None
    covariates: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    as_observed: bool = True
    tested: tuple[str, ...] = ()
    heterogeneity: Heterogeneity | None = None
    factors: tuple[str, ...] = ()
    between: Effect | None = None
    rival: int = 0
    baseline: str | None = None
    from_baseline: bool = False
    imbalance: Balance | None = None


class Intervention(Part):
    """A change from `start` on, in the column `time`; if `staggered`, some units followed later.

    `columns` only say where or when it applies. If the first has a `form`, its level names the rows that changed.
    `changed` and `unchanged` count the units of the column `unit`, and
    `before` and `after` the periods. `observed` is the figure after the change, and `expected` what it would have been
    without. `errors` says what the limits rest on, and `in_logs` that the change was fitted as a share.
    `parallel` is the check that the groups moved together before: `drift` is the effect of a pretended change halfway.
    The course of the units that changed is `course`; `comparison` is that of those which never did, and
    `counterfactual` is the expected course. A change is not `dated` if all that is known is which rows came before it.
    """

    columns: tuple[str, ...] = ()
    form: Form | None = None
    time: str
    is_date: bool
    period: PeriodUnit
    first: float
    start: float
    last: float
    staggered: bool = False
    dated: bool = True
    unit: str | None = None
    changed: int = 0
    unchanged: int = 0
    before: int
    after: int
    observed: float
    expected: float
    errors: Literal["units", "placebo", "time", "rows"]
    in_logs: bool = False
    seasonal: bool = False
    parallel: Literal["held", "diverged", "unchecked"] | None = None
    drift: Interval | None = None
    gap_before: Number = None
    course: tuple[Stretch, ...] = ()
    comparison: tuple[Stretch, ...] = ()
    counterfactual: tuple[Stretch, ...] = ()
