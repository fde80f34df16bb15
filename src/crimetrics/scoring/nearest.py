"""The search for nearest rows. Single precision finds a few more than are needed, and double ranks them."""

import numpy as np
from numba import njit

from crimetrics.arrays import Floats, Ints, row_blocks
from crimetrics.compiled import compiled, read, written

DISTANCES_AT_ONCE = 2**20
FEWEST_QUERIES, MOST_QUERIES = 16, 256
TIED = 1 + 1e-9
"""Squared distances within this ratio are equal."""


def totals_of_nearest(queries: Floats, rows: Floats, counts: Floats, ks: Ints) -> Floats:
    """For each query and rising k: the sums of the two `counts` of its nearest rows.

    Those are the rows that it takes for the first count to reach k, and any tied with the last of them.
    """
    k, rows = min(int(ks[-1]), len(rows)), np.ascontiguousarray(rows, float)
    layers, centre = max(len(rows) // (6 * k + 100), 1), rows.mean(axis=0)
    centred = rows - centre
    scale = np.abs(centred).max() or 1.0
    centred /= scale
    table = np.zeros((rows.shape[1] + 1, -(-len(rows) // layers) * layers), dtype=np.float32)
    table[:-1, : len(rows)] = -2 * centred.T
    table[-1] = 1e30
    table[-1, : len(rows)] = np.einsum("ij,ij->i", centred, centred)

    totals = np.empty((len(queries), len(ks), 2))
    for part in row_blocks(
        queries, int(np.clip(DISTANCES_AT_ONCE // len(rows), FEWEST_QUERIES, MOST_QUERIES))
    ):
        asked = np.ascontiguousarray(queries[part], float)
        scaled = np.ones((len(asked), len(table)), np.float32)
        scaled[:, :-1] = (asked - centre) / scale
        rough = (scaled @ table).reshape(len(asked), layers, -1)
        # The least distances of k groups of rows belong to k different rows, so they bound the k-th nearest.
        least = rough.min(axis=1)
        bound = np.partition(least, k - 1, axis=1)[:, k - 1].astype(float)
        bound += 2e-5 * (np.abs(bound) + 3 * np.square(scaled[:, :-1], dtype=float).sum(axis=1))
        _add_nearest(asked, rows, counts, ks, rough, least, bound, totals[part])
    return totals


@njit(fastmath={"reassoc"})
def _squared_distance(first: Floats, second: Floats) -> float:
    total = 0.0
    for at in range(len(first)):
        total += (first[at] - second[at]) ** 2
    return total


@njit
def _within(rough: Floats, least: Floats, bound: float, rows: int, groups: Ints, found: Ints) -> np.int64:
    """List the rows whose rough distance is within the bound, and count them."""
    near = count = np.uint64(0)
    for group in range(len(least)):
        groups[near] = group
        near += np.uint64(least[group] <= bound)
    for layer in range(len(rough)):
        for group in groups[:near]:
            found[count] = row = layer * len(least) + group
            count += np.uint64((rough[layer, group] <= bound) & (row < rows))
    return np.int64(count)


@njit(error_model="numpy")
def _sort(distances: Floats, starts: Ints, order: Ints) -> None:
    """Into buckets of equal width, which leaves an insertion sort little to do."""
    count, low, high = len(distances), np.inf, 0.0
    for distance in distances:
        low, high = min(low, distance), max(high, distance if distance < np.inf else np.inf)
    per_unit = 2 * count / (high - low + 1e-290)
    for bucket in range(2 * count + 2):
        starts[bucket] = 0
    if not per_unit > 0:
        raise ValueError("The distances between the rows are too large to compute.")
    for distance in distances:
        starts[np.uint32((distance - low) * per_unit) + np.uint64(1)] += 1
    for bucket in range(2 * count + 1):
        starts[bucket + 1] += starts[bucket]
    for each in range(count):
        own = np.uint32((distances[each] - low) * per_unit)
        order[starts[own]] = each
        starts[own] += 1
    for at in range(1, count):
        each = order[at]
        while at and distances[order[at - 1]] > distances[each]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = each


@compiled(
    *(read("float64", 2), read("float64", 2), read("float64", 2), read("int64")),
    *(read("float32", 3), read("float32", 2), read("float64"), written("float64", 3)),
)
def _add_nearest(
    queries: Floats,
    rows: Floats,
    counts: Floats,
    ks: Ints,
    rough: Floats,
    least: Floats,
    bound: Floats,
    totals: Floats,
) -> None:
    room = len(rows) + 1
    groups, found, order = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    distances, starts = np.empty(room), np.empty(2 * room, np.uint32)
    for query in range(len(queries)):
        count = _within(rough[query], least[query], bound[query], len(rows), groups, found)
        for each in range(count):
            distances[each] = _squared_distance(queries[query], rows[found[each]])
        _sort(distances[:count], starts, order)
        first, second, radius, taken = 0.0, 0.0, 0.0, 0
        for at in range(len(ks)):
            while taken < count and (first < ks[at] or distances[order[taken]] <= radius):
                if first < ks[at]:
                    radius = distances[order[taken]] * TIED
                first += counts[found[order[taken]], 0]
                second += counts[found[order[taken]], 1]
                taken += 1
            totals[query, at, 0], totals[query, at, 1] = first, second
