"""Scoring rows in blocks that fit the processor's cache."""

from collections.abc import Callable

import numpy as np

from crimetrics.arrays import Floats, row_blocks

ROWS_IN_CACHE = 2**15


def score_in_blocks(columns: Floats, size: int, score: Callable[[Floats], Floats]) -> Floats:
    scores = np.empty(len(columns))
    for rows in row_blocks(columns, size):
        scores[rows] = score(columns[rows])
    return scores
