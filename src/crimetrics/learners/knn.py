"""k nearest neighbours."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.learners.centres import cluster_centres
from crimetrics.learners.learner import Learner
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.neighbours import Neighbours

EXACT_ROWS = 40_000
ROWS_PER_CELL, MOST_CELLS = 500, 384
POOL, CELLS_IN_POOL = 10_000, 8


class KNN(Learner):
    """The rate among the `k` people who are nearest by Euclidean distance, and any tied with the last."""

    allowed: ClassVar = {"k": whole(1, 5000)}

    def __init__(self, k: int = 15, random_state: int | None = 0) -> None:
        self.k = k
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows > NATIONAL_ROWS:
            return {"k": [60, 240]}
        return {"k": [k for k in (5, 15, 30, 60, 120, 240) if k <= max(rows / 3, 5)]}

    def caveat(self, rows: int) -> str:
        if rows <= EXACT_ROWS:
            return ""
        return (
            f"Above {EXACT_ROWS:,} distinct rows, the search for nearest neighbours is approximate: it "
            f"covers at least {POOL:,} rows around the nearest cluster centre."
        )

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Neighbours]:
        first, distinct = _distinct_rows(columns)
        rows = columns[first]
        cells = min(len(rows) // ROWS_PER_CELL, MOST_CELLS)
        centres = cluster_centres(rows, cells, seed) if len(rows) > EXACT_ROWS else rows[:0]
        people, events = np.array([np.bincount(distinct), np.bincount(distinct, event)], dtype=float)
        pool = max(POOL, CELLS_IN_POOL * len(rows) // MOST_CELLS)
        rule = Neighbours(1, rows, people, events, centres, pool)
        return [replace(rule, k=int(setting["k"])) for setting in settings]

    @classmethod
    def fit_and_score(
        cls, columns: Floats, event: Bools, held_out: Floats, settings: list[Setting], seed: int
    ) -> list[Floats]:
        rules = cls.fit_rules(columns, event, settings, seed)
        return list(rules[0].score_each(held_out, [rule.k for rule in rules]))


def _distinct_rows(columns: Floats) -> tuple[Ints, Ints]:
    """One row of each kind, and each row's kind. Sorting by a weighted sum brings equal rows together."""
    sums = np.zeros(len(columns))
    for place, line in enumerate(columns.T):
        sums += line / (place + np.pi)
    order, is_new = sums.argsort(kind="stable"), np.arange(len(columns)) == 0
    for line in columns.T:
        ordered = line.take(order)
        is_new[1:] |= ordered[1:] != ordered[:-1]
    kind = np.empty(len(columns), dtype=int)
    kind[order] = is_new.cumsum() - 1
    return order[is_new], kind
