"""What the role pass decided. Later steps ask this, and never look at a name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reporter.results.course import Counted
from reporter.results.data import Question, Reading, Role

_PLAIN = Reading()


@dataclass(frozen=True)
class Traits:
    """What is known of a column beside its role. `Roles` says what each means."""

    measure: str | None = None
    control: str | None = None
    before: str | None = None
    residual: frozenset[str] = frozenset()
    noun: tuple[str, str] | None = None
    counts: Counted | None = None
    fixed: bool = False
    later: bool = False
    earlier: bool = False
    planned: bool = False
    change: bool = False
    diagnosis: bool = False
    flag: bool = False
    people: bool = False
    year: bool = False
    cyclic: bool = False
    flow: bool = False
    stock: bool = False
    recommends: bool = False
    logarithm: bool = False
    exponential: str | None = None


_NONE = Traits()


@dataclass(frozen=True, eq=False)
class Roles:
    """`readings` leaves out the response. `calendar_parts` are variables such as "visit (month)" that a date gives.

    `anonymous` says of each column that names units whether it only tells them apart, and so is never a finding.
    `place` has the east-west and north-south columns, and whether they are degrees on a sphere.
    `sisters` are predictors that seem to be results, like the response.
    """

    readings: Mapping[str, Reading] = field(default_factory=dict)
    traits: Mapping[str, Traits] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    calendar_parts: frozenset[str] = frozenset()
    anonymous: Mapping[str, bool] = field(default_factory=dict)
    place: tuple[str, str, bool] | None = None
    sisters: tuple[str, ...] = ()

    def of(self, name: str) -> Reading:
        return self.readings.get(name, _PLAIN)

    def having(self, role: Role) -> tuple[str, ...]:
        """The columns with this role, the best first. Some may be no predictors, but all are in the study's table."""
        return tuple(name for name, reading in self.readings.items() if reading.role == role)

    def measure(self, name: str) -> str:
        """What several readings share, as school and school80 do. A lone letter, as in x1, names nothing."""
        return self.traits.get(name, _NONE).measure or name

    def control(self, name: str) -> str | None:
        """The level that others are compared with: placebo, control, standard, none."""
        return self.traits.get(name, _NONE).control

    def before(self, name: str) -> str | None:
        """Of a study's phases, the one before anything was done: pre, baseline, before the fine."""
        return self.traits.get(name, _NONE).before

    def residual_levels(self, name: str) -> frozenset[str]:
        """Levels that name no group: other, unknown, don't know, refused."""
        return self.traits.get(name, _NONE).residual

    def noun(self, name: str) -> tuple[str, str] | None:
        """What one of the things that a column names is called, and several."""
        return self.traits.get(name, _NONE).noun

    def counts(self, name: str) -> Counted | None:
        """What a numbered time is named for: days, say, or just periods."""
        return self.traits.get(name, _NONE).counts

    def is_fixed(self, name: str) -> bool:
        """A trait or baseline, which nothing else in the table can have changed."""
        return self.traits.get(name, _NONE).fixed

    def is_earlier(self, name: str) -> bool:
        """Named as an earlier reading of the response, as re75 is of re78."""
        return self.traits.get(name, _NONE).earlier

    def is_later(self, name: str) -> bool:
        """Named as measured after the start, and so a possible mediator."""
        return self.traits.get(name, _NONE).later

    def is_planned(self, name: str) -> bool:
        """Evidently known before the response: set at birth, by the calendar or by whoever ran the study."""
        return self.traits.get(name, _NONE).planned

    def is_diagnosis(self, name: str) -> bool:
        """Cases against controls, which no one assigned."""
        return self.traits.get(name, _NONE).diagnosis

    def is_change(self, name: str) -> bool:
        """Named for something that was brought in, such as a policy or a new price, or with a level for after it."""
        return self.traits.get(name, _NONE).change

    def is_flag(self, name: str) -> bool:
        """Two values that mean no and yes, unlike a code such as sex 0/1."""
        return self.traits.get(name, _NONE).flag

    def of_people(self, name: str) -> bool:
        """Named for people, as employee_id is. Of a unit or an identifier, this says that it numbers them."""
        return self.traits.get(name, _NONE).people

    def is_year(self, name: str) -> bool:
        """Calendar years, whole or decimal."""
        return self.traits.get(name, _NONE).year

    def is_cyclic(self, name: str) -> bool:
        """Months, quarters, weekdays or hours, as levels in calendar order."""
        return name in self.calendar_parts or self.traits.get(name, _NONE).cyclic

    def asks_to_recommend(self, name: str) -> bool:
        """The net promoter question: how likely one is to recommend, from 0 to 10."""
        return self.traits.get(name, _NONE).recommends

    def is_logarithm(self, name: str) -> bool:
        """A response that is named as one, so that a percentage of it means nothing."""
        return self.traits.get(name, _NONE).logarithm

    def exponential(self, name: str) -> str | None:
        """What a response is the natural logarithm of, if its name says so: "wage" for lwage or ln_wage."""
        return self.traits.get(name, _NONE).exponential

    def is_flow(self, name: str) -> bool:
        """Whether a sum over periods means something, as for sales and not for prices or a headcount."""
        return self.traits.get(name, _NONE).flow

    def is_stock(self, name: str) -> bool:
        """Whether a sum over series means something, but none over periods, as for a headcount."""
        return self.traits.get(name, _NONE).stock
