"""The short way to read a column whose stored numbers stand for themselves and raise no doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats, Ints, row_blocks
from crimetrics.data.text import number_text
from crimetrics.scoring.blocks import ROWS_IN_CACHE
from crimetrics.scoring.coding import Coding
from crimetrics.scoring.suspects import possible_codes

_LARGEST_NARROW, _LARGEST_EXACT_SINGLE = 127, 2**24


@dataclass(frozen=True)
class Levels:
    """The levels that are written as their own numbers."""

    numbers: Sequence[float]

    @classmethod
    def of(cls, coding: Coding) -> "Levels":
        return cls([number for word, number in coding.levels.items() if word == number_text(number)])

    def hold(self, values: Floats) -> bool:
        if values.dtype.kind != "f":
            span = range(int(values.min()), int(values.max()) + 1)
            if all(number in self.numbers for number in span):
                return True
        # A frame that is stored by rows is slow to pass through, so that is done once.
        values = np.ascontiguousarray(values)
        others = len(values) - sum(np.count_nonzero(values == number) for number in self.numbers)
        return not others or others == np.count_nonzero(np.isnan(values))

    def telling_rows(self, values: Floats) -> Ints:
        """The rows that hold no level, and the first with each: all that shows how a column is coded."""
        known, firsts = np.isnan(values), []
        for number in self.numbers:
            # Integers are compared much faster with an integer.
            known |= (found := values == (number if number % 1 else int(number)))
            firsts.append(found.argmax())
        return np.append(np.flatnonzero(~known), np.array(firsts, dtype=int))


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
        return Levels.of(coding)
    least, most = (each.low, each.high) if coding.levels else limits
    return Range(least, most, possible_codes(each))


def stored_numbers(cells: Mapping[int, pd.Series]) -> dict[int, Floats]:
    """Those columns whose cells are exact numbers. In single precision, 0.7 is below 0.7."""
    lines = {}
    for at, own in cells.items():
        if isinstance(own.dtype, np.dtype) and (
            own.dtype.kind in "iu" or own.dtype in ("float64", "float32")
        ):
            lines[at] = own.to_numpy()
        elif own.dtype.kind in "iu" or own.dtype == "Float64":
            lines[at] = own.to_numpy(float, na_value=np.nan)
    lines |= _narrowed(lines)
    return {at: line for at, line in lines.items() if line.dtype != np.float32 or _is_whole(line)}


def _narrowed(lines: Mapping[int, Floats]) -> dict[int, Floats]:
    """Those lines that hold only small whole numbers, in one byte each, which is quick to go through."""
    narrow: dict[int, np.ndarray] = {at: np.empty(len(line), dtype=np.int8) for at, line in lines.items()}
    with np.errstate(invalid="ignore"):
        # Block by block, since a frame may be stored by rows.
        for rows in row_blocks(next(iter(lines.values()), ()), 2 * ROWS_IN_CACHE):
            narrow = {at: line for at, line in narrow.items() if _copied(lines[at][rows], line[rows])}
    return narrow


def _copied(values: Floats, narrow: np.ndarray) -> bool:
    """Copy the values, and say whether they fitted."""
    narrow[:] = values
    if values.dtype.kind == "f":
        return bool((narrow == values).all())
    # Without its sign a negative number is huge, so one pass tests both ends.
    return bool(values.view(values.dtype.str.replace("i", "u")).max() <= _LARGEST_NARROW)


def _is_whole(line: Floats) -> bool:
    limit, parts = _LARGEST_EXACT_SINGLE, (line[rows] for rows in row_blocks(line, 2 * ROWS_IN_CACHE))
    return not any((np.abs(part - np.rint(part).clip(-limit, limit)) > 0).any() for part in parts)


def without_doubt(lines: Mapping[int, Floats], allowed: Mapping[int, Levels | Range]) -> dict[int, Floats]:
    """Those lines whose every value is allowed or missing."""
    kept = {at: line for at, line in lines.items() if line.dtype == np.int8 and allowed[at].hold(line)}
    wide = {at: line for at, line in lines.items() if line.dtype != np.int8}
    for rows in row_blocks(next(iter(wide.values()), ()), 2 * ROWS_IN_CACHE):
        wide = {at: line for at, line in wide.items() if allowed[at].hold(line[rows])}
    return kept | wide
