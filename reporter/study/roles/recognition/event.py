"""The column that says whether a time ended in the event, or a value lay below its detection limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reporter.errors import InputError, suggestion
from reporter.results.data import Basis, Question
from reporter.settings import Modelling, flags
from reporter.study.roles import kinship
from reporter.study.roles.evidence import (
    MOST_ENDINGS,
    SCANNED_COLUMNS,
    distinct,
    is_whole,
    levels_meant,
    rank_correlation,
    seen,
)
from reporter.study.roles.recognition import censoring
from reporter.study.roles.recognition.candidates import Guess, candidates, words
from reporter.study.roles.traits import is_flag, is_year, yes_and_no
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon
from reporter.tables.types.labelled import as_factor
from reporter.tables.types.lexicon import of

# Times below 0 in up to this share of the rows are slips. In more, the column is no duration.
MOST_IMPOSSIBLE = 0.02
_FEWEST_AT_CAP = 5
# So many flags in a row that exclude each other code a category. Fewer may be competing events.
_DUMMIES = 4
_SAMPLED_ROWS = 10_000
_ANY_ENDING = "1+"
_MARKS = ("censored", "censored_either_way", "happened", "left", "state")


@dataclass(frozen=True)
class EventColumn:
    """`level` marks the event. `assumed` says that convention chose it, and not the flag or the level's own words.

    `rivals` are the levels that could be the event as well, and `basis` what showed the column's role. A `level` such
    as 1+ stands for every code from 1 up.
    """

    column: str
    level: str
    assumed: bool
    rivals: tuple[str, ...] = ()
    basis: Basis = "name"

    def censored(self, table: Table) -> np.ndarray:
        column = as_levels(table.column(self.column))
        ended = levels_meant(self.level, column.levels)
        return np.array([*(level not in ended for level in column.levels), True])[column.values]

    @property
    def question(self) -> Question:
        answers = (flags({"event": f"{self.column}={level}"}) for level in (self.level, *self.rivals))
        # Any ending against none has no opposite reading, only narrower ones.
        code = "which_ending" if self.level == _ANY_ENDING else "event_level"
        return Question(columns=(self.column,), flags=tuple(answers), code=code)


def as_levels(column: Column) -> Column:
    return as_factor(column) if column.kind == "numeric" else column


def find_event(
    table: Table, response: Column, settings: Modelling, refresh: bool, timed: bool = False
) -> EventColumn | Guess | None:
    """The flag that goes with a time, or one that is worth a question. `timed` says that the response is known as one.

    The plainer the flag's name, the less is asked of the response's. Hours worked and a journey's time have a status
    too, but are not cut short by it, and unlike times to an event they keep well away from 0.
    """
    if np.mean(seen(response) < 0) > MOST_IMPOSSIBLE:
        return None
    free = [c for c in candidates(table, response, settings, dropped=True) if _could_mark(c)]
    followed, spread = timed or names_follow_up(response), _is_spread(response)
    cut_short = any(len(own) > 4 and word.startswith(own) for own in words(response) for word in of("spell"))
    bare = _names_bare_time(response) or lexicon.mentions(response.name, "spell") or cut_short
    is_time = followed or bare or lexicon.mentions(response.name, "span")
    measured = not is_time and _is_measured(response)
    other = measured or not (is_time or spread)
    # A flag for censoring belongs to the table's own time, if it has one.
    times = (c for c in table.columns if c.kind == "numeric" and c.name != response.name)
    other |= not is_time and any(names_follow_up(c) or _names_bare_time(c) for c in times)
    wanted = frozenset() if other else of("censored", "censored_either_way") - of("ongoing") | {"censored", "censor"}
    if followed or (bare and spread):
        wanted |= of(*_MARKS)
    elif is_time and spread:
        wanted |= of("censored", "happened", "left") - {"event", "observed", "delta"}
    wanted |= words(response) - of("span", "filler", "follow_up") if "to" in words(response) else set()
    allowed = wanted | of("filler", "follow_up") | words(response)
    if spread and (own := [c for c in free if _is_status_of(c, response) and _is_coded(c, followed)]):
        return _best(own, table, response, refresh)
    found = [c for c in free if words(c) & wanted and words(c) <= allowed and _is_coded(c, followed)]
    found = [_numbered_for(response, flag, table) for flag in found]
    if found := [c for c in found if is_time or _bears_on(c, response, table)]:
        return _best(found, table, response, refresh)
    for column in free[:SCANNED_COLUMNS] if not other else ():
        level = _level_at_cap(as_levels(column), response)
        tied = level is not None and _is_only_at_cap(as_levels(column), level, response)
        if level is not None and (tied or (is_time and lexicon.mentions(column.name, *_MARKS))):
            return replace(_by_convention(table, as_levels(column), response, refresh), basis="values")
    if measured or is_year(response):
        return None
    some, time, marks = _sampled(table, response, free[:SCANNED_COLUMNS])
    if closed := censoring.at_closing_date(some, time, marks):
        flag = as_levels(table.column(closed[0].name))
        return replace(_by_convention(table, flag, response, refresh, closed[1]), basis="values")
    if not spread:
        return None
    if paired := [table.column(c.name) for c in marks if _is_paired_with(c, time, some)]:
        return _best(paired, table, response, refresh)
    if own_flag := censoring.endpoints(some, time, marks).get(response.name):
        return replace(
            _by_convention(table, as_levels(table.column(own_flag.name)), response, refresh=True), basis="values"
        )
    return None if other else _worth_asking(free, table, response, is_time)


def _sampled(table: Table, time: Column, flags: list[Column]) -> tuple[Table, Column, list[Column]]:
    """All three on a few rows of a long table, with the flags as levels."""
    rows = slice(None, None, len(table) // _SAMPLED_ROWS + 1)
    some = replace(table, columns=tuple(column.take(rows) for column in table.columns))
    return some, time.take(rows), [as_levels(flag.take(rows)) for flag in flags]


def _bears_on(flag: Column, response: Column, table: Table) -> bool:
    """A flag for censoring may be some other column's, unless it stands by the response or marks its longest values."""
    names = [column.name for column in table.columns]
    near = abs(names.index(flag.name) - names.index(response.name)) <= 2
    return near or bool(_level_at_cap(as_levels(flag), response) or _lasting_level(as_levels(flag), response))


def _numbered_for(time: Column, flag: Column, table: Table) -> Column:
    """The flag of that name with the time's own number: death for time, and not death2, even if everyone died."""
    alike = (c for c in table.columns if words(c) == words(flag) and (_could_mark(c) or (c.values == 1).all()))
    own = (c for c in alike if c.name != time.name and kinship.numbers(c.name) == kinship.numbers(time.name))
    return next(own, flag) if kinship.numbers(flag.name) else flag


def _is_status_of(column: Column, response: Column) -> bool:
    """The response's own name and then a word for status, whole or cut short: os_status, or pgstat beside pgtime."""
    own, stem = ("".join(lexicon.terms(c.name)) for c in (column, response))
    ending = own.removeprefix(stem if own.startswith(stem) else stem.removesuffix("time") or stem)
    return (
        ending != own and len(ending) >= 4 and any(word.startswith(ending) for word in ("status", "censored", "event"))
    )


def _is_paired_with(flag: Column, time: Column, table: Table) -> bool:
    """Named for the same thing, as relapse is beside days_relapse, with 0 or no in the longest times.

    Or one of several times, each followed by a flag with its number.
    """
    if (pair := yes_and_no(_present(flag))) is None:
        return False
    if _names_bare_time(time) and (number := lexicon.terms(time.name)[-1]).isdecimal():
        numbered = [
            (first.name, second.name)
            for first, second in pairwise(table.columns)
            if words(first) == words(time) and words(second) == words(flag)
            if lexicon.terms(first.name)[-1] == lexicon.terms(second.name)[-1]
        ]
        if len(numbered) > 1 and (time.name, flag.name) in numbered and lexicon.terms(flag.name)[-1] == number:
            return True
    name, own = ("".join(lexicon.terms(c.name)) for c in (time, flag))
    stem = next((own.removesuffix(word) for word in sorted(of(*_MARKS)) if own.endswith(word) and own != word), own)
    lettered = lexicon.terms(flag.name)[:-1] == lexicon.terms(time.name) and len(own) == len(name) + 1
    if not (lettered or (len(stem) > 2 and (name.startswith(stem) or name.endswith(stem)))):
        return False
    # A flag that cuts the response in two, or marks its zeros, is made from it.
    ended, going = (time.values[(flag.values == flag.levels.index(level)) & ~time.missing] for level in pair)
    mixed = len(ended) and len(going) and going.min() < ended.max() and np.mean(ended == 0) < 0.1
    return bool(mixed and _lasting_level(flag, time) == pair[1])


def _best(found: list[Column], table: Table, response: Column, refresh: bool) -> EventColumn:
    """The flag that is named most like the response, or else most plainly, or else the nearest."""
    place = {column.name: position for position, column in enumerate(table.columns)}

    def rank(column: Column) -> tuple[int, bool, int]:
        plain = bool(words(column) & (of("censored", "state") | {"event"}))
        return len(words(column) & words(response)), plain, -abs(2 * (place[column.name] - place[response.name]) - 1)

    ranked = sorted(found, key=rank, reverse=True)
    return _by_convention(table, as_levels(ranked[0]), response, refresh)


def rival_flags(table: Table, response: Column, event: EventColumn, settings: Modelling) -> list[str]:
    """Other flags that are named as well for this time as the one that was taken, and say something else."""
    own, same = words(table.column(event.column)), markers(table, event)
    settled = event.basis == "values" or event.column in settings.roles
    if settled or own & (words(response) | of("censored", "state") | {"event"}):
        return []
    named = (c for c in candidates(table, response, settings) if words(c) <= of("happened", "left", "filler"))
    return [c.name for c in named if c.name not in same and words(c) & of("happened", "left") and _could_mark(c)]


def _worth_asking(free: list[Column], table: Table, response: Column, is_time: bool) -> Guess | None:
    """A flag under a name such as status or, under any names, the next column if its 0s and 1s last unequally long,
    or if another such pair follows.
    """
    names = [column.name for column in table.columns]
    beside = names[max(names.index(response.name) - 1, 0) :][:3]
    for column in free:
        if is_time and lexicon.ends_in(column.name, *_MARKS) and _is_coded(column, False):
            return Guess(column.name, "event", certain=False)
    for column in (c for c in free if c.name in beside and c.kind == "numeric"):
        unnamed = not any(lexicon.is_known(c.name) for c in ([column] if is_time else [column, response]))
        at = names.index(column.name)
        follows = at > names.index(response.name) and (_names_bare_time(response) or _is_pair(table.columns[at + 1 :]))
        lasting = unnamed and _is_coded(column, False) and (follows or abs(rank_correlation(column, response)) > 0.3)
        if (
            lasting
            and not _are_dummies(table.columns[at : at + _DUMMIES])
            and distinct(response, 15) is None
            and np.mean(response.values == 0) < 0.05
        ):
            return Guess(column.name, "event", "values", certain=False)
    return None


def _are_dummies(columns: Sequence[Column]) -> bool:
    """Whether they are flags of which no row has two, as the levels of one category are."""
    flagged = len(columns) == _DUMMIES and all(c.kind == "numeric" and is_flag(c) for c in columns)
    return flagged and not (np.sum([column.values for column in columns], axis=0) > 1).any()


def _is_pair(columns: Sequence[Column]) -> bool:
    """Whether the first two are spread whole numbers and a flag, as a further time and its event would be."""
    if len(columns) < 2 or not is_whole(columns[0]) or distinct(columns[0], 15) is not None:
        return False
    return bool(seen(columns[0]).min() > 0) and _is_spread(columns[0]) and is_flag(columns[1])


def markers(table: Table, event: EventColumn) -> list[str]:
    """The event's column, and any other that says the same."""
    censored = event.censored(table)
    alike = (c for c in table.columns if c.name != event.column and c.kind != "date" and distinct(c, 2) is not None)
    return [event.column, *(c.name for c in alike if not np.ptp(1 * (c.numbers() == c.numbers()[0]) ^ censored))]


def endings(table: Table, event: EventColumn, settings: Modelling, response: Column) -> list[str]:
    """Columns that are known only with the ending: filled in just for the event, or saying which ending it was.

    That all with some trait had the event makes no ending of it. Flags must add up to the event, or be numbered as
    it is. Other times to events count too, with their flags.
    """
    censored, free = event.censored(table), candidates(table, response, settings)[:SCANNED_COLUMNS]
    if min(censored.sum(), (~censored).sum()) < _FEWEST_AT_CAP:
        return []
    found = [c.name for c in free if c.missing[censored].all() and c.missing[~censored].mean() < 0.1]
    found += _other_endpoints(table, response, free)
    found += [c.name for c in free if c.name != event.column and _relabels(c, table.column(event.column))]
    kinds = {}
    for column in (c for c in free if _could_mark(c) and not c.missing.any()):
        usual = column.values[censored][0]
        if (column.values[censored] == usual).all():
            kinds[column.name] = column.values != usual
        elif words(column) == words(table.column(event.column)) and not np.ptp(column.values[~censored]):
            found.append(column.name)
    parts = [marked for marked in kinds.values() if not marked[~censored].all()]
    if parts and np.logical_or.reduce(parts)[~censored].all():
        return [*found, *kinds]
    return [*found, *(name for name, marked in kinds.items() if marked[~censored].all())]


def _other_endpoints(table: Table, response: Column, free: list[Column]) -> list[str]:
    some, own, marks = _sampled(table, response, [column for column in free if _could_mark(column)])
    pairs = censoring.endpoints(some, own, marks)
    for time in (some.column(c.name) for c in free if c.kind == "numeric" and not _is_measured(c)):
        named = (flag for flag in marks if _is_status_of(flag, time) or _is_paired_with(flag, time, some))
        if len(seen(time)) and _is_spread(time) and (flag := next(named, None)):
            pairs[time.name] = flag
    return [name for time, flag in pairs.items() for name in (time, flag.name) if name != response.name]


def _is_measured(column: Column) -> bool:
    return lexicon.mentions(column.name, "measure", "counted", "rating", "share") and not lexicon.mentions(
        column.name, "span"
    )


def follow_up_times(table: Table, response: Column, settings: Modelling) -> list[str]:
    """When the event is the response, the time for which a row was followed is a result of it.

    A customer's tenure is known beforehand, and stays. So does a bare "time" beside a status such as good or bad.
    """
    named = lexicon.mentions(response.name, "censored", "censored_either_way", "happened") or "survived" in words(
        response
    )
    if not named and "status" not in words(response):
        return []
    bare = ("time", "days", "months") if named or (_could_mark(response) and _is_coded(response, False)) else ()
    times = [c for c in candidates(table, response, settings) if c.kind == "numeric"]
    named_so = (c for c in times if names_follow_up(c) or "".join(lexicon.terms(c.name)) in bare)
    return [column.name for column in named_so if np.mean(seen(column) < 0) <= MOST_IMPOSSIBLE]


def detection_flag(table: Table, response: Column, settings: Modelling) -> EventColumn | None:
    """A yes-or-no column that marks the response's low values as limits, as laboratories export them."""
    own = "".join(lexicon.words(response.name))
    if names_follow_up(response) or lexicon.mentions(response.name, "span", "spell"):
        return None
    for column in candidates(table, response, settings, dropped=True):
        name = "".join(lexicon.words(column.name)).replace(own, "").removeprefix("is").removesuffix("flag")
        if name not in of("undetected") or (pair := yes_and_no(_present(as_levels(column)))) is None:
            continue
        flag = EventColumn(column.name, pair[1], assumed=False)
        below, known = flag.censored(table), ~response.missing & ~column.missing
        limits, exact = response.values[known & below], response.values[known & ~below]
        few = len(np.unique(limits)) <= max(10, len(limits) / 3)
        if len(limits) and len(exact) and few and np.median(limits) <= np.median(exact):
            return flag
    return None


def names_follow_up(column: Column) -> bool:
    found = words(column)
    rest = found - of("filler", "follow_up", "span", "spell")
    until = bool(found & of("span") and found & {"to", "until"} and rest & of("happened", "left"))
    return (bool(found & of("follow_up")) and not rest) or until


def _names_bare_time(column: Column) -> bool:
    found = words(column)
    return bool(found & of("span")) and (found <= of("span", "happened") | {"in", "obs"} or "to" in found)


def _is_spread(time: Column) -> bool:
    """Whether some times are a small part of the usual one, or the times vary by half their mean."""
    early, usual = np.quantile(seen(time), [0.05, 0.5])
    return len(np.unique(seen(time)[:1000])) > 5 and bool(
        early < 0.35 * usual or seen(time).std() > 0.5 * seen(time).mean()
    )


def _relabels(column: Column, status: Column) -> bool:
    """Whether it names the same several endings in other words. Two are found as a marker."""
    if not _could_mark(column) or (column.missing | status.missing).any():
        return False
    pairs = np.unique(np.column_stack([column.values, status.values]), axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0])) == len(np.unique(pairs[:, 1])) > 2


def _could_mark(column: Column) -> bool:
    values = None if column.kind == "date" else distinct(column, MOST_ENDINGS)
    return values is not None and len(values) >= 2


def _is_coded(column: Column, followed: bool) -> bool:
    """Two codes, or words of which one means that nothing has happened yet. After a follow-up time, more codes."""
    levels = _present(as_levels(column))
    several = followed or lexicon.is_just(column.name, "state")
    coded = all(level.isdigit() for level in levels) and (len(levels) == 2 or several)
    return coded or yes_and_no(levels) is not None or any(map(_is_ongoing, levels))


def _present(column: Column) -> list[str]:
    return [level for level, count in zip(column.levels, column.counts(), strict=True) if count]


def _is_ongoing(level: str) -> bool:
    return lexicon.mentions(level, "ongoing") and "not" not in lexicon.words(level)


def _level_at_cap(column: Column, time: Column) -> str | None:
    """Rows that share the last time were still going when the study ended, if chance cannot give them one level."""
    last = column.values[(time.values == np.nanmax(time.values)) & ~column.missing]
    if len(last) < _FEWEST_AT_CAP or np.mean(last == np.median(last)) < 0.98:
        return None
    code = int(np.median(last))
    return column.levels[code] if np.mean(column.values == code) ** len(last) < 0.01 else None


def _is_only_at_cap(column: Column, level: str, time: Column) -> bool:
    own = time.values[column.values == column.levels.index(level)]
    return len(_present(column)) == 2 and _is_spread(time) and bool(np.mean(own == np.nanmax(time.values)) >= 0.9)


def _lasting_level(column: Column, time: Column) -> str | None:
    """The level that the longest times mostly have, and clearly more often than the others do."""
    known = ~column.missing & ~time.missing
    codes, long = column.values[known], time.values[known] > np.quantile(time.values[known], 0.75)
    if long.sum() < _FEWEST_AT_CAP:
        return None
    best = None
    for code in np.unique(codes):
        share, base = np.mean(codes[long] == code), np.mean(codes == code)
        excess = (share - base) / np.sqrt(base * (1 - base) * (1 / long.sum() - 1 / len(codes)) + 1e-12)
        if excess > 2.5 and share > 0.4 and (best is None or excess > best[0]):
            best = excess, column.levels[code]
    return best and best[1]


def _by_convention(
    table: Table, column: Column, response: Column, refresh: bool, open_level: str | None = None
) -> EventColumn:
    """As in R's Surv, the event is 1 of 0 and 1, 2 of 1 and 2, or true; in a column named "censored", the other.

    Where that is unsettled, the times show which rows were still going. Of several endings, the commonest is the event,
    unless they are only numbered from 1. `open_level` is the level that the values have already shown to mean no event.
    """
    levels = _present(column)
    if len(levels) < 2:
        return EventColumn(column.name, next(iter(levels), ""), assumed=True)
    counts = dict(zip(column.levels, column.counts().tolist(), strict=True))

    def besides(going: list[str], assumed: bool, doubtful: bool) -> EventColumn:
        if going == ["0"] and not doubtful and len(levels) > 2 and set(levels) == set(map(str, range(len(levels)))):
            return EventColumn(column.name, _ANY_ENDING, True, tuple(levels_meant(_ANY_ENDING, levels)))
        level = max((level for level in levels if level not in going), key=counts.__getitem__)
        rivals = [other for other in levels if other != level and (doubtful or other not in going)]
        return EventColumn(column.name, level, assumed or bool(rivals), tuple(rivals))

    if open_level:
        return besides([open_level], True, False)
    if 0 < len(going := [level for level in levels if _is_ongoing(level)]) < len(levels):
        return besides(going, False, False)
    pair, name = yes_and_no(levels), column.name
    if pair and lexicon.mentions(name, "censored", "happened", "left") and "delta" not in words(column):
        return besides([pair[0] if lexicon.mentions(name, "censored") else pair[1]], True, False)
    if capped := _level_at_cap(column, response):
        return besides([capped], True, False)
    either_way, lasting = lexicon.mentions(name, "censored_either_way"), _lasting_level(column, response)
    if not either_way and (pair or "0" in levels):
        return besides([pair[1] if pair else "0"], True, False)
    if sorted(levels) == ["1", "2"] and not either_way:
        answers = lexicon.mentions(name, "censored", "happened", "left")
        return besides([lasting or "1"], True, answers or lasting == "2")
    if tied := censoring.tied_at_the_end(table, response, column):
        return besides([tied], True, False)
    if lasting or refresh:
        return besides([lasting or levels[0]], True, True)
    raise InputError(
        f"{response.name!r} looks like a time to an event, but which value of {column.name!r} is the event? "
        f"Give --event {column.name}=LEVEL with one of {', '.join(levels[:6])}; or --no-event for a plain quantity."
    )


def named_event(table: Table, response: Column, given: str, refresh: bool) -> EventColumn:
    whole = find_name(given, {column.name for column in table.columns})
    name, _, level = given.rpartition("=") if "=" in given and not whole else (given, "", "")
    column = table.column(name, "--event")
    if column.name == response.name or column.kind == "date":
        raise InputError(f"--event needs a column that says whether each time ended in the event, not {column.name!r}.")
    column = as_levels(column)
    if not level:
        return _by_convention(table, column, response, refresh)
    found = find_name(level, _present(column)) or level
    if not levels_meant(found, _present(column)):
        raise InputError(f"--event: {column.name!r} has no value {level!r}.{suggestion(level, column.levels)}")
    return EventColumn(column.name, found, assumed=False)


def entry_dates(table: Table, response: Column, settings: Modelling) -> list[str]:
    """When leaving is the response, those who started earlier have only had longer to do so."""
    if not lexicon.mentions(response.name, "left", "happened") or np.count_nonzero(response.counts()) != 2:
        return []
    dates = [c for c in candidates(table, response, settings) if c.kind == "date"]
    ends = [c for c in dates if abs(rank_correlation(Column("", "numeric", 1.0 * c.missing), response)) > 0.95]
    starts = [
        column
        for column in dates
        if column not in ends
        and (lexicon.mentions(column.name, "start") or any(not (column.values > end.values).any() for end in ends))
    ]
    pair = yes_and_no(_present(response))
    sign = -1 if pair and response.levels.index(pair[0]) < response.levels.index(pair[1]) else 1
    return [
        column.name for column in starts if ends or sign * rank_correlation(column, response) < -2 / len(table) ** 0.5
    ]
