"""A model at its maximum, and what can be estimated from it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit, logit
from crimetrics.stats.newton import Maximum
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.diagnosis import Diagnosis, diagnose
from crimetrics.surveys.itemcount.likelihood import Likelihood
from crimetrics.surveys.itemcount.parts.base import Event, Reported
from crimetrics.surveys.itemcount.search import FINE, climb
from crimetrics.surveys.moments import difference_in_means
from crimetrics.surveys.predictions import Mean
from crimetrics.surveys.tally import Tested

MOST_SLACK = 0.002
"""A prevalence that moves more than this per logit of a flat direction is not identified."""
CLEAR = 2.576
"""Standard errors that rule out a prevalence of 0 or 1, at the 1% level."""
BEYOND_DOUBT = 10
"""Standard errors from 0 and 1 that slopes fitted to noise do not reach."""


@dataclass(frozen=True)
class Covariance:
    terms: tuple[str, ...]
    """Each led by its part, as in "trait: age". Those without a standard error are left out."""
    matrix: Floats


@dataclass(frozen=True, eq=False)
class Fitted:
    answers: Answers
    likelihood: Likelihood
    top: Maximum
    rivals: tuple[Maximum, ...] = ()
    """Other maxima that fit about as well, where they were looked for."""

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self.likelihood, self.top)

    @cached_property
    def loglik(self) -> float:
        """Without any prior."""
        return self.top.value - self.likelihood.prior(self.top.parameters)[0]

    @cached_property
    def covariance(self) -> Floats:
        inverse, sampling = self.diagnosis.inverse_information, self.answers.sampling
        if not sampling.is_complex:
            return inverse
        # What only a prior holds in place does not vary between samples, but is no better known for that.
        by_prior = inverse @ self.likelihood.prior(self.top.parameters)[2] @ inverse
        variances, axes = np.linalg.eigh(by_prior)
        by_design = sampling.covariance(self.influence().T, self.answers.merged.cells)
        return by_design + (axes * np.maximum(variances, 0)) @ axes.T

    def mean(self, item: int = 0, design: Floats | None = None, among: Bools | None = None) -> Mean:
        """The mean chance of the trait. `design` replaces each pattern's covariates; `among` picks rows."""
        if design is None and among is None:
            return self._means[item]
        return self._mean(item, design, among)

    def chances(self) -> Floats:
        """Each pattern's chance of the trait, from its covariates."""
        return expit(self._whitened(0) @ self.top.parameters @ self.likelihood.patterns.designs["sensitive"])

    def influence(self, gradients: Floats | None = None) -> Floats:
        """One person's influence, with a column for each pattern, on the quantities with these gradients.

        By default those are the parameters.
        """
        inverse = self.diagnosis.inverse_information
        return self.likelihood.scores(
            self.top.parameters, inverse if gradients is None else gradients @ inverse
        )

    def share(self, mean: Mean, item: int = 0) -> Estimate:
        """A prevalence. Its interval runs to any end of the scale that the fit cannot rule out."""
        found = self._estimate(mean, self.answers.sampling.logit_wald)
        if found.ci is None or not self._open[item]:
            return found
        ends = (*found.ci, *self._open[item])
        return replace(found, ci=(min(ends), max(ends)))

    def test(self, gap: Mean) -> Tested:
        found = self._estimate(gap, self.answers.sampling.wald)
        return Tested(found, self.answers.sampling.p_value(found))

    def reported(self, part: str = "trait", item: int = 0) -> Reported:
        """A part's parameters as readers know them, with their derivatives in all the parameters."""
        return self._reported[part][item]

    def coefficients(self, part: str = "trait", item: int = 0) -> dict[str, Estimate]:
        reported, found = self.reported(part, item), {}
        for name, value, gradient in zip(reported.names, reported.values, reported.jacobian, strict=True):
            if not self.diagnosis.determines(gradient):
                found[name] = Estimate(None)
            elif not self.diagnosis.coefficients_hold:
                found[name] = Estimate(float(value))
            else:
                variance = max(gradient @ self.covariance @ gradient, 0)
                found[name] = self.answers.sampling.wald(value, np.sqrt(variance))
        return found

    def covariances(self) -> Covariance:
        """Of the coefficients of all parts."""
        gradients = {}
        for part in self.likelihood.parts:
            for (name, found), row in zip(
                self.coefficients(part).items(), self.reported(part).jacobian, strict=True
            ):
                if found.se:
                    gradients[f"{part}: {name}"] = row
        jacobian = np.reshape([*gradients.values()], (-1, self.likelihood.size))
        return Covariance(tuple(gradients), jacobian @ self.covariance @ jacobian.T)

    def shares(self) -> Mapping[str, Estimate]:
        """The shares that the parts offer, such as that of careless answers."""
        found = {}
        for part in self.likelihood.parts.values():
            for name, (event, among) in part.shares().items():
                mean = self._chance(event) if among is None else _ratio(*map(self._chance, (event, among)))
                share = self._estimate(mean, self._angular)
                # At its edge, a share's own standard error shrinks to nothing with it.
                found[name] = share if self.diagnosis.determines(mean.gradient) else Estimate(share.estimate)
        return found

    @cached_property
    def _reported(self) -> dict[str, list[Reported]]:
        """By part. The trait has one for each sensitive item."""
        likelihood, found = self.likelihood, {}
        for name, at in likelihood.places.items():
            own, placed = self.top.parameters[at], np.eye(likelihood.size)[at]
            items = range(1, likelihood.patterns.arms) if name == likelihood.trait.name else ()
            each = [
                likelihood.parts[name].reported(own),
                *(likelihood.trait.reported(own, item) for item in items),
            ]
            found[name] = [replace(one, jacobian=one.jacobian @ placed) for one in each]
        return found

    @cached_property
    def _means(self) -> list[Mean]:
        return [self._mean(item, None, None) for item in range(self.likelihood.patterns.arms)]

    def _mean(self, item: int, design: Floats | None, among: Bools | None) -> Mean:
        if self.likelihood.trait.is_conditional:
            return self._chance(Event(lambda state, _: state.trait, [item + 1]))
        merged = self.answers.merged
        if design is None:
            terms, jacobian = self.likelihood.patterns.designs["sensitive"], self._whitened(item)
        else:
            terms, jacobian = design.T, self.reported(item=item).jacobian
        mass = merged.patterns.mass
        if among is not None:
            mass = np.bincount(merged.cells, self.answers.sampling.mass * among).astype(float)
        chances = expit(jacobian @ self.top.parameters @ terms)
        slopes = 1 - chances
        slopes *= chances
        slopes *= mass
        return self.averaged(chances, terms @ slopes @ jacobian, mass, among)

    def _whitened(self, item: int) -> Floats:
        """What picks an item's coefficients of the whitened design out of the parameters."""
        likelihood, trait = self.likelihood, self.likelihood.trait
        first = likelihood.places[trait.name].start + item * trait.width
        return np.eye(trait.width, likelihood.size, first)

    def _chance(self, event: Event) -> Mean:
        found = self.likelihood.chance(self.top.parameters, event)
        return self.averaged(*found, self.answers.merged.patterns.mass)

    def averaged(self, chances: Floats, gradient: Floats, mass: Floats, among: Bools | None = None) -> Mean:
        """The mean of each pattern's chance. `gradient` is that of their total."""
        total = mass.sum()
        value, influence = float(mass @ chances / total), 0.0
        if self.answers.sampling.is_complex:
            influence = (chances[self.answers.merged.cells] - value) * (1 if among is None else among) / total
        return Mean(value, gradient / total, influence)

    def _angular(self, share: float, se: float) -> Estimate:
        """A Wald interval on the arcsine scale, which suits a share that may well be 0 or 1."""
        if not (0 < share < 1 and se > 0):
            return Estimate(min(share, 1.0))
        margin = self.answers.sampling.critical * se
        angle, turn = math.asin(math.sqrt(share)), margin / math.sqrt(4 * share * (1 - share))
        low = 0.0 if share < margin else math.sin(max(angle - turn, 0)) ** 2
        high = 1.0 if 1 - share < margin else math.sin(min(angle + turn, math.pi / 2)) ** 2
        return Estimate(share, (low, high), se)

    def _estimate(self, mean: Mean, interval: Callable[[float, float], Estimate]) -> Estimate:
        if self.diagnosis.slack(mean.gradient) > MOST_SLACK:
            return Estimate(None)
        if not self.diagnosis.prevalence_holds:
            return Estimate(round(mean.value, 8))
        return interval(mean.value, self._se(mean))

    @cached_property
    def _open(self) -> list[list[float]]:
        return [self._open_ends(item) for item in range(self.likelihood.patterns.arms)]

    def _open_ends(self, item: int) -> list[float]:
        """Slopes can make a rare trait out of noise, so the model must rule out 0 and 1 without them."""
        # An outcome that is not normal can make a trait of any size.
        if self.likelihood.patterns.outcome is None:
            if len(self.answers.sensitive.names) == 1:
                return []
            mean = self.mean(item)
            if min(mean.value, 1 - mean.value) > BEYOND_DOUBT * self._se(mean) or self._is_plainly_inside:
                return []
        plain = self._without_slopes
        mean = plain.mean(item)
        if not plain.diagnosis.determines(np.eye(plain.likelihood.size)[item]):
            return [float(round(mean.value))]
        return [end for end in (0.0, 1.0) if abs(mean.value - end) < CLEAR * plain._se(mean)]

    @property
    def _is_plainly_inside(self) -> bool:
        """Whether the difference in means rules out 0 and 1, which then needs no model."""
        answers = self.answers
        if len(answers.arms) > 2 or self.likelihood.extensions.bias_the_means:
            return False
        found = difference_in_means(answers.count, answers.treated, answers.sampling).prevalence
        return bool(
            found.estimate and found.se and min(found.estimate, 1 - found.estimate) > CLEAR * found.se
        )

    @cached_property
    def _without_slopes(self) -> "Fitted":
        likelihood, trait = self.likelihood, self.likelihood.trait
        plain = replace(likelihood, patterns=likelihood.patterns.without_slopes())
        own = likelihood.split(self.top.parameters)
        chances = np.clip([self.mean(item).value for item in range(trait.patterns.arms)], 1e-9, 1 - 1e-9)
        own[trait.name] = np.append(logit(chances), own[trait.name][trait.fragile])
        return Fitted(self.answers, plain, climb(plain, plain.join(own), *FINE))

    def _se(self, mean: Mean) -> float:
        return mean.se(self.covariance, self.answers.sampling)


def _ratio(part: Mean, whole: Mean) -> Mean:
    share = part.value / whole.value
    gradient, influence = part.gradient - share * whole.gradient, part.influence - share * whole.influence
    return Mean(share, gradient / whole.value, influence / whole.value)
