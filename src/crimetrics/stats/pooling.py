"""Cutting a score only where each bin holds enough people for nobody's outcome to show."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.data.disclosure import SMALLEST_MIXED_GROUP, Disclosure
from crimetrics.stats.cutoffs import lowest_reaching


def pooled_cutoffs(
    score: Floats,
    order: Ints,
    candidates: Sequence[float] | Floats,
    rule: Disclosure,
    fewest_rows: int = SMALLEST_MIXED_GROUP,
) -> Floats:
    """The candidates, rising, that leave enough people below, above and between them.

    `order` sorts the scores. The candidates are tried in turn, so put the important ones first.
    """
    kept, cuts = [0, len(order)], []
    for value, place in zip(candidates, places_of(score[order], candidates), strict=True):
        at = min(bisect(kept, place), len(kept) - 1)
        bins = order[kept[at - 1] : place], order[place : kept[at]]
        if all(len(rows) >= fewest_rows and not rule.exposes(rows) for rows in bins):
            kept.insert(at, place)
            cuts.append(value)
    return np.array(sorted(cuts), dtype=float)


def places_of(ordered: Floats, cutoffs: Sequence[float] | Floats) -> list[int]:
    """How many of the sorted scores lie below each cut-off."""
    return np.searchsorted(ordered, lowest_reaching(np.array(cutoffs, dtype=float))).tolist()
