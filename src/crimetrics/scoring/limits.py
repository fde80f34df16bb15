"""The values that a number can plausibly take, judged by its distribution in the study."""

from dataclasses import dataclass

from crimetrics.data.encoding import LARGEST_NUMBER, Input

TAIL_FACTOR, LEAST_COUNT_LIMIT = 10, 50
"""A long-tailed quantity may reach ten times the study's highest value, and a count at least 50."""


@dataclass(frozen=True)
class Limits:
    """A value outside these is a slip, a code or in another unit, and is not scored."""

    input: int
    least: float
    most: float


def plausible_range(each: Input, moments: tuple[float, float] | None) -> tuple[float, float]:
    """`moments` are the study's mean and standard deviation, where they are known."""
    low, high, width = each.low, each.high, each.high - each.low
    if not width:
        return (0.0 if low >= 0 else -LARGEST_NUMBER), LARGEST_NUMBER
    if low < 0:
        mean, sd = moments or (low, width)
        below, above = (TAIL_FACTOR if reach > 4 * sd else 2 for reach in (mean - low, high - mean))
        return low - below * width, high + above * width

    reaches_zero = low in range(6) or (moments[1] > moments[0] / 2 if moments else low < high / 10)
    # A narrow range far from zero, such as calendar years, gets a margin to suit its width.
    margin = min(high, max(5 * width, high / 50))
    least = 0.0 if reaches_zero else max(low / 2, low - margin)
    if high == 1 or not (reaches_zero and (moments is None or _has_long_tail(each, *moments))):
        return least, high + margin
    return least, max(TAIL_FACTOR * high, LEAST_COUNT_LIMIT if high % 1 == 0 else 0)


def _has_long_tail(each: Input, mean: float, sd: float) -> bool:
    """Ages are skewed too, but they vary by only about a third of their mean."""
    return each.high - mean > 1.5 * (mean - each.low) and sd > 0.4 * mean
