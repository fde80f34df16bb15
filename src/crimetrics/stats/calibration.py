"""Whether stated risks match how often the event happened."""

import math
from dataclasses import replace

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.censoring import Censoring
from crimetrics.stats.clusters import Rate, rate, variance_from
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import has_logit, logit, regular_fit
from crimetrics.stats.smoothing import Curve, SmoothRisk, inner_grid, smooth_risk


def observed_against(
    risk: Floats,
    event: Bools,
    clusters: Ints | None = None,
    censoring: Censoring | None = None,
    sampling_weights: Floats | None = None,
) -> Rate:
    """The event rate, with the effective n that the variance of E/O itself implies, up to the real one.

    That of O alone is too small, as it counts the variation that the risks explain.
    """
    weights = sampling_weights if censoring is None else censoring.weights
    observed = rate(event, clusters, weights)
    if (clusters is None and weights is None) or not (0 < observed.share < 1 and risk.any()):
        return observed
    masses = np.ones(len(event)) if sampling_weights is None else sampling_weights
    stated, seen = risk / np.average(risk, weights=masses) - 1, event / observed.share - 1
    influence = masses * stated - (masses * seen if censoring is None else censoring.influence(seen))
    influence /= masses.sum()
    by_row = variance_from(influence)
    if by_row < 1e-24:
        return observed
    size = len(event) if weights is None else min(len(event), (1 / observed.share - 1) / by_row)
    return Rate(observed.share, size * by_row / variance_from(influence, clusters))


def expected_over_observed(mean_risk: float, observed: Rate, *, poisson: bool = False) -> Estimate:
    """E/O with its interval on the log scale. The Poisson form drops the factor 1 − O/n."""
    if not observed.share > 0:
        return Estimate(None)
    ratio = mean_risk / observed.share
    se = math.sqrt((1 if poisson else 1 - observed.share) / (observed.share * observed.size))
    if not (ratio and se):
        return Estimate(ratio)
    # The published formula has 1.96, not the exact quantile.
    return Estimate(ratio, (ratio * math.exp(-1.96 * se), ratio * math.exp(1.96 * se)))


def intercept_and_slope(
    event: Bools, risk: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> tuple[Estimate, Estimate]:
    """The intercept with the slope fixed at 1, and the slope. Risks of 0 or 1 are left out."""
    event, logits, clusters, weights = _on_logits(event, risk, clusters, weights)
    shifted = regular_fit(np.empty((len(event), 0)), event, logits, weights=weights, clusters=clusters)
    scaled = regular_fit(logits[:, None], event, weights=weights, clusters=clusters)
    return shifted.term(0) if shifted else Estimate(None), scaled.term(1) if scaled else Estimate(None)


def calibration_curve(
    event: Bools, risk: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> Curve | None:
    """The observed rate against the stated risk, on a round grid. None where it cannot be estimated."""
    return against_risk(smooth_risk(*_on_logits(event, risk, clusters, weights)), risk)


def against_risk(on_logits: SmoothRisk | None, risk: Floats) -> Curve | None:
    """The calibration curve from a smooth fit to the logits of these risks."""
    grid = inner_grid(risk)
    grid = grid[has_logit(grid)]
    curve = on_logits.curve(logit(grid)) if on_logits else None
    return curve and replace(curve, x=grid)


def _on_logits(
    event: Bools, risk: Floats, clusters: Ints | None, weights: Floats | None
) -> tuple[Bools, Floats, Ints | None, Floats | None]:
    rows = has_logit(risk)
    clusters, weights = (
        None if clusters is None else clusters[rows],
        None if weights is None else weights[rows],
    )
    return event[rows], logit(risk[rows]), clusters, weights
