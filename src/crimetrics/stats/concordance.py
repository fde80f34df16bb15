"""Harrell's C in O(n log n), with the infinitesimal jackknife's variance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.stats.auc import AucDifference, dense_ranks, paired_difference
from crimetrics.stats.clusters import variance_from
from crimetrics.stats.estimate import Estimate, logit_wald


@dataclass(frozen=True)
class Concordance:
    value: float
    influence: Floats

    def estimate(self, event: Bools, clusters: Ints | None, added_variance: float = 0.0) -> Estimate:
        return logit_wald(self.value, math.sqrt(_variance(event, self.influence, clusters) + added_variance))


def harrell_c(
    time: Floats, event: Bools, score: Floats, clusters: Ints | None = None, weights: Floats | None = None
) -> Estimate:
    """Of the pairs in which one is known to have had the event first, the share that the score orders so."""
    found = _concordance(time, event, score, weights) if len(time) else None
    return found.estimate(event, clusters) if found else Estimate(None)


def mean_concordance(
    time: Floats, event: Bools, score: Floats, weights: Floats | None, within: Sequence[slice]
) -> Concordance | None:
    """Pairs are formed only `within` each set of rows, and the sets' values are averaged."""
    values, influence = [], np.zeros(len(time))
    for rows in within:
        if found := _concordance(
            time[rows], event[rows], score[rows], None if weights is None else weights[rows]
        ):
            values.append(found.value)
            influence[rows] = found.influence
    return Concordance(float(np.mean(values)), influence / len(values)) if values else None


def concordance_difference(
    event: Bools, first: Concordance | None, second: Concordance | None, clusters: Ints | None = None
) -> AucDifference:
    """The paired test of two scores of the same rows."""
    if first is None or second is None:
        return AucDifference(None)
    variance = _variance(event, first.influence - second.influence, clusters)
    return paired_difference(first.value - second.value, variance)


def _variance(event: Bools, influence: Floats, clusters: Ints | None) -> float:
    had_event = event.sum() if clusters is None else np.count_nonzero(np.bincount(clusters[event]))
    return variance_from(influence, clusters) if had_event > 1 else math.nan


def _concordance(time: Floats, event: Bools, score: Floats, weights: Floats | None) -> Concordance | None:
    """A pair's weight is the product of its rows' weights."""
    masses: np.ndarray = np.ones(len(time), dtype=np.int8) if weights is None else weights
    # A pair is comparable if the one with the lower stage had the event.
    stage = dense_ranks(2.0 * dense_ranks(time) + ~event)
    stages = int(stage.max()) + 1
    events, reached = np.bincount(stage, masses * event), np.cumsum(np.bincount(stage, masses))
    pairs = (np.cumsum(events) - events)[stage] + event * (reached[-1] - reached)[stage]
    if not pairs.any():
        return None
    key = dense_ranks(score) * stages + stage
    order = np.argsort(key)
    credit = np.empty(len(order))
    ordered = event[order], masses[order]
    credit[order] = _concordant(stage[order], *ordered) + _tied(key[order], stages, *ordered) / 2
    total = float((masses * pairs).sum())
    value = float((masses * credit).sum()) / total
    return Concordance(value, masses * (credit - value * pairs) / (total / 2))


def _tied(key: Ints, stages: int, event: Bools, masses: np.ndarray) -> np.ndarray:
    """Each row's comparable partners with the same score. The rows are in order of score, then stage."""
    events_before, before = np.append(0, np.cumsum(masses * event)), np.append(0, np.cumsum(masses))
    (score_start, score_end), (stage_start, stage_end) = _run_limits(key // stages), _run_limits(key)
    earlier = events_before[stage_start] - events_before[score_start]
    return earlier + event * (before[score_end] - before[stage_end])


def _concordant(stage: Ints, event: Bools, masses: np.ndarray) -> np.ndarray:
    """Each row's concordant partners. The rows are in order of score, then stage.

    Two stages first differ at one bit. Each pass counts the pairs that part at its bit, and then sorts the
    rows by that bit, which keeps rows with equal higher bits together and in order of score.
    """
    kind = np.promote_types(masses.dtype, np.int32)
    rows, found = np.arange(len(stage), dtype=np.int32), np.zeros(len(stage), dtype=kind)
    stage = stage.astype(np.int32)
    for bit in reversed(range(int(stage.max()).bit_length())):
        late = (stage & (1 << bit)) > 0
        early_event, late_masses = event & ~late, masses * late
        lates, earlies = np.cumsum(late_masses, dtype=kind), np.cumsum(masses * early_event, dtype=kind)
        starts, sizes = _runs(stage >> (bit + 1))
        found += early_event * (lates - np.repeat(lates[starts] - late_masses[starts], sizes))
        found += late * (np.repeat(earlies[starts + sizes - 1], sizes) - earlies)
        order = np.concatenate([np.flatnonzero(~late), np.flatnonzero(late)])
        stage, event, masses, rows, found = (each[order] for each in (stage, event, masses, rows, found))
    restored = np.empty_like(found)
    restored[rows] = found
    return restored


def _runs(values: Ints) -> tuple[Ints, Ints]:
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return starts, np.diff(starts, append=len(values))


def _run_limits(values: Ints) -> tuple[Ints, Ints]:
    starts, sizes = _runs(values)
    return np.repeat(starts, sizes), np.repeat(starts + sizes, sizes)
