"""Named ranges of risk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.cutoffs import steps_reached

if TYPE_CHECKING:
    from crimetrics.cohort.cohort import Cohort

NAMES = ("well below average", "below average", "average", "above average", "well above average")
ODDS_RATIOS = (1 / 3, 2 / 3, 3 / 2, 3)
"""Where one band gives way to the next, against the odds of the base rate."""


@dataclass(frozen=True)
class Band:
    name: str
    start: float
    """The lowest risk in it."""
    share: float | None = None
    """Of the people who were validated on."""
    rate: float | None = None
    """The share of those who had the event, unless that would disclose a few people's outcomes."""


def usual_bands(base_rate: float) -> tuple[Band, ...]:
    odds = np.array(ODDS_RATIOS) * base_rate / (1 - base_rate)
    return tuple(map(Band, NAMES, [0.0, *(_rounded(each / (1 + each)) for each in odds)]))


def risk_bands(risks: Floats, cohort: "Cohort", bands: Sequence[Band]) -> tuple[Band, ...]:
    """These bands, with how held-out risks fell into them."""
    band = steps_reached(risks, np.array([each.start for each in bands[1:]]))
    members = [np.flatnonzero(band == at) for at in range(len(bands))]
    withheld = cohort.disclosure.withheld(members)
    rates = [
        cohort.take(own).crude_rate.estimate.estimate if len(own) and at not in withheld else None
        for at, own in enumerate(members)
    ]
    return tuple(
        Band(each.name, each.start, cohort.mean(band == at), rate)
        for at, (each, rate) in enumerate(zip(bands, rates, strict=True))
    )


def _rounded(risk: float) -> float:
    """Two significant digits of the risk, or of its complement if that is smaller."""
    return round(float(risk), 1 - int(np.floor(np.log10(min(risk, 1 - risk)))))
