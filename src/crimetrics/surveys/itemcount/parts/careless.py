"""People who answer without regard to the items (Blair, Chou and Imai, 2019)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.logistic import logit
from crimetrics.surveys.itemcount.parts.base import Event, Factor, Part, Reported, State
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import bernoulli, odds, possible

START = 0.02


class Careless(Part):
    """One share in all arms gives the highest count ("topcode"), or any count alike ("uniform")."""

    name = "error"

    @property
    def is_needed(self) -> bool:
        return self.extensions.errors is not None

    @property
    def size(self) -> int:
        return 1

    @property
    def fitted_to_counts(self) -> int:
        return 1

    def branch(self, state: State) -> list[State]:
        return [state] if state.lies else [state, replace(state, careless=True)]

    def offset(self, state: State, rows: Patterns) -> Floats | float:
        if not state.careless:
            return 0.0
        highest = rows.items + rows.treated
        if self.extensions.errors == "topcode":
            return possible(rows.count == highest)
        return possible(rows.count <= highest) - np.log(highest + 1)

    def factors(self, states: Sequence[State], rows: Patterns) -> Iterator[Factor]:
        intercept = np.ones((1, len(rows)))
        yield Factor(states, partial(bernoulli, intercept, False), self.whole)
        yield Factor([state for state in states if state.careless], partial(odds, intercept), self.whole)

    def start(self) -> Floats:
        return logit(np.array([START]))

    def reported(self, parameters: Floats) -> Reported:
        return Reported(["Intercept"], parameters, np.eye(1))

    def shares(self) -> dict[str, tuple[Event, Event | None]]:
        return {"errors": (Event(lambda state, _: state.careless), None)}
