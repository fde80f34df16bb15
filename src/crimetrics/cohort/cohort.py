"""The rows of a study: whose they are, how long they were followed, and how that ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.disclosure import Disclosure
from crimetrics.stats.auc import has_both_classes
from crimetrics.stats.censoring import Censoring
from crimetrics.stats.clusters import Rate, rate
from crimetrics.stats.folds import stratified_folds
from crimetrics.stats.survival import cumulative_incidence

PER_ROW = ("ever", "people", "time", "competing", "sampling_weights")
FEWEST_LEAVERS = 10
"""Fewer cannot support a model of who leaves follow-up."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """Any measure of a yes/no outcome holds for a cohort if it uses `event`, `weights` and `clusters`."""

    ever: Bools
    """Who had the event at any time."""
    people: Ints | None = None
    """Each row's person, numbered from 0, where that is known."""
    time: Floats | None = None
    """Until the event, a competing event or the end of follow-up."""
    horizons: tuple[float, ...] = ()
    """The times at which risks are judged, rising. The cohort stands at the last; see `at`."""
    competing: Bools | None = None
    """Whose risk was ended by another event, such as death. They count as known to be free of the event."""
    sampling_weights: Floats | None = None
    """In proportion to the number of people that each row stands for. All are positive."""
    censoring_indices: Mapping[float, Floats] = field(default_factory=dict)
    """By horizon, each row's log hazard ratio of leaving follow-up before it. See `censoring.py`."""

    def __len__(self) -> int:
        return len(self.ever)

    def take(self, rows: Ints | Bools) -> "Cohort":
        """Some of the rows. They keep their censoring indices, but the chance of leaving is their own."""
        taken: dict[str, Any] = {
            name: values[rows] for name in PER_ROW if (values := getattr(self, name)) is not None
        }
        if self.people is not None:
            taken["people"] = (np.cumsum(np.bincount(taken["people"]) > 0) - 1)[taken["people"]]
        indices = {horizon: index[rows] for horizon, index in self.censoring_indices.items()}
        return replace(self, **taken, censoring_indices=indices)

    def at(self, horizon: float) -> "Cohort":
        return replace(self, horizons=(horizon,))

    def at_each_horizon(self) -> list["Cohort"]:
        """Just the cohort itself if it has none."""
        return [self.at(horizon) for horizon in self.horizons] or [self]

    @property
    def horizon(self) -> float | None:
        return self.horizons[-1] if self.horizons else None

    @cached_property
    def n_people(self) -> int:
        return len(self) if self.people is None else int(self.people.max(initial=-1)) + 1

    @property
    def clusters(self) -> Ints | None:
        """The people, if any has several rows."""
        return self.people if self.n_people < len(self) else None

    @cached_property
    def event(self) -> Bools:
        """Who is known to have had the event, by the horizon if there is one."""
        if self.time is None or self.horizon is None:
            return self.ever
        return self.ever & (self.time <= self.horizon)

    @property
    def ended(self) -> Bools:
        """Whose follow-up ended in an event of any cause."""
        return self.ever if self.competing is None else self.ever | self.competing

    @cached_property
    def censored(self) -> Bools:
        """Who left follow-up before the horizon with their outcome unknown."""
        if self.time is None or self.horizon is None:
            return np.zeros(len(self), dtype=bool)
        return ~self.ended & (self.time < self.horizon)

    @cached_property
    def censoring(self) -> Censoring | None:
        if self.time is None or self.horizon is None or not self.censored.any():
            return None
        return Censoring(self.time, self.ended, self.horizon, self.censoring_index, self.sampling_weights)

    @property
    def censoring_index(self) -> Floats | None:
        """Between the horizons that were modelled, that of the next one."""
        if not self.censoring_indices or self.horizon is None or self.censored.sum() < FEWEST_LEAVERS:
            return None
        later = [each for each in self.censoring_indices if each >= self.horizon]
        return self.censoring_indices[min(later, default=max(self.censoring_indices))]

    @property
    def weights(self) -> Floats | None:
        """Each row's weight in anything that uses its outcome: its sampling times its censoring weight."""
        return self.sampling_weights if self.censoring is None else self.censoring.weights

    @property
    def has_both_outcomes(self) -> bool:
        return has_both_classes(self.event, self.weights)

    @property
    def outcome_counts(self) -> tuple[int, int]:
        """How many people have a row with the event, and how many a row that is known to be without."""
        with_event, without = (
            int(rows.sum()) if self.people is None else len(np.unique(self.people[rows]))
            for rows in (self.event, ~self.event & ~self.censored)
        )
        return with_event, without

    def mean(self, values: Floats | Bools) -> float:
        """The population's mean of something that is known for every row, such as a risk."""
        return float(np.average(values, weights=self.sampling_weights))

    def incidence(self, times: Floats) -> list[Rate]:
        """The risk of the event by each time."""
        assert self.time is not None
        design = self.clusters, self.competing, self.sampling_weights
        return cumulative_incidence(self.time, self.ever, times, *design)

    @cached_property
    def crude_rate(self) -> Rate:
        """The share with the event, or the cumulative incidence if who leaves is left to chance."""
        if self.censored.any():
            return self.incidence(np.array([self.horizon]))[0]
        return rate(self.event, self.clusters, self.sampling_weights)

    @cached_property
    def rate(self) -> Rate:
        if self.censoring_index is None or self.censoring is None or not self.crude_rate.size:
            return self.crude_rate
        return self.censoring.rate(self.event, np.ones(len(self), dtype=bool), self.clusters)

    @cached_property
    def disclosure(self) -> Disclosure:
        # People whose outcomes differ at the horizon all shared one at some time before it.
        event = self.event if self.time is None else None
        return Disclosure(event, self.clusters, ~self.censored if self.censored.any() else None)

    def folds(self, count: int, rng: np.random.Generator) -> Ints:
        """Each row's fold for cross-validation, stratified by outcome, with a person's rows together."""
        kinds = []
        if self.time is not None and self.horizon is not None and self.censored.any():
            # Those followed to the horizon stand for all who left, so every fold needs its share of them.
            kinds = [self.censored, self.time >= self.horizon]
        return stratified_folds(self.event, count, rng, self.people, kinds)

    @property
    def sort_keys(self) -> list[np.ndarray]:
        """For `np.lexsort`, to put rows in an order that does not depend on the file's."""
        keys = (self.sampling_weights, self.competing, self.ever, self.time)
        return [key for key in keys if key is not None]
