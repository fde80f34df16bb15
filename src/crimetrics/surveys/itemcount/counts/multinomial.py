"""Each count has its own logistic equation against a count of 0."""

from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.surveys.itemcount.counts.base import ControlCount
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, exp


class Multinomial(ControlCount):
    label = "multinomial"

    @property
    def equations(self) -> int:
        return self.items

    def term(self, parameters: Floats, design: Floats, count: Ints) -> Term:
        linear = np.concatenate([np.zeros(self.width), parameters]).reshape(-1, self.width) @ design
        linear -= linear.max(axis=0)
        odds = exp(linear)
        total = odds.sum(axis=0)
        chances = odds[1:] / total

        def information(weights: Floats) -> Floats:
            weighted = design * np.sqrt(weights)
            spread = (chances[:, None] * weighted).reshape(self.size, -1)
            found = -(spread @ spread.T)
            blocks, each = found.reshape((self.items, self.width) * 2), np.arange(self.items)
            blocks[each, :, each] += (spread @ weighted.T).reshape(self.items, self.width, self.width)
            return found

        def derive() -> Derived:
            return [Score(0, (count == np.arange(1, self.items + 1)[:, None]) - chances, design)], information

        return Term(linear[count, np.arange(len(total))] - np.log(total), derive)

    def start(self, shares: Floats) -> Floats:
        return self.intercepts @ np.log(shares[1:] / shares[0])

    def from_binomial(self, coefficients: Floats) -> Floats:
        return np.kron(np.arange(1, self.items + 1), coefficients) + self.intercepts @ self.log_choices[1:]

    def names(self, terms: Sequence[str]) -> list[str]:
        return [f"{term} ({count} vs 0)" for count in range(1, self.items + 1) for term in terms]
