"""Two scores compared on the same rows."""

from dataclasses import dataclass

from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.variance import auc_difference, mean_loss
from crimetrics.stats.auc import AucDifference
from crimetrics.stats.concordance import concordance_difference
from crimetrics.stats.estimate import Estimate, wald


@dataclass(frozen=True)
class Difference:
    """The first score's measures minus the second's, with paired intervals."""

    auc: AucDifference
    c_index: AucDifference | None
    """For fixed scores with times."""
    brier: Estimate | None
    """Where both give risks."""


def difference(first: Scored, second: Scored, *, brier_gap: tuple[float, float] | None = None) -> Difference:
    """`brier_gap`, an estimate and its standard error, replaces the one at the last horizon."""
    splits, cohort = first.splits, first.cohort
    pairs = list(zip(first.fits, second.fits, strict=True))
    by_auc = auc_difference(splits, *(one.placements - other.placements for one, other in pairs))
    by_c = brier = None
    if cohort.time is not None and splits.scheme == "fixed":
        by_c = concordance_difference(cohort.ever, first.concordance, second.concordance, cohort.clusters)
    if not brier_gap and first.score.risk is not None and second.score.risk is not None and cohort.rate.size:
        brier_gap = mean_loss(splits, *(one.squared_errors - other.squared_errors for one, other in pairs))
    if brier_gap:
        gap, se = brier_gap
        brier = wald(gap, se) if se > 0 else Estimate(gap)
    return Difference(by_auc, by_c, brier)
