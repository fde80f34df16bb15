"""The short way to read a column whose stored numbers stand for themselves and raise no doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats, row_blocks
from crimetrics.data.text import number_text
from crimetrics.scoring.blocks import ROWS_IN_CACHE
from crimetrics.scoring.coding import Coding
from crimetrics.scoring.suspects import possible_codes


@dataclass(frozen=True)
class Levels:
    """The levels that are written as their own numbers."""

    numbers: Sequence[float]

    @cached_property
    def _run(self) -> int:
        """How many of 0, 1, 2 and so on are levels, as far as the smallest integers go."""
        return next((number for number in range(128) if number not in self.numbers), 128)

    def hold(self, values: Floats) -> bool:
        if values.dtype.kind != "f":
            # Without its sign a negative number is huge, so one pass clears ratings that start at 0.
            if self._run and values.view(f"u{values.itemsize}").max() < self._run:
                return True
            if all(number in self.numbers for number in range(int(values.min()), int(values.max()) + 1)):
                return True
        others = len(values) - sum(np.count_nonzero(values == number) for number in self.numbers)
        return not others or others == np.count_nonzero(np.isnan(values))


@dataclass(frozen=True)
class Range:
    """The plausible numbers, but for those that may be codes for missing."""

    least: float
    most: float
    suspects: Sequence[float]

    def hold(self, values: Floats) -> bool:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if low < self.least or high > self.most:
            return False
        return not any((values == code).any() for code in self.suspects if low <= code <= high)


def undoubted(coding: Coding, limits: tuple[float, float]) -> Levels | Range:
    """The values that need no closer look."""
    each = coding.input
    if each.kind != "number":
        return Levels([number for word, number in coding.levels.items() if word == number_text(number)])
    least, most = (each.low, each.high) if coding.levels else limits
    return Range(least, most, possible_codes(each))


def stored_numbers(cells: pd.Series) -> Floats | None:
    """None unless the cells are exact numbers. Single precision is not: its 0.7 is below 0.7."""
    if cells.dtype.kind not in "iu" and cells.dtype not in ("float64", "Float64"):
        return None
    return cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.to_numpy(float, na_value=np.nan)


def without_doubt(lines: Mapping[int, Floats], allowed: Mapping[int, Levels | Range]) -> dict[int, Floats]:
    """Those lines whose every value is allowed or missing."""
    kept = dict(lines)
    for rows in row_blocks(next(iter(lines.values()), ()), 2 * ROWS_IN_CACHE):
        kept = {at: line for at, line in kept.items() if allowed[at].hold(line[rows])}
    return kept
