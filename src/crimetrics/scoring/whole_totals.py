"""Adding up complete ratings in small integers, so that each total's risk need be worked out only once."""

from collections.abc import Callable

import numpy as np

from crimetrics.arrays import Floats, row_blocks
from crimetrics.data.encoding import Values
from crimetrics.scoring.blocks import ROWS_IN_CACHE
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.rule import Rule

MOST_ADDED = 255
"""The sum of so many 8-bit integers fits in 16 bits."""


def is_plain_sum(rule: Rule, values: Values) -> bool:
    """Whether the rule just adds the ratings, and these are small whole numbers without a gap."""
    adds = isinstance(rule, Linear) and bool((rule.coefficients == 1).all())
    return adds and len(values) <= MOST_ADDED and all(line.dtype == np.int8 for line in values)


def by_total(form: Checklist, rule: Rule, values: Values, of_scores: Callable[[Floats], Floats]) -> Floats:
    """A function of each row's score, looked up by the sum of its ratings, less the protective ones."""
    sums = np.zeros(len(values[0]), dtype=np.int16)
    for item, line in zip(form.items, values, strict=True):
        (np.subtract if item.reversed else np.add)(sums, line, out=sums)
    of_zeros, lowest = rule.score(form.complete(np.zeros((1, len(values))))), int(sums.min())
    table, found = of_scores(of_zeros + np.arange(lowest, int(sums.max()) + 1)), np.empty(len(sums))
    for rows in row_blocks(sums, ROWS_IN_CACHE):
        table.take(np.subtract(sums[rows], lowest, dtype=np.intp), mode="clip", out=found[rows])
    return found
