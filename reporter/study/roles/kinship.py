"""What column names suggest about their relation to the response."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from reporter.tables.types import lexicon

MANY = 10
_SPELLED_ALIKE = 0.88


def named_like(name: str, response: str) -> bool:
    """Whether `name` holds every distinctive word of `response`, as bfi_pval does of bfi_mean."""
    own, theirs = set(lexicon.terms(name)), set(lexicon.terms(response))
    distinctive = theirs - lexicon.of("summary") or theirs
    return bool(distinctive) and distinctive <= own and not is_earlier(name, response)


def is_sister(name: str, response: str) -> bool:
    """Named or nearly spelled like the response, with two of its words, or with its number, as read12 has math12's."""
    own, theirs = lexicon.terms(name), lexicon.terms(response)
    if not own or not theirs or is_earlier(name, response):
        return False
    if stem(name) == stem(response):
        # Of a numbered series, only a later reading is an outcome. A lone letter, as in V2, makes no series.
        later = [int(t) for t in own if t.isdecimal()] > [int(t) for t in theirs if t.isdecimal()]
        return later and len(stem(name)) > 3
    numbered = (
        len(theirs) > 1 and own[-1] == theirs[-1] and own[-1].isdecimal() and min(len(own[0]), len(theirs[0])) > 2
    )
    spelled = SequenceMatcher(None, "".join(own), "".join(theirs)).ratio() > _SPELLED_ALIKE
    shared = {word for word in set(own) & set(theirs) if len(word) > 3} - lexicon.of("summary")
    return name in siblings(response, [name]) or numbered or spelled or len(shared) > 1


def is_earlier(name: str, response: str) -> bool:
    """Whether `name` has a word such as "previous" that `response` lacks. An honest predictor is known beforehand."""
    return not lexicon.of("earlier").isdisjoint(set(lexicon.terms(name)) - set(lexicon.terms(response)))


def names_a_rate(name: str) -> bool:
    return "/" in name or lexicon.mentions(name, "rate")


def occasion(name: str) -> float | None:
    """When something was measured: 12 for bp_week12, and infinity for score_post."""
    terms = lexicon.terms(name)
    for word, number in pairwise(terms[1:]):
        if word in lexicon.of("visit") and number.isdecimal():
            return int(number)
    return math.inf if len(terms) > 1 and lexicon.mentions(name, "after") else None


def siblings(response: str, names: Sequence[str]) -> list[str]:
    """The names that look like other outcomes. A lone letter or a prefix that most columns share says nothing."""
    if len("".join(lexicon.terms(response))) < 2:
        return []
    found = [name for name in names if named_like(name, response)]
    return [] if len(found) > max(MANY, len(names) / 2) else found


def stem(name: str) -> str:
    """What repeated readings and a questionnaire's items share: the name apart from its numbers."""
    return re.sub(r"\d+", "#", name)


def series(names: Sequence[str]) -> list[list[int]]:
    """The positions of each set of names with one stem."""
    by_stem: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        by_stem.setdefault(stem(name), []).append(position)
    return [positions for positions in by_stem.values() if len(positions) > 1]
