"""A survey on page 1: one point ranks the families of questions, and the net promoter score is a key figure."""

from collections.abc import Iterator

from reporter.analyses.page.effects import ends
from reporter.analyses.page.slots import Scale, column, message, percent, rounded, size
from reporter.results.page import Bar, Chart, KeyFigure, Measured, Message, Page, Point, Quoted
from reporter.results.result import Result
from reporter.results.survey import Family

_MOST_BARS, _MOST_TOLD = 7, 3
# A response with a longer name than this is a question, which stays out of sentences.
_LONG_NAME = 30


def promoter_figures(result: Result, page: Page) -> Iterator[KeyFigure]:
    found = result.survey and result.survey.net_promoter
    if found and page.opening == "differences":
        high, low = percent(found.promoters), percent(found.detractors)
        score = rounded(found.score.estimate or 0, decimals=0).model_copy(update={"signed": True})
        yield KeyFigure(figure=score, label=message("key.promoters", promoters=high, detractors=low))


def with_families(result: Result, page: Page) -> Page:
    """In place of the point on the question that speaks for the leading family."""
    families = result.survey.families if result.survey else ()
    if not families or all(point.name != families[0].items[0] for point in page.points):
        return page
    lead, record = families[0], next(c for c in result.data.columns if c.name == result.response.name)
    long = len(record.label or record.name) > _LONG_NAME
    points = [_point(result, families, long) if point.name == lead.items[0] else point for point in page.points]
    title = page.title
    if page.opening == "differences" and page.points[0].name == lead.items[0]:
        title = message(
            f"title.family.{'long' if long else _way(lead)}", topic=Measured(style="rate"), family=_name(lead)
        )
    return page.model_copy(update={"points": tuple(points), "title": title})


def _way(family: Family) -> str:
    return "rises" if (family.slope.estimate or 0) > 0 else "falls"


def _name(family: Family) -> Message:
    if family.theme:
        return message("family.theme", theme=Quoted(text=family.theme))
    return message("family.items", column=column(family.items[0]), count=len(family.items) - 1)


def _point(result: Result, families: tuple[Family, ...], long: bool) -> Point:
    scale, lead = Scale.of(result), families[0]
    gap = scale.gap(lead.slope)
    slopes = [scale.gap(own.slope, gap[0].decimals)[0] for own in families]
    slots = {"family": _name(lead), "measure": Measured(), "size": size(gap[0]), **ends(gap)}
    facts = [message(f"family.lead.{_way(lead)}{'.long' * long}", **slots)]
    following = [(own, slope) for own, slope in zip(families[1:], slopes[1:], strict=True) if own.clear]
    facts += [
        message("family.next", family=_name(own), size=slope.model_copy(update={"signed": True}))
        for own, slope in following[: _MOST_TOLD - 1]
    ]
    unclear = [_name(own) for own in families if not own.clear]
    if len(unclear) == 2:
        unclear = [message("family.pair", first=unclear[0], second=unclear[1])]
    bars = [
        Bar(
            label=Quoted(text=own.theme) if own.theme else column(own.items[0]),
            value=slope,
            lower=scale.gap(own.slope)[1].value,
            upper=scale.gap(own.slope)[2].value,
            strong=own.clear,
        )
        for own, slope in zip(families[:_MOST_BARS], slopes, strict=False)
    ]
    qualifiers = [message("family.unclear", family=unclear[0])] if len(unclear) == 1 else []
    return Point(
        name=lead.items[0],
        heading=message("heading.families"),
        facts=facts,
        qualifiers=[*qualifiers, message("family.method")],
        chart=Chart(bars=bars),
    )
