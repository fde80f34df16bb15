"""The likelihood of the answers: a mixture over latent states, each a product of its parts' factors.

The observed information is the complete data's less the information lost by not seeing the state
(Louis, 1982; Oakes, 1999), so each factor supplies only its own derivatives.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.stats.products import CACHE_CELLS
from crimetrics.surveys.itemcount.mixture import Mixture, Placed
from crimetrics.surveys.itemcount.model import Extensions, Model
from crimetrics.surveys.itemcount.parts import PARTS, Control, Part, Trait
from crimetrics.surveys.itemcount.parts.base import Event, State
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import exp, possible


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The parameters are those of each part in turn."""

    patterns: Patterns
    model: Model
    extensions: Extensions = field(default_factory=Extensions)

    @cached_property
    def parts(self) -> dict[str, Part]:
        every = (kind(self.patterns, self.model, self.extensions) for kind in PARTS)
        return {part.name: part for part in every if part.is_needed}

    @property
    def trait(self) -> Trait:
        part = self.parts[Trait.name]
        assert isinstance(part, Trait)
        return part

    @property
    def control(self) -> Control:
        part = self.parts[Control.name]
        assert isinstance(part, Control)
        return part

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where each part's parameters lie."""
        ends = np.cumsum([0, *(part.size for part in self.parts.values())]).tolist()
        return {name: slice(ends[at], ends[at + 1]) for at, name in enumerate(self.parts)}

    @cached_property
    def size(self) -> int:
        return sum(part.size for part in self.parts.values())

    @cached_property
    def states(self) -> list[State]:
        states = [State()]
        for part in self.parts.values():
            states = [branch for state in states for branch in part.branch(state)]
        return states

    def split(self, parameters: Floats) -> dict[str, Floats]:
        return {name: parameters[at] for name, at in self.places.items()}

    def join(self, own: Mapping[str, Floats]) -> Floats:
        """The reverse of `split`. A part that is absent gets its start, and one that is short gets zeros."""
        parameters = np.zeros(self.size)
        for name, at in self.places.items():
            values = own[name] if name in own else self.parts[name].start()
            parameters[at][: len(values)] = values
        return parameters

    def __call__(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """What is maximised: the log-likelihood plus any log prior, with its gradient and information."""
        value, gradient, information = self.prior(parameters)
        for rows, mixture in self._pieces:
            found = mixture.derive(parameters, self.patterns.mass[rows])
            value += found.value
            gradient += found.gradient
            information += found.complete - found.lost
        return value, gradient, information

    def prior(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = 0.0, np.zeros(self.size), np.zeros((self.size, self.size))
        for name, at in self.places.items():
            if own := self.parts[name].prior(parameters[at]):
                value, gradient[at], information[at, at] = value + own[0], own[1], own[2]
        return value, gradient, information

    def complete_information(self, parameters: Floats) -> Floats:
        found = (mixture.derive(parameters, self.patterns.mass[rows]) for rows, mixture in self._pieces)
        return np.sum([each.complete for each in found], axis=0)

    def reweighted(self, mass: Floats) -> "Likelihood":
        other = replace(self, patterns=replace(self.patterns, mass=mass))
        # The mixtures do not depend on the masses.
        vars(other)["_pieces"] = self._pieces
        return other

    def scores(self, parameters: Floats, loadings: Floats) -> Floats:
        """`loadings` times each pattern's score vector, as a column."""
        found = np.empty((len(loadings), len(self.patterns)))
        for rows, mixture in self._pieces:
            np.matmul(loadings, mixture.scores(parameters, rows.stop - rows.start), out=found[:, rows])
        return found

    def gradient_of(self, parameters: Floats, rows: Ints) -> Floats:
        """The total score of some patterns, given in order."""
        patterns = self.patterns.take(rows)
        return self._of_answers(patterns).scores(parameters, len(rows)) @ patterns.mass

    def posterior(self, parameters: Floats) -> Floats:
        """Each pattern's chance of the trait, given its answers."""
        holders = [state.trait for state in self.states]
        return holders @ self._mixture(self.patterns, self.states).posteriors(parameters)

    def expected(self, parameters: Floats) -> Floats:
        """The table of counts by arm that the model predicts for these people."""
        table = np.zeros_like(self.patterns.table)
        every_count = np.arange(table.shape[1])[:, None]
        people = self._unanswered
        for rows in map(people.take, people.pieces(CACHE_CELLS // (len(every_count) * len(self.states)))):
            # One arm stands for all the piece's rows, so what depends only on arm and count is found once.
            imagined = replace(rows, count=every_count, arm=rows.arm[:1])
            table[rows.arm[0]] += self._of_answers(imagined).expected(parameters, rows.mass)
        return table

    def chance(self, parameters: Floats, event: Event) -> tuple[Floats, Floats]:
        """Each pattern's chance of the event, whatever its answers, and the gradient of their total."""
        people = self._unanswered
        arms = [np.full(len(people), arm) for arm in event.arms] or [people.arm]
        chances, gradient = np.zeros(len(people)), np.zeros(self.size)
        if event.with_outcome:
            people = replace(people, outcome=np.ones(len(people)))
        for arm in arms:
            for count in range(people.items + 2):
                rows = replace(people, count=np.full(len(people), count), arm=arm)
                for state in self.states:
                    if np.any(holds := event.holds(state, rows)):
                        log, derive = self._mixture(rows, [state]).product(parameters)
                        own = exp(log + possible(holds)) / len(arms)
                        chances += own
                        gradient += derive(rows.mass * own)
        return chances, gradient

    @property
    def _unanswered(self) -> Patterns:
        return replace(self.patterns, admits=None, outcome=None)

    @cached_property
    def _pieces(self) -> list[tuple[slice, Mixture]]:
        pieces = self.patterns.pieces(max(CACHE_CELLS // self.size, 3000), by_arm=self._only_counts_the_trait)
        return [(rows, self._of_answers(self.patterns.take(rows))) for rows in pieces]

    @property
    def _only_counts_the_trait(self) -> bool:
        """Whether the trait shows in nothing but the treated arms' counts."""
        return not self.control.layers and self.patterns.admits is None and self.patterns.outcome is None

    def _of_answers(self, rows: Patterns) -> Mixture:
        if not self._only_counts_the_trait or rows.arm[-1]:
            return self._mixture(rows, self.states)
        # These answers are the same with and without the trait, so its states sum to one.
        return self._mixture(rows, [state for state in self.states if not state.trait], self.trait)

    def _mixture(self, rows: Patterns, states: Sequence[State], left_out: Part | None = None) -> Mixture:
        factors = []
        for name, part in self.parts.items():
            first = self.places[name].start
            for factor in () if part is left_out else part.factors(states, rows):
                at = slice(first + factor.at.start, first + factor.at.stop)
                if factor.states:
                    factors.append(Placed(factor.term, at, [*map(states.index, factor.states)]))
        offsets = [sum(part.offset(state, rows) for part in self.parts.values()) for state in states]
        return Mixture(offsets, factors)
