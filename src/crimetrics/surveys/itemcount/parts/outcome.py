"""The trait as a predictor of a yes/no or numeric outcome (Imai, Park and Greene, 2015)."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.logistic import logit
from crimetrics.stats.products import cross_products
from crimetrics.surveys.itemcount.parts.base import Event, Factor, Part, Reported, State
from crimetrics.surveys.itemcount.parts.trait import COUNT_TERM
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, bernoulli

TRAIT_TERM = "trait"
SPREAD_TERM = "(residual SD)"


class Outcome(Part):
    """Parameters: a number's log spread; the covariates; the trait; with dependence, the control count."""

    name = "outcome"

    @property
    def is_needed(self) -> bool:
        return self.patterns.outcome is not None

    @property
    def terms(self) -> slice:
        """Where the covariates' coefficients lie."""
        first = 0 if self.patterns.outcome_scale is None else 1
        return slice(first, first + len(self.patterns.designs["outcome"]))

    @property
    def has_count(self) -> bool:
        return self.model.dependence != "none"

    @property
    def size(self) -> int:
        return self.terms.stop + 1 + self.has_count

    @property
    def fragile(self) -> slice:
        return slice(self.terms.stop, self.size)

    def factors(self, states: Sequence[State], rows: Patterns) -> Iterator[Factor]:
        if rows.outcome is None:
            return
        for state in states:
            count = [state.centred_count(rows)] if self.has_count else []
            design = np.vstack([rows.designs["outcome"], np.full(len(rows), float(state.trait)), *count])
            if rows.outcome_scale is None:
                yield Factor([state], partial(bernoulli, design, rows.outcome), self.whole)
            else:
                yield Factor(
                    [state], partial(_normal, design, rows.outcome, rows.outcome_scale[1]), self.whole
                )

    def start(self) -> Floats:
        """The regression without the trait, or for a yes/no outcome its first step from the mean."""
        rows, start = self.patterns, np.zeros(self.size)
        assert rows.outcome is not None
        # The design is orthonormal, so these are the least-squares coefficients.
        linear = rows.designs["outcome"] @ (rows.mass * rows.outcome) / rows.mass.sum()
        if rows.outcome_scale is None:
            rate = np.clip(linear[0], 0.01, 0.99)
            start[self.terms] = np.append(logit(rate), 4 * linear[1:])
        else:
            start[0], start[self.terms] = math.log(max(1 - linear @ linear, 1e-6)) / 2, linear
        return start

    def reported(self, parameters: Floats) -> Reported:
        basis, first = self.patterns.bases["outcome"], self.terms.start
        # A covariate may itself be called "trait".
        names = [f"{name} (covariate)" if name == TRAIT_TERM else name for name in basis.names]
        names += [TRAIT_TERM, COUNT_TERM][: 1 + self.has_count]
        jacobian = np.eye(self.size)[first:]
        jacobian[: len(basis.names), self.terms] = basis.unscale
        if self.has_count:
            jacobian[0, -1] = -self.patterns.items / 2
        if self.patterns.outcome_scale is None:
            return Reported(names, jacobian @ parameters, jacobian)
        mean, spread = self.patterns.outcome_scale
        values = np.append(jacobian @ parameters, math.exp(parameters[0])) * spread
        values[0] += mean
        jacobian = np.vstack([jacobian * spread, values[-1] * np.eye(self.size)[0]])
        return Reported([*names, SPREAD_TERM], values, jacobian)

    def shares(self) -> dict[str, tuple[Event, Event | None]]:
        if self.patterns.outcome_scale is not None:
            return {}
        kinds = {"outcome_with_trait": lambda state, _: state.trait}
        kinds["outcome_without_trait"] = lambda state, _: not state.trait
        return {name: (Event(holds, with_outcome=True), Event(holds)) for name, holds in kinds.items()}


def _normal(design: Floats, standardised: Floats, unit: float, parameters: Floats) -> Term:
    log_spread = float(np.clip(parameters[0], -12, 12))
    precision = math.exp(-log_spread)
    residuals = (standardised - parameters[1:] @ design) * precision

    def derive() -> Derived:
        scores = [Score(0, residuals[None] ** 2 - 1), Score(1, residuals[None] * precision, design)]

        def information(weights: Floats) -> Floats:
            found = np.empty((len(parameters), len(parameters)))
            found[1:, 1:] = cross_products(design, weights * precision**2)
            found[0] = found[:, 0] = 2 * np.concatenate([each.total(weights) for each in scores])
            found[0, 0] += 2 * weights.sum()
            return found

        return scores, information

    return Term(-(residuals**2) / 2 - log_spread - math.log(unit * math.sqrt(2 * math.pi)), derive)
