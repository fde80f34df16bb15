"""Cox's partial likelihood with Efron's handling of tied times, in time linear in the rows.

Each event has a slot: one factor of the likelihood. In the later slots of a tied time, the tied events
count for less and less among those at risk.
"""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.newton import less_penalty

# Below this, a hazard relative to the largest would underflow.
LOWEST_LOG_HAZARD = -600


class RiskSets:
    """Who is at risk in each slot. With the latest time first, a risk set is a run of rows from the top."""

    def __init__(self, time: Floats, event: Bools, weights: Floats | None = None) -> None:
        order = _latest_first(time, event)
        self.order: Ints = order[: np.flatnonzero(event[order])[-1] + 1]
        """The given rows in this order, without those who left before the first event."""
        self.masses = np.ones(len(self.order)) if weights is None else weights[self.order]
        self.slots = np.flatnonzero(event[self.order])
        self.times = time[self.order[self.slots]]
        self._starts = np.flatnonzero(np.append(True, self.times[1:] != self.times[:-1]))
        self._tied = np.diff(self._starts, append=len(self.slots))
        self._has_ties = len(self._starts) < len(self.slots)
        first, tied = (np.repeat(each, self._tied) for each in (self._starts, self._tied))
        last_row, first_rows = self.slots[first + tied - 1], self.slots[self._starts]
        # Each time's events are one run of rows, and so are the rows between two such runs.
        self._runs = np.flatnonzero(np.bincount(np.concatenate([[0], first_rows, first_rows + self._tied])))[
            :-1
        ]
        self._event_runs = np.searchsorted(self._runs, first_rows)
        self._gone = (np.arange(len(first)) - first) / tied
        self.slot_masses = self.tied_mean(self.masses[self.slots])
        # A row is at risk in the slots of its own time and of all earlier times.
        self._first_slot = np.cumsum(np.bincount(last_row + 1, minlength=len(self.order) + 1))[:-1]

    def totals(self, values: Floats) -> Floats:
        """For each slot, the sum over those at risk. Rows and slots run along the last axis."""
        if not self._has_ties:
            return np.cumsum(values, axis=-1).take(self.slots, axis=-1)
        runs = np.add.reduceat(values, self._runs, axis=-1)
        at_risk, tied = (
            np.repeat(each.take(self._event_runs, axis=-1), self._tied, axis=-1)
            for each in (np.cumsum(runs, axis=-1), runs)
        )
        return np.subtract(at_risk, np.multiply(tied, self._gone, out=tied), out=at_risk)

    def exposure(self, steps: Floats) -> Floats:
        """For each row, the sum over the slots in which it is at risk."""
        exposure = np.cumsum(steps[..., ::-1], axis=-1)[..., ::-1].take(self._first_slot, axis=-1)
        if self._has_ties:
            exposure[..., self.slots] -= self._tied_sum(self._gone * steps)
        return exposure

    def tied_mean(self, values: Floats) -> Floats:
        """For each slot, the mean over the slots of its time."""
        return self._tied_sum(values) / np.repeat(self._tied, self._tied) if self._has_ties else values

    def _tied_sum(self, values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, self._starts, axis=-1), self._tied, axis=-1)


def _latest_first(time: Floats, event: Bools) -> Ints:
    """As `np.lexsort((event, -time))`, which takes three times as long."""
    order = np.argsort(-time)
    if (is_earlier := np.diff(time[order]) != 0).all():
        return order
    ranks = 2 * np.cumsum(np.append(0, is_earlier)) + event[order]
    return np.sort(ranks * len(order) + order) % len(order)


@dataclass(frozen=True, eq=False)
class Hazards:
    """The risk sets at some coefficients. A `factor` for each slot multiplies the columns at its time."""

    sets: RiskSets
    columns: Floats
    """A row for each column."""
    relative: Floats
    """Each row's weight times its hazard, as a multiple of exp(`log_unit`)."""
    log_unit: float
    totals: Floats
    means: Floats
    """Each column's mean among those at risk in each slot."""
    loglik: float

    @property
    def steps(self) -> Floats:
        """Each slot's step in the cumulative hazard of a row whose relative hazard is 1."""
        return self.sets.slot_masses / self.totals

    def gradient(self, factor: Floats | float = 1.0) -> Floats:
        events = np.zeros(len(self.relative))
        events[self.sets.slots] = self.sets.masses[self.sets.slots] * factor
        return self.columns @ events - self.means @ (self.sets.slot_masses * factor)

    def information(self, factor: Floats | float = 1.0) -> Floats:
        """The sum of the slots' covariance matrices. The factor may not be negative."""
        rows = self.columns * np.sqrt(self.relative * self.sets.exposure(self.steps * factor))
        slots = self.means * np.sqrt(self.sets.slot_masses * factor)
        return rows @ rows.T - slots @ slots.T

    def residuals(self, factor: Floats | float = 1.0) -> Floats:
        """For each column, each row's part in the gradient (Lin and Wei, 1989)."""
        sets, steps = self.sets, self.steps * factor
        residuals = self.relative * (sets.exposure(self.means * steps) - self.columns * sets.exposure(steps))
        own = self.columns[:, sets.slots] - sets.tied_mean(self.means)
        residuals[:, sets.slots] += sets.masses[sets.slots] * factor * own
        return residuals

    def log_determinant_gradient(self, inverse_information: Floats) -> Floats:
        """From the risk sets' third moments, without forming them."""
        sets, solved = self.sets, inverse_information @ self.columns
        distances = (solved * self.columns).sum(axis=0)
        mean_distances = sets.totals(self.relative * distances) / self.totals
        of_means = (inverse_information @ self.means * self.means).sum(axis=0)
        per_row = (
            distances * sets.exposure(self.steps)
            + sets.exposure(self.steps * (2 * of_means - mean_distances))
            - 2 * (solved * sets.exposure(self.steps * self.means)).sum(axis=0)
        )
        return self.columns @ (self.relative * per_row)


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """The log partial likelihood, less a quadratic penalty where one is given."""

    sets: RiskSets
    design: Floats
    """In `sets.order`. It is fastest in Fortran order."""
    penalty: Floats | None = None

    def at(self, coefficients: Floats) -> Hazards:
        sets, columns = self.sets, self.design.T
        log_hazard = coefficients @ columns
        log_unit = float(log_hazard.max())
        log_hazard = np.maximum(log_hazard - log_unit, LOWEST_LOG_HAZARD)
        relative = sets.masses * np.exp(log_hazard)
        totals = sets.totals(relative)
        means = np.empty((len(columns), len(totals)))
        for mean, column in zip(means, columns, strict=True):
            np.divide(sets.totals(column * relative), totals, out=mean)
        loglik = log_hazard[sets.slots] @ sets.masses[sets.slots] - sets.slot_masses @ np.log(totals)
        return Hazards(sets, columns, relative, log_unit, totals, means, float(loglik))

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        hazards = self.at(coefficients)
        value, gradient, information = hazards.loglik, hazards.gradient(), hazards.information()
        return less_penalty((value, gradient, information), coefficients, self.penalty)

    def firth(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood plus half the information's log-determinant (Heinze and Schemper, 2001)."""
        hazards = self.at(coefficients)
        information = hazards.information()
        curvatures, axes = np.linalg.eigh(information)
        if curvatures[0] <= 0:
            return -np.inf, coefficients, axes
        gradient = hazards.gradient() + hazards.log_determinant_gradient(axes / curvatures @ axes.T) / 2
        return hazards.loglik + float(np.log(curvatures).sum()) / 2, gradient, information
