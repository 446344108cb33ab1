"""The columns that get a line on page 1 and no chart. In a narrow table, every column is accounted for."""

from collections.abc import Collection, Iterator

from reporter.analyses.page.charts import MOST_BARS
from reporter.analyses.page.course import Path
from reporter.analyses.page.differences import Difference, where_higher
from reporter.analyses.page.slots import column, columns, message, overall_of, percent
from reporter.results.associations import Association
from reporter.results.page import Message, Noun
from reporter.results.result import Result

_MOST_LINES, _MOST_ASIDES, _MOST_DIRECTIONS = 3, 3, 2
# Where there are more asides than that, these go, in this order.
_DISPENSABLE = ("aside.repeating", "aside.possible", "aside.smaller", "aside.hardly")
# P-values: of a gap that no one would put down to chance, of one that might be real, and of one that shows nothing.
_PLAIN, _LEVEL, _QUIET = 0.001, 0.05, 0.1
# A column that accounts for this share of the variation plainly differs in the table, whatever its test says.
PLAIN_SHARE = 0.25
# Of so few columns each is named, and of the second each that may differ has its figures. Among more than the third,
# that one hardly differs is no news.
_FEW_COLUMNS, _EACH_A_WORD, _MOST_FOR_NULLS = 12, 4, 25
# A gap is worth its figures if it is this share of the variation, and this large beside the lead's.
_SMALL, _BESIDE_LEAD = 0.01, 0.06
# A gap that shows only like for like, or a peak or a doubt, takes more words, and so must be this large.
_SLIGHT, _BENT = 0.025, 0.05
# A gap of the first share is not passed over because others account for it. From the second, a column is the response.
_LARGE, _NEAR_COPY = 0.12, 0.9
# A sister outcome moves with the response if it accounts for this share of it, as a correlation of 0.2 does.
_MOVES = 0.04
# The ends of a long list are quoted if they have so many rows.
_ROWS_IN_LIST = 6


def asides(result: Result, told: Collection[str | None], last_lead: str | None, room: int) -> Iterator[Message]:
    """`told` have points of their own. There is `room` for so many lines of figures, and always for one."""
    # Where the measure must be named in each line, one is enough.
    room = 1 if result.response.kind in ("multiclass", "duration") else max(min(room, _MOST_LINES), 1)
    lines = list(_lines(result, told, room))
    full = sum(line.code.startswith(("aside.line", "aside.qualified")) for line in lines) >= room
    for code in (*_DISPENSABLE, "aside.overlapping") if full else _DISPENSABLE:
        lines = [line for line in lines if not line.code.startswith(code)] if len(lines) > _MOST_ASIDES else lines
    yield from lines
    overall = overall_of(result)
    if (units := overall.clustering) and not overall.named and units.share > PLAIN_SHARE:
        yield message("aside.between", unit=Noun(column=units.name), share=percent(units.share))
    if last_lead and overall.lead and last_lead != overall.lead and overall.named:
        yield message("aside.last_lead", column=column(last_lead))


def _lines(result: Result, told: Collection[str | None], room: int) -> Iterator[Message]:
    overall = overall_of(result)
    points = [Difference(result, found) for found in result.associations if found.name in told]
    said = {*told, *(own.found.name for point in points[:1] for own in point.followers(told))}
    said |= {name for family in (result.survey.families if result.survey else ()) for name in family.items}
    said |= set() if overall.named else _crossed(result)
    if (path := Path.of(result)) and path.course.name not in said and (moved := path.aside()):
        said.add(path.course.name)
        yield moved
    rest = [Difference(result, a) for a in result.associations if a.name not in said and _is_compared(a)]
    lead = max((point.found.share or 0 for point in points if not point.is_listing), default=0)
    lines = _worth_a_line(rest, lead)[:room]
    shared = max((own.found.share or 0 for own in rest if own not in lines and _overlaps(own, lead)), default=0)
    if len(lines) == room > 1 and shared > (weakest := min(own.found.share or 0 for own in lines)):
        # A large gap that other columns may account for would be missed more than a small one of its own.
        lines = [own for own in lines if (own.found.share or 0) > weakest]
    yield from (own.line() for own in lines)
    said |= {own.found.name for own in lines} | {point.found.explained_by for point in points if point.is_adjusted}
    hidden = [own for own in rest if own.found.name not in said and _is_hidden(own, lead)][:2]
    overlapping = [own for own in rest if own.found.name not in said and _overlaps(own, lead)]
    overlapping = sorted(overlapping, key=lambda own: -(own.found.share or 0))[:3]
    for code, some in (("aside.higher.adjusted", hidden), ("aside.overlapping", overlapping)):
        if any(point.found.clear for point in points) and (places := where_higher(some)):
            said |= {own.found.name for own in some}
            yield message(code, places=places)
    said |= {own.name for own in (overall.pair, result.course and result.course.by) if own}
    yield from _named_only(result, [own.found for own in rest if own.found.name not in said], lead)
    yield from _set_aside(result, told, lead, len(lines) < 2)


def _set_aside(result: Result, told: Collection[str | None], lead: float, has_room: bool) -> Iterator[Message]:
    """A total or a sister outcome has its figures if it outdoes the lead, unless it is all but the response."""
    aside = [Difference(result, a) for a in result.associations if a.holds in ("sister", "derived")]
    aside = [own for own in aside if has_room and own.way and lead < (own.found.share or 0) < _NEAR_COPY]
    closest = max(aside, key=lambda own: own.found.share or 0, default=None)
    if closest:
        yield closest.line()
    overall = overall_of(result)
    said = (*told, closest and closest.found.name, overall.logarithm and overall.logarithm.of)
    moving = {own.name for own in result.associations if (own.share or 0) > _MOVES}
    if sisters := [name for name in overall.sisters if name in moving and name not in said]:
        yield message("aside.sisters", columns=columns(sisters, 3))


def _overlaps(told: Difference, lead: float) -> bool:
    """A number with a large gap, though the findings could account for it."""
    found = told.found
    shared = told.repeats_others or found.holds in ("explained", "shadowed", "between_units")
    large = (found.share or 0) > max(_LARGE, lead / 3) and overall_of(told.result).tested <= _MOST_FOR_NULLS
    return shared and large and isinstance(told.higher, str) and not found.within


def _is_compared(found: Association) -> bool:
    """Not a twin, a sister, a total or a date. A date's months and weekdays are, if they differ."""
    aside = found.holds in ("companion", "sister", "derived") or found.form == "dates"
    return not aside and (found.name == found.column or found.clear)


def _worth_a_line(rest: list[Difference], lead: float) -> list[Difference]:
    """The further findings from the largest, and a gap or two that a reader would ask about, though in doubt."""
    plain = sorted(filter(_reads_plainly, rest), key=lambda own: -(own.found.share or 0))
    findings = [own for own in plain if _is_further_finding(own, lead)]
    # A line does not say how much of its gap holds, so those whose gaps are their own come first.
    findings.sort(key=lambda own: -(own.found.share or 0) * (own.found.own_share or 0))
    asked = [own for own in plain if _would_be_missed(own, lead)][: 1 if findings else 2]
    return [*findings[: _MOST_LINES - len(asked)], *asked]


def _reads_plainly(told: Difference) -> bool:
    """Whether two observed figures tell it."""
    found = told.found
    own, share = found.own_share or 0, found.share or 0
    bent = found.shape in ("hump", "dip") and not (found.clear and own > _SLIGHT)
    faint = (found.within and own < _SLIGHT) or (found.shape == "wavering" and share < _BENT)
    thin = told.is_listing and not (found.clear and min(group.rows for group in told.pair) >= _ROWS_IN_LIST)
    return not (found.shape == "uneven" or bent or faint or thin or found.holds in ("hidden", "trending"))


def _is_further_finding(told: Difference, lead: float) -> bool:
    found, narrow = told.found, overall_of(told.result).tested <= _FEW_COLUMNS
    large = (found.share or 0) >= max(_SMALL, _BESIDE_LEAD * lead) or (narrow and not told.is_slight)
    large &= not told.is_listing or (found.share or 0) > lead / 2
    return found.clear and large and not (told.repeats_others or told.is_adjusted)


def _would_be_missed(told: Difference, lead: float) -> bool:
    """A reader is likelier to have come with a question about a category than about a number."""
    found, tested = told.found, overall_of(told.result).tested
    share, p_alone, is_number = found.share or 0, _or_one(found.p_alone), found.form == "bands" and not told.is_code
    if found.holds == "reversed":
        notable = (found.own_share or 0) > _BENT if is_number else tested <= _EACH_A_WORD or share > _LARGE
        return bool(found.explained_by) and notable
    if (found.clear and not told.repeats_others) or told.result.experiment:
        return False
    if tested <= _EACH_A_WORD and (
        found.holds == "between_units" or p_alone < (_LEVEL if is_number or tested > 2 else _QUIET)
    ):
        return not (is_number and told.adds_little)
    if tested <= _FEW_COLUMNS and max(p_alone, _or_one(found.p_value)) < _LEVEL and share > lead / 2:
        return found.holds == "unclear"
    if is_number:
        return (
            found.holds != "explained"
            and p_alone < _PLAIN
            and _or_one(found.p_value) < _LEVEL
            and share > max(_BENT, lead / 2)
        )
    return p_alone < (_LEVEL if tested <= _FEW_COLUMNS else _PLAIN) and share > max(_BENT, lead / 5)


def _is_hidden(told: Difference, lead: float) -> bool:
    """Whether a gap that shows only like for like adds enough to be worth the words."""
    found, narrow = told.found, overall_of(told.result).tested <= _FEW_COLUMNS
    sure = narrow and _or_one(found.p_value) < _PLAIN
    least = min(_BESIDE_LEAD * lead, _SMALL) if sure else _SLIGHT
    return found.clear and told.is_adjusted and found.holds != "reversed" and (found.own_share or 0) >= least


def _named_only(result: Result, rest: list[Association], lead: float) -> Iterator[Message]:
    """Those with smaller gaps, those that only repeat other columns, and those that show little or nothing."""
    overall = overall_of(result)
    narrow = overall.tested <= _FEW_COLUMNS and not result.experiment
    told = [Difference(result, found) for found in rest if narrow]
    if smaller := [own for own in told if own.found.clear and not (own.repeats_others or own.is_adjusted)]:
        if max(own.found.share or 0 for own in smaller) < lead:
            yield _with_directions("aside.smaller", smaller)
        else:
            yield message("aside.also", columns=columns([own.found.name for own in smaller], 3))
    if (
        lead
        and overall.tested <= 2 * _EACH_A_WORD
        and (repeating := [own.found.name for own in told if own.repeats_others or own.adds_little])
    ):
        yield message("aside.repeating", columns=columns(repeating, 3), count=len(repeating))
    unsettled = [a for a in rest if a.holds == "unclear"]
    if overall.named and (hinted := [own for own in told if own.found in unsettled and _is_hinted(own.found)]):
        yield _with_directions("aside.possible", hinted)
    # A part of the date says nothing by itself, and would seem to deny what is told of the whole.
    timed = {own.name for own in result.data.columns if own.reading.role == "time"}
    unsaid = _crossed(result) | (timed - {result.course.name} if result.course else set())
    quiet = _LEVEL if overall.tested <= _EACH_A_WORD or not narrow else _QUIET
    unclear = [
        a.name
        for a in sorted(unsettled, key=lambda a: a.form == "bands")
        if (a.share or 0) <= min(PLAIN_SHARE / 2, max(lead / 3, _SMALL / 2) if overall.named else 1)
        if min(_or_one(a.p_alone), _or_one(a.p_value)) > quiet
        if a.name not in unsaid and (narrow or (a.form != "bands" and a.levels <= MOST_BARS))
    ]
    # Among many columns, a few categories are likely to be what the table was made to compare.
    unclear = unclear if narrow or (len(unclear) <= _MOST_LINES and not result.experiment) else []
    hardly = [a.name for a in rest if a.holds == "negligible" and a.name not in unsaid]
    hardly = hardly if narrow or not unclear else []
    if (unclear or hardly) and overall.tested <= _MOST_FOR_NULLS:
        yield message("aside.unclear" if unclear else "aside.hardly", columns=columns([*unclear, *hardly], 4))


def _crossed(result: Result) -> set[str]:
    """The columns that take part in an interaction."""
    return {name for cells in overall_of(result).interactions for name in (cells.name, cells.modifier)}


def _is_hinted(found: Association) -> bool:
    """A gap that shows only like for like has had two chances, and so needs more."""
    return _or_one(found.p_value) < (_LEVEL if _or_one(found.p_alone) < _LEVEL else _LEVEL / 5)


def _with_directions(code: str, told: list[Difference]) -> Message:
    """Where the figure is higher, if there are few columns and each has a direction. Otherwise their names."""
    directed = all(own.higher and own.found.shape != "hump" for own in told)
    if len(told) <= _MOST_DIRECTIONS and directed and (places := where_higher(told)):
        return message(f"{code}.higher", places=places)
    return message(code, columns=columns([own.found.name for own in told], 3))


def _or_one(p_value: float | None) -> float:
    return 1 if p_value is None else p_value
