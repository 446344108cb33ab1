"""Tasks on a Dask cluster. Each large array is sent once, however many tasks use it."""

import hashlib
import io
import pickle
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from reporter.errors import InputError, ReporterError
from reporter.parallel import progress
from reporter.version import __version__

try:
    import cloudpickle
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from None

# Smaller arrays cost less to send with each task than to track.
SHARED_BYTES = 16_384
# How long to wait for the scheduler, and for a cluster with no workers to gain one.
WAIT_SECONDS = 10
WORKER_SECONDS = 60
# How many times tasks are sent again after the workers that held their data have died.
ATTEMPTS = 4


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReporterError(
            f"--scheduler: cannot reach a Dask scheduler at {address} ({error}). Check the address, or leave "
            "--scheduler out to run on this machine."
        ) from None
    try:
        _check_workers(client, address)
        yield Cluster(client, address)
    finally:
        client.close()


def _await_workers(client: distributed.Client, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise ReporterError(f"--scheduler: {address} has no workers. Start some with: dask worker {address}") from None


def _check_workers(client: distributed.Client, address: str) -> None:
    _await_workers(client, address)
    # A lambda travels by value, so it also runs on a worker that lacks this package.
    versions = client.run(lambda: __import__("reporter.version").version.__version__, on_error="return")
    for worker, version in versions.items():
        if version != __version__ and not isinstance(version, OSError):
            raise ReporterError(f"--scheduler: install reporter {__version__} on the worker at {worker} ({version}).")


class Cluster:
    """`shared` holds the arrays that the workers already have, by a digest of their content."""

    def __init__(self, client: distributed.Client, address: str) -> None:
        self.client = client
        self.address = address
        self.shared: dict[str, distributed.Future] = {}
        self.sharing = threading.Lock()

    def run(self, calls: Sequence[Callable[[], Any]], step: str | None) -> list[Any]:
        arrays: dict[str, np.ndarray] = {}
        digests: dict[int, tuple[str, np.ndarray]] = {}
        waiting = {position: _pack(call, arrays, digests) for position, call in enumerate(calls)}
        outcomes: dict[int, bytes] = {}
        fault: BaseException | None = None
        for _ in range(ATTEMPTS):
            try:
                for position, outcome in self._send(dict(waiting), arrays):
                    outcomes[position] = outcome
                    del waiting[position]
                    if step:
                        progress.report(step, len(outcomes), len(calls))
            except ReporterError:
                raise
            # The tasks' own errors come back as values, so whatever is raised here is the cluster's.
            except (Exception, distributed.CancelledError) as error:
                fault = error
            if not waiting:
                return [_unwrap(outcomes[position]) for position in range(len(calls))]
            if self.client.status != "running":
                break
        raise ReporterError(
            f"--scheduler: the cluster at {self.address} could not finish ({type(fault).__name__}). Check that its "
            "scheduler is running, and its workers' logs and memory."
        ) from fault

    def _send(
        self, packed: dict[int, tuple[bytes, list[str]]], arrays: dict[str, np.ndarray]
    ) -> Iterator[tuple[int, bytes]]:
        """Each task's outcome as it finishes. Dask itself reruns a dead worker's tasks, unless their data died too."""
        with self.sharing:
            if absent := [key for key in arrays if key not in self.shared or self.shared[key].status != "finished"]:
                sent = self.client.scatter([arrays[key] for key in absent], hash=False, timeout=WORKER_SECONDS)
                self.shared.update(zip(absent, sent, strict=True))
        finished: queue.SimpleQueue[distributed.Future] = queue.SimpleQueue()
        futures = {}
        for position, (body, keys) in packed.items():
            future = self.client.submit(_execute, body, *(self.shared[key] for key in keys), pure=False)
            futures[future.key] = position, future
            future.add_done_callback(finished.put)
        lost = []
        while futures:
            try:
                position, future = futures.pop(finished.get(timeout=WAIT_SECONDS).key)
            except queue.Empty:
                _await_workers(self.client, self.address)
                continue
            if future.status == "finished":
                yield position, future.result(timeout=WORKER_SECONDS)
            else:
                lost.append(future)
        for future in lost:
            future.result(timeout=WAIT_SECONDS)


def _pack(
    call: Callable[[], Any], arrays: dict[str, np.ndarray], digests: dict[int, tuple[str, np.ndarray]]
) -> tuple[bytes, list[str]]:
    """The call pickled without its large arrays, and their keys in `arrays`."""
    keys: list[str] = []

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if type(value) is not np.ndarray or value.nbytes < SHARED_BYTES or value.dtype.hasobject:
                return None
            if id(value) not in digests:
                # Holding the array keeps its id from being reused.
                digests[id(value)] = _digest(value), value
            key = digests[id(value)][0]
            arrays[key] = value
            keys.append(key)
            return len(keys) - 1

    body = io.BytesIO()
    Packer(body).dump(call)
    return body.getvalue(), keys


def _digest(array: np.ndarray) -> str:
    digest = hashlib.sha256(repr((array.dtype, array.shape, array.strides)).encode())
    digest.update(array.ravel("K").view(np.uint8).data)
    return digest.hexdigest()


def _execute(body: bytes, *arrays: np.ndarray) -> bytes:
    """Runs on a worker. An error travels as a value, so that Dask does not mistake it for a fault of the cluster."""
    from threadpoolctl import threadpool_limits

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, position: int) -> np.ndarray:
            return arrays[position]

    call = Unpacker(io.BytesIO(body)).load()
    try:
        with threadpool_limits(1):
            return cloudpickle.dumps((call(), None))
    except Exception as error:
        return cloudpickle.dumps((None, error))


def _unwrap(outcome: bytes) -> Any:
    result, error = pickle.loads(outcome)
    if error:
        raise error
    return result
