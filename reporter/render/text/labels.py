"""The catalogue of words that Python places: table headers, axis labels, legends and fixed phrases.

Each topic is a TOML file in templates/labels/. The words are plain text, never Markdown.
"""

import tomllib
from functools import cache
from string import Formatter
from typing import Any

from reporter.render.text import locales
from reporter.render.text.packaged import TEMPLATES


class _Blanks(Formatter):
    """`{count:,}` groups its digits as the locale does."""

    def format_field(self, value: Any, format_spec: str) -> str:
        return locales.digits(value, 0) if format_spec == "," else format(value, format_spec)


def label(key: str, /, **values: object) -> str:
    """The words at "topic.name" or "topic.table.name", with each `{blank}` filled from `values`."""
    return _Blanks().format(_entry(key, str), **values)


def labels(key: str) -> dict[str, str]:
    """A whole table of the catalogue, in the file's order."""
    return dict(_entry(key, dict))


def _entry(key: str, expected: type) -> Any:
    topic, *path = key.split(".")
    found: Any = _topic(topic)
    for name in path:
        found = found.get(name) if isinstance(found, dict) else None
    if not isinstance(found, expected):
        raise LookupError(f"templates/labels/{topic}.toml has no entry for {key}.")
    return found


@cache
def _topic(name: str) -> dict[str, Any]:
    path = TEMPLATES / "labels" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
