"""Every hinge that MARS may add, and its inner products with any vectors, from sums over bins."""

import numpy as np
from scipy.sparse import csc_array

from crimetrics.arrays import Floats, row_blocks
from crimetrics.learners.bins import quantile_points

MOST_KNOTS = 100
ROWS_AT_ONCE = 4096


class Knots:
    """The candidate hinges.

    Candidate k is max(0, x[`column[k]`] − `value[k]`), divided by the column's range.

    A column's first knot is its least value, so candidate `linear[k]` is the column itself.
    """

    def __init__(self, columns: Floats) -> None:
        points = [quantile_points(values, MOST_KNOTS) for values in columns.T]
        counts = np.array([len(values) - 1 for values in points])
        firsts = counts.cumsum() - counts
        self.column = np.repeat(np.arange(len(points)), counts)
        self.value = np.concatenate([values[:-1] for values in points])
        self.linear = firsts[self.column]
        least = np.array([values[0] for values in points])
        span = np.array([values[-1] - values[0] or 1.0 for values in points])
        self._position = (self.value - least[self.column]) / span[self.column]
        self._spans = [
            slice(first, first + count) for first, count in zip(firsts, counts, strict=True) if count > 1
        ]

        # For each block of rows: the bin that each value is in, and the same with the value as its entry.
        self._blocks: list[tuple[slice, csc_array, csc_array]] = []
        for rows in row_blocks(columns, ROWS_AT_ONCE):
            block = columns[rows]
            bins = np.column_stack([np.searchsorted(*pair) for pair in zip(points, block.T, strict=True)]) - 1
            ends = np.append(0, np.count_nonzero(bins >= 0, axis=1).cumsum())
            ones = csc_array(
                (np.ones(ends[-1]), (bins + firsts)[bins >= 0], ends), (len(self.value), len(block))
            )
            positions = ((block - least) / span)[bins >= 0]
            self._blocks.append((rows, ones, csc_array((positions, ones.indices, ones.indptr), ones.shape)))

    def products(self, vectors: list[Floats], factors: list[Floats]) -> Floats:
        """Each candidate's inner product with each vector times each factor, indexed in that order."""
        in_bins = np.zeros((2, len(self.value), len(vectors) * len(factors)))
        for rows, ones, positions in self._blocks:
            stacked = np.array([vector[rows] for vector in vectors])
            multiplied = stacked[:, None] * np.array([factor[rows] for factor in factors])
            by_row = np.ascontiguousarray(multiplied.reshape(-1, stacked.shape[1]).T)
            in_bins[0] += ones @ by_row
            in_bins[1] += positions @ by_row
        plain, by_position = self._from_knot_up(in_bins)
        return (by_position - self._position[:, None] * plain).reshape(-1, len(vectors), len(factors))

    def squares(self, parent: Floats) -> tuple[Floats, Floats, Floats]:
        """For the parent times each candidate: its count of non-zero rows, its sum of squares, and its inner
        product with the parent times the column itself."""
        in_bins = np.zeros((4, len(self.value)))
        for rows, ones, positions in self._blocks:
            squared = np.square(parent[rows])
            in_bins += [
                ones @ (squared > 0),
                ones @ squared,
                positions @ squared,
                positions.power(2) @ squared,
            ]
        count, plain, first, second = self._from_knot_up(in_bins)
        with_linear = second - self._position * first
        return count, with_linear - self._position * (first - self._position * plain), with_linear

    def _from_knot_up(self, in_bins: Floats) -> Floats:
        """Add to each bin's sums, which are on the second axis, those of its column's higher bins."""
        for span in self._spans:
            falling = in_bins[:, span][:, ::-1]
            falling.cumsum(axis=1, out=falling)
        return in_bins
