"""What local processes and a cluster have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from threadpoolctl import OpenBLASController, register, threadpool_limits

from crimetrics import progress

Function = Callable[[Any, Any], Any]


class _WindowsOpenBLAS(OpenBLASController):
    """NumPy's linear algebra as its Windows wheels name it. Unlimited, its threads change last digits."""

    filename_prefixes = ("scipy_openblas",)


register(_WindowsOpenBLAS)


class Workers(AbstractContextManager["Workers"], ABC):
    """Something that runs tasks, each on one thread."""

    def map(
        self, function: Function, shared: Any, tasks: Sequence[Any], stage: str, batch: int = 1
    ) -> Iterator[Any]:
        """Each task's result, in order. A worker receives `shared` once, however many rounds use it.

        Each `batch` of consecutive tasks is quicker if one worker does it all.
        """
        progress.advance(stage, 0, len(tasks))
        with threadpool_limits(1):
            for done, outcome in enumerate(self._outcomes(function, shared, tasks, batch), 1):
                progress.advance(stage, done, len(tasks))
                yield outcome

    @abstractmethod
    def prepare(self, modules: Sequence[str] = (), most: int | None = None) -> None:
        """Announce long work that needs these modules, and for which memory allows `most` local processes."""

    @abstractmethod
    def _outcomes(
        self, function: Function, shared: Any, tasks: Sequence[Any], batch: int
    ) -> Iterator[Any]: ...
