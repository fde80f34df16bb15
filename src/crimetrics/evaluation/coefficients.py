"""A logistic or Cox regression of a cohort's outcome, and its coefficients with the right intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.stats.contrasts import exponentiated
from crimetrics.stats.cox import CoxFit, fit_cox
from crimetrics.stats.estimate import Estimate, two_sided_p
from crimetrics.stats.logistic import Likelihood, LogisticFit, fit_logistic
from crimetrics.stats.partial_likelihood import PartialLikelihood
from crimetrics.stats.profile import Profile
from crimetrics.stats.wald import Wald

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Coefficient:
    term: str
    wording: str
    """Such as "sex: male against female"."""
    log_ratio: Estimate
    p: float | None

    @property
    def ratio(self) -> Estimate:
        """The odds ratio or hazard ratio."""
        return exponentiated(self.log_ratio)

    def numbers(self) -> dict[str, Any]:
        own = {"estimate": self.log_ratio.estimate, "se": self.log_ratio.se}
        return own | {"ratio": self.ratio.estimate, "ratio_ci": self.ratio.ci, "p": self.p}


def is_robust(cohort: Cohort) -> bool:
    """Whether the rows are not a simple sample, so that a likelihood's own tests and errors do not hold."""
    weights = cohort.sampling_weights
    return cohort.clusters is not None or (weights is not None and bool(np.ptp(weights)))


def degrees_of_freedom(cohort: Cohort) -> float:
    return cohort.n_people - 1.0 if is_robust(cohort) else math.inf


@dataclass(frozen=True, eq=False)
class Regression:
    """Cox's if the cohort has times, and otherwise logistic. The parameters start with any intercept."""

    cohort: Cohort
    columns: Floats
    fit: LogisticFit | CoxFit

    @classmethod
    def of(cls, cohort: Cohort, columns: Floats) -> "Regression":
        """No column may be constant, or follow from the others."""
        design: dict[str, Any] = {}
        if is_robust(cohort):
            design = {"weights": cohort.sampling_weights, "clusters": cohort.clusters}
        if cohort.time is None:
            return cls(cohort, columns, fit_logistic(columns, cohort.ever, **design))
        return cls(cohort, columns, fit_cox(columns, cohort.time, cohort.ever, **design))

    @property
    def first(self) -> int:
        """The first column's place among the parameters."""
        return int(isinstance(self.fit, LogisticFit))

    @property
    def estimates(self) -> Floats:
        fit = self.fit
        return (
            np.append(fit.intercept, fit.coefficients) if isinstance(fit, LogisticFit) else fit.coefficients
        )

    @cached_property
    def covariance(self) -> Floats:
        """With people or weights, the design-based one of R's survey package."""
        if (influence := self.fit.influence) is None:
            return self.fit.covariance
        if (clusters := self.cohort.clusters) is not None:
            influence = np.array([np.bincount(clusters, each) for each in influence])
        influence = influence - influence.mean(axis=1, keepdims=True)
        robust = influence @ influence.T * influence.shape[1] / (influence.shape[1] - 1)
        if not self.fit.separated:
            return robust
        # Separated rows leave next to no residuals, so in no direction may this fall below the model's own.
        root = self._to_given @ np.linalg.inv(np.linalg.cholesky(self._information)).T
        effects, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, robust).T))
        return root @ (axes * np.maximum(effects, 1) @ axes.T) @ root.T

    @property
    def null_loglik(self) -> float:
        """With no columns."""
        if isinstance(self.fit, CoxFit):
            sets = self.fit.hazards.sets
            return -float(sets.slot_masses @ np.log(sets.totals(sets.masses)))
        share = self.cohort.mean(self.cohort.ever)
        return len(self.cohort) * (share * math.log(share) + (1 - share) * math.log1p(-share))

    @property
    def r2(self) -> float:
        """Nagelkerke's."""
        null, rows = self.null_loglik, len(self.cohort)
        return math.expm1(2 * (null - self.fit.loglik) / rows) / math.expm1(2 * null / rows) if null else 0.0

    def penalised_chi2(self, parameters: Sequence[int]) -> float:
        """Under Firth's penalty, the likelihood ratio for leaving these out (Heinze and Schemper, 2002)."""
        return self._profile.chi2(parameters)

    def profiled(self, parameter: int) -> tuple[Estimate, float]:
        """Under Firth's penalty, an estimate with its profile interval and likelihood ratio p-value."""
        unit, se = self._to_given[parameter, parameter], math.sqrt(self.covariance[parameter, parameter])
        ends = self._profile.interval(parameter, se / unit)
        ci = ends and (float(ends[0] * unit), float(ends[1] * unit))
        p = two_sided_p(math.sqrt(self.penalised_chi2([parameter])))
        return Estimate(float(self.estimates[parameter]), ci, se), p

    @cached_property
    def _to_given(self) -> Floats:
        """From the parameters of standardised columns to those of the given ones."""
        scales = 1 / self.columns.std(axis=0)
        matrix = np.diag(np.append(np.ones(self.first), scales))
        matrix[: self.first, self.first :] = -self.columns.mean(axis=0) * scales
        return matrix

    @cached_property
    def _likelihood(self) -> Likelihood | PartialLikelihood:
        standardised = (self.columns - self.columns.mean(axis=0)) / self.columns.std(axis=0)
        if isinstance(self.fit, CoxFit):
            sets = self.fit.hazards.sets
            return PartialLikelihood(sets, np.asfortranarray(standardised[sets.order]))
        weights, design = self.cohort.sampling_weights, np.insert(standardised, 0, 1, axis=1)
        return Likelihood(
            design, self.cohort.ever, weights=None if weights is None else weights / weights.mean()
        )

    @cached_property
    def _profile(self) -> Profile:
        return Profile(self._likelihood.firth, np.linalg.solve(self._to_given, self.estimates))

    @property
    def _information(self) -> Floats:
        return self._likelihood(self._profile.estimates)[2]


def coefficients(
    terms: Sequence[tuple[str, str]], wald: Wald, regression: Regression
) -> tuple[Coefficient, ...]:
    """`terms` has each column's name and wording. Of fits to imputed data, `regression` is any one.

    A column that sets apart too few people to show their outcomes gets no estimate.
    """
    cohort, first = regression.cohort, regression.first
    named = [(INTERCEPT, INTERCEPT)] * first + list(terms)
    found = [Coefficient(*each, *wald.term(at)) for at, each in enumerate(named)]
    profiled = regression.fit.separating if wald.fits == 1 and not is_robust(cohort) else ()
    for column, values in enumerate(regression.columns.T):
        if sets_few_apart(values, cohort):
            found[first + column] = Coefficient(*terms[column], Estimate(None), None)
        elif column in profiled:
            found[first + column] = Coefficient(*terms[column], *regression.profiled(first + column))
    return tuple(found)


def sets_few_apart(column: Floats, cohort: Cohort) -> bool:
    """Whether all but a few people have the same value."""
    head = column[:1_000]
    usual = np.partition(head, len(head) // 2)[len(head) // 2]
    if not cohort.disclosure.exposes(np.flatnonzero(head != usual)) and (head != usual).any():
        return False
    return bool(
        (column == usual).mean() >= 0.5 and cohort.disclosure.exposes(np.flatnonzero(column != usual))
    )
