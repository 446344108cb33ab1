"""How many cores and how much memory this process may use, inside a container or not."""

from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# Numerical libraries read these as they load. A process that sets them all to 1 beforehand needs no other limit.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Importing the libraries makes a million objects that all stay alive, and each full collection would visit them.
GC_THRESHOLDS = (100_000, 20, 100)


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
