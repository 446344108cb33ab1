"""The column that says whether a time ended in the event, or a value lay below its detection limit."""

from dataclasses import dataclass

import numpy as np

from reporter.errors import InputError, suggestion
from reporter.settings import Modelling
from reporter.study.roles.recognition.candidates import candidates, joined, seen, vocabulary, words
from reporter.tables.table import Column, Table, find_name, fold
from reporter.tables.types import naming
from reporter.tables.types.labelled import as_factor

_UNITS = vocabulary("time times t day days week weeks month months year years yrs hours cycles")
_FOLLOW_UP = vocabulary(
    "survival surv survtime survt futime followup follow fu stime os pfs dfs rfs efs dss tte lenfol rfstime ttf"
)
_SPELLS = vocabulary("tenure duration lifetime lifespan spell")
_CENSORED = vocabulary("censored cnsr censoring alive")
_EITHER_WAY = vocabulary("cens censor")
_HAPPENED = vocabulary(
    "event delta fustat fstat observed died dead death deceased mortality failed failure fail relapse relapsed"
    " recurrence recurred progression progressed arrest"
)
_LEFT = vocabulary("churn churned attrition left quit exited cancelled canceled")
_STATES = vocabulary("status outcome")
_FILLERS = _FOLLOW_UP | vocabulary("is has was flag indicator ind vital patient right occurred up overall in of")
_YES, _NO = vocabulary("1 yes y true t"), vocabulary("0 no n false f")
_ONGOING = vocabulary("alive living censored censor survived active ongoing running working suspended free stayed")
_UNDETECTED = vocabulary("censored cen nondetect nd bdl belowlod belowloq belowlimit belowdetection blq bloq")


@dataclass(frozen=True)
class EventColumn:
    """`level` marks the event. `assumed` says that convention chose it, and not the flag or the level's own words."""

    column: str
    level: str
    assumed: bool

    def censored(self, table: Table) -> np.ndarray:
        column = as_levels(table.column(self.column))
        return np.array([*(level != self.level for level in column.levels), True])[column.values]


def as_levels(column: Column) -> Column:
    return as_factor(column) if column.kind == "numeric" else column


def find_event(table: Table, response: Column, settings: Modelling, guess: bool) -> EventColumn | None:
    """The event that --event names or, if `guess`, the one that goes with a response that is named as a time."""
    if settings.event:
        return _named(table, response, settings.event)
    insisted = settings.task == "duration"
    if settings.event is False or not guess or response.kind != "numeric" or seen(response).min() < 0:
        return None
    followed = insisted or _names_follow_up(response)
    if not (followed or _names_bare_time(response) or words(response) & (_SPELLS | _UNITS)):
        return None
    # The time of a delivery or a stay in hospital has a status too, but is not cut short by it.
    wanted = _CENSORED - {"alive"} | _EITHER_WAY | {"event"}
    if followed or _names_bare_time(response) or words(response) & _SPELLS:
        wanted |= _CENSORED | _HAPPENED | _LEFT | _STATES
    wanted |= words(response) - _UNITS - _FILLERS if "to" in words(response) else set()
    found = [
        column
        for column in candidates(table, response, settings, dropped=True)
        if words(column) & wanted
        and words(column) <= wanted | _FILLERS | words(response)
        and _could_mark(column, followed)
    ]
    if not found:
        return None
    ranks = [(len(words(c) & words(response)), bool(words(c) & (_CENSORED | _STATES | {"event"}))) for c in found]
    best = [column for column, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
    events = [_by_convention(as_levels(column), response) for column in best]
    if any((event.censored(table) != events[0].censored(table)).any() for event in events[1:]):
        raise InputError(
            f"{response.name!r} looks like a time to an event, which could be {best[0].name!r} or {best[1].name!r}. "
            "Name it with --event COL, or give --no-event."
        )
    return events[0]


def markers(table: Table, event: EventColumn) -> list[str]:
    """The event's column, and any other that is named as one and says the same."""
    censored, named = event.censored(table), _CENSORED | _EITHER_WAY | _HAPPENED | _LEFT | _STATES
    alike = [c for c in table.columns if words(c) & named and len(np.unique(c.numbers())) == 2]
    return [event.column, *(c.name for c in alike if not np.ptp(1 * (c.numbers() == c.numbers()[0]) ^ censored))]


def follow_up_times(table: Table, response: Column, settings: Modelling) -> list[str]:
    """When the event is the response, the time for which a row was followed is a result of it.

    A customer's tenure is known beforehand, and stays. So does a bare "time" beside a status such as good or bad.
    """
    named = bool(words(response) & (_CENSORED | _EITHER_WAY | _HAPPENED | {"survived"}))
    if not named and "status" not in words(response):
        return []
    bare = ("time", "days", "months") if named or _could_mark(response, False) else ()
    times = [c for c in candidates(table, response, settings) if c.kind == "numeric" and seen(c).min() >= 0]
    return [c.name for c in times if _names_follow_up(c) or joined(c) in bare]


def detection_flag(table: Table, response: Column, settings: Modelling) -> EventColumn | None:
    """A yes-or-no column that marks the response's low values as limits, as laboratories export them."""
    own = "".join(naming.words(response.name))
    for column in candidates(table, response, settings, dropped=True):
        name = "".join(naming.words(column.name)).replace(own, "").removeprefix("is").removesuffix("flag")
        if name not in _UNDETECTED or (pair := _yes_and_no(as_levels(column))) is None:
            continue
        flag = EventColumn(column.name, pair[1], assumed=False)
        below, known = flag.censored(table), ~response.missing & ~column.missing
        limits, exact = response.values[known & below], response.values[known & ~below]
        if len(limits) and len(exact) and np.median(limits) <= np.median(exact):
            return flag
    return None


def _names_follow_up(column: Column) -> bool:
    found = words(column)
    timed = bool(found & _UNITS)
    rest = found - _FILLERS - _UNITS - _SPELLS
    return (bool(found & _FOLLOW_UP) and not rest) or (
        timed and bool(found & {"to", "until"}) and bool(rest & (_HAPPENED | _LEFT))
    )


def _names_bare_time(column: Column) -> bool:
    return bool(words(column) & _UNITS) and (
        words(column) <= _UNITS | _HAPPENED | {"in", "obs"} or "to" in words(column)
    )


def _could_mark(column: Column, followed: bool) -> bool:
    """Two codes, or words of which one means that nothing has happened yet. After a follow-up time, more codes."""
    if column.kind == "date" or not 2 <= len(np.unique(seen(column))) <= 5:
        return False
    levels = _present(as_levels(column))
    coded = all(level.isdigit() for level in levels) and (len(levels) == 2 or followed or joined(column) == "status")
    return coded or _yes_and_no(as_levels(column)) is not None or any(map(_is_ongoing, levels))


def _present(column: Column) -> list[str]:
    return [level for level, count in zip(column.levels, column.counts(), strict=True) if count]


def _is_ongoing(level: str) -> bool:
    return not _ONGOING.isdisjoint(naming.words(level)) and "not" not in naming.words(level)


def _yes_and_no(column: Column) -> tuple[str, str] | None:
    levels = sorted(_present(column), key=lambda level: fold(level) in _NO)
    return (levels[0], levels[1]) if len(levels) == 2 and fold(levels[0]) in _YES and fold(levels[1]) in _NO else None


def _by_convention(column: Column, response: Column) -> EventColumn:
    """As in R's Surv, the event is 1 of 0 and 1, 2 of 1 and 2, or true; in a column named "censored", the other."""
    levels = _present(column)
    ended = [level for level in levels if not _is_ongoing(level)]
    if len(ended) == 1 and len(levels) > 1:
        return EventColumn(column.name, ended[0], assumed=False)
    pair = _yes_and_no(column) or (("2", "1") if sorted(levels) == ["1", "2"] else None)
    if pair and words(column) & _CENSORED and pair[0] != "2":
        return EventColumn(column.name, pair[1], assumed=True)
    if pair and not words(column) & (_CENSORED | _EITHER_WAY):
        return EventColumn(column.name, pair[0], assumed=True)
    # "cens" is coded both ways in the literature. Rows that share the last time were still going when the study ended.
    last = column.values[(response.values == np.nanmax(response.values)) & ~column.missing]
    if len(levels) == 2 and len(last) >= 5 and not np.ptp(last):
        return EventColumn(column.name, next(v for v in levels if v != column.levels[last[0]]), assumed=True)
    raise InputError(
        f"{response.name!r} looks like a time to an event, but which value of {column.name!r} is the event? "
        f"Give --event {column.name}=LEVEL with one of {', '.join(levels[:6])}; or --no-event for a plain quantity."
    )


def _named(table: Table, response: Column, given: str) -> EventColumn:
    whole = find_name(given, {column.name for column in table.columns})
    name, _, level = given.rpartition("=") if "=" in given and not whole else (given, "", "")
    column = table.column(name, "--event")
    if column.name == response.name or column.kind == "date":
        raise InputError(f"--event needs a column that says whether each time ended in the event, not {column.name!r}.")
    column = as_levels(column)
    if not level:
        return _by_convention(column, response)
    if (found := find_name(level, _present(column))) is None:
        raise InputError(f"--event: {column.name!r} has no value {level!r}.{suggestion(level, column.levels)}")
    return EventColumn(column.name, found, assumed=False)
