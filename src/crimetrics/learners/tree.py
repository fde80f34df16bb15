"""A classification tree."""

from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.bins import binned
from crimetrics.learners.growing import Grown, Growth, grow
from crimetrics.learners.learner import Learner, largest
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.trees import Trees, add_up

LEAST_LEAF = 7
PRIOR_ROWS = 20


class Tree(Learner):
    """Gini splits down to `max_depth`. Each node's rate is drawn toward its parent's, so none is 0 or 1."""

    allowed: ClassVar = {"max_depth": whole(1, 30)}

    def __init__(self, max_depth: int = 5) -> None:
        self.max_depth = max_depth

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows > NATIONAL_ROWS:
            return {"max_depth": [6, 8, 10, 12]}
        return {"max_depth": [depth for depth in (1, 2, 3, 4, 5, 6, 7, 8, 10) if 2**depth <= max(rows, 2)]}

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Trees]:
        growth = Growth(LEAST_LEAF, largest(settings, "max_depth"))
        bins = binned(columns)
        grown = grow(bins, event[bins.order].astype(float), np.ones(len(event)), growth)
        depths, rates = _depths_and_rates(grown)
        deepest = add_up([grown.nodes(np.log(rates / (1 - rates)))])
        return [deepest.pruned(depths <= setting["max_depth"]) for setting in settings]


def _depths_and_rates(grown: Grown) -> tuple[Floats, Floats]:
    depths, rates = np.zeros(len(grown.weight)), grown.target / grown.weight
    for parent, pair in enumerate(grown.children.tolist()):
        for child in set(pair) - {parent}:
            depths[child] = depths[parent] + 1
            rates[child] = (grown.target[child] + PRIOR_ROWS * rates[parent]) / (
                grown.weight[child] + PRIOR_ROWS
            )
    return depths, rates
