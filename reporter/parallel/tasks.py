"""Independent work, on threads or on a cluster. Results depend on each task's identity, never on who ran it.

Threads suffice on one machine because the heavy parts (compiled kernels, XGBoost, BLAS) release the interpreter lock.
"""

import gc
import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from reporter.parallel import progress
from reporter.parallel.machine import GC_THRESHOLDS, THREAD_VARIABLES, cores

if TYPE_CHECKING:
    from reporter.parallel.cluster import Cluster

T = TypeVar("T")
U = TypeVar("U")

_pool: ContextVar["_Pool | None"] = ContextVar("pool", default=None)
_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)
_within: ContextVar[tuple["_Batch", ...]] = ContextVar("within", default=())


def seed_for(seed: int, *identity: object) -> int:
    """A 31-bit seed that depends only on the run's seed and on what the task is."""
    digest = hashlib.blake2b(repr((seed, *map(str, identity))).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little") >> 1


@contextmanager
def workers(jobs: int | None, scheduler: str | None = None) -> Iterator[None]:
    """Run the tasks started inside on `jobs` threads, or on the Dask cluster at `scheduler`.

    The default is one thread for each core that this process may use, a container's limit included. Inside another
    `workers`, its threads are shared.
    """
    with ExitStack() as stack:
        if _pool.get() is None:
            stack.enter_context(_collecting_seldom())
            stack.enter_context(_one_thread_each())
            pool = _Pool(jobs or cores())
            stack.callback(pool.close)
            stack.callback(_pool.reset, _pool.set(pool))
        if scheduler:
            from reporter.parallel.cluster import connect

            stack.callback(_cluster.reset, _cluster.set(stack.enter_context(connect(scheduler))))
        yield


@contextmanager
def local() -> Iterator[None]:
    """Keep the tasks started inside on this machine, even when there is a cluster."""
    token = _cluster.set(None)
    try:
        yield
    finally:
        _cluster.reset(token)


def run(calls: Sequence[Callable[[], T]], step: str | None = None, here: bool = False) -> list[T]:
    """The result of each call, in order. If any fail, the error of the first is raised.

    A task may start tasks of its own: idle threads share them, and no more than `jobs` ever run at once. On a cluster
    calls and results are pickled, so a call must return what it makes and change nothing else; those marked `here`
    stay on this machine.
    """
    cluster = _cluster.get()
    if cluster and not here:
        return cluster.run(calls, step)
    return (_pool.get() or _Pool(1)).run(_Batch(calls, step))


def both(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Two unrelated steps, side by side on this machine. The tasks that they start may still go to a cluster."""
    found: list[Any] = run([first, second], here=True)
    return found[0], found[1]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """The thresholds are the whole process's, so of blocks that overlap, the first gives the caller's back."""
    own = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield
    finally:
        if own != GC_THRESHOLDS:
            gc.set_threshold(*own)


def _limited() -> bool:
    return all(os.environ.get(name) == "1" for name in THREAD_VARIABLES)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Limit BLAS and OpenMP to one thread, and give the caller's limits back afterwards."""
    if _limited():
        yield
        return
    # Only loaded libraries can be limited, and SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


class _Batch:
    """The calls of one `run`. `ancestors` are the batches whose tasks are waiting for it."""

    def __init__(self, calls: Sequence[Callable[[], Any]], step: str | None) -> None:
        self.calls = calls
        self.step = step
        self.ancestors = _within.get()
        self.context = copy_context()
        self.results: list[Any] = [None] * len(calls)
        self.errors: dict[int, BaseException] = {}
        self.started = self.finished = 0

    @property
    def has_work(self) -> bool:
        return self.started < len(self.calls) and not self.errors

    def call(self, position: int) -> None:
        _within.set((*self.ancestors, self))
        if self.step:
            progress.listener.set(None)
        self.results[position] = self.calls[position]()


class _Pool:
    """`jobs` − 1 threads and the caller's own.

    Nested in joblib.Parallel, a model's folds would either run in turn while other cores idle, or start more threads
    than there are cores; and each call polls for its results. Here a thread that waits works on what it waits for.
    """

    def __init__(self, jobs: int) -> None:
        self.changed = threading.Condition()
        self.batches: list[_Batch] = []
        self.closed = False
        for _ in range(jobs - 1):
            threading.Thread(target=self._serve, daemon=True).start()

    def run(self, batch: _Batch) -> list[Any]:
        with self.changed:
            self.batches.append(batch)
            self._report(batch)
            self.changed.notify_all()
        try:
            while claim := self._claim(batch):
                self._do(*claim)
        finally:
            with self.changed:
                self.batches.remove(batch)
        if batch.errors:
            raise batch.errors[min(batch.errors)]
        if batch.finished < len(batch.calls):
            raise KeyboardInterrupt
        return batch.results

    def close(self) -> None:
        """No task starts after this, so an interrupted run's threads end with the tasks that they hold."""
        with self.changed:
            self.closed = True
            self.changed.notify_all()

    def _serve(self) -> None:
        if not _limited():
            # OpenMP keeps a limit for each thread.
            import_module("threadpoolctl").threadpool_limits(1, "openmp")
        while claim := self._claim(None):
            with suppress(KeyboardInterrupt, SystemExit):
                self._do(*claim)

    def _claim(self, awaited: _Batch | None) -> tuple[_Batch, int] | None:
        """The next task to do, or None when `awaited` is over.

        A thread that waits for a batch takes only work that this batch needs, so it is never held up by another's.
        """
        with self.changed:
            while not self.closed:
                for batch in self.batches:
                    if batch.has_work and (awaited is None or awaited is batch or awaited in batch.ancestors):
                        batch.started += 1
                        return batch, batch.started - 1
                if awaited and awaited.finished == awaited.started:
                    break
                self.changed.wait()
        return None

    def _do(self, batch: _Batch, position: int) -> None:
        try:
            batch.context.copy().run(batch.call, position)
        except BaseException as error:
            with self.changed:
                batch.errors[position] = error
            if not isinstance(error, Exception):
                raise
        finally:
            with self.changed:
                batch.finished += 1
                self.changed.notify_all()
                self._report(batch)

    def _report(self, batch: _Batch) -> None:
        if batch.step:
            batch.context.copy().run(progress.report, batch.step, batch.finished, len(batch.calls))
