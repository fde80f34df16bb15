"""Regression extensions of the difference in means (Imai, 2011)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints, row_blocks
from crimetrics.data.formula import Design
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit
from crimetrics.stats.newton import maximize
from crimetrics.stats.products import cross_products
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.basis import orthonormalising

Method = Literal["linear", "two-step logistic"]

_TOO_SPARSE = "some category or combination of covariates has too few people in one arm"
_AT_THE_EDGE = "its least-squares fit lies at a chance of 0 or 1 for some people"
_BLOCK_ROWS = 4000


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
    influence: Callable[[], Floats] | None = field(default=None, repr=False, compare=False)
    """Of the two-step fit: makes each row's influence on `coefficients`, as a column. Results drop it."""

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"The {self.method} regression has no estimates: {self.problem}.",) if self.problem else ()


@dataclass(frozen=True, eq=False)
class Regressors:
    """A design, in any coordinates."""

    names: Sequence[str]
    terms: Floats
    """A row for each term, as in all arrays here: NumPy is much faster along a long last axis."""
    unscale: Floats
    """Turns the coefficients of these terms into the named ones."""

    @classmethod
    def of(cls, design: Design) -> "Regressors":
        return cls(design.names, design.matrix.T, np.eye(len(design.names)))


@dataclass(frozen=True)
class _Arm:
    """One arm's rows."""

    rows: slice | Ints
    terms: Floats
    mass: Floats

    @classmethod
    def of(cls, design: Regressors, sampling: Sampling, among: Bools) -> "_Arm":
        places = np.flatnonzero(among)
        if len(places) and places[-1] - places[0] < len(places):
            rows = slice(places[0], places[-1] + 1)
            return cls(rows, design.terms[:, rows], sampling.mass[rows])
        return cls(places, design.terms.take(places, axis=1), sampling.mass[places])


@dataclass(frozen=True)
class _Influence:
    """One arm's influence on the coefficients is `loadings @ arm.terms * scores`. The factors are smaller."""

    arm: _Arm
    loadings: Floats
    scores: Floats

    def variances(self) -> Floats:
        """The arm's part of each coefficient's variance in a simple sample."""
        weights, blocks = self.arm.mass * self.scores**2, row_blocks(self.scores, _BLOCK_ROWS)
        return np.sum([(self.loadings @ self.arm.terms[:, at]) ** 2 @ weights[at] for at in blocks], axis=0)


def linear_regression(
    count: Ints,
    treated: Bools,
    sensitive: Regressors,
    control: Regressors,
    sampling: Sampling,
    reverse: bool = False,
) -> MomentFit:
    """One least-squares fit, with HC3 standard errors in a simple sample and otherwise as R's `svyglm`."""
    size = len(sensitive.names)
    shorter, longer = _Arm.of(control, sampling, ~treated), _Arm.of(sensitive, sampling, treated)
    # If the trait is saying no, everyone in the longer list's arm counts the item but for it.
    count, sign = (count - treated, -1) if reverse else (count, 1)
    # Each arm's terms, multiplied by its matrix, are its rows of the whole regression's design.
    to_sensitive, to_control = np.hsplit(np.eye(size + len(control.names)), [size])
    if control is sensitive:
        to_both = sign * to_sensitive + to_control
    else:
        to_both = np.hstack([sign * to_sensitive, to_control])
        longer = replace(longer, terms=np.vstack([longer.terms, _Arm.of(control, sampling, treated).terms]))
    arms = (shorter, to_control), (longer, to_both)
    products = np.add(*(to @ cross_products(arm.terms, arm.mass) @ to.T for arm, to in arms))
    if (basis := orthonormalising(products)) is None:
        return _failed("linear", _TOO_SPARSE)
    totals = np.add(*(to @ (arm.terms @ (arm.mass * count[arm.rows])) for arm, to in arms))
    coefficients, inverse = basis @ (basis.T @ totals), basis @ basis.T
    residuals = [count[arm.rows] - coefficients @ to @ arm.terms for arm, to in arms]
    if all(np.abs(own).max() < 1e-8 for own in residuals):
        return _failed("linear", "it fits every count exactly, which leaves no sampling error")
    influences = []
    for (arm, to), own in zip(arms, residuals, strict=True):
        leverage = np.einsum("ij,ij->j", to.T @ inverse @ to @ arm.terms, arm.terms)
        unexplained = 1 - (leverage if sampling.weights is None else leverage * sampling.weights[arm.rows])
        if unexplained.min() < 1e-8:
            return _failed("linear", _TOO_SPARSE)
        influences.append(_Influence(arm, inverse @ to, own if sampling.is_complex else own / unexplained))
    predicted = coefficients[:size] @ sensitive.terms
    return _fit("linear", coefficients, influences, predicted, 1.0, sensitive, control, sampling)


def two_step_regression(
    count: Ints,
    treated: Bools,
    control_items: int,
    sensitive: Regressors,
    control: Regressors,
    sampling: Sampling,
    reverse: bool = False,
) -> MomentFit:
    """Logistic least squares for the control arm, then for what that leaves of the other arm's counts."""
    method: Method = "two-step logistic"
    shorter, longer = _Arm.of(control, sampling, ~treated), _Arm.of(sensitive, sampling, treated)
    first = _logistic_step(shorter, count[shorter.rows] / control_items)
    if isinstance(first, str):
        return _failed(method, first)
    control_terms = longer.terms if control is sensitive else _Arm.of(control, sampling, treated).terms
    chance = expit(first.coefficients @ control_terms)
    excess = count[longer.rows] - control_items * chance
    second = _logistic_step(longer, 1 - excess if reverse else excess)
    if isinstance(second, str):
        return _failed(method, second)
    # The first step's error carries over into the second step's outcome.
    carried = (longer.terms * (longer.mass * chance * (1 - chance) * second.slope)) @ control_terms.T
    carried *= control_items if reverse else -control_items
    # From the inside out, or terms as alike as a year and its square would lose most digits.
    cross = second.root @ (second.root.T @ carried @ first.root) @ first.root.T
    influences = [
        _Influence(shorter, np.vstack([cross, first.bread]), first.score),
        _Influence(longer, np.vstack([second.bread, np.zeros(cross.T.shape)]), second.score),
    ]
    coefficients = np.concatenate([second.coefficients, first.coefficients])
    predicted = expit(second.coefficients @ sensitive.terms)
    slope = predicted * (1 - predicted)
    found = _fit(method, coefficients, influences, predicted, slope, sensitive, control, sampling)
    own = [replace(each, loadings=sensitive.unscale @ each.loadings[: len(cross)]) for each in influences]
    return replace(found, influence=partial(_multiplied_out, own))


def _multiplied_out(influences: Sequence[_Influence]) -> Floats:
    """A row for each coefficient, and a column for each row of both arms."""
    found = np.empty((len(influences[0].loadings), sum(len(each.scores) for each in influences)))
    for each in influences:
        for row, loadings in zip(found, each.loadings, strict=True):
            row[each.arm.rows] = loadings @ each.arm.terms * each.scores
    return found


@dataclass(frozen=True)
class _Step:
    coefficients: Floats
    slope: Floats
    root: Floats
    """Of the bread."""
    score: Floats
    """Each row's, for the intercept."""

    @property
    def bread(self) -> Floats:
        return self.root @ self.root.T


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


def _logistic_step(arm: _Arm, outcome: Floats) -> _Step | str:
    basis, people = orthonormalising(cross_products(arm.terms, arm.mass)), arm.mass.sum()
    if basis is None or people <= len(basis):
        return _TOO_SPARSE
    white = basis.T @ arm.terms
    mean = min(max(arm.mass @ outcome / people, 0.05), 0.95)
    start = np.log(mean / (1 - mean)) * (white @ arm.mass)
    top = maximize(LogisticSquares(white, outcome, arm.mass), start, tolerance=1e-9, max_steps=40)
    if not top.converged or np.abs(top.next_step @ white).max() > 0.1:
        return _AT_THE_EDGE
    chance = expit(top.estimates @ white)
    slope = chance * (1 - chance)
    curvatures, axes = np.linalg.eigh(cross_products(white, arm.mass * slope**2))
    if curvatures[0] < 1e-10:
        return _AT_THE_EDGE
    return _Step(basis @ top.estimates, slope, basis @ axes / np.sqrt(curvatures), slope * (outcome - chance))


def _fit(
    method: Method,
    coefficients: Floats,
    influences: Sequence[_Influence],
    predicted: Floats,
    slope: Floats | float,
    sensitive: Regressors,
    control: Regressors,
    sampling: Sampling,
) -> MomentFit:
    size, total = len(sensitive.names), sampling.mass.sum()
    mean, gradient = sampling.mass @ predicted / total, sensitive.terms @ (sampling.mass * slope) / total

    def reported(values: Floats) -> Floats:
        return np.concatenate([sensitive.unscale @ values[:size], control.unscale @ values[size:]])

    with_mean = [
        replace(each, loadings=np.vstack([gradient @ each.loadings[:size], reported(each.loadings)]))
        for each in influences
    ]
    if sampling.is_complex:
        influence = _multiplied_out(with_mean)
        influence[0] += (predicted - mean) / total
        errors = sampling.se(influence.T)
    else:
        errors = np.sqrt(sum(each.variances() for each in with_mean))
    prevalence, *found = map(sampling.wald, [mean, *reported(coefficients)], errors)
    return MomentFit(
        method,
        prevalence,
        dict(zip(sensitive.names, found[:size], strict=True)),
        dict(zip(control.names, found[size:], strict=True)),
    )


def _failed(method: Method, problem: str) -> MomentFit:
    return MomentFit(method, Estimate(None), {}, {}, problem)
