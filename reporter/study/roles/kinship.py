"""What column names suggest about their relation to the response."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from reporter.tables.types import lexicon

MANY = 10
# As in inf_1, y1lag and bp0.
_LAG = re.compile(r"(_\d|lag\d*|(?<!\d)0)$", re.IGNORECASE)


def named_like(name: str, response: str) -> bool:
    """Whether `name` holds every distinctive word of `response`, as bfi_pval does of bfi_mean."""
    own, theirs = set(lexicon.terms(name)), set(lexicon.terms(response))
    distinctive = theirs - lexicon.of("summary") or theirs
    return bool(distinctive) and distinctive <= own and not is_earlier(name, response)


def comes_before(name: str, response: str) -> bool:
    """Whether `name` is an earlier reading: by a word, by a lower number in one series, or by a lag's suffix."""
    in_series = lexicon.words(name) == lexicon.words(response) and [] < numbers(name) < numbers(response)
    lagged = _LAG.search(name) and not _LAG.search(response)
    return in_series or bool(lagged) or is_earlier(name, response)


def numbers(name: str) -> list[int]:
    return [int(term) for term in lexicon.terms(name) if term.isdecimal()]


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
