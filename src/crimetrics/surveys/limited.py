"""Estimates of a prevalence limited to [0, 1], and the differences between them."""

from crimetrics.stats.estimate import Estimate
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.tally import UNTESTED, Tested


def limited(unlimited: Estimate) -> Estimate:
    """The nearest value in [0, 1], with the same margin of error, so that the interval is never empty."""
    if unlimited.estimate is None:
        return unlimited
    centre = min(max(unlimited.estimate, 0.0), 1.0)
    if unlimited.ci is None:
        return Estimate(centre)
    (low, high), moved = unlimited.ci, centre - unlimited.estimate
    return Estimate(centre, (max(low + moved, 0.0), min(high + moved, 1.0)))


def limited_difference(first: Estimate, second: Estimate, unlimited: Estimate, sampling: Sampling) -> Tested:
    """The second prevalence less the first, both limited. `unlimited` is their difference before that.

    Limiting can only move a difference towards 0. The interval reaches the margin of error beyond both
    differences, so it covers at least as often as the usual one, and the test is of the smaller.
    """
    if first.estimate is None or second.estimate is None or unlimited.estimate is None:
        return UNTESTED
    gap = second.estimate - first.estimate
    if unlimited.ci is None:
        return Tested(Estimate(gap), None)
    (low, high), moved = unlimited.ci, gap - unlimited.estimate
    found = Estimate(gap, (max(low + min(moved, 0), -1.0), min(high + max(moved, 0), 1.0)), unlimited.se)
    return Tested(found, sampling.p_value(found))
