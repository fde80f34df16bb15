"""The prevalence that a fitted model predicts, overall and at chosen covariate values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.formula import Design
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.predictions import Mean, Prevalence, compared
from crimetrics.surveys.scenarios import Scenario, matrices
from crimetrics.surveys.tally import Tested


@dataclass(frozen=True, eq=False)
class TraitModel:
    """A fitted logistic regression of the trait."""

    design: Design
    coefficients: Floats
    covariances: tuple[Floats, ...]
    """Estimators of one covariance. The first gives standard errors, and the widest gives intervals.

    They agree where the answers say much about the trait. For a rare one, the first alone is too hopeful.
    """
    sampling: Sampling
    open_ends: tuple[float, ...]
    """The ends of the scale, 0 or 1, that the answers cannot rule out. Predictions' intervals reach them."""

    def coefficient(self, position: int) -> Tested:
        gradient = np.eye(len(self.coefficients))[position]
        return self.test(
            Mean(float(self.coefficients[position]), gradient, np.zeros(len(self.sampling.mass)))
        )

    def prevalence(self) -> Estimate:
        return self.share(self._mean(self.design.matrix))

    def predict(self, blocks: list[list[Scenario]]) -> Iterator[Prevalence]:
        """The mean chance if everyone had a scenario's values, and kept their others."""
        for block in matrices(self.design, blocks):
            yield from compared(self, ((name, self._mean(matrix)) for name, matrix in block))

    def share(self, mean: Mean) -> Estimate:
        """Fitted slopes push a rare trait's chances up, so the interval spans the logit and plain scales'."""
        errors = self._errors(mean)
        plain, logit = (
            scale(mean.value, max(errors)) for scale in (self.sampling.wald, self.sampling.logit_wald)
        )
        if plain.ci is None or logit.ci is None:
            return logit
        ends = (*plain.ci, *logit.ci, *self.open_ends)
        return Estimate(mean.value, (max(min(ends), 0.0), min(max(ends), 1.0)), errors[0])

    def test(self, gap: Mean) -> Tested:
        errors = self._errors(gap)
        widest = self.sampling.wald(gap.value, max(errors))
        return Tested(replace(widest, se=errors[0]) if widest.ci else widest, self.sampling.p_value(widest))

    def _errors(self, mean: Mean) -> list[float]:
        return [mean.se(covariance, self.sampling) for covariance in self.covariances]

    def _mean(self, matrix: Floats) -> Mean:
        chance, mass = expit(matrix @ self.coefficients), self.sampling.mass
        value, total = float(np.average(chance, weights=mass)), mass.sum()
        return Mean(value, (mass * chance * (1 - chance)) @ matrix / total, (chance - value) / total)
