"""Processes that do one task each, so that no crash or cancellation touches the server."""

import multiprocessing
import os
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from crimetrics import progress
from crimetrics.app import folder
from crimetrics.app.family import end_family, found_family
from crimetrics.commands.memory import collect_garbage_rarely
from crimetrics.errors import InputError

# Loaded while the user is still choosing.
USUAL_MODULES = (
    *("numpy", "pandas", "crimetrics.data.loading", "scipy.special", "crimetrics.evaluation.evaluate"),
    *("crimetrics.report.drawing", "crimetrics.report.page", "crimetrics.report.word", "xlsxwriter"),
)


class Crash(Exception):
    """The task failed for a reason other than its input."""


class Worker:
    def __init__(self, workspace: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=[far_end, workspace])
        self._process.start()
        far_end.close()
        self._stopping = threading.Lock()
        self.stopped = False

    def run(self, task: Callable[[], Any], listener: progress.Listener = lambda *step: None) -> Any:
        """Wait for the task's value. Raises its InputError, or else Crash."""
        try:
            self._pipe.send(task)
            while (message := self._pipe.recv())[0] == "progress":
                listener(*message[1])
        except (EOFError, OSError) as error:
            raise Crash("The process ended abruptly. The computer may have run out of memory.") from error
        finally:
            self.stop()
        if message[0] == "error":
            raise message[1]
        return message[1]

    def stop(self) -> None:
        """End the process and every process that it started."""
        with self._stopping:
            if not self.stopped and self._process.pid:
                end_family(self._process.pid)
                self._process.kill()
                self._process.join()
            self.stopped = True


class Workers:
    """Keeps one worker warm, so that a task starts at once."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._started = [Worker(workspace)]
        self._lock = threading.Lock()

    def take(self) -> Worker:
        with self._lock:
            if not self._started:
                raise Crash("The app is closing.")
            *busy, warm = self._started
            self._started = [*(each for each in busy if not each.stopped), warm, Worker(self._workspace)]
            return warm

    def close(self) -> None:
        with self._lock:
            while self._started:
                self._started.pop().stop()


def _work(pipe: Connection, workspace: Path) -> None:
    found_family()
    collect_garbage_rarely()
    # Libraries' warnings could quote the data, and would only alarm. A traceback goes to the page.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    watch = threading.Thread(target=_clear_up_after_server, args=[workspace])
    watch.start()
    for module in USUAL_MODULES:
        if not pipe.poll():
            import_module(module)
    try:
        with progress.listening(lambda *step: pipe.send(("progress", step))):
            pipe.send(("value", pipe.recv()()))
    except InputError as error:
        pipe.send(("error", error))
    except Exception:
        pipe.send(("error", Crash(traceback.format_exc())))


def _clear_up_after_server(workspace: Path) -> None:
    """A server that is killed outright can neither delete the uploads nor end its workers."""
    if server := multiprocessing.parent_process():
        server.join()
        # Windows deletes no folder that a process is in.
        os.chdir(workspace.parent)
        folder.delete(workspace)
        end_family(os.getpid())
