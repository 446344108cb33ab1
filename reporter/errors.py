"""The errors that users see as one message, without a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Public:
    """A piece of a message that holds no cell, folder or host, or else has a `stored` form that holds none."""

    text: str
    stored: str | None = None

    def __str__(self) -> str:
        return self.text


class ReporterError(Exception):
    """Something outside the input went wrong, and the message says what to do. Exit code 1.

    The arguments are the pieces of the message. The terminal gets them all, and a page only those that are `Public`.
    """

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    @property
    def public(self) -> str:
        pieces = (piece for piece in self.args if isinstance(piece, Public))
        return "".join(piece.text if piece.stored is None else piece.stored for piece in pieces)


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
