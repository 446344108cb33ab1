"""Processes that load the drawing and printing libraries while models are fitted, and then print reports.

Each is a fresh interpreter that imports only this package, so a caller's script needs no main guard. It sends back the
files' content and writes nothing itself, so one that outlives a killed parent can do no harm.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from reporter.errors import ReporterError
from reporter.parallel import machine

if TYPE_CHECKING:
    from reporter.results.result import Result

_START = (
    "import sys; sys.path[:] = {path!r}; from reporter.render.writers.workers import serve; serve({formats!r}, {jobs})"
)

_printers: ContextVar["_Printers | None"] = ContextVar("printers", default=None)


@contextmanager
def warmed_up(formats: Collection[str], jobs: int | None = None) -> Iterator[None]:
    """Reports written inside are printed by other processes, the first of which starts loading now.

    With one job, or outside this, they are printed in the calling process. No process outlives the block.
    """
    if jobs == 1 or not formats or _printers.get():
        yield
        return
    printers = _Printers(tuple(formats), jobs)
    token = _printers.set(printers)
    try:
        printers.idle.append(printers.start())
        yield
    finally:
        _printers.reset(token)
        printers.stop()


def print_report(result: "Result", formats: tuple[str, ...]) -> tuple[dict[str, bytes], list[str]]:
    """The content of each file by its path, and any warnings."""
    printers = _printers.get()
    return printers.ask(result, formats) if printers else _print(result, formats, 1)


def _print(result: "Result", formats: tuple[str, ...], processes: int) -> tuple[dict[str, bytes], list[str]]:
    from reporter.render.writers import formats as press

    printed = press.print_report(result, formats, processes)
    return printed.files, printed.warnings


class _Printers:
    def __init__(self, formats: tuple[str, ...], jobs: int | None) -> None:
        self.command = _START.format(path=sys.path, formats=formats, jobs=jobs)
        self.started: list[subprocess.Popen[bytes]] = []
        self.idle: list[subprocess.Popen[bytes]] = []

    def start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-c", self.command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | dict.fromkeys(machine.THREAD_VARIABLES, "1"),
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def ask(self, result: "Result", formats: tuple[str, ...]) -> Any:
        try:
            process = self.idle.pop()
        except IndexError:
            process = self.start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((result, formats), process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            # It met a fault or was killed. Printing here gives either the report or the real traceback.
            return _print(result, formats, 1)
        self.idle.append(process)
        if isinstance(answer, ReporterError):
            raise answer
        return answer

    def stop(self) -> None:
        for process in self.started:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
            with suppress(OSError), process:
                pass


def serve(formats: tuple[str, ...], jobs: int | None) -> None:
    """The printer's side: answers each request on standard input."""
    import gc

    # Nearly everything that a printer makes lives until its report is done.
    gc.disable()
    # Under PYTHONUNBUFFERED, standard output drops the rest of a write that a signal interrupts.
    answers, sys.stdout = os.fdopen(sys.stdout.fileno(), "wb", closefd=False), sys.stderr
    if os.name == "posix":
        _end_with_parent()
    from reporter.render.writers import formats as press

    press.load(formats)
    processes = jobs or machine.cores()
    while True:
        result, formats = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump(_print(result, formats, processes), answers)
        except ReporterError as error:
            pickle.dump(error, answers)
        answers.flush()
        gc.collect()


def _end_with_parent() -> None:
    """A timer, since a thread would make forking unsafe."""
    parent = os.getppid()

    def check(*_: object) -> None:
        if os.getppid() != parent:
            os.killpg(0, signal.SIGKILL)

    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
