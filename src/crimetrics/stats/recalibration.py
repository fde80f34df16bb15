"""Logistic recalibration (Platt scaling): turning any score into a risk."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.folds import each_fold
from crimetrics.stats.logistic import Likelihood, expit, maximum_likelihood

LEAST_SPREAD = 0.01
"""The least standard deviation of the logits of a recalibration that may not reverse the score."""


@dataclass(frozen=True)
class Recalibration:
    """The risk's logit is `intercept` plus `slope` times the score. The defaults leave a logit as it is."""

    intercept: float = 0.0
    slope: float = 1.0

    def risks(self, scores: Floats) -> Floats:
        return expit(self.intercept + self.slope * scores)


def recalibrate(
    scores: Floats,
    event: Bools,
    weights: Floats | None = None,
    *,
    slope: float | None = None,
    rising: bool = False,
    near: Recalibration | None = None,
    tolerance: float = 1e-12,
) -> Recalibration:
    """Logistic regression of the outcome on the scores.

    Given a `slope`, only the intercept is fitted. If `rising`, the scores' order may be flattened but never
    reversed. A similar fit, `near`, saves steps.
    """
    if weights is not None:
        known = np.flatnonzero(weights)
        scores, event, weights = scores[known], event[known], weights[known] / weights[known].mean()
    if slope is not None:
        likelihood = Likelihood(np.ones((len(scores), 1)), event, slope * scores, weights=weights)
        start = None if near is None else np.array([near.intercept])
        top, _ = maximum_likelihood(likelihood, start, tolerance)
        return Recalibration(float(top.estimates[0]), slope)
    # Thousands of these are fitted in tuning, so they skip the general whitening and the covariance.
    design, centre = np.ones((2, len(scores))), float(scores.mean())
    centred = np.subtract(scores, centre, out=design[1])
    spread = math.sqrt(centred @ centred / len(scores))
    if spread <= 1e-9 * abs(centre):
        return recalibrate(scores, event, weights, slope=0.0)
    centred /= spread
    start = None if near is None else np.array([near.intercept + near.slope * centre, near.slope * spread])
    top, _ = maximum_likelihood(Likelihood(design.T, event, weights=weights), start, tolerance)
    level, rise = top.estimates.tolist()
    if rising and rise < LEAST_SPREAD:
        level, rise = recalibrate(scores, event, weights, slope=0.0).intercept, LEAST_SPREAD
    return Recalibration(level - rise / spread * centre, rise / spread)


def cross_validated_risks(
    scores: Floats, event: Bools, folds: Ints, weights: Floats | None = None, **options: Any
) -> Floats:
    """Each fold's risks by a recalibration on the other folds. `options` are those of `recalibrate`."""
    risks = np.empty(len(scores))
    for held in each_fold(folds):
        rows = np.flatnonzero(~held)
        fitted = recalibrate(scores[rows], event[rows], None if weights is None else weights[rows], **options)
        risks[held] = fitted.risks(scores[held])
    return risks
