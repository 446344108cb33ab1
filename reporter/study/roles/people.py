"""Columns that name, reach or quote people, however often their values repeat."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reporter.study.roles.evidence import HEAD
from reporter.tables.table import Column, fold
from reporter.tables.types.lexicon import is_known, of, unaccented, words

_SAMPLED_LEVELS = 200
# Under a name such as "customer", fewer values than this are more likely kinds of people than people.
_MANY_PEOPLE = 10


_STREETS = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|close|court|ct|way|place|pl|terrace|crescent|square"
    "|gardens|grove|highway|hwy|parkway|row|walk|hill|mews"
)
_CONTACT = re.compile(
    r"[^\s@]@[^\s@]+\.[^\W\d]{2}"
    r"|^(?!\d{4}-\d\d-\d\d|\d\d?[-./]\d\d?[-./]\d{4}|\d+0 ?- ?\d+[09]$)"
    r"\+?(?:[ ()./-]{0,2}\d){9,19}(?: ?(?:x|ext\.?) ?\d+)?$"
    r"|^\d{3}-\d{4}$(?<!00)"
    r"|^[a-z]{2}\d\d(?: ?[a-z\d]){11,30}$(?<=\d\d)"
    r"|^\d{1,3}(?:\.\d{1,3}){3}$"
    # National numbers with letters: British, Spanish, German, Italian and Mexican.
    r"|^[a-z]{2}(?: ?\d\d){3} ?[a-d]$|^[xyz\d]\d{7}-?[a-z]$|^\d\d ?\d{6} ?[a-z] ?\d{3}$"
    r"|^[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]$|^[a-z]{4}\d{6}[hm][a-z]{5}\w\d$"
    rf"|\b\d+[a-z]?,? (?:[^\W\d][\w'.-]* ){{1,3}}(?:{_STREETS})\b"
    r"|\b\d+,? (?:rue|avenue|calle|via|rua) \w|\w(?:stra(?:ss|ß)e|str\.|weg|gasse|straat|gatan) \d",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof)\b\.? +[^\W\d]")
_INITIAL = re.compile(r"(?:[A-Z]\. ?){1,3}[A-Z][^\W\d]+|[A-Z][^\W\d]+,? (?:[A-Z]\. ?){1,3}")
_PROPER = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:(?:, |[ '’.-])[^\W\d_]+){1,3}")


def is_contact(level: str) -> bool:
    """Whether text holds an email, postal or network address, or is a phone, account or national number."""
    return bool(_CONTACT.search(level[:200]))


def is_people(column: Column) -> bool:
    if column.kind in ("categorical", "text"):
        return not column.noted("calendar_levels") and names_people(column.name, column.levels)
    head = column.values[:HEAD]
    return column.kind == "numeric" and not (head % 1 > 0).any() and numbers_people(column.name, head)


def names_people(name: str, levels: Sequence[str]) -> bool:
    """Judged on the different values and not on the rows, so that a filler such as "none" hides nothing."""
    sampled = levels[:: max(1, len(levels) // _SAMPLED_LEVELS)]
    if not sampled:
        return False
    if np.mean([is_contact(level) for level in sampled]) >= 0.5:
        return True
    found = words(name)
    topic = [word for word in found if word not in of("own_label")][-1:]
    if (len(levels) > 2 and "".join(found[-2:]) in of("own_name")) or found[-1] in of("own_name"):
        return True
    known = np.mean([_is_persons_name(level) for level in sampled])
    numbered = np.mean([bool(re.search(r"\d\d", level)) for level in sampled])
    proper = np.mean([bool(_PROPER.fullmatch(level)) for level in sampled])
    if _is_national_id(name) and numbered >= 0.8:
        return True
    assigned = found[-1] in ("to", "by") and not of("handled").isdisjoint(found[-2:])
    if (assigned or of("occupation").intersection(topic)) and _could_be_names(sampled):
        return True
    # Products have names too, and bills are paid by card.
    if found in (["name"], ["names"]) or found[-1] == "by" or assigned:
        return bool(known >= 0.1 or (len(levels) >= _MANY_PEOPLE and not _share_words(sampled)))
    if of("people").intersection(topic):
        many = len(levels) >= _MANY_PEOPLE * (2 if topic == ["subject"] else 1)
        return bool(many or known >= 0.25 or (len(levels) > 4 and max(numbered, proper) >= 0.8))
    if of("contact").intersection(topic) and len(levels) >= _MANY_PEOPLE:
        return True
    full = np.mean([bool(_PROPER.fullmatch(level) or _TITLE.search(level)) for level in sampled]) >= 0.8
    return bool(len(levels) > 2 and known >= (0.3 if full and len(levels) >= _MANY_PEOPLE else 0.6))


def _is_national_id(name: str) -> bool:
    found = words(name)
    return not of("national_id").isdisjoint((*found, *map("".join, pairwise(found))))


def _could_be_names(levels: Sequence[str]) -> bool:
    """Three or more capitalised words or pairs of words, few of which mean anything, as Senior and Part Time do."""
    named = [level[0].isupper() and not level.isupper() and not is_known(level) for level in levels]
    return bool(len(levels) > 2 and np.mean(named) >= 0.7 and not _share_words(levels))


def _share_words(levels: Sequence[str]) -> bool:
    """Whether most end in a word that another does, as Desk Lamp and Floor Lamp do, and few people's names."""
    last = Counter(fold(level).rpartition(" ")[2] for level in levels)
    return sum(count for count in last.values() if count > 1) > len(levels) / 2


def _is_persons_name(level: str) -> bool:
    """As "Ann Lee", "Lee, Ann", "ann.lee", "A. Lee" or "Dr Lee"."""
    first = re.split(r"[ ._-]", unaccented(fold(level)).rpartition(", ")[2])
    return (first[0] in of("given_name") and len(first) <= 4) or bool(_TITLE.search(level) or _INITIAL.fullmatch(level))


def numbers_people(name: str, values: np.ndarray) -> bool:
    """Whether whole numbers are phone or account numbers: long, of about one length, and named or shaped as such."""
    distinct = np.unique(values[values > 0])
    if len(distinct) < 3:
        return False
    digits, found = np.floor(np.log10(distinct)) + 1, words(name)
    topic = [word for word in found if word not in of("own_label")][-1:]
    if digits.min() < 4 or np.ptp(digits) > 2 or np.mean(distinct % 100 == 0) > 0.5:
        return False
    labelled = found[-1] in of("own_label") and bool(of("account", "people").intersection(topic))
    long = digits.min() >= 7 and (
        found[-1] in of("own_label") or found[-1] in of("contact", "people") | {"account", "acct", "card"}
    )
    return bool(labelled or long or (digits.min() >= 7 and _is_national_id(name)))


def holds_remarks(name: str, levels: Sequence[str], counts: np.ndarray) -> bool:
    """Whether the text is people's own words, once the fillers that stand for no remark are set aside."""
    used = np.flatnonzero(counts)
    rest = used[np.argsort(-counts[used], kind="stable")][min(3, max(1, len(used) // 5)) :]
    if len(rest) < 2:
        return False
    length = np.mean([len(levels[code].split()) for code in rest[:: max(1, len(rest) // _SAMPLED_LEVELS)]])
    once = len(rest) >= 5 and np.mean(counts[rest] == 1) >= 0.7
    if of("remark").intersection(words(name)[-1:]):
        return bool(once or length >= 3 or len(rest) >= _MANY_PEOPLE)
    return bool((once and length >= 4) or (length >= 7 and len(rest) >= _MANY_PEOPLE))
