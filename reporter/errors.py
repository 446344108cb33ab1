"""The errors that users see as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReporterError(Exception):
    """Something outside the input went wrong, and the message says what to do. Exit code 1."""


class InputError(ReporterError):
    """The data or the settings are at fault. Exit code 2."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence with a leading space that offers the known names nearest to `typed`, or lists the first few."""
    by_folded = {name.casefold(): name for name in known}
    near = [by_folded[name] for name in get_close_matches(typed.casefold(), by_folded, n=3, cutoff=0.5)]
    if near:
        return f" Did you mean {' or '.join(repr(name) for name in near)}?"
    names = [repr(name) for name in by_folded.values()]
    return f" Choose from {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}" if names else ""
