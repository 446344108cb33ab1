"""Independent work, run through joblib. Results depend on each task's identity, never on who ran it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import joblib

from reporter import progress

T = TypeVar("T")

# Worker threads start with the default, so work that a task starts runs in that task: pools never nest.
_jobs: ContextVar[int] = ContextVar("jobs", default=1)


def seed_for(seed: int, *identity: object) -> int:
    """A 31-bit seed that depends only on the run's seed and on what the task is."""
    digest = hashlib.blake2b(repr((seed, *map(str, identity))).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little") >> 1


@contextmanager
def workers(jobs: int | None) -> Iterator[None]:
    """Run the tasks started inside on `jobs` threads; by default one for each core that this process may use."""
    token = _jobs.set(jobs or joblib.cpu_count())
    try:
        yield
    finally:
        _jobs.reset(token)


def run(calls: Sequence[Callable[[], T]], step: str | None = None) -> list[T]:
    """The result of each call, in order. Calls are `partial`s of module-level functions, so a cluster can run them.

    Threads suffice because the heavy parts (compiled kernels, XGBoost, BLAS) release the interpreter lock.
    """
    pool = joblib.Parallel(n_jobs=max(1, min(_jobs.get(), len(calls))), prefer="threads", return_as="generator")
    results = []
    for result in pool(joblib.delayed(call)() for call in calls):
        results.append(result)
        if step:
            progress.report(step, len(results), len(calls))
    return results
