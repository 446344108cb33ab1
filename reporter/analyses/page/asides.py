"""The columns that get a line on page 1 and no chart: which way each points, or that it shows nothing."""

from collections.abc import Collection, Iterator

from reporter.analyses.page.course import Path
from reporter.analyses.page.differences import Difference, where_higher
from reporter.analyses.page.slots import association, column, columns, message, overall_of
from reporter.results.associations import Association
from reporter.results.page import Message
from reporter.results.result import Result

_MOST_NAMED, _ROOM_FOR_HINTS = 4, 4
_LEVEL, _STRICTER = 0.05, 0.02
# A column that accounts for this share of the variation plainly differs in the table, whatever its test says.
PLAIN_SHARE = 0.25
# A column is said to show nothing only if both its tests are this far from passing.
_QUIET = 0.1
# Of so few columns, those that show nothing are named too. Among more than the second, that is no news.
_FEW_COLUMNS, _MOST_FOR_NULLS = 10, 20
_EACH_A_WORD = 5
# A gap that shows only like for like is not worth the words unless it adds this share of the variation.
_SLIGHT, _SLIGHT_BESIDE_LEAD = 0.025, 0.06
# A gap that others account for is named if it is this large beside the lead, in shares of the variation.
_BESIDE_LEAD, _LARGE_SHARE = 0.6, 0.15


def asides(result: Result, told: Collection[str | None], last_lead: str | None) -> Iterator[Message]:
    """`told` have points of their own."""
    overall = overall_of(result)
    told = {*told, *(name for family in (result.survey.families if result.survey else ()) for name in family.items)}
    if (path := Path.of(result)) and path.course.name not in told and (moved := path.aside()):
        told.add(path.course.name)
        yield moved
    also = [
        found for name in overall.named if name not in (*told, *overall.sisters) if (found := association(result, name))
    ]
    yield from _directions(result, also)
    yield from _overlapping(result, told)
    told |= {name for cells in overall.interactions for name in (cells.name, cells.modifier)}
    told |= {overall.pair.name} if overall.pair else set()
    told |= {result.course.by.name} if result.course and result.course.by else set()
    quiet = [a for a in result.associations if a.name not in told and a.form != "dates" and a.name == a.column]
    hinted = [own for own in (Difference(result, found) for found in quiet) if _is_hinted(own, overall.tested)]
    if 0 < len(overall.named) <= _ROOM_FOR_HINTS and (places := where_higher(hinted[:2])):
        yield message(f"aside.perhaps.{_more(result)}", places=places)
    yield from _nulls(
        result, [a for a in quiet if all(a.name != b.explained_by for b in result.associations if b.name in told)]
    )
    if sisters := [name for name in overall.sisters if name not in told]:
        yield message("aside.sisters", columns=columns(sisters, 3))
    if last_lead and overall.lead and last_lead != overall.lead and overall.named:
        yield message("aside.last_lead", column=column(last_lead))


def _more(result: Result) -> str:
    return "longer" if result.response.kind == "duration" else "higher"


def _directions(result: Result, found: list[Association]) -> Iterator[Message]:
    """Where the figure is higher as observed; where only like for like; and the columns with no one direction."""
    told = [Difference(result, own) for own in found]
    told = [own for own in told if _is_worth_words(own)]
    told, rest = told[:_MOST_NAMED], [own.found.name for own in told[_MOST_NAMED:]]
    for suffix, adjusted in (("", False), (".adjusted", True)):
        if places := where_higher([own for own in told if own.is_adjusted == adjusted]):
            yield message(f"aside.{_more(result)}{suffix}", places=places)
    if mixed := [*(own.found.name for own in told if not own.higher), *rest]:
        yield message("aside.also", columns=columns(mixed, 3))


def _is_worth_words(told: Difference) -> bool:
    found, own = told.found, told.found.own_share
    if own is None or told.is_adjusted:
        lead = association(told.result, overall_of(told.result).lead)
        return own is None or own >= min(_SLIGHT, _SLIGHT_BESIDE_LEAD * ((lead and lead.share) or 1))
    unsure = found.holds in ("unsure", "entangled") and (found.p_value or 1) > _QUIET
    return not unsure and not (told.is_slight and overall_of(told.result).tested > _FEW_COLUMNS)


def _overlapping(result: Result, told: Collection[str | None]) -> Iterator[Message]:
    """Among few columns, a large observed gap is not passed over in silence because others account for it."""
    overall = overall_of(result)
    points = [Difference(result, found) for found in result.associations if found.name in told]
    largest = max((point.found.share or 0 for point in points), default=0)
    said = {*told, *(own.found.name for point in points for own in point.followers(told))}
    large = [
        Difference(result, found)
        for found in result.associations
        if found.name not in said and found.holds in ("explained", "shadowed", "between_units")
        if (found.share or 0) > max(_LARGE_SHARE, _BESIDE_LEAD * min(largest, 0.5)) and not found.within
    ]
    steady = sorted((own for own in large if isinstance(own.higher, str)), key=lambda own: -(own.found.share or 0))
    if overall.tested <= _FEW_COLUMNS and (
        places := where_higher([o for o in steady if o.higher == steady[0].higher][:2])
    ):
        yield message(f"aside.overlapping.{_more(result)}", places=places)


def _is_hinted(told: Difference, tested: int) -> bool:
    """Of few columns, one that would be clear like for like had it been the only one tested."""
    found = told.found
    level = _LEVEL if found.form != "bands" or tested <= _EACH_A_WORD else _STRICTER
    passes = (found.p_value or 1) < level and (found.p_alone or 1) < (1 if found.form != "bands" else _QUIET)
    is_possible = (found.holds, found.evidence) == ("unclear", "possible")
    return is_possible and passes and tested <= _FEW_COLUMNS and bool(told.higher) and not told.result.experiment


def _nulls(result: Result, quiet: list[Association]) -> Iterator[Message]:
    tested = overall_of(result).tested
    hardly = [a.name for a in quiet if a.holds == "negligible"]
    # A reader is likelier to have come with a question about a category than about a number.
    unclear = [
        a.name
        for a in sorted(quiet, key=lambda a: a.form == "bands")
        if (a.holds, a.evidence) == ("unclear", "none") and (a.share or 0) <= PLAIN_SHARE
        if min(a.p_alone or 1, a.p_value or 1) > _QUIET or tested <= _EACH_A_WORD
    ]
    if unclear and tested <= _FEW_COLUMNS and not result.experiment:
        yield message("aside.unclear", columns=columns([*unclear, *hardly], 4))
    elif hardly and tested <= _MOST_FOR_NULLS:
        yield message("aside.hardly", columns=columns(hardly, 3))
