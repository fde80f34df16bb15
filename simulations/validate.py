"""How often the intervals of `validate` hold the truth, in simulated cohorts.

Usage: python simulations/validate.py [SAMPLES | groups]
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crimetrics.cohort.censoring import censoring_indices
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.loading import load
from crimetrics.evaluation.evaluate import evaluate
from crimetrics.evaluation.groups import Grouping
from crimetrics.evaluation.performance import assess
from crimetrics.evaluation.score import Score, Scored
from crimetrics.evaluation.splits import Splits
from crimetrics.stats.auc import auc, difference_from, placements
from crimetrics.stats.concordance import harrell_c
from crimetrics.stats.contrasts import difference
from crimetrics.stats.cox import log_hazard_ratio
from crimetrics.stats.cutoffs import classify
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import expit
from crimetrics.stats.smoothing import log_odds_at_equal_score

SIZES = (160, 2_000)
POPULATION = 1_000_000
HORIZON = 1.0


@dataclass(frozen=True)
class Design:
    name: str
    rows_each: int = 1
    censored: bool = False
    recalled: float = 0.0
    """How much faster follow-up ends with each point of the total."""


DESIGNS = (
    Design("one row each"),
    Design("three rows each", rows_each=3),
    Design("censored", censored=True),
    Design("censored by score", censored=True, recalled=0.15),
)


def draw(design: Design, people: int, rng: np.random.Generator):
    """A total in whole points, a noisier rival, and event times that a person's rows partly share."""
    person = np.repeat(np.arange(people), design.rows_each)
    n = len(person)
    trait = 0.8 * rng.normal(size=people)[person] + 0.6 * rng.normal(size=n)
    total, rival = np.round(3 * trait), np.round(2 * trait + rng.normal(0, 1.5, n))
    luck = np.where(rng.random(n) < 0.8, rng.exponential(size=people)[person], rng.exponential(size=n))
    time = np.ceil(24 * luck / np.exp(0.25 * total - 1.2)) / 24
    stay = rng.exponential(2.5 * np.exp(-design.recalled * total))
    end = np.ceil(24 * np.minimum(stay, 3)) / 24 if design.censored else np.full(n, HORIZON)
    ids = person if design.rows_each > 1 else None
    cohort = Cohort(time <= end, ids, np.minimum(time, end), (HORIZON,))
    # The stated risks are somewhat too high and too extreme, as published ones tend to be.
    score = Score("total", total, risk=expit(0.35 * total - 0.8), cutoff=1.0)
    return cohort, score, rival


def modelled(cohort: Cohort, score: Score) -> Cohort:
    """With the model of censoring that the intake gives it."""
    if not cohort.censored.any():
        return cohort
    columns = load(pd.DataFrame({"total": score.values}), {"score": "total"}).many("score")
    return replace(cohort, censoring_indices=censoring_indices(cohort, columns))


def estimates(cohort: Cohort, score: Score, rival) -> dict[str, Estimate]:
    performance = assess(Scored(Splits.whole(cohort), score))
    found = {"observed": performance.observed, **performance.measures}
    for repeated in ("false_positive_rate", "false_negative_rate", "hazard_ratio_per_sd"):
        del found[repeated]
    first, second = (placements(cohort.event, each, cohort.weights) for each in (score.values, rival))
    gap = difference_from(cohort.event, first - second, cohort.clusters, cohort.weights)
    return found | {"difference in auc": gap.as_estimate()}


def group_gaps(cohort: Cohort, score: Score) -> dict[str, Estimate]:
    """Between two halves that do not differ."""
    half = (np.arange(len(cohort)) if cohort.clusters is None else cohort.clusters) % 2 == 0
    halves = []
    for rows in (half, ~half):
        group, values = cohort.take(rows), score.values[rows]
        (cutoff,) = classify(group.event, values, np.array([score.cutoff]), group.clusters, group.censoring)
        area = auc(group.event, values, group.clusters, group.weights)
        halves.append({"auc": area, "specificity": cutoff.specificity, "ppv": cutoff.ppv})
    gaps = {f"group gap in {key}": difference(halves[0][key], halves[1][key]) for key in halves[0]}
    odds = log_odds_at_equal_score(cohort.event, score.values, half, cohort.clusters, cohort.weights)
    return gaps | {"group odds ratio": odds}


def truth_for(design: Design, complete: dict[str, Estimate], rng: np.random.Generator) -> dict[str, float]:
    """What complete follow-up gives, except for two measures that depend on its length."""
    truth = {key: each.estimate for key, each in complete.items()}
    if design.censored:
        cohort, score, _ = draw(design, POPULATION, rng)
        truth["c_index"] = harrell_c(cohort.time, cohort.ever, score.values).estimate
        truth["hazard_ratio"] = np.exp(log_hazard_ratio(cohort.time, cohort.ever, score.values).estimate)
    return truth


def coverage(
    design: Design, people: int, samples: int, truth: dict[str, float], rng: np.random.Generator
) -> Counter:
    covered = Counter()
    for _ in range(samples):
        cohort, score, rival = draw(design, people, rng)
        cohort = modelled(cohort, score)
        # An interval that cannot be estimated counts as a miss.
        for key, found in (estimates(cohort, score, rival) | group_gaps(cohort, score)).items():
            covered[key] += found.ci is not None and found.ci[0] <= truth.get(key, 0) <= found.ci[1]
    return covered


def false_alarms(design: Design, people: int, groups: int, samples: int, rng: np.random.Generator) -> Counter:
    """How often each test of all the groups has p below 0.05, where the groups do not differ."""
    alarms = Counter()
    for _ in range(samples):
        cohort, score, _ = draw(design, people, rng)
        splits = Splits.whole(modelled(cohort, score))
        group = np.arange(len(cohort)) // design.rows_each % groups
        parts = [splits.take(np.flatnonzero(group == each)) for each in range(groups)]
        grouping = Grouping(list(map(str, range(groups))), *zip(*parts, strict=True), 0)
        tests = evaluate(Scored(splits, score), grouping, in_detail=False).group_tests
        alarms.update({key: test is not None and test.p < 0.05 for key, test in tests.items()})
    return alarms


def group_tests(samples: int) -> None:
    for number, design in enumerate(DESIGNS[:3]):
        for people, groups in ((200, 2), (500, 10)):
            alarms = false_alarms(design, people, groups, samples, np.random.default_rng([2008, number]))
            shares = ", ".join(f"{key} {100 * hits / samples:.1f}" for key, hits in alarms.items())
            print(f"{design.name}, {people} people in {groups} groups: {shares}", flush=True)


def main(samples: int) -> None:
    complete = estimates(*draw(DESIGNS[0], POPULATION, np.random.default_rng(2007)))
    print(f"Event rate {complete['observed'].estimate:.3f}, AUC {complete['auc'].estimate:.3f}")
    for number, design in enumerate(DESIGNS):
        rng = np.random.default_rng([2007, number + 1])
        truth = truth_for(design, complete, rng)
        for people in SIZES:
            covered = coverage(design, people, samples, truth, rng)
            shares = ", ".join(f"{key} {100 * hits / samples:.1f}" for key, hits in covered.items())
            print(f"{design.name}, {people} people: {shares}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["groups"]:
        group_tests(500)
    else:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000)
