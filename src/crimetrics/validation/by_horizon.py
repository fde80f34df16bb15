"""Stated risks that belong to a horizon, as the column's name says: `risk_12`, or "5-year risk"."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crimetrics.data.text import caseless
from crimetrics.data.time_units import DAYS_IN
from crimetrics.evaluation.score import Score
from crimetrics.report.wording import listed

_TIME = re.compile(
    r"(?:^|[ _(]+)(?:(?:by|at|within|after) )?(\d+(?:\.\d+)?)[ _-]?(?:([dwmy])(?:ay|eek|onth|ear|r|o)?s?)?\)?"
    r"(?=$|[ _])"
)
_SAME_TIME = 0.005
"""Two years may be 730 days or 731."""


def split_heading(name: str) -> tuple[str, float, str | None] | None:
    """The rest of the name, the time in it, and that time's unit if it has one."""
    if not (matches := list(_TIME.finditer(caseless(name)))):
        return None
    last = matches[-1]
    rest = (last.string[: last.start()] + last.string[last.end() :]).strip(" _")
    return rest, float(last[1]), next((unit for unit in DAYS_IN if unit[0] == last[2]), None)


def horizon_of(name: str, horizons: Sequence[float], time_unit: str | None) -> float | None:
    """The one of the horizons that the name states."""
    if (parts := split_heading(name)) is None:
        return None
    _, time, unit = parts
    if unit and time_unit:
        time *= DAYS_IN[unit] / DAYS_IN[time_unit]
    return next((each for each in horizons if abs(time - each) <= _SAME_TIME * each * bool(unit)), None)


def joined_by_horizon(
    scores: Sequence[Score], horizons: Sequence[float], time_unit: str | None
) -> tuple[list[Score], list[str]]:
    """One score for risks such as `cox_12` and `cox_24`, under the last one's name, and notes on that."""
    if len(horizons) < 2:
        return list(scores), []
    risks = {score.name: score.risk for score in scores if score.is_risk and score.risk is not None}
    families: dict[str, dict[float, str]] = {}
    for name in risks:
        if (parts := split_heading(name)) and (horizon := horizon_of(name, horizons, time_unit)):
            families.setdefault(parts[0], {}).setdefault(horizon, name)
    found, notes = {score.name: score for score in scores}, []
    for family in families.values():
        latest = family.pop(max(family))
        own = horizon_of(latest, horizons, time_unit) or 0.0
        earlier = {horizon: risks[name] for horizon, name in family.items()}
        lacking = np.isnan([risks[latest], *earlier.values()]).any(axis=0)
        score = replace(found[latest], values=np.where(lacking, np.nan, found[latest].values))
        if own == horizons[-1]:
            found[latest] = replace(score, earlier_risks=earlier)
        else:
            found[latest] = replace(
                score, risk=None, is_risk=False, earlier_risks=earlier | {own: risks[latest]}
            )
            notes.append(f"{latest} is checked for calibration only at the horizon that its name gives.")
        if family:
            notes.append(f"{listed([*family.values(), latest])} are one score, each at its own horizon.")
        found = {name: each for name, each in found.items() if name not in family.values()}
    return list(found.values()), notes
