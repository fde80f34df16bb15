"""Tasks on an existing Dask cluster."""

import pickle
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from crimetrics.errors import InputError
from crimetrics.parallel.workers import Function, Workers

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60
"""How long to wait while the cluster has no worker: a queueing system may be about to supply one."""


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            advice = "Install it with: pip install 'crimetrics[cluster]'"
            raise InputError(
                f"--scheduler needs Dask, which is not installed. {advice}", "scheduler"
            ) from error
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._error("does not answer. Check the address, such as tcp://host:8786") from error
        self._shared: Any = self
        self._sent: Any = None

    def prepare(self, modules: Sequence[str] = (), most: int | None = None) -> None:
        """The cluster's workers are running already, and their number is its owner's choice."""

    def __exit__(self, *error: object) -> None:
        # The scheduler drops a departed client's tasks and data.
        self._client.close()

    def _outcomes(self, function: Function, shared: Any, tasks: Sequence[Any], batch: int) -> Iterator[Any]:
        from distributed.client import ClosedClientError, FutureCancelledError

        try:
            yield from self._submitted(function, shared, tasks)
        except (OSError, ClosedClientError, FutureCancelledError) as error:
            raise self._error("stopped answering. Start it again") from error

    def _submitted(self, function: Function, shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        if shared is not self._shared:
            self._check_versions()
            self._shared, self._sent = shared, self._send(shared)
        futures = deque(
            self._client.submit(partial(_run, function, task), self._sent, pure=False, priority=-position)
            for position, task in enumerate(tasks)
        )
        while futures:
            yield self._result(futures.popleft())

    def _send(self, shared: Any) -> Any:
        """Scattered data would be lost with its workers. The scheduler keeps this, and can send it again."""
        from distributed.protocol.pickle import dumps

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(pickle.loads, dumps(shared), pure=False)

    def _check_versions(self) -> None:
        here = version("crimetrics")
        found = self._client.run(version, "crimetrics", on_error="return")
        if others := [worker for worker, there in found.items() if there != here]:
            raise self._error(f"has a worker without crimetrics {here} ({others[0]}). Install that version")

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        last_seen = time.monotonic()
        while time.monotonic() - last_seen < WORKERLESS_SECONDS:
            try:
                return future.result(timeout=1)
            except KilledWorker as error:
                raise self._error("lost several workers on one fit. Give its workers more memory") from error
            except TimeoutError:
                if self._client.status == "running" and self._client.nthreads():
                    last_seen = time.monotonic()
        raise self._error(f"has had no worker for {WORKERLESS_SECONDS} seconds. Start one")

    def _error(self, problem: str) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} {problem}, or leave out --scheduler.", "scheduler"
        )


def _run(function: Function, task: Any, shared: Any) -> Any:
    # The limit is never lifted, because the worker's other threads may be in the middle of a task.
    threadpool_limits(1)
    return function(shared, task)
