"""How often the event happened in each bin of a score: local norms, risk bands and calibration points."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.evaluation.binning import FEW_LEVELS, Binning
from crimetrics.evaluation.performance import flattened
from crimetrics.evaluation.score import Scored
from crimetrics.stats.calibration import expected_over_observed
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.smoothing import Curve


@dataclass(frozen=True)
class Bin:
    """The people within a range of scores."""

    scores: str
    band: str
    mean_score: float
    n: int
    events: int
    """Where rows are tested several times, both are means over those times."""
    percentile: float
    """The share who scored lower, plus half of the share within the range."""
    observed: Estimate
    expected: float | None
    eo: Estimate | None

    def numbers(self) -> dict[str, Any]:
        counts = {key: getattr(self, key) for key in ("scores", "band", "n", "events", "expected")}
        return counts | flattened({"observed": self.observed} | ({"eo": self.eo} if self.eo else {}))


def bins(scored: Scored, cut: Binning, places: Iterable[int]) -> tuple[Bin, ...]:
    cohort, risk, times = scored.cohort, scored.score.risk, scored.splits.times_tested
    masses = np.ones(len(cohort)) if cohort.sampling_weights is None else cohort.sampling_weights[cut.order]
    below = np.cumsum(np.append(0, masses))
    found = []
    for start, end in cut.ranges(places):
        rows = cut.order[start:end]
        members = cohort.take(rows)
        observed, expected = members.crude_rate, None if risk is None else members.mean(risk[rows])
        found.append(
            Bin(
                scores=cut.label(start, end),
                band=cut.band_name(start, end),
                mean_score=members.mean(cut.ordered[start:end]),
                n=round(len(members) / times),
                events=round(members.event.sum() / times),
                percentile=float((below[start] + below[end]) / 2 / below[-1]),
                observed=observed.estimate,
                expected=expected,
                eo=None
                if expected is None
                else expected_over_observed(expected, observed, poisson=scored.poisson),
            )
        )
    return tuple(found)


def smoothed_norms(scored: Scored, cut: Binning) -> Curve | None:
    """The smooth risk at each bin's mean score. A few levels are better left as they are."""
    if len(cut.cuts) < FEW_LEVELS or scored.smooth_risk is None:
        return None
    linear = scored.score.linear
    means = [linear[cut.order[start:end]].mean() for start, end in cut.ranges(cut.cuts)]
    return scored.smooth_risk.curve(np.array(means))
