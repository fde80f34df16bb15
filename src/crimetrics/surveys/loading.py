"""Reading a survey's answers together with how its sample was drawn."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.data.column import Column
from crimetrics.data.conditions import WhereSpec
from crimetrics.data.dataset import Dataset
from crimetrics.data.loading import load
from crimetrics.data.names import Spec
from crimetrics.data.roles import as_ids, as_numbers
from crimetrics.data.roles.numeric import refuse_non_numbers
from crimetrics.errors import InputError
from crimetrics.stats.sampling import Sampling

MAX_PEOPLE = 10**10
_UNITS = ("cluster", "id", "strata")
"""The options that lay out the sampling units."""


def load_survey(
    data: Any,
    columns: Mapping[str, Spec | None],
    *,
    formulas: Mapping[str, str | None] | None = None,
    may_be_empty: Collection[str] = (),
    id: str | None = None,
    freq: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    strata: str | None = None,
    where: WhereSpec = None,
    **reading: Any,
) -> tuple[Dataset, Sampling]:
    """The complete rows, and their sampling.

    Rows with a frequency or weight of 0, or an empty cell for an option not in `may_be_empty`, are left out
    and counted. They and the rows outside `where` still belong to the design: the rest is a subpopulation.
    A person with several rows is a cluster, unless there are larger ones.
    To leave out more rows, use `dataset.drop(mask, reason)` with `sampling.take(~mask)`.
    """
    layout = {"id": id, "freq": freq, "cluster": cluster, "strata": strata}
    options = {**columns, **layout, "weights": weights}
    dataset = load(data, options, formulas=formulas, where=where, **reading)
    if freq and dataset.optional("id") is not None:
        raise InputError("A row of a tally is not one person, so give either --freq or --id.", "id")
    drawn, has_units = dataset, bool(cluster or strata) or _has_repeated_people(dataset)
    if where and has_units:
        # Whether a row is a person has been settled on the selected rows.
        settled = {option: name for option, name in options.items() if dataset.many(option)}
        drawn = load(data, settled, formulas=formulas, **reading)
    dataset = _usable(dataset, [option for option in dataset.columns if option not in may_be_empty])
    if has_units:
        drawn = _usable(drawn, list(layout))
        sampling = _layout(drawn).take(_among(drawn, dataset))
    else:
        sampling = _layout(dataset)
    return dataset, sampling.weighted_by(_amounts(dataset.optional("weights")))


def refuse_reuse(dataset: Dataset, *options: str) -> None:
    """The columns of these options may lay out the clusters or strata, but have no other second use."""
    taken = {dataset.one(option).name: option for option in options}
    for option in dataset.columns:
        for column in dataset.many(option):
            if taken.get(column.name, option) != option and option not in _UNITS:
                raise column.error(f"it is already in use as --{taken[column.name]}. Name another column.")


def _has_repeated_people(dataset: Dataset) -> bool:
    ids = dataset.optional("id")
    return ids is not None and ids.counts.max(initial=0) > 1


def _usable(dataset: Dataset, options: list[str]) -> Dataset:
    for option in options:
        for position in range(len(dataset.many(option))):
            column = dataset.many(option)[position]
            dataset = dataset.drop(column.missing, f"no value for {column.name}")
    for option, reason in (("freq", "frequency of 0"), ("weights", "weight of 0")):
        if option in options and (amounts := _amounts(dataset.optional(option))) is not None:
            dataset = dataset.drop(amounts == 0, reason)
    return dataset


def _layout(dataset: Dataset) -> Sampling:
    clusters, people, strata = (
        None if column is None else as_ids(column) for column in map(dataset.optional, _UNITS)
    )
    option = "cluster" if clusters is not None else "strata"
    if people is not None and people.max() + 1 < dataset.n:
        for within, units in (("cluster", clusters), ("strata", strata)):
            if units is not None and len(np.unique(people * dataset.n + units)) > people.max() + 1:
                raise dataset.one("id").error(
                    f"some people have more than one value in the column given as --{within}. If the "
                    "identifiers start again for each value, add --id none; otherwise correct that column."
                )
        if clusters is None:
            option, clusters = "id", people
    frequencies = _amounts(dataset.optional("freq"))
    sampling = Sampling.of(dataset.n, frequencies=frequencies, clusters=clusters, strata=strata)
    if sampling.is_complex and not sampling.has_variance:
        unit = "cluster" if option == "cluster" else "person"
        raise InputError(
            f"{'The sample' if len(sampling.units) == 1 else 'Every stratum'} has only one {unit}, so the "
            f"sampling error cannot be estimated. Check the column given as --{option}.",
            option,
        )
    return sampling


def _among(whole: Dataset, part: Dataset) -> Bools:
    option = next(option for option in _UNITS if whole.many(option))
    return np.isin(whole.one(option).rows, part.one(option).rows)


def _amounts(column: Column | None) -> Floats | None:
    """Checked frequencies or weights."""
    if column is None:
        return None
    refuse_non_numbers(column)
    amounts, is_tally = column.to_numbers(), column.option == "freq"
    if (amounts < 0).any():
        raise column.error(
            f"a {'frequency' if is_tally else 'weight'} cannot be negative. Correct it, or declare it with "
            "--missing.",
            amounts < 0,
        )
    if not is_tally:
        return as_numbers(column)
    if (amounts % 1).any():
        raise column.error(
            "a frequency is a whole number of people. If these are sampling weights, give them as --weights.",
            amounts % 1 != 0,
        )
    if amounts.max() > MAX_PEOPLE or amounts.sum() > MAX_PEOPLE:
        raise column.error(f"the frequencies add up to more than {MAX_PEOPLE:,} people. Check the column.")
    return amounts
