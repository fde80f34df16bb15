"""AdaBoost."""

from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.bins import binned
from crimetrics.learners.boosting import Boosted
from crimetrics.learners.growing import Growth, grow
from crimetrics.learners.outcome import base_logit
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.trees import Trees, add_up

SHRINKAGE = 0.1
LEAST_WEIGHT = 10
SMOOTHING = 5
"""The weight added to each class in a leaf. The mean row weighs 1."""


class AdaBoost(Boosted):
    """Real AdaBoost (Friedman, Hastie and Tibshirani, 2000): `trees` trees of depth `max_depth`.

    Each is grown on rows weighted by their exponential loss, and adds its leaves' shrunken log odds.
    """

    allowed: ClassVar = {"trees": whole(1, 10_000), "max_depth": whole(1, 12)}

    def __init__(self, trees: int = 100, max_depth: int = 2) -> None:
        self.trees = trees
        self.max_depth = max_depth

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows < 2000:
            return {"trees": [10, 25, 50, 100], "max_depth": [1, 2]}
        if rows > NATIONAL_ROWS:
            return {"trees": [100, 200], "max_depth": [3]}
        depths = [1, 2, 3] if rows < 10_000 else [2, 3] if rows < 50_000 else [3]
        return {"trees": [25, 50, 100, 150, 200], "max_depth": depths}

    @classmethod
    def boost(cls, columns: Floats, event: Bools, setting: Setting, seed: int) -> Trees:
        bins, start = binned(columns), base_logit(event)
        growth = Growth(min(LEAST_WEIGHT, len(event) / 4), setting["max_depth"])
        outcome, no_event = event[bins.order].astype(float), ~event[bins.order]
        weights, scratch, trees = np.exp((0.5 - outcome) * start), np.empty(len(event)), []
        for _ in range(setting["trees"]):
            weights *= len(event) / weights.sum()
            grown = grow(bins, np.multiply(weights, outcome, out=scratch), weights, growth)
            value = SHRINKAGE * np.log((grown.target + SMOOTHING) / (grown.weight - grown.target + SMOOTHING))
            trees.append(grown.nodes(value))
            # Each leaf has one factor for the rows with the event, and then one for those without it.
            place = np.add(grown.leaf, grown.leaf, out=grown.leaf)
            place += no_event
            weights *= np.exp(value[:, None] * [-0.5, 0.5]).take(place, out=scratch, mode="clip")
        return add_up(trees, start)
