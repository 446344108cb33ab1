"""What the words of a name or level stand for, in English, German, French and Spanish. Only the readers and the role
pass may ask. A name is put into English first, so that each rule is written once."""

import tomllib
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from importlib import resources
from typing import Any

from reporter.tables.types import naming

LANGUAGES = ("de", "fr", "es")
# French and Spanish name the thing first and qualify it afterwards: fecha de inicio is the start date.
_HEAD_FIRST = ("fr", "es")
_PARTICLES = frozenset({"de", "du", "des", "d", "del", "la", "le", "l", "el", "der"})
# What joins the parts of a German compound, as in Kunde-n-nummer.
_JOINTS = ("", "s", "n", "en", "es")
# Feminine and plural endings of a word for a person, and what the lexicon's form has in their place.
_FORMS = {"in": "", "innen": "", "e": "", "ne": "", "euse": "eur", "trice": "teur", "ora": "or", "a": "o", "s": ""}


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))


@cache
def of(*concepts: str) -> frozenset[str]:
    """The English words for any of these concepts."""
    listed = [word for concept in concepts for word in _data()["concepts"][concept].split()]
    return frozenset().union(*(of(word[1:]) if word[0] == "@" else {word} for word in listed))


@cache
def _english() -> frozenset[str]:
    return of(*(concept for concept in _data()["concepts"] if concept != "given_name"))


@cache
def _translations() -> dict[str, tuple[str, str]]:
    """For each foreign word, the English one and its language."""
    return {
        word: (english, language)
        for language in reversed(LANGUAGES)
        for english, listed in _data()[language].items()
        for word in listed.split()
    }


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _translated(token: str) -> tuple[list[str], str | None]:
    if token in _english():
        return [token], None
    known = _translations()
    for spelling in (token, token.replace("ae", "a").replace("oe", "o").replace("ue", "u")):
        if spelling in known:
            return [known[spelling][0]], known[spelling][1]
        for ending, base in _FORMS.items():
            english, language = known.get(spelling.removesuffix(ending) + base, ("", ""))
            if spelling.endswith(ending) and english in of("people"):
                return [english], language
        if parts := _compound(spelling):
            return parts, "de"
    if token.startswith("id") and token[2:] in of("serial"):
        return ["id", token[2:]], None
    stem, nouns = token.removesuffix("id"), of("establishment", "experimental", "record") | {"study", "district"}
    if stem != token and (noun := stem if stem in nouns else spelled_out(stem, nouns, 3)):
        return [noun, "id"], None
    return [token], None


def spelled_out(word: str, among: Collection[str], fewest: int = 4) -> str | None:
    """The one word of which this is the beginning, in at least so many letters."""
    found = [whole for whole in among if len(word) >= fewest and whole.startswith(word)]
    return found[0] if len(found) == 1 else None


def _compound(token: str) -> list[str] | None:
    """Two known words of which one is German, or anything before a long German word."""
    german = {word: english for word, (english, language) in _translations().items() if language == "de"}
    for cut in range(3, min(len(token), 30) - 1):
        first, head = token[:cut], token[cut:]
        if head in german or head in _english():
            stems = [first.removesuffix(joint) for joint in _JOINTS]
            stem = next((s for s in stems if s in german or (head in german and s in _english())), None)
            if stem and len(stem) > 2 and (len(stem) > 3 or head in german):
                return [german.get(stem, stem), german.get(head, head)]
            if head in german and len(head) > 4:
                return [first, german[head]]
    return None


@lru_cache(maxsize=20_000)
def terms(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, with those that the lexicon knows in English and in English order."""
    found = [_translated(token) for token in naming.tokens(unaccented(name))]
    languages = {language for _, language in found if language}
    parts = [part for translated, _ in found for part in translated if not (languages and part in _PARTICLES)]
    return tuple(parts[::-1] if languages.intersection(_HEAD_FIRST) else parts)


def words(name: str) -> list[str]:
    """The terms that are not numbers; never empty."""
    return [term for term in terms(name) if not term.isdigit()] or [""]


def mentions(name: str, *concepts: str) -> bool:
    """Whether a word of the name, or all of them run together, is one for these concepts."""
    return not of(*concepts).isdisjoint((*terms(name), "".join(words(name))))


def ends_in(name: str, *concepts: str) -> bool:
    """The last word says what a column is, and the others only qualify it."""
    return words(name)[-1] in of(*concepts) or "".join(words(name)) in of(*concepts)


def is_just(name: str, *concepts: str) -> bool:
    return "".join(words(name) if words(name)[0] else terms(name)) in of(*concepts)


def is_known(name: str) -> bool:
    """Whether a name has a word that says anything. Lone letters do not."""
    return any(len(word) > 1 and word in _english() for word in words(name))


def names_a_key(name: str) -> bool:
    last = words(name)[-1]
    return last in of("key") or last in ("fid", "gid", "pid", "sid", "uid", "seqn") or words(name)[0] == "id"


def names_a_postcode(name: str) -> bool:
    return ends_in(name, "postcode") or "".join(words(name)[-2:]) in of("postcode")


def names_a_date(name: str) -> bool:
    """Not "sales to date", which is an amount."""
    return mentions(name, "date") and "to" not in words(name)


@cache
def calendars() -> tuple[dict[str, int], ...]:
    """For each language its months from 0, and then for each its days from Monday, in full and abbreviated."""
    from babel.dates import get_day_names, get_month_names

    return tuple(
        {
            calendar_key(name)[:size]: position
            for width in ("wide", "abbreviated")
            for position, (_, name) in enumerate(sorted(names(width, locale=language).items()))
            for size in (4, None)
            if size is None or (language == "en" and width == "wide")
        }
        for names in (get_month_names, get_day_names)
        for language in ("en", *LANGUAGES)
    )


def calendar_key(level: str) -> str:
    return unaccented(level).casefold().strip(" .")


def calendar_positions(levels: tuple[str, ...] | list[str]) -> tuple[list[int], int] | None:
    """Each level's place in the year or week and the length of that, if all are months or days of one language."""
    if not 2 <= len(levels) <= 12 or max(map(len, levels)) > 11:
        return None
    keys = [calendar_key(level) for level in levels]
    for names in calendars():
        short = {name[:3]: place for name, place in names.items()} | names
        if all(key in short for key in keys) and len({short[key] for key in keys}) == len(keys):
            return [short[key] for key in keys], max(names.values()) + 1
    return None
