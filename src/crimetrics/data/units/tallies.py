"""Recognising a row that stands for several people."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from crimetrics.data.cells import to_column
from crimetrics.data.column import Column
from crimetrics.data.declaring import typed
from crimetrics.data.sources.table import Table, read_whole
from crimetrics.data.text import flag, quoted
from crimetrics.data.units.excerpt import PERSONAL, Excerpt
from crimetrics.errors import Fix, InputError

MOST_COLUMNS = 30
TWINS_EXPECTED = 10
"""Where people would give this many pairs of identical rows, they give none once in 20,000 files."""
_UNWEIGHTED = Fix("Count each row once", "unweighted", "true")
_MEANINGS = {"freq": "numbers of people", "weights": "sampling weights"}


def ask_about_weighting(table: Table, offered: Collection[str]) -> None:
    """`offered` holds the command's options."""
    if table.weight is None:
        return
    weight = to_column(table, read_whole(table, [table.weight]), table.weight, "unweighted")
    if weight.missing.any() or (weight.numbers != 1).any():
        usable = ["freq", "weights"] if _is_whole(weight) else ["weights"]
        finding = f"SPSS weights {weight.source} by {quoted(weight.name)} (Data > Weight Cases)"
        raise _question(finding, weight.name, [option for option in usable if option in offered])


def ask_about_tally(excerpt: Excerpt, offered: Collection[str]) -> None:
    if (counts := find_counts(excerpt)) is not None:
        finding = (
            f"{counts.source} looks like a tally: each combination of answers has one row, and "
            f"{quoted(counts.name)} seems to say how many people gave it"
        )
        raise _question(finding, counts.name, ["freq"] if "freq" in offered else [])


def find_counts(excerpt: Excerpt) -> Column | None:
    """An unused column of whole numbers, beside which no row repeats where people's rows would."""
    used = excerpt.named_by(*excerpt.chosen)
    if not len(used) < len(excerpt.positions) <= MOST_COLUMNS or _has_identifier(excerpt, used):
        return None
    columns = {at: column for at in excerpt.positions if (column := excerpt.column(at))}
    # Percentages and row numbers often stand beside the counts.
    columns = {at: each for at, each in columns.items() if at in used or not _is_by_product(each)}
    personal = excerpt.named_by(*PERSONAL, "items", "raters")
    for position, counts in columns.items():
        if position in used or not counts.name or not _is_whole(counts) or counts.numbers.max() < 2:
            continue
        cells = {at: each for at, each in columns.items() if at != position}
        # People at several waves never repeat a row either, but it is not their answers that differ.
        if _crowded(list(cells.values())) and not _has_twins(cells.values()):
            layout = [each for at, each in cells.items() if at not in personal]
            if not layout or _has_twins(layout):
                return counts
    return None


def _has_identifier(excerpt: Excerpt, used: Collection[int]) -> bool:
    """A quick way out for most files: a column in use that differs in every row."""
    rows = excerpt.draw.shuffled[:500]
    return len(used) > 1 and any(
        len(set(excerpt.in_use[at].codes[rows].tolist())) == len(rows) for at in used
    )


def _crowded(columns: list[Column]) -> bool:
    """Whether the rows fill most of the table of all combinations, or should have many twins."""
    rows = len(columns[0])
    shares = [np.unique(column.codes, return_counts=True)[1] / rows for column in columns]
    twins = math.comb(rows, 2) * math.prod(float(each @ each) for each in shares)
    return twins >= TWINS_EXPECTED or rows >= 0.75 * math.prod(map(len, shares))


def _has_twins(columns: Collection[Column]) -> bool:
    return bool(pd.DataFrame({at: each.codes for at, each in enumerate(columns)}).duplicated().any())


def _is_whole(column: Column) -> bool:
    numbers = column.numbers
    return bool(len(numbers) and np.isfinite(numbers).all() and ((numbers >= 0) & (numbers % 1 == 0)).all())


def _is_by_product(column: Column) -> bool:
    if not len(column.numbers) or not np.isfinite(column.numbers).all():
        return False
    if _is_whole(column):
        return bool(len(column.numbers) == len(column) == np.ptp(column.numbers) + 1)
    total = column.numbers @ column.counts
    return bool(np.isclose(total, [1, 100], rtol=0.02).any())


def _question(finding: str, name: str, options: list[str]) -> InputError:
    ways = [f"If it holds {_MEANINGS[option]}, add {flag(option)} {typed(name)}." for option in options] or [
        "This command needs a row for each person. If these are numbers of people, "
        "repeat each row that many times, or use the file from which the counts were made."
    ]
    fixes = [Fix(f"{name} holds {_MEANINGS[option]}", option, name) for option in options]
    return InputError(
        f"{finding}. {' '.join(ways)} To count each row once, add --unweighted.",
        options[0] if options else "unweighted",
        [*fixes, _UNWEIGHTED],
    )
