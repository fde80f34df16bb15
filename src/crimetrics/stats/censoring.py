"""Weights that make up for the people who left follow-up before a horizon (Robins and Finkelstein, 2000)."""

import math

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.clusters import Rate, rate, variance_from
from crimetrics.stats.survival import divided

LOWEST_CHANCE = 0.02
"""Of staying in follow-up. Anyone less likely to stay is weighted as if this were their chance."""


class Censoring:
    """A row's censoring weight is one over its chance of a known outcome at the horizon, or 0 if it left.

    Without an `index`, that chance is Kaplan and Meier's. With one, hazards of leaving are in proportion to
    its exponential; it should have few distinct values. Whenever people leave, those who remain are scaled
    to the weight that all had before. So nobody is lost, even if no one like them was followed to the
    horizon. All weights are 0 if follow-up ends before it. `ended` marks an event of any cause.
    """

    def __init__(
        self,
        time: Floats,
        ended: Bools,
        horizon: float,
        index: Floats | None = None,
        sampling_weights: Floats | None = None,
    ) -> None:
        self._masses = np.ones(len(time)) if sampling_weights is None else sampling_weights
        self._left = ~ended & (time < horizon)
        departures = np.unique(time[self._left])
        # How many times of departure each row outlasted. An event comes before a departure at its time.
        self._outlasted = np.searchsorted(departures, time)
        levels, level = np.unique(np.zeros(len(time)) if index is None else index, return_inverse=True)
        shape = len(levels), len(departures) + 1
        cell = level * shape[1] + self._outlasted
        self._cell_by_leaving = cell + self._left * math.prod(shape)

        def totals(masses: Floats) -> Floats:
            return np.bincount(cell, masses, math.prod(shape)).astype(float, copy=False).reshape(shape)

        staying = np.cumsum(totals(self._masses)[:, :0:-1], axis=1)[:, ::-1]
        leaving = totals(self._masses * self._left)[:, :-1]
        self._standing = _standing(np.exp(levels - levels[-1]), staying, leaving)
        self._remaining = (staying * self._standing[:, 1:]).sum(axis=0)
        self.weights = self._standing.take(cell) * ~self._left * self._masses
        """The censoring weights times the sampling weights."""

    def influence(self, values: Floats) -> Floats:
        """Each row's influence on the weighted sum of the values (Robins and Rotnitzky, 1992).

        One who leaves hands their weight to those who remain, and so counts as the mean of those. The
        index is taken as known, which errs towards a larger variance.
        """
        weighted, standing = self.weights * values, self._standing
        later = np.cumsum(np.bincount(self._outlasted, weighted, standing.shape[1])[:0:-1])[::-1]
        mean_later = divided(later, self._remaining)
        # By cell, what a person hands on less what they have received: if they stay, and if they leave.
        balance = np.zeros((2, *standing.shape))
        np.cumsum(np.diff(standing) * -mean_later, axis=1, out=balance[0, :, 1:])
        np.add(balance[0], standing * np.append(mean_later, 0), out=balance[1])
        influence = balance.take(self._cell_by_leaving)
        influence *= self._masses
        return np.add(influence, weighted, out=influence)

    def rate(self, hit: Bools, among: Bools, clusters: Ints | None = None) -> Rate:
        hits, misses = float(self.weights @ (among & hit)), float(self.weights @ (among & ~hit))
        if not (hits and misses):
            return rate(hit[among], None if clusters is None else clusters[among], self.weights[among])
        share = hits / (hits + misses)
        return Rate(share, hits * misses / variance_from(self.influence(among * (hit - share)), clusters))


def _standing(relative: Floats, staying: Floats, leaving: Floats) -> Floats:
    """How many people one stands for: a line for each level, at the start and after each departure."""
    standing = np.ones((len(relative), staying.shape[1] + 1))
    if not staying[:, -1:].any():
        return 0 * standing if leaving.size else standing
    gone = relative @ leaving
    # Efron's step for tied departures, which with one level gives Kaplan and Meier's factor.
    steps = np.log1p(gone / (relative @ staying)) * leaving.sum(axis=0) / gone
    standing[:, 1:] = np.exp(np.minimum(np.outer(relative, np.cumsum(steps)), -math.log(LOWEST_CHANCE)))
    before = ((staying + leaving) * standing[:, :-1]).sum(axis=0)
    standing[:, 1:] *= np.cumprod(before / (staying * standing[:, 1:]).sum(axis=0))
    return standing
