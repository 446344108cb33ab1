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
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from reporter.parallel import machine

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.queues import Queue
    from multiprocessing.synchronize import Semaphore

    from reporter.results.result import Result

# Each process loads the libraries afresh, which soon costs more than its share of the figures saves.
MOST_PROCESSES = 4


class _Pool(NamedTuple):
    """A process needs one of the `turns` to load. Each report's pictures reach its printer by a mailbox of its own."""

    executor: Executor
    turns: "Semaphore"
    mailboxes: Sequence["Queue"]
    unused: SimpleQueue[int]


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)
# In a child, the pool's mailboxes.
_mailboxes: list["Queue"] = []


@contextmanager
def warmed_up(formats: Collection[str], jobs: int | None = None) -> Iterator[None]:
    """Reports written inside are printed by other processes, which start loading now and end with the block.

    With one job, in a daemon (which may have no children), or outside this, they are printed in the calling process.
    """
    cores = jobs or machine.cores()
    size = min(cores, MOST_PROCESSES)
    if size == 1 or not formats or _pool.get() or multiprocessing.current_process().daemon:
        yield
        return
    from joblib.externals.loky import ProcessPoolExecutor
    from joblib.externals.loky.backend import get_context

    lifeline, held = multiprocessing.Pipe(duplex=False)
    # The caller has libraries of its own to load, and keeps a core for them.
    turns = get_context().Semaphore(cores - 1)
    mailboxes, unused = [get_context().Queue() for _ in range(size)], SimpleQueue[int]()
    for position, mailbox in enumerate(mailboxes):
        mailbox.cancel_join_thread()
        unused.put(position)
    one_thread = dict.fromkeys(machine.THREAD_VARIABLES, "1")
    given = (tuple(formats), lifeline, turns, mailboxes)
    executor = ProcessPoolExecutor(size, initializer=_prepare, initargs=given, env=one_thread)
    token = _pool.set(_Pool(executor, turns, mailboxes, unused))
    with lifeline, held:
        try:
            executor.submit(int)  # The first call starts the processes.
            yield
        finally:
            _pool.reset(token)
            executor.shutdown(kill_workers=True)


def print_report(result: "Result", formats: tuple[str, ...]) -> tuple[dict[str, bytes], list[str]]:
    """The content of each file by its path, and any warnings. A PDF is laid out while its figures are drawn."""
    if not (pool := _pool.get()):
        return _print(result, formats)
    pool.turns.release()  # The caller only waits from here on.
    parts = len(pool.mailboxes) - ("pdf" in formats) if set(formats) - {"xlsx", "pptx"} else 0
    mailbox = pool.unused.get()
    pictures: dict[str, bytes] = {}
    # Tasks start in order, so a printer never waits for a share that is waiting for its process.
    shares = [pool.executor.submit(_draw, result, part, parts) for part in range(parts)]
    printing = pool.executor.submit(_print_with_mail, result, formats, mailbox)
    printing.add_done_callback(lambda _: pool.unused.put(mailbox))
    try:
        for share in shares:
            pictures |= share.result()
    finally:
        pool.mailboxes[mailbox].put(pictures)
    return printing.result()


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


def _print_with_mail(result: "Result", formats: tuple[str, ...], mailbox: int) -> tuple[dict[str, bytes], list[str]]:
    """The mailbox is emptied even if printing fails, since the next report will use it."""
    from reporter.render.writers.pictures import Awaited

    with ThreadPoolExecutor(1) as beside:
        return _print(result, formats, Awaited(beside.submit(_mailboxes[mailbox].get)))


def _prepare(
    formats: tuple[str, ...], lifeline: "Connection", turns: "Semaphore", mailboxes: Sequence["Queue"]
) -> None:
    # Ctrl-C is for the parent to answer, and the libraries' advice is not for its user.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable(logging.WARNING)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    # Nearly everything made here lives until its report is done.
    gc.set_threshold(100_000, 20, 100)
    _mailboxes.extend(mailboxes)
    with turns:
        from reporter.render.writers.formats import load

        load(formats)


def _end_with_parent(lifeline: "Connection") -> None:
    """Nothing is ever sent, so this returns only when the other end closes, as it does if the parent is killed."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)
