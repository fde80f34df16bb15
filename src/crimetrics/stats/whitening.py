"""Uncorrelated columns, on which Newton's method is stable whatever the units of the original ones."""

import numpy as np

from crimetrics.arrays import Floats, row_blocks

# Sums are taken over blocks that fit the processor's cache.
BLOCK_ROWS = 16_384


def whitened(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """An intercept and uncorrelated columns of variance 1, and the maps from their coefficients to the
    original ones and to those of the standardised columns. Working in blocks, it makes one copy of the rows.
    """
    centre, blocks = np.ones(len(columns)) @ columns / len(columns), row_blocks(columns, BLOCK_ROWS)
    products = np.sum([each.T @ each for each in (columns[rows] - centre for rows in blocks)], axis=0)
    spread = np.sqrt(np.diag(products) / len(columns))
    # Rounding in its mean gives a constant column a slight spread.
    slight = np.flatnonzero(spread <= 1e-6 * np.abs(centre))
    spread[slight[np.ptp(columns[:, slight], axis=0) == 0]] = np.inf
    variances, axes = np.linalg.eigh(products / len(columns) / spread / spread[:, None])
    basis = axes[:, variances > 1e-10] / np.sqrt(variances[variances > 1e-10])

    unscale = np.zeros((len(centre) + 1, basis.shape[1] + 1))
    unscale[1:, 1:] = basis / spread[:, None]
    unscale[0] = -centre @ unscale[1:]
    unscale[0, 0] = 1
    design = np.empty((len(columns), basis.shape[1] + 1), order="F")
    design[:, 0] = 1
    for rows in blocks:
        np.matmul(unscale[1:, 1:].T, (columns[rows] - centre).T, out=design[rows, 1:].T)
    return design, unscale, basis


def drifting(basis: Floats, step: Floats) -> tuple[int, ...]:
    """The original columns whose coefficients a step on the whitened ones moves."""
    drift = np.abs(basis @ step)
    return tuple(np.flatnonzero(drift > 0.05 * drift.max(initial=0)).tolist())
