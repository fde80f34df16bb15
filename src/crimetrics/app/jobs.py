"""One run of one command, from its start to its files."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from crimetrics.app.forms import Form
from crimetrics.app.store import Store, Stored, new_key
from crimetrics.app.tasks import Finished
from crimetrics.app.workers import Crash, Worker
from crimetrics.commands.record import Record
from crimetrics.errors import InputError

State = Literal["running", "done", "refused", "failed", "cancelled"]


@dataclass(frozen=True)
class Outcome:
    record: Record
    saved: Mapping[str, Stored]
    """The report and the files beside it, by name."""
    outputs: Mapping[str, Stored]
    """The files of rows that options asked for, by option."""
    model_holds_rows: bool

    @classmethod
    def of(
        cls, saved: Mapping[str, Stored], outputs: Mapping[str, Stored], model_holds_rows: bool
    ) -> "Outcome":
        numbers = saved["result.json"]
        return cls(Record.read(numbers.path.read_bytes(), numbers.name), saved, outputs, model_holds_rows)

    @property
    def model(self) -> Stored | None:
        return next((file for file in self.saved.values() if file.is_model), None)


@dataclass(eq=False)
class Job:
    form: Form
    started: float = field(default_factory=time.time)
    state: State = "running"
    outcome: Outcome | None = None
    study: str = ""
    """The name of the study that it was opened from."""
    crash: str = ""
    key: str = field(default_factory=new_key)
    _step: tuple[str, int, int] = ("Working", 0, 0)
    _running: tuple[Worker, threading.Thread] | None = None
    _cancelled: bool = False

    def start(self, task: Callable[[], Finished], store: Store, worker: Worker) -> None:
        thread = threading.Thread(target=self._run, args=[task, store, worker], daemon=True)
        self._running = worker, thread
        thread.start()

    def progress(self) -> dict[str, Any]:
        stage, done, total = self._step
        seconds = int(time.time() - self.started)
        return {"state": self.state, "stage": stage, "done": done, "total": total, "seconds": seconds}

    def cancel(self) -> None:
        if self._running:
            worker, thread = self._running
            self._cancelled = True
            worker.stop()
            thread.join()

    def _run(self, task: Callable[[], Finished], store: Store, worker: Worker) -> None:
        try:
            finished = worker.run(task, self._advance)
            saved = {path.name: store.add(path) for path in finished.saved}
            outputs = {option: store.add(path) for option, path in finished.outputs.items()}
            self.outcome, self.state = Outcome.of(saved, outputs, finished.model_holds_rows), "done"
        except InputError as problem:
            self.form, self.state = self.form.with_problems(problem), "refused"
        except (Crash, OSError) as crash:
            self.crash, self.state = ("", "cancelled") if self._cancelled else (str(crash), "failed")

    def _advance(self, stage: str, done: int, total: int) -> None:
        self._step = stage, done, total
