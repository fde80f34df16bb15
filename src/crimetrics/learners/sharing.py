"""Work that several models would each do on the same fold."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def shared(function: Function) -> Function:
    """Keep a result for as long as the arrays that it came from, if nothing can change them.

    The result must not refer to those arrays, or they would never be freed.
    """
    results: dict[tuple[Any, ...], Any] = {}

    @wraps(function, updated=())
    def remembering(*arguments: Any) -> Any:
        arrays = [each for each in arguments if isinstance(each, np.ndarray)]
        if any(array.flags.writeable or array.base is not None for array in arrays):
            return function(*arguments)
        key = tuple(id(each) if isinstance(each, np.ndarray) else each for each in arguments)
        if key not in results:
            results[key] = function(*arguments)
            for array in arrays:
                weakref.finalize(array, results.pop, key, None)
        return results[key]

    return cast(Function, remembering)
