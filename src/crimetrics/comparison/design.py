"""Which rows train, tune and test.

The rows are divided into `folds` + 1 parts. A split tests on one part and cross-validates over the others.
Large data has one split, whose test part is the last. Small data lets each part take its turn; the fit that
leaves out parts i and j then serves both their splits. With sites, each has a partition of its own, whose
test part it is.
"""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Ints


@dataclass(frozen=True)
class Split:
    repeat: int
    part: int


@dataclass(frozen=True, eq=False)
class Design:
    protocol: str
    folds: int
    partitions: tuple[Ints, ...]
    """Each row's part, in each repeat."""
    rotating: bool
    """Whether every row takes a turn as a test row."""
    by_site: bool = False
    """The first partition then has no test part, and tunes the model that is kept. In the others, the rows
    that a tested person has at other sites are in the part `aside`, which neither trains nor tests."""

    @property
    def aside(self) -> int:
        return self.folds + 1

    @property
    def splits(self) -> list[Split]:
        if self.by_site:
            return [Split(repeat, self.folds) for repeat in range(1, len(self.partitions))]
        parts = range(self.folds + 1) if self.rotating else [self.folds]
        return [Split(repeat, part) for repeat in range(len(self.partitions)) for part in parts]

    @property
    def training(self) -> Bools:
        """The rows that train in some split."""
        return (self.partitions[0] < self.folds) | self.rotating

    def test(self, split: Split) -> Bools:
        return self.partitions[split.repeat] == split.part

    def train(self, split: Split) -> Bools:
        return ~np.isin(self.partitions[split.repeat], (split.part, self.aside))

    def other_parts(self, split: Split) -> list[int]:
        return [part for part in range(self.folds + 1) if part != split.part]
