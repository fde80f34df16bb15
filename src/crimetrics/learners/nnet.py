"""A neural network with one hidden layer and weight decay."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.learners.outcome import base_logit
from crimetrics.learners.learner import Learner
from crimetrics.learners.moments import Moments
from crimetrics.learners.settings import Grid, Setting, number, whole
from crimetrics.scoring.network import Network

MOST_STEPS = 100
ROWS_AT_ONCE = 4096
FEW_UNITS = 5
"""Up to this many hidden units, a product for each unit is quicker than one for all."""


class NeuralNetwork(Learner):
    """`hidden` logistic units, fitted by L-BFGS to the log loss plus `decay` times the squared weights."""

    allowed: ClassVar = {"hidden": whole(1, 200), "decay": number(0, 10_000)}

    def __init__(self, hidden: int = 3, decay: float = 0.1, random_state: int | None = 0) -> None:
        self.hidden = hidden
        self.decay = decay
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {"hidden": [1, 3, 8], "decay": [0.3, 3, 10] if rows < 200_000 else [3]}

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Network]:
        loss = Loss(columns, event)
        return [loss.minimise(seed=seed, **setting) for setting in settings]


class Loss:
    """The penalised log loss and its gradient, in single precision, on blocks that fit the cache.

    A logistic unit is (1 + tanh(z/2))/2. The parameters are those of the tanh units, which are centred and
    so converge sooner: each unit's weights and bias, then the output's weights and bias.
    """

    def __init__(self, columns: Floats, event: Bools) -> None:
        self._moments, self._start, self._rows = Moments.of(columns, event), base_logit(event), len(event)
        self._blocks = []
        for rows in row_blocks(event, ROWS_AT_ONCE):
            inputs = np.ones((columns.shape[1] + 1, len(event[rows])), dtype=np.float32)
            inputs[:-1] = ((columns[rows] - self._moments.centre) / self._moments.spread).T
            self._blocks.append((inputs, np.where(event[rows], np.float32(-1), np.float32(1))))

    def __call__(self, parameters: Floats, decay: float) -> tuple[float, Floats]:
        weights, output, bias = self._unpack(parameters.astype(np.float32))
        gradient = np.zeros_like(parameters)
        by_weights, by_output, by_bias = self._unpack(gradient)
        loss = 0.0
        for inputs, negated_sign in self._blocks:
            units = weights @ inputs
            np.tanh(units, out=units)
            negative_margin = (np.dot(output, units) + bias) * negated_sign
            odds = np.exp(np.minimum(negative_margin, 30))
            loss += float(np.maximum(np.log(1 + odds), negative_margin).sum(dtype=float))
            residual = odds / (1 + odds) * negated_sign
            by_output += units @ residual
            by_bias += residual.sum()
            units *= units
            np.subtract(1, units, out=units)
            units *= residual
            by_weights += np.matvec(inputs, units) if len(units) <= FEW_UNITS else units @ inputs.T
        by_weights *= output[:, None]
        # The logistic units' weights are twice these. Biases are not decayed.
        decayed = parameters.copy()
        self._unpack(decayed)[0][:, -1] = decayed[-1] = 0
        loss += 4 * decay * float(decayed @ decayed)
        return loss / self._rows, (gradient + 8 * decay * decayed) / self._rows

    def minimise(self, hidden: int, decay: float, seed: int) -> Network:
        width = len(self._moments.centre) + 1
        rng = np.random.default_rng(seed)
        drawn = rng.normal(0, 0.3 / np.sqrt(width), hidden * width), rng.normal(0, 0.5, hidden)
        start = np.concatenate([*drawn, [self._start]])
        options = {"maxiter": MOST_STEPS, "ftol": 1e-7}
        best = minimize(self, start, args=(decay,), jac=True, method="L-BFGS-B", options=options)
        weights, output, bias = self._unpack(best.x)
        raw = 2 * (weights[:, :-1] / self._moments.spread).T
        biases = 2 * weights[:, -1] - self._moments.centre @ raw
        return Network(raw, biases, 2 * output, float(bias[0] - output.sum()))

    def _unpack(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        width = len(self._moments.centre) + 1
        hidden = (len(parameters) - 1) // (width + 1)
        return (
            parameters[: hidden * width].reshape(hidden, width),
            parameters[hidden * width : -1],
            parameters[-1:],
        )
