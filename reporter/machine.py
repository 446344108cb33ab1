"""How many cores and how much memory this process may use, inside a container or not."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# Numerical libraries read these as they load. A process that sets them all to 1 beforehand needs no other limit.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def cores() -> int:
    """Counted here because importing joblib for its `cpu_count` would delay the start of every run."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        if len(share := _limits(*names)) == 2:
            return min(allowed, math.ceil(share[0] / share[1]))
    return allowed


def memory() -> int:
    """In bytes."""
    import psutil

    return min([psutil.virtual_memory().total, *_limits("memory.max"), *_limits("memory/memory.limit_in_bytes")])


def _limits(*names: str) -> list[int]:
    """The numbers in these control group files. "max" and −1, which mean no limit, are left out."""
    with suppress(OSError):
        return [int(word) for name in names for word in (CGROUP / name).read_text().split() if word.isdigit()]
    return []
