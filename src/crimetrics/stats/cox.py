"""Cox regression: maximum partial likelihood, or Firth's where that has no finite maximum."""

import math
from dataclasses import dataclass, field

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.clusters import sandwich
from crimetrics.stats.estimate import Estimate, wald
from crimetrics.stats.logistic import PILOT_ROWS, ROUGH_TOLERANCE
from crimetrics.stats.newton import maximize, with_secants
from crimetrics.stats.partial_likelihood import Hazards, PartialLikelihood, RiskSets
from crimetrics.stats.whitening import drifting, whitened


@dataclass(frozen=True, eq=False)
class CoxFit:
    coefficients: Floats
    covariance: Floats
    loglik: float
    separated: bool
    """Whether the likelihood is monotone, so that this is Firth's fit."""
    separating: tuple[int, ...]
    """The columns whose maximum likelihood coefficient is infinite."""
    rank: int
    """How many of the columns are neither constant nor collinear among those at risk."""
    centre: Floats
    """The values of the columns that `cumulative_hazard` describes."""
    influence: Floats | None
    """With weights or clusters: for each coefficient, each row's influence on it, its weight included."""
    hazards: Hazards = field(repr=False)
    """The risk sets at the estimate, on whitened columns."""
    unscale: Floats = field(repr=False)
    """From the coefficients of the whitened columns to those of the given ones."""

    def term(self, index: int) -> Estimate:
        """A column's coefficient, with Wald's interval."""
        return wald(self.coefficients[index], math.sqrt(self.covariance[index, index]))

    def log_hazard(self, columns: Floats) -> Floats:
        """Each row's log hazard ratio against `centre`."""
        return columns @ self.coefficients - self.centre @ self.coefficients

    def cumulative_hazard(self, times: Floats) -> Floats:
        """Efron's estimate at `centre`. Times exp(`log_hazard`), it is minus a row's log survival."""
        reached = np.searchsorted(self.hazards.sets.times[::-1], times, side="right")
        return np.append(0, np.cumsum(self.hazards.steps[::-1]))[reached] * np.exp(-self.hazards.log_unit)


def fit_cox(
    columns: Floats,
    time: Floats,
    event: Bools,
    *,
    weights: Floats | None = None,
    clusters: Ints | None = None,
    ridge: float = 0.0,
    firth: bool = True,
    start: Floats | None = None,
    tolerance: float = 1e-12,
) -> CoxFit:
    """Fit with Efron's ties. A constant column gets 0; collinear columns share their effect.

    There must be an event, and weights must be positive. With weights or clusters the covariance is the
    sandwich. `ridge` times half the sum of the squared coefficients is subtracted from the log-likelihood.
    Without `firth`, a monotone likelihood is only reported, and its coefficients mean nothing.
    """
    sets = RiskSets(time, event, None if weights is None else weights / weights.mean())
    design, to_given, basis = whitened(np.ascontiguousarray(columns.T).take(sets.order, axis=1).T)
    design, unscale = design[:, 1:], to_given[1:, 1:]
    likelihood = PartialLikelihood(sets, design, ridge * unscale.T @ unscale if ridge else None)
    flat = np.zeros(design.shape[1])
    if start is None:
        first = _pilot(likelihood, time[sets.order], event[sets.order])
    else:
        first = np.linalg.lstsq(unscale, start)[0]

    top = maximize(likelihood, first, tolerance=max(tolerance, ROUGH_TOLERANCE))
    # A monotone likelihood has levelled off while each step still moves some log hazard ratios by 1.
    separated = not ridge and bool(not top.converged or np.ptp(design @ top.next_step) > 0.5)
    separating = drifting(basis, top.next_step) if separated else ()
    if separated and firth:
        top = maximize(with_secants(likelihood.firth), flat, max_steps=500)
    elif not separated and top.next_step @ top.information @ top.next_step > math.sqrt(tolerance):
        # Otherwise the step that is still to come meets the tolerance, since each step squares the error.
        top = maximize(likelihood, top.parameters + top.next_step, tolerance=math.sqrt(tolerance))
    parameters = top.estimates

    hazards = likelihood.at(parameters)
    information = hazards.information() + (0 if likelihood.penalty is None else likelihood.penalty)
    inverse = unscale @ np.linalg.pinv(information, hermitian=True)
    covariance: Floats = inverse @ unscale.T
    influence: Floats | None = None
    if weights is not None or clusters is not None:
        influence = np.zeros((columns.shape[1], len(time)))
        influence[:, sets.order] = inverse @ hazards.residuals()
        covariance = sandwich(influence, clusters, covariance if weights is None else None)
    centre = np.bincount(sets.order, minlength=len(time)) @ columns / len(sets.order)
    estimates = unscale @ parameters, covariance, hazards.loglik
    return CoxFit(*estimates, separated, separating, len(flat), centre, influence, hazards, unscale)


def log_hazard_ratio(
    time: Floats, event: Bools, score: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> Estimate:
    """Per unit of the score. None where it is infinite. Clusters and weights get Lin and Wei's variance."""
    if not event.any():
        return Estimate(None)
    fit = fit_cox(score[:, None], time, event, weights=weights, clusters=clusters, firth=False)
    return Estimate(None) if fit.separated or not fit.rank else fit.term(0)


def _pilot(likelihood: PartialLikelihood, time: Floats, event: Bools) -> Floats:
    """A start from a part of many rows, unless that part's likelihood is monotone."""
    flat, step = np.zeros(likelihood.design.shape[1]), len(time) // PILOT_ROWS
    if step < 3 or not event[::step].any() or likelihood.penalty is not None:
        return flat
    part = likelihood.design[::step], time[::step], event[::step]
    fit = fit_cox(*part, firth=False, tolerance=ROUGH_TOLERANCE)
    return flat if fit.separated else fit.coefficients
