"""What moved in the newest period, as the opening of page 1."""

from dataclasses import dataclass
from functools import cached_property

from reporter.analyses.page.slots import Scale, column, message, percent
from reporter.results.associations import Group
from reporter.results.changes import Changes, Latest, Mix, Move, MoveTrack
from reporter.results.page import Chart, Figure, KeyFigure, Line, Measured, Message, Page, Period, Place, Point, Slot
from reporter.results.result import Result

_MOST_TOLD = 3


def with_latest(page: Page, result: Result) -> Page:
    """A move opens the page. A forecast or an effect, which is what the report is for, stays first."""
    if not (told := latest_of(result)):
        return page
    if page.opening in ("forecast", "experiment", "change"):
        return page.model_copy(update={"points": (page.points[0], told.point(charted=False), *page.points[1:])})
    opening = {"opening": "latest", "title": told.title(), "figures": tuple(told.key_figures()) or page.figures}
    course = result.course.name if result.course else None
    rest = [point for point in page.points if not course or point.name != course]
    return page.model_copy(update=opening | {"points": (told.point(), *rest)})


def latest_of(result: Result) -> "Newest | None":
    changes = result.changes
    if not (changes and changes.latest and result.explanatory and (changes.moved or changes.ended)):
        return None
    return Newest(result, changes, changes.latest)


def period_of(start: float, end: float, unit: str | None, is_date: bool, clock: str = "", phrase: bool = False) -> Slot:
    """As a label, or as a `phrase` such as "in May 2026"."""
    named = {"unit": unit or ("day" if is_date else "step"), "column": clock, "is_date": is_date}
    if unit == "week" and start == end:
        week = message("period.week", date=period_of(start, end, "day", is_date))
        return message("period.in", period=week) if phrase else week
    return Period.model_validate({"start": start, "end": end + 6 * (unit == "week"), "phrase": phrase, **named})


def where(found: Move | Mix | MoveTrack, style: str) -> Place:
    group = Group(level=found.level, rows=0, observed=None)
    return Place.model_validate({"name": found.column, "form": "levels", "group": group, "style": style})


@dataclass(frozen=True)
class Newest:
    result: Result
    changes: Changes
    latest: Latest

    @cached_property
    def moves(self) -> list[Move]:
        return [*self.changes.moved, *self.changes.ended]

    @property
    def lead(self) -> Move:
        return self.moves[0]

    def _period(self, start: float, phrase: bool = False) -> Slot:
        own = self.latest
        return period_of(start, start, own.unit, own.is_date, own.clock or "", phrase)

    @property
    def when(self) -> Slot:
        if not self.latest.clock:
            return message("latest.when.rows")
        return self._period(self.latest.times[-1], True)

    def _figures(self, before: float, now: float | None) -> list[Figure]:
        scale = Scale.of(self.result)
        return scale.figures([before] if now is None else [before, now], 0 if now is None else now - before)

    def title(self) -> Message:
        move = self.lead
        slots = {"topic": Measured(style="rate", level=move.response_class), "when": self.when}
        if move.status == "ended":
            code = "ended"
        elif move.periods == 1 or move.status == "grown":
            code = f"{'grown' if move.status == 'grown' else 'started'}.{move.direction}"
        elif move.status == "lasting" or not self.latest.clock:
            code = f"{'lasting' if move.status == 'lasting' else 'started'}.{move.direction}"
        else:
            code, slots["since"] = (
                f"{'creeping' if move.creeping else 'since'}.{move.direction}",
                self._period(move.since),
            )
        if move.column:
            return message(f"latest.title.{code}.level", place=where(move, "first"), **slots)
        return message(f"latest.title.{code}", **slots)

    def key_figures(self) -> list[KeyFigure]:
        move, latest, keys = self.lead, self.latest, []
        label = Measured(style="label", level=move.response_class)
        if latest.now is not None:
            compared = latest.before if move.steady else None if move.column else move.before
            now, *before = self._figures(latest.now, compared)
            keys.append(KeyFigure(figure=now, label=message("key.group", measure=label, place=self.when)))
            code = "expected" if not move.steady else latest.unit if latest.unit in ("month", "week") else "earlier"
            keys += [KeyFigure(figure=f, label=message(f"latest.key.{code}", count=latest.earlier)) for f in before]
        if move.column and move.now is not None:
            then, now = self._figures(move.before, move.now)
            code = "latest.key.level" + ("" if move.steady else ".expected")
            keys.append(KeyFigure(figure=now, label=message(code, place=where(move, "first"), before=then)))
        return keys

    def fact(self, move: Move) -> Message:
        before, *now = self._figures(move.before, move.now)
        slots = {"measure": Measured(level=move.response_class), "when": self.when, "before": before}
        if now:
            code, slots["now"] = "steady" if move.steady else "expected", now[0]
        else:
            code = "ended" if move.status == "ended" else move.direction
        if move.column:
            return message(f"latest.fact.{code}.level", place=where(move, "named"), **slots)
        return message(f"latest.fact.{code}" + (".rest" if move.of_rest and now else ""), **slots)

    def _qualifiers(self) -> list[Message]:
        move, said = self.lead, list[Message]()
        if move.status == "ended" or not self.latest.adjusted:
            return said
        if move.periods > 1 and self.latest.clock:
            said.append(message("latest.began", period=self._period(move.since, True)))
        if move.mix:
            shares = {"before": percent(move.mix.before), "now": percent(move.mix.now)}
            said.append(message("latest.mix", place=where(move.mix, "named"), **shares))
        elif move.column and self.latest.account:
            said.append(message(f"latest.account.{self.latest.account}.{move.direction}"))
        if move.column:
            said.append(message("latest.own"))
        if len(self.moves) > _MOST_TOLD:
            said.append(message("latest.more", count=len(self.moves) - _MOST_TOLD))
        elif (
            len(self.moves) == 1
            and not move.mix
            and (move.column or any(a.form == "levels" for a in self.result.associations))
        ):
            said.append(message("latest.alone") if move.column else message("latest.broad"))
        return said

    def point(self, charted: bool = True) -> Point:
        return Point(
            heading=message("latest.heading"),
            facts=[self.fact(move) for move in self.moves[:_MOST_TOLD]],
            qualifiers=self._qualifiers(),
            chart=self._chart() if charted else None,
        )

    def _chart(self) -> Chart | None:
        """None where the rows are too few to show the newest period, which is what it would be for."""
        latest, scale = self.latest, Scale.of(self.result)
        named = {(move.column, move.level) for move in self.moves}
        strong = [track for track in latest.tracks if (track.column, track.level) in named]
        weak = [track for track in latest.tracks if track not in strong]
        if not strong or strong[0].values[-1] is None:
            return None

        def line(track: MoveTrack, label: Slot | None) -> Line:
            y = [None if value is None else scale.factor * value for value in track.values]
            return Line(label=label, x=latest.times, y=y, strong=track in strong)

        others = where(weak[0], "label") if len(weak) == 1 else message("latest.chart.others")
        lines = [line(track, None if k else others) for k, track in enumerate(weak)]
        lines += [line(track, where(track, "label") if track.column else None) for track in strong]
        axis = column(latest.clock) if latest.clock and not (latest.is_date or latest.unit == "year") else None
        return Chart(lines=lines, axis=axis, is_date=latest.is_date, percent=scale.style == "percent", wide=True)
