"""The mean of several networks of rectified units, trained side by side by Adam (Kingma and Ba, 2015)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.learners.normal_scores import normal_scores
from crimetrics.learners.outcome import base_logit
from crimetrics.scoring.network import Network
from crimetrics.scoring.points import LevelPoints
from crimetrics.stats.logistic import expit

NETWORKS = 6
LASSO = 0.2
"""The penalty on the inputs' absolute weights, as a share of the decay."""
FEWEST_STEPS, STEPS_PER_ROOT = 300, 5
"""Steps grow with the square root of the number of rows, and cover each row at least once."""
MOST_IN_BATCH, FEWEST_BATCHES = 512, 8
FIRST_RATE = 0.02
"""The step size, which falls evenly to 0."""
MEMORIES = 0.9, 0.99
"""Of Adam's two running means."""


def fit_rectified(
    columns: Floats, event: Bools, hidden: int, decays: Sequence[float], seed: int
) -> list[Network]:
    """One rule for each decay. They have the same starts and batches, so each is as if fitted alone."""
    scales, inputs = _standard_scores(columns)
    rng = np.random.default_rng(seed)
    networks = Networks(inputs.shape[1], hidden, np.array(decays) / len(event), base_logit(event), rng)
    batch = int(np.clip(len(event) // FEWEST_BATCHES, 1, MOST_IN_BATCH))
    steps = max(FEWEST_STEPS, round(STEPS_PER_ROOT * len(event) ** 0.5), len(event) // batch)
    outcome = event.astype(np.float32)
    mean, square = np.zeros_like(networks.parameters), np.zeros_like(networks.parameters)
    first, second = MEMORIES
    for step, rows in zip(range(1, steps + 1), _batches(len(event), batch, rng), strict=False):
        gradient = networks.gradient(inputs.take(rows, axis=0), outcome.take(rows))
        mean += (1 - first) * (gradient - mean)
        square += (1 - second) * (gradient * gradient - square)
        rate = FIRST_RATE * (1 - (step - 1) / steps) * (1 - second**step) ** 0.5 / (1 - first**step)
        networks.parameters -= rate * mean / (np.sqrt(square) + 1e-8)
    return [replace(rule, scales=scales) for rule in networks.rules()]


class Networks:
    """For each decay, `NETWORKS` networks, each with a loss of its own. Single precision is twice as fast."""

    def __init__(
        self, width: int, hidden: int, decays: Floats, start: float, rng: np.random.Generator
    ) -> None:
        """The last of the `width` inputs is the constant. The decays are per row."""
        self._shape = len(decays), NETWORKS, hidden, width
        size = len(decays) * NETWORKS * (hidden * (width + 1) + 1)
        self.parameters, self._ridge, self._lasso = np.zeros((3, size), np.float32)
        weights, output, bias = self.unpack(self.parameters)
        weights[:] = rng.normal(0, width**-0.5, weights.shape[1:])
        output[:] = rng.normal(0, hidden**-0.5, output.shape[1:])
        bias[:] = start
        on_weights, on_output, _ = self.unpack(self._ridge)
        on_weights[..., :-1] = on_output[:] = 2 * decays[:, None, None, None]
        self.unpack(self._lasso)[0][..., :-1] = LASSO * decays[:, None, None, None]

    def unpack(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the hidden units' weights, the outputs' weights and the outputs' biases."""
        decays, networks, hidden, width = self._shape
        units = decays * networks * hidden
        return (
            numbers[: units * width].reshape(self._shape),
            numbers[units * width : units * (width + 1)].reshape(decays, networks, 1, hidden),
            numbers[units * (width + 1) :].reshape(decays, networks, 1, 1),
        )

    def gradient(self, inputs: Floats, outcome: Floats) -> Floats:
        """Of each network's mean log loss on these rows, with its penalties."""
        weights, output, bias = self.unpack(self.parameters)
        gradient = self._ridge * self.parameters + self._lasso * np.sign(self.parameters)
        by_weights, by_output, by_bias = self.unpack(gradient)
        # A product for each decay, so that its rounding does not depend on the others.
        by_decay = len(weights), NETWORKS * weights.shape[2], -1
        units = (weights.reshape(by_decay) @ inputs.T).reshape(*weights.shape[:3], -1)
        np.maximum(units, 0, out=units)
        residual = (expit(output @ units + bias) - outcome) / len(outcome)
        by_output += residual @ units.mT
        by_bias += residual.sum(axis=-1, keepdims=True)
        np.multiply(units > 0, residual, out=units)
        by_weights += (units.reshape(by_decay) @ inputs).reshape(weights.shape) * output.mT
        return gradient

    def rules(self) -> Iterator[Network]:
        """The mean of the networks' logits is one wider network."""
        for weights, output, bias in zip(*self.unpack(self.parameters.astype(float)), strict=True):
            units = np.concatenate(weights)
            yield Network(units[:, :-1].T, units[:, -1], output.ravel() / NETWORKS, float(bias.mean()), True)


def _standard_scores(columns: Floats) -> tuple[LevelPoints, Floats]:
    """The scales that give standardised normal scores, and those scores with a column of ones."""
    normal, points = normal_scores(columns), []
    inputs = np.ones((columns.shape[1] + 1, len(columns)), np.float32)
    for line, values, levels, deviates in zip(inputs, columns.T, normal.levels, normal.points, strict=False):
        scores = np.interp(values, levels, deviates)
        centre, spread = scores.mean(), scores.std() if len(levels) > 1 else np.inf
        line[:] = (scores - centre) / spread
        points.append((deviates - centre) / spread)
    return LevelPoints(normal.levels, tuple(points)), inputs.T.copy()


def _batches(rows: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    while True:
        yield from rng.permutation(rows)[: rows - rows % size].reshape(-1, size)
