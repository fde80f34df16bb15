"""The tasks of one call to `map`, in a queue from which the calling process and the workers take."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from crimetrics.parallel.process import WorkerLost
from crimetrics.parallel.workers import Function


class Round:
    """Each thread works through a batch of its own. When none is left to begin, it helps with another's."""

    def __init__(self, function: Function, shared: Any, tasks: Sequence[Any], batch: int) -> None:
        self.function, self.shared, self.tasks = function, shared, tasks
        self.results: dict[int, Future[Any]] = {position: Future() for position in range(len(tasks))}
        self.finished = threading.Event()
        self.waiting = len(tasks)
        self._unbegun = deque(
            deque(range(len(tasks))[start : start + batch]) for start in range(0, len(tasks), batch)
        )
        # The first batch is the caller's, which has loaded all that it needs.
        self._begun = {threading.get_ident(): self._unbegun.popleft()} if tasks else {}
        self._taking = threading.Lock()
        self._began = time.monotonic()

    def seconds_left(self) -> float:
        return (time.monotonic() - self._began) * self.waiting / max(len(self.tasks) - self.waiting, 1)

    def do_next(self, run: Callable[[Any], Any]) -> bool:
        """Take the next waiting task, if there is one. A dead worker's task goes back in the queue."""
        if (position := self._take()) is None:
            return False
        try:
            self.results[position].set_result(run(self.tasks[position]))
        except WorkerLost:
            with self._taking:
                self._unbegun.appendleft(deque([position]))
                self.waiting += 1
            raise
        except Exception as error:
            self.results[position].set_exception(error)
        return True

    def _take(self) -> int | None:
        with self._taking:
            if self.finished.is_set() or not self.waiting:
                return None
            self.waiting -= 1
            thread = threading.get_ident()
            if not self._begun.get(thread) and self._unbegun:
                self._begun[thread] = self._unbegun.popleft()
            own = self._begun.get(thread)
            return own.popleft() if own else max(self._begun.values(), key=len).pop()
