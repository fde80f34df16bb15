"""Log-probabilities with their derivatives. Arrays hold one column per row of data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.products import cross_products

IMPOSSIBLE = -1e30
"""The log of zero, kept finite so that differences of logs stay defined."""
_ONE = np.ones((1, 1))


class Score(NamedTuple):
    """Each row's score for a run of parameters, kept as two factors to spare the work on their product."""

    first: int
    """The place of the run's first parameter."""
    slopes: Floats
    """The derivative in each linear predictor, as a row."""
    design: Floats | None = None
    """The terms of each predictor. None if each is a single parameter."""

    def total(self, weights: Floats) -> Floats:
        if self.design is None:
            return self.slopes @ weights
        return ((self.slopes * weights) @ self.design.T).ravel()


Information = Callable[[Floats], Floats]
"""From the rows' weights to the weighted sum of their information."""
Derived = tuple[list[Score], Information | None]
"""The information is None where it is 0."""


class Term(NamedTuple):
    log: Floats
    """Each row's log-probability."""
    derive: Callable[[], Derived]


TermOf = Callable[[Floats], Term]
"""A term, given its parameters."""


def bernoulli(
    design: Floats, happened: Floats | bool, coefficients: Floats, among: Bools | None = None
) -> Term:
    """A logistic regression's chance of what happened. Rows outside `among` have no such choice."""
    linear = coefficients @ design if design.ndim == 2 else np.tensordot(coefficients, design, 1)
    normaliser, chance = logistic(linear)
    log = -normaliser if happened is False else happened * linear - normaliser

    def derive() -> Derived:
        residuals, variances = happened - chance, chance * (1 - chance)
        if among is not None:
            residuals, variances = residuals * among, variances * among
        return [Score(0, residuals[None], design)], lambda weights: cross_products(
            design, weights * variances
        )

    return Term(log if among is None else log * among, derive)


def odds(design: Floats, coefficients: Floats) -> Term:
    """What turns `bernoulli`'s chance of no into that of yes, so that both can share its work."""
    return Term(coefficients @ design, lambda: ([Score(0, _ONE, design)], None))


def tied(term: TermOf, targets: Ints, only_intercepts: bool, parameters: Floats) -> Term:
    """A term whose own parameters are sums: each of those given is added to its target.

    The term's own come first, and then sets of changes to all of them, or only to its intercepts.
    """
    own = np.bincount(targets, parameters).astype(float, copy=False)
    inner = term(own)

    def derive() -> Derived:
        scores, information = inner.derive()
        assert information is not None
        changes = [Score(0, scores[0].slopes)] if only_intercepts else scores
        firsts = range(len(own), len(targets), len(scores[0].slopes) if only_intercepts else len(own))
        added = [Score(first + at, slopes, design) for first in firsts for at, slopes, design in changes]
        return scores + added, lambda weights: information(weights)[targets][:, targets]

    return Term(inner.log, derive)


def possible(holds: Bools | bool) -> Floats:
    """The log of 1 where it holds, and of 0 elsewhere."""
    return np.logical_not(holds) * IMPOSSIBLE


def stacked(*terms: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(*terms))


def logistic(logit: Floats) -> tuple[Floats, Floats]:
    """log(1 + exp(logit)), and its derivative, the chance. Like `exp`, that is never below 1e-87."""
    odds = exp(logit)
    total = 1 + odds
    return np.maximum(np.log(total), logit), odds / total


def exp(log: Floats) -> Floats:
    """Never below 1e-87: products of smaller numbers underflow, which processors handle very slowly."""
    clipped = np.asarray(log.clip(-200, 200))
    return np.exp(clipped, out=clipped)


def either(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """From the logs of two ways to the same answer: the log of their sum, and the second's share of it."""
    odds = exp(second - first)
    total = 1 + odds
    return np.maximum(first + np.log(total), second), odds / total
