"""Messages and their slots, with figures rounded as they will be printed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reporter.results.associations import Association, Group, Overall
from reporter.results.base import Interval
from reporter.results.page import Columns, Figure, Measured, Message, Place, Slot
from reporter.results.result import Result
from reporter.study.disclosure.pooling import joined_name

Style = Literal["amount", "value", "number", "percent", "points"]
Basis = Literal["observed", "median", "event_free"]
# A gap between two printed figures is at least this many of their last digit, if further digits can make it so.
_STEPS_IN_GAP = 5
_MOST_FURTHER_DIGITS = 3
_NEAR_ZERO = 0.01


def message(code: str, **slots: Slot | int) -> Message:
    """A whole number is a count."""
    return Message(code=code, slots={k: Figure(value=v) if isinstance(v, int) else v for k, v in slots.items()})


def column(name: str, whole: bool = False) -> Columns:
    return Columns(names=(name,), whole=whole)


def columns(names: Sequence[str], most: int) -> Columns:
    """One name too many is given, since "and 1 other" would be no shorter."""
    shown = len(names) if len(names) <= most + 1 else most
    return Columns(names=tuple(names[:shown]), others=len(names) - shown)


def place(
    found: Association, group: Group, style: Literal["label", "first", "again", "bare", "named"] = "label"
) -> Place:
    """Only what names the group is kept."""
    bare = group.model_copy(update=dict.fromkeys(("observed", "lower", "upper", "median", "event_free", "adjusted")))
    # A footnote says that a few rows of other levels are counted with it.
    bare = bare.model_copy(update={"level": own}) if (own := joined_name(group.level)) else bare
    return Place(name=found.name, form=found.form, group=bare, style=style)


def decimals_for(value: float, digits: int = 2) -> int:
    """The places that show so many significant digits: negative for large numbers."""
    return digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]) if value else 0


def places(value: float) -> int:
    """Two digits, and a third after a leading 1 or where it is a whole number's anyway."""
    return decimals_for(value, 3 if abs(value) >= 100 or f"{abs(value):.1e}"[0] == "1" else 2)


def rounded(value: float, style: Style = "number", name: str | None = None, decimals: int | None = None) -> Figure:
    decimals = decimals_for(value) if decimals is None else decimals
    return Figure(value=round(value, decimals) + 0.0, decimals=decimals, style=style, column=name)


def percent(share: float) -> Figure:
    """Whole from 10%. Only none and all print as 0% and 100%."""
    size = abs(100 * share)
    near_end = min(size, abs(100 - size))
    decimals = 0 if not near_end else max(int(size < 9.95), decimals_for(near_end, 1) if near_end < 0.95 else 0)
    return rounded(100 * share, "percent", decimals=decimals)


@dataclass(frozen=True)
class Scale:
    """How stored figures print: times `factor`, in a `style`, and in the units of the column `name`.

    `basis` is the field of a group that is told, which for a duration is not its rate of events. With a `base`, the
    stored figures are logarithms: levels are turned back, and gaps become percentages.
    """

    style: Style
    factor: float = 1
    name: str | None = None
    basis: Basis = "observed"
    base: float | None = None

    @classmethod
    def of(cls, result: Result, groups: Sequence[Group] = ()) -> "Scale":
        overall = overall_of(result)
        if groups and all(group.median is not None for group in groups):
            return cls("amount", name=result.response.name, basis="median")
        if groups and all(group.event_free is not None for group in groups):
            return cls("percent", 100, basis="event_free")
        if overall.is_share:
            return cls("percent", 100)
        if overall.logarithm:
            return cls("amount", name=overall.logarithm.of, base=overall.logarithm.base)
        return cls("amount", name=result.response.name) if overall.measure == "mean" else cls("number", overall.per)

    def shown(self, value: float) -> float:
        return self.base**value if self.base else self.factor * value

    def change(self, value: float) -> Figure:
        """The size of a step up or down."""
        return size(percent(self.base**value - 1) if self.base else rounded(self.factor * value, self.style, self.name))

    def value(self, group: Group) -> float:
        return getattr(group, self.basis) or 0

    def measure(self, result: Result, level: str | None = None) -> Slot:
        """What the figures are."""
        name = column(result.response.name)
        if self.basis == "event_free":
            time = rounded(overall_of(result).milestone or 0, "value", result.response.name, 6)
            return message("measure.event_free", response=name, time=time)
        return message("measure.median", response=name) if self.basis == "median" else Measured(level=level)

    def figures(self, values: Sequence[float], gap: float = 0) -> list[Figure]:
        """To the same place, which resolves the `gap` that is quoted. A far smaller value keeps digits of its own."""
        scaled, gap = list(map(self.shown, values)), abs(self.shown(min(values) + abs(gap)) - self.shown(min(values)))
        largest = max(map(abs, scaled))
        common = max(decimals_for(largest), 0) if self.style == "percent" else places(largest)
        if gap:
            needed = math.ceil(math.log10(_STEPS_IN_GAP / gap) - 1e-9)
            common = max(common, min(needed, common + (1 if self.style == "percent" else _MOST_FURTHER_DIGITS)))
        return [rounded(value, self.style, self.name, max(common, self._own(value, common))) for value in scaled]

    def _own(self, value: float, common: int) -> int:
        if self.style == "percent":
            near_end = min(abs(value), abs(100 - value))
            return decimals_for(near_end, 1) if 1e-9 < near_end < 0.95 else 0
        near_zero = abs(value) < 10.0 ** -(common + 1) if common > 0 else abs(value) < _NEAR_ZERO
        return common if near_zero else decimals_for(value)

    def one(self, value: float) -> Figure:
        return percent(value) if self.style == "percent" else self.figures([value])[0]

    def as_stored(self, value: float) -> Figure:
        """A figure that was rounded to keep it from being one row's own gains no zeros."""
        figure = self.one(value)
        return figure.model_copy(update={"decimals": min(figure.decimals, 0)}) if value == round(value) else figure

    def gap(self, found: Interval, most: int = 99) -> tuple[Figure, Figure, Figure]:
        """A difference and its limits, to the same place and at `most` so many, unless one would round to zero."""
        values = [self.factor * (value or 0) for value in (found.estimate, found.lower, found.upper)]
        if self.base:
            estimate, lower, upper = (percent(self.base**value - 1) for value in values)
            return estimate, lower, upper
        decimals = min(decimals_for(max(map(abs, values))), most)
        style = "points" if self.style == "percent" else self.style
        estimate, lower, upper = (
            rounded(v, style, self.name, decimals if round(v, decimals) or not v else decimals_for(v, 1))
            for v in values
        )
        return estimate, lower, upper


def size(figure: Figure) -> Figure:
    return figure.model_copy(update={"value": abs(figure.value)})


def overall_of(result: Result) -> Overall:
    assert result.explanatory
    return result.explanatory


def association(result: Result, name: str | None) -> Association | None:
    return next((found for found in result.associations if found.name == name), None)


def overall_figure(result: Result) -> float | None:
    """The observed figure of all rows. Earlier releases stored it only as a mean or a class's share."""
    response, overall = result.response, result.explanatory
    if overall and overall.everyone:
        return overall.everyone.observed
    if response.kind == "binary":
        return response.shares[1] if response.shares else None
    return None if response.classes or response.censoring else response.mean
