"""One network of logistic units, fitted by L-BFGS."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.learners.moments import Moments
from crimetrics.learners.outcome import base_logit
from crimetrics.scoring.network import Network

MOST_STEPS = 100
ROWS_AT_ONCE = 8192
FEW_UNITS = 5
"""Up to this many hidden units, a product for each unit is quicker than one for all."""


def fit_sigmoid(
    columns: Floats, event: Bools, hidden: int, decays: Sequence[float], seed: int
) -> list[Network]:
    loss = Loss(columns, event)
    return [loss.minimise(hidden, decay, seed) for decay in decays]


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
