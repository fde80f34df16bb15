"""Two ways to spend less time on managing memory."""

import gc
from functools import cache

LARGE_BLOCK = 2**24
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
"""More than importing the numerical libraries makes."""


def collect_garbage_rarely() -> None:
    """For a process that runs one command. Python would sweep hundreds of times while it imports pandas."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@cache
def reuse_freed_memory() -> None:
    """Until it has freed one large block, Linux's allocator fetches new pages for every temporary array."""
    bytes(LARGE_BLOCK)
