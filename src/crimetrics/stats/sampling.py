"""How a sample was drawn, and the variance that follows from it.

Estimate with `mass` as each row's weight. `covariance` of the rows' influence values is then the
estimate's covariance; `sandwich` does the same for a likelihood's scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats import estimate
from crimetrics.stats.estimate import Z95, Estimate
from crimetrics.stats.products import cross_products


@dataclass(frozen=True, eq=False)
class Sampling:
    """A sampling design: frequencies, sampling weights, clusters and strata. Build one with `of`."""

    frequencies: Floats
    """How many people each row stands for."""
    weights: Floats | None
    """Each of those people's weight, scaled to a mean of 1. None if all are equal."""
    clusters: Ints | None
    """Each row's primary sampling unit, numbered across strata. None if people were drawn one by one."""
    strata: Ints | None
    units: Floats
    """How many clusters, or else people, were drawn in each stratum. `take` leaves it as it is."""

    @classmethod
    def of(
        cls,
        rows: int,
        *,
        frequencies: Floats | None = None,
        weights: Floats | None = None,
        clusters: Ints | None = None,
        strata: Ints | None = None,
    ) -> "Sampling":
        """Any whole numbers label clusters and strata. One label in two strata is two clusters."""
        people = np.ones(rows) if frequencies is None else np.asarray(frequencies, dtype=float)
        stratum = None if strata is None else _renumbered(strata)
        units = people.sum(keepdims=True) if stratum is None else np.bincount(stratum, people)
        if clusters is not None:
            clusters = _renumbered(clusters)
            if stratum is not None:
                clusters = _renumbered(clusters * len(units) + stratum)
            units = np.bincount(_strata_of(clusters, stratum))
        return cls(people, None, clusters, stratum, units.astype(float)).weighted_by(weights)

    def weighted_by(self, weights: Floats | None) -> "Sampling":
        if weights is None or np.ptp(weights) == 0:
            return replace(self, weights=None)
        relative = weights / weights.max()
        return replace(self, weights=relative * (self.n / (self.frequencies @ relative)))

    def take(self, keep: Bools | Ints) -> "Sampling":
        """Some rows as a subpopulation of the same design, like `subset` in R's survey package."""
        return Sampling(
            self.frequencies[keep],
            None if self.weights is None else self.weights[keep],
            None if self.clusters is None else self.clusters[keep],
            None if self.strata is None else self.strata[keep],
            self.units,
        )

    @cached_property
    def n(self) -> int:
        """People, not rows."""
        return round(self.frequencies.sum())

    @cached_property
    def mass(self) -> Floats:
        """Each row's weight in any total, mean or log-likelihood."""
        return self.frequencies if self.weights is None else self.frequencies * self.weights

    @property
    def is_complex(self) -> bool:
        """With weights, clusters or strata, a likelihood's information, AIC and ratio tests do not hold."""
        return not (self.weights is None and self.clusters is None and self.strata is None)

    @property
    def has_variance(self) -> bool:
        """False if no stratum has two units, so that the sampling error cannot be estimated."""
        return bool(self.units.max() >= 2)

    def covariance(self, influence: Floats, cells: Ints | None = None) -> Floats:
        """The covariance matrix of the totals `mass @ influence`, which should be zero at the estimate.

        `influence` holds one person's unweighted values: a row for each row of the sample, and a column for
        each estimate. Where rows were merged, give a row for each cell, and each row's cell in `cells`.
        A simple sample gets the plain sum of squares; any other the with-replacement estimator of R's
        survey package, with a stratum's only unit measured from the overall mean (its "adjust").
        """
        values = influence.reshape(len(influence), -1)
        if self.clusters is not None and len(self.clusters):
            totals, stratum = self._totals(self.clusters, values, cells), self._cluster_strata
            squares: Floats = (totals * self._inflation[stratum, None]).T @ totals
        else:
            scale = self.mass if self.weights is None else self.mass * self.weights
            if self.is_complex:
                scale = scale * self._inflation[0 if self.strata is None else self.strata]
            scale = scale if cells is None else np.bincount(cells, scale, len(values)).astype(float)
            squares = cross_products(values.T, scale)
        if self.strata is None:
            return squares
        sums = self._totals(self.strata, values, cells)
        others = self.units[: len(sums)] - 1
        within = squares - (sums / np.where(others > 0, others, np.inf)[:, None]).T @ sums
        # Where nothing varies within the strata, only rounding is left of the difference.
        varies = np.diag(within) > 1e-11 * np.diag(squares)
        return within * np.outer(varies, varies)

    def se(self, influence: Floats, cells: Ints | None = None) -> Floats:
        """The standard error for each column of `influence`."""
        return np.sqrt(np.maximum(np.diag(self.covariance(influence, cells)), 0))

    def sandwich(self, inverse_information: Floats, scores: Floats) -> Floats:
        """The covariance of parameters that maximise the log-likelihood weighted by `mass`."""
        return inverse_information @ self.covariance(scores) @ inverse_information.T

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Units less strata, among those that these rows reach; infinite for a simple sample."""
        if not self.is_complex:
            return np.inf
        units = self.n if self.clusters is None else np.count_nonzero(np.bincount(self.clusters))
        return float(
            max(units - (1 if self.strata is None else np.count_nonzero(np.bincount(self.strata))), 1)
        )

    @cached_property
    def critical(self) -> float:
        """Standard errors in half a 95% interval: 1.96, or Student's t for a complex design."""
        if not self.is_complex:
            return Z95
        from scipy.special import stdtrit

        return float(stdtrit(self.degrees_of_freedom, 0.975))

    def wald(self, value: float, se: float) -> Estimate:
        """A symmetric interval on the design's degrees of freedom; none if the standard error is 0."""
        if not 1e-12 * abs(value) < se < np.inf:
            return Estimate(float(value))
        value, se = float(value), float(se)
        return Estimate(value, (value - self.critical * se, value + self.critical * se), se)

    def logit_wald(self, share: float, se: float) -> Estimate:
        """A Wald interval on the logit scale, on the design's degrees of freedom."""
        widened = estimate.logit_wald(share, se * self.critical / Z95)
        return Estimate(widened.estimate, widened.ci, float(se)) if widened.ci else widened

    def p_value(self, value: Estimate, null: float = 0.0) -> float | None:
        """The two-sided test that goes with `wald`."""
        if value.estimate is None or not value.se:
            return None
        z = (value.estimate - null) / value.se
        if not self.is_complex:
            return estimate.two_sided_p(z)
        from scipy.special import stdtr

        return float(2 * stdtr(self.degrees_of_freedom, -abs(z)))

    def p_values(self, coefficients: Mapping[str, Estimate]) -> dict[str, float | None]:
        """The p-value of every term but the intercept."""
        return {term: self.p_value(each) for term, each in [*coefficients.items()][1:]}

    @cached_property
    def _inflation(self) -> Floats:
        return self.units / np.maximum(self.units - 1, 1)

    @cached_property
    def _cluster_strata(self) -> Ints:
        assert self.clusters is not None
        return _strata_of(self.clusters, self.strata)

    def _totals(self, groups: Ints, values: Floats, cells: Ints | None) -> Floats:
        size = int(groups.max(initial=0)) + 1
        if cells is not None and size * len(values) <= 4 * len(cells):
            tally = np.bincount(groups * len(values) + cells, self.mass, size * len(values))
            return tally.reshape(size, -1) @ values
        columns = (column if cells is None else column[cells] for column in values.T)
        return np.column_stack([np.bincount(groups, self.mass * column, size) for column in columns])


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _strata_of(clusters: Ints, strata: Ints | None) -> Ints:
    stratum = np.zeros(clusters.max() + 1, dtype=int)
    if strata is not None:
        stratum[clusters] = strata
    return stratum
