"""Threads, for long calls into NumPy, Arrow and hashlib, which let other threads run meanwhile."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Other = TypeVar("Other")

THREADS = 2
"""Each holds its task's working arrays, and the Python between the calls runs in one thread at a time."""


def in_threads(function: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
    """The results in order. If tasks fail, the error of the first is raised."""
    if len(tasks) < 2:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, tasks))


def streamed(function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """As `map`. The threads keep a few tasks ahead, and work on while the caller makes and uses them."""
    tasks = iter(tasks)
    if len(first := list(islice(tasks, THREADS))) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        pending = deque(pool.submit(function, task) for task in first)
        for task in tasks:
            pending.append(pool.submit(function, task))
            yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(first: Callable[[], Outcome], second: Callable[[], Other]) -> tuple[Outcome, Other]:
    with ThreadPoolExecutor(THREADS) as pool:
        one, other = pool.submit(first), pool.submit(second)
        return one.result(), other.result()


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small matrix products: on a busy machine, BLAS's threads wait for each other at each one."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
