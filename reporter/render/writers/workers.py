"""Processes that load the drawing and printing libraries while models are fitted, and then print reports.

matplotlib and WeasyPrint hold the interpreter lock, so threads would not help. Unlike the standard library's, loky's
processes do not import the caller's script, which therefore needs no main guard. They write no file themselves.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from reporter.parallel import machine

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from reporter.results.result import Result

# Each process loads the libraries afresh, which soon costs more than its share of the figures saves.
MOST_PROCESSES = 4

_pool: ContextVar[tuple[Executor, int] | None] = ContextVar("pool", default=None)


@contextmanager
def warmed_up(formats: Collection[str], jobs: int | None = None) -> Iterator[None]:
    """Reports written inside are printed by other processes, which start loading now and end with the block.

    With one job, in a daemon (which may have no children), or outside this, they are printed in the calling process.
    """
    size = min(jobs or machine.cores(), MOST_PROCESSES)
    if size == 1 or not formats or _pool.get() or multiprocessing.current_process().daemon:
        yield
        return
    from joblib.externals.loky import ProcessPoolExecutor

    lifeline, held = multiprocessing.Pipe(duplex=False)
    one_thread = dict.fromkeys(machine.THREAD_VARIABLES, "1")
    executor = ProcessPoolExecutor(size, initializer=_prepare, initargs=(tuple(formats), lifeline), env=one_thread)
    token = _pool.set((executor, size))
    with lifeline, held:
        try:
            executor.submit(int)  # The first call starts the processes.
            yield
        finally:
            _pool.reset(token)
            executor.shutdown(kill_workers=True)


def print_report(result: "Result", formats: tuple[str, ...]) -> tuple[dict[str, bytes], list[str]]:
    """The content of each file by its path, and any warnings."""
    if not (pool := _pool.get()):
        return _print(result, formats)
    executor, size = pool
    parts = size if set(formats) - {"xlsx", "pptx"} else 0
    shares = [executor.submit(_draw, result, part, parts) for part in range(parts)]
    pictures = {key: png for share in shares for key, png in share.result().items()}
    return executor.submit(_print, result, formats, pictures).result()


def _draw(result: "Result", part: int, parts: int) -> Mapping[str, bytes]:
    """Like `_print`, it imports the libraries only in the process that does the work."""
    from reporter.render.writers.formats import draw_share

    return draw_share(result, part, parts)


def _print(
    result: "Result", formats: tuple[str, ...], pictures: Mapping[str, bytes] | None = None
) -> tuple[dict[str, bytes], list[str]]:
    from reporter.render.writers.formats import print_report

    printed = print_report(result, formats, pictures)
    return printed.files, printed.warnings


def _prepare(formats: tuple[str, ...], lifeline: "Connection") -> None:
    # Ctrl-C is for the parent to answer, and the libraries' advice is not for its user.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable(logging.WARNING)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    # Nearly everything made here lives until its report is done.
    gc.set_threshold(100_000, 20, 100)
    from reporter.render.writers.formats import load

    load(formats)


def _end_with_parent(lifeline: "Connection") -> None:
    """Nothing is ever sent, so this returns only when the other end closes, as it does if the parent is killed."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)
