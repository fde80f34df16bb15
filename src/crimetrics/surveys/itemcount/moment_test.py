"""Hausman's test of a likelihood fit against the moment estimators (Blair, Chou and Imai, 2019).

Careless answers and a wrong distribution bias the likelihood far more than they do a mean. The variance of
each difference comes from the two estimators' influence values, so it cannot be negative.
"""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.moments import MomentFit
from crimetrics.surveys.moments.chi_bar import wald_p
from crimetrics.surveys.tally import Tested

SAME = 1e-4
"""Estimates closer than this are one: a model with a parameter for every count gives the difference."""


@dataclass(frozen=True)
class MomentTest:
    prevalence: Tested | None
    """The model's prevalence less the difference in means, for the same people."""
    coefficients: ChiSquared | None
    """The trait's coefficients against those of the two-step logistic regression."""

    @property
    def p(self) -> float | None:
        """Of both tests together, by Bonferroni's rule."""
        found = [test.p for test in (self.prevalence, self.coefficients) if test and test.p is not None]
        return min(1.0, len(found) * min(found)) if found else None


def moment_test(fitted: Fitted, two_step: MomentFit | None) -> MomentTest:
    """`two_step` has influence values for each of the fit's patterns."""
    share = fitted.share(fitted.mean())
    if share.ci is None or fitted.likelihood.extensions.bias_the_means:
        return MomentTest(None, None)
    has_slopes = len(fitted.answers.sensitive.names) > 1 and not {0, 1} & set(share.ci)
    trait, mean = fitted.reported(), fitted.mean()
    influence = fitted.influence(np.vstack([mean.gradient, trait.jacobian]))
    prevalence = _prevalence(fitted, influence[0])
    return MomentTest(
        prevalence, _coefficients(fitted, influence[1:], two_step) if two_step and has_slopes else None
    )


def _prevalence(fitted: Fitted, by_parameters: Floats) -> Tested | None:
    rows, sampling, mean = fitted.likelihood.patterns, fitted.answers.sampling, fitted.mean()
    counts, totals = np.arange(rows.table.shape[1]), rows.table.sum(axis=1)
    averages, signs = rows.table @ counts / totals, np.array([1, -1] if rows.reverse else [-1, 1])
    gap = mean.value - rows.reverse - signs @ averages
    on_difference = (signs / totals)[:, None] * (counts - averages[:, None])
    influence = by_parameters + (fitted.chances() - mean.value) / totals.sum()
    influence -= on_difference.take(rows.arm * len(counts) + rows.count)
    found = sampling.wald(gap, sampling.se(influence, fitted.answers.merged.cells)[0])
    return Tested(found, sampling.p_value(found)) if found.se and max(abs(gap), found.se) > SAME else None


def _coefficients(fitted: Fitted, influence: Floats, two_step: MomentFit) -> ChiSquared | None:
    if two_step.influence is None:
        return None
    trait, sampling = fitted.reported(), fitted.answers.sampling
    gaps: Floats = trait.values - np.array([each.estimate for each in two_step.coefficients.values()])
    influence -= two_step.influence()
    covariance = sampling.covariance(influence.T, fitted.answers.merged.cells)
    spread = np.sqrt(np.diag(covariance))
    if not spread.all() or sampling.degrees_of_freedom < 2 * len(gaps):
        return None
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    if variances[0] < 1e-10:
        return None
    chi2 = float(((gaps / spread) @ axes) ** 2 @ (1 / variances))
    return ChiSquared(chi2, len(gaps), float(wald_p(chi2, len(gaps), sampling.degrees_of_freedom)))
