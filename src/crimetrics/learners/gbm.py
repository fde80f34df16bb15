"""Gradient boosting."""

import math
from typing import ClassVar

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.boosting import Boosted, newton_boost
from crimetrics.learners.growing import Growth
from crimetrics.learners.settings import Grid, Setting, number, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.trees import Trees

SHARE_OF_COLUMNS = 1 / 3
LEAST_LEAF = 50
"""In rows at the base rate."""
RIDGE, LEAST_RIDGE = 0.25, 1.0
"""What is added to a leaf's curvature to shrink it, as a share of the least leaf's, and at least."""


class GBM(Boosted):
    """Boosting by Newton steps: `trees` trees of up to `leaves` leaves, shrunk by `rate`."""

    allowed: ClassVar = {"trees": whole(1, 10_000), "leaves": whole(2, 256), "rate": number(0.0001, 1)}

    def __init__(
        self, trees: int = 100, leaves: int = 6, rate: float = 0.05, random_state: int | None = 0
    ) -> None:
        self.trees = trees
        self.leaves = leaves
        self.rate = rate
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows < 2000:
            return {"trees": [10, 20, 40, 60, 90, 120], "leaves": [4], "rate": [0.06]}
        if rows < 50_000:
            return {"trees": [50, 90, 140, 200, 270, 350], "leaves": [8], "rate": [0.045]}
        if rows <= NATIONAL_ROWS:
            return {"trees": [50, 100, 150, 200, 300, 400], "leaves": [8], "rate": [0.08]}
        return {"trees": [60, 130, 220], "leaves": [8], "rate": [0.16]}

    @classmethod
    def boost(cls, columns: Floats, event: Bools, setting: Setting, seed: int) -> Trees:
        least = min(max(len(event) // 20, 1), LEAST_LEAF) * float(event.var())
        offered = math.ceil(SHARE_OF_COLUMNS * columns.shape[1])
        growth = Growth(
            least, leaves=setting["leaves"], offered=offered, ridge=max(RIDGE * least, LEAST_RIDGE)
        )
        return newton_boost(columns, event, setting["trees"], setting["rate"], growth, seed)
