"""Weighted sums of squares and products."""

import numpy as np

from crimetrics.arrays import Floats, row_blocks

CACHE_CELLS = 2**17
"""Numbers worked on at once: few enough to stay in the processor's cache."""


def cross_products(variables: Floats, weights: Floats) -> Floats:
    """The weighted sums of squares and products of variables, each of which is a row."""
    size = max(CACHE_CELLS // max(len(variables), 1), 1000)
    if len(weights) > size:
        blocks = row_blocks(weights, size)
        return np.sum([cross_products(variables[:, rows], weights[rows]) for rows in blocks], axis=0)
    if len(variables) > 12 or len(weights) < 4000:
        return (variables * weights) @ variables.T
    # For a few long variables, half the dot products take less time and memory than a matrix product.
    products = np.empty((len(variables), len(variables)))
    for at, variable in enumerate(variables):
        products[at, at:] = products[at:, at] = variables[at:] @ (variable * weights)
    return products
