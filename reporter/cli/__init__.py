"""Commands, progress and exit codes."""

import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from reporter.parallel.machine import GC_THRESHOLDS, THREAD_VARIABLES, return_large_blocks


def main() -> NoReturn:
    """The `reporter` program. It owns its process, so it may set what a library must leave alone."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    # Dask logs each of its retries, and what cannot be retried becomes our one message.
    if not os.environ.get("REPORTER_DEBUG"):
        logging.disable()
        # After Ctrl-C, loky's tracker frees the printers' semaphores, and would call that a leak.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    # Python would hold Ctrl-C back until compiled code returns. Dying at once is safe: workers are threads, the lock
    # goes with the process, and a folder holds a whole report at every moment.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(*GC_THRESHOLDS)
    return_large_blocks()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    from reporter.cli.commands import run

    code = run(sys.argv[1:])
    # Python's own last flush would turn a closed pipe or a full disk into a traceback and the exit code 120.
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()
    # Otherwise the collector would take every library apart, object by object, on the way out.
    gc.freeze()
    sys.exit(code)
