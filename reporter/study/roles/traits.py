"""What a column's name, levels and values say about it, apart from its role."""

import re
from collections.abc import Iterable

import numpy as np

from reporter.results.course import Counted
from reporter.study.roles.decided import Traits
from reporter.study.roles.kinship import comes_before, is_earlier, names_a_rate
from reporter.tables.dictionary import plural
from reporter.tables.table import Column
from reporter.tables.types import lexicon, naming
from reporter.tables.types.dates import YEARS
from reporter.tables.types.missing_values import NON_ANSWER

MOST_WORDED_LEVELS = 200
MOST_ASSIGNED_LEVELS = 12
_HEAD = 1000
_MOST_PHASES = 5
# The natural logarithm of ten million million.
_LARGEST_LOGARITHM = 30
_HEAP = 0.03
_COUNTED: dict[str, Counted] = {"bare_time": "periods", "year": "years"}


def traits_of(column: Column, response: str) -> Traits:
    name = column.name
    levels = column.levels if len(column.levels) <= MOST_WORDED_LEVELS else ()
    ends_so = lexicon.ends_in(name, "planned") and not names_a_rate(name)
    planned = ends_so or lexicon.words(name)[0] in lexicon.of("trait", "treatment") | {"dose"}
    measure = " ".join(naming.words(column.name))
    logged = name == response and _is_logarithm(column)
    return Traits(
        measure=measure if len(measure) > 2 else None,
        control=control_level(levels) or _incumbent(levels) or _worded_control(column),
        before=_before_level(levels),
        residual=frozenset(level for level in levels if is_residual(level)),
        noun=noun_of(name),
        counts=next((noun for concept, noun in _COUNTED.items() if lexicon.is_just(name, concept)), None),
        fixed=lexicon.mentions(name, "fixed"),
        later=is_later(name),
        earlier=comes_before(name, response),
        planned=planned or column.kind == "date" or is_earlier(name, response) or _was_assigned(column),
        diagnosis=lexicon.mentions(name, "diagnosis")
        or (len(levels) <= MOST_ASSIGNED_LEVELS and any(lexicon.is_just(level, "diagnosis") for level in levels)),
        change=_names_a_change(column),
        flag=is_flag(column),
        people=lexicon.mentions(name, "people"),
        year=is_year(column),
        cyclic=bool(column.noted("calendar_levels")),
        flow=name == response and _is_flow(column) and not _is_stock(column),
        stock=name == response and _is_stock(column),
        recommends=name == response and _asks_to_recommend(column),
        logarithm=logged,
        exponential=_exponential(column) if logged else None,
    )


def control_level(levels: tuple[str, ...], concepts: tuple[str, ...] = ("control", "reference")) -> str | None:
    """The one level whose first word is a control's or, failing that, a reference's."""
    for concept in concepts:
        if len(found := [level for level in levels if lexicon.words(level)[0] in lexicon.of(concept)]) == 1:
            return found[0]
    return None


def _only(levels: Iterable[str]) -> str | None:
    found = list(levels)
    return found[0] if len(found) == 1 else None


def _incumbent(levels: tuple[str, ...]) -> str | None:
    """The current version, if all the others are named as tests. Beside former and never, it is no control."""
    level = _only(level for level in levels if lexicon.words(level)[0] not in lexicon.of("challenger"))
    return level if level and len(levels) > 1 and lexicon.words(level)[0] in lexicon.of("incumbent") else None


def _worded_control(column: Column) -> str | None:
    """Among a treatment's levels, looser words will do: wait-list control, Cont, no drug."""

    def is_control(level: str) -> bool:
        first, last = lexicon.words(level)[0], lexicon.words(level)[-1]
        withheld = first in lexicon.of("negation") and last in lexicon.of("treatment")
        cut_short = len(first) > 2 and any(word.startswith(first) for word in lexicon.of("control"))
        return withheld or cut_short or last in lexicon.of("control") or first in lexicon.of("incumbent")

    return _only(filter(is_control, column.levels)) if column.levels and is_treatment(column) else None


def _before_level(levels: tuple[str, ...]) -> str | None:
    """Pre beside post, or baseline beside weeks. Pre-school beside primary is no phase."""
    few = levels if 2 <= len(levels) <= _MOST_PHASES else ()
    level = _only(level for level in few if lexicon.words(level)[0] in lexicon.of("before"))
    followed = any(lexicon.words(other)[0] in lexicon.of("after") | {"follow", "during"} for other in few)
    timed = any(lexicon.mentions(other, "visit") for other in few)
    return level if level and (followed or (timed and lexicon.is_just(level, "before"))) else None


def is_treatment(column: Column) -> bool:
    """Named as one and with few values, or with a level that is a control."""
    found = lexicon.words(column.name)
    # An arm may be a limb and a drug a habit, so these take only such qualifiers as "study".
    bare = set(found) <= lexicon.of("treatment", "assignment") and lexicon.mentions(column.name, "treatment")
    named = bare or found[-1] in lexicon.of("plain_treatment") or found == ["study", "group"]
    if column.kind == "date" or len(np.unique(column.values[:_HEAD])) > MOST_ASSIGNED_LEVELS:
        return False
    return named or bool(control_level(column.levels, ("control",)) or _incumbent(column.levels))


def _names_a_change(column: Column) -> bool:
    first, *rest = lexicon.words(column.name)
    # A new price is brought in, and a new customer merely arrives.
    new = first == "new" and bool(rest) and noun_of(rest[-1]) is None
    after = len(column.levels) == 2 and any(lexicon.is_just(level, "after") for level in column.levels)
    return new or after or lexicon.mentions(column.name, "change")


def is_later(name: str) -> bool:
    """As in bp_week12 or score_post."""
    found = lexicon.terms(name)
    at_a_visit = len(found) > 2 and lexicon.of("visit").intersection(found[1:])
    return bool(at_a_visit and any(t.isdecimal() and int(t) for t in found)) or lexicon.mentions(name, "later")


def is_flag(column: Column) -> bool:
    if column.kind == "numeric":
        if not np.isin(column.values[:_HEAD][~np.isnan(column.values[:_HEAD])], (0, 1)).all():
            return False
        coded = np.unique(column.values[~column.missing]).tolist() == [0, 1]
    elif sorted(column.levels) != ["0", "1"]:
        return len(column.levels) == 2 and yes_and_no(column.levels) is not None
    else:
        coded = True
    asks = lexicon.words(column.name)[0] in ("is", "has") or lexicon.ends_in(column.name, "plain_treatment")
    return coded and (asks or not lexicon.ends_in(column.name, "code"))


def yes_and_no(levels: tuple[str, ...] | list[str]) -> tuple[str, str] | None:
    """Two levels that are such answers, in that order."""
    yes, no = ([level for level in levels if lexicon.is_just(level, answer)] for answer in ("yes", "no"))
    return (yes[0], no[0]) if len(levels) == 2 and len(yes) == len(no) == 1 else None


def is_affirmative(level: str) -> bool:
    return lexicon.is_just(level, "affirmative")


def is_year(column: Column) -> bool:
    """Numbers in the range of years that are named as such, or that fill a stretch of recent ones in even steps."""
    if column.kind != "numeric" or ((column.values[:_HEAD] < YEARS[0]) | (column.values[:_HEAD] > YEARS[1])).any():
        return False
    distinct = np.unique(column.values[~column.missing])
    if len(distinct) < 2 or distinct[0] < YEARS[0] or distinct[-1] > YEARS[1]:
        return False
    if lexicon.mentions(column.name, "year", "date", "birth", "span"):
        return True
    steps = np.diff(distinct)
    even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.05) >= 0.8 and np.median(steps) <= 10
    recent = distinct[-1] <= 2060 and distinct[-1] >= 1850
    return bool(even and recent and not lexicon.mentions(column.name, "measure", "label"))


def noun_of(name: str) -> tuple[str, str] | None:
    """Chick for Chick, and customer for customerID. Only English nouns, which reports are written in."""
    stem = [word for word in lexicon.words(name) if word not in lexicon.of("label")]
    nouns = lexicon.of("establishment", "experimental", "record", "people") - lexicon.of("counter") | {"order"}
    if len(stem) != 1 or stem[0] not in nouns | {"state", "country", "county", "city", "district", "region"}:
        return None
    return (stem[0], plural(stem[0])) if stem[0] not in ("subj", "blk", "rep") and naming.tokens(name) else None


def is_residual(level: str) -> bool:
    return lexicon.words(level)[0] in lexicon.of("residual") or bool(NON_ANSWER.fullmatch(level.replace("_", " ")))


def _was_assigned(column: Column) -> bool:
    """A few values that are exactly equally common were set by a plan."""
    if len(np.unique(column.values[:_HEAD])) > MOST_ASSIGNED_LEVELS:
        return False
    counts = np.unique(column.values, return_counts=True)[1]
    return len(counts) <= MOST_ASSIGNED_LEVELS and not np.ptp(counts)


def _asks_to_recommend(column: Column) -> bool:
    """A scale that is said to start at 1 is another question."""
    if not any(lexicon.mentions(text, "recommend") for text in (column.name, column.label or "") if text):
        return False
    answers = set(column.levels) or {f"{value:g}" for value in np.unique(column.values[~column.missing])}
    from_one = "0" not in answers and "1" in lexicon.terms(column.name)[-2:]
    return answers <= set(map(str, range(11))) and not answers.isdisjoint(("9", "10")) and not from_one


def _is_logarithm(column: Column) -> bool:
    """As in log_sales, logsize, lnw or lwage, over small numbers with decimals. Logins and log counts are whole."""
    first, measures = lexicon.words(column.name)[0], lexicon.of("measure", "flow", "counted")
    named = lexicon.mentions(column.name, "logarithm") or first.startswith(("log", "ln"))
    if column.kind != "numeric" or not (named or (first[:1] == "l" and first[1:] in measures)):
        return False
    seen = column.values[~column.missing]
    return bool((seen % 1).any() and np.abs(seen).max() < _LARGEST_LOGARITHM)


def _exponential(column: Column) -> str | None:
    """The rest of a name that begins with ln, or with l as economists write it, where that leaves no doubt.

    A plain "log" may be to any base, and lnox may be of ox or of nox. A heap at 0 stands for none at all.
    """
    if np.mean(column.values[~column.missing] == 0) > _HEAP:
        return None
    marked = re.fullmatch(r"(?i:ln)[_. ](\w+)|[Ll]n([^\Waeiou]\w*)", column.name)
    glued = (column.name[len(start) :] for start in ("ln", "l") if column.name.lower().startswith(start))
    measures = {word for word in lexicon.of("measure", "flow", "counted") if len(word) > 1}
    known = (rest for rest in glued if lexicon.words(rest)[0] in measures)
    return marked[1] or marked[2] if marked else next(known, None)


def _is_flow(column: Column) -> bool:
    seen = column.numbers()[~column.missing]
    counted = seen.min() >= 0 and not (seen % 1).any()
    return not lexicon.mentions(column.name, "intensity") and bool(counted or lexicon.mentions(column.name, "flow"))


def _is_stock(column: Column) -> bool:
    """By its name; or a count that changes from row to row far less than a count of new events would (Poisson)."""
    if lexicon.mentions(column.name, "intensity") or lexicon.ends_in(column.name, "flow"):
        return False
    seen = column.numbers()[~column.missing]
    steady = not (seen % 1).any() and np.median(np.abs(np.diff(seen))) < 0.3 * np.median(np.abs(seen)) ** 0.5
    return lexicon.mentions(column.name, "stock") or bool(steady and not lexicon.mentions(column.name, "flow"))
