"""A checklist's items, and the ratings that its rules are given."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.data.prorating import prorate


@dataclass(frozen=True)
class Item:
    name: str
    label: str
    levels: tuple[float, ...]
    """The possible ratings, lowest first."""
    words: tuple[str, ...]
    """Each level as it is written in the data."""
    reversed: bool = False
    """A protective item: its highest rating counts as its lowest."""
    codes: tuple[str, ...] = ()
    """Each level as a file with value labels stored it."""

    @property
    def title(self) -> str:
        title = f"{self.name}: {self.label}" if self.label else self.name
        return f"{title} (reversed)" if self.reversed else title

    def counted(self, ratings: Floats) -> Floats:
        return self.levels[0] + self.levels[-1] - ratings if self.reversed else ratings


@dataclass(frozen=True)
class Checklist:
    items: tuple[Item, ...]
    max_omitted: int

    def too_many_omitted(self, ratings: Floats) -> Bools:
        return np.isnan(ratings).sum(axis=1) > self.max_omitted

    def complete(self, ratings: Floats) -> Floats:
        """The ratings as they are counted: reversed and prorated."""
        filled = ratings.astype(float)
        self.reverse(filled)
        self.prorate(filled)
        return filled

    def reverse(self, ratings: Floats) -> None:
        """Turn the protective items round, in place."""
        for position, item in enumerate(self.items):
            if item.reversed:
                ratings[:, position] = item.counted(ratings[:, position])

    def prorate(self, ratings: Floats) -> None:
        """Give each omitted item, in place, the person's mean share of a range."""
        prorate(ratings, *np.array([(item.levels[0], item.levels[-1]) for item in self.items]).T)
