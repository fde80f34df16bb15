"""Chi-squared tests of whether several groups differ at all, to be made before any pair is compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.estimate import Z95, Estimate
from crimetrics.stats.logistic import logit


@dataclass(frozen=True)
class ChiSquared:
    chi2: float
    df: int
    p: float


def equal_aucs(areas: Sequence[Estimate]) -> ChiSquared | None:
    """Cochran's Q on the logit scale, over the groups that have a standard error."""
    usable = [(each.estimate, each.se) for each in areas if each.se]
    if len(usable) < 2:
        return None
    area, se = np.array(usable).T
    logits, precision = logit(area), np.square(area * (1 - area) / se)
    return chi_squared(precision @ np.square(logits - np.average(logits, weights=precision)), len(usable) - 1)


def equal_proportions(proportions: Sequence[Estimate]) -> ChiSquared | None:
    """Pearson's test, at the effective sample sizes that the proportions' Wilson intervals imply."""
    usable = [(each.estimate, *each.ci) for each in proportions if each.ci]
    if len(usable) < 2:
        return None
    share, low, high = (np.array(column, dtype=float) for column in zip(*usable, strict=True))
    end = np.where(share > 0.5, low, high)
    sizes = Z95**2 * end * (1 - end) / np.square(share - end)
    pooled = np.average(share, weights=sizes)
    if not 0 < pooled < 1:
        return None
    return chi_squared(sizes @ np.square(share - pooled) / (pooled * (1 - pooled)), len(usable) - 1)


def no_group_effect(
    design: Floats, risk: Floats, event: Bools, group: Ints, clusters: Ints | None, weights: Floats | None
) -> ChiSquared | None:
    """Rao's score test for adding the groups to a logistic regression, given its design and fitted risks.

    It is robust where there are clusters or weights. Unlike Wald's, it holds for a group without events.
    """
    masses = 1.0 if weights is None else weights
    residuals, groups = masses * (event - risk), int(group.max()) + 1
    spread = _weighted_products(design, group, masses * risk * (1 - risk))
    scale = np.sqrt(np.diag(spread)[:groups]).clip(1e-150)
    # The groups' totals of residuals, less the part that the fitted terms absorb.
    absorbed = np.linalg.solve(spread[groups:, groups:], spread[groups:, :groups]).T
    efficient = np.hstack([np.eye(groups), -absorbed]) / scale[:, None]
    if clusters is not None:
        spread = _cluster_products(design, group, residuals, clusters)
    elif weights is not None:
        spread = _weighted_products(design, group, np.square(residuals))
    sizes, axes = np.linalg.eigh(efficient @ spread @ efficient.T)
    free = sizes > 1e-8 * max(sizes[-1], 1)
    along = (np.bincount(group, residuals) / scale) @ axes[:, free]
    return chi_squared(np.sum(along**2 / sizes[free]), int(free.sum())) if free.any() else None


def _weighted_products(design: Floats, group: Ints, weights: Floats) -> Floats:
    """The weighted cross-products of an indicator for each group, and then the design's columns."""
    weighted = design.T * weights
    across = np.array([np.bincount(group, column) for column in weighted])
    return np.block([[np.diag(np.bincount(group, weights)), across.T], [across, weighted @ design]])


def _cluster_products(design: Floats, group: Ints, residuals: Floats, clusters: Ints) -> Floats:
    """The cross-products of the clusters' totals of the same terms, each times its row's residual."""
    from scipy import sparse

    in_groups = sparse.csr_array((residuals, (clusters, group)))
    totals = np.array([np.bincount(clusters, residuals * column) for column in design.T])
    across = totals @ in_groups
    return np.block([[(in_groups.T @ in_groups).toarray(), across.T], [across, totals @ totals.T]])


def chi_squared(chi2: float | np.floating, df: int) -> ChiSquared:
    # SciPy is slow to load, and few studies need it.
    from scipy.special import chdtrc

    return ChiSquared(float(chi2), df, float(chdtrc(df, chi2)))
