"""A generalised additive model."""

from functools import partial
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.learners.bins import quantile_points
from crimetrics.learners.learner import Learner
from crimetrics.learners.moments import Moments
from crimetrics.learners.outcome import base_logit
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.points import LevelPoints
from crimetrics.stats.logistic import Likelihood
from crimetrics.stats.newton import maximize

ROWS_AT_ONCE = 2048
ROUNDS = 2
UPDATES = 12
SLOPE_PENALTY = 1.0
NONLINEAR_PENALTIES = 1.0, 1e7


class GAM(Learner):
    """The logit is a sum of penalised linear splines with up to `knots` knots, one for each column.

    Each column's smoothness is chosen by marginal likelihood, so a straight effect comes out straight.
    """

    allowed: ClassVar = {"knots": whole(3, 50)}

    def __init__(self, knots: int = 12) -> None:
        self.knots = knots

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {"knots": [int(np.clip(min(1200 // max(columns, 1), rows // 50), 4, 14))]}

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Calibrated]:
        return [Splines(columns, event, setting["knots"]).fit() for setting in settings]


class Splines:
    """The design has a constant, and for each column a slope and a change of slope at each inner knot.

    A change of slope is measured by how far it moves the curve over one interval, so that one penalty suits
    both the crowded and the sparse parts of a skewed column.
    """

    def __init__(self, columns: Floats, event: Bools, knots: int) -> None:
        self._columns, self._event = columns, event
        self._levels = tuple(quantile_points(values, knots) for values in columns.T)
        self._column = np.repeat(np.arange(columns.shape[1]), [len(levels) - 1 for levels in self._levels])
        self._knot = np.concatenate([levels[:-1] for levels in self._levels])
        self._is_nonlinear = np.diff(self._column, prepend=-1) == 0
        spreads = zip(self._levels, Moments.of(columns, event).spread, strict=True)
        self._unit = np.concatenate([_units(levels, spread) for levels, spread in spreads])

    def fit(self) -> Calibrated:
        coefficients = np.append(base_logit(self._event), np.zeros(len(self._knot)))
        smoothness = np.full(len(self._levels), 300.0)
        for remaining in range(ROUNDS, -1, -1):
            penalty = self._penalty(smoothness)
            optimum = maximize(
                partial(self._objective, penalty=penalty), coefficients, tolerance=1.0 if remaining else 0.01
            )
            coefficients = optimum.parameters + optimum.next_step * optimum.converged
            if remaining:
                smoothness = self._choose_smoothness(smoothness, coefficients, optimum.information)
                # The same quadratic says where the new penalty moves the optimum.
                moved = optimum.information + np.diag(self._penalty(smoothness) - penalty)
                coefficients = np.linalg.solve(moved, optimum.information @ coefficients)
        slopes = coefficients[1:] / self._unit
        points = []
        for column, levels in enumerate(self._levels):
            own = self._column == column
            points.append(np.maximum(levels[:, None] - self._knot[own], 0) @ slopes[own])
        return Calibrated(LevelPoints(self._levels, tuple(points)), float(coefficients[0]))

    def _penalty(self, smoothness: Floats) -> Floats:
        return np.append(0, np.where(self._is_nonlinear, smoothness[self._column], SLOPE_PENALTY))

    def _objective(self, coefficients: Floats, penalty: Floats) -> tuple[float, Floats, Floats]:
        gradient, information = -penalty * coefficients, np.diag(penalty)
        value = float(coefficients @ gradient) / 2
        for rows in row_blocks(self._event, ROWS_AT_ONCE):
            part = Likelihood(self._design(self._columns[rows]), self._event[rows])(coefficients)
            value, gradient, information = value + part[0], gradient + part[1], information + part[2]
        return value, gradient, information

    def _design(self, block: Floats) -> Floats:
        design = np.ones((len(self._knot) + 1, len(block)))
        hinges = np.take(block.T, self._column, axis=0, out=design[1:], mode="clip")
        hinges -= self._knot[:, None]
        np.maximum(hinges, 0, out=hinges)
        hinges *= 1 / self._unit[:, None]
        return design.T

    def _choose_smoothness(self, smoothness: Floats, coefficients: Floats, information: Floats) -> Floats:
        """Schall's (1991) updates, on the quadratic that matches the log-likelihood at these coefficients."""
        nonlinear = np.append(False, self._is_nonlinear)
        column = self._column[self._is_nonlinear]
        # The constant and the slopes keep their penalties, so they are solved for once.
        across = information[np.ix_(~nonlinear, nonlinear)]
        explained = across.T @ np.linalg.solve(information[np.ix_(~nonlinear, ~nonlinear)], across)
        nonlinear_information = information[np.ix_(nonlinear, nonlinear)] - explained
        gradient, unpenalised = (
            nonlinear_information @ coefficients[nonlinear],
            nonlinear_information - np.diag(smoothness[column]),
        )
        by_column = partial(np.bincount, column, minlength=len(smoothness))
        for _ in range(UPDATES):
            covariance = np.linalg.inv(unpenalised + np.diag(smoothness[column]))
            degrees_of_freedom = by_column(1 - smoothness[column] * covariance.diagonal())
            roughness = by_column(np.square(covariance @ gradient))
            smoothness = np.clip((degrees_of_freedom + 1e-9) / (roughness + 1e-16), *NONLINEAR_PENALTIES)
        return smoothness


def _units(levels: Floats, spread: float) -> Floats:
    """Each term's unit: two standard deviations or a dummy's step, then an interval for each change."""
    widths = np.diff(levels)
    if len(levels) <= 2:
        return widths
    return np.append(2 * spread, np.sqrt(widths[1:] * widths[:-1]))
