"""The columns that get a line on page 1 and no chart. In a narrow table, every column is accounted for."""

from collections.abc import Collection, Iterator

from reporter.analyses.page.course import Path
from reporter.analyses.page.differences import Difference, where_higher
from reporter.analyses.page.slots import column, columns, message, overall_of
from reporter.results.associations import Association
from reporter.results.page import Message
from reporter.results.result import Result

_MOST_LINES = 3
# P-values: of a gap that no one would put down to chance, of one that might be real, and of one that shows nothing.
_PLAIN, _LEVEL, _QUIET = 0.001, 0.05, 0.1
# A column that accounts for this share of the variation plainly differs in the table, whatever its test says.
PLAIN_SHARE = 0.25
# Of so few columns each is named, and of the second each that may differ has its figures. Among more than the third,
# that one hardly differs is no news.
_FEW_COLUMNS, _EACH_A_WORD, _MOST_FOR_NULLS = 10, 4, 20
# A gap is worth its figures if it is this share of the variation, and this large beside the lead's.
_SMALL, _BESIDE_LEAD = 0.01, 0.06
# A gap that shows only like for like, or a peak or a doubt, takes more words, and so must be this large.
_SLIGHT, _BENT = 0.025, 0.05


def asides(result: Result, told: Collection[str | None], last_lead: str | None, room: int) -> Iterator[Message]:
    """`told` have points of their own. There is `room` for so many lines of figures, and always for one."""
    overall = overall_of(result)
    points = [Difference(result, found) for found in result.associations if found.name in told]
    said = {*told, *(own.found.name for point in points[:1] for own in point.followers(told))}
    said |= {name for family in (result.survey.families if result.survey else ()) for name in family.items}
    if (path := Path.of(result)) and path.course.name not in said and (moved := path.aside()):
        said.add(path.course.name)
        yield moved
    rest = [Difference(result, a) for a in result.associations if a.name not in said and _is_compared(a)]
    lead = max((point.found.share or 0 for point in points if not point.is_listing), default=0)
    # Where the measure must be named in each line, one is enough.
    room = 1 if result.response.kind in ("multiclass", "duration") else max(min(room, _MOST_LINES), 1)
    lines = _worth_a_line(rest, lead)[:room]
    yield from (own.line() for own in lines)
    said |= {own.found.name for own in lines} | {point.found.explained_by for point in points if point.is_adjusted}
    hidden = [own for own in rest if own.found.name not in said and _is_hidden(own, lead)][:2]
    if any(point.found.clear for point in points) and (places := where_higher(hidden)):
        said |= {own.found.name for own in hidden}
        yield message(f"aside.{'longer' if result.response.kind == 'duration' else 'higher'}.adjusted", places=places)
    said |= {name for cells in overall.interactions for name in (cells.name, cells.modifier)}
    said |= {own.name for own in (overall.pair, result.course and result.course.by) if own}
    yield from _named_only(result, [own.found for own in rest if own.found.name not in said], lead)
    if sisters := [name for name in overall.sisters if name not in told]:
        yield message("aside.sisters", columns=columns(sisters, 3))
    if last_lead and overall.lead and last_lead != overall.lead and overall.named:
        yield message("aside.last_lead", column=column(last_lead))


def _is_compared(found: Association) -> bool:
    """Not a twin, a sister, a total or a date. A date's months and weekdays are, if they differ."""
    aside = found.holds in ("companion", "sister", "derived") or found.form == "dates"
    return not aside and (found.name == found.column or found.clear)


def _worth_a_line(rest: list[Difference], lead: float) -> list[Difference]:
    """The further findings from the largest, and one gap that a reader would ask about though it may not be its own."""
    plain = sorted(filter(_reads_plainly, rest), key=lambda own: -(own.found.share or 0))
    findings = [own for own in plain if _is_further_finding(own, lead)]
    # A line does not say how much of its gap holds, so those whose gaps are their own come first.
    findings.sort(key=lambda own: -(own.found.share or 0) * (own.found.own_share or 0))
    asked = next((own for own in plain if _would_be_missed(own, lead)), None)
    return [*findings[: _MOST_LINES - 1], asked] if asked else findings


def _reads_plainly(told: Difference) -> bool:
    """Whether two observed figures tell it."""
    found = told.found
    own, share = found.own_share or 0, found.share or 0
    bent = found.shape in ("hump", "dip") and not (found.clear and own > _SLIGHT)
    faint = (found.within and own < _SLIGHT) or (found.shape == "wavering" and share < _BENT)
    return not (found.shape == "uneven" or bent or faint or told.is_listing or found.holds in ("hidden", "trending"))


def _is_further_finding(told: Difference, lead: float) -> bool:
    found, narrow = told.found, overall_of(told.result).tested <= _FEW_COLUMNS
    large = (found.share or 0) >= max(_SMALL, _BESIDE_LEAD * lead) or (narrow and not told.is_slight)
    return found.clear and large and not (told.repeats_others or told.is_adjusted)


def _would_be_missed(told: Difference, lead: float) -> bool:
    """A reader is likelier to have come with a question about a category than about a number."""
    found, tested = told.found, overall_of(told.result).tested
    share, p_alone, is_number = found.share or 0, _or_one(found.p_alone), found.form == "bands" and found.levels > 2
    if found.holds == "reversed":
        return bool(found.explained_by) and tested <= _EACH_A_WORD and not is_number
    if (found.clear and not told.repeats_others) or told.result.experiment:
        return False
    if tested <= _EACH_A_WORD and (
        found.holds == "between_units" or p_alone < (_LEVEL if is_number or tested > 2 else _QUIET)
    ):
        return not (is_number and told.adds_little)
    if is_number:
        return p_alone < _PLAIN and _or_one(found.p_value) < _LEVEL and share > max(_BENT, lead / 2)
    return p_alone < (_LEVEL if tested <= _FEW_COLUMNS else _PLAIN) and share > max(_BENT, lead / 5)


def _is_hidden(told: Difference, lead: float) -> bool:
    """Whether a gap that shows only like for like adds enough to be worth the words."""
    found, narrow = told.found, overall_of(told.result).tested <= _FEW_COLUMNS
    sure = narrow and _or_one(found.p_value) < _PLAIN
    least = min(_BESIDE_LEAD * lead, _SMALL) if sure else _SLIGHT
    return found.clear and told.is_adjusted and found.holds != "reversed" and (found.own_share or 0) >= least


def _named_only(result: Result, rest: list[Association], lead: float) -> Iterator[Message]:
    """Those with smaller gaps, those that only repeat other columns, and those that show nothing."""
    tested = overall_of(result).tested
    hardly = [a.name for a in rest if a.holds == "negligible"]
    if tested > _FEW_COLUMNS or result.experiment:
        yield from [message("aside.hardly", columns=columns(hardly, 3))] * (bool(hardly) and tested <= _MOST_FOR_NULLS)
        return
    told = [Difference(result, found) for found in rest]
    smaller = [own.found for own in told if own.found.clear and not own.repeats_others and not own.is_adjusted]
    if smaller:
        code = "aside.smaller" if max(a.share or 0 for a in smaller) < lead else "aside.also"
        yield message(code, columns=columns([a.name for a in smaller], 3))
    if lead and (repeating := [own.found.name for own in told if own.repeats_others or own.adds_little]):
        yield message("aside.repeating", columns=columns(repeating, 3), count=len(repeating))
    unclear = [
        a.name
        for a in sorted(rest, key=lambda a: a.form == "bands")
        if a.holds == "unclear" and (a.share or 0) <= PLAIN_SHARE / 2
        if min(_or_one(a.p_alone), _or_one(a.p_value)) > (_LEVEL if tested <= _EACH_A_WORD else _QUIET)
    ]
    if unclear or hardly:
        yield message("aside.unclear" if unclear else "aside.hardly", columns=columns([*unclear, *hardly], 4))


def _or_one(p_value: float | None) -> float:
    return 1 if p_value is None else p_value
