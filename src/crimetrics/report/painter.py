"""Drawing a report's charts in a second process, which loads matplotlib while the analysis runs.

Loading it and drawing are otherwise a third of a short command's time. Run as a program, this module is that
process: it answers each pickled list of charts with their SVG files.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crimetrics.report.chart import Chart

Pending = Callable[[], list[bytes]]
"""Waits for the pictures, and returns them."""

_painter: ContextVar[Callable[[Sequence["Chart"]], Pending] | None] = ContextVar("painter", default=None)


def pictures(charts: Sequence["Chart"], form: str) -> list[bytes]:
    """Drawn in this process. Without charts, matplotlib is not loaded."""
    if not charts:
        return []
    from crimetrics.report.drawing import picture

    return [picture(chart, form) for chart in charts]


def begin_svg(charts: Sequence["Chart"]) -> Pending:
    painter = _painter.get()
    return painter(charts) if painter and charts else partial(pictures, charts, "svg")


@contextmanager
def second_process() -> Iterator[None]:
    """Within this, `begin_svg` hands its charts to the second process."""
    # -P keeps the user's folder out of the path that it imports from.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )

    def ask(charts: Sequence["Chart"]) -> list[bytes] | None:
        assert process.stdin and process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            _send(charts, process.stdin)
            return pickle.load(process.stdout)
        return None

    def begin(charts: Sequence["Chart"]) -> Pending:
        answer = thread.submit(ask, charts)
        # If the process has failed, drawing here either succeeds or shows the cause.
        return lambda: answer.result() or pictures(charts, "svg")

    thread, token = ThreadPoolExecutor(1), _painter.set(begin)
    try:
        yield
    finally:
        _painter.reset(token)
        process.kill()
        thread.shutdown()
        process.communicate()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    # The process is short-lived, and collecting garbage would slow its imports.
    gc.disable()
    from crimetrics.report.drawing import picture

    with suppress(EOFError):
        while True:
            _send([picture(chart, "svg") for chart in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
