"""The prevalence that the answers imply, with a profile-likelihood interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats
from crimetrics.stats.estimate import Estimate, two_sided_p
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.randomized.device import Chances
from crimetrics.surveys.tally import Linearised, Tally

_TINY = 1e-12


@dataclass(frozen=True)
class Overall:
    value: Estimate
    """The prevalence, limited to [0, 1]."""
    yes_share: float
    expected: tuple[float, float]
    """The share of yes if nobody had the trait, and if everyone had."""
    loglik: float
    misfit_p: float
    """A p-value that is small if the design cannot give so few yes answers, or so many, at any prevalence."""

    @property
    def contradicts_design(self) -> bool:
        return self.misfit_p < 0.05


class _Likelihood:
    """The answers, tallied by their chances. Each answer's chance is linear in the prevalence."""

    def __init__(self, yes: Bools, chances: Chances, sampling: Sampling) -> None:
        kind, pairs = pd.factorize(chances.yes_without + 1j * chances.yes_with)
        self.tally = Tally(sampling, yes, kind)
        self.said, kinds = self.tally.answers
        self.chances = Chances(pairs.real[kinds], pairs.imag[kinds])
        seen = self.tally.mass > 0
        self._mass = self.tally.mass[seen]
        self._start = np.where(self.said, self.chances.yes_without, 1 - self.chances.yes_without)[seen]
        self._slope = ((2 * self.said - 1) * self.chances.slope)[seen]

    def __call__(self, prevalence: float) -> float:
        with np.errstate(divide="ignore"):
            return float(self._mass @ np.log(np.maximum(self._start + self._slope * prevalence, 0)))

    def peak(self) -> float:
        """The maximum, which may lie outside [0, 1] as far as all chances stay within it."""
        slope, start = self.chances.slope, self.chances.yes_without
        telling = np.abs(slope) > _TINY
        if not telling.any():
            return 0.5
        ends = np.sort([(edge - start[telling]) / slope[telling] for edge in (0, 1)], axis=0)

        def rises(prevalence: float) -> bool:
            chance = np.maximum(self._start + self._slope * prevalence, 1e-100)
            return bool(self._mass @ (self._slope / chance) > 0)

        return _last_where(rises, ends[0].max(), ends[1].min())

    def pseudo_values(self, prevalence: float) -> Floats:
        """For each cell, a value whose mean is one scoring step from `prevalence`, without its limits."""
        slope = self.chances.slope
        share = self.chances.yes_without + slope * prevalence
        weight = slope / np.maximum(share * (1 - share), _TINY)
        information = np.average(weight * slope, weights=self.tally.mass)
        return prevalence + weight * (self.said - share) / max(float(information), 1e-100)


def estimate_prevalence(yes: Bools, chances: Chances, sampling: Sampling) -> tuple[Overall, Linearised]:
    """The maximum likelihood estimate; and the same without its limits, with each row's influence on it."""
    loglik = _Likelihood(yes, chances, sampling)
    tally, peak = loglik.tally, loglik.peak()
    # Rounding lets a share that is exactly at the design's limit give exactly 0 or 1.
    best = min(max(0.0, round(peak, 13)), 1.0)
    unlimited = tally.mean(loglik.pseudo_values(best), bessel=False)
    variance = tally.covariance(unlimited).item() if 0 < yes.sum() < len(yes) else 0.0
    if variance > 0:
        # The likelihood of a complex sample counts for as much as its design effect leaves.
        worth = float(tally.mass @ unlimited.influence**2) / variance
    else:
        worth = _size_without_variance(sampling) / sampling.mass.sum()
    top = loglik(best)

    def is_plausible(prevalence: float) -> bool:
        return 2 * worth * (top - loglik(prevalence)) <= sampling.critical**2

    low, high = (end if is_plausible(end) else _last_where(is_plausible, best, end) for end in (0.0, 1.0))
    share, none, everyone = (
        float(np.average(values, weights=tally.mass))
        for values in (loglik.said, loglik.chances.yes_without, loglik.chances.yes_with)
    )
    misfit = math.sqrt(max(2 * worth * (loglik(peak) - top), 0)) if best in (0, 1) else 0.0
    value = Estimate(best, (low, high), math.sqrt(variance) if variance > 0 else None)
    overall = Overall(value, share, (none, everyone), top, two_sided_p(misfit))
    return overall, Linearised(unlimited.value, unlimited.influence[tally.cells])


def _last_where(holds: Callable[[float], bool], inner: float, outer: float) -> float:
    """By bisection, how far from `inner` towards `outer` a condition holds."""
    for _ in range(56):
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if holds(middle) else (inner, middle)
    return float(inner)


def _size_without_variance(sampling: Sampling) -> float:
    """Answers that never vary hide the design effect, so assume the worst: a cluster is one answer."""
    if sampling.clusters is not None:
        squares = np.square(np.bincount(sampling.clusters, sampling.mass)).sum()
    else:
        squares = sampling.n if sampling.weights is None else sampling.mass @ sampling.weights
    return float(sampling.mass.sum() ** 2 / squares)
