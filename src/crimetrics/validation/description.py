"""The numbers of a paper's first table: the scores by outcome, their correlations, and the follow-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.disclosure import Disclosure
from crimetrics.evaluation.binning import Binning, binning
from crimetrics.evaluation.performance import flattened
from crimetrics.evaluation.score import Score, Scored
from crimetrics.stats.descriptive import cohens_d, correlation, mean_and_sd, median_follow_up
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.smoothing import round_grid


@dataclass(frozen=True)
class Spread:
    n: int
    mean: float | None = None
    sd: float | None = None
    lowest: float | str | None = None
    highest: float | str | None = None
    """For one outcome, an end may be only the bin that holds it, such as "28 or more"."""


@dataclass(frozen=True)
class ByOutcome:
    """One column's values, as the file has them."""

    everyone: Spread
    with_event: Spread
    without_event: Spread
    cohens_d: Estimate | None = None
    """Above 0 where the score points the expected way, also for a protective one."""

    def numbers(self) -> dict[str, Any]:
        found = vars(self.everyone) | {"with_event": self.with_event, "without_event": self.without_event}
        return found | (flattened({"cohens_d": self.cohens_d}) if self.cohens_d else {})


@dataclass(frozen=True)
class Correlation:
    a: str
    b: str
    n: int
    r: float | None


@dataclass(frozen=True)
class FollowUp:
    time_at_risk: ByOutcome
    median: float | None
    """By reverse Kaplan–Meier: how long people would have been followed, had no event ended it."""

    def numbers(self) -> dict[str, Any]:
        return {"median": self.median, "time_at_risk": self.time_at_risk.numbers()}


def describe_score(scored: Scored) -> ByOutcome:
    """The two outcomes are those at the horizon, with the weights of every other measure."""
    cohort, score = scored.cohort, scored.score
    outcomes = cohort.event, ~cohort.event & ~cohort.censored
    sides = _sides(binning(scored), outcomes, cohort.weights, cohort.disclosure)
    d = cohens_d(score.values, cohort.event, cohort.weights, cohort.clusters)
    everyone = _everyone(cohort, score.as_given(score.values))
    return ByOutcome(everyone, *sides, Estimate(None) if sides[0].mean is None else d)


def describe_follow_up(cohort: Cohort) -> FollowUp | None:
    time, weights = cohort.time, cohort.sampling_weights
    if time is None:
        return None
    # Here the outcome is an event at any time, which is known for everyone.
    rule, longest = Disclosure(clusters=cohort.clusters), float(time.max())
    cut = Binning.of(Score("time", time), [longest, *round_grid(0, longest, most=200).tolist()], rule)
    at_risk = ByOutcome(_everyone(cohort, time), *_sides(cut, (cohort.ever, ~cohort.ever), weights, rule))
    return FollowUp(at_risk, median_follow_up(time, cohort.ended, weights))


def correlations(cohort: Cohort, scores: Sequence[Score]) -> tuple[Correlation, ...]:
    """Of the scores as the file has them, each pair on the rows that have both."""
    found = []
    for first, second in combinations(scores, 2):
        rows = ~np.isnan(first.values + second.values)
        weights = None if cohort.sampling_weights is None else cohort.sampling_weights[rows]
        r = correlation(first.as_given(first.values[rows]), second.as_given(second.values[rows]), weights)
        found.append(Correlation(first.name, second.name, int(rows.sum()), r))
    return tuple(found)


def _everyone(cohort: Cohort, values: Floats) -> Spread:
    mean, sd = mean_and_sd(values, cohort.sampling_weights)
    return Spread(len(values), mean, sd, float(values.min()), float(values.max()))


def _sides(
    cut: Binning, outcomes: tuple[Bools, Bools], weights: Floats | None, rule: Disclosure
) -> tuple[Spread, Spread]:
    """Only the counts if either side is a few people, as the other side and everyone would give theirs."""
    hidden = any(not rows.any() or rule.exposes(np.flatnonzero(rows)) for rows in outcomes)

    def side(rows: Bools) -> Spread:
        values = cut.score.values[rows]
        if hidden:
            return Spread(len(values))
        mean, sd = mean_and_sd(cut.score.as_given(values), None if weights is None else weights[rows])
        # An exact end would give the outcome of whoever has that value, and of everyone beyond it.
        ends = [cut.bin_of(float(end)) for end in (values.min(), values.max())]
        return Spread(len(values), mean, sd, *(reversed(ends) if cut.score.protective else ends))

    return side(outcomes[0]), side(outcomes[1])
