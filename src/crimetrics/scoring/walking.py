"""The compiled loop that sends rows down trees."""

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.compiled import compiled, read, written

ROWS_AT_ONCE = 512
STEPS_BETWEEN_CHECKS = 4


@compiled(
    *(read("float64", 2), read("uint32"), read("uint32"), read("float64"), read("uint32")),
    *(read("float64", 2), written("float64", 2)),
)
def add_leaves(  # noqa: C901 (plain loops compile best)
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
    children are at 2n and 2n + 1. Many rows take each step together, so that none waits for memory.
    """
    width, size = len(lines), np.uint64(ROWS_AT_ONCE)
    cells = np.empty(width * ROWS_AT_ONCE)
    node, row = np.empty(ROWS_AT_ONCE, np.uint32), np.empty(ROWS_AT_ONCE, np.uint32)
    leaf = np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, lines.shape[1], ROWS_AT_ONCE):
        count = np.uint64(min(ROWS_AT_ONCE, lines.shape[1] - start))
        for at in range(width):
            line, copy = lines[at, start:], cells[at * ROWS_AT_ONCE :]
            for each in range(count):
                copy[each] = line[each]
        for root in roots:
            asked, limit = cells[column[root] * size :], threshold[root]
            low, high = children[root + root], children[root + root + np.uint64(1)]
            for each in range(count):
                node[each], row[each] = high if asked[each] > limit else low, each
            going = count
            while going:
                left = np.uint64(0)
                for each in range(going):
                    here, own = node[each], row[each]
                    for _ in range(STEPS_BETWEEN_CHECKS):
                        above = np.uint64(cells[column[here] * size + own] > threshold[here])
                        here = children[here + here + above]
                    leaf[own] = node[left] = here
                    row[left] = own
                    left += np.uint64(children[here + here] != here)
                going = left
            for kind in range(len(values)):
                value, total = values[kind], totals[kind, start:]
                for each in range(count):
                    total[each] += value[leaf[each]]
