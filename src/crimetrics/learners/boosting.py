"""What the boosted models share: the longest run of trees holds every shorter one."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.bins import binned
from crimetrics.learners.growing import Growth, grow
from crimetrics.learners.learner import Learner, share_fits
from crimetrics.learners.outcome import base_logit
from crimetrics.learners.settings import Setting
from crimetrics.scoring.trees import Trees, add_up

LONGEST_STEP = 4.0


class Boosted(Learner):
    """A boosted model. Settings that differ only in their number of trees share one fit."""

    stages: ClassVar[str] = "trees"
    """The setting that counts the trees."""

    @classmethod
    @abstractmethod
    def boost(cls, columns: Floats, event: Bools, setting: Setting, seed: int) -> Trees: ...

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Trees]:
        return [cls.boost(columns, event, setting, seed) for setting in settings]

    @classmethod
    def fit_and_score(
        cls, columns: Floats, event: Bools, held_out: Floats, settings: list[Setting], seed: int
    ) -> list[Floats]:
        def score_stages(group: list[Setting]) -> Floats:
            counts = [setting[cls.stages] for setting in group]
            return cls.boost(columns, event, group[np.argmax(counts)], seed).staged(held_out, counts)

        return share_fits(settings, cls.stages, score_stages)


def newton_boost(
    columns: Floats, event: Bools, trees: int, rate: float, growth: Growth, seed: int = 0
) -> Trees:
    """Each tree's leaves take a Newton step on the binomial likelihood, shrunk by `rate`."""
    bins, start, fitted = binned(columns), base_logit(event), []
    outcome, odds_against = event[bins.order].astype(float), np.full(len(event), np.exp(-start))
    # Every round writes into the same arrays, since fresh memory costs more than the arithmetic.
    risk, gradient, curvature = np.empty((3, len(event)))
    for own_seed in np.random.default_rng(seed).integers(2**31, size=trees).tolist():
        np.divide(1, np.add(odds_against, 1, out=risk), out=risk)
        np.multiply(risk, np.subtract(1, risk, out=curvature), out=curvature)
        grown = grow(bins, np.subtract(outcome, risk, out=gradient), curvature, growth, own_seed)
        steps = grown.target / np.maximum(grown.weight + growth.ridge, 1e-12)
        value = rate * np.minimum(np.maximum(steps, -LONGEST_STEP), LONGEST_STEP)
        odds_against *= np.exp(-value).take(grown.leaf, out=risk, mode="clip")
        fitted.append(grown.nodes(value))
    return add_up(fitted, start)
