"""Tasks on this machine.

The calling process starts on the tasks at once. Worker processes join in when they are ready, and are
started only if the work will outlast their start-up, so a small job never waits for one. joblib.Parallel
leaves the caller idle and always waits, which made a whole `compare` of 25,000 rows a third slower.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

from crimetrics.parallel.process import WorkerLost, WorkerProcess
from crimetrics.parallel.round import Round
from crimetrics.parallel.workers import Function, Workers

STARTUP_SECONDS = 1.5
CHECK_EVERY_SECONDS = 0.25


class Processes(Workers):
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs
        self._modules: Sequence[str] = ()
        self._processes: list[_Process] = []
        self._starting = threading.Lock()
        self._closed = False

    def prepare(self, modules: Sequence[str] = (), most: int | None = None) -> None:
        self._modules = modules
        self._start(most)

    def __exit__(self, *error: object) -> None:
        with self._starting:
            self._closed = True
            for process in self._processes:
                process.stop()

    def _outcomes(self, function: Function, shared: Any, tasks: Sequence[Any], batch: int) -> Iterator[Any]:
        work = Round(function, shared, tasks, batch)
        if self._jobs != 1:
            threading.Thread(target=self._call_in_workers, args=[work], daemon=True).start()
        try:
            for position in range(len(tasks)):
                while not work.results[position].done():
                    if not work.do_next(lambda task: function(shared, task)):
                        wait([work.results[position]], CHECK_EVERY_SECONDS)
                yield work.results.pop(position).result()
        finally:
            work.finished.set()

    def _call_in_workers(self, work: Round) -> None:
        while not self._processes and work.seconds_left() < STARTUP_SECONDS:
            if work.finished.wait(CHECK_EVERY_SECONDS):
                return
        if not self._processes:
            self._start(work.waiting + 1)
        for process in self._processes:
            threading.Thread(target=process.serve, args=[work], daemon=True).start()

    def _start(self, most: int | None) -> None:
        from joblib import cpu_count

        with self._starting:
            wanted = 0 if self._closed else min(filter(None, [self._jobs, most, cpu_count()])) - 1
            self._processes += [_Process(self._modules) for _ in range(wanted - len(self._processes))]


class _Process(WorkerProcess):
    def serve(self, work: Round) -> None:
        """Do the round's tasks until none is waiting, or the process is lost."""
        with self.lock, suppress(WorkerLost):
            if work.waiting and not work.finished.is_set():
                self.share(work.function, work.shared)
            while work.do_next(lambda task: self.run(work.function, task)):
                pass
