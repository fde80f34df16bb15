"""Growing one tree on weighted rows. Every model that is made of trees grows them here."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.compiled import REAL, WHOLE, compiled, read, written
from crimetrics.learners.bins import Bins
from crimetrics.scoring.trees import DEEPEST_TREE, Nodes

LEAST_GAIN = 1e-9
ROUNDING = 1e-12
MOST_WAITING = 64
"""When the smaller child is always split first, no more nodes than this can be waiting."""


@dataclass(frozen=True)
class Growth:
    """How far a tree may grow."""

    least_weight: float
    """In each child of a split."""
    max_depth: int = DEEPEST_TREE
    leaves: int = 0
    """If given, the split that gains most is always made next, up to this many leaves."""
    offered: int = 0
    """If given, each split chooses among this many columns, drawn at random."""
    ridge: float = 0.0
    """Added to each node's weight in the gains."""


@dataclass(frozen=True, eq=False)
class Grown:
    """A tree's nodes, laid out as in `Trees`, with their sums."""

    column: Ints
    threshold: Floats
    children: Ints
    target: Floats
    weight: Floats
    leaf: Ints
    """Of each row that it was grown on."""

    def nodes(self, value: Floats) -> Nodes:
        return Nodes(self.column, self.threshold, self.children, value)


def grow(
    bins: Bins, target: Floats, weight: Floats, growth: Growth, seed: int = 0, drawn: Bools | None = None
) -> Grown:
    """Each split most lowers the weighted squared error. `target` is the outcome times the weight.

    For a 0/1 outcome that is the Gini index; for a gradient and a curvature, the gain of a Newton step.
    Rows are in the order of the bins.
    """
    order = np.arange(len(target), dtype=np.uint32) if drawn is None else drawn.nonzero()[0].astype(np.uint32)
    most = 2 * (growth.leaves or min(2 ** min(growth.max_depth, 40), len(order) + 1))
    split, children, sums = np.empty(most, np.int64), np.empty((most, 2), np.int64), np.empty((most, 2))
    leaf = np.empty(len(target), dtype=np.int64)
    count = _grow(
        *(bins.codes, bins.row_splits, bins.row_starts, bins.runs, bins.column, bins.last_bin, bins.is_upper),
        *(target, weight, order, growth.least_weight, growth.ridge, growth.max_depth, growth.leaves),
        *(growth.offered or len(bins.codes), seed % 2**31, split, children, sums, leaf),
    )
    split, (targets, weights) = split[:count], sums[:count].T.copy()
    return Grown(bins.column[split], bins.threshold[split], children[:count].copy(), targets, weights, leaf)


@njit
def _fill(
    histogram: Floats, rows: Ints, target: Floats, weight: Floats, row_splits: Ints, row_starts: Ints
) -> None:
    """Sum the rows' targets and weights in each bin."""
    for place in range(len(histogram)):
        histogram[place, 0] = histogram[place, 1] = 0.0
    for row in rows:
        own_target, own_weight = target[row], weight[row]
        for at in range(row_starts[row], row_starts[row + np.uint64(1)]):
            place = row_splits[at]
            histogram[place, 0] += own_target
            histogram[place, 1] += own_weight


@njit(error_model="numpy")
def _best_split(
    histogram: Floats,
    runs: Ints,
    drawn: Ints,
    offered: int,
    state: Ints,
    total: Floats,
    least: float,
    ridge: float,
) -> tuple[np.int64, float, float, float]:
    """The split, or −1; its gain; and the target and the weight that it sets apart."""
    all_target, all_weight = total[0], total[1]
    unsplit = all_target * all_target / (all_weight + ridge)
    best, top, best_target, best_weight = np.int64(-1), unsplit * (1 + ROUNDING) + LEAST_GAIN, 0.0, 0.0
    least *= 1 - 1e-9
    possible = False
    for turn in range(len(drawn)):
        # Columns that cannot be split here do not end the search.
        if turn >= offered and possible:
            break
        if offered < len(drawn):
            # Park and Miller's generator.
            state[0] = state[0] * 48271 % 2147483647
            other = turn + state[0] % (len(drawn) - turn)
            drawn[turn], drawn[other] = drawn[other], drawn[turn]
        for run in range(2 * drawn[turn], 2 * drawn[turn] + 2):
            apart_target = apart_weight = 0.0
            for place in range(runs[run], runs[run + 1]):
                apart_target += histogram[place, 0]
                apart_weight += histogram[place, 1]
                rest_target, rest_weight = all_target - apart_target, all_weight - apart_weight
                if rest_weight < least:
                    break
                if apart_weight >= least:
                    possible = True
                    fit = apart_target**2 / (apart_weight + ridge) + rest_target**2 / (rest_weight + ridge)
                    if fit > top:
                        # Rounding never decides between equal splits: the first stays.
                        best, top = np.int64(place), fit * (1 + ROUNDING)
                        best_target, best_weight = apart_target, apart_weight
    return best, top - unsplit, best_target, best_weight


@njit
def _divide(rows: Ints, codes: Ints, last_bin: int, spare: Ints) -> np.int64:
    """Put the first child's rows first, each side in its order, and count them."""
    low = high = np.uint64(0)
    for row in rows:
        is_high = np.uint64(codes[row] > last_bin)
        rows[low] = spare[high] = row
        high += is_high
        low += np.uint64(1) - is_high
    for at in range(high):
        rows[low + at] = spare[at]
    return np.int64(low)


@compiled(
    *(read("uint8", 2), read("uint32"), read("uint64"), read("uint64"), read("int64"), read("int64")),
    *(read("boolean"), read("float64"), read("float64"), written("uint32"), REAL, REAL, WHOLE, WHOLE, WHOLE),
    *(WHOLE, written("int64"), written("int64", 2), written("float64", 2), written("int64")),
)
def _grow(  # noqa: C901 (a compiled loop cannot pass its state around cheaply)
    codes: Ints,
    row_splits: Ints,
    row_starts: Ints,
    runs: Ints,
    column: Ints,
    last_bin: Ints,
    is_upper: Bools,
    target: Floats,
    weight: Floats,
    order: Ints,
    least: float,
    ridge: float,
    max_depth: int,
    leaves: int,
    offered: int,
    seed: int,
    split: Ints,
    children: Ints,
    sums: Floats,
    leaf: Ints,
) -> int:
    """Fill the last four arrays, and return the number of nodes. A node's rows are a span of `order`."""
    room = min(len(split) // 2, leaves or MOST_WAITING) + 1
    # For each place in the queue: its node, span, depth and histogram; its gain, and the sums set apart.
    waiting, gains = np.empty((room, 5), np.int64), np.empty((room, 3))
    histograms, spare = np.empty((room, len(column), 2)), np.empty(len(order) + 1, np.uint32)
    drawn, state = np.empty(len(codes), np.int64), np.empty(1, np.int64)
    state[0] = seed % 2147483646 + 1
    for at in range(len(drawn)):
        drawn[at] = at
    for at in range(room):
        waiting[at, 4] = at
    all_target = all_weight = 0.0
    for row in order:
        all_target += target[row]
        all_weight += weight[row]
    sums[0, 0], sums[0, 1] = all_target, all_weight
    waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3] = 0, 0, len(order), 0
    _fill(histograms[0], order, target, weight, row_splits, row_starts)
    count, queued, searched, may_grow = 1, 1, 0, True

    while queued:
        for at in range(searched, queued):
            node = waiting[at, 0]
            split[node], gains[at, 0] = -1, 0.0
            if may_grow:
                split[node], gains[at, 0], gains[at, 1], gains[at, 2] = _best_split(
                    histograms[waiting[at, 4]], runs, drawn, offered, state, sums[node], least, ridge
                )
        last = queued - 1
        for at in range(last if leaves else 0):
            if gains[at, 0] > gains[last, 0]:
                for field in range(5):
                    waiting[at, field], waiting[last, field] = waiting[last, field], waiting[at, field]
                for field in range(3):
                    gains[at, field], gains[last, field] = gains[last, field], gains[at, field]
        node, start, stop, depth = waiting[last, 0], waiting[last, 1], waiting[last, 2], waiting[last, 3]
        chosen = split[node]
        if chosen < 0 or count + 2 > len(split):
            split[node], children[node, 0], children[node, 1] = -1, node, node
            for row in order[start:stop]:
                leaf[row] = node
            queued = searched = last
            continue

        middle = start + _divide(order[start:stop], codes[column[chosen]], last_bin[chosen], spare)
        children[node, 0], children[node, 1] = count, count + 1
        upper = int(is_upper[chosen])
        for field in range(2):
            sums[count + upper, field] = gains[last, 1 + field]
            sums[count + 1 - upper, field] = sums[node, field] - gains[last, 1 + field]
        # The larger child takes its parent's place and histogram, less those of the smaller.
        first, second = (last + 1, last) if middle - start < stop - middle else (last, last + 1)
        waiting[first, 0], waiting[first, 1], waiting[first, 2] = count, start, middle
        waiting[second, 0], waiting[second, 1], waiting[second, 2] = count + 1, middle, stop
        waiting[first, 3] = waiting[second, 3] = depth + 1
        heavier = max(sums[count, 1], sums[count + 1, 1])
        count, queued, searched = count + 2, queued + 1, last
        may_grow = depth + 1 < max_depth and count + 2 <= len(split) and heavier > 1.99 * least
        if may_grow:
            larger, smaller = histograms[waiting[last, 4]], histograms[waiting[last + 1, 4]]
            rows = order[waiting[last + 1, 1] : waiting[last + 1, 2]]
            _fill(smaller, rows, target, weight, row_splits, row_starts)
            for place in range(len(larger)):
                larger[place, 0] -= smaller[place, 0]
                larger[place, 1] -= smaller[place, 1]
    return count
