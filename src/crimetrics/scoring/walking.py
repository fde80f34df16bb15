"""The compiled loop that sends rows down trees."""

import numpy as np
from numba import njit

from crimetrics.arrays import Floats, Ints
from crimetrics.compiled import compiled, read, written

ROWS_AT_ONCE = 1056
"""Not a power of two, at which the columns would compete for the same places in the processor's cache."""
TOP_SPLITS = 31
STEPS_BETWEEN_CHECKS = 3


@njit
def _ask_everyone(
    cells: Floats, root: int, column: Ints, threshold: Floats, children: Ints, top: Ints, node: Ints
) -> bool:
    """Take the rows through the top splits, many in one instruction, and say if there are more splits."""
    for each in range(len(node)):
        node[each] = root
    top[0], listed, done = root, int(children[2 * root] != root), 0
    while done < min(listed, TOP_SPLITS):
        split = top[done]
        asked, limit = cells[column[split]], threshold[split]
        low, high = children[2 * split], children[2 * split + 1]
        for each in range(len(node)):
            child = high if asked[each] > limit else low
            node[each] = child if node[each] == split else node[each]
        for child in (low, high):
            top[listed] = child
            listed += children[2 * child] != child
        done += 1
    return listed > done


@njit
def _walk(cells: Floats, column: Ints, threshold: Floats, children: Ints, going: Ints, node: Ints) -> None:
    """Take each row on to its leaf. They step in turn, so that none waits for memory."""
    rows, at, count = going[0], going[1], np.uint64(len(node))
    for each in range(count):
        rows[each], at[each] = each, node[each]
    while count:
        for _ in range(STEPS_BETWEEN_CHECKS):
            for each in range(count):
                here = at[each]
                at[each] = children[
                    here + here + np.uint64(cells[column[here], rows[each]] > threshold[here])
                ]
        left = np.uint64(0)
        for each in range(count):
            row, here = rows[each], at[each]
            node[row], rows[left], at[left] = here, row, here
            left += np.uint64(children[here + here] != here)
        count = left


@compiled(
    *(read("float64", 2), read("uint32"), read("uint32"), read("float64"), read("uint32")),
    *(read("float64", 2), written("float64", 2)),
)
def add_leaves(
    lines: Floats,
    roots: Ints,
    column: Ints,
    threshold: Floats,
    children: Ints,
    values: Floats,
    totals: Floats,
) -> None:
    """Add to each row's totals the values of the leaf that it reaches from each root.

    `lines` has one for each column, and so have `values` and `totals` for each kind of value. Node n's
    children are at 2n and 2n + 1.
    """
    cells, top = np.empty((len(lines), ROWS_AT_ONCE)), np.empty(2 * TOP_SPLITS + 2, np.uint32)
    nodes, going = np.empty(ROWS_AT_ONCE, np.uint32), np.empty((2, ROWS_AT_ONCE), np.uint32)
    for start in range(0, lines.shape[1], ROWS_AT_ONCE):
        node = nodes[: lines.shape[1] - start]
        for at in range(len(lines)):
            line = lines[at, start:]
            for each in range(len(node)):
                cells[at, each] = line[each]
        for root in roots:
            if _ask_everyone(cells, root, column, threshold, children, top, node):
                _walk(cells, column, threshold, children, going, node)
            for kind in range(len(values)):
                value, total = values[kind], totals[kind, start:]
                for each in range(len(node)):
                    total[each] += value[node[each]]
