"""Every control item has the same chance, independently of the others."""

from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.stats.logistic import logit
from crimetrics.stats.products import cross_products
from crimetrics.surveys.itemcount.counts.base import ControlCount
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, TermOf, logistic


class Binomial(ControlCount):
    label = "binomial"
    has_odds = True

    def term(self, parameters: Floats, design: Floats, count: Ints) -> Term:
        linear = parameters @ design
        normaliser, chance = logistic(linear)

        def information(weights: Floats) -> Floats:
            return self.items * cross_products(design, weights * chance * (1 - chance))

        def derive() -> Derived:
            return [Score(0, (count - self.items * chance)[None], design)], information

        log = count * linear
        log -= self.items * normaliser
        log += self.log_choices.take(count)
        return Term(log, derive)

    def odds(self, design: Floats, count: Ints, reference: Ints) -> TermOf:
        more, choices = 1.0 * (count - reference), self.log_choices[count] - self.log_choices[reference]
        derived: Derived = [Score(0, more[None], design)], None
        return lambda parameters: Term(choices + more * (parameters @ design), lambda: derived)

    def start(self, shares: Floats) -> Floats:
        return self.intercepts[:, 0] * logit(shares @ np.linspace(0, 1, self.items + 1))

    def names(self, terms: Sequence[str]) -> list[str]:
        return list(terms)
