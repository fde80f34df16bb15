"""Logistic regression: maximum likelihood, or Firth's where the outcome classes are separated."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints, row_blocks
from crimetrics.stats.auc import has_both_classes
from crimetrics.stats.clusters import sandwich
from crimetrics.stats.estimate import Estimate, wald
from crimetrics.stats.newton import Maximum, less_penalty, maximize, with_secants
from crimetrics.stats.whitening import BLOCK_ROWS, drifting, whitened

# A fit to this many rows starts the fit to a national cohort within a step or two of its end.
PILOT_ROWS = 20_000
# At this gain in log-likelihood, a fit is near enough to its end to tell whether it has one.
ROUGH_TOLERANCE = 1e-5
# The odds overflow soon after this.
HIGHEST_LOGIT = 700


def logit(risk: Floats | float) -> Floats:
    return np.log(np.divide(risk, 1 - risk))


def has_logit(risk: Floats) -> Bools:
    return (risk > 0) & (risk < 1)


def expit(logit: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logit))


@dataclass(frozen=True)
class Likelihood:
    """The log-likelihood, less a quadratic penalty where one is given."""

    design: Floats
    event: Bools
    offset: Floats | None = None
    penalty: Floats | None = None
    weights: Floats | None = None

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = self._blocks[0]._unpenalised(coefficients)
        for block in self._blocks[1:]:
            part = block._unpenalised(coefficients)
            value, gradient, information = value + part[0], gradient + part[1], information + part[2]
        return less_penalty((value, gradient, information), coefficients, self.penalty)

    def take(self, rows: slice) -> "Likelihood":
        offset, weights = (None if each is None else each[rows] for each in (self.offset, self.weights))
        return Likelihood(self.design[rows], self.event[rows], offset, self.penalty, weights)

    def residuals(self, coefficients: Floats) -> Floats:
        """Each row's outcome less its risk, times its weight."""
        return self._by_row(coefficients)[1]

    @cached_property
    def _blocks(self) -> list["Likelihood"]:
        return [self.take(rows) for rows in row_blocks(self.event, BLOCK_ROWS)] or [self]

    def _unpenalised(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        value, residuals, variances = self._by_row(coefficients)
        return value, residuals @ self.design, self._information(variances)

    def _by_row(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The value, and each row's weighted residual and variance. It works in place, for speed."""
        logits = self.design @ coefficients
        if self.offset is not None:
            logits += self.offset
        overflows = logits.max() > HIGHEST_LOGIT
        odds = np.exp(np.minimum(logits, HIGHEST_LOGIT) if overflows else logits)
        total = 1 + odds
        softplus = np.logaddexp(0, logits) if overflows else np.log(total)
        values = np.subtract(np.multiply(logits, self.event, out=logits), softplus, out=logits)
        risk = np.divide(odds, total, out=odds)
        residuals, variances = np.subtract(self.event, risk, out=softplus), np.divide(risk, total, out=total)
        if self.weights is not None:
            for each in (values, residuals, variances):
                each *= self.weights
        return float(values.sum()), residuals, variances

    def _information(self, variances: Floats) -> Floats:
        if self.design.shape[1] <= 3:
            # A matrix product is slow to start for so few columns.
            return np.array([(column * variances) @ self.design for column in self.design.T])
        scaled = self.design * np.sqrt(variances)[:, None]
        return scaled.T @ scaled

    def firth(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood plus half the information's log-determinant (Jeffreys' prior)."""
        value, residuals, variances = self._by_row(coefficients)
        information = self._information(variances)
        try:
            root = np.linalg.cholesky(information)
        except np.linalg.LinAlgError:
            return -np.inf, coefficients, information
        solved = _forward_substitution(root, self.design.T)
        lengths = np.einsum("ij,ij->j", solved, solved)
        if not np.isfinite(lengths).all():
            # The information is singular, and only rounding let it be factored.
            return -np.inf, coefficients, information
        leverage = variances * lengths
        weights = 1.0 if self.weights is None else self.weights
        gradient = (residuals + leverage * (0.5 - self.event + residuals / weights)) @ self.design
        # The penalty's curvature is mostly that of the rows with high leverage. Secants supply the rest.
        high = np.flatnonzero(leverage > 2 * leverage.mean())
        scaled = self.design[high] * np.sqrt(variances * leverage / weights)[high, None]
        return value + float(np.log(np.diag(root)).sum()), gradient, information + scaled.T @ scaled


def _forward_substitution(lower: Floats, right: Floats) -> Floats:
    """Solve a triangular system in blocks. NumPy has no such solver, and SciPy's is slow to load."""
    solved = np.empty(right.shape)
    for rows in row_blocks(lower, 48):
        remaining = right[rows] - lower[rows, : rows.start] @ solved[: rows.start]
        np.matmul(np.linalg.inv(lower[rows, rows]), remaining, out=solved[rows])
    return solved


@dataclass(frozen=True)
class LogisticFit:
    intercept: float
    coefficients: Floats
    covariance: Floats
    """Of the intercept and then the coefficients."""
    loglik: float
    separated: bool
    """Whether maximum likelihood is infinite, so that this is Firth's fit."""
    separating: tuple[int, ...]
    """The columns whose maximum likelihood coefficient is infinite."""
    rank: int
    """How many of the columns are neither constant nor collinear."""
    influence: Floats | None = None
    """With weights or clusters: for each parameter, each row's influence on it, its weight included."""

    def term(self, index: int) -> Estimate:
        """The intercept for 0, and then the coefficients, with Wald's interval."""
        estimate = self.coefficients[index - 1] if index else self.intercept
        return wald(estimate, math.sqrt(self.covariance[index, index]))


def fit_logistic(
    columns: Floats,
    event: Bools,
    offset: Floats | None = None,
    *,
    weights: Floats | None = None,
    clusters: Ints | None = None,
    start: Floats | None = None,
    tolerance: float = 1e-12,
) -> LogisticFit:
    """Fit with an intercept. A constant column gets 0; collinear columns share their effect.

    With weights or clusters the covariance is the sandwich. `start` is an intercept and coefficients.
    """
    if weights is not None and not weights.all():
        rows = np.flatnonzero(weights)
        columns, event, weights = columns[rows], event[rows], weights[rows]
        offset = None if offset is None else offset[rows]
        clusters = None if clusters is None else clusters[rows]
    design, unscale, basis = whitened(columns)
    masses = None if weights is None else weights / weights.mean()
    likelihood = Likelihood(design, event, offset, weights=masses)
    first = np.linalg.solve(unscale, start) if start is not None and len(start) == design.shape[1] else None
    top, drift = maximum_likelihood(likelihood, first, tolerance)
    separated = drift is not None
    separating = () if drift is None else drifting(basis, drift[1:])
    loglik, _, information = likelihood(top.parameters) if separated else (top.value, None, top.information)

    parameters = top.estimates
    inverse = unscale @ np.linalg.pinv(information, hermitian=True)
    covariance, influence = inverse @ unscale.T, None
    if weights is not None or clusters is not None:
        influence = inverse @ design.T * likelihood.residuals(parameters)
        covariance = sandwich(influence, clusters, covariance if weights is None else None)
    estimates = unscale @ parameters
    return LogisticFit(
        float(estimates[0]),
        estimates[1:],
        covariance,
        loglik,
        separated,
        separating,
        design.shape[1] - 1,
        influence,
    )


def maximum_likelihood(
    likelihood: Likelihood, start: Floats | None, tolerance: float
) -> tuple[Maximum, Floats | None]:
    """The maximum; or under separation Firth's, with the direction in which the coefficients run off.

    The design is an intercept and whitened columns.
    """
    design, event = likelihood.design, likelihood.event
    flat, events = np.zeros(design.shape[1]), np.count_nonzero(event)
    flat[0] = math.log((events + 0.5) / (len(event) - events + 0.5))
    if likelihood.offset is not None:
        flat[0] -= likelihood.offset.mean()
    first = _pilot(likelihood, flat) if start is None else start
    # Above this, no row is on the wrong side of even odds. Unless an offset did that, they are separated.
    lightest = 1 if likelihood.weights is None else likelihood.weights.min()
    perfect = -math.log(2) * lightest if likelihood.offset is None else math.inf
    rough = max(tolerance, ROUGH_TOLERANCE)
    top = maximize(likelihood, first, tolerance=rough, until=lambda _, __, value: value > perfect)
    # Under separation the likelihood has levelled off while each step still moves some logits by 1.
    if top.value > perfect or np.abs(design @ top.next_step).max() > 0.5:
        firth = with_secants(likelihood.firth)
        return maximize(firth, flat, tolerance=min(tolerance, ROUGH_TOLERANCE), max_steps=500), top.next_step
    if tolerance < ROUGH_TOLERANCE and top.next_step @ top.information @ top.next_step >= tolerance:
        top = maximize(likelihood, top.parameters + top.next_step, tolerance=tolerance)
    return top, None


def regular_fit(
    columns: Floats, event: Bools, offset: Floats | None = None, **options: Any
) -> LogisticFit | None:
    """The fit, if every coefficient has a finite maximum likelihood estimate of its own."""
    if not has_both_classes(event, options.get("weights")):
        return None
    fit = fit_logistic(columns, event, offset, **options)
    return None if fit.separated or fit.rank < columns.shape[1] else fit


def standard_deviations(columns: Floats) -> Floats:
    """Divisors that standardise the columns. A constant's is infinite, which turns it into zeros."""
    return np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf)


def _pilot(likelihood: Likelihood, start: Floats) -> Floats:
    """A better start from a part of many rows, unless that part is separated."""
    if (step := len(likelihood.event) // PILOT_ROWS) < 3:
        return start
    part = likelihood.take(slice(None, None, step))
    top = maximize(replace(part, design=part.design.copy(order="F")), start, tolerance=ROUGH_TOLERANCE)
    return top.parameters if np.abs(part.design @ top.next_step).max() < 0.5 else start
