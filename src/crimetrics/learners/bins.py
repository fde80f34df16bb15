"""Columns cut into bins at their quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints, row_blocks
from crimetrics.learners.sharing import shared

MOST_BINS = 128
ROWS_AT_ONCE = 16_384


def quantile_points(values: Floats, most: int) -> Floats:
    """All the distinct values if they are few, or else evenly spaced quantiles from least to greatest."""
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    if len(distinct) <= most:
        return distinct
    return np.unique(ordered[np.linspace(0, len(ordered) - 1, most).round().astype(int)])


def sparse_rows(codes: Ints, places: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The places of each row's codes, one row after another, and where each row's start.

    `codes` has a line for each column, and `places` a table for each. A negative place stands for none.
    """
    found, counts = [], [np.zeros(1, dtype=int)]
    for rows in row_blocks(codes[0], ROWS_AT_ONCE):
        block = np.array([table.take(line) for table, line in zip(places, codes[:, rows], strict=True)]).T
        kept = block >= 0
        found.append(block[kept].astype(np.uint32))
        counts.append(np.count_nonzero(kept, axis=1))
    return np.concatenate(found), np.concatenate(counts).cumsum().astype(np.uint64)


@dataclass(frozen=True, eq=False)
class Bins:
    """Binned columns, from which trees find their splits.

    Each column's commonest bin is left out, which makes dummies and counts cheap. Every other bin stands for
    one split: the one that sets it, and the bins beyond it, apart from the commonest.
    """

    order: Ints
    """The rows, as they are arranged here. Those with equally many entries are together, which is faster."""
    codes: Ints
    """A line for each column: each row's bin."""
    row_splits: Ints
    row_starts: Ints
    """The splits that a row's bins stand for are `row_splits` from its start to the next row's."""
    runs: Ints
    """Column c's splits rise to its commonest bin from `runs[2c]`, and fall to it from `runs[2c + 1]`."""
    column: Ints
    last_bin: Ints
    """For each split, the highest bin that goes to the first child."""
    threshold: Floats
    is_upper: Bools
    """Whether the rows that it sets apart are those of the second child."""


@shared
def binned(columns: Floats) -> Bins:
    codes = np.empty(columns.shape[::-1], dtype=np.uint8)
    entries = np.zeros(len(columns), dtype=np.uint16)
    places, runs, last_bins, thresholds = [], [0], [], []
    for column, values in enumerate(columns.T):
        points = quantile_points(values, MOST_BINS)
        # Just past the middle, so that rounding never decides the side of a 2 between a 1 and a 3.
        cuts = points[:-1] + 0.500001 * np.diff(points)
        codes[column] = values > cuts if len(cuts) == 1 else np.searchsorted(cuts, values)
        common = int(np.bincount(codes[column]).argmax())
        entries += codes[column] != common
        apart = np.append(np.arange(common), np.arange(len(cuts), common, -1))
        places.append(np.full(len(points), -1, dtype=np.int32))
        places[-1][apart] = runs[-1] + np.arange(len(cuts))
        last_bins.append(apart - (apart > common))
        thresholds.append(cuts[last_bins[-1]])
        runs += [runs[-1] + common, runs[-1] + len(cuts)]
    run = np.repeat(np.arange(len(runs) - 1), np.diff(runs))
    order = entries.argsort(kind="stable")
    codes = codes.take(order, axis=1)
    # A leaf's split is −1, and so the last: one more, of column 0.
    return Bins(
        order,
        codes,
        *sparse_rows(codes, places),
        np.array(runs, dtype=np.uint64),
        np.append(run // 2, 0),
        np.concatenate([*last_bins, [0]]),
        np.concatenate([*thresholds, [0.0]]),
        np.append(run % 2 == 1, False),
    )
