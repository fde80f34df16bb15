"""Reading a comparison's rows, and putting them in an order that does not depend on the file's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.comparison.cases import Cases
from crimetrics.comparison.splitting import Splitter
from crimetrics.data.dataset import Dataset
from crimetrics.data.encoding import Input
from crimetrics.data.names import Spec
from crimetrics.data.predictors import is_spelled_out, read_predictors
from crimetrics.data.roles import as_groups
from crimetrics.data.text import quoted
from crimetrics.errors import InputError
from crimetrics.evaluation.sites import require_sites
from crimetrics.report.wording import counted, listed

FEWEST_COPIES = 20
MIXER = np.uint64(0x9E3779B97F4A7C15)


def read_cases(
    dataset: Dataset, cohort: Cohort, named: Spec, notes: list[str], splitter: Splitter | None = None
) -> Cases:
    predictors = read_predictors(dataset, without=_not_predictors(dataset, named, splitter, notes))
    ids, site = dataset.optional("id"), _sites(dataset, cohort)
    training = splitter.training(dataset) if splitter else None
    people, event = cohort.people, cohort.event
    if ids is not None and people is not None and training is not None:
        on_both_sides = np.isin(people, people[training]) & ~training
        if on_both_sides.any() and splitter and splitter.is_ordered:
            returning = counted(len(np.unique(people[on_both_sides])), "person", "people")
            notes.append(
                f"{returning} in the test rows had a training row too. They stay in, as a model in use also "
                "meets people who return."
            )
        elif on_both_sides.any():
            problem = "this test row's person is in the training rows too, which would flatter the models."
            raise ids.error(f"{problem} Put each person on one side, or leave out --split.", on_both_sides)

    patterns = _patterns(predictors.inputs, predictors.values)
    # A test row's outcome may not move even the rounding of a prediction.
    known = np.ones(len(event), dtype=bool) if training is None else training
    by = dataset.optional("by")
    keys = [
        site,
        None if by is None else as_groups(by).codes,
        *(key * known for key in cohort.sort_keys),
        people,
        patterns,
    ]
    order = np.lexsort([key for key in keys if key is not None])
    if people is None and (copies := _copies(patterns[known], event[known])):
        people = np.unique(patterns, return_inverse=True)[1]
        notes.append(_copies_note(copies, bool(np.isin(patterns[~known], patterns[known]).any())))
    return Cases(
        predictors.inputs,
        predictors.terms,
        predictors.values.take(order, axis=1),
        replace(cohort, people=people).take(order),
        None if training is None else training[order],
        order,
        None if site is None else site[order],
    )


def _sites(dataset: Dataset, cohort: Cohort) -> Ints | None:
    if (column := dataset.optional("site")) is None:
        return None
    if column.name == dataset.one("outcome").name:
        raise column.error("it is the outcome, so it cannot also be --site.")
    found = as_groups(column, cohort.clusters)
    require_sites(column, found.labels)
    return found.codes


def _not_predictors(dataset: Dataset, named: Spec, splitter: Splitter | None, notes: list[str]) -> list[str]:
    """Columns with another role, that a range or pattern caught by the way."""
    among = {column.name for column in dataset.many("predictors")}
    outcome = dataset.one("outcome").name
    if outcome in among and is_spelled_out(outcome, named):
        raise InputError(f'"{outcome}" is the outcome. Take it out of --predictors.', "predictors")
    for time in dataset.many("time"):
        if time.name in among and is_spelled_out(time.name, named):
            raise InputError(
                f"{quoted(time.name)} is the time at risk, which is not known beforehand. Take it out of "
                "--predictors.",
                "predictors",
            )
    barred = ("outcome", "time") if splitter and splitter.conditions else ("outcome", "split", "time")
    never = [column.name for option in barred for column in dataset.many(option)]
    unless_named = [
        column.name
        for option in ("id", "followed", "start", "split", "site")
        for column in dataset.many(option)
    ]
    roles = [*never, *(name for name in unless_named if not is_spelled_out(name, named))]
    caught = [name for name in dict.fromkeys(roles) if name in among]
    if caught:
        notes.append(f"Not used as a predictor, because it has another role: {listed(caught)}.")
    by = dataset.optional("by")
    if by is not None and by.name in among - set(caught) and not is_spelled_out(by.name, named):
        notes.append(
            f"{by.name} gives the groups, and is a predictor too, because a range or pattern in --predictors "
            "takes it in."
        )
    return caught


def _patterns(inputs: tuple[Input, ...], values: Floats) -> Ints:
    """A hash of each row's predictors. Levels count by name, because their numbers depend on other rows."""
    patterns = np.zeros(values.shape[1], dtype=np.uint64)
    for each, line in zip(inputs, values, strict=True):
        if each.kind == "category":
            names = np.array([*(level.casefold() for level in each.levels), ""], dtype=object)
            hashes = pd.util.hash_array(names)[np.fmin(line, len(each.levels)).astype(int)]
        else:
            hashes = pd.util.hash_array(np.nan_to_num(line, nan=np.inf))
        patterns = patterns * MIXER + hashes
    return patterns


def _copies(patterns: Ints, event: Bools) -> int:
    """How many rows repeat another, if look-alikes never differ in outcome, far beyond chance."""
    pattern = pd.factorize(patterns)[0]
    rows, events = np.bincount(pattern), np.bincount(pattern, event)
    if ((events > 0) & (events < rows)).any() or (rows > 1).sum() < FEWEST_COPIES:
        return 0
    rate = (event.sum() + 0.5) / (len(event) + 1)
    log_chance = np.logaddexp(rows * np.log(rate), rows * np.log1p(-rate)).sum()
    return len(event) - len(rows) if log_chance < np.log(1e-6) else 0


def _copies_note(copies: int, across_split: bool) -> str:
    note = (
        f"{counted(copies, 'row')} repeat another in every predictor and in the outcome, so copies were "
        "kept together as one person's rows. If a column identifies people, give it as --id."
    )
    return (
        f"{note} Some test rows repeat training rows, which flatters the test figures."
        if across_split
        else note
    )
