"""Columns that name, reach or quote people, however often their values repeat."""

import re
from collections.abc import Sequence

import numpy as np

from reporter.tables.table import fold
from reporter.tables.types.naming import words

_SAMPLED_LEVELS = 200
# Under a name such as "customer", fewer values than this are more likely kinds of people than people.
_MANY_PEOPLE = 10


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PEOPLE = _set(
    "advisor adviser agent applicant assignee athlete attendee author borrower buyer caller candidate carer child "
    "client clinician colleague consultant contact customer doctor donor driver employee engineer guest holder "
    "individual instructor interviewer manager member nurse officer operator owner participant passenger patient "
    "person physician player pupil rater recipient rep representative resident respondent reviewer salesperson "
    "seller sender staff student subject supervisor surgeon teacher technician tenant therapist tutor user volunteer "
    "worker"
)
_LABELS = _set("name names no nr num number code ref key")
_OWN_NAME = re.compile(r"(?:sur|fore|first|last|full|given|family|middle|maiden|nick|user)name|login|initials")
_CONTACTS = _set("email mail phone telephone tel mobile cell fax address addr street iban ssn nino passport mrn")
_ACCOUNTS = _CONTACTS | _set("account acct card policy licence license nhs health insurance security tax member")
_REMARKS = _set("comment comments remark remarks note notes feedback narrative memo message complaint")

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
    rf"|\b\d+[a-z]?,? (?:[^\W\d][\w'.-]* ){{1,3}}(?:{_STREETS})\b"
    r"|\b\d+,? (?:rue|avenue|calle|via|rua) \w|\w(?:stra(?:ss|ß)e|str\.|weg|gasse|straat|gatan) \d",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof)\b\.? +[^\W\d]")
_INITIAL = re.compile(r"(?:[A-Z]\. ?){1,3}[A-Z][^\W\d]+|[A-Z][^\W\d]+,? (?:[A-Z]\. ?){1,3}")
_PROPER = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:(?:, |[ '’.-])[^\W\d_]+){1,3}")
# Common given names that are seldom places, brands or ordinary words.
_GIVEN = _set(
    "aaron abdul adam ahmed aisha alan albert alejandro alex alexander ali alice alicia amanda amelia amir amit amy "
    "ana andrea andreas andrew angela anil ann anna anne anthony antonio arjun arthur ashley barbara ben benjamin "
    "beth betty bob brenda brian bruno carl carla carlos carmen carol caroline catherine charles charlie chen chloe "
    "chris christine christopher claire clara cynthia dan daniel dave david deborah deepak dennis diana diego dmitri "
    "donald donna dorothy edward elena elizabeth ella emily emma eric erik erin ethan eva eve fatima felix fernando "
    "fiona francesca francesco frank fred gabriel gary george giovanni giulia grace greg hannah hans harry hassan "
    "heather heidi helen henry hiroshi hugo ian ibrahim ines ingrid irene isabel isabella ivan jack jacob james jan "
    "jane janet jason javier jean jeffrey jennifer jessica jim joan joe john jonathan jorge jose josé joseph joshua "
    "juan judy julia julie karen karl kate katherine kathleen keith kelly ken kenji kenneth kevin kim kimberly kofi "
    "larry lars laura lauren lena leo liam linda lisa luca lucas lucia lucy luis luke marco margaret maria maría "
    "marie mario mark marta martin mary matthew maya megan mei melissa mia michael michelle miguel mike mohamed "
    "mohammed muhammad nadia nancy natalia nathan nicholas nicole nina noah nora olga oliver olivia omar oscar pablo "
    "pamela patricia patrick paul paula pedro peter philip pierre priya rachel rahul raj ravi rebecca richard rita "
    "robert roberto ronald rosa ruth ryan sam samantha samuel sandra sara sarah scott sean sergei sharon simon sofia "
    "sophia sophie stefan stephanie stephen steve steven susan tanya teresa thomas tim timothy tina tom tony uma "
    "victor walter wei wendy william yuki yusuf zara zoe"
)


def is_contact(level: str) -> bool:
    """Whether text holds an email, postal or network address, or is a phone or account number."""
    return bool(_CONTACT.search(level[:200]))


def names_people(name: str, levels: Sequence[str]) -> bool:
    """Judged on the different values and not on the rows, so that a filler such as "none" hides nothing."""
    sampled = levels[:: max(1, len(levels) // _SAMPLED_LEVELS)]
    if not sampled:
        return False
    if np.mean([is_contact(level) for level in sampled]) >= 0.5:
        return True
    found = words(name)
    topic = [word for word in found if word not in _LABELS][-1:]
    if (len(levels) > 2 and _OWN_NAME.fullmatch("".join(found[-2:]))) or _OWN_NAME.fullmatch(found[-1]):
        return True
    known = np.mean([_is_persons_name(level) for level in sampled])
    if _PEOPLE.intersection(topic) or found in (["name"], ["names"]) or found[-1] == "by":
        numbered = np.mean([bool(re.search(r"\d\d", level)) for level in sampled])
        proper = np.mean([bool(_PROPER.fullmatch(level)) for level in sampled])
        many = len(levels) >= _MANY_PEOPLE * (2 if topic == ["subject"] or found[-1] == "by" else 1)
        return bool(many or known >= 0.25 or (len(levels) > 4 and max(numbered, proper) >= 0.8))
    if _CONTACTS.intersection(topic) and len(levels) >= _MANY_PEOPLE:
        return True
    full = np.mean([bool(_PROPER.fullmatch(level) or _TITLE.search(level)) for level in sampled]) >= 0.8
    return bool(len(levels) > 2 and known >= (0.3 if full and len(levels) >= _MANY_PEOPLE else 0.6))


def _is_persons_name(level: str) -> bool:
    """As "Ann Lee", "Lee, Ann", "ann.lee", "A. Lee" or "Dr Lee"."""
    first = re.split(r"[ ._-]", fold(level).rpartition(", ")[2])
    return (first[0] in _GIVEN and len(first) <= 4) or bool(_TITLE.search(level) or _INITIAL.fullmatch(level))


def numbers_people(name: str, values: np.ndarray) -> bool:
    """Whether whole numbers are phone or account numbers: long, of about one length, and named or shaped as such."""
    distinct = np.unique(values[values > 0])
    if len(distinct) < 3:
        return False
    digits, found = np.floor(np.log10(distinct)) + 1, words(name)
    topic = [word for word in found if word not in _LABELS][-1:]
    if digits.min() < 4 or np.ptp(digits) > 2 or np.mean(distinct % 100 == 0) > 0.5:
        return False
    labelled = found[-1] in _LABELS and bool((_ACCOUNTS | _PEOPLE).intersection(topic))
    long = digits.min() >= 7 and (
        found[-1] in _LABELS or found[-1] in _CONTACTS | _PEOPLE | {"account", "acct", "card"}
    )
    return bool(labelled or long)


def holds_remarks(name: str, levels: Sequence[str], counts: np.ndarray) -> bool:
    """Whether the text is people's own words, once the fillers that stand for no remark are set aside."""
    used = np.flatnonzero(counts)
    rest = used[np.argsort(-counts[used], kind="stable")][min(3, max(1, len(used) // 5)) :]
    if len(rest) < 2:
        return False
    length = np.mean([len(levels[code].split()) for code in rest[:: max(1, len(rest) // _SAMPLED_LEVELS)]])
    once = len(rest) >= 5 and np.mean(counts[rest] == 1) >= 0.7
    if _REMARKS.intersection(words(name)[-1:]):
        return bool(once or length >= 3 or len(rest) >= _MANY_PEOPLE)
    return bool((once and length >= 4) or (length >= 7 and len(rest) >= _MANY_PEOPLE))
