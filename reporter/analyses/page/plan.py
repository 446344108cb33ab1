"""Page 1: its opening, and which of the result's findings get a point, a line or nothing."""

from collections.abc import Iterator
from itertools import accumulate

from reporter.analyses.page.alone import described, is_alone
from reporter.analyses.page.asides import PLAIN_SHARE, asides
from reporter.analyses.page.cautions import MOST_CAUTIONS, cautions, left_out
from reporter.analyses.page.change import open_change
from reporter.analyses.page.course import Path
from reporter.analyses.page.detrended import around_trend, season
from reporter.analyses.page.differences import Difference
from reporter.analyses.page.experiment import open_experiment
from reporter.analyses.page.focus import open_focus
from reporter.analyses.page.forecast import open_forecast
from reporter.analyses.page.latest import with_latest
from reporter.analyses.page.modification import modification
from reporter.analyses.page.news import news
from reporter.analyses.page.pairs import paired
from reporter.analyses.page.prediction import prediction
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    columns,
    message,
    overall_figure,
    overall_of,
    percent,
    rounded,
)
from reporter.analyses.page.survey import promoter_figures, with_families
from reporter.results.associations import Association
from reporter.results.page import Conditions, KeyFigure, Measured, Message, Noun, Page, Point, Quoted
from reporter.results.result import Result
from reporter.study.disclosure.pooling import joined_name

MOST_POINTS = 3
# What a page holds, in points: a wide chart takes the room of one and a half, and so does each further block.
_ROOM = 4
# The same in bars, for charts that are taller than the words beside them. A wide chart has its words above it.
_PAGE_BARS, _POINT_BARS, _WIDE_BARS = 27, 4, 11
_FEW_ROWS = 50
# A title names a further finding if it has this much of the lead's share of the variation, up to a large share.
_BESIDE_LEAD, _LARGE_SHARE = 0.25, 0.5
# So many margins make a standard deviation.
_MARGINS = 5
_EVEN = 1.25
# An average of this many times the median is that of a few rows, and is no key figure.
_DWARFS = 20
# Units are counted under the title if they have this many rows each.
_ROWS_IN_UNIT = 1.2
# A segment is a key figure if it is of this many rows, and its share is this many times the overall one.
_SEGMENT_ROWS, _SEGMENT_MULTIPLE = 100, 2
_TOPIC, _RATE = Measured(style="topic"), Measured(style="rate")


def with_page(result: Result, last_lead: str | None = None) -> Result:
    """The last step, so that the page cannot say what the result withholds. `last_lead` led the last report."""
    return result.model_copy(update={"page": plan_page(result, last_lead)})


def plan_page(result: Result, last_lead: str | None = None) -> Page:
    overall = result.explanatory
    if overall is None:
        return _without_associations(result)
    stored = overall.featured if overall.featured is not None else (*filter(None, [overall.lead]), *overall.named)
    featured = tuple(name for name in dict.fromkeys(stored) if association(result, name))[:MOST_POINTS]
    page = with_latest(with_families(result, _opening(result, featured)), result)
    warned = [*page.cautions, *cautions(result, featured)][:MOST_CAUTIONS]
    blocks = len(warned) + bool(result.changes) + bool(result.predictions) + bool(result.style.notes.get("summary"))
    room = _ROOM - (blocks + 1) * 2 // 3 - any(point.chart and point.chart.wide for point in page.points) // 1
    heights = accumulate(map(_height, page.points))
    fitting = sum(height <= _PAGE_BARS - _POINT_BARS * blocks for height in heights)
    points = page.points[: max(min(room + (not blocks), fitting, MOST_POINTS), 1)]
    # A line of figures may wrap, and a title of the user's own pushes the answer down by as much as one.
    lines = 1 + (_PAGE_BARS - _POINT_BARS * blocks - sum(map(_height, points))) // 2 - bool(result.style.title)
    # Predictions that draw on a sister outcome would seem better than any that could be made beforehand.
    aside = (page.opening in ("focus", "experiment", "change") or overall.sisters) and not result.predictions
    return page.model_copy(
        update={
            "scope": (*_scope(result), *page.scope),
            "figures": (*promoter_figures(result, page), *page.figures)[:MOST_POINTS],
            "cautions": tuple(warned),
            "news": news(result),
            "points": points,
            "asides": (*asides(result, {point.name for point in points}, last_lead, lines), *left_out(result)),
            "prediction": None if aside or overall.is_serial or is_alone(result) else prediction(result),
            "footnotes": (*_footnotes(result, points, not page.footnotes), *page.footnotes),
            "further": (*page.points[len(points) :], *_further(result, page.points)),
        }
    )


def _height(point: Point) -> int:
    """In bars."""
    if not point.chart:
        return _POINT_BARS
    return _WIDE_BARS if point.chart.wide else max(len(point.chart.bars), _POINT_BARS)


def _opening(result: Result, featured: tuple[str, ...]) -> Page:
    """The title, the key figures and every point that could be told."""
    overall = overall_of(result)
    found = [own for name in featured if (own := association(result, name))]
    path = timed if (timed := Path.of(result)) and timed.is_telling else None
    if result.forecast and result.forecast.projection:
        title, figures, first = open_forecast(result, result.forecast)
        rest = [_point(result, own, featured, None) for own in found if own.clear and own.name != result.forecast.time]
        return Page(opening="forecast", title=title, figures=figures, points=[first, *rest])
    if is_alone(result):
        title, points = described(result)
        return Page(opening="differences", title=title, figures=list(_key_figures(result)), points=points)
    if result.intervention:
        return open_change(result, result.intervention)
    points = [_point(result, own, featured, path) for own in found]
    if result.experiment:
        page = open_experiment(result, result.experiment)
        return page.model_copy(update={"points": (*page.points, *points[1:])})
    crossed = modification(result, featured)
    if crossed and not overall.named:
        title = message("title.modification", topic=_RATE, **crossed.heading.slots)
        return Page(opening="differences", title=title, figures=list(_key_figures(result)), points=[crossed])
    if crossed:
        after = [
            at + 1 for at, own in enumerate(found) if (own.clear and at < 2) or (path and own.name == path.course.name)
        ]
        points.insert(max(after, default=1), crossed)
    if overall.focus and featured[:1] == (overall.focus.name,) and not (path and path.course.name == featured[0]):
        title, figures, first = open_focus(result, featured)
        return Page(
            opening="focus", title=title, figures=figures or list(_key_figures(result)), points=[first, *points[1:]]
        )
    if path and featured[:1] == (path.course.name,):
        return Page(
            opening="course",
            title=path.title(),
            figures=path.key_figures() or list(_key_figures(result)),
            points=points,
        )
    title = _title(result, found)
    if overall.pair:
        compared, point = paired(result, overall.pair)
        title, points = (title, [*points, point]) if overall.named else (compared, [point])
    return Page(opening="differences", title=title, figures=list(_key_figures(result)), points=points)


def _further(result: Result, told: tuple[Point, ...]) -> Iterator[Point]:
    """The next clear findings, and the course over time whatever it shows."""
    path = Path.of(result)
    names = [name for name in overall_of(result).named if all(point.name != name for point in told)][:MOST_POINTS]
    names += [path.course.name] if path and all(point.name != path.course.name for point in told) else []
    for found in filter(None, (association(result, name) for name in dict.fromkeys(names))):
        yield _point(result, found, (), path)


def _point(result: Result, found: Association, featured: tuple[str, ...], path: Path | None) -> Point:
    if path and found.name == path.course.name:
        return path.point(wide=featured[:1] == (found.name,))
    if result.course and found.name == result.course.season and found.within:
        return season(result, found)
    return around_trend(result, found, Difference(result, found).point(featured))


def _title(result: Result, featured: list[Association]) -> Message:
    """With a direction wherever one sentence can hold it."""
    clear = [
        Difference(result, found)
        for found in featured
        if found.clear and (found is featured[0] or _belongs_in_title(Difference(result, found), featured[0]))
    ]
    path = Path.of(result)
    timed = path.course.name if path and path.is_telling else None
    if not clear and (units := overall_of(result).clustering) and units.share > _LARGE_SHARE:
        return message("title.between", topic=_TOPIC, unit=Noun(column=units.name))
    if not clear:
        plain = featured and (overall_of(result).tested <= MOST_POINTS or (featured[0].share or 0) > PLAIN_SHARE)
        suggestive = bool(featured) and Difference(result, featured[0]).is_suggestive
        hinted = plain and suggestive
        clock = (timed, result.course.season) if result.course else ()
        only = [found.name for found in result.associations if found.name not in clock and not found.through]
        if hinted or (featured and only == [featured[0].name]):
            code = "title.unsettled" if suggestive else "title.no_difference"
            return message(code, topic=_TOPIC, column=column(featured[0].name))
        together = overall_of(result).predictive
        return (
            message("title.together", topic=_TOPIC, columns=columns(together, 3))
            if together
            else message("title.nothing", topic=_TOPIC)
        )
    if all(told.is_slight for told in clear):
        return message("title.slight", topic=_TOPIC, columns=columns([told.found.name for told in clear], MOST_POINTS))
    beside = path and any(found.name == timed for found in featured) and path.beside([t.found.name for t in clear])
    if beside and not all(told.way or told.found.name == timed for told in clear):
        return beside
    if (within := clear[0].found.within) and within.unit and (does := clear[0].predicate(_RATE)):
        # Between the units the gap may run the other way, so the title must say where it holds.
        return message("title.within", unit=Noun(column=within.unit), topic=_RATE, first=does)
    rivals = [own for own in clear[0].followers([found.name for found in featured]) if clear[0].is_rivalled_by(own)]
    if len(clear) == 1 or overall_of(result).dominant or clear[0].agrees:
        if not (rivals and clear[0].way):
            return clear[0].title()
        clear = [clear[0], rivals[0]]
    ways = {
        told.found.name: None
        if told.found.strata or told.found.response_class or told.found.name == timed
        else told.way
        for told in clear
    }
    if timed in ways and result.course and result.course.unit != "step":
        return message(
            "title.differs_most.time", topic=_TOPIC, columns=columns([n for n in ways if n != timed], MOST_POINTS)
        )
    if timed in ways:
        return message("title.differs_most", topic=_TOPIC, columns=columns(list(ways), MOST_POINTS))
    if None in ways.values():
        ways = dict(list(ways.items())[:2])
    if None in ways.values():
        return _title_of_two(clear)
    up, down = (columns([name for name in ways if ways[name] == way], MOST_POINTS) for way in ("rises", "falls"))
    if not (up.names and down.names):
        return message(
            "title.all_rise" if up.names else "title.all_fall", topic=_RATE, columns=up if up.names else down
        )
    return message(
        "title.rise_and_fall" if clear[0].way == "rises" else "title.fall_and_rise", topic=_RATE, up=up, down=down
    )


def _belongs_in_title(told: Difference, lead: Association) -> bool:
    """Beside the lead, a finding must be sizeable, and surely its own."""
    found = told.found
    sizeable = max(found.share or 1, found.own_share or 0) >= _BESIDE_LEAD * min(lead.share or 0, _LARGE_SHARE)
    timed = told.result.course and told.result.course.name == found.name
    return bool(timed or (sizeable and found.holds != "unsure" and not told.repeats_others))


def _title_of_two(clear: list[Difference]) -> Message:
    """A number's direction goes well beside a group's. Two groups in a title are too many to repeat."""
    first, second = (told.predicate(_RATE) for told in clear[:2])
    if first and second and any(told.way for told in clear[:2]):
        return message("title.both", topic=_RATE, first=first, second=second)
    names = [told.found.name for told in clear if not told.is_adjusted]
    if len(names) < 2:
        return clear[0].title()
    return message("title.differs_most", topic=_TOPIC, columns=columns(names, MOST_POINTS))


def _key_figures(result: Result) -> Iterator[KeyFigure]:
    """The overall level, and one further fact about it."""
    overall, response = overall_of(result), result.response
    label, scale, name = Measured(style="label"), Scale.of(result), column(response.name)
    if response.kind == "multiclass":
        # Classes of much the same size were sampled so, and their shares say nothing.
        uneven = response.shares and max(response.shares) > _EVEN * min(response.shares)
        ranked = sorted(zip(response.shares, response.classes, strict=False), reverse=True) if uneven else []
        for share, level in ranked[:MOST_POINTS]:
            yield KeyFigure(figure=percent(share), label=message("key.class", response=name, level=Quoted(text=level)))
        return
    if response.kind == "duration":
        if overall.median is not None:
            yield KeyFigure(
                figure=Scale("amount", name=response.name).one(overall.median),
                label=message("key.median", response=name),
            )
        if response.censoring and (subjects := response.censoring.subject_share):
            yield KeyFigure(figure=percent(subjects), label=message("key.subject_events"))
        elif response.censoring and response.censoring.rows:
            yield KeyFigure(figure=percent(1 - response.censoring.share), label=message("key.events"))
        return
    # A response that was centred, or sampled half and half, has no level to tell.
    centred = overall.measure == "mean" and abs(overall_figure(result) or 0) < (overall.margin or 0) / _MARGINS
    halved = response.kind == "binary" and len(set(response.counts)) == 1
    if (observed := overall_figure(result)) is None or halved or (centred and not scale.base):
        return
    counted = response.kind == "binary" and not response.weights
    counts = {"events": response.counts[1], "size": sum(response.counts)} if counted else {}
    # An average must be told finely enough to lie among the values.
    figure = (
        scale.one(observed)
        if scale.style == "percent"
        else scale.figures([observed], _MARGINS * (overall.margin or 0))[0]
    )
    if scale.base or not overall.median or observed < _DWARFS * overall.median:
        code = "key.counted" if counted else "key.overall"
        yield KeyFigure(figure=figure, label=message(code, measure=label, **counts))
    if overall.pile:
        value = rounded(overall.pile.value, "value", response.name, 12)
        yield KeyFigure(figure=percent(overall.pile.share), label=message("key.pile", response=name, value=value))
    far_below = overall.median is not None and 2 * overall.median < observed
    if overall.median is not None and not scale.base and (far_below or not overall.pile):
        yield KeyFigure(figure=scale.as_stored(overall.median), label=message("key.typical"))
    for segment in result.segments.segments[:1] if result.segments and counted else ():
        if (
            segment.rows >= _SEGMENT_ROWS
            and segment.confirmed >= _SEGMENT_MULTIPLE * observed
            and len(segment.conditions) > 1
        ):
            where = Conditions(conditions=segment.conditions)
            described = message("key.segment.named", measure=label, size=segment.rows, conditions=where)
            yield KeyFigure(figure=percent(segment.observed), label=described)


def _scope(result: Result) -> Iterator[Message]:
    weights = result.response.weights
    if weights and weights.kind == "frequency":
        yield message("scope.cases", count=round(weights.total))
    else:
        yield message("scope.rows", count=result.data.rows_used)
    for note in (note.values for note in result.data.notes if note.code == "gathered"):
        yield message(f"scope.{'summed' if note['summed'] else 'averaged'}.{note['unit']}")
    units = [own for own in result.data.columns if own.reading.role == "unit" and not own.missing]
    repeated = [own for own in units if 2 < own.distinct <= result.data.rows_used / _ROWS_IN_UNIT]
    if unit := max(repeated, key=lambda own: own.distinct, default=None):
        if unit.name in overall_of(result).nouns:
            yield message("scope.units", size=unit.distinct, units=Noun(column=unit.name, plural=True))
        else:
            yield message("scope.values", size=unit.distinct, column=column(unit.name))
    if result.course and result.course.unit != "step" and len(result.course.stretches) > 1:
        yield message("scope.period", **Path(result, result.course).scope)


def _footnotes(result: Result, points: tuple[Point, ...], on_causes: bool) -> Iterator[Message]:
    """How to read the page."""
    response, name = result.response, column(result.response.name)
    censoring = response.censoring
    if censoring and censoring.side == "right" and censoring.column:
        yield message("note.event", column=column(censoring.column), level=Quoted(text=censoring.event or ""))
    elif censoring and censoring.side == "below":
        yield message("note.below_limit", share=percent(censoring.share), response=name)
    if response.weights and response.weights.kind == "survey":
        yield message("note.weighted", column=column(response.weights.column))
    for note in (note for note in result.data.notes if note.code == "cell_counts"):
        yield message("note.cell_counts", column=column(note.columns[0]), response=name)
    told = {point.name for point in points}
    if any(note.code == "stand_ins" for own in result.data.columns if own.name in told for note in own.notes):
        yield message("note.stand_ins")
    groups = (group for found in result.associations if found.name in told for group in found.profile)
    if any(joined_name(group.level) for group in groups):
        yield message("note.pooled")
    if logarithm := overall_of(result).logarithm:
        yield message("note.logarithm", response=name, column=column(logarithm.of))
    charts = [point.chart for point in points if point.chart]
    if any(bar.lower is not None for chart in charts for bar in chart.bars):
        yield message("note.ranges")
    compared = on_causes and any(
        point.name and not (result.course and point.name in (result.course.name, result.course.season))
        for point in points
    )
    if not result.drivers and compared:
        yield message("note.absence")
    elif compared:
        if result.data.rows_used < _FEW_ROWS and not response.weights and not response.exposure:
            yield message("note.few_rows", count=result.data.rows_used)
        yield message("note.causes")


def _without_associations(result: Result) -> Page:
    """A result of schema 1 has only the drivers of prediction."""
    drivers, target = [driver.name for driver in result.drivers], Measured(style="target")
    title = (
        message("title.predictors", target=target, columns=columns(drivers, 3))
        if drivers
        else message("title.no_predictors", target=target)
    )
    return Page(
        opening="differences",
        title=title,
        scope=[message("scope.rows", count=result.data.rows_used)],
        cautions=cautions(result, drivers),
        asides=list(left_out(result)),
        news=news(result),
        prediction=prediction(result),
        footnotes=[message("note.causes")] if drivers else [],
    )
