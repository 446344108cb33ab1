"""What a column's name says about the numbers in it."""

import re

_KEY = re.compile(
    r"id|uuid|guid|identifier|[fgpsu]id|seqn|(?:user|patient|customer|subject|object|row|case|site|record|order|person"
    r"|student|employee|account|item|product|sample|station|client|member|respondent|participant|household|store)id"
)
TIMES = frozenset(
    "year years yr quarter month months week weeks day days doy hour hours minute minutes seconds "  # noqa: SIM905
    "time t period age".split()
)
QUANTITIES = TIMES | {"dose", "depth", "distance", "temperature", "temp", "size", "rank"}


def tokens(name: str) -> list[str]:
    """The lower-case words and numbers of site_id, SiteID, "Site id" or utm1."""
    spaced = re.sub(r"(?<=[^\W\dA-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"\d+|[^\W\d_]+", spaced.casefold())


def words(name: str) -> list[str]:
    """The tokens that are not numbers; never empty."""
    return [token for token in tokens(name) if not token.isdigit()] or [""]


def names_a_key(name: str) -> bool:
    found = words(name)
    return bool(_KEY.fullmatch(found[-1])) or found[0] == "id"


def names_a_postcode(name: str) -> bool:
    return "".join(words(name)).endswith(("zipcode", "postcode", "postalcode")) or words(name)[-1] in ("zip", "plz")


def mentions(name: str, stems: str) -> bool:
    """Whether a word of the name is one of the alternatives in the pattern `stems`."""
    return any(re.fullmatch(stems, word) for word in words(name))


def names_a_date(name: str) -> bool:
    """Not "sales to date", which is an amount."""
    found = words(name)
    return not {"date", "datum", "datetime", "timestamp", "dob"}.isdisjoint(found) and "to" not in found
