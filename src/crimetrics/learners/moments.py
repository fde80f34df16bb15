"""The means and correlations that the linear models are made of."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.learners.sharing import shared
from crimetrics.scoring.linear import Linear

ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Moments:
    centre: Floats
    spread: Floats
    """Infinite for a constant column, which standardises it to zeros."""
    correlations: Floats
    with_event: Floats
    """Each standardised column's covariance with the outcome."""
    rate: float

    @classmethod
    @shared
    def of(cls, columns: Floats, event: Bools) -> Self:
        rows, width = columns.shape
        sums, products, with_event = np.zeros(width), np.zeros((width, width)), np.zeros(width)
        rate = float(event.mean())
        for part in row_blocks(columns, ROWS_AT_ONCE):
            # Measured from the first row, a constant column is exactly zero and large means don't cancel.
            block = columns[part] - columns[0]
            sums += np.ones(len(block)) @ block
            products += block.T @ block
            with_event += (event[part] - rate) @ block
        means = sums / rows
        covariances = products / rows - np.outer(means, means)
        variances = covariances.diagonal()
        spread = np.sqrt(np.where(variances > 0, variances, np.inf))
        return cls(
            columns[0] + means,
            spread,
            covariances / np.outer(spread, spread),
            with_event / rows / spread,
            rate,
        )

    @property
    def variances(self) -> Floats:
        return np.square(np.nan_to_num(self.spread, posinf=0))

    def linear(self, at_centre: float, coefficients: Floats) -> Linear:
        """A rule for raw columns, from the coefficients of standardised ones."""
        raw = coefficients / self.spread
        return Linear(float(at_centre - self.centre @ raw), raw)
