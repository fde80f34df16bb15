"""Partial least squares."""

from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.learner import Learner, largest
from crimetrics.learners.moments import Moments
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.linear import Linear


class PLS(Learner):
    """Regression of the 0/1 outcome on the first `components` latent directions of the columns."""

    gives_logit = False
    allowed: ClassVar = {"components": whole(1, 1000)}

    def __init__(self, components: int = 2) -> None:
        self.components = components

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows > NATIONAL_ROWS:
            return {"components": sorted({min(count, max(columns, 1)) for count in (4, 12)})}
        return {"components": [count for count in (1, 2, 3, 4, 5, 6, 8, 12) if count <= max(columns, 1)]}

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Linear]:
        moments = Moments.of(columns, event)
        path = _coefficient_path(moments, largest(settings, "components"))
        return [moments.linear(moments.rate, path[: one["components"] + 1][-1]) for one in settings]


def _coefficient_path(moments: Moments, components: int) -> list[Floats]:
    """The coefficients with 0, 1, 2… components, until nothing is left to explain.

    Each component is the remaining covariance with the outcome, made uncorrelated with the earlier ones.
    """
    path: list[Floats] = [np.zeros(len(moments.centre))]
    directions = np.empty((0, len(moments.centre)))
    for _ in range(components):
        remaining = moments.with_event - moments.correlations @ path[-1]
        direction = remaining - (directions @ (moments.correlations @ remaining)) @ directions
        variance = direction @ moments.correlations @ direction
        if variance < 1e-22:
            break
        direction /= np.sqrt(variance)
        directions = np.vstack([directions, direction])
        path.append(path[-1] + direction * (direction @ remaining))
    return path
