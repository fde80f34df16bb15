"""A score over the whole follow-up: each band's risk and hazard, and whether the score's effect lasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.horizons import is_thin, still_followed
from crimetrics.cohort.summary import Definition
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.evaluation.performance import flattened
from crimetrics.evaluation.score import Score, Scored
from crimetrics.report.wording import number, p_in_words
from crimetrics.stats.contrasts import exponentiated
from crimetrics.stats.cox import fit_cox, log_hazard_ratio
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.stats.log_rank import log_rank
from crimetrics.stats.proportionality import proportionality_p_values
from crimetrics.stats.smoothing import Curve, round_grid

MOST_TIMES = 7
FEWEST_EVENTS_TO_CHECK = 20


@dataclass(frozen=True)
class Checkpoint:
    time: float
    at_risk: int
    observed: Estimate


@dataclass(frozen=True, eq=False)
class BandOverTime:
    curve: Curve
    """The cumulative incidence, for as long as ten people remain."""
    checkpoints: tuple[Checkpoint, ...]
    hazard_ratio: Estimate
    """Against the lowest band."""


@dataclass(frozen=True)
class Proportionality:
    """The test of proportional hazards, with the hazard ratio per standard deviation in two periods."""

    p: float
    split: float
    """About half of the events came by this time."""
    early: Estimate
    late: Estimate

    @property
    def is_clear(self) -> bool:
        return self.p < 0.05

    def in_words(self) -> str:
        p = p_in_words(self.p)
        if not self.is_clear:
            return f"hazards may be proportional, as nothing shows that the ratio changes over time ({p})"
        text = f"hazards are not proportional ({p}), so one hazard ratio is only an average over time"
        if self.early.estimate is None or self.late.estimate is None:
            return text
        early, late = (number(each.estimate, digits=2) for each in (self.early, self.late))
        return (
            f"{text}: per standard deviation it is {early} for the earlier half of the events, and {late} "
            "for the later. The figures at a horizon do not depend on this"
        )


@dataclass(frozen=True, eq=False)
class OverTime:
    """Hazards are cause-specific: a competing event ends the time at risk."""

    bands: tuple[BandOverTime, ...]
    log_rank: ChiSquared | None
    proportionality: Proportionality | None

    def numbers(self) -> dict[str, Any]:
        check = self.proportionality
        return {
            "log_rank": self.log_rank,
            "proportional_hazards": check
            and {"p": check.p, "split": check.split} | flattened({"early": check.early, "late": check.late}),
        }

    def band_numbers(self) -> list[dict[str, Any]]:
        return [
            flattened({"hazard_ratio": band.hazard_ratio})
            | {
                "over_time": [
                    vars(each) | flattened({"observed": each.observed}) for each in band.checkpoints
                ]
            }
            for band in self.bands
        ]


def over_time(scored: Scored, bands: Sequence[Ints]) -> OverTime | None:
    """`bands` holds each band's stacked rows, lowest first."""
    cohort = scored.cohort
    if cohort.time is None:
        return None
    members = [cohort.take(rows) for rows in bands]
    reaches = list(map(_reach, members))
    times = _checkpoint_times(max(reaches), cohort.horizons)
    grid = np.union1d(round_grid(0, float(cohort.time.max()), most=100), times)
    band = np.empty(len(cohort), dtype=int)
    for at, rows in enumerate(bands):
        band[rows] = at
    return OverTime(
        tuple(
            _band(each, grid[grid <= reach], times, scored.splits.times_tested, ratio)
            for each, reach, ratio in zip(members, reaches, _hazard_ratios(cohort, band), strict=True)
        ),
        log_rank(cohort.time, cohort.ever, band, cohort.clusters, cohort.sampling_weights),
        _proportionality(cohort, _on_hazard_scale(scored.score)),
    )


def about_follow_up(cohort: Cohort, names: Definition) -> list[str]:
    """A note on the first horizon that few people were followed to."""
    return [
        f"At {names.duration(horizon)} only {still_followed(at):,} people were still followed. They stand "
        f"for the {at.censored.sum():,} who left sooner. Figures from then on are uncertain."
        for horizon in cohort.horizons
        if is_thin(at := cohort.at(horizon))
    ][:1]


def _reach(band: Cohort) -> float:
    """The last time at which enough people remain for their outcomes to be shown."""
    assert band.time is not None
    last = band.time
    if band.people is not None:
        last = np.zeros(band.n_people)
        np.maximum.at(last, band.people, band.time)
    return float(np.sort(last)[-min(SMALLEST_GROUP, len(last))])


def _checkpoint_times(reach: float, horizons: Sequence[float]) -> Floats:
    """Multiples of the first horizon where it gives enough of them, since 12 or 365 is a round time too."""
    if not horizons or not 0 < 3 * horizons[0] <= reach:
        return round_grid(0, reach, most=MOST_TIMES)
    step = horizons[0] * math.ceil(reach / horizons[0] / MOST_TIMES)
    return np.round(step * np.arange(reach // step + 1), 9)


def _band(band: Cohort, grid: Floats, times: Floats, times_tested: int, ratio: Estimate) -> BandOverTime:
    assert band.time is not None
    risks = [each.estimate for each in band.incidence(grid)]
    ends: Floats = np.array([each.ci or (None, None) for each in risks], dtype=float).reshape(-1, 2)
    checkpoints = tuple(
        Checkpoint(time, round((band.time >= time).sum() / times_tested), risk)
        for time, risk in zip(grid.tolist(), risks, strict=True)
        if time in times
    )
    curve = Curve(grid, np.array([each.estimate for each in risks], dtype=float), *ends.T)
    return BandOverTime(curve, checkpoints, ratio)


def _hazard_ratios(cohort: Cohort, band: Ints) -> list[Estimate]:
    """Firth's where a band has no event."""
    assert cohort.time is not None
    higher = np.arange(1, band.max() + 1)
    if len(higher) and cohort.ever.any():
        columns = (band[:, None] == higher).astype(float)
        fit = fit_cox(
            columns, cohort.time, cohort.ever, weights=cohort.sampling_weights, clusters=cohort.clusters
        )
        if fit.rank == len(higher):
            return [Estimate(1.0), *(exponentiated(fit.term(at - 1)) for at in higher)]
    return [Estimate(None)] * (len(higher) + 1)


def _on_hazard_scale(score: Score) -> Floats:
    """A risk is no straight line in the log hazard, and a bend would pass for a change over time."""
    if score.risk is not None and score.has_logits:
        return np.log(-np.log1p(-score.risk))
    return score.values


def _proportionality(cohort: Cohort, score: Floats) -> Proportionality | None:
    time, event, clusters, weights = cohort.time, cohort.ever, cohort.clusters, cohort.sampling_weights
    assert time is not None
    events = event.sum() if clusters is None else len(np.unique(clusters[event]))
    if events < FEWEST_EVENTS_TO_CHECK or not np.ptp(score):
        return None
    score = (score - score.mean()) / score.std(ddof=1)
    fit = fit_cox(score[:, None], time, event, weights=weights, firth=False)
    if fit.separated or not fit.rank:
        return None
    robust = clusters is not None or weights is not None
    (p,) = proportionality_p_values(fit, [[0]], robust=robust, clusters=clusters)
    if p is None:
        return None
    split = float(f"{np.median(time[event]):.2g}")
    early, late = (
        exponentiated(log_hazard_ratio(time, event & period, score, clusters, weights))
        for period in (time <= split, time > split)
    )
    return Proportionality(p, split, early, late)
