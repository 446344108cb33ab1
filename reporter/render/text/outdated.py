"""Overrides that were copied from the templates of release 0.2, and call its fragments of page 1, which are gone."""

import re
from collections.abc import Mapping

RETIRED = "words/associations.md.j2"
_RETIRED_CALLS = re.compile(rf"{re.escape(RETIRED)}|\|\s*(?:first_page|height)\b")


def outdated(overrides: Mapping[str, str]) -> list[str]:
    return [name for name, source in overrides.items() if name == RETIRED or _RETIRED_CALLS.search(source)]


def warning(name: str) -> str:
    return (
        f"The template {name} is a copy of one from reporter 0.2, whose page 1 has been replaced, so it was not used. "
        "Make your change again on a copy of today's template."
    )
