"""The same score in different groups of people."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.column import Column
from crimetrics.data.disclosure import group_members
from crimetrics.data.roles import Categories, as_groups
from crimetrics.data.text import caseless, listed, quoted
from crimetrics.errors import InputError
from crimetrics.evaluation.measures import MEASURES
from crimetrics.evaluation.performance import UNKNOWN, Performance, assess, flattened
from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.splits import Splits
from crimetrics.report import wording
from crimetrics.stats.contrasts import difference, exponentiated, ratio
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.homogeneity import ChiSquared, equal_aucs, equal_proportions
from crimetrics.stats.smoothing import (
    Curve,
    equal_risk_at_equal_score,
    inner_grid,
    log_odds_at_equal_score,
)

TESTED_RATES = ("false_positive_rate", "false_negative_rate", "ppv")
MOST_CURVES = 4
FEWEST_FOR_CURVE = 20


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of a cohort's rows. One grouping serves every score of those rows."""

    names: Sequence[str]
    splits: Sequence[Splits]
    positions: Sequence[Ints]
    """Each group's places among the stacked rows."""
    reference: int
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, column: Column | None, splits: Splits, reference: object = None) -> "Grouping | None":
        """`column` is row for row with the cohort. The reference is by default the largest group."""
        if column is None:
            if reference is not None:
                raise InputError("--reference needs --by. Name that column too.", "by")
            return None
        found = as_groups(column, splits.cohort.clusters)
        members = group_members(found.codes, len(found.labels), splits.cohort.clusters)
        taken = {
            name: splits.take(rows) for name, rows in zip(found.labels, members, strict=True) if len(rows)
        }
        names, sizes = list(taken), [len(rows) for _, rows in taken.values()]
        base = max(range(len(names)), key=sizes.__getitem__, default=0)
        if reference is not None:
            base = _place(str(reference), column.name, names)
        notes = _about_left_out(column.name, found, members)
        return cls(
            names, [own for own, _ in taken.values()], [rows for _, rows in taken.values()], base, notes
        )

    def pooled(self, cohort: Cohort, groups: Sequence[int]) -> tuple[Ints, Cohort, Ints, Floats | None]:
        """These groups' stacked rows, their cohort, each row's group, and its weight within that group."""
        rows = np.concatenate([self.positions[at] for at in groups])
        own = [self.splits[at].stacked for at in groups]
        weights = None
        if any(each.weights is not None for each in own):
            weights = np.concatenate(
                [np.ones(len(each)) if each.weights is None else each.weights for each in own]
            )
        return rows, cohort.take(rows), np.repeat(np.arange(len(own)), [len(each) for each in own]), weights


@dataclass(frozen=True)
class Group:
    name: str
    performance: Performance
    contrasts: dict[str, Estimate]
    """With the reference group, which has none itself."""
    curve: Curve | None
    """The observed rate against the score."""

    def numbers(self) -> dict[str, Any]:
        return self.performance.numbers() | {"vs_reference": flattened(self.contrasts) or None}


def assess_groups(scored: Scored, grouping: Grouping, in_detail: bool) -> tuple[Group, ...]:
    """The detail is the odds ratios and the curves."""
    parts = [
        replace(scored, splits=splits, score=scored.score.take(rows))
        for splits, rows in zip(grouping.splits, grouping.positions, strict=True)
    ]
    results = [assess(part) for part in parts]
    if parts and scored.score.cutoff is not None:
        for at in scored.cohort.disclosure.withheld(grouping.positions, scored.score.flagged):
            results[at] = results[at].without_error_rates()
    largest = sorted(range(len(parts)), key=lambda at: -results[at].n)[:MOST_CURVES]
    found = []
    for at, name in enumerate(grouping.names):
        contrasts = {} if at == grouping.reference else _contrasts(results[at], results[grouping.reference])
        if contrasts and in_detail:
            contrasts["odds_ratio"] = _odds_ratio(scored, grouping, at)
        found.append(
            Group(name, results[at], contrasts, _curve(parts[at]) if in_detail and at in largest else None)
        )
    return tuple(found)


def group_tests(scored: Scored, grouping: Grouping, groups: Sequence[Group]) -> dict[str, ChiSquared | None]:
    """Whether the groups differ at all. "calibration" is whether a score means the same risk in each."""
    if len(groups) < 2:
        return {}
    rows, everyone, group, weights = grouping.pooled(scored.cohort, range(len(groups)))
    score = scored.score.linear[rows]
    rates = () if scored.score.cutoff is None else TESTED_RATES
    return {
        "auc": equal_aucs([each.performance["auc"] for each in groups]),
        "calibration": equal_risk_at_equal_score(everyone.event, score, group, everyone.clusters, weights),
        **{key: equal_proportions([each.performance[key] for each in groups]) for key in rates},
    }


def about_groups(score: str, groups: Sequence[Group], tests: Mapping[str, ChiSquared | None]) -> list[str]:
    """One note for each reason, naming all the groups that it concerns."""
    concerned = defaultdict(list)
    for group in groups:
        reasons = group.performance.reasons()
        if group.contrasts.get("odds_ratio") == UNKNOWN:
            reasons.append("too few people with each outcome and a like score to give an odds ratio")
        for reason in reasons:
            concerned[reason].append(group.name)
    notes = [f"{score} in {wording.listed(names, len(names))}: {why}." for why, names in concerned.items()]
    if None in tests.values():
        notes.append(f"{score}: the groups are tested only on measures that at least two of them can give.")
    return notes


def _about_left_out(by: str, found: Categories, members: Sequence[Ints]) -> list[str]:
    sizes = np.bincount(found.codes, minlength=len(found.labels) + 1)
    if not sizes[-1]:
        return []
    cover = ""
    for name, rows, size in zip(found.labels, members, sizes, strict=False):
        if len(rows) < size:
            who = "ten people drawn at random from" if len(rows) else "the group"
            cover = (
                f" So that subtraction cannot show their outcomes, they also leave out {who} {quoted(name)}."
            )
    return [f"The figures by {by} leave out a few people whose groups are too small to show.{cover}"]


def _place(reference: str, by: str, names: Sequence[str]) -> int:
    """The reference is a group's name, or `COL=NAME` as in `regress`."""
    column, _, value = reference.partition("=")
    for wanted in [reference, value.strip()] if caseless(column.strip()) == caseless(by) else [reference]:
        for at, name in enumerate(names):
            if caseless(wanted) == caseless(name):
                return at
    raise InputError(
        f"--reference {quoted(reference)} is not a group of ten people or more. Choose from {listed(names)}.",
        "reference",
    )


def _contrasts(group: Performance, base: Performance) -> dict[str, Estimate]:
    found = {"observed": difference(group.observed, base.observed)}
    for key in group.measures:
        if key == "eo":
            found["eo_ratio"] = ratio(group[key], base[key])
        elif MEASURES[key].section != "hazard":
            found[key] = difference(group[key], base[key])
    return found


def _odds_ratio(scored: Scored, grouping: Grouping, at: int) -> Estimate:
    rows, both, group, weights = grouping.pooled(scored.cohort, (at, grouping.reference))
    score = scored.score.take(rows).linear
    return exponentiated(log_odds_at_equal_score(both.event, score, group == 0, both.clusters, weights))


def _curve(scored: Scored) -> Curve | None:
    score = scored.score
    if min(scored.splits.cohort.outcome_counts) < FEWEST_FOR_CURVE:
        return None
    # A norm table has too few risks to draw a curve through.
    if score.is_risk:
        return scored.calibration_curve
    grid = np.array(list(score.words)) if score.words else inner_grid(score.values)
    return scored.smooth_risk.curve(grid) if scored.smooth_risk else None
