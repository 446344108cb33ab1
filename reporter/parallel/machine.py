"""How many cores and how much memory this process may use, inside a container or not."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# Numerical libraries read these as they load. A process that sets them all to 1 beforehand needs no other limit.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Importing the libraries makes a million objects that all stay alive, and each full collection would visit them.
GC_THRESHOLDS = (100_000, 20, 100)
# From this size numpy asks for huge pages, which are cheap to get afresh.
LARGE_BLOCK = 4 << 20
# The numbers of mallopt's options, and the highest value that glibc itself would reach for the first.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MOST_UNTRIMMED = -1, -3, 64 << 20


def return_large_blocks() -> None:
    """glibc would keep freed blocks of up to 32 MB for the thread that made them: 400 MB, at a million rows."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, LARGE_BLOCK)
        mallopt(_TRIM_THRESHOLD, _MOST_UNTRIMMED)


def cores() -> int:
    """joblib allows for the process's affinity and its container's quota."""
    import joblib

    return joblib.cpu_count()


def memory() -> int:
    """In bytes. psutil sees the whole machine, so a container's limit is read from its control group."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int((CGROUP / name).read_text()))
    return min(limits)
