"""Weighted sums of squares and products."""

import numpy as np

from crimetrics.arrays import Floats, row_blocks

CACHE_CELLS = 80_000
"""Numbers worked on at once: few enough to stay in the processor's cache."""


def cross_products(variables: Floats, weights: Floats) -> Floats:
    """The weighted sums of squares and products of variables, each of which is a row."""
    size = max(CACHE_CELLS // max(len(variables), 1), 1000)
    if len(weights) > size:
        blocks = row_blocks(weights, size)
        return np.sum([cross_products(variables[:, rows], weights[rows]) for rows in blocks], axis=0)
    weighted = variables * weights
    # For so few, dot products are faster than a matrix product.
    return np.vecdot(weighted[:, None], variables) if len(variables) <= 6 else weighted @ variables.T
