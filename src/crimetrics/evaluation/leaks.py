"""Finding predictors that give the outcome away.

A leak is a set of rows (one value, a range, the empty cells or the filled ones) that, recording slips apart,
holds none of one outcome class. Either it holds most of the other class, or many of the absent class were
expected in it. An honest, strong predictor has such a tail too, but there the rate fades. At the edge of a
leak it jumps.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.encoding import Input
from crimetrics.data.terms import Term
from crimetrics.data.text import flag, number_text, quoted
from crimetrics.errors import Fix, InputError
from crimetrics.report.wording import counted

SLIPS = 0.01
"""The share of the other class that the set may hold."""
LEAST_DEVIANCE = 45
"""The least deviance of a jump in the rate. Chance gives as much about twice in 100,000,000,000 tries."""
LEAST_RATIO, LEAST_RATE_BEYOND = 10, 0.4
NEIGHBOURS, NEIGHBOUR_SHARE = 25, 0.01
"""The rows compared on each side of a threshold."""
LEAST_EXPECTED, LEAST_EXPECTED_SHARE = 100, 0.1
"""How many of a class, and what share of a set, must be expected for its absence to be a leak."""
NEAREST = 10
"""The rate beside a range is that of the nearest rows which hold this many of the absent class."""

RowSet = tuple[str, tuple[int, ...], Ints]
"""Its wording, the places of the values that fill the wording's braces, and its rows of each class."""


@dataclass(frozen=True)
class Leak:
    name: str
    columns: tuple[str, ...]
    where: str
    rows: int
    events: int

    def worded(self, row: str) -> str:
        share = "none" if not self.events else "all" if self.events == self.rows else f"{self.events:,}"
        return (
            f"of the {counted(self.rows, row)} where {quoted(self.name)} {self.where}, {share} had the event"
        )


def refuse_leaks(leaks: Sequence[Leak], dataset: Dataset, option: str, row: str = "row") -> list[str]:
    """Gives a note for each leak that the dataset's --trust allows. `option` named the predictors."""
    trusted = [column.name for column in dataset.many("trust")]
    if refused := [leak.worded(row) for leak in leaks if not set(leak.columns) <= set(trusted)]:
        names = ",".join(dict.fromkeys([*trusted, *(name for leak in leaks for name in leak.columns)]))
        subject, each = ("Each of these predictors", "Each") if refused[1:] else ("A predictor", "It")
        raise InputError(
            f"{subject} gives the outcome away: {'; '.join(refused)}. {each} was probably recorded "
            f"after the outcome, so leave it out of {flag(option)}. If it is truly known beforehand, add "
            f"--trust {names if names.replace(',', '_').isidentifier() else quoted(names, len(names))}.",
            option,
            [Fix(f"{each} is known before the outcome", "trust", names)],
        )
    return [f"Used because of --trust, although {leak.worded(row)}." for leak in leaks]


def find_leaks(
    inputs: Sequence[Input], values: Iterable[Floats], event: Bools, terms: Sequence[Term] = ()
) -> list[Leak]:
    """`values` has a line for each input. With horizons too, `event` is an event at any time."""
    lines = {each.name: line for each, line in zip(inputs, values, strict=True)}
    found = [_leak(each.name, (each.name,), lines[each.name], event, each) for each in inputs]
    known = {leak.name for leak in found if leak}
    for factor in dict.fromkeys(factor for term in terms for factor in term):
        if factor.kind == "expression" and not known & set(factor.columns):
            found.append(_leak(factor.name, factor.columns, factor.evaluate(lines), event, None))
    return [leak for leak in found if leak]


def gaps_leak(column: Column, event: Bools) -> bool:
    """Whether it gives the outcome away merely by being empty or filled in."""
    return _leak(column.name, (), np.where(column.missing, np.nan, 0.0), event, None) is not None


def _leak(name: str, columns: tuple[str, ...], line: Floats, event: Bools, each: Input | None) -> Leak | None:
    values, rows = _tally(line)
    with_event, events = _tally(line.compress(event))
    counts = np.array([rows, np.zeros_like(rows)])
    counts[:, np.searchsorted(values, with_event)] += [-events, events]
    totals = np.array([len(event) - np.count_nonzero(event), np.count_nonzero(event)])
    words = dict(zip(each.numbers, map(quoted, each.levels), strict=True)) if each else {}

    # Counts have the class that fills the set in their first line, and the other class in their second.
    ordered = each is None or each.kind != "category"
    for find, flip in product(
        (_separating_sets, _sets_without_a_class), (slice(None), slice(None, None, -1))
    ):
        for where, bounds, held in find(counts[flip], totals[flip], ordered):
            named = (words.get(values[at], number_text(values[at])) for at in bounds)
            return Leak(name, columns, where.format(*named), int(held.sum()), int(held[flip][1]))
    return None


def _tally(line: Floats) -> tuple[Floats, Ints]:
    """The distinct values, rising, and the number of rows with each. Empty cells are left out."""
    values, rows = np.unique(line, return_counts=True)
    filled = ~np.isnan(values)
    return values[filled], rows[filled]


def _sets_without_a_class(counts: Ints, totals: Ints, ordered: bool) -> Iterator[RowSet]:
    """Sets of any size that lack the second class, although many of it were expected."""
    filled, overall = counts.sum(axis=1), _rate(totals)
    for where, held in (("is filled in", filled), ("is empty", totals - filled)):
        if _lacks_the_expected(held, overall):
            yield where, (), held
    if not ordered:
        found = _lacks_the_expected(counts, overall)
        yield from (("is {}", (at,), counts[:, at]) for at in np.flatnonzero(found).tolist())
        return

    without = counts[1] <= SLIPS * overall * counts.sum(axis=0)
    if not without.any():
        return
    starts, stops = np.flatnonzero(np.diff(without, prepend=False, append=False)).reshape(-1, 2).T
    running, size = _running(counts), counts.shape[1]
    long_enough = (running[:, stops] - running[:, starts]).sum(axis=0) >= LEAST_EXPECTED
    for start, stop in zip(starts[long_enough], stops[long_enough], strict=True):
        first = max(np.searchsorted(running[1], running[1, start] - NEAREST, "right") - 1, 0)
        last = min(np.searchsorted(running[1], running[1, stop] + NEAREST), size)
        below, held, above = np.diff(running[:, [first, start, stop, last]]).T
        # Where the rate fades towards the range, few were expected in it.
        if _lacks_the_expected(held, min(_rate(side) for side in (totals, below, above) if side.any())):
            if stop - start == 1:
                yield "is {}", (start,), held
            elif start == 0:
                yield "is at most {}", (stop - 1,), held
            else:
                yield "is at least {}" if stop == size else "is from {} to {}", (start, stop - 1), held


def _running(counts: Ints) -> Ints:
    """Each class's rows before each value, and then in all."""
    running = np.zeros((2, counts.shape[1] + 1), dtype=int)
    np.cumsum(counts, axis=1, out=running[:, 1:])
    return running


def _rate(counts: Ints) -> float:
    return float(counts[1] / counts.sum())


def _lacks_the_expected(held: Ints, rate: float) -> Bools:
    expected = held.sum(axis=0) * rate
    return (expected >= LEAST_EXPECTED) & (rate >= LEAST_EXPECTED_SHARE) & (held[1] <= SLIPS * expected)


def _separating_sets(counts: Ints, totals: Ints, ordered: bool) -> Iterator[RowSet]:
    """Sets that hold most of the first class, and next to none of the second."""
    filled = counts.sum(axis=1)
    # A column that is filled for one class alone gives those people away, even if they are not most of it.
    if filled[1] == 0 and _jump(filled, totals - filled):
        yield "is filled in", (), filled
    sets: list[RowSet] = [("is filled in", (), filled), ("is empty", (), totals - filled)]
    if counts.size:
        fullest = int(counts[0].argmax())
        # A value at either end of an order is one side of a threshold, unless there are only two.
        sides = counts[1, :fullest].sum(), counts[1, fullest + 1 :].sum()
        if not ordered or counts.shape[1] == 2 or min(sides) > SLIPS * totals[1]:
            sets.append(("is {}", (fullest,), counts[:, fullest]))
    if not ordered:
        pure = (counts[1] == 0) & (counts[0] * math.log(totals.sum() / totals[0]) > LEAST_DEVIANCE / 6)
        sets.append(("has certain values", (), counts[:, pure].sum(axis=1)))
    yield from (
        found for found in sets if _qualifies(found[2], totals) and _jump(found[2], totals - found[2])
    )

    places = np.arange(counts.shape[1])
    for where, order in (("is at most {}", places), ("is at least {}", places[::-1])) if ordered else ():
        running = _running(counts[:, order])
        if (edge := _sharp_edge(running, totals)) is not None:
            yield "is {}" if edge == 1 else where, (order[edge - 1],), running[:, edge]


def _sharp_edge(running: Ints, totals: Ints) -> int | None:
    """How many of the ordered values lie before the clearest jump, if there is one."""
    edges = np.flatnonzero(_qualifies(running, totals))
    if not len(edges):
        return None
    rows, held = running.sum(axis=0), running[:, edges]
    width = max(NEIGHBOURS, NEIGHBOUR_SHARE * totals.sum())
    inside = held - running[:, (np.searchsorted(rows, rows[edges] - width, "right") - 1).clip(0)]
    beyond = running[:, np.searchsorted(rows, rows[edges] + width).clip(max=len(rows) - 1)] - held
    jumps = _jump(inside, beyond) * (beyond[1] >= LEAST_RATE_BEYOND * beyond.sum(axis=0))
    # A threshold that parts the classes without exception is a leak even where few rows lie near it.
    jumps += _jump(held, totals[:, None] - held) * ((held[0] == totals[0]) & (held[1] == 0))
    return int(edges[jumps.argmax()]) if jumps.any() else None


def _qualifies(held: Ints, totals: Ints) -> Bools:
    return (held[0] > totals[0] / 2) & (held[1] <= SLIPS * totals[1])


def _jump(inside: Ints, beyond: Ints) -> Floats:
    """The deviance of the rise in the other class's rate, or 0 where that is small or could be chance."""

    def fit(counts: Ints) -> Floats:
        return (counts * np.log(counts.clip(1) / counts.sum(axis=0).clip(1))).sum(axis=0)

    deviance = 2 * (fit(inside) + fit(beyond) - fit(inside + beyond))
    steep = beyond[1] * inside.sum(axis=0) >= LEAST_RATIO * inside[1] * beyond.sum(axis=0)
    return deviance * (steep & (deviance > LEAST_DEVIANCE))
