"""Rules that are a weighted sum of radial basis functions."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats, Ints, row_blocks
from crimetrics.scoring.blocks import score_in_blocks
from crimetrics.scoring.rule import Rule

ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Kernel(Rule):
    """Each centre adds its coefficient times exp(−gamma · squared distance). Centres are people's rows."""

    intercept: float
    coefficients: Floats
    centres: Floats
    gamma: float

    def score(self, columns: Floats) -> Floats:
        def total(block: Floats) -> Floats:
            return similarities(block, self.centres, self.gamma) @ self.coefficients + self.intercept

        return score_in_blocks(columns, ROWS_AT_ONCE, total)


def similarities(rows: Floats, centres: Floats, gamma: float) -> Floats:
    exponents = squared_distances(rows, centres)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


def nearest_centres(rows: Floats, centres: Floats) -> Ints:
    nearest = np.empty(len(rows), dtype=np.intp)
    for block in row_blocks(rows, ROWS_AT_ONCE):
        nearest[block] = squared_distances(rows[block], centres).argmin(axis=1)
    return nearest


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    # Measured from a centre, large means don't cancel.
    rows, centres = rows - centres[0], centres - centres[0]
    distances = rows @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)
