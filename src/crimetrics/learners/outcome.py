"""What a model learns from, and what its risks are judged against."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort

Outcome = Bools | Cohort
"""Who had the event, or a cohort with times and horizons."""


def outcome_of(cohort: Cohort) -> Outcome:
    return cohort if cohort.horizons else cohort.event


@dataclass(frozen=True, eq=False)
class Observed:
    """Shaped like the risks: a value for each row, and with horizons a line for each."""

    event: Bools
    weights: Floats | None = None
    """They average to 1 in each line."""

    @classmethod
    def of(cls, outcome: Outcome) -> "Observed":
        if not isinstance(outcome, Cohort):
            return cls(outcome)
        lines = outcome.at_each_horizon()
        event = np.array([each.event for each in lines])
        weights = np.array([np.ones(len(each)) if each.weights is None else each.weights for each in lines])
        weights /= weights.mean(axis=1, keepdims=True).clip(1e-300)
        which = slice(None) if outcome.horizons else 0
        return cls(event[which], None if (weights == 1).all() else weights[which])

    def take(self, rows: Bools | Ints) -> "Observed":
        return Observed(self.event[..., rows], None if self.weights is None else self.weights[..., rows])

    @property
    def by_horizon(self) -> list["Observed"]:
        weights = [None] * len(self.event) if self.weights is None else self.weights
        return [Observed(*each) for each in zip(self.event, weights, strict=True)]

    def losses(self, risks: Floats) -> Floats:
        """Each row's weighted squared error, averaged over any horizons."""
        squares = np.square(risks - self.event) * (1.0 if self.weights is None else self.weights)
        return squares if squares.ndim == 1 else squares.mean(axis=0)

    def brier(self, risks: Floats) -> float:
        return float(self.losses(risks).mean())


def base_logit(event: Bools) -> float:
    return float(np.log(event.sum() / (~event).sum()))
