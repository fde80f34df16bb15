"""A sum over states of products of factors, with its derivatives. It knows nothing of lists."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.surveys.itemcount.terms import Derived, Score, Term, TermOf, either, exp


@dataclass(frozen=True)
class Placed:
    """A factor, with the parameters that it takes and the numbers of the states that it is part of."""

    term: TermOf
    at: slice
    states: Sequence[int]


@dataclass(frozen=True)
class Derivatives:
    value: float
    gradient: Floats
    complete: Floats
    """The information if each row's state were known."""
    lost: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    offsets: Sequence[Floats | float]
    """For each state, the log of the part of its chance that has no parameters."""
    factors: Sequence[Placed]

    def expected(self, parameters: Floats, mass: Floats) -> Floats:
        """The total of the rows' chances of their answers."""
        _, common, logs = self._logs(parameters)
        return reduce(np.add, (exp(log + common) @ mass for log in logs))

    def posteriors(self, parameters: Floats) -> Floats:
        """Each state's chance given the answers, as a row."""
        logs = np.array(self._logs(parameters)[2])
        odds = exp(logs - logs.max(axis=0))
        return odds / odds.sum(axis=0)

    def product(self, parameters: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """For a single state: its log chance, and from the rows' weights to their total score."""
        terms, common, (log,) = self._logs(parameters)

        def derive(weights: Floats) -> Floats:
            scores = self._scores([term.derive() for term in terms])
            return _total(chain(*scores), weights, len(parameters))

        return log + common, derive

    def scores(self, parameters: Floats, rows: int) -> Floats:
        """Each row's score vector, as a column."""
        _, shares, derived = self._derived(parameters)
        return _multiplied_out(self._over_states(self._scores(derived), shares)[0], len(parameters), rows)

    def derive(self, parameters: Floats, mass: Floats) -> Derivatives:
        size, (log, shares, derived) = len(parameters), self._derived(parameters)
        weights: list[Floats] = [mass]
        for share in reversed(shares):
            own: Floats = weights[0] * share
            weights[:1] = weights[0] - own, own

        complete, lost = np.zeros((size, size)), np.zeros((size, size))
        for place, (factor, (_, information)) in enumerate(zip(self.factors, derived, strict=True)):
            if information:
                own = mass if place in self._common else reduce(np.add, [weights[at] for at in factor.states])
                complete[factor.at, factor.at] += information(own)
        # What is lost is the scores' variance over the states, accumulated as by Welford.
        mean, gaps = self._over_states(self._scores(derived), shares)
        for gap, own, share in zip(gaps, weights[1:], shares, strict=True):
            doubt = _multiplied_out(_times(gap, np.sqrt(own * (1 - share))), size, len(mass))
            lost += doubt @ doubt.T
        return Derivatives(float(mass @ log), _total(mean, mass, size), complete, lost)

    def _derived(self, parameters: Floats) -> tuple[Floats, list[Floats], list[Derived]]:
        """Each row's log chance, the shares that `_joined` gives, and each factor's derivatives."""
        terms, common, logs = self._logs(parameters)
        total, shares = _joined(logs)
        return total + common, shares, [term.derive() for term in terms]

    def _scores(self, derived: Sequence[Derived]) -> list[list[Score]]:
        """Each factor's, placed among all the parameters."""
        return [
            [Score(factor.at.start + first, slopes, design) for first, slopes, design in scores]
            for factor, (scores, _) in zip(self.factors, derived, strict=True)
        ]

    def _over_states(
        self, scores: Sequence[list[Score]], shares: Sequence[Floats]
    ) -> tuple[list[Score], list[list[Score]]]:
        """The mean of the states' scores, and each later state's less the mean of those before it."""
        first, *later = ([score for place in own for score in scores[place]] for own in self._own)
        mean, gaps = first, []
        for own, share in zip(later, shares, strict=True):
            gaps.append(_sum(own, _times(mean, -1.0)))
            mean = _sum(mean, _times(gaps[-1], share))
        return _sum(mean, *[scores[place] for place in self._common]), gaps

    @cached_property
    def _common(self) -> list[int]:
        """The factors of all states, which say nothing about the state."""
        return [at for at, factor in enumerate(self.factors) if len(factor.states) == len(self.offsets)]

    @cached_property
    def _own(self) -> list[list[int]]:
        """Each state's other factors."""
        others = [(at, factor) for at, factor in enumerate(self.factors) if at not in self._common]
        return [[at for at, factor in others if state in factor.states] for state in range(len(self.offsets))]

    def _logs(self, parameters: Floats) -> tuple[list[Term], Floats | float, list[Floats]]:
        terms = [factor.term(parameters[factor.at]) for factor in self.factors]
        logs = [
            np.asarray(sum((terms[at].log for at in own), offset))
            for own, offset in zip(self._own, self.offsets, strict=True)
        ]
        common = [terms[at].log for at in self._common]
        return terms, reduce(np.add, common) if common else 0.0, logs


def _joined(logs: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """The log of the states' total chance, and each later state's share of those up to it."""
    total, shares = logs[0], []
    for log in logs[1:]:
        total, share = either(total, log)
        shares.append(share)
    return total, shares


def _total(scores: Iterable[Score], weights: Floats, size: int) -> Floats:
    gradient = np.zeros(size)
    for score in scores:
        total = score.total(weights)
        gradient[score.first : score.first + len(total)] += total
    return gradient


def _sum(*addends: Sequence[Score]) -> list[Score]:
    """Scores of the same parameters and design become one."""
    found: dict[tuple[int, int, int], Score] = {}
    for score in chain(*addends):
        key = score.first, len(score.slopes), id(score.design)
        found[key] = (
            Score(score.first, found[key].slopes + score.slopes, score.design) if key in found else score
        )
    return list(found.values())


def _times(scores: Sequence[Score], factor: Floats | float) -> list[Score]:
    return [Score(first, slopes * factor, design) for first, slopes, design in scores]


def _multiplied_out(scores: Sequence[Score], size: int, rows: int) -> Floats:
    """With a row for each parameter."""
    into, filled = np.zeros((size, rows)), set()
    for first, slopes, design in scores:
        if design is None:
            into[first : first + len(slopes)] += slopes
            continue
        block = into[first : first + len(slopes) * len(design)].reshape(len(slopes), len(design), -1)
        if first in filled:
            block += slopes[:, None] * design
        else:
            np.multiply(slopes[:, None], design, out=block)
            filled.add(first)
    return into
