"""Fitted models of the time to one kind of event."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.points import LevelPoints
from crimetrics.scoring.rule import Rule
from crimetrics.scoring.trees import Trees
from crimetrics.stats.logistic import expit

Link = Literal["cloglog", "probit", "logit", "period_logit"]


@dataclass(frozen=True, eq=False)
class Hazards(ABC):
    """Time runs in steps, whose lengths a model need not know."""

    @abstractmethod
    def risks(self, columns: Floats) -> Floats:
        """A line for each step: each row's risk by its end, if no other event could intervene."""

    @property
    @abstractmethod
    def steps(self) -> int: ...


def _normal(z: Floats) -> Floats:
    # NumPy has no error function, and scoring does without SciPy.
    tails = np.fromiter(map(math.erfc, (z / -math.sqrt(2)).ravel().tolist()), float, z.size)
    return tails.reshape(z.shape) / 2


def risks_from_periods(hazards: Floats) -> Floats:
    """From each period's chance of the event among those who begin it."""
    return 1 - np.cumprod(1 - hazards, axis=0)


LINKS: dict[Link, Callable[[Floats], Floats]] = {
    "cloglog": lambda z: -np.expm1(-np.exp(np.minimum(z, 50))),
    "probit": _normal,
    "logit": expit,
    "period_logit": lambda z: risks_from_periods(expit(z)),
}


@dataclass(frozen=True, eq=False)
class SingleIndex(Hazards):
    """One score shifts a baseline curve: the `link` of a step's risk is its intercept plus the score.

    The complementary log-log gives Cox's and Weibull's models, the probit the lognormal, and the logit the
    log-logistic. With `period_logit`, the sum is the logit of the hazard within that step.
    """

    rule: Rule
    link: Link
    intercepts: Floats

    def risks(self, columns: Floats) -> Floats:
        return LINKS[self.link](self.intercepts[:, None] + self.rule.score(columns))

    @property
    def steps(self) -> int:
        return len(self.intercepts)

    def of_score(self) -> "SingleIndex":
        """The same risks, from one column that holds the score."""
        return replace(self, rule=Linear(0.0, np.ones(1)))


@dataclass(frozen=True, eq=False)
class SplitPopulation(Hazards):
    """The chance of ever having the event, whose logit `ever` gives, times the `timing` of those who do."""

    ever: Rule
    timing: SingleIndex

    def risks(self, columns: Floats) -> Floats:
        return expit(self.ever.score(columns)) * self.timing.risks(columns)

    @property
    def steps(self) -> int:
        return self.timing.steps


@dataclass(frozen=True, eq=False)
class Periods(Hazards):
    """Discrete time. The rule scores the logit of a period's hazard from the columns and its `codes`."""

    rule: Rule
    codes: Floats
    """A row for each period."""

    def risks(self, columns: Floats) -> Floats:
        logits = self.rule.score(in_each_period(columns, self.codes))
        return risks_from_periods(expit(logits.reshape(self.steps, len(columns))))

    @property
    def steps(self) -> int:
        return len(self.codes)


def in_each_period(columns: Floats, codes: Floats) -> Floats:
    """All rows with the first period's codes appended, then all with the second's, and so on."""
    return np.hstack([np.tile(columns, (len(codes), 1)), np.repeat(codes, len(columns), axis=0)])


@dataclass(frozen=True, eq=False)
class Rescaled(Hazards):
    """Other hazards, for which each column is first replaced by its points in `scales`."""

    hazards: Hazards
    scales: LevelPoints

    def risks(self, columns: Floats) -> Floats:
        return self.hazards.risks(self.scales.parts(columns))

    @property
    def steps(self) -> int:
        return self.hazards.steps


@dataclass(frozen=True, eq=False)
class LifeTables(Hazards):
    """A survival forest. A period's hazard is the `events` over those `at_risk`, summed over a row's leaves.

    Each leaf's value is its row in the two tables, which have a column for each period.
    """

    trees: Trees
    events: Floats
    at_risk: Floats

    def risks(self, columns: Floats) -> Floats:
        tables = np.hstack([self.events, self.at_risk]).T.take(self.trees.value.astype(int), axis=1)
        sums = self.trees.sums(columns, tables)
        return risks_from_periods(sums[: self.steps] / sums[self.steps :])

    @property
    def steps(self) -> int:
        return self.events.shape[1]
