"""Who, of the people with the trait, denies it when asked directly (Eady, 2017)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.surveys.itemcount.parts.base import Event, Factor, Part, Reported, State
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import bernoulli, odds, possible

ARM_TERM = "(had the sensitive item)"


class Misreport(Part):
    """Nobody claims a trait that they lack. The arm is a term, as the list may sway the direct answer."""

    name = "misreport"

    @property
    def is_needed(self) -> bool:
        return self.patterns.admits is not None

    @property
    def size(self) -> int:
        return len(self.patterns.designs["misreport"]) + 1

    @property
    def fragile(self) -> slice:
        return self.whole

    def branch(self, state: State) -> list[State]:
        return [state, replace(state, denies=True)] if state.trait else [state]

    def offset(self, state: State, rows: Patterns) -> Floats | float:
        return 0.0 if rows.admits is None else possible(rows.admits == (state.trait and not state.denies))

    def factors(self, states: Sequence[State], rows: Patterns) -> Iterator[Factor]:
        design = np.vstack([rows.designs["misreport"], np.broadcast_to(rows.treated, len(rows))])
        yield Factor(
            [state for state in states if state.trait], partial(bernoulli, design, False), self.whole
        )
        yield Factor([state for state in states if state.denies], partial(odds, design), self.whole)

    def reported(self, parameters: Floats) -> Reported:
        basis, jacobian = self.patterns.bases["misreport"], np.eye(self.size)
        jacobian[:-1, :-1] = basis.unscale
        return Reported([*basis.names, ARM_TERM], jacobian @ parameters, jacobian)

    def shares(self) -> dict[str, tuple[Event, Event | None]]:
        return {"denying": (Event(lambda state, _: state.denies), Event(lambda state, _: state.trait))}
