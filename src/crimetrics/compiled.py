"""Loops that NumPy cannot make fast, compiled by Numba. Import their modules only when they are needed."""

from collections.abc import Callable
from typing import Any

from numba import njit, types

Loop = Callable[..., Any]

WHOLE, REAL = types.int64, types.float64


def read(dtype: str, dimensions: int = 1) -> Any:
    """The type of a contiguous array that a loop only reads."""
    return types.Array(getattr(types, dtype), dimensions, "C", readonly=True)


def written(dtype: str, dimensions: int = 1) -> Any:
    return types.Array(getattr(types, dtype), dimensions, "C")


def compiled(*arguments: Any) -> Callable[[Loop], Loop]:
    """Compile for these types alone, and keep the machine code for later runs. Indices are not checked."""

    def decorate(loop: Loop) -> Loop:
        try:
            return njit(arguments, cache=True, nogil=True, error_model="numpy")(loop)
        except RuntimeError:
            # Numba refuses to go on where it finds no folder to write to.
            return njit(arguments, nogil=True, error_model="numpy")(loop)

    return decorate
