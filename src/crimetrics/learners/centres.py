"""k-means cluster centres, which summarise the rows of a large cohort."""

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.scoring.kernel import nearest_centres

ROWS_PER_CENTRE = 30
ROUNDS = 3


def cluster_centres(columns: Floats, count: int, seed: int) -> Floats:
    """A few of Lloyd's rounds on a sample. Each centre counts as one more row, so that none is left empty."""
    sample = columns[np.random.default_rng(seed).permutation(len(columns))[: ROWS_PER_CENTRE * count]]
    centres = sample[:count]
    for _ in range(ROUNDS):
        nearest = nearest_centres(sample, centres)
        sums = np.column_stack([np.bincount(nearest, line, len(centres)) for line in sample.T])
        centres = (centres + sums) / (1 + np.bincount(nearest, minlength=len(centres)))[:, None]
    return centres
