"""Means of a few whole-number answers, and sums of such means, with design-based standard errors."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.products import cross_products
from crimetrics.stats.sampling import Sampling

ROUNDING = 1e-12
"""On the scale of a count, a standard error below this is rounding alone."""


@dataclass(frozen=True)
class Linearised:
    """An estimate with the influence on it of one person in each cell of a `Tally`."""

    value: float
    influence: Floats

    def __add__(self, other: "Linearised") -> "Linearised":
        return Linearised(self.value + other.value, self.influence + other.influence)

    def __sub__(self, other: "Linearised") -> "Linearised":
        return self + other * -1

    def __mul__(self, factor: float) -> "Linearised":
        return Linearised(self.value * factor, self.influence * factor)


@dataclass(frozen=True)
class Tested:
    """An estimate with the two-sided p-value of the value that it should have."""

    value: Estimate
    p: float | None

    @property
    def is_significant(self) -> bool:
        """At the 5% level."""
        return self.p is not None and self.p < 0.05


UNTESTED = Tested(Estimate(None), None)


class Tally:
    """The sample, cross-tabulated. All further work is on the cells, whatever the number of rows."""

    def __init__(self, sampling: Sampling, *answers: Floats | Ints | Bools) -> None:
        whole = [answer.astype(np.intp, copy=False) for answer in answers]
        shape = [int(answer.max()) + 1 for answer in whole]
        self.sampling = sampling
        self.cells = np.asarray(np.ravel_multi_index(whole, shape))
        self.answers = np.indices(shape).reshape(len(shape), -1)
        """Each answer's value in each cell."""
        self.people = np.bincount(self.cells, sampling.frequencies, math.prod(shape))
        is_weighted = sampling.weights is not None
        self.mass = np.bincount(self.cells, sampling.mass, math.prod(shape)) if is_weighted else self.people

    def size(self, among: Bools) -> int:
        return int(self.people[among].sum())

    def mean(
        self, values: Floats | Ints | Bools, among: Bools | None = None, *, bessel: bool = True
    ) -> Linearised:
        """The mean over some cells. `bessel` divides a simple sample's variance by n - 1, not n."""
        among = np.ones(len(values), dtype=bool) if among is None else among
        total, people = self.mass @ among, self.size(among)
        if not people:
            return Linearised(math.nan, np.full(len(values), np.nan))
        # Measured from one of the answers, the mean of equal answers is exact whatever their weights.
        origin = float(values[np.argmax(self.mass * among)])
        mean = origin + float((self.mass * among) @ (values - origin) / total)
        influence = among * (values - mean) / total
        if people == 1 or self._is_one_cluster(among):
            return Linearised(mean, influence * np.nan)
        if bessel and not self.sampling.is_complex:
            influence = influence * math.sqrt(people / (people - 1))
        return Linearised(mean, influence)

    def difference(self, values: Ints, treated: Bools, among: Bools | bool = True) -> Linearised:
        """The treated cells' mean less the others'."""
        return self.mean(values, among & treated) - self.mean(values, among & ~treated)

    def covariance(self, *estimates: Linearised) -> Floats:
        influence = np.array([each.influence for each in estimates])
        if self.sampling.is_complex:
            found = self.sampling.covariance(influence.T, self.cells)
        else:
            found = cross_products(influence, self.people.astype(float))
        varies = np.diag(found) > ROUNDING**2
        return found * np.outer(varies, varies)

    def estimate(self, found: Linearised) -> Estimate:
        if math.isnan(found.value):
            return Estimate(None)
        return self.sampling.wald(found.value, math.sqrt(self.covariance(found).item()))

    def test(self, found: Linearised, null: float = 0.0) -> Tested:
        value = self.estimate(found)
        return Tested(value, self.sampling.p_value(value, null))

    def _is_one_cluster(self, among: Bools) -> bool:
        """A mean within one cluster would seem to have no sampling error at all."""
        if self._cluster_range is None:
            return False
        lowest, highest = self._cluster_range
        return bool(lowest[among].min() == highest[among].max())

    @cached_property
    def _cluster_range(self) -> tuple[Ints, Ints] | None:
        if (clusters := self.sampling.clusters) is None:
            return None
        lowest, highest = np.full(len(self.mass), clusters.max()), np.zeros(len(self.mass), dtype=int)
        np.minimum.at(lowest, self.cells, clusters)
        np.maximum.at(highest, self.cells, clusters)
        return lowest, highest
