"""What column names suggest about their relation to the response."""

import re
from collections.abc import Sequence

from reporter.tables.types.naming import tokens

# Words that say how a quantity was summarised or in what unit, and not which quantity it is.
GENERIC = re.compile(
    "mean|avg|ave|average|median|total|sum|max|min|annual|monthly|daily|yearly|overall|final|value|val|is|has|was|of"
    "|the|per|in|pct|percent|log|num|n|no|flag|kg|g|mg|cm|mm|m|km|usd|eur|gbp"
)
# Words that mark a value as known before the response, which is what an honest predictor is.
EARLIER = re.compile("lag|lagged|prev|previous|prior|last|past|baseline|before|pre|initial|history|yesterday")
# Words that mark a value as one quantity over another.
RATES = re.compile("per|rate|ratio|share|avg|average|mean|median|unit|pct|percent|density|intensity|margin")
MANY = 10


def named_like(name: str, response: str) -> bool:
    """Whether `name` holds every distinctive word of `response`, as bfi_pval does of bfi_mean."""
    own, theirs = set(tokens(name)), set(tokens(response))
    distinctive = {word for word in theirs if not GENERIC.fullmatch(word)} or theirs
    return bool(distinctive) and distinctive <= own and not is_earlier(name, response)


def is_earlier(name: str, response: str) -> bool:
    """Whether `name` has a word such as "previous" that `response` lacks."""
    return any(map(EARLIER.fullmatch, set(tokens(name)) - set(tokens(response))))


def names_a_rate(name: str) -> bool:
    return "/" in name or any(map(RATES.fullmatch, tokens(name)))


def siblings(response: str, names: Sequence[str]) -> list[str]:
    """The names that look like other outcomes. A lone letter or a prefix that most columns share says nothing."""
    if len("".join(tokens(response))) < 2:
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
