"""Overrides that were copied from the templates of release 0.2, for its page 1 or its slides, which are gone."""

import re
from collections.abc import Mapping

_FRAGMENTS, _SLIDES = RETIRED = "words/associations.md.j2", "quarto/slides.xml.j2"
_RETIRED_CALLS = re.compile(
    rf'{re.escape(_FRAGMENTS)}|\|\s*(?:first_page|height)\b|"words/(?:notes|predictions).md.j2" import on_summary'
)


def outdated(overrides: Mapping[str, str]) -> list[str]:
    return [name for name, source in overrides.items() if name in RETIRED or _RETIRED_CALLS.search(source)]


def warning(name: str) -> str:
    if name == _SLIDES:
        return f"The template {name} was not used: slides now take their look from --accent and --logo. Delete it."
    return (
        f"The template {name} is a copy of one from reporter 0.2, whose page 1 has been replaced, so it was not used. "
        "Make your change again on a copy of today's template."
    )
