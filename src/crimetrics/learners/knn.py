"""k nearest neighbours."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.centres import cluster_centres
from crimetrics.learners.learner import Learner
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.scoring.neighbours import Neighbours

EXACT_ROWS = 40_000
ROWS_PER_CELL, MOST_CELLS = 1500, 512
POOL = 10_000


class KNN(Learner):
    """The rate among the `k` people who are nearest by Euclidean distance, and any tied with the last."""

    allowed: ClassVar = {"k": whole(1, 5000)}

    def __init__(self, k: int = 15, random_state: int | None = 0) -> None:
        self.k = k
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {"k": [k for k in (5, 15, 30, 60, 120, 240) if k <= max(rows / 3, 5)]}

    def caveat(self, rows: int) -> str:
        if rows <= EXACT_ROWS:
            return ""
        return (
            f"Above {EXACT_ROWS:,} distinct rows, the search for nearest neighbours is approximate: it "
            f"covers the {POOL:,} rows around the nearest cluster centre."
        )

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Neighbours]:
        as_bytes = np.ascontiguousarray(columns).view(f"V{columns.itemsize * columns.shape[1]}").ravel()
        _, first, distinct = np.unique(as_bytes, return_index=True, return_inverse=True)
        rows = columns[first]
        cells = min(len(rows) // ROWS_PER_CELL, MOST_CELLS)
        centres = cluster_centres(rows, cells, seed) if len(rows) > EXACT_ROWS else rows[:0]
        people, events = np.array([np.bincount(distinct), np.bincount(distinct, event)], dtype=float)
        rule = Neighbours(1, rows, people, events, centres, POOL)
        return [replace(rule, k=int(setting["k"])) for setting in settings]

    @classmethod
    def fit_and_score(
        cls, columns: Floats, event: Bools, held_out: Floats, settings: list[Setting], seed: int
    ) -> list[Floats]:
        rules = cls.fit_rules(columns, event, settings, seed)
        return list(rules[0].score_each(held_out, [rule.k for rule in rules]))
