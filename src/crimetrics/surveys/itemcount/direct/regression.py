"""The list's prevalence less the direct question's, by covariate (Blair and Imai, 2012)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.data.disclosure import SMALLEST_GROUP, group_members
from crimetrics.data.formula import Design, design_matrix
from crimetrics.data.roles import as_ids
from crimetrics.errors import InputError
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit, fit_logistic
from crimetrics.stats.products import cross_products
from crimetrics.surveys.disclosure import in_small_category, refuse_small_cells
from crimetrics.surveys.itemcount.direct.gaps import Gap
from crimetrics.surveys.itemcount.direct.reading import Asked
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.predictions import Mean
from crimetrics.surveys.scenarios import Scenario, matrices
from crimetrics.surveys.tally import UNTESTED, Tested

EVERYONE = "Everyone"


@dataclass(frozen=True, eq=False)
class DirectRegression:
    """A logistic regression of the direct answer on the trait's covariates."""

    asked: Asked
    design: Design
    values: Floats
    separated: bool

    @classmethod
    def of(cls, asked: Asked) -> "DirectRegression":
        """`asked` are the people behind the direct share that is shown."""
        asked = asked.among(_hiding_the_others(asked, asked.holding(_usable(asked).dataset)))
        design = design_matrix(asked.dataset, "covariates")
        refuse_small_cells(asked.dataset, asked.sampling, design)
        fit = fit_logistic(design.matrix[:, 1:], asked.admits == 1, weights=asked.sampling.mass)
        return cls(asked, design, np.append(fit.intercept, fit.coefficients), fit.separated)

    @cached_property
    def influence(self) -> Floats:
        chance, terms = expit(self.design.matrix @ self.values), self.design.matrix.T
        information = cross_products(terms, self.asked.sampling.mass * chance * (1 - chance))
        return np.linalg.solve(information, terms * (self.asked.admits - chance)).T

    def coefficients(self) -> dict[str, Estimate]:
        sampling = self.asked.sampling
        return dict(
            zip(self.design.names, map(sampling.wald, self.values, sampling.se(self.influence)), strict=True)
        )


def _usable(asked: Asked) -> Asked:
    """Those with every covariate, and in no very small category."""
    asked = asked.among(~np.any([column.missing for column in asked.dataset.many("covariates")], axis=0))
    small = in_small_category(asked.dataset, asked.sampling, design_matrix(asked.dataset, "covariates"))
    return _usable(asked.among(~small)) if small.any() else asked


def _hiding_the_others(asked: Asked, usable: Bools) -> Bools:
    """Without ten more people if the others are so few that two shares' difference would expose them."""
    if asked.sampling.n == len(usable):
        ids = asked.dataset.optional("id")
        (rows,) = group_members(1 - usable, 1, None if ids is None else as_ids(ids))
        return np.isin(np.arange(len(usable)), rows)
    if 0 < asked.sampling.frequencies @ ~usable < SMALLEST_GROUP:
        raise InputError("It would give away the answers of the few people whom it must leave out.")
    return usable


def by_covariate(
    asked: Asked, fitted: Fitted, direct: DirectRegression, blocks: list[list[Scenario]]
) -> Iterator[Gap]:
    """Each regression's mean over its own people, and then both over the list's people at each value."""
    answers, both = fitted.answers, _Both(asked, fitted, direct)
    yield both.overall()
    design, spec = answers.pattern_design(), direct.design.spec
    as_asked = Design(spec.matrix(design.values), spec, design.values)
    for own, theirs in zip(matrices(design, blocks), matrices(as_asked, blocks), strict=True):
        first = None
        for (label, terms), (_, direct_terms) in zip(own, theirs, strict=True):
            listed, admitted = fitted.mean(design=terms), both.admitted(direct_terms)
            row = both.row(label, listed, admitted)
            gap = both.padded(listed) - admitted
            if first:
                holds = row.gap.p is not None and first[0].gap.p is not None
                row = replace(row, vs_first=both.tested(gap - first[1]) if holds else UNTESTED)
            first = first or (row, gap)
            yield row


@dataclass(frozen=True, eq=False)
class _Both:
    """The two regressions, with the list's parameters first."""

    asked: Asked
    fitted: Fitted
    direct: DirectRegression

    def overall(self) -> Gap:
        answers, direct = self.fitted.answers, self.direct
        listed, chances = self.fitted.mean(), expit(direct.design.matrix @ direct.values)
        mass = direct.asked.sampling.mass
        admitted = self._mean(chances, direct.design.matrix, mass)
        # Two sets of people also differ by chance in their covariates.
        mix = np.zeros(len(self.asked.count))
        own = self.fitted.chances()[answers.merged.cells] - listed.value
        mix[self._in_list] = own / self.asked.sampling.mass[self._in_list].sum()
        mix[self._in_direct] -= (chances - admitted.value) / mass.sum()
        gradient = self.padded(listed).gradient - admitted.gradient
        variance = gradient @ self._covariance @ gradient + self.asked.sampling.covariance(mix).item()
        sampling = direct.asked.sampling
        share = sampling.logit_wald(
            admitted.value, sampling.se((direct.asked.admits - admitted.value) / mass.sum())[0]
        )
        gap = self.asked.sampling.wald(listed.value - admitted.value, max(float(variance), 0) ** 0.5)
        return self._gap(EVERYONE, listed, share, Tested(gap, self.asked.sampling.p_value(gap)))

    def admitted(self, terms: Floats) -> Mean:
        """The direct regression's mean prediction for the list's patterns, if they had these terms."""
        chances, mass = expit(terms @ self.direct.values), self.fitted.answers.merged.patterns.mass
        return self.fitted.averaged(chances, self._mean(chances, terms, mass).gradient * mass.sum(), mass)

    def row(self, label: str, listed: Mean, admitted: Mean) -> Gap:
        sampling = self.fitted.answers.sampling
        share = sampling.logit_wald(admitted.value, admitted.se(self._covariance, sampling))
        return self._gap(label, listed, share, self.tested(self.padded(listed) - admitted))

    def tested(self, gap: Mean) -> Tested:
        sampling = self.fitted.answers.sampling
        found = sampling.wald(gap.value, gap.se(self._covariance, sampling))
        return Tested(found, sampling.p_value(found))

    def padded(self, listed: Mean) -> Mean:
        return replace(listed, gradient=np.pad(listed.gradient, (0, len(self.direct.values))))

    def _gap(self, label: str, listed: Mean, admitted: Estimate, gap: Tested) -> Gap:
        share = self.fitted.share(listed)
        # Where the list's share has no Wald interval, neither has the gap.
        if share.ci is None or {0, 1} & set(share.ci):
            gap = UNTESTED if share.estimate is None else Tested(Estimate(gap.value.estimate), None)
        return Gap(label, share, admitted, gap, None)

    def _mean(self, chances: Floats, terms: Floats, mass: Floats) -> Mean:
        gradient = np.pad((mass * chances * (1 - chances)) @ terms, (self.fitted.likelihood.size, 0))
        return Mean(float(mass @ chances / mass.sum()), gradient / mass.sum(), 0.0)

    @cached_property
    def _in_list(self) -> Bools:
        return self.asked.holding(self.fitted.answers.dataset)

    @cached_property
    def _in_direct(self) -> Bools:
        return self.asked.holding(self.direct.asked.dataset)

    @cached_property
    def _covariance(self) -> Floats:
        """People or clusters who answered both make the two regressions covary."""
        fitted, sampling, size = self.fitted, self.asked.sampling, self.fitted.likelihood.size
        influence = np.zeros((len(self.asked.count), size + len(self.direct.values)))
        rescaled = fitted.answers.sampling.mass / sampling.mass[self._in_list]
        own = fitted.influence().T[fitted.answers.merged.cells]
        influence[self._in_list, :size] = own * rescaled[:, None]
        influence[self._in_direct, size:] = self.direct.influence
        covariance = sampling.covariance(influence)
        # The model keeps its own standard errors, with the correlations that the influence values give.
        rescale, empirical = np.eye(len(covariance)), _root(covariance[:size, :size])
        rescale[:size, :size] = _root(fitted.covariance) @ np.linalg.pinv(empirical, 1e-7, hermitian=True)
        return rescale @ covariance @ rescale.T


def _root(covariance: Floats) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
