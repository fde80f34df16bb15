"""A validation study of one or more scores."""

from itertools import combinations

import numpy as np

from crimetrics import progress
from crimetrics.arrays import Bools
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.summary import CohortSummary
from crimetrics.evaluation.differences import difference
from crimetrics.evaluation.evaluate import Evaluation, evaluate
from crimetrics.evaluation.groups import Grouping
from crimetrics.evaluation.over_time import about_follow_up
from crimetrics.evaluation.reasons import about_difference, noted
from crimetrics.evaluation.recalibration import updates
from crimetrics.evaluation.score import Score, Scored
from crimetrics.evaluation.sites import Siting
from crimetrics.evaluation.splits import Splits
from crimetrics.report.document import Document
from crimetrics.report.wording import counted
from crimetrics.stats.estimate import Estimate
from crimetrics.validation.added_value import AddedValue, added_values
from crimetrics.validation.description import correlations, describe_follow_up, describe_score
from crimetrics.validation.findings import Comparison, Findings
from crimetrics.validation.inputs import Choices, Inputs
from crimetrics.validation.presentation import describe

# With more scores than this, added value is found only for the pairs that hold the first.
ALL_PAIRS_UP_TO = 4
FEW_EVENTS = 100


class Validation(Findings):
    def describe(self) -> Document:
        return describe(self)


def study(inputs: Inputs, choices: Choices) -> Validation:
    cohort, scores = inputs.cohort, inputs.scores
    pairs = list(combinations(scores, 2))
    steps = len(scores) + len(pairs)
    evaluations, recalibrations, descriptions, comparisons, added = {}, {}, {}, [], []
    scored: dict[str, Scored] = {}
    notes = [*_about_cohort(inputs), *about_follow_up(cohort, inputs.names), *inputs.notes]
    for done, score in enumerate(scores):
        progress.advance("Validating", done, steps)
        rows, members, (own,) = _rows_with(cohort, score)
        scored[score.name] = Scored(Splits.whole(members), own, choices.poisson)
        evaluations[score.name] = _evaluate(inputs, rows, scored[score.name], choices)
        recalibrations[score.name] = () if own.risk is None else updates(members, own.risk, choices.seed)
        descriptions[score.name] = describe_score(scored[score.name])
        notes += evaluations[score.name].notes
        if descriptions[score.name].cohens_d == Estimate(None):
            notes += noted(
                score.name, ["there is no Cohen's d, because an outcome has too few people or no spread"]
            )
        notes += _out_of_date(evaluations[score.name])
        if score.risk is not None and len(recalibrations[score.name]) < 2:
            reason = "a recalibration is not shown, because events are too few or it would reverse the score"
            notes += noted(score.name, [reason])
    for done, pair in enumerate(pairs, len(scores)):
        progress.advance("Comparing scores", done, steps)
        _, members, (first, second) = _rows_with(cohort, *pair)
        comparisons.append(_compare(members, first, second, scored))
        reasons = about_difference(comparisons[-1].auc)
        if comparisons[-1].auc.difference is not None and (
            len(scores) <= ALL_PAIRS_UP_TO or pair[0] is scores[0]
        ):
            added += added_values(members, (first, second), choices.seed)
            reasons += _about_added(added[-2:])
        notes += noted(f"{first.name} and {second.name}", reasons)
    return Validation(
        cohort=CohortSummary.of(cohort, inputs.names),
        norms=inputs.norms,
        poisson=choices.poisson,
        scores=evaluations,
        recalibrations=recalibrations,
        comparisons=tuple(comparisons),
        added_value=tuple(added),
        descriptions=descriptions,
        correlations=correlations(cohort, scores),
        follow_up=describe_follow_up(cohort),
        notes=tuple(dict.fromkeys(notes)),
        sample=inputs.sample,
    )


def _evaluate(inputs: Inputs, rows: Bools, scored: Scored, choices: Choices) -> Evaluation:
    """`scored` is of the `rows` that have the score."""
    by, site = (None if each is None else each.take(rows) for each in (inputs.by, inputs.site))
    grouping, siting = Grouping.of(by, scored.splits, choices.reference), Siting.of(site, scored.splits)
    return evaluate(scored, grouping, choices.seed, siting=siting)


def _rows_with(cohort: Cohort, *scores: Score) -> tuple[Bools, Cohort, tuple[Score, ...]]:
    rows = np.all([~np.isnan(score.values) for score in scores], axis=0)
    if rows.all():
        return rows, cohort, scores
    return rows, cohort.take(rows), tuple(score.take(rows) for score in scores)


def _compare(cohort: Cohort, first: Score, second: Score, alone: dict[str, Scored]) -> Comparison:
    """A score that loses no row to the other has been ranked already."""
    splits = Splits.whole(cohort)
    pair = (
        alone[each.name] if len(alone[each.name].cohort) == len(cohort) else Scored(splits, each)
        for each in (first, second)
    )
    gap = difference(*pair)
    return Comparison(first.name, second.name, len(cohort), gap.auc, gap.c_index)


def _out_of_date(found: Evaluation) -> list[str]:
    intervals = (found.overall[key].ci for key in ("eo", "slope") if key in found.overall.measures)
    if all(ci is None or ci[0] <= 1 <= ci[1] for ci in intervals):
        return []
    return [
        f"The risks of {found.name} do not fit these people. If they come from a model file, or an "
        "instrument that you can write down, the command update tests corrections and saves a new one."
    ]


def _about_added(both_ways: list[AddedValue]) -> list[str]:
    if any(each.odds_ratio.estimate is None for each in both_ways):
        return ["added value cannot be estimated: they say the same, or separate the outcomes perfectly"]
    if any(each.auc_gain is None for each in both_ways):
        return ["no gain in AUC is given over a reversed score, or where events are too few to hold some out"]
    return []


def _about_cohort(inputs: Inputs) -> list[str]:
    cohort, notes = inputs.cohort, []
    events = int(cohort.event.sum())
    if events < FEW_EVENTS:
        notes.append(
            f"With {counted(events, 'event')} the intervals are wide. A validation usually needs "
            f"{FEW_EVENTS} or more."
        )
    if cohort.time is not None and cohort.horizon is None:
        notes.append(
            "Harrell's C, the hazard ratios and the curves over time allow for unequal follow-up. The "
            "other figures count any event, however long a person was followed; add --horizon to correct "
            "them too."
        )
    if inputs.names.by and all(score.cutoff is None for score in inputs.scores):
        notes.append("Add --cutoff to compare the groups' false positive and false negative rates and PPV.")
    for score in inputs.scores:
        if score.protective:
            notes.append(
                f"{score.name} is protective: a lower score counts as a higher risk, and its odds and hazard "
                "ratios are for a fall in the score."
            )
        if lacking := int(np.isnan(score.values).sum()):
            notes.append(
                f"{score.name} is missing in {counted(lacking, 'row')}, which only the other scores use."
            )
    return notes
