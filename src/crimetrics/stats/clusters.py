"""Variances that allow for several rows per person, and for rows that carry weights."""

import math
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.estimate import Estimate, wilson


@dataclass(frozen=True)
class Rate:
    """A share, and the number of independent people who would measure it as precisely."""

    share: float
    size: float

    @property
    def estimate(self) -> Estimate:
        return wilson(self.share * self.size, self.size)


UNKNOWN_RATE = Rate(math.nan, 0.0)


def variance_from(influence: Floats, clusters: Ints | None = None) -> float:
    """The variance of an estimate, given each row's influence on it. Clusters never shrink it."""
    by_row = float(influence @ influence)
    if clusters is None:
        return by_row
    by_cluster = np.bincount(clusters, influence)
    return max(by_row, float(by_cluster @ by_cluster))


def sandwich(influence: Floats, clusters: Ints | None, by_row: Floats | None) -> Floats:
    """The covariance, from each row's influence on each coefficient. Clusters never narrow an interval."""
    by_row = influence @ influence.T if by_row is None else by_row
    if clusters is None:
        return by_row
    totals = np.array([np.bincount(clusters, each) for each in influence])
    by_cluster = totals @ totals.T
    shortfall = np.maximum(1, np.sqrt(np.diag(by_row) / np.maximum(np.diag(by_cluster), 1e-300)))
    return by_cluster * np.outer(shortfall, shortfall)


def weighted_mean(
    values: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> tuple[float, float]:
    """The mean and its standard error."""
    shares = 1 / len(values) if weights is None else weights / weights.sum()
    mean = float((values * shares).sum())
    return mean, math.sqrt(variance_from((values - mean) * shares, clusters))


@dataclass(frozen=True)
class Count:
    """The weight of some rows, with what a variance needs to know of it."""

    total: float
    squares: float
    by_cluster: Floats | None


def count(masses: Floats, clusters: Ints | None, everyone: int) -> Count:
    by_cluster = (
        None if clusters is None else np.bincount(clusters, masses, everyone).astype(float, copy=False)
    )
    return Count(float(masses.sum()), float(masses @ masses), by_cluster)


def rate_of(yes: Count, no: Count) -> Rate:
    total = yes.total + no.total
    if not total:
        return UNKNOWN_RATE
    share = yes.total / total
    # At 0 or 1 there is no variation to learn from, and a person's rows count as copies.
    up, down = (1 - share, share) if 0 < share < 1 else (1.0, 1.0)
    spread = up**2 * yes.squares + down**2 * no.squares
    if yes.by_cluster is not None and no.by_cluster is not None:
        influence = up * yes.by_cluster - down * no.by_cluster
        spread = max(spread, float(influence @ influence))
    return Rate(share, up * down * total**2 / spread)


def rate(hit: Bools, clusters: Ints | None = None, weights: Floats | None = None) -> Rate:
    if clusters is None and weights is None:
        return Rate(np.count_nonzero(hit) / len(hit), float(len(hit))) if len(hit) else UNKNOWN_RATE
    masses = np.ones(len(hit)) if weights is None else weights
    everyone = 0 if clusters is None else int(clusters.max(initial=0)) + 1
    yes, no = (
        count(masses[rows], None if clusters is None else clusters[rows], everyone) for rows in (hit, ~hit)
    )
    return rate_of(yes, no)
