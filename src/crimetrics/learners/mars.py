"""Multivariate adaptive regression splines (Friedman, 1991) with a logit link."""

from dataclasses import replace
from functools import cache
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.forward import ForwardPass, Term
from crimetrics.learners.knots import Knots
from crimetrics.learners.learner import Learner
from crimetrics.learners.logistic import logistic_rule
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.sharing import shared
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.hinges import Hinges
from crimetrics.scoring.linear import Linear

FORWARD_TERMS = 41
LEAST_GAIN = 5
"""The least fall in squared error that earns a term, in outcome variances. Smaller gains only fit noise."""


class MARS(Learner):
    """At most `terms` terms, the intercept among them, each a product of at most `degree` hinges.

    Least squares chooses the terms, and logistic regression weighs them.
    """

    allowed: ClassVar = {"degree": whole(1, 4), "terms": whole(2, 200)}

    def __init__(self, degree: int = 1, terms: int = 20) -> None:
        self.degree = degree
        self.terms = terms

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows > NATIONAL_ROWS:
            return {"degree": [1, 2], "terms": [20, 40]}
        return {"degree": [1, 2], "terms": [3, 5, 8, 12] if rows < 2000 else [6, 12, 18, 25, 40]}

    def caveat(self, rows: int) -> str:
        if rows <= NATIONAL_ROWS:
            return ""
        name = type(self).__name__
        return f"{name} chose its terms on {NATIONAL_ROWS:,} random rows, and weighed them on all."

    @staticmethod
    def weigh(terms: Floats, event: Bools) -> Linear:
        return logistic_rule(terms, event)

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Hinges]:
        ranked = cache(lambda *size: rank_subsets(columns, event, *size))

        @cache
        def weighed(terms: tuple[Term, ...]) -> Hinges:
            basis = as_hinges(terms)
            fit = cls.weigh(basis.terms(columns), event)
            return replace(basis, intercept=fit.intercept, coefficients=fit.coefficients)

        def fit(degree: int, terms: int) -> Hinges:
            subsets = ranked(degree, max(FORWARD_TERMS, terms + 1))
            return weighed(next(subset for subset in subsets if len(subset) < terms))

        return [fit(**setting) for setting in settings]


knots_of = shared(Knots)


@shared
def rank_subsets(columns: Floats, event: Bools, degree: int, most_terms: int) -> list[tuple[Term, ...]]:
    """The backward pass's subset of each size, best first by generalised cross-validation."""
    if len(event) > NATIONAL_ROWS:
        drawn = np.random.default_rng(0).permutation(len(event)) < NATIONAL_ROWS
        columns, event = columns.T.compress(drawn, axis=1).T, event[drawn]
    rows, outcome = len(event), event.astype(float)
    forward = ForwardPass(columns, outcome, knots_of(columns), degree, most_terms)
    forward.run(least_gain=LEAST_GAIN * outcome.var())
    kept = list(range(len(forward.terms)))
    error = max(outcome @ outcome - forward.effects @ forward.effects, 1e-9 * rows * outcome.var())
    root = np.linalg.inv(forward.loadings[: len(kept), : len(kept)])
    inverse, coefficients = root @ root.T, root @ forward.effects[: len(kept)]
    subsets = []
    while True:
        parameters = len(kept) + (2 if degree == 1 else 3) * (len(kept) - 1) / 2
        criterion = error / (1 - parameters / rows) ** 2 if parameters < rows else np.inf
        subsets.append((criterion, tuple(forward.terms[index] for index in kept[1:])))
        if len(kept) == 1:
            return [terms for _, terms in sorted(subsets)]
        losses = np.square(coefficients[kept[1:]]) / inverse.diagonal()[kept[1:]]
        dropped = kept.pop(1 + int(losses.argmin()))
        error += losses.min()
        update = inverse[dropped] / inverse[dropped, dropped]
        coefficients, inverse = (
            coefficients - update * coefficients[dropped],
            inverse - np.outer(update, inverse[dropped]),
        )


def as_hinges(terms: tuple[Term, ...]) -> Hinges:
    """The terms as a rule whose coefficients are still 0."""
    factors = np.zeros((len(terms), max(map(len, terms), default=1), 3))
    for index, term in enumerate(terms):
        factors[index, : len(term)] = term
    column, knot, sign = np.moveaxis(factors, 2, 0)
    return Hinges(0.0, np.zeros(len(terms)), column.astype(np.int64), knot.copy(), sign.astype(np.int64))
