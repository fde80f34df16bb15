"""The rule that asks how the most similar people fared."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats, Ints, row_blocks
from crimetrics.scoring.kernel import nearest_centres
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import logit

CENTRES_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class Neighbours(Rule):
    """The logit of the rate among the `k` nearest people and any tied with the last of them.

    One more person, at the base rate, keeps it finite. Each of the distinct `rows` stands for `people` with
    `events` among them. If there are `centres`, a search covers the `pool` rows around the nearest centre.
    """

    k: int
    rows: Floats
    people: Floats
    events: Floats
    centres: Floats
    pool: int

    def score(self, columns: Floats) -> Floats:
        return self.score_each(columns, [self.k])[0]

    def score_each(self, columns: Floats, ks: list[int]) -> Floats:
        """The scores for several values of k, from one search."""
        from crimetrics.scoring.nearest import totals_of_nearest

        # A wild value would overflow the search's single precision.
        reach = 1e6 * (max(self.rows.max(), -self.rows.min()) or 1.0)
        columns = np.nan_to_num(np.clip(columns, -reach, reach), copy=False)
        rising, place = np.unique(np.array(ks, dtype=np.int64), return_inverse=True)
        counts = np.column_stack([self.people, self.events]).astype(float)
        totals = np.empty((len(columns), len(rising), 2))
        for asked, pool in self._pools(columns):
            totals[asked] = totals_of_nearest(columns[asked], self.rows[pool], counts[pool], rising)
        people, events = totals.T[:, place]
        return logit((events + self.events.sum() / self.people.sum()) / (people + 1))

    def _pools(self, columns: Floats) -> Iterator[tuple[Ints, Ints]]:
        if not len(self.centres):
            yield np.arange(len(columns)), np.arange(len(self.rows))
            return
        cell = nearest_centres(columns, self.centres)
        lengths, cells = np.einsum("ij,ij->i", self.rows, self.rows), np.unique(cell)
        for some in row_blocks(cells, CENTRES_AT_ONCE):
            for index, distances in zip(
                cells[some], -2 * self.centres[cells[some]] @ self.rows.T, strict=True
            ):
                distances += lengths
                farthest = np.partition(distances, self.pool - 1)[self.pool - 1]
                yield np.flatnonzero(cell == index), np.flatnonzero(distances <= farthest)
