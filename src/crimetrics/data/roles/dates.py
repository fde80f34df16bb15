"""Columns of dates. Day-first or month-first is settled by the data or by the user, never guessed."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import overload

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools
from crimetrics.data.column import Column
from crimetrics.data.roles.date_checks import (
    SWAPPED,
    UNSWAPPED,
    Dates,
    half_converted,
    is_placeholder,
    refuse_half_converted,
    refuse_unlikely,
)
from crimetrics.data.roles.numeric import stray_error
from crimetrics.data.text import caseless, number_text, quoted
from crimetrics.errors import Fix, InputError

__all__ = ["Dates", "as_dates", "looks_like_dates", "parse_date", "possible_dates"]

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MONTH_NAMES = (
    "january januar januari janvier enero gener",
    "february februar februari février febrero febrer",
    "march märz mrz maart mrt mars marzo març",
    "april avril abril",
    "may mai mei maj mayo maig",
    "june juni juin junio juny",
    "july juli juillet julio juliol",
    "august augustus augusti août agosto agost",
    "september septembre septiembre setembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre desembre",
)
_TIME = re.compile(
    r"(?:t|,? |:)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d:?\d\d))?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_DIGITS = re.compile(r"(\d{4}|\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d{1,2})\.?")
_COMPACT = re.compile(r"((?:19|20)\d\d|9999)(\d\d)(\d\d)")
_ISO = r"(?:19|20|21)[0-9]{2}-[0-9]{2}-[0-9]{2}"
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?"
_MONTH = r"(?P<m>[^\W\d]{3,})"
_GAP = r"(?: de |[-/., ]*)"
_WORDED = [
    re.compile(rf"{_DAY}{_GAP}{_MONTH}{_GAP}(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}[-/., ]+(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}"),
]


@overload
def as_dates(columns: Column, order: str | None = None) -> Dates: ...
@overload
def as_dates(columns: Sequence[Column], order: str | None = None) -> list[Dates]: ...
def as_dates(columns: Column | Sequence[Column], order: str | None = None) -> Dates | list[Dates]:
    """Days, NaT where missing. Columns given together share one order: "dmy", "mdy" or "ymd".

    The orders "swapped" and "unswapped" say whether Excel exchanged day and month in its date cells.
    """
    if isinstance(columns, Column):
        return as_dates([columns], order)[0]
    orders = _orders(order)
    days = [_days(column) for column in columns]
    readings = [_readings(texts, orders) for texts in days]
    for column, texts, reading in zip(columns, days, readings, strict=True):
        _refuse_unreadable(column, texts, reading)
    chosen = _settled_order(columns, readings, orders)
    dates = [reading[chosen] for reading in readings]
    suspects = half_converted(days)
    if order == SWAPPED:
        for each, values in zip(dates, suspects, strict=True):
            each[values] = [date.replace(month=date.day, day=date.month) for date in each[values].tolist()]
    for column, each in zip(columns, dates, strict=True):
        refuse_unlikely(column, each)
    if order not in (SWAPPED, UNSWAPPED):
        refuse_half_converted(columns, suspects)
    return [
        np.append(each, np.datetime64("NaT", "D"))[column.codes]
        for column, each in zip(columns, dates, strict=True)
    ]


def parse_date(text: str, order: str = "ymd", latest_year: int | None = None) -> dt.date | None:
    """One date, or None. `order` matters only for dates in digits that do not start with the year.

    Two digits stand for the last such year up to `latest_year`, which by default is next year.
    """
    date = _calendar_date(text, order, latest_year)
    # 1900-01-01 and 9999-12-31 are what databases put in place of no date.
    return date if date and dt.date(1900, 1, 1) < date < dt.date(2200, 1, 1) else None


def possible_dates(text: str, order: str | None) -> set[dt.date]:
    """What one date, such as an option's value, can mean under `--date-order`."""
    return {date for name in _orders(order) if (date := parse_date(text, name))}


def _calendar_date(text: str, order: str, latest_year: int | None = None) -> dt.date | None:
    text = _WEEKDAY.sub("", _TIME.sub("", caseless(text)))
    if match := _DIGITS.fullmatch(text) or _COMPACT.fullmatch(text):
        parts = dict(zip("ymd" if len(match[1]) == 4 else order, match.groups(), strict=True))
    elif match := next(filter(None, (pattern.fullmatch(text) for pattern in _WORDED)), None):
        parts = match.groupdict() | {"m": str(_month(match["m"]))}
    else:
        return None
    try:
        return dt.date(_year(parts["y"], latest_year), int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None


def looks_like_dates(column: Column) -> bool:
    """Also where they are written as numbers, like 20190331, beside any placeholders such as 0."""
    if column.is_numeric:
        numbers = column.numbers[:50]
        dated = numbers[(numbers > 1.9e7) & (numbers < 2.2e7)]
        return len(dated) > len(numbers) / 2 and all(parse_date(number_text(each)) for each in dated)
    texts = column.texts[:50]
    return sum(any(parse_date(text, order) for order in _ORDERS) for text in texts) > len(texts) / 2


def _orders(order: str | None) -> list[str]:
    if order in (None, SWAPPED, UNSWAPPED):
        return list(_ORDERS)
    wanted = re.sub("[^a-z]", "", str(order).lower())
    names = [name for name, words in _ORDERS.items() if wanted in (name, words.replace(" ", ""))]
    if not names:
        raise InputError(f"--date-order is dmy, mdy or ymd, not {quoted(order)}.", "date_order")
    return names


def _days(column: Column) -> pd.Index:
    """Each distinct value as text, without its time."""
    texts = column.texts.str.lower().str.replace(_TIME.pattern, "", regex=True).to_numpy(object, copy=True)
    numeric = ~np.isnan(column.numbers)
    texts[numeric] = [number_text(number) for number in column.numbers[numeric]]
    return pd.Index(texts, dtype="str")


def _readings(texts: pd.Index, orders: Sequence[str]) -> dict[str, Dates]:
    """Each text's date, in each order. Times were dropped first, which leaves few distinct texts to parse."""
    index, days = pd.factorize(texts)
    iso = _iso_dates(days)
    return {order: _read(days, iso, order)[index] for order in orders}


def _read(days: pd.Index, iso: Dates, order: str) -> Dates:
    dates, rest = iso.copy(), np.isnat(iso)
    if not rest.any():
        return dates
    dates[rest] = [parse_date(day, order) for day in days[rest]]
    if len(known := np.sort(dates[~np.isnat(dates)])):
        # Among releases of recent years, 05/03/31 is still to come.
        middle = known[len(known) // 2].item().year
        for at in np.flatnonzero(rest & (dates < np.datetime64(str(middle - 74)))):
            dates[at] = parse_date(days[int(at)], order, middle + 25)
    return dates


def _iso_dates(texts: pd.Index) -> Dates:
    """All at once, those that are written like 2019-03-31."""
    dates = pd.to_datetime(texts.where(texts.str.fullmatch(_ISO)), format="%Y-%m-%d", errors="coerce")
    return dates.where(dates > pd.Timestamp(1900, 1, 1)).to_numpy("datetime64[D]")


def _refuse_unreadable(column: Column, texts: pd.Index, reading: dict[str, Dates]) -> None:
    unreadable: Bools = np.all([np.isnat(dates) for dates in reading.values()], axis=0)
    if not unreadable.any():
        return
    wrong = unreadable.copy()
    wrong[unreadable] = [not _means_no_date(text) for text in texts[unreadable]]
    if not wrong.any():
        raise stray_error(column, unreadable, "this is not a date from 1900 to 2199")
    how = f" with the {_ORDERS[next(iter(reading))]}" if len(reading) == 1 else ""
    advice = (
        "Programs count days from different years, so format the cells as dates and save again"
        if not np.isnan(column.numbers[wrong]).any()
        and not texts[wrong].str.fullmatch(_COMPACT.pattern).any()
        else "Correct it, and write it like 2019-03-31"
    )
    raise column.error(f"this is not a date from 1900 to 2199{how}. {advice}.", column.per_row(wrong, False))


def _means_no_date(text: str) -> bool:
    return any(is_placeholder(text, _calendar_date(text, order)) for order in _ORDERS)


def _settled_order(columns: Sequence[Column], readings: Sequence[dict[str, Dates]], orders: list[str]) -> str:
    pairs = list(zip(columns, readings, strict=True))
    misfits = {name: sum(c.counts[np.isnat(r[name])].sum() for c, r in pairs) for name in orders}
    fitting = [name for name in orders if not misfits[name]]
    if fitting == ["ymd"] and len(orders) > 1:
        # Most slips, such as 31/02/19, can be read with the year first. A few are no proof of that order.
        del misfits["ymd"]
        if min(misfits.values()) <= max(1, sum(column.counts.sum() for column in columns) / 20):
            fitting = []
    if not fitting:
        raise _mixed(pairs, min(misfits, key=misfits.__getitem__))
    for column, reading in pairs:
        differs = np.any([reading[name] != reading[fitting[0]] for name in fitting], axis=0)
        if differs.any():
            raise _ambiguous(column, column.per_row(differs, False), fitting)
    return fitting[0]


def _month(word: str) -> int:
    months = [
        number
        for number, names in enumerate(_MONTH_NAMES, 1)
        if any(name.startswith(word) for name in names.split())
    ]
    return months[0] if len(months) == 1 else 0


def _year(digits: str, latest: int | None) -> int:
    if len(digits) != 2:
        return int(digits)
    latest = latest or dt.date.today().year + 1
    return latest - (latest - int(digits)) % 100


def _ambiguous(column: Column, rows: np.ndarray, orders: Sequence[str]) -> InputError:
    ways = " or ".join(_ORDERS[name] for name in orders)
    flags = " or ".join(f"--date-order {name}" for name in orders)
    fixes = [Fix(_ORDERS[name].capitalize(), "date_order", name) for name in orders]
    return column.error(
        f"these dates could have the {ways}. Say which with {flags}.", rows, fixes, "date_order"
    )


def _mixed(pairs: Sequence[tuple[Column, dict[str, Dates]]], usual: str) -> InputError:
    column, odd = next((c, np.isnat(r[usual])) for c, r in pairs if np.isnat(r[usual]).any())
    return column.error(
        f"other dates have the {_ORDERS[usual]}, and this one cannot. Correct it, or write them all like "
        "2019-03-31.",
        column.per_row(odd, False),
    )
