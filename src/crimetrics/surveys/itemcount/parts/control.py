"""The count of the control items, which may depend on the trait and on denying it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.surveys.itemcount.counts import DISTRIBUTIONS, ControlCount
from crimetrics.surveys.itemcount.parts.base import Factor, Part, Reported, State
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.terms import TermOf, possible, tied

_KINDS = ("without the trait", "with the trait", "denying the trait")
_ADDED = ("(trait)", "(denies it)")


class Control(Part):
    """Parameters: the distribution's without the trait; what the trait adds; what denying it adds to that."""

    name = "control"

    @cached_property
    def distribution(self) -> ControlCount:
        return DISTRIBUTIONS[self.model.control](self.patterns.items, len(self.patterns.designs["control"]))

    @cached_property
    def layers(self) -> int:
        """How many sets of changes there are."""
        if self.model.dependence == "none" or self.patterns.arms > 1:
            return 0
        return 1 if self.patterns.admits is None else 2

    @cached_property
    def changed(self) -> Ints:
        """The distribution's parameters that each set changes."""
        if self.model.dependence == "shift":
            return self.distribution.intercepts.argmax(axis=0)
        return np.arange(self.distribution.size)

    @property
    def size(self) -> int:
        return self.distribution.size + self.layers * len(self.changed)

    @property
    def fitted_to_counts(self) -> int:
        bare = DISTRIBUTIONS[self.model.control](self.patterns.items, 1)
        changes = bare.equations if self.model.dependence == "shift" else bare.size
        return bare.size + (changes if self.layers else 0)

    @property
    def fragile(self) -> slice:
        return slice(self.distribution.size, self.size)

    def offset(self, state: State, rows: Patterns) -> Floats | float:
        if state.careless:
            return 0.0
        count = state.control_count(rows)
        return possible((count >= 0) & (count <= rows.items))

    def factors(self, states: Sequence[State], rows: Patterns) -> Iterator[Factor]:
        alike: dict[tuple[bool, bool, int], list[State]] = {}
        for state in states:
            if not state.careless:
                layer = min(state.trait + state.denies, self.layers)
                alike.setdefault((state.trait, state.lies, layer), []).append(state)
        design, first = rows.designs["control"], None
        for (_, _, layer), sharing in alike.items():
            count = sharing[0].control_count(rows).clip(0, rows.items)
            if first is not None:
                yield Factor(sharing, self.distribution.odds(design, count, first), self.whole)
                continue
            if self.distribution.has_odds and not self.layers:
                # All states share the first one's term, and each of the others adds its odds against that.
                first, sharing = count, [*chain(*alike.values())]
            term: TermOf = partial(self.distribution.term, design=design, count=count)
            targets = self._targets(layer)
            if layer:
                term = partial(tied, term, targets, self.model.dependence == "shift")
            yield Factor(sharing, term, slice(0, len(targets)))

    def split(self, parameters: Floats) -> list[Floats]:
        """The distribution's parameters for people without the trait, with it, and who deny it."""
        layers = (self._targets(min(layer, self.layers)) for layer in range(len(_KINDS)))
        return [np.bincount(targets, parameters[: len(targets)]).astype(float) for targets in layers]

    def join(self, kinds: Sequence[Floats]) -> Floats:
        """The reverse of `split`."""
        return np.concatenate([kinds[0], *np.diff(kinds, axis=0)[: self.layers, self.changed]])

    def reported(self, parameters: Floats) -> Reported:
        distribution, basis = self.distribution, self.patterns.bases["control"]
        names, found = distribution.names(basis.names), []
        is_full = self.layers and self.model.dependence == "full"
        for layer, own in enumerate(self.split(parameters)[: self.layers + 1 if is_full else 1]):
            values, jacobian = distribution.reported(own, basis.unscale)
            targets = self._targets(layer)
            found.append((values, jacobian[:, targets] @ np.eye(len(targets), self.size)))
        if is_full:
            names = [f"{name}, {kind}" for kind in _KINDS[: len(found)] for name in names]
        else:
            for added in _ADDED[: self.layers]:
                names += distribution.names([added]) if distribution.equations > 1 else [added]
            found.append((parameters[self.fragile], np.eye(self.size)[self.fragile]))
        return Reported(names, *(np.concatenate(each) for each in zip(*found, strict=True)))

    def _targets(self, layer: int) -> Ints:
        return np.concatenate([np.arange(self.distribution.size), *[self.changed] * layer])
