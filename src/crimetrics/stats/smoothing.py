"""The chance of the event as a smooth function of a score, on a grid that shows no single person's value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints, row_blocks
from crimetrics.stats.estimate import Z95, Estimate
from crimetrics.stats.homogeneity import ChiSquared, no_group_effect
from crimetrics.stats.logistic import LogisticFit, expit, regular_fit
from crimetrics.stats.whitening import BLOCK_ROWS

# Harrell's quantiles for the knots, with the size of the smaller outcome class that can afford them.
KNOTS = ((500, (0.05, 0.275, 0.5, 0.725, 0.95)), (100, (0.05, 0.35, 0.65, 0.95)), (20, (0.1, 0.5, 0.9)))


@dataclass(frozen=True, eq=False)
class Curve:
    """A line with its pointwise 95% band."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats

    def point(self, at: int) -> Estimate:
        return Estimate(float(self.y[at]), (float(self.low[at]), float(self.high[at])))


def round_grid(low: float, high: float, most: int = 60) -> Floats:
    """Round numbers between the limits, 1, 2 or 5 times a power of ten apart."""
    if not high > low:
        return np.array([])
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * times for times in (1, 2, 5, 10) if (high - low) / (power * times) <= most)
    multiples = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.round(multiples * step, 1 - math.floor(math.log10(step)))


def inner_grid(values: Floats) -> Floats:
    """A round grid over the values, without the outermost 1% or five people at each end."""
    tail = min(0.25, max(0.01, 5 / len(values)))
    return round_grid(*np.quantile(values, [tail, 1 - tail]))


@dataclass(frozen=True, eq=False)
class SmoothRisk:
    spline: "_Spline"
    fit: LogisticFit

    def curve(self, grid: Floats) -> Curve | None:
        if not len(grid):
            return None
        terms = np.vstack([np.ones(len(grid)), self.spline.columns(grid).T])
        logit = np.append(self.fit.intercept, self.fit.coefficients) @ terms
        margin = Z95 * np.sqrt(np.abs((self.fit.covariance @ terms * terms).sum(axis=0)))
        return Curve(grid, expit(logit), expit(logit - margin), expit(logit + margin))


def smooth_risk(
    event: Bools, score: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> SmoothRisk | None:
    """Logistic regression on a restricted cubic spline; on a straight line where the data bear no more."""
    for spline in _splines(event, score):
        if fit := regular_fit(spline.columns(score), event, weights=weights, clusters=clusters):
            return SmoothRisk(spline, fit)
    return None


def log_odds_at_equal_score(
    event: Bools, score: Floats, member: Bools, clusters: Ints | None = None, weights: Floats | None = None
) -> Estimate:
    """The log odds ratio of members against the others, among people with the same score."""
    for spline in _splines(event, score):
        columns = np.vstack([member, spline.columns(score).T]).T
        if fit := regular_fit(columns, event, weights=weights, clusters=clusters):
            return fit.term(1)
    return Estimate(None)


def equal_risk_at_equal_score(
    event: Bools, score: Floats, group: Ints, clusters: Ints | None = None, weights: Floats | None = None
) -> ChiSquared | None:
    """The test of whether a score means the same risk in all the groups."""
    for spline in _splines(event, score):
        if fit := regular_fit(columns := spline.columns(score), event, weights=weights):
            design = np.column_stack([np.ones(len(event)), columns])
            risk = expit(fit.intercept + columns @ fit.coefficients)
            return no_group_effect(design, risk, event, group, clusters, weights)
    return None


@dataclass(frozen=True)
class _Spline:
    centre: float
    spread: float
    knots: Floats

    def columns(self, score: Floats) -> Floats:
        knots = (self.knots - self.centre) / self.spread
        columns = np.empty((max(1, len(knots) - 1), len(score)))
        columns[0] = (score - self.centre) / self.spread
        for rows in row_blocks(score, BLOCK_ROWS) if len(knots) >= 3 else ():
            excess = np.maximum(columns[0, rows] - knots[:, None], 0)
            cubes = excess * excess * excess
            nonlinear = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
            columns[1:, rows] = nonlinear[:-1] - nonlinear[-1]
        return columns.T


def _splines(event: Bools, score: Floats) -> Iterator[_Spline]:
    """From the most flexible that the data can afford down to a straight line."""
    if not len(score) or np.ptp(score) == 0:
        return
    smaller_class = min(event.sum(), (~event).sum())
    for quantiles in [*(each for size, each in KNOTS if smaller_class >= size), ()]:
        yield _Spline(float(score.mean()), float(score.std()), np.unique(np.quantile(score, quantiles)))
