"""Regression extensions of the difference in means (Imai, 2011)."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints, row_blocks
from crimetrics.data.formula import Design
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit
from crimetrics.stats.newton import maximize
from crimetrics.stats.products import CACHE_CELLS, cross_products
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.basis import orthonormalising

Method = Literal["linear", "two-step logistic"]

_TOO_SPARSE = "some category or combination of covariates has too few people in one arm"
_AT_THE_EDGE = "its least-squares fit lies at a chance of 0 or 1 for some people"


@dataclass(frozen=True)
class MomentFit:
    method: Method
    prevalence: Estimate
    """The mean prediction over both arms. Its interval is symmetric, so it can include 0."""
    coefficients: dict[str, Estimate]
    """For the sensitive item: differences in its chance, or log odds ratios."""
    control_coefficients: dict[str, Estimate]
    problem: str | None = None
    """Why there are no estimates."""
    influence: Floats | None = field(default=None, repr=False, compare=False)
    """In the two-step fit, each row's influence on `coefficients`, as a column. A result does not keep it."""

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"The {self.method} regression has no estimates: {self.problem}.",) if self.problem else ()


def linear_regression(
    count: Ints, treated: Bools, sensitive: Design, control: Design, sampling: Sampling, reverse: bool = False
) -> MomentFit:
    """One least-squares fit, with HC3 standard errors in a simple sample and otherwise as R's `svyglm`."""
    x, size = _terms(sensitive), len(sensitive.names)
    # If the trait is saying no, everyone in the longer list's arm counts the item but for it.
    count, adds = (count - treated, -1.0 * treated) if reverse else (count, treated)
    terms = _stacked(x, adds, x if control is sensitive else _terms(control), 1.0)
    basis = orthonormalising(terms, sampling.mass)
    if basis is None:
        return _failed("linear", _TOO_SPARSE)
    # In place, the terms become their influence on the coefficients.
    influence, inverse, leverage = terms, basis @ basis.T, np.empty(len(count))
    coefficients = basis @ (basis.T @ (terms @ (sampling.mass * count)))
    residuals = count - coefficients @ terms
    for rows in _blocks(terms):
        solved = inverse @ terms[:, rows]
        leverage[rows], influence[:, rows] = np.einsum("ij,ij->j", solved, terms[:, rows]), solved
    if np.abs(residuals).max() < 1e-8:
        return _failed("linear", "it fits every count exactly, which leaves no sampling error")
    unexplained = 1 - (leverage if sampling.weights is None else leverage * sampling.weights)
    if unexplained.min() < 1e-8:
        return _failed("linear", _TOO_SPARSE)
    influence *= residuals if sampling.is_complex else residuals / unexplained
    predicted = coefficients[:size] @ x
    return _fit("linear", coefficients, influence, predicted, 1.0, sensitive, control, sampling)


def two_step_regression(
    count: Ints,
    treated: Bools,
    control_items: int,
    sensitive: Design,
    control: Design,
    sampling: Sampling,
    reverse: bool = False,
) -> MomentFit:
    """Logistic least squares for the control arm, then for what that leaves of the other arm's counts."""
    method: Method = "two-step logistic"
    mass, x = sampling.mass, _terms(sensitive)
    z = x if control is sensitive else _terms(control)
    first = _logistic_step(z, count / control_items, mass, ~treated)
    if isinstance(first, str):
        return _failed(method, first)
    excess = count - control_items * first.chance
    second = _logistic_step(x, 1 - excess if reverse else excess, mass, treated)
    if isinstance(second, str):
        return _failed(method, second)
    # The first step's error carries over into the second step's outcome.
    carried = control_items * ((x * (mass * treated * first.slope * second.slope)) @ z.T)
    cross = second.bread @ (carried if reverse else -carried) @ first.bread
    bread = np.block([[second.bread, cross], [np.zeros(cross.T.shape), first.bread]])
    influence = _stacked(x, second.score, z, first.score)
    for rows in _blocks(influence):
        influence[:, rows] = bread @ influence[:, rows]
    coefficients = np.concatenate([second.coefficients, first.coefficients])
    found = _fit(method, coefficients, influence, second.chance, second.slope, sensitive, control, sampling)
    return replace(found, influence=influence[: len(x)].copy())


def _terms(design: Design) -> Floats:
    """A row for each term, as in all arrays here: NumPy is much faster along a long last axis."""
    return np.ascontiguousarray(design.matrix.T)


def _stacked(x: Floats, times_x: Floats | Bools, z: Floats, times_z: Floats | float) -> Floats:
    both = np.empty((len(x) + len(z), x.shape[1]))
    np.multiply(x, times_x, out=both[: len(x)])
    np.multiply(z, times_z, out=both[len(x) :])
    return both


def _blocks(terms: Floats) -> list[slice]:
    return row_blocks(terms[0], CACHE_CELLS // len(terms))


@dataclass(frozen=True)
class _Step:
    """Predictions and scores cover both arms."""

    coefficients: Floats
    chance: Floats
    slope: Floats
    bread: Floats
    score: Floats
    """Each row's, for the intercept."""


@dataclass(frozen=True)
class LogisticSquares:
    """Minus half the sum of squares around a logistic curve."""

    terms: Floats
    outcome: Floats
    mass: Floats

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        chance = expit(coefficients @ self.terms)
        slope, residuals = chance * (1 - chance), self.outcome - chance
        pull = self.mass * residuals
        curvature = slope * (self.mass * slope - pull * (1 - 2 * chance))
        information = cross_products(self.terms, curvature)
        return -float(pull @ residuals) / 2, self.terms @ (pull * slope), information


def _logistic_step(terms: Floats, outcome: Floats, mass: Floats, arm: Bools) -> _Step | str:
    rows = np.flatnonzero(arm)
    own, own_mass = terms.take(rows, axis=1), mass[rows]
    basis = orthonormalising(own, own_mass)
    if basis is None or own_mass.sum() <= len(basis):
        return _TOO_SPARSE
    white = basis.T @ own
    own_outcome = outcome[rows]
    mean = min(max(own_mass @ own_outcome / own_mass.sum(), 0.05), 0.95)
    start = np.log(mean / (1 - mean)) * (white @ own_mass)
    top = maximize(LogisticSquares(white, own_outcome, own_mass), start, tolerance=1e-9, max_steps=40)
    if not top.converged or np.abs(top.next_step @ white).max() > 0.1:
        return _AT_THE_EDGE
    coefficients = basis @ (top.parameters + top.next_step)
    chance = expit(coefficients @ terms)
    slope = chance * (1 - chance)
    curvature = cross_products(white, own_mass * slope[rows] ** 2)
    if np.linalg.eigvalsh(curvature)[0] < 1e-10:
        return _AT_THE_EDGE
    bread = basis @ np.linalg.solve(curvature, basis.T)
    return _Step(coefficients, chance, slope, bread, arm * slope * (outcome - chance))


def _fit(
    method: Method,
    coefficients: Floats,
    influence: Floats,
    predicted: Floats,
    slope: Floats | float,
    sensitive: Design,
    control: Design,
    sampling: Sampling,
) -> MomentFit:
    size, shares = len(sensitive.names), sampling.mass / sampling.mass.sum()
    mean = float(shares @ predicted)
    on_mean = (shares * slope) @ sensitive.matrix @ influence[:size]
    if sampling.is_complex:
        on_mean += (predicted - mean) / sampling.mass.sum()
    found = list(map(sampling.wald, coefficients, sampling.se(influence.T)))
    return MomentFit(
        method,
        sampling.wald(mean, sampling.se(on_mean)[0]),
        dict(zip(sensitive.names, found[:size], strict=True)),
        dict(zip(control.names, found[size:], strict=True)),
    )


def _failed(method: Method, problem: str) -> MomentFit:
    return MomentFit(method, Estimate(None), {}, {}, problem)
