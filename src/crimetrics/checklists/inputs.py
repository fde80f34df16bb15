"""From the user's columns to the cases that the study needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Ints
from crimetrics.checklists.derivation import Cases
from crimetrics.checklists.rotations import SUBSETS
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.horizons import still_followed
from crimetrics.cohort.intake import take_in
from crimetrics.cohort.summary import Definition
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.inputs import input_of
from crimetrics.data.prorating import usual_max_omitted
from crimetrics.data.roles import Ordered, as_categories, as_groups, as_ratings
from crimetrics.data.roles.ratings import refuse_total
from crimetrics.data.sample import Sample
from crimetrics.errors import InputError
from crimetrics.evaluation.leaks import find_leaks, refuse_leaks
from crimetrics.report.wording import counted, listed
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.items import MAX_ITEMS, items_of

FEWEST_PER_CLASS = 2 * SUBSETS


@dataclass(frozen=True, eq=False)
class Inputs:
    sample: Sample
    names: Definition
    checklist: Checklist
    cases: Cases
    by: Column | None
    subsets: Ints | None
    subsets_column: str | None


def prepare(
    dataset: Dataset,
    event: str | float | None,
    levels: Sequence[str] | None,
    max_omitted: int | None,
    **follow_up: Any,
) -> Inputs:
    """`follow_up` goes to `take_in`."""
    _check_roles(dataset)
    intake = take_in(dataset, event, **follow_up, needs_horizon=True)
    if column := intake.dataset.optional("subsets"):
        intake = intake.drop(column.missing, "no subset")
    scales = as_ratings(intake.dataset.many("items"), levels, intake.ever.astype(float))
    checklist = _checklist(intake.dataset, scales, max_omitted)
    ratings = np.column_stack([scale.values for scale in scales])
    refuse_total(intake.dataset.many("items"), ratings)
    items = [input_of(*pair)[0] for pair in zip(intake.dataset.many("items"), scales, strict=True)]
    trusted = refuse_leaks(
        find_leaks(items, (scale.values for scale in scales), intake.ever), dataset, "items"
    )
    dropped = checklist.too_many_omitted(ratings)
    intake = intake.drop(dropped, f"more than {counted(checklist.max_omitted, 'item')} omitted")
    dataset, cohort, ratings = intake.dataset, intake.cohort, ratings[~dropped]

    _check_classes(dataset.one("outcome"), cohort)
    if cohort.horizon is not None and cohort.censored.any() and still_followed(cohort) < FEWEST_PER_CLASS:
        raise InputError(
            f"Too few people are still at risk at --horizon {cohort.horizon:g} for five subsets: "
            f"{still_followed(cohort)}, where {FEWEST_PER_CLASS} are needed. Choose a shorter horizon.",
            "horizon",
        )
    subsets = _subsets(column, cohort) if (column := dataset.optional("subsets")) else None
    omitted = np.isnan(ratings)
    for column, rated in zip(dataset.many("items"), (~omitted).sum(axis=0), strict=True):
        if rated < 2:
            raise column.error("fewer than two people are rated on it. Leave this item out.")

    # A fixed order of rows makes every random draw independent of how the file happens to be sorted.
    by_name = np.argsort([item.name.casefold() for item in checklist.items])
    keys = [*np.nan_to_num(ratings, nan=np.inf).T[by_name], *cohort.sort_keys, cohort.people, subsets]
    by = dataset.optional("by")
    rows = np.lexsort(
        [key for key in (None if by is None else as_groups(by).codes, *keys) if key is not None]
    )
    counted_levels = tuple(np.sort(item.counted(np.array(item.levels))) for item in checklist.items)
    return Inputs(
        replace(dataset.sample, notes=(*dataset.sample.notes, *trusted)),
        intake.names,
        checklist,
        Cases.coded(checklist.complete(ratings[rows]), omitted[rows], counted_levels, cohort.take(rows)),
        None if by is None else by.take(rows),
        None if subsets is None else subsets[rows],
        None if subsets is None else dataset.one("subsets").name,
    )


def _check_roles(dataset: Dataset) -> None:
    items = [column.name for column in dataset.many("items")]
    if not 2 <= len(items) <= MAX_ITEMS:
        raise InputError(
            f"--items names {counted(len(items), 'column')}; it needs 2 to {MAX_ITEMS}.", "items"
        )
    dataset.refuse_second_role("items", ("outcome", "id", "subsets"))
    if strangers := [column.name for column in dataset.many("reverse") if column.name not in items]:
        raise InputError(
            f"--reverse names {listed(strangers)}, which --items does not. Add it there.", "reverse"
        )


def _checklist(dataset: Dataset, scales: Sequence[Ordered], max_omitted: int | None) -> Checklist:
    if max_omitted is not None and max_omitted >= len(scales):
        raise InputError(f"--max-omitted must be below the number of items, {len(scales)}.", "max_omitted")
    protective = {column.name for column in dataset.many("reverse")}
    items = items_of(dataset.many("items"), scales, protective)
    return Checklist(tuple(items), usual_max_omitted(len(items)) if max_omitted is None else max_omitted)


def _check_classes(outcome: Column, cohort: Cohort) -> None:
    for found, kind in zip(cohort.outcome_counts, ("events", "non-events"), strict=True):
        if found < FEWEST_PER_CLASS:
            when = "" if cohort.horizon is None else f" at --horizon {cohort.horizon:g}"
            raise outcome.error(
                f"too few {kind}{when} for five subsets. At least {FEWEST_PER_CLASS} people of that kind "
                f"are needed, and it has {found}. Use a larger sample{when and ', or another horizon'}."
            )


def _subsets(column: Column, cohort: Cohort) -> Ints:
    subsets, people = as_categories(column), cohort.clusters
    if len(subsets.labels) != SUBSETS:
        found = f"{len(subsets.labels)} ({listed(subsets.labels)})"
        raise column.error(
            f"it must have five values, but has {found}. Leave out --subsets to draw them at random."
        )
    for code, label in enumerate(subsets.labels):
        own = cohort.take(subsets.codes == code)
        if not own.has_both_outcomes:
            raise column.error(
                f"subset {label} has {'only' if own.event.any() else 'no'} events, and each needs both "
                "outcomes. Leave out --subsets to draw balanced ones."
            )
    if people is not None:
        one_of_theirs = np.empty(people.max() + 1, dtype=int)
        one_of_theirs[people] = subsets.codes
        if (split := one_of_theirs[people] != subsets.codes).any():
            raise column.error("this person has rows in another subset too. Keep each person in one.", split)
    return subsets.codes
