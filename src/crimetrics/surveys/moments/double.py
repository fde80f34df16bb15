"""The double list: everyone answers two lists, and has the sensitive item in one of them."""

from dataclasses import dataclass

from crimetrics.arrays import Bools, Ints
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.tally import Tally, Tested


@dataclass(frozen=True)
class DoubleList:
    prevalence: Estimate
    """The mean of the two lists' estimates (Droitcour et al., 1991), not limited to [0, 1]."""
    first: Estimate
    second: Estimate
    disagreement: Tested
    """First less second. It is 0 unless one list affects the answers to the other (Diaz, 2024)."""


def double_list(first: Ints, second: Ints, treated: Bools, sampling: Sampling) -> DoubleList:
    """`treated` marks those with the sensitive item in their first list; the others had it in the second.

    A count of -1 is an unanswered list. That person's other list is still used.
    """
    tally = Tally(sampling, first + 1, second + 1, treated)
    one, two, arm = tally.answers
    by_first, by_second = tally.difference(one, arm == 1, one > 0), tally.difference(two, arm == 0, two > 0)
    return DoubleList(
        tally.estimate((by_first + by_second) * 0.5),
        tally.estimate(by_first),
        tally.estimate(by_second),
        tally.test(by_first - by_second),
    )
