"""The course over time, as a point of page 1."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from reporter.analyses.page.latest import period_of
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    columns,
    message,
    overall_of,
    percent,
    place,
    rounded,
    size,
)
from reporter.results.course import Course, Landmark, Stretch, Track
from reporter.results.page import Chart, Figure, KeyFigure, Line, Measured, Message, Noun, Period, Point, Quoted, Slot
from reporter.results.result import Result

_YEAR, _ROUNDING = 365.25, 1e-3
# A growth rate is quoted if the figures at the two ends give much the same.
_AGREES = 0.25
# The title passes over a move back that is under this share of the range. A high or low is added if it lies that
# far beyond the figures that are told.
_SLIGHT = 0.25
# Groups took different courses if one moved at most this share as far as another.
_APART = 0.8
# Units that drop out are mentioned if under this share remain: trials take a loss of a fifth as serious.
_REMAIN = 0.8
_SEVERAL, _CODE_LETTERS, _DECADE = 3, 3, 10
# The times in one period lie less than this far apart.
_DAYS = {"year": 365, "quarter": 90, "month": 28, "week": 7, "day": 1, "workday": 1, "hour": 1 / 24}
_TOPIC = Measured(style="rate")
_TURNS = {"up": "peak", "down": "trough"}


@dataclass(frozen=True)
class Path:
    """The words for the course. They say what happened; only a trend that passed its test goes without a caution."""

    result: Result
    course: Course

    @classmethod
    def of(cls, result: Result) -> "Path | None":
        return cls(result, result.course) if result.course and len(result.course.stretches) > 1 else None

    @property
    def is_telling(self) -> bool:
        """Rows that merely carry a time are compared by it like any number, unless it gives them a course."""
        course = self.course
        return bool(course.series == 1 or course.landmarks or course.varies or self._apart)

    @cached_property
    def marks(self) -> list[Landmark]:
        """Without any that prints the same as the one before."""
        marks = self.course.landmarks
        figures = self._figures(*marks) if marks else []
        kept = [own for at, own in enumerate(marks) if not at or figures[at].value != figures[at - 1].value]
        return kept if len(kept) > 1 and not (self.course.cycle and not self.course.trend) else []

    def _figures(self, *stretches: Stretch, factor: int = 1) -> list[Figure]:
        values = [factor * own.observed for own in stretches]
        return Scale.of(self.result).figures(values, min(abs(b - a) for a, b in pairwise(values)))

    @cached_property
    def figures(self) -> list[Figure]:
        return self._figures(*self.marks)

    @cached_property
    def ways(self) -> list[str]:
        return [_way(*pair) for pair in pairwise(self.marks)]

    def _time(self, start: float, end: float | None = None, phrase: bool = False, within: float = 0) -> Period:
        """In a longer unit than the course's own, if it or what it lies `within` spans several of those."""
        own, end = self.course, start if end is None else end
        if own.counts == "cycles":
            start, end = (math.floor(time + _ROUNDING) for time in (start, end))
        days = max(end - start, within) * (1 if own.is_date else _YEAR)
        unit = own.unit
        if unit != "step" and days >= _SEVERAL * _YEAR:
            unit = "year"
        elif unit in ("week", "day", "hour") and days >= _SEVERAL * _YEAR / 12:
            unit = "month"
        return Period(column=own.name, start=start, end=end, unit=unit, is_date=own.is_date, phrase=phrase)

    def _period(self, stretch: Stretch) -> Slot:
        if self.course.unit == "week" and stretch.end - stretch.start < 7:
            return period_of(stretch.start, stretch.start, "week", True, phrase=True)
        if counts := self.course.counts:
            own = self._time(stretch.start, stretch.end)
            ends = [end for end in ("first", "last") if getattr(self.course, end) in (stretch.start, stretch.end)]
            if len(ends) == 1 and own.end > own.start:
                return message(f"period.{ends[0]}.{counts}", size=round(own.end - own.start) + 1)
            return message(f"period.in.{counts}", period=own, count=1 + (own.end > own.start))
        named = self._time(stretch.start, stretch.end, True)
        hours = round(24 * (stretch.end - stretch.start))
        if named.unit in ("week", "day", "hour") and hours >= (1 if named.unit == "hour" else 24):
            unit = "hour" if named.unit == "hour" and hours < 24 * _SEVERAL else "day"
            middle = stretch.start + hours // 2 / 24
            return message("period.around", period=period_of(middle, middle, unit, True))
        return named

    @property
    def scope(self) -> dict[str, Slot]:
        """The periods of the first and the last row."""
        first, last = self.course.first, self.course.last
        return {"first": self._time(first, within=last - first), "last": self._time(last, within=last - first)}

    @property
    def _on_calendar(self) -> bool:
        return self.course.unit != "step"

    def _moment(self, time: float, within: float = 0) -> Slot:
        own = self._time(time, within=within)
        if self.course.counts:
            return message(f"period.of.{self.course.counts}", period=own)
        return own if self._on_calendar else message("period.step", column=column(self.course.name), period=own)

    @property
    def _span(self) -> dict[str, Slot]:
        """From when it began to move until it stopped."""
        first, last = self.marks[0], self.marks[-1]
        start, end = first.end if first.plateau else first.start, last.start if last.plateau else last.end
        named = self._moment if self.course.counts else self._time
        return {"first": self._moment(start, end - start), "last": named(end, within=end - start)}

    def _is_one_period(self, stretch: Stretch) -> bool:
        """Whether it is the whole of the one period by which the span would name it."""
        course = self.course
        if course.unit == "step" or self._time(stretch.start, within=self._length).unit != course.unit:
            return course.unit == "step" and stretch.start == stretch.end
        return (stretch.end - stretch.start) * (1 if course.is_date else _YEAR) < _DAYS[course.unit]

    @property
    def _levelled(self) -> Slot:
        return self._moment(self.marks[-1].start, self.marks[-1].end - self.marks[-1].start)

    @cached_property
    def _rest(self) -> tuple[str, Slot] | None:
        """Of a single move with a plateau at one end: whether it waited or levelled off, and when that changed."""
        if len(self.marks) != 2 or self.marks[0].plateau == self.marks[1].plateau:
            return None
        first = self.marks[0]
        return (
            ("waited", self._moment(first.end, first.end - first.start))
            if first.plateau
            else ("levelled", self._levelled)
        )

    @cached_property
    def growth(self) -> Figure | None:
        found = association(self.result, self.course.name)
        if not (self.course.exponential and found and found.growth and self.marks) or Scale.of(self.result).base:
            return None
        first, last = self.marks[0], self.marks[-1]
        years = (last.start + last.end - first.start - first.end) / 2 / (_YEAR if self.course.is_date else 1)
        by_ends, fitted = (last.observed / first.observed) ** (1 / years) - 1, found.growth.estimate or 0
        steady = years >= 2 and len(self.marks) == 2 and not (first.plateau or last.plateau)
        return size(percent(fitted)) if steady and abs(by_ends - fitted) <= _AGREES * abs(fitted) else None

    @cached_property
    def _pace(self) -> Message | None:
        """As in "0.87 every 10 years"."""
        course = self.course
        if not (course.slope and course.step and self.ways == ["up" if (course.slope.estimate or 0) > 0 else "down"]):
            return None
        step = rounded(course.step, "value", None if self._on_calendar else course.name, 12)
        code = f"pace.{'years' if self._on_calendar else course.counts or 'steps'}" + ".one" * (course.step == 1)
        code = "pace.decade" if self._on_calendar and course.step == _DECADE else code
        amount = Scale.of(self.result).change(course.slope.estimate or 0)
        return message(code, size=amount, step=step, column=column(course.name))

    @property
    def _cycle(self) -> Message:
        course = self.course
        length = (course.cycle or 0) / (_YEAR if course.is_date else 1)
        if not self._on_calendar:
            return message(
                f"cycle.{course.counts if course.positions == 1 and course.counts else 'steps'}",
                size=rounded(length),
                column=column(course.name),
            )
        return (
            message("cycle.years", size=rounded(length))
            if length >= 1
            else message("cycle.days", size=rounded(length * _YEAR))
        )

    @cached_property
    def way(self) -> str | None:
        """Up or down, if that is fair to say of the whole course."""
        if not self.marks or not self.course.leans:
            return None
        values, sign = [own.observed for own in self.marks], 1 if self.course.leans == "up" else -1
        back = max(sign * (first - second) for first, second in pairwise(values))
        return self.course.leans if back <= _SLIGHT * (max(values) - min(values)) else None

    def title(self) -> Message:
        course, marks, way = self.course, self.marks, self.way
        if course.cycle and not marks:
            return message("title.cycle", topic=_TOPIC, length=self._cycle)
        if self._apart:
            (lead, other), where = (_way(*_ends(own)) for own in self._apart), self._place(self._apart[0], "named")
            if since := self._settled(self._apart[0]):
                return message(f"title.tracks.levelled.{lead}", topic=_TOPIC, place=where, period=since)
            return message(f"title.tracks.{lead}" + ".only" * (lead != other), topic=_TOPIC, place=where)
        if way and self._by_track:
            return message(f"title.over_time.{way}", topic=_TOPIC)
        if way and self.growth:
            return message(f"title.growth.{way}", topic=_TOPIC, growth=self.growth, **self._span)
        if way and (rest := self._rest):
            code = f"title.{rest[0]}.{way}" + ".pace" * bool(self._pace)
            return message(code, topic=_TOPIC, period=rest[1], **({"pace": self._pace} if self._pace else {}))
        if way and self._pace and self._on_calendar:
            return message(f"title.pace.{way}", topic=_TOPIC, pace=self._pace, **self._span)
        if way and all(self._is_one_period(own) for own in (marks[0], marks[-1])):
            return message(f"title.move.{way}", topic=_TOPIC, start=self.figures[0], end=self.figures[-1], **self._span)
        if way:
            periods = {"start_period": self._period(marks[0]), "end_period": self._period(marks[-1])}
            return message(
                f"title.averages.{way}", topic=_TOPIC, start=self.figures[0], end=self.figures[-1], **periods
            )
        if len(marks) == 3:
            code = "title.peak" if self.ways[0] == "up" else "title.trough"
            return message(code, topic=_TOPIC, period=self._period(marks[1]))
        if marks and course.leans:
            return message(f"title.drift.{course.leans}", topic=_TOPIC, **self._span)
        if course.varies and not marks:
            return message("title.varies", topic=_TOPIC, **self._extremes)
        return message("title.no_trend", topic=_TOPIC)

    def beside(self, names: list[str]) -> Message | None:
        """The title of a page whose clear findings are these, where another column than the time comes first."""
        others = [name for name in names if name not in (self.course.name, self.course.season)]
        if self.way and self.course.moves and not others and names[:1] == [self.course.season]:
            positions = self.course.positions
            code = f"title.{'cyclic' if positions > 1 else 'seasonal'}.{self.way}"
            return message(code, topic=_TOPIC, **({"size": positions} if positions > 1 else {}))
        if not (self.way and self.course.moves and others and names[0] != self.course.season):
            return None
        return message(f"title.differs_most.{self.way}", topic=_TOPIC, columns=columns(others, 3))

    def aside(self) -> Message | None:
        """One line, for a course that moved but has no room for its chart."""
        told = self.way and self.course.moves and not self.course.allowed_for
        return self._between(f"course.{self.way}", 0, -1) if told else None

    def key_figures(self) -> list[KeyFigure]:
        """The last figure, the peak or trough if the title names one, and the first."""
        told = (-1, 0) if self.way or len(self.marks) != 3 else (-1, 1, 0)
        label = Measured(style="label")
        return [
            KeyFigure(
                figure=self.figures[at], label=message("key.group", measure=label, place=self._period(self.marks[at]))
            )
            for at in (told if self.marks and not self._by_track else ())
        ]

    def point(self, wide: bool) -> Point:
        course = self.course
        heading = (
            message("heading.course")
            if self._on_calendar or course.series == 1
            else message("heading.column", column=column(course.name, True))
        )
        if self._by_track:
            facts = [fact for track in self._by_track for fact in self._of_track(track)]
            # Each group alone may have too few figures to show what the whole does.
            alike = all(_way(*_ends(track)) == self.way and not track.plateau for track in self._by_track)
            if alike and self._rest and self._rest[0] == "levelled":
                facts.append(message("course.levelled", period=self._levelled))
        else:
            facts = [*(self._moves(wide) if self.marks else self._scatter(wide)), *self._tracks()]
        return Point(
            name=course.name, heading=heading, facts=facts, qualifiers=self._qualifiers(), chart=self._chart(wide)
        )

    def _between(self, code: str, start: int, end: int) -> Message:
        periods = {"start_period": self._period(self.marks[start]), "end_period": self._period(self.marks[end])}
        return message(code, measure=Measured(), start=self.figures[start], end=self.figures[end], **periods)

    def _moves(self, wide: bool) -> list[Message]:
        """A sentence for each move, and for a single one its size. A `wide` point has the title above it."""
        ways, marks = self.ways, self.marks
        turns = len(ways) == 2 and ways[0] != ways[1] and not marks[1].plateau
        facts = [self._between(f"course.{_TURNS[ways[0]] if turns else ways[0]}", 0, 1)]
        facts += [
            self._between(f"course.{'after' if at == 1 else 'last'}.{'trough' if way == 'up' else 'peak'}", at, at + 1)
            for at, way in enumerate(ways)
            if at
        ]
        if len(ways) > 1 or self._apart:
            return [*facts, *(() if self._apart else self._beyond())]
        if self.course.adds_up and not Scale.of(self.result).base:
            start, end = self._figures(*marks, factor=self.course.series)
            facts.append(message("course.total", start=start, end=end, size=self.course.series))
        if self.growth:
            facts.append(message(f"course.growth.{ways[0]}", growth=self.growth))
        elif self._pace and not (self.course.adds_up or self._rest):
            facts.append(message("course.pace", pace=self._pace))
        elif self._pace and self._rest and not wide:
            facts.append(message(f"course.pace.{self._rest[0]}", pace=self._pace, period=self._rest[1]))
        if bend := self.course.bend:
            code = f"course.{'later' if bend.later else 'earlier'}.{ways[0]}"
            code = f"course.growth.{'quickened' if bend.later else 'slowed'}" if self.course.in_logs else code
            facts.append(message(code, period=self._moment(bend.time, self._length)))
        elif self._rest:
            facts += [] if wide else [message(f"course.{self._rest[0]}", period=self._rest[1])]
        elif marks[-1].plateau:
            facts.append(message("course.levelled", period=self._levelled))
        else:
            facts += self._beyond()
        return facts

    @property
    def _length(self) -> float:
        return self.course.last - self.course.first

    def _beyond(self) -> Iterator[Message]:
        """The stretch that lies well beyond the figures told, if one does and the course is not mostly scatter."""
        low, *_, high = sorted(own.observed for own in self.marks)
        far = max(self.course.stretches, key=lambda own: max(own.observed - high, low - own.observed))
        beyond = max(far.observed - high, low - far.observed) > _SLIGHT * (high - low)
        told = any(own.start <= far.start <= own.end for own in self.marks)
        if beyond and not (told or self.course.outline or (self.marks[0].plateau and len(self.marks) == 2)):
            code = "course.highest" if far.observed > high else "course.lowest"
            yield message(code, figure=self._figures(far, *self.marks)[0], period=self._period(far))

    @property
    def _extremes(self) -> dict[str, Slot]:
        ordered = sorted(self.course.stretches, key=lambda own: own.observed)
        return {"high": self._period(ordered[-1]), "low": self._period(ordered[0])}

    def _scatter(self, wide: bool) -> list[Message]:
        """A single series is given the range of its rows, since that of its averages is nowhere in the table."""
        course, response, scale = self.course, self.result.response, Scale.of(self.result)
        ordered = sorted(course.stretches, key=lambda own: own.observed)
        if course.series != 1 or response.minimum is None or response.maximum is None or scale.style != "amount":
            start, end = self._figures(ordered[0], ordered[-1])
            periods = {"start_period": self._period(ordered[0]), "end_period": self._period(ordered[-1])}
            return [message("course.range", measure=Measured(), start=start, end=end, **periods)]
        low, high = (
            scale.one(end) if scale.base else rounded(end, "value", scale.name, 12)
            for end in (response.minimum, response.maximum)
        )
        facts = [message("course.within", topic=_TOPIC, low=low, high=high)]
        if course.cycle:
            return facts if wide else [message("course.cycle", length=self._cycle), *facts]
        return [*facts, message("course.extremes", **self._extremes)] if course.wanders and self._on_calendar else facts

    def _place(self, track: Track, style: Literal["label", "first", "named"] = "label") -> Slot:
        found = association(self.result, self.course.by.name if self.course.by else None)
        for group in found.profile if found else ():
            if found and track.level == (group.level or f"{group.value:g}"):
                return place(found, group, style)
        return Quoted(text=track.level)

    @cached_property
    def _apart(self) -> list[Track]:
        """Of groups on different courses, the one that moved most and the one most unlike it."""
        course = self.course
        tracks = sorted(course.by.tracks if course.by and not course.allowed_for else (), key=_change)
        pair = sorted([*tracks[:1], *tracks[-1:]], key=lambda track: -abs(_change(track)))
        if len(tracks) < 2 or _change(pair[1]) / (_change(pair[0]) or 1) > _APART:
            return []
        return pair if self._leans(pair[0]) else []

    @property
    def _by_track(self) -> list[Track]:
        """The groups that are told in place of the whole: the longest of those that come and go, or the two apart
        unless they share its periods.
        """
        if self.course.by and self.course.allowed_for:
            tracks = sorted(self.course.by.tracks, key=lambda own: own.stretches[0].start - own.stretches[-1].end)
            return list(filter(self._leans, tracks[:2]))
        times = [[(own.start, own.end) for own in ends] for ends in (self.marks, *map(_ends, self._apart))]
        return [] if all(own == times[0] for own in times) else self._apart

    def _leans(self, track: Track) -> bool:
        """Whether its ends tell its course, and differ by much beside that of the whole."""
        own, whole = ([one.observed for one in part.stretches] for part in (track, self.course))
        return 2 * abs(_change(track)) >= max(max(own) - min(own), _SLIGHT * (max(whole) - min(whole))) > 0

    def _settled(self, track: Track) -> Slot | None:
        own = track.plateau
        return self._moment(own.start, own.end - own.start) if own else None

    def _of_track(self, track: Track) -> Iterator[Message]:
        """All groups that are told have their figures to the same place."""
        (first, last), at = _ends(track), 2 * self._by_track.index(track)
        ends = [own for told in self._by_track for own in _ends(told)]
        least = min(abs(_change(told)) for told in self._by_track)
        start, end = Scale.of(self.result).figures([own.observed for own in ends], least)[at : at + 2]
        periods = {"start_period": self._period(first), "end_period": self._period(last)}
        where = self._place(track, "first")
        yield message("course.track", place=where, measure=Measured(), start=start, end=end, **periods)
        if since := self._settled(track):
            yield message("course.track.levelled", period=since)

    def _tracks(self) -> list[Message]:
        if not self._apart:
            return []
        ends = [own.observed for track in self._apart for own in _ends(track)]
        figures = Scale.of(self.result).figures(ends, ends[1] - ends[0])
        return [
            message("course.tracks", place=self._place(own, "first"), start=figures[2 * k], end=figures[2 * k + 1])
            for k, own in enumerate(self._apart)
        ]

    def _qualifiers(self) -> list[Message]:
        course, marks, said = self.course, self.marks, []
        if course.cycle and marks:
            said.append(message("course.cycle", length=self._cycle))
        if (
            marks
            and course.leans
            and course.is_series
            and not (course.trend or course.turn or marks[-1].plateau or self._by_track)
        ):
            said.append(message("course.drift"))
        elif not (marks or course.cycle or course.varies or self._by_track):
            said.append(message("course.runs" if course.wanders and course.series == 1 else "course.no_trend"))
        if course.allowed_for and not self._by_track:
            said.append(message("course.allowed_for", units=Noun(column=course.allowed_for[0], plural=True)))
        first, last = course.stretches[0], course.stretches[-1]
        followed = self.result.validation.related_by == "group" and not (self._on_calendar or course.allowed_for)
        if followed and first.start == first.end and last.start == last.end and last.rows < _REMAIN * first.rows:
            said.append(message("course.fewer", size=last.rows, total=first.rows))
        if course.run > 1:
            said.append(message("course.run.years" if course.unit == "year" else "course.run", size=course.run))
        associations = sorted(self.result.associations, key=lambda own: -(own.share or 0))
        linked = any(own.clear and own.name not in (course.name, course.season) for own in associations)
        if not linked and (trending := [own.name for own in associations if own.holds == "trending"]):
            said.append(message("course.trending", others=columns(trending, 2), count=len(trending)))
        return said

    def _chart(self, wide: bool) -> Chart:
        scale, course = Scale.of(self.result), self.course
        edges = {time for own in self.marks if own.plateau and course.run > 1 for time in (own.start, own.end)}

        def line(stretches: tuple[Stretch, ...], label: Slot | None = None, strong: bool = True) -> Line:
            """A run at the edge of a plateau is drawn out to it, or a step would look slower than it was."""
            points = [
                (time, scale.shown(own.observed))
                for own in stretches
                for time in sorted({(own.start + own.end) / 2, *edges.intersection((own.start, own.end))})
            ]
            return Line(label=label, x=[x for x, _ in points], y=[y for _, y in points], strong=strong)

        featured = overall_of(self.result).featured or ()
        # Lines for groups that the page has no word on would only puzzle, and would hide a turn that it tells.
        is_told = course.by and course.by.name in featured and len(self.marks) <= 2
        by = course.by if self._apart or course.allowed_for or is_told else None
        if by:
            lines = [line(track.stretches, self._place(track)) for track in by.tracks]
        elif course.outline and self.marks:
            x, y = zip(*course.outline, strict=True)
            outline = Line(label=message("chart.outline"), x=x, y=list(map(scale.shown, y)), strong=True, dashed=True)
            lines = [line(course.stretches, strong=False), outline]
        else:
            lines = [line(course.stretches)]
        return Chart(
            lines=lines,
            axis=None if self._on_calendar else column(course.name),
            title=column(by.name) if by and not all(map(_is_named, by.tracks)) else None,
            is_date=course.is_date,
            percent=scale.style == "percent",
            wide=wide,
        )


def _way(first: Stretch, second: Stretch) -> str:
    return "up" if second.observed > first.observed else "down"


def _ends(track: Track) -> tuple[Stretch, Stretch]:
    return track.stretches[0], track.plateau or track.stretches[-1]


def _is_named(track: Track) -> bool:
    """Whether its level means something without its column's name, unlike "3", "f" or "yes"."""
    return sum(map(str.isalpha, track.level)) > _CODE_LETTERS and track.level.lower() not in ("true", "false")


def _change(track: Track) -> float:
    first, last = _ends(track)
    return last.observed - first.observed
