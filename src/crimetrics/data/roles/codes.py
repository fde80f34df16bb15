"""Recognising values that are probably undeclared codes for "missing"."""

import re

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.roles.unknown import says_unknown

_NINES = [10**digits - 1 for digits in range(2, 10)]
_USUAL_CODES = frozenset(
    [
        *(8, 9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
        *(code for nines in _NINES for code in (nines, nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)),
    ]
)
# Real values are often these too, so they need more evidence.
_RARER_CODES = frozenset(
    [
        *(6, 7),
        *(nines - below for nines in _NINES for below in range(3, 10)),
        *(nines // 9 * digit for nines in _NINES for digit in (5, 6)),
    ]
)
_MOST_CODES = 10
_TAIL_ROWS = 10
# Everyone without the event may share one long follow-up, and one stratum a large weight.
_HEAPED_BY_DESIGN = ("time", "followed", "start", "weights")


def labelled_unknown(column: Column) -> Bools:
    """Which distinct values have a label, or are a word, that says that there is no value."""
    found = np.zeros(len(column.numbers), dtype=bool)
    for label in filter(says_unknown, column.value_labels.values()):
        found |= column.named(label)
    # A column with many different words is no column of numbers or ratings.
    if len(words := np.flatnonzero(np.isnan(column.numbers))) <= 3 * _MOST_CODES:
        found[[at for at in words.tolist() if says_unknown(column.code_text(at))]] = True
    return found


def detached(column: Column) -> Bools:
    """Which distinct values are numbers that stand apart from the column's others, as codes do."""
    found = np.zeros(len(column.numbers), dtype=bool)
    finite = np.isfinite(column.numbers)
    if column.counts[finite].sum() < column.counts.sum() / 2 and finite.sum() <= 3:
        # A 9 among "no" and "yes".
        return finite & (np.isin(column.numbers, [*_USUAL_CODES]) | (column.numbers < 0))
    any_digits = column.option not in _HEAPED_BY_DESIGN and not column.is_labelled
    found[finite] = far_codes(column.numbers[finite], column.counts[finite], any_digits=any_digits)
    return found | _labelled_outsiders(column)


def heaped_nines(column: Column) -> Bools:
    """Which distinct values are a 99 or 999 amid real values, but many times as common as any near it."""
    found = np.zeros(len(column.numbers), dtype=bool)
    if column.is_numeric and len(column.numbers) >= 20 and not column.is_labelled:
        common = np.flatnonzero(column.counts >= 10)
        for at in common[np.isin(column.numbers[common], _NINES)]:
            nearest = np.argsort(np.abs(column.numbers - column.numbers[at]))[1:7]
            found[at] = column.counts[at] > 5 * column.counts[nearest].max()
    return found


def far_codes(numbers: Floats, counts: Ints, *, any_digits: bool = True) -> Bools:
    """Which distinct values lie in a cluster, such as 96 to 99 or -9, detached from all the others."""
    values, rows = np.unique(numbers, return_counts=True)
    # A measurement's values are nearly all single, and only the others need to be looked up.
    several = np.flatnonzero(counts != 1)
    np.add.at(rows, np.searchsorted(values, numbers[several]), counts[several] - 1)
    low, high = 0, len(values)
    # A 999 can hide a 99, so look again at what is left.
    while high - low > 1:
        rest, rest_rows = values[low:high], rows[low:high]
        if top := _codes_on_top(rest, rest_rows, any_digits):
            high -= top
        elif bottom := _codes_below(rest, rest_rows, any_digits):
            low += bottom
        else:
            break
        any_digits = any_digits and high - low > len(values) - _MOST_CODES
    return (numbers < values[low]) | (numbers > values[high - 1]) if len(values) else np.zeros(0, dtype=bool)


def among_real_values(column: Column, values: Bools) -> bool:
    """Whether a number lies within the run of a column's others, and is no commoner than its neighbours."""
    if not values.any() or not column.is_numeric or (values & labelled_unknown(column)).any():
        return False
    apart = detached(column)
    number, others = column.numbers[values][0], ~values & ~apart
    numbers, counts = column.numbers[others], column.counts[others]
    if (values & apart).any() or not (numbers < number).any() or not (numbers > number).any():
        # An age of 99 may follow one of 97, but a 9 that follows an 8 is as likely a code.
        follows = number >= 90 and not (values & apart).any() and (np.abs(numbers - number) <= 3).any()
        if not follows:
            return False
    usual = counts[np.argsort(np.abs(numbers - number))[:4]].mean()
    return bool(column.counts[values].sum() <= usual + 4 * np.sqrt(usual))


def _labelled_outsiders(column: Column) -> Bools:
    """The few labelled values beyond a gap. Whatever the labels' language, these are not amounts."""
    labelled = np.zeros(len(column.numbers), dtype=bool)
    if not column.is_numeric or column.is_labelled:
        return labelled
    # "50 or more" is an amount.
    for code, label in column.value_labels.items():
        if len(column.value_labels) <= _MOST_CODES and not re.search(r"\d", label):
            labelled |= column.named(code)
    bare = np.unique(column.numbers[~labelled]) if labelled.any() else np.empty(0)
    if len(bare) < 3:
        return np.zeros_like(labelled)
    # A 0 for "None" is an amount, and so is the far end of a scale that is labelled from its start.
    if any(code in column.value_labels for code in ("0", "1")):
        return np.zeros_like(labelled)
    above = column.numbers > bare[-1] + 2 * np.diff(bare[-4:]).max()
    return labelled & (above | ((column.numbers < 0) & (bare[0] >= 0)))


def _codes_on_top(values: Floats, rows: Ints, any_digits: bool) -> int:
    """How many of the highest values are codes."""
    found = 0
    for top in range(1, min(len(values), _MOST_CODES + 1)):
        cluster, cluster_rows = values[-top:], int(rows[-top:].sum())
        codes = set(cluster.tolist())
        if any(code % 1 for code in codes - _USUAL_CODES):
            break
        rest, rest_rows = values[:-top], rows[:-top]
        gap, spread = cluster[0] - rest[-1], rest[-1] - rest[0]
        if codes - _USUAL_CODES <= _RARER_CODES and cluster[-1] >= 9:
            # Below 10, codes count down from 9: the 6 and 9 in "0, 3, 6, 9" are none.
            spaced = cluster[0] < 8 and np.diff(cluster[cluster < 10], append=10).max() > 1
            far = gap > 4 * spread > 0 or (cluster_rows >= 3 and len(rest) >= 5 and gap > spread / 2)
            telling = far or codes <= _USUAL_CODES or (bool(codes & _USUAL_CODES) and len(rest) > 1)
            if telling and not spaced and _is_apart(cluster[0], cluster_rows, rest, rest_rows):
                found = top
        elif any_digits and _is_far_heap(cluster, cluster_rows, rest, rest_rows):
            found = top
    return found


def _usual_step(values: Floats, rows: Ints) -> float:
    """The expected step to the highest value of a real tail: the mean excess of the rows below it."""
    tail = np.repeat(values[-_TAIL_ROWS - 1 :], np.minimum(rows[-_TAIL_ROWS - 1 :], _TAIL_ROWS + 1))
    tail = tail[-_TAIL_ROWS - 1 :]
    return float((tail[1:] - tail[0]).mean()) if len(tail) > 1 else 0.0


def _is_apart(code: float, code_rows: float, values: Floats, rows: Ints) -> bool:
    """Whether a value with the digits of a code is too far above the others to be one of them."""
    gap = code - values[-1]
    if gap <= max(1, np.diff(values[-4:]).max(initial=0)):
        return False
    usual_step = _usual_step(values, rows)
    heaped = code_rows >= 3 and code_rows > rows[-1] and gap >= 3 and gap > 2 * usual_step
    if code < 10:
        # A count that thins out can reach 9 by chance; a rating scale ends at a well-used level.
        ends_abruptly = rows[-1] >= max(3, 0.03 * rows.sum()) and usual_step < 0.5
        if code < 8:
            return ends_abruptly and usual_step == 0
        return bool(heaped or (ends_abruptly and (gap >= 3 or usual_step == 0)) or values[-1] <= 2)
    spread = values[-1] - values[0]
    return bool((heaped and gap > spread / 8) or (gap > spread / 4 and gap > 4 * usual_step))


def _is_far_heap(cluster: Floats, cluster_rows: int, values: Floats, rows: Ints) -> bool:
    """Whether a few repeated values, whatever their digits, lie further out than all the others are wide."""
    gap, spread = cluster[0] - values[-1], values[-1] - values[0]
    if len(values) < 2 or cluster_rows < max(3, 2 * len(cluster)) or cluster_rows > rows.sum():
        return False
    if gap <= max(spread, cluster[-1] - cluster[0]):
        return False
    # Round sums, such as fines, and an item's points are far apart throughout.
    steps = np.diff(values[-4:])
    is_rating = (steps == 1).all() and _usual_step(values, rows) == 0 and rows[-1] >= 0.03 * rows.sum()
    if is_rating and gap >= max(5, 2 * spread):
        return True
    return bool(len(values) >= 5 and gap >= 10 * max(steps.max(), _usual_step(values, rows), 1))


def _codes_below(values: Floats, rows: Ints, any_digits: bool) -> int:
    """How many of the lowest values are codes."""
    if values[0] == 0 and any_digits and len(values) > 3:
        # No year is 0.
        return int(values[1] > 20 * (values[-1] - values[1]) and values[1] >= 1000)
    if values[0] >= 0:
        return 0
    found = _lone_negatives(values, rows, any_digits) or _codes_on_top(-values[::-1], rows[::-1], any_digits)
    return min(found, int((values < 0).sum()))


def _lone_negatives(values: Floats, rows: Ints, any_digits: bool) -> int:
    """How many negative codes there are in a column that is otherwise never negative."""
    negative, rest = np.split(values, [np.searchsorted(values, 0)])
    if not len(rest) or len(negative) > _MOST_CODES:
        return 0
    usual = np.isin(-negative, [1, 2, 3, 7, *_USUAL_CODES])
    if not (usual | (negative % 1 == 0)).all():
        return 0
    repeated = any_digits and len(rest) > 2 and rows[: len(negative)].sum() >= 2 * len(negative)
    if not (usual.all() or repeated):
        return 0
    gap, step = rest[0] - negative[-1], np.diff(rest[:4]).max(initial=0)
    if negative[-1] <= -7:
        return len(negative) * bool(gap > (2 if usual.all() else 5) * step)
    if len(rest) > 5 and gap > 5 * max(step, 1):
        return len(negative)
    # A scale may run from -2 to 2, or make good use of -1, but a count or an age is never -1.
    if len(negative) > 1 or negative[0] != -1:
        return 0
    rare = rows[0] < rows.sum() / 10
    return int(len(rest) > 2 and (rare or rest[0] >= 1 or len(rest) > 5))
