"""LogitBoost on stumps."""

from typing import ClassVar

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.boosting import Boosted, newton_boost
from crimetrics.learners.growing import Growth
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.trees import Trees

SHRINKAGE = 0.3
LEAST_INFORMATION = 1.0


class LogitBoost(Boosted):
    """Newton steps on the binomial likelihood (Friedman, Hastie and Tibshirani, 2000), one stump each."""

    stages = "stumps"
    allowed: ClassVar = {"stumps": whole(1, 10_000)}

    def __init__(self, stumps: int = 100) -> None:
        self.stumps = stumps

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows > NATIONAL_ROWS:
            return {"stumps": [150, 300]}
        return {"stumps": [5, 10, 25, 50, 100] if rows < 2000 else [25, 50, 100, 150, 200, 300]}

    @classmethod
    def boost(cls, columns: Floats, event: Bools, setting: Setting, seed: int) -> Trees:
        return newton_boost(columns, event, setting["stumps"], SHRINKAGE, Growth(LEAST_INFORMATION, 1))
