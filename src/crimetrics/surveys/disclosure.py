"""How many people a survey's rows stand for, and which sets of them are too few to report on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.dataset import Dataset
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.data.formula import Design
from crimetrics.data.roles import Categories, as_groups, as_ids
from crimetrics.data.terms import columns_used
from crimetrics.data.text import listed, quoted
from crimetrics.errors import InputError
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.predictions import Prevalence


def count_people(dataset: Dataset, sampling: Sampling) -> int:
    ids = dataset.optional("id")
    return sampling.n if ids is None else len(np.unique(as_ids(ids)))


def survey_groups(dataset: Dataset, sampling: Sampling) -> Categories | None:
    """Groups to report on, judged by their number of people: in a tally that is not their number of rows."""
    if (column := dataset.optional("by")) is None:
        return None
    copies = np.minimum(sampling.frequencies, SMALLEST_GROUP).astype(int)
    row, ids = np.repeat(np.arange(len(column)), copies), dataset.optional("id")
    spelled_out = replace(column, rows=column.rows[row], codes=column.codes[row])
    groups = as_groups(spelled_out, None if ids is None else as_ids(ids)[row])
    return Categories(groups.codes[copies.cumsum() - 1], groups.labels)


def ungrouped_notes(n: int, groups: Sequence[Prevalence], by: str | None) -> Iterator[str]:
    if by and sum(group.people or 0 for group in groups) < n:
        yield (
            f"Groups of {by} with fewer than {SMALLEST_GROUP} people are not shown. They count in the "
            "overall estimate."
        )


def in_small_category(dataset: Dataset, sampling: Sampling, *designs: Design) -> Bools:
    """The rows in a covariate's category with so few people that its coefficient would show their answers."""
    marked = np.zeros(dataset.n, dtype=bool)
    for design in dict.fromkeys(designs):
        for name, values in design.values.items():
            if not _is_categorical(design, name):
                continue
            category = pd.factorize(values)[0]
            small = _people_in(category, dataset, sampling) < SMALLEST_GROUP
            if small.any() and (~small).sum() < 2:
                raise InputError(
                    f"The covariate {quoted(name)} does not have two categories with at least "
                    f"{SMALLEST_GROUP} people, so its effect would give their answers away. Leave it out.",
                    "covariates",
                )
            marked |= small[category]
    return marked


def refuse_small_cells(dataset: Dataset, sampling: Sampling, design: Design) -> None:
    """For a regression of direct answers, whose interactions give the share of yes in each of their cells."""
    for term in design.spec.terms:
        names = [name for name in columns_used([term]) if _is_categorical(design, name)]
        if len(names) < 2:
            continue
        codes = np.column_stack([pd.factorize(design.values[name])[0] for name in names])
        cell = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
        if (_people_in(cell, dataset, sampling) < SMALLEST_GROUP).any():
            raise InputError(
                f"Some combination of {listed(names)} has fewer than {SMALLEST_GROUP} people, so the "
                "interaction would give their direct answers away. Leave it out, or merge categories.",
                "covariates",
            )


def _is_categorical(design: Design, name: str) -> bool:
    values = design.values[name]
    return name in design.spec.levels or bool(((values == values.min()) | (values == values.max())).all())


def _people_in(category: Ints, dataset: Dataset, sampling: Sampling) -> np.ndarray:
    if (ids := dataset.optional("id")) is None:
        return np.bincount(category, sampling.frequencies).round()
    size = int(category.max()) + 1
    return np.bincount(np.unique(as_ids(ids) * size + category) % size, minlength=size)
