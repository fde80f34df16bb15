"""Filling in a checklist's omitted items from the same person's other items."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats


def usual_max_omitted(items: int) -> int:
    return items // 5


def possible_levels(seen: Sequence[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """Each item's ratings, lowest first, from those that were seen in it and in the other items."""
    ranges = Counter(seen)
    usual = max(ranges, key=lambda levels: (ranges[levels], len(levels), levels))
    # Where everyone has a history of violence, that item still starts where the others do.
    return [
        usual if set(levels) < set(usual) and (levels[-1] == usual[-1] or len(levels) == 1) else levels
        for levels in seen
    ]


def prorate(ratings: Floats, lowest: Floats, highest: Floats) -> None:
    """Give each omitted item, in place, the person's mean share of a range. A row is a person."""
    gapped = np.flatnonzero(np.isnan(ratings).any(axis=1))
    # A line for each item, which is the fast way round for blocks of new people.
    lines, lowest, spans = ratings.T.take(gapped, axis=1), lowest[:, None], (highest - lowest)[:, None]
    omitted = np.isnan(lines)
    shares = np.fmax(np.subtract(lines, lowest, out=lines), 0, out=lines)
    shares /= np.where(spans > 0, spans, np.inf)
    rated = (~omitted[spans[:, 0] > 0]).sum(axis=0, dtype=np.min_scalar_type(len(lines)))
    mean_share = shares.sum(axis=0) / np.maximum(rated, 1)
    for line, gaps, low, span in zip(ratings.T, omitted, lowest, spans, strict=True):
        people = np.flatnonzero(gaps)
        line[gapped.take(people)] = low + mean_share.take(people) * span
