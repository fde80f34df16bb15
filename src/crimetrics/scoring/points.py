"""Rules that give points for each level of each item."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.scoring.rule import Rule

FEWEST_LOOKED_UP = 2_000


@dataclass(frozen=True, eq=False)
class LevelPoints(Rule):
    """Points are interpolated between levels, where a prorated rating may fall."""

    levels: tuple[Floats, ...]
    points: tuple[Floats, ...]

    def score(self, columns: Floats) -> Floats:
        total = np.zeros(len(columns))
        for line in self._lines(columns):
            total += line
        return total

    def parts(self, columns: Floats) -> Floats:
        return np.array(list(self._lines(columns))).T

    def _lines(self, columns: Floats) -> Iterator[Floats]:
        return map(_interpolated, columns.T, self.levels, self.points)


def _interpolated(ratings: Floats, levels: Floats, points: Floats) -> Floats:
    """As `np.interp`. Where the levels are whole steps, a rating on one of them needs no search."""
    if len(ratings) < FEWEST_LOOKED_UP or not np.array_equal(levels, np.arange(len(levels)) + levels[0] // 1):
        return np.interp(ratings, levels, points)
    with np.errstate(invalid="ignore"):
        whole = ratings.astype(np.int32)
    between = np.flatnonzero(whole != ratings)
    found = points.take(np.subtract(whole, int(levels[0]), dtype=np.intp), mode="clip").astype(
        float, copy=False
    )
    found[between] = np.interp(ratings[between], levels, points)
    return found
