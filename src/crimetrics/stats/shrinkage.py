"""Corrections to a score that are shrunk towards none, as far as the data ask."""

from dataclasses import replace

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.stats.logistic import Likelihood, standard_deviations
from crimetrics.stats.newton import maximize
from crimetrics.stats.recalibration import recalibrate

PRIOR_VARIANCES = np.append(0, np.geomspace(1e-6, 1, 61))
"""Of a correction, in log odds per standard deviation of its term."""
LEAST_SLOPE = 0.05
"""In log odds per standard deviation of the score. A correction is measured in the score's units."""


def shrunk_corrections(score: Floats, terms: Floats, event: Bools, weights: Floats | None = None) -> Floats:
    """The coefficients c that make `score + terms @ c` predict better.

    They come from a logistic regression on the score and the terms, with a ridge penalty on the terms
    alone. The penalty maximises the marginal likelihood, in its normal approximation at no correction.
    """
    if weights is not None:
        known = weights > 0
        score, terms, event, weights = score[known], terms[known], event[known], weights[known]
    # Column by column in memory, which is the fast way round for every step below.
    design = np.ones((len(score), 2 + terms.shape[1]), order="F")
    design[:, 1], design[:, 2:] = score, terms
    scales = standard_deviations(design[:, 1:])
    design[:, 1:] -= design[:, 1:].mean(axis=0)
    design[:, 1:] /= scales
    plain = recalibrate(design[:, 1], event, weights, tolerance=1e-6)
    start = np.append([plain.intercept, plain.slope], np.zeros(terms.shape[1]))
    # Scaled so, weighted rows carry about as much information as they would unweighted.
    masses = None if weights is None else weights * weights.sum() / (weights @ weights)
    likelihood = Likelihood(design, event, weights=masses)
    variance = _prior_variance(*likelihood(start)[1:])
    if not variance or np.isinf(scales[0]):
        return np.zeros(terms.shape[1])
    penalty = np.diag(np.append([0, 0], np.full(terms.shape[1], 1 / variance)))
    fitted = maximize(replace(likelihood, penalty=penalty), start, tolerance=1e-4).parameters
    return fitted[2:] / scales[1:] * scales[0] / max(fitted[1], LEAST_SLOPE)


def _prior_variance(gradient: Floats, information: Floats) -> float:
    """The first two parameters are free."""
    absorbed = information[2:, :2] @ np.linalg.pinv(information[:2, :2], hermitian=True)
    sizes, axes = np.linalg.eigh(information[2:, 2:] - absorbed @ information[:2, 2:])
    pulls = (gradient[2:] - absorbed @ gradient[:2]) @ axes
    variances = PRIOR_VARIANCES[:, None]
    growth = 1 + variances * sizes.clip(0)
    return float(PRIOR_VARIANCES[(variances * pulls**2 / growth - np.log(growth)).sum(axis=1).argmax()])
