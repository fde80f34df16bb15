"""Random partitions for cross-validation, stratified by outcome, that keep each cluster together."""

from collections.abc import Sequence

import numpy as np

from crimetrics.arrays import Bools, Ints


def stratified_folds(
    event: Bools,
    folds: int,
    rng: np.random.Generator,
    clusters: Ints | None = None,
    kinds: Sequence[Bools] = (),
) -> Ints:
    """Each row's fold. Clusters are shuffled, sorted by their events and rows, and assigned in turn.

    `kinds` marks further kinds of row to spread evenly.
    """
    if clusters is None:
        clusters = np.arange(len(event))
    rows, events = np.bincount(clusters), np.bincount(clusters, event)
    keys = (rows, *(np.bincount(clusters, kind) for kind in kinds), events, rows == 0)
    shuffled = np.empty(len(rows), dtype=int)
    shuffled[rng.permutation(len(rows))] = np.arange(len(rows))
    # Small integers sort much faster.
    small = np.min_scalar_type(rows.max(initial=0))
    order = shuffled[np.lexsort([key.astype(small)[shuffled] for key in keys])]
    fold_of_cluster = np.empty(len(rows), dtype=int)
    fold_of_cluster[order] = rng.permutation(folds)[np.arange(len(rows)) % folds]
    return fold_of_cluster[clusters]


def each_fold(folds: Ints) -> list[Bools]:
    """The rows of each fold that has any."""
    return [folds == number for number in np.flatnonzero(np.bincount(folds))]
