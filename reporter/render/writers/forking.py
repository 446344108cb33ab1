"""Work shared among copies of this process. matplotlib holds the interpreter lock, so threads would not help."""

import multiprocessing
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

# Filled only in a copy, which inherits its calls so that they need not be pickled.
_inherited: list[Callable[[], Any]] = []


def begin(calls: Sequence[Callable[[], T]], processes: int) -> Callable[[], list[T]]:
    """Sets other processes going on the calls. The function returned helps them finish, and gives the results.

    More than one of `processes` is only for a process with no other thread. Outside Linux, forking is unsafe even so.
    """
    processes = min(processes, len(calls) // 3)
    if processes < 2 or sys.platform != "linux":
        return cache(lambda: [call() for call in calls])
    pool = ProcessPoolExecutor(processes - 1, multiprocessing.get_context("fork"), _inherit, (calls,))
    futures = [pool.submit(_call, position) for position in range(len(calls))]

    @cache
    def finish() -> list[T]:
        with pool:
            own = {at: calls[at]() for at in reversed(range(len(calls))) if futures[at].cancel()}
            return [own[at] if at in own else future.result() for at, future in enumerate(futures)]

    return finish


def _inherit(calls: Sequence[Callable[[], Any]]) -> None:
    _inherited.extend(calls)


def _call(position: int) -> Any:
    return _inherited[position]()
