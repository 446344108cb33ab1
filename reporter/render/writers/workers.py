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
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from queue import PriorityQueue
from typing import TYPE_CHECKING, NamedTuple

from reporter.parallel import machine

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.queues import Queue

    from joblib.externals.loky import ProcessPoolExecutor

    from reporter.results.result import Result

# Each process loads the libraries afresh, which soon costs more than its share of the figures saves.
MOST_PROCESSES = 4
_ENVIRONMENT = dict.fromkeys(machine.THREAD_VARIABLES, "1")


class _Printer(NamedTuple):
    """One process. The pictures that others draw for its report arrive in `mailbox`."""

    executor: "ProcessPoolExecutor"
    mailbox: "Queue"

    def start(self) -> Future:
        """The first call starts the process, and is done when that has loaded."""
        return self.executor.submit(int)


class _Pool(NamedTuple):
    """`idle` has the positions of the printers without a report, lowest first."""

    printers: list[_Printer]
    idle: PriorityQueue[int]


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)
# In a child, its own.
_mailbox: ContextVar["Queue"] = ContextVar("mailbox")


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
    pool = _Pool([], PriorityQueue())
    with lifeline, held, ExitStack() as stack:
        for position in range(size):
            mailbox = get_context().Queue()
            mailbox.cancel_join_thread()
            # Unless there are several reports, only the first process prints, and the others draw.
            given = (() if position else tuple(formats), lifeline, mailbox)
            executor = ProcessPoolExecutor(1, initializer=_prepare, initargs=given, env=_ENVIRONMENT)
            stack.callback(executor.shutdown, kill_workers=True)
            # Its thread must end while the queue lives, or it may be freeing its locks as the interpreter exits.
            stack.callback(mailbox.close)
            pool.printers.append(_Printer(executor, mailbox))
            pool.idle.put(position)
        # The caller has libraries of its own to load, and keeps a core for them.
        started = [printer.start() for printer in pool.printers[: cores - 1]]
        started[0].add_done_callback(lambda _: _start_late(pool.printers[cores - 1 :]))
        stack.callback(_pool.reset, _pool.set(pool))
        yield


def _start_late(printers: Sequence[_Printer]) -> None:
    for printer in printers:
        with suppress(RuntimeError):  # The block is over already.
            printer.start()


def print_report(result: "Result", formats: tuple[str, ...]) -> tuple[dict[str, bytes], list[str]]:
    """The content of each file by its path, and any warnings. A PDF is laid out while its figures are drawn."""
    if not (pool := _pool.get()):
        return _print(result, formats)
    position = pool.idle.get()
    own = pool.printers[position]
    drawers = [printer for printer in pool.printers if printer is not own or "pdf" not in formats]
    drawers = drawers if set(formats) - {"xlsx", "pptx"} else []
    pictures: dict[str, bytes] = {}
    # Every report asks for its pictures first, so no two can each be waiting behind the other.
    shares = [drawer.executor.submit(_draw, result, part, len(drawers)) for part, drawer in enumerate(drawers)]
    printing = own.executor.submit(_print_with_mail, result, formats)
    printing.add_done_callback(lambda _: pool.idle.put(position))
    try:
        # The caller has nothing else to do, and will want this to tell of the result.
        import_module("reporter.render.text.plain")
        for share in shares:
            pictures |= share.result()
    finally:
        own.mailbox.put(pictures)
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


def _print_with_mail(result: "Result", formats: tuple[str, ...]) -> tuple[dict[str, bytes], list[str]]:
    """The mailbox is emptied even if printing fails, since the next report will use it."""
    from reporter.render.writers.pictures import Awaited

    with ThreadPoolExecutor(1) as beside:
        return _print(result, formats, Awaited(beside.submit(_mailbox.get().get)))


def _prepare(formats: tuple[str, ...], lifeline: "Connection", mailbox: "Queue") -> None:
    # Ctrl-C is for the parent to answer, and the libraries' advice is not for its user.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable(logging.WARNING)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    # Nearly everything made here lives until its report is done.
    gc.set_threshold(1_000_000, 2, 10)
    _mailbox.set(mailbox)
    from reporter.render.writers.formats import load

    load(formats)
    gc.freeze()


def _end_with_parent(lifeline: "Connection") -> None:
    """Nothing is ever sent, so this returns only when the other end closes, as it does if the parent is killed."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)
