"""A setting for a process that runs one command and ends."""

import gc

OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
"""More than importing the numerical libraries makes."""


def collect_garbage_rarely() -> None:
    """By default, Python sweeps for garbage hundreds of times while it imports pandas and matplotlib."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
