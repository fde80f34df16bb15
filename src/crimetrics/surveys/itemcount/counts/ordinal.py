"""Cumulative logits: logit P(count ≥ k) has its own intercept for each k, and the same slopes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.stats.products import cross_products
from crimetrics.surveys.itemcount.counts.base import ControlCount
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, logistic


class Ordinal(ControlCount):
    """The extra parameters' softplus gives the gaps between the intercepts, which keeps them in order."""

    label = "ordinal"

    @property
    def extras(self) -> int:
        return self.items - 1

    def term(self, parameters: Floats, design: Floats, count: Ints) -> Term:
        # A count's chance is expit(upper) · expit(−lower) · opening, which cannot cancel.
        linear, free = parameters[: self.width] @ design, parameters[self.width :]
        # With these gaps, the opening 1 − exp(−gap) is expit(free), and so is the gap's derivative.
        gaps, opening = logistic(free)
        cuts = np.concatenate([[-np.inf, 0], np.cumsum(gaps), [np.inf]])
        less_upper, short = logistic(cuts[:-1].take(count) - linear)
        less_lower, past = logistic(linear - cuts[1:].take(count))
        log_opening = np.concatenate([[0], free - gaps, [0]])

        def derive() -> Derived:
            # The derivatives of `upper` and `lower` in the free parameters, with a column for each count.
            above, below = self._passed * -opening[:, None]
            marks = (count == np.arange(self.items + 1)[:, None]).astype(float)
            through_cuts = above.take(count, axis=1) * short - below.take(count, axis=1) * past
            by_gap = through_cuts + marks[1:-1] * (1 - opening)[:, None]

            def information(weights: Floats) -> Floats:
                at_upper, at_lower = weights * short * (1 - short), weights * past * (1 - past)
                by_upper, by_lower = marks @ (design * at_upper).T, marks @ (design * at_lower).T
                slopes, shape = slice(self.width), slice(self.width, None)
                found = np.empty((self.size, self.size))
                found[slopes, slopes] = cross_products(design, at_upper + at_lower)
                found[shape, slopes] = above @ by_upper + below @ by_lower
                found[slopes, shape] = found[shape, slopes].T
                # The design's first term is the intercept, so these first columns are plain totals.
                found[shape, shape] = (
                    cross_products(above, by_upper[:, 0])
                    + cross_products(below, by_lower[:, 0])
                    + np.diag((1 - opening) * (opening * (marks[1:-1] @ weights) - through_cuts @ weights))
                )
                return found

            return [Score(0, (short - past)[None], design), Score(self.width, by_gap)], information

        return Term(log_opening.take(count) - less_upper - less_lower, derive)

    @cached_property
    def _passed(self) -> Floats:
        """Whether each gap lies before each count's upper cut, and before its lower one."""
        return np.array([np.triu(np.ones((self.extras, self.items + 1)), first) for first in (2, 1)])

    def start(self, shares: Floats) -> Floats:
        intercepts = np.log(np.cumsum(shares[::-1])[::-1][1:] / np.cumsum(shares)[:-1])
        free = np.log(np.expm1(np.maximum(-np.diff(intercepts), 1e-12)))
        return np.concatenate([intercepts[:1], np.zeros(self.width - 1), free])

    def names(self, terms: Sequence[str]) -> list[str]:
        return [f"{terms[0]} (1 or more)", *terms[1:]] + [
            f"{terms[0]} ({count} or more)" for count in range(2, self.items + 1)
        ]

    def reported(self, parameters: Floats, unscale: Floats) -> tuple[Floats, Floats]:
        values, jacobian = super().reported(parameters, unscale)
        gaps, opening = logistic(parameters[self.width :])
        values[self.width :] = values[0] - np.cumsum(gaps)
        jacobian[self.width :] = jacobian[0]
        jacobian[self.width :, self.width :] = -np.tri(self.extras) * opening
        return values, jacobian
