"""Comparing a column with one value that the user typed: a number, a date or a level."""

import re

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.column import Column
from crimetrics.data.days import calendar_year, day_numbers
from crimetrics.data.expressions import evaluate
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles import as_dates, as_numbers
from crimetrics.data.roles.dates import looks_like_dates, possible_dates
from crimetrics.data.roles.ordered import is_mostly_numbers, known_order
from crimetrics.data.text import flag, listed, quoted
from crimetrics.data.typed import typed_amount
from crimetrics.errors import InputError


def compared(column: Column, sign: str, value: str, date_order: str | None = None) -> Floats:
    """1 in the rows where the comparison holds, 0 where it does not, and NaN where the cell is empty.

    A number is compared with the file's codes, and a word with the meaning of the words or labels.
    """
    if looks_like_dates(column) or (is_date(value) and not column.named(value).any()):
        values = day_numbers(as_dates(column, date_order))
        if is_year(value):
            values, bound = calendar_year(values), float(value)
        else:
            bound = day_number(value, date_order, column.option)
    elif sign in ("==", "!="):
        values, bound = np.where(column.missing, np.nan, column.per_row(_named(column, value), False)), 1
    elif np.isnan(parse_number(value)) or not (column.is_numeric or is_mostly_numbers(column)):
        values, bound = _ranks(column, value)
    else:
        values, bound = as_numbers(column), number(value, column.option, column.largest)
    return evaluate(f"value {sign} bound", {"value": values, "bound": bound})


def is_year(value: str) -> bool:
    return bool(re.fullmatch(r"(19|20|21)\d\d", value))


def is_date(value: str) -> bool:
    return bool(np.isnan(parse_number(value)) and possible_dates(value, None))


def day_number(value: str, date_order: str | None, option: str) -> float:
    dates = sorted(possible_dates(value, date_order))
    if len(dates) != 1:
        problem = f"could be {' or '.join(map(str, dates))}" if dates else "is not a date"
        raise InputError(f"In {flag(option)}, {quoted(value)} {problem}. Write it like 2019-03-31.", option)
    return float(day_numbers(np.array(dates, dtype="datetime64[D]"))[0])


def number(value: str, option: str, largest: float = 0) -> float:
    if not np.isfinite(found := typed_amount(value, option, largest)):
        raise InputError(f"In {flag(option)}, {quoted(value)} is compared with numbers, but is none.", option)
    return found


def _named(column: Column, value: str) -> np.ndarray:
    """A value that never occurs is a slip."""
    named = column.named(value)
    if not named.any():
        raise column.absent_error(value)
    return named


def _ranks(column: Column, value: str) -> tuple[Floats, float]:
    rows = column.per_row(_named(column, value), False)
    if (ordered := known_order(column)) is not None:
        return ordered.values, float(ordered.values[rows][0])
    raise column.error(
        f"the order of its values ({listed(sorted(set(column.shown)))}) is not known, so none is above or "
        "below another. Name the values that you mean, with =."
    )
