"""Whether hazard ratios change over time: Grambsch and Therneau's (1994) score test."""

from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.stats.cox import CoxFit
from crimetrics.stats.homogeneity import chi_squared


def proportionality_p_values(
    fit: CoxFit, terms: Sequence[Sequence[int]], *, robust: bool = False, clusters: Ints | None = None
) -> list[float | None]:
    """For each set of columns, the test of adding their products with time, on the Kaplan–Meier scale.

    Weights and clusters need `robust`. None where the events have too few distinct times to tell.
    """
    hazards, sets = fit.hazards, fit.hazards.sets
    drop = sets.slot_masses / sets.totals(sets.masses)
    # The slots of a tied time multiply to Kaplan and Meier's factor; each takes the risk just before it.
    survival = np.append(1, np.cumprod(1 - drop[::-1]))
    scale = 1 - survival[np.searchsorted(sets.times[::-1], sets.times)]
    crossed, squared = hazards.information(scale), hazards.information(scale**2)
    explained = crossed @ np.linalg.pinv(hazards.information(), hermitian=True)
    score = hazards.gradient(scale) - explained @ hazards.gradient()
    variance = squared - explained @ crossed
    if robust:
        parts = hazards.residuals(scale) - explained @ hazards.residuals()
        if clusters is not None:
            parts = np.array([np.bincount(clusters[sets.order], each) for each in parts])
        variance = parts @ parts.T
    to_given = np.linalg.pinv(fit.unscale).T
    return [_p_value(to_given[list(columns)], score, variance, squared) for columns in terms]


def _p_value(contrasts: Floats, score: Floats, variance: Floats, unadjusted: Floats) -> float | None:
    axes = np.linalg.qr(contrasts.T)[0].T
    variances, turn = np.linalg.eigh(axes @ variance @ axes.T)
    if variances[0] <= 1e-9 * np.trace(unadjusted):
        return None
    return chi_squared(np.square(axes @ score @ turn) @ (1 / variances), len(axes)).p
