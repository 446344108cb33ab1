"""Work shared among copies of this process. matplotlib holds the interpreter lock, so threads would not help."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import BinaryIO, TypeVar

T = TypeVar("T")


def begin(calls: Sequence[Callable[[], T]], processes: int) -> Callable[[], list[T]]:
    """Sets other processes going on the calls. The function returned helps them finish, and gives the results.

    More than one of `processes` is only for a process with no other thread. Outside Linux, forking is unsafe even so.
    """
    processes = min(processes, len(calls) // 3)
    if processes < 2 or len(calls) > 255 or sys.platform != "linux":
        return cache(lambda: [call() for call in calls])
    # A pipe with one byte for each call is the queue: whoever is free takes the next.
    queue, filling = os.pipe()
    os.write(filling, bytes(range(len(calls))))
    os.close(filling)
    children = [_fork(lambda: dict(_work(calls, queue))) for _ in range(processes - 1)]

    @cache
    def finish() -> list[T]:
        done = dict(_work(calls, queue))
        os.close(queue)
        for pid, pipe in children:
            with pipe:
                answer = pipe.read()
            if os.waitpid(pid, 0)[1] == 0:
                done |= pickle.loads(answer)
        # What a child failed at is done again here, where the error can be raised.
        return [done[k] if k in done else call() for k, call in enumerate(calls)]

    return finish


def _work(calls: Sequence[Callable[[], T]], queue: int) -> Iterator[tuple[int, T]]:
    while taken := os.read(queue, 1):
        yield taken[0], calls[taken[0]]()


def _fork(work: Callable[[], object]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    if pid := os.fork():
        os.close(writing)
        return pid, os.fdopen(reading, "rb")
    status = 1
    try:
        with os.fdopen(writing, "wb") as pipe:
            pickle.dump(work(), pipe)
        status = 0
    finally:
        os._exit(status)
