"""The course over time and the season, as points of page 1."""

from dataclasses import dataclass
from functools import cached_property

from reporter.analyses.page.charts import groups_chart
from reporter.analyses.page.slots import Scale, association, column, columns, message, percent, place, rounded, size
from reporter.results.associations import Association
from reporter.results.course import Course, Stretch
from reporter.results.page import Chart, Figure, KeyFigure, Line, Measured, Message, Period, Place, Point, Quoted, Slot
from reporter.results.result import Result

_YEAR = 365.25
# A growth rate is quoted if the figures at the two ends give much the same.
_AGREES = 0.25
_LEAP, _STEPS_FOR_LEAP = 0.7, 8
_TOPIC = Measured(style="rate")


@dataclass(frozen=True)
class Path:
    """The words for the course. What it claims is the course's verdict; the rest only describes the chart."""

    result: Result
    course: Course

    @cached_property
    def values(self) -> list[float]:
        return [stretch.observed for stretch in self.course.stretches]

    @cached_property
    def figures(self) -> list[Figure]:
        return Scale.of(self.result).figures(self.values, max(self.values) - min(self.values))

    def period(self, at: int, phrase: bool = True) -> Period:
        return self._period(self.course.stretches[at], phrase)

    def _period(self, stretch: Stretch, phrase: bool) -> Period:
        own = self.course
        return Period(
            column=own.name, start=stretch.start, end=stretch.end, unit=own.unit, is_date=own.is_date, phrase=phrase
        )

    @property
    def span(self) -> dict[str, Slot]:
        """The first and the last period."""
        first, last = self.period(0, False), self.period(-1, False)
        return {
            "first": first.model_copy(update={"end": first.start}),
            "last": last.model_copy(update={"start": last.end}),
        }

    @property
    def scope(self) -> dict[str, Slot]:
        """The periods of the first and the last row."""
        ends = {"first": self.course.first, "last": self.course.last}
        return {key: self.period(0, False).model_copy(update={"start": at, "end": at}) for key, at in ends.items()}

    @property
    def _on_calendar(self) -> bool:
        return self.course.unit != "step"

    @cached_property
    def _drift(self) -> str | None:
        """The way that a course without a trend has wandered, if it ended far from its start or leans plainly."""
        values, net = self.values, self.values[-1] - self.values[0]
        far = self.course.wanders and abs(net) >= (max(values) - min(values)) / 2
        way = "up" if net > 0 else "down"
        return way if (far or self.course.leans == way) and not self.course.cycle else None

    @property
    def _extremes(self) -> tuple[int, int]:
        return self.values.index(min(self.values)), self.values.index(max(self.values))

    @cached_property
    def growth(self) -> Figure | None:
        found, (first, *_, last) = association(self.result, self.course.name), self.course.stretches
        if not (self.course.exponential and found and found.growth) or Scale.of(self.result).base:
            return None
        years = (last.start + last.end - first.start - first.end) / 2 / (_YEAR if self.course.is_date else 1)
        by_ends, fitted = (last.observed / first.observed) ** (1 / years) - 1, found.growth.estimate or 0
        return size(percent(fitted)) if years >= 2 and abs(by_ends - fitted) <= _AGREES * abs(fitted) else None

    @property
    def _cycle(self) -> Message:
        course = self.course
        length = (course.cycle or 0) / (_YEAR if course.is_date else 1)
        if not self._on_calendar:
            return message("cycle.steps", size=rounded(length), column=column(course.name))
        return (
            message("cycle.years", size=rounded(length))
            if length >= 1
            else message("cycle.days", size=rounded(length * _YEAR))
        )

    def title(self) -> Message:
        course, over = self.course, "" if self._on_calendar else ".steps"
        slots: dict[str, Slot] = {**self.span, "topic": _TOPIC}
        if course.cycle and not course.trend:
            return message("title.cycle", topic=_TOPIC, length=self._cycle)
        if course.turn and course.turn_at is not None:
            return message(f"title.{course.turn}", topic=_TOPIC, period=self.period(course.turn_at))
        if (
            self._apart
            and (way := course.trend or self._drift)
            and (self._apart[0][2] > self._apart[0][1]) == (way == "up")
        ):
            return message(f"title.tracks.{way}", topic=_TOPIC, place=self._apart[0][0])
        if course.trend and self.growth:
            return message(f"title.growth.{course.trend}", growth=self.growth, **slots)
        if course.trend:
            return message(f"title.trend.{course.trend}{over}", **slots)
        if self._drift:
            return message(f"title.drift.{self._drift}{over}", **slots)
        low, high = self._extremes
        if course.varies:
            return message("title.varies", topic=_TOPIC, high=self.period(high), low=self.period(low))
        return message("title.no_trend", topic=_TOPIC)

    def key_figures(self) -> list[KeyFigure]:
        """The two ends or, of a course that only wanders, its high and low. Mere noise has neither."""
        label = Measured(style="label")
        if not (self.course.trend or self.course.turn or (self.course.wanders and not self.course.cycle)):
            return []
        return [
            KeyFigure(figure=self.figures[at], label=message("key.group", measure=label, place=self.period(at)))
            for at in ((-1, 0) if self.course.trend or self.course.turn or self._drift else self._extremes[::-1])
        ]

    def point(self, wide: bool) -> Point:
        heading = (
            message("heading.course")
            if self._on_calendar
            else message("heading.column", column=column(self.course.name, True))
        )
        return Point(
            name=self.course.name,
            heading=heading,
            facts=self._facts(),
            qualifiers=self._qualifiers(),
            chart=self._chart(wide),
        )

    def _between(self, start: int, end: int) -> dict[str, Slot]:
        ends: dict[str, Slot] = {"start": self.figures[start], "end": self.figures[end], "measure": Measured()}
        return {**ends, "start_period": self.period(start), "end_period": self.period(end)}

    def _facts(self) -> list[Message]:
        course = self.course
        if course.turn and course.turn_at is not None:
            return [
                message(f"course.{course.turn}", **self._between(0, course.turn_at)),
                message(f"course.after.{course.turn}", **self._between(course.turn_at, -1)),
            ]
        if not (way := course.trend or self._drift):
            return [message("course.range", **self._between(*self._extremes)), *self._tracks()]
        facts = [message(f"course.{way}", **self._between(0, -1))]
        if self._apart:
            return facts + self._tracks()
        if self.growth:
            facts.append(message(f"course.growth.{way}", growth=self.growth))
        elif course.slope and course.step:
            step = rounded(course.step, "value", None if self._on_calendar else course.name, 12)
            code = ("course.slope.years" if self._on_calendar else "course.slope.steps") + (
                ".one" if course.step == 1 else ""
            )
            amount = Scale.of(self.result).change(course.slope.estimate or 0)
            facts.append(message(code, size=amount, step=step, column=column(course.name)))
        elif (leap := self._leap) is not None:
            facts.append(message("course.leap", first=self.period(leap, False), last=self.period(leap + 2, False)))
        elif (far := self._overshoot(way)) is not None:
            code = "course.highest" if self.values[far] > self.values[0] else "course.lowest"
            facts.append(message(code, figure=self.figures[far], period=self.period(far)))
        return facts

    @property
    def _leap(self) -> int | None:
        """The stretch after which nearly the whole change came, within two steps of many."""
        values, net = self.values, self.values[-1] - self.values[0]
        moves = [(values[at + 2] - values[at]) / (net or 1) for at in range(len(values) - 2)]
        sudden = (
            len(moves) >= _STEPS_FOR_LEAP and max(moves) >= _LEAP and abs(net) >= _LEAP * (max(values) - min(values))
        )
        return moves.index(max(moves)) if sudden else None

    def _overshoot(self, way: str) -> int | None:
        """The stretch that lies well beyond both ends, if any does."""
        values, span = self.values, max(self.values) - min(self.values)
        beyond = [max(y - max(values[0], values[-1]), min(values[0], values[-1]) - y) for y in values]
        return beyond.index(max(beyond)) if max(beyond) > span / 5 else None

    @cached_property
    def _apart(self) -> list[tuple[Place, float, float]]:
        """Of groups on different courses, the one that moved most and the one most unlike it, with their ends."""
        by = self.course.by and association(self.result, self.course.by.name)
        if not self.course.by or not by:
            return []
        groups = {group.level or f"{group.value:g}": group for group in by.profile}
        moves = [
            (place(by, groups[track.level], "first"), track.stretches[0].observed, track.stretches[-1].observed)
            for track in self.course.by.tracks
            if track.level in groups
        ]
        moves.sort(key=lambda move: move[2] - move[1])
        return sorted([moves[0], moves[-1]], key=lambda move: -abs(move[2] - move[1])) if len(moves) > 1 else []

    def _tracks(self) -> list[Message]:
        if not self._apart:
            return []
        ends = [end for _, *both in self._apart for end in both]
        figures = Scale.of(self.result).figures(ends, ends[1] - ends[0])
        return [
            message("course.tracks", place=where, start=figures[2 * k], end=figures[2 * k + 1])
            for k, (where, _, _) in enumerate(self._apart)
        ]

    def _qualifiers(self) -> list[Message]:
        course, said = self.course, []
        if course.cycle:
            said.append(message("course.cycle", length=self._cycle))
        elif not course.trend and not course.turn and (self._drift or not course.varies):
            said.append(message("course.drift" if self._drift else "course.no_trend"))
        if trending := [a.name for a in self.result.associations if a.holds == "trending"]:
            said.append(message("course.trending", others=columns(trending, 2), count=len(trending)))
        return said

    def _chart(self, wide: bool) -> Chart:
        scale, by = Scale.of(self.result), self.course.by

        def line(stretches: tuple[Stretch, ...], label: Slot | None = None) -> Line:
            x = [(stretch.start + stretch.end) / 2 for stretch in stretches]
            return Line(label=label, x=x, y=[scale.shown(stretch.observed) for stretch in stretches], strong=True)

        found = by and association(self.result, by.name)
        labels: dict[str, Slot] = {g.level or f"{g.value:g}": place(found, g) for g in found.profile} if found else {}
        lines = (
            [line(t.stretches, labels.get(t.level, Quoted(text=t.level))) for t in by.tracks]
            if by
            else [line(self.course.stretches)]
        )
        return Chart(
            lines=lines,
            axis=None if self._on_calendar else column(self.course.name),
            title=column(by.name) if by else None,
            is_date=self.course.is_date,
            percent=scale.style == "percent",
            wide=wide,
        )


def season(result: Result, found: Association) -> Point:
    """Against the trend: in percent where the series grows, and otherwise in its own units."""
    assert found.within and result.course
    groups, (low, high) = found.within.profile, found.within.groups
    values = [group.observed or 0 for group in groups]
    scale, mean = Scale.of(result), sum(values) / len(values)
    places = {"place": place(found, high, "first"), "other_place": place(found, low, "again")}
    code = "season.detrended" if result.course.trend or result.course.turn else "season.plain"
    if (
        code == "season.detrended"
        and min(values) > 0
        and scale.style == "amount"
        and result.course.exponential
        and not scale.base
    ):
        scale, code = Scale("percent", 100), "season.relative"
        shares = [
            {end: getattr(g, end) and getattr(g, end) / mean - 1 for end in ("observed", "lower", "upper")}
            for g in groups
        ]
        groups = tuple(group.model_copy(update=own) for group, own in zip(groups, shares, strict=True))
    values = [group.observed or 0 for group in groups]
    figures = scale.figures(values, max(values) - min(values))
    top, bottom = (figures[[g.level or g.value for g in groups].index(own.level or own.value)] for own in (high, low))
    fact = message(
        code,
        measure=Measured(),
        figure=top,
        other_figure=size(bottom) if code == "season.relative" else bottom,
        **places,
    )
    heading = (
        message("heading.season")
        if found.name != found.column
        else message("heading.column", column=column(found.name, True))
    )
    return Point(
        name=found.name, heading=heading, facts=[fact], chart=groups_chart(found, groups, figures, scale, high)
    )
