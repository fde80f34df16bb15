"""People with the trait who hide it where the true count would give them away (Blair and Imai, 2012)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.stats.logistic import logit
from crimetrics.stats.products import cross_products
from crimetrics.surveys.itemcount.parts.base import Event, Factor, Part, Reported, State
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import bernoulli, possible

INTERCEPT_SCALE, SLOPE_SCALE = 10.0, 2.5
"""Of the Cauchy priors of Gelman, Jakulin, Pittau and Su (2008)."""
START = 0.2


class Liars(Part):
    """A logistic regression for each kind: "ceiling" if all the control items apply, "floor" if none does."""

    name = "liar"

    @property
    def is_needed(self) -> bool:
        return bool(self.extensions.liars)

    @property
    def width(self) -> int:
        return len(self.patterns.designs["liars"])

    @property
    def size(self) -> int:
        return self.fitted_to_counts * self.width

    @property
    def fitted_to_counts(self) -> int:
        return len(self.extensions.liars)

    @property
    def fragile(self) -> slice:
        return self.whole

    def branch(self, state: State) -> list[State]:
        return [state, replace(state, lies=True)] if state.trait else [state]

    def offset(self, state: State, rows: Patterns) -> Floats | float:
        if not state.lies:
            return 0.0
        return possible(np.any([_tempted(kind, state, rows) for kind in self.extensions.liars], axis=0))

    def factors(self, states: Sequence[State], rows: Patterns) -> Iterator[Factor]:
        for place, kind in enumerate(self.extensions.liars):
            for state in states:
                if state.trait and not state.careless:
                    term = partial(
                        bernoulli, rows.designs["liars"], state.lies, among=_tempted(kind, state, rows)
                    )
                    yield Factor([state], term, slice(place * self.width, (place + 1) * self.width))

    def prior(self, parameters: Floats) -> tuple[float, Floats, Floats] | None:
        if not self.extensions.liar_prior:
            return None
        scaled = self._in_scales @ parameters
        height = 1 + scaled**2
        gradient = (-2 * scaled / height) @ self._in_scales
        return (
            -float(np.log(height).sum()),
            gradient,
            cross_products(self._in_scales.T, 2 * (2 - height) / height**2),
        )

    def start(self) -> Floats:
        return np.tile(logit(START) * np.eye(self.width)[0], len(self.extensions.liars))

    def reported(self, parameters: Floats) -> Reported:
        basis, kinds = self.patterns.bases["liars"], self.extensions.liars
        names = [name for kind in kinds for name in (kind, *(f"{kind}: {term}" for term in basis.names[1:]))]
        jacobian = np.kron(np.eye(len(kinds)), basis.unscale)
        return Reported(names, jacobian @ parameters, jacobian)

    def shares(self) -> dict[str, tuple[Event, Event | None]]:
        arms, found = range(1, self.patterns.arms + 1), dict[str, tuple[Event, Event | None]]()
        for kind in self.extensions.liars:
            lying = Event(partial(_lying, kind), arms)
            found[f"{kind}_liars"] = lying, None
            found[f"{kind}_lying"] = lying, Event(partial(_tempted, kind), arms)
        return found

    @cached_property
    def _in_scales(self) -> Floats:
        """To the log odds at the mean and per spread of each term, divided by their priors' scales."""
        basis = self.patterns.bases["liars"]
        matrix = basis.unscale * basis.spreads[:, None] / SLOPE_SCALE
        matrix[0] = np.eye(self.width)[0] / INTERCEPT_SCALE
        return np.kron(np.eye(len(self.extensions.liars)), matrix)


def _tempted(kind: str, state: State, rows: Patterns) -> Bools:
    at_the_edge = state.control_count(rows) == (rows.items if kind == "ceiling" else 0)
    return at_the_edge & rows.treated & (state.trait and not state.careless)


def _lying(kind: str, state: State, rows: Patterns) -> Bools:
    return _tempted(kind, state, rows) & state.lies
