"""From the columns that were read to a cohort, for every command that predicts an outcome.

It reads the dataset's options `outcome`, `id`, `by`, `site`, `time`, `followed`, `start` and `weights`, and
those in PREDICTING, on which follow-up may depend.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.cohort.censoring import censoring_indices
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.competing import ask_about_competing, competing_values
from crimetrics.cohort.horizons import check_horizons
from crimetrics.cohort.mismatches import refuse_other_horizon, refuse_outcomes, refuse_wrong_time
from crimetrics.cohort.summary import Definition
from crimetrics.cohort.times import followed_length, is_like_the_time, refuse_undated, time_name, usable_times
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.roles import as_binary, as_ids, as_numbers
from crimetrics.data.text import flag, quoted
from crimetrics.data.time_units import DAYS_IN
from crimetrics.errors import Fix, InputError

PREDICTING = ("score", "items", "predictors", "block", "model")
OTHER_ROLES = ("outcome", "time", "followed", "id", "split", "weights")


@dataclass(frozen=True, eq=False)
class Intake:
    """The rows that have an outcome. A command drops those that it cannot use, and then takes `cohort`."""

    dataset: Dataset
    names: Definition
    _rows: Cohort
    """Row for row with the dataset, and not yet checked."""

    def drop(self, mask: Bools, reason: str) -> "Intake":
        """Leave out the marked rows, and count them under `reason`."""
        if not mask.any():
            return self
        return Intake(self.dataset.drop(mask, reason), self.names, self._rows.take(~mask))

    @property
    def ever(self) -> Bools:
        """Who had the event, for checks that come before the cohort is complete."""
        return self._rows.ever

    @cached_property
    def cohort(self) -> Cohort:
        """In the dataset's order of rows."""
        return replace(self.checked, censoring_indices=self.censoring_indices())

    def censoring_indices(self, apart: Bools | None = None) -> dict[float, Floats]:
        """With `apart`, such as the training rows, each side gets a model that the other has no part in."""
        cohort, predictors = self.checked, self._predictors
        if apart is None:
            return censoring_indices(cohort, predictors)
        indices: dict[float, Floats] = {horizon: np.zeros(len(cohort)) for horizon in cohort.horizons}
        for rows in filter(np.any, (apart, ~apart)):
            own = censoring_indices(cohort.take(rows), [column.take(rows) for column in predictors])
            for horizon, index in own.items():
                indices[horizon][rows] = index
        return indices

    @cached_property
    def checked(self) -> Cohort:
        """The cohort without its model of censoring."""
        ids = self.dataset.optional("id")
        cohort = replace(self._rows, people=None if ids is None else as_ids(ids))
        if cohort.ever.all() or not cohort.ever.any():
            raise self.dataset.one("outcome").error(
                f"{'all' if cohort.ever.all() else 'none'} of the {len(cohort):,} rows that can be used had "
                "the event, and both classes are needed. Check which rows are left out."
            )
        check_horizons(cohort)
        self._refuse_hindsight(cohort)
        self._refuse_upside_down_sums(cohort.ever)
        return cohort

    @property
    def _predictors(self) -> list[Column]:
        taken = {column.name for option in OTHER_ROLES for column in self.dataset.many(option)}
        named = (column for option in PREDICTING for column in self.dataset.many(option))
        return sorted((each for each in named if each.name not in taken), key=lambda each: each.name)

    def _refuse_upside_down_sums(self, event: Bools) -> None:
        protective = {column.name for column in self.dataset.many("reverse")}
        for column in self._predictors:
            if column.direction_unknown and column.name not in protective:
                totals = column.to_numbers()
                if np.nansum((totals - np.nanmean(totals)) * event) < 0:
                    raise column.error(
                        "its items are coded 1 and 2, and a 2 goes with fewer events. If 1 means yes, add "
                        "--derive-levels down. If 2 means yes, add --derive-levels up.",
                        fixes=[
                            Fix("1 means yes", "derive_levels", "down"),
                            Fix("2 means yes", "derive_levels", "up"),
                        ],
                        option="derive_levels",
                    )

    def _refuse_hindsight(self, cohort: Cohort) -> None:
        trusted = {column.name for column in self.dataset.many("trust")}
        predictors = [column for column in self._predictors if column.name not in trusted]
        refuse_outcomes(self.dataset, predictors)
        for column in predictors:
            if cohort.time is not None and is_like_the_time(column, cohort.time, cohort.ever):
                raise column.error(
                    f"it is the time at risk ({self.names.time}) in another form, which is not known "
                    f"beforehand. Take it out of {flag(column.option)}."
                )


def take_in(
    dataset: Dataset,
    event: object = None,
    horizons: Sequence[float] | None = None,
    competing: object = None,
    followed: str | float | None = None,
    needs_horizon: bool = False,
) -> Intake:
    """`event` and `competing` are values of the outcome. `followed` counts only if it is a number."""
    length = followed_length(followed)
    _check_options(dataset, {"horizon": horizons, "competing": competing is not None, "followed": length})
    timed = dataset.optional("time")
    if needs_horizon and not horizons and timed is not None:
        unit = dataset.sample.time_unit or "months"
        year = round(DAYS_IN["years"] / DAYS_IN[unit])
        raise InputError(
            "--time needs --horizon: the times by which risks are wanted, in the unit of "
            f"{quoted(timed.name)}. For one and two years in {unit}, write --horizon {year},{2 * year}.",
            "horizon",
        )
    refuse_wrong_time(dataset)
    refuse_other_horizon(dataset, sorted(horizons or ()))
    dataset = dataset.drop(dataset.one("outcome").missing, "no outcome")
    column = dataset.one("outcome")
    if competing is None:
        ask_about_competing(column, dataset.optional("time") is not None)
    other_cause, cause = (None, None) if competing is None else competing_values(column, competing, event)
    rest = np.ones(dataset.n, dtype=bool) if other_cause is None else ~other_cause
    outcome, ever = as_binary(column.take(rest), event), np.zeros(dataset.n, dtype=bool)
    ever[rest] = outcome.values == 1
    ids, weights, by, site = (
        None if each is None else each.name for each in map(dataset.optional, ("id", "weights", "by", "site"))
    )
    time_words = time_name(dataset, length)
    duration = partial(dataset.sample.duration, column="time" if timed is None else timed.name)
    names = Definition(column.name, outcome.event, cause, time_words, ids, weights, by, duration, site)

    rows = Cohort(ever, horizons=tuple(sorted(set(horizons or ()))), competing=other_cause)
    time, unusable = usable_times(dataset, rows.ended, length)
    if other_cause is not None:
        refuse_undated(dataset.one("time"), other_cause)
    masses = _sampling_weights(dataset.optional("weights"))
    if masses is not None:
        unusable |= {"no weight": np.isnan(masses), "weight of 0": masses == 0}
    intake = Intake(dataset, names, replace(rows, time=time, sampling_weights=masses))
    kept = np.ones(dataset.n, dtype=bool)
    for reason, mask in unusable.items():
        intake = intake.drop(mask[kept], reason)
        kept &= ~mask
    return intake


def _check_options(dataset: Dataset, given: dict[str, object]) -> None:
    if dataset.optional("time") is None:
        for option in ("horizon", "competing", "followed", "start"):
            if given.get(option) or dataset.many(option):
                raise InputError(f"--{option} needs --time. Name that column too.", "time")
    times = {column.name: option for option in ("followed", "time") for column in dataset.many(option)}
    # A range of predictors may catch the time by the way, so `compare` sees to its own.
    for option in ("outcome", "score", "items"):
        for column in dataset.many(option):
            if column.name in times:
                raise InputError(
                    f"{quoted(column.name)} is both --{times[column.name]} and in {flag(option)}. The time "
                    f"at risk is not known beforehand, so take it out of {flag(option)}."
                    if option != "outcome"
                    else f"{quoted(column.name)} is both --{times[column.name]} and --outcome. The outcome "
                    "says who had the event, and the time says when.",
                    option,
                )


def _sampling_weights(column: Column | None) -> Floats | None:
    if column is None:
        return None
    weights = as_numbers(column)
    if (weights < 0).any():
        raise column.error(
            "a weight cannot be negative. Correct it, or declare it with --missing.", weights < 0
        )
    return weights
