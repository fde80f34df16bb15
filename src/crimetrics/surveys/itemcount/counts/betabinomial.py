"""A binomial whose chance varies by person. Its extra parameter is the logit of the items' correlation."""

from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.stats.products import cross_products
from crimetrics.surveys.itemcount.counts.binomial import Binomial
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, exp, logistic


class BetaBinomial(Binomial):
    label = "beta-binomial"
    has_odds = False

    @property
    def extras(self) -> int:
        return 1

    def term(self, parameters: Floats, design: Floats, count: Ints) -> Term:
        # One factor per item, as in Pólya's urn: differences of log-beta functions cancel near the binomial.
        linear, dispersion = parameters[:-1] @ design, np.exp(np.clip(parameters[-1], -200, 100))
        normaliser, yes = logistic(linear)
        no = exp(-normaliser)
        draw = np.arange(self.items, dtype=float)
        drawn = draw.reshape(-1, *[1] * count.ndim)
        beyond = drawn - count
        is_yes = beyond < 0
        added = dispersion * np.where(is_yes, drawn, beyond)
        factors = np.where(is_yes, yes, no) + added
        growth = dispersion * draw / (1 + dispersion * draw)

        def derive() -> Derived:
            inverse = 1 / factors
            by_chance, by_spread = np.copysign(inverse, -0.5 - beyond) * (yes * no), added * inverse
            slope, spread = by_chance.sum(axis=0), by_spread.sum(axis=0)

            def information(weights: Floats) -> Floats:
                found = np.empty((self.size, self.size))
                curvature = _dots(by_chance, by_chance) - slope * (no - yes)
                found[:-1, :-1] = cross_products(design, weights * curvature)
                found[-1, :-1] = found[:-1, -1] = design @ (weights * _dots(by_chance, by_spread))
                found[-1, -1] = weights @ (_dots(by_spread, by_spread) - spread + growth @ (1 - growth))
                return found

            return [
                Score(0, slope[None], design),
                Score(self.width, spread[None] - growth.sum()),
            ], information

        log = self.log_choices[count] + np.log(factors).sum(axis=0) - np.log1p(dispersion * draw).sum()
        return Term(log, derive)

    def start(self, shares: Floats) -> Floats:
        return np.append(super().start(shares)[:-1], -3.0)

    def from_binomial(self, coefficients: Floats) -> Floats:
        return np.append(coefficients, -9.0)

    def names(self, terms: Sequence[str]) -> list[str]:
        return [*terms, "logit_rho"]


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", first, second)
