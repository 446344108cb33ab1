"""What column names suggest about their relation to the response."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import pairwise, product

from reporter.tables.types import lexicon, naming

MANY = 10
_SYLLABLE, _LONGEST_BLOCK = 3, 20
# More columns than this under one name and a number are items or readings, which the name itself sums up.
_MOST_LAGS = 4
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


def is_lag(name: str, response: str, names: Collection[str]) -> bool:
    """An earlier reading by a word, or by a suffix to one of the table's `names`. Numbered items are none."""
    base = _LAG.sub("", name)
    if not (comes_before(name, response) and base in names):
        return is_earlier(name, response)
    return sum(other != base and re.sub(r"_?\d+$", "", other) == base for other in names) <= _MOST_LAGS


def baselines(response: str, names: Sequence[str]) -> set[str]:
    """Of measures that were taken twice (a.B, b.B, a.M, b.M), the block that stands before the response's."""
    blocks: dict[str, dict[tuple[str, ...], int]] = {}
    for position, name in enumerate(names):
        *measure, ending = naming.tokens(name) or [""]
        blocks.setdefault(ending, {})[tuple(measure)] = position
    own = blocks[(naming.tokens(response) or [""])[-1]]
    earlier = (b for b in blocks.values() if len(b.keys() & own.keys()) > 1 and max(b.values()) < min(own.values()))
    return {names[position] for block in earlier for position in block.values()}


def afterwards(response: str, names: Sequence[str]) -> set[str]:
    """The names that stand to another as postrank does to prerank."""
    joined = {"".join(lexicon.terms(name)): name for name in names}
    swaps = list(product(lexicon.of("after"), lexicon.of("before")))
    later = (name for own, name in joined.items() if any(a in own and own.replace(a, b) in joined for a, b in swaps))
    return {name for name in later if not is_earlier(response, name)}


def parallel_pairs(first: str, second: str, names: Sequence[str]) -> list[str]:
    """The pairs of names that differ as these two do, as b_dead and b_total do beside a_dead and a_total."""
    own, theirs = (frozenset(lexicon.terms(name)) for name in (first, second))
    by_terms = {frozenset(lexicon.terms(name)): name for name in names if name not in (first, second)}
    alike = (terms for terms in by_terms if own & theirs and frozenset() < own - theirs < terms)
    pairs = ((terms, terms - (own - theirs) | (theirs - own)) for terms in alike)
    return [by_terms[terms] for pair in pairs if pair[1] in by_terms for terms in pair]


def holds(name: str, other: str) -> bool:
    """As clcrimes does crimes."""
    own, theirs = ("".join(naming.words(text)) for text in (name, other))
    return len(theirs) > _SYLLABLE and theirs in own and own != theirs


def same_occasion(name: str, other: str, response: str, names: Collection[str]) -> bool:
    """Whether `name` is one of the table's `names` with the ending that `other` adds to the response."""
    ending = other.removeprefix(response)
    return ending not in ("", other) and name.endswith(ending) and name.removesuffix(ending) in names


def in_one_block(name: str, other: str, names: Sequence[str]) -> bool:
    """Whether the two, and all of the table's `names` between them, begin or end with one word or syllable."""
    first, last = sorted(map(names.index, (name, other)))
    if last - first > _LONGEST_BLOCK:
        return False
    tokens = [naming.tokens(between) or [""] for between in names[first : last + 1]]
    ends = ((own[0], "".join(own)[:_SYLLABLE], "".join(own)[-_SYLLABLE:], own[-1]) for own in tokens)
    # A lone letter names nothing at the start, as in x1, and an occasion at the end.
    return any(len(set(end)) == 1 and (k or len(end[0]) > 1) for k, end in enumerate(zip(*ends, strict=True)))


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
