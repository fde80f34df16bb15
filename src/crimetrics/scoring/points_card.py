"""A whole-number card: points for each answer, to be added by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input, Part
from crimetrics.scoring.rule import Rule

UNKNOWN = LARGEST_NUMBER
"""Stands for a missing answer in a card's columns. No answer may be as large."""
MOST_POINTS = 20


@dataclass(frozen=True, eq=False)
class PointsCard(Rule):
    """Its columns are answers as they were given, and its score is their total points."""

    cuts: tuple[Floats, ...]
    """For each column, the lowest answer of every band but the first."""
    points: tuple[Ints, ...]
    """For each column, the points of every band, and lastly those of a missing answer."""
    whole: Bools
    """Which columns held whole numbers only, so that a band can be worded as "3 to 5"."""

    def score(self, columns: Floats) -> Floats:
        return self.parts(columns).sum(axis=1)

    def parts(self, columns: Floats) -> Floats:
        parts = np.zeros(columns.shape, order="F")
        for at in self.asked:
            parts[:, at] = self.points[at].take(bands_of(columns[:, at], self.cuts[at]))
        return parts

    @property
    def asked(self) -> list[int]:
        """The columns that can earn points."""
        return [at for at, points in enumerate(self.points) if points.any()]

    def take(self, columns: Sequence[int]) -> "PointsCard":
        cuts, points = tuple(self.cuts[at] for at in columns), tuple(self.points[at] for at in columns)
        return PointsCard(cuts, points, self.whole[list(columns)])


def bands_of(answers: Floats, cuts: Floats) -> Ints:
    """How many cuts each answer reaches. A missing answer comes after the last band."""
    return np.searchsorted(np.append(cuts, UNKNOWN), answers, side="right")


def answer_sheet(inputs: Sequence[Input]) -> Encoder:
    """The encoder for a card: a column for each input, neither scaled nor imputed."""
    count = len(inputs)
    terms = tuple((Part("number", (at,), (each.name,), fill=UNKNOWN),) for at, each in enumerate(inputs))
    return Encoder(tuple(inputs), terms, np.ones(count, dtype=bool), np.zeros(count), np.ones(count))
