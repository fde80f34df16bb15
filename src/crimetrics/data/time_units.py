"""The unit of the times at risk, and the option --time-unit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from crimetrics.data.column import Column
from crimetrics.data.round_off import without_round_off
from crimetrics.data.text import caseless, quoted

DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
TIME_OPTIONS = ("time", "followed", "start")
SAME_TIME = 0.02
"""A month may be 30 days, and a year 52 weeks."""
_LENGTH = re.compile(r"\d+|one|two|three|four|five|six|ten|twelve")


def unit_in_name(name: str) -> str | None:
    """The unit of days_at_risk or "Time (months)". In time_2_years, years are not the unit."""
    words = re.findall(r"\d+|[a-z]+", caseless(name))
    units = {word for before, word in zip(["", *words], words, strict=False) if not _LENGTH.fullmatch(before)}
    return found.pop() if len(found := units & DAYS_IN.keys()) == 1 else None


def time_unit_of(columns: Mapping[str, Iterable[Column]], stated: str | None) -> str | None:
    """The unit that was stated, or else the one that the time at risk gives by its name, type or label."""
    for column in (each for option in TIME_OPTIONS for each in columns.get(option, ())):
        named = None if column.is_duration else unit_in_name(column.name)
        if named and stated and named != stated:
            raise column.error(
                f"by its name it is in {named}, but the other times are in {stated}. Give both in one unit. "
                f"To convert the times, add --derive {quoted(_conversion(column.name, named, stated), 200)} "
                f"and use --{column.option} {stated}."
            )
        stated = stated or named
    told = ("days" if each.is_duration else unit_in_name(each.label) for each in columns.get("time", ()))
    return stated or next(told, None)


def _conversion(name: str, unit: str, wanted: str) -> str:
    """A formula for --derive. It takes a year as 365 days, so that a follow-up of 730 reaches 24 months."""
    operand = name if name.isidentifier() else f"`{name}`"
    times, over = (round(365 / DAYS_IN[each]) for each in (wanted, unit))
    return f"{wanted}={operand}*{times}/{over}"


def may_be_same_time(time: float, unit: str | None, other: float, other_unit: str | None) -> bool:
    """A unit that is not known may be any."""
    ours, theirs = ([DAYS_IN[each]] if each else DAYS_IN.values() for each in (unit, other_unit))
    return any(abs(time * a - other * b) <= SAME_TIME * time * a for a in ours for b in theirs)


def in_time_unit(column: Column, unit: str | None) -> Column:
    """A time at risk that is known to be in days, in the unit named. Other numbers are in it already."""
    if not (column.is_duration and column.option in TIME_OPTIONS) or unit in (None, "days"):
        return column
    return replace(column, numbers=without_round_off(column.numbers / DAYS_IN[unit]), is_duration=False)
