"""Logistic regression of a trait that is seen only through a chance device (Blair, Imai and Zhou, 2015)."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.data.formula import Design
from crimetrics.errors import InputError
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit
from crimetrics.stats.newton import maximize
from crimetrics.stats.products import cross_products
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.basis import orthonormalising
from crimetrics.surveys.randomized.device import Chances
from crimetrics.surveys.randomized.predictions import TraitModel
from crimetrics.surveys.tally import UNTESTED

_FLAT = 1e-5
"""Less curvature than this is none: it is a standard error of 300 on the log odds."""


class Likelihood:
    """`terms` has a row for each coefficient and a column for each row of data."""

    def __init__(self, terms: Floats, yes: Bools, mass: Floats, chances: Chances) -> None:
        self.terms, self.mass = terms, mass
        self._if_holder = np.where(yes, chances.yes_with, 1 - chances.yes_with)
        self._if_not = np.where(yes, chances.yes_without, 1 - chances.yes_without)

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        prior, posterior, chance = self._chances(coefficients)
        # The information of the trait, had it been seen, less what the device hides of it.
        curvature = prior * (1 - prior) - posterior * (1 - posterior)
        gradient = self.terms @ (self.mass * (posterior - prior))
        return float(self.mass @ np.log(chance)), gradient, self._squares(curvature)

    def complete_information(self, coefficients: Floats) -> Floats:
        prior, _, _ = self._chances(coefficients)
        return self._squares(prior * (1 - prior))

    def expected_information(self, coefficients: Floats) -> Floats:
        prior, _, chance = self._chances(coefficients)
        slope = (self._if_holder - self._if_not) * prior * (1 - prior)
        return self._squares(slope**2 / np.maximum(chance * (1 - chance), 1e-300))

    def scores(self, coefficients: Floats) -> Floats:
        prior, posterior, _ = self._chances(coefficients)
        return (self.terms * (posterior - prior)).T

    def _chances(self, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """The prior and posterior chance of the trait, and the chance of the answer given."""
        logit = np.clip(coefficients @ self.terms, -100, 100)
        prior = expit(logit)
        as_holder = prior * self._if_holder
        chance = as_holder + expit(-logit) * self._if_not
        return prior, as_holder / chance, chance

    def _squares(self, curvature: Floats) -> Floats:
        return cross_products(self.terms, self.mass * curvature)


@dataclass(frozen=True)
class Regression:
    loglik: float
    coefficients: dict[str, Estimate]
    """None for a coefficient that is infinite, or that the answers do not determine."""
    p_values: dict[str, float | None]
    model: TraitModel | None
    """None unless every coefficient has an estimate."""


def fit_regression(
    yes: Bools, design: Design, chances: Chances, sampling: Sampling, prevalence: Estimate
) -> Regression:
    """`prevalence` is the estimate without covariates."""
    open_ends = tuple(end for end in prevalence.ci or () if end in (0, 1))
    shares = sampling.mass / sampling.mass.sum()
    basis = orthonormalising(cross_products(design.matrix.T, shares))
    if basis is None:
        raise InputError(
            "Some terms of --covariates nearly follow from the others, so their effects cannot be told "
            "apart. Leave one out, or subtract a typical value before taking powers, as in I((year - "
            "2000)^2).",
            "covariates",
        )
    likelihood = Likelihood(basis.T @ design.matrix.T, yes, sampling.mass, chances)
    overall = np.clip(prevalence.estimate or 0.0, 0.05, 0.95)
    start = np.log(overall / (1 - overall)) * likelihood.terms @ shares
    top = maximize(
        likelihood, start, tolerance=1e-10, max_steps=200, reach=1.0, rescue=likelihood.complete_information
    )
    curvatures, axes = np.linalg.eigh(top.information)
    firm = (curvatures > _FLAT) & top.converged
    loadings = basis @ axes
    determined = np.linalg.norm(loadings[:, ~firm], axis=1) < 1e-4 * np.linalg.norm(loadings, axis=1)
    bread = (loadings[:, firm] / curvatures[firm]) @ axes[:, firm].T
    covariances = [sampling.sandwich(bread, likelihood.scores(top.parameters))]
    if not sampling.is_complex:
        expected = axes[:, firm].T @ likelihood.expected_information(top.parameters) @ axes[:, firm]
        fisher = loadings[:, firm] @ np.linalg.pinv(expected, hermitian=True) @ loadings[:, firm].T
        covariances = [bread @ basis.T, fisher, *covariances]
    model = TraitModel(design, basis @ top.parameters, tuple(covariances), sampling, open_ends)
    tested = {
        name: model.coefficient(at) if determined[at] else UNTESTED for at, name in enumerate(design.names)
    }
    coefficients = {name: each.value for name, each in tested.items()}
    p_values = {name: tested[name].p for name in design.names[1:]}
    return Regression(top.value, coefficients, p_values, model if firm.all() else None)
