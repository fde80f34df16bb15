"""The conditions of --where, tested on a column."""

from dataclasses import dataclass, replace

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.column import Column
from crimetrics.data.comparing import compared
from crimetrics.data.conditions import Comparison, Condition, with_lists_split
from crimetrics.data.missing import MissingCodes


@dataclass(frozen=True, eq=False)
class Filter:
    """One condition of --where, tested on every row of the file."""

    column: Column
    holds: Bools
    reason: str
    """Why the rows that fail it are left out."""
    unknown: Bools | None = None
    """For a comparison, the rows whose cell is empty, so that it neither holds nor fails."""


def filter_of(
    condition: Condition | Comparison, column: Column, at: int, codes: MissingCodes, date_order: str | None
) -> Filter:
    cleaned = codes.apply(column, at)
    if isinstance(condition, Condition):
        # A code for missing can itself be selected.
        condition = with_lists_split(condition, column)
        return Filter(cleaned, condition.holds(column), condition.reason)
    result = compared(cleaned, condition.sign, condition.value, date_order)
    return Filter(cleaned, result == 1, replace(condition, name=column.name).reason, np.isnan(result))
