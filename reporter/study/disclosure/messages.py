"""Libraries' messages as they may be stored. Our own errors say for themselves what may be: see `errors.Public`."""

import re

from reporter.tables.sources.source import location

_LOCATION = re.compile(r"[A-Za-z][\w+.-]+://\S*[^\s.,:;)]|(?<![\w…/])(?:[A-Za-z]:|[\w.~-]*)(?:[/\\][^\s/\\:,;'\"]+)+")
_NUMBER = re.compile(r"(?<![\w.])[-+]?\d[\d.,]+\d(?:e[-+]?\d+)?")


def without_numbers(message: str) -> str:
    """Models see numbers and no text, so a long number is all that a failed fit can quote of a row."""
    return _NUMBER.sub("…", _LOCATION.sub(lambda found: location(found[0]), message.partition("\n")[0]))
