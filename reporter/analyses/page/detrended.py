"""What differs around the trend, as points of page 1: the season, and the columns that a series moves with."""

from reporter.analyses.page.charts import groups_chart, same
from reporter.analyses.page.differences import Difference
from reporter.analyses.page.slots import Scale, column, message, percent, place, size
from reporter.results.associations import Association, Steps
from reporter.results.page import Bar, Chart, Measured, Message, Point, Slot
from reporter.results.result import Result
from reporter.tables.types.dates import WEEKDAYS

# A season's gaps are percentages if the course's high is this many times its low.
_MULTIPLE = 1.5
# A number's plain figures are told before its steps if it accounts for this share of the response's variation.
_PLAIN_SHARE = 0.25


def season(result: Result, found: Association) -> Point:
    """As gaps from the trend if that multiplies or outruns the season, and otherwise as plain figures."""
    assert found.within and result.course
    figures = [group.observed or 0 for group in found.within.profile]
    course = [own.observed for own in result.course.landmarks] or [0]
    multiplies = min(*figures, *course) > 0 and max(course) > _MULTIPLE * min(course)
    fact, chart = _told(
        result, found, multiplies or max(course) - min(course) > max(figures) - min(figures), multiplies
    )
    heading = (
        message("heading.weekday" if found.within.profile[0].level in WEEKDAYS else "heading.season")
        if found.name != found.column
        else message("heading.column", column=column(found.name, True))
    )
    if result.course.positions > 1 and found.name != found.column:
        heading = message("heading.cycle", size=result.course.positions)
    return Point(name=found.name, heading=heading, facts=[fact], chart=chart)


def around_trend(result: Result, found: Association, point: Point) -> Point:
    """The point of a column that was compared against the trend. No period has those figures, so it tells changes."""
    trended = result.course and result.course.is_series and found.explained_by == result.course.name
    if trended and found.holds in ("part", "some") and not found.within:
        # A slope between the levels would be mostly the trend's.
        rest = (own for own in point.qualifiers if not own.code.startswith(("holds.", "size.")))
        return point.model_copy(update={"facts": point.facts[:1], "qualifiers": (message("holds.shared_trend"), *rest)})
    if found.strata or not found.within:
        return point
    if found.steps:
        fact, chart = _in_steps(result, found, found.steps)
        # That a gap remains says nothing of steps.
        qualifiers = tuple(own for own in point.qualifiers if own.code != "holds.all")
        point, plain = point.model_copy(update={"qualifiers": qualifiers}), found.model_copy(update={"within": None})
        levels, (low, high) = Difference(result, plain), found.steps.changes
        if (found.share or 0) >= _PLAIN_SHARE and levels.way == ("rises" if high > low else "falls"):
            facts = (levels.facts()[0], message("steps.beyond"), fact)
            return point.model_copy(update={"facts": facts, "chart": levels.chart()})
    elif found.within.groups[0].side and not found.within.unit:
        fact, chart = _told(result, found, True, False)
    else:
        return point
    if fact.code in ("season.plain", "season.detrended"):
        return point
    return point.model_copy(update={"facts": (fact, *point.facts[1:]), "chart": chart})


def _in_steps(result: Result, found: Association, steps: Steps) -> tuple[Message, Chart]:
    scale, changes = Scale.of(result), list(steps.changes)
    if steps.relative or scale.base:
        changes = [scale.base**change - 1 for change in changes] if scale.base else changes
        figures = [percent(change) for change in changes]
    else:
        figures = scale.figures(changes, changes[1] - changes[0])
    low, high = (figure.model_copy(update={"signed": True}) for figure in figures)
    name, code = column(found.name), "steps" if steps.either_way else "steps.usual"
    response = column(scale.name or result.response.name)
    bars = [
        Bar(label=message(f"{code}.{side}"), value=figure, strong=figure is high)
        for side, figure in (("up", high), ("down", low))
    ]
    periods = message(f"steps.in.{steps.unit.removeprefix('work')}")
    slots: dict[str, Slot] = {"response": response, "column": name, "figure": high, "other_figure": low}
    return message("steps.when" + ".usual" * (not steps.either_way), periods=periods, **slots), Chart(bars=bars)


def _told(result: Result, found: Association, as_gaps: bool, relative: bool) -> tuple[Message, Chart]:
    assert found.within
    groups, (low, high) = found.within.profile, sorted(found.within.groups, key=lambda group: group.observed or 0)
    bottom, top = (next(at for at, group in enumerate(groups) if same(group, own)) for own in (low, high))
    scale, mean = Scale.of(result), sum(group.observed or 0 for group in groups) / len(groups)
    as_gaps &= scale.style == "amount" and not scale.base and (low.observed or 0) < mean < (high.observed or 0)
    if as_gaps:
        scale, unit = (Scale("percent", 100), mean) if relative else (scale, 1)
        ends = [{end: getattr(group, end) for end in ("observed", "lower", "upper")} for group in groups]
        gaps = [{end: (y - mean) / unit for end, y in own.items() if y is not None} for own in ends]
        groups = tuple(group.model_copy(update=own) for group, own in zip(groups, gaps, strict=True))
    values = [group.observed or 0 for group in groups]
    figures = scale.figures(values, values[top] - values[bottom])
    moves = result.course and result.course.moves and scale.style == "percent"
    fact = message(
        "season.relative" if as_gaps else "season.detrended" if moves or scale.base else "season.plain",
        measure=Measured(),
        figure=figures[top],
        place=place(found, high, "first"),
        other_figure=size(figures[bottom]) if as_gaps else figures[bottom],
        other_place=place(found, low, "again"),
    )
    return fact, groups_chart(found, groups, figures, scale, high)
