"""Progress events. Silent until the command line installs a listener."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: int = 0, total: int = 0) -> None:
    """Say that `done` of `total` pieces of `step` are finished. A total of 0 means that it is unknown."""
    if notify := listener.get():
        notify(step, done, total)
