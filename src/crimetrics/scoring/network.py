"""A network with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.scoring.blocks import score_in_blocks
from crimetrics.scoring.points import LevelPoints
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import expit

ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Network(Rule):
    """Its score is the output unit's logit. Any linear scaling of the inputs is folded into the weights."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: float
    rectified: bool = False
    """Whether a hidden unit gives max(0, z), and not the logistic function of z."""
    scales: LevelPoints | None = None
    """If given, the network reads each column's points in place of its value."""

    def score(self, columns: Floats) -> Floats:
        def output(block: Floats) -> Floats:
            units: Floats = block @ self.hidden_weights
            units += self.hidden_biases
            units = np.maximum(units, 0, out=units) if self.rectified else expit(units)
            return units @ self.output_weights + self.output_bias

        return score_in_blocks(self.scales.parts(columns) if self.scales else columns, ROWS_AT_ONCE, output)
