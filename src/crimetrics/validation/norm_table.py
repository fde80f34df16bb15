"""A published table of risk by score, read from a small file."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.column import Column
from crimetrics.data.loading import load
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles import Ordered, as_numbers
from crimetrics.data.text import caseless, listed
from crimetrics.errors import InputError
from crimetrics.stats.cutoffs import steps_reached
from crimetrics.validation.by_horizon import horizon_of, split_heading
from crimetrics.validation.thresholds import level_of

MAX_ROWS = 1_000
HEADINGS = {
    "low": r"((score|total)[ _]?)?(low|lower|min|minimum|from)([ _]?(score|total))?",
    "high": r"((score|total)[ _]?)?(high|upper|max|maximum|to)([ _]?(score|total))?",
    "score": r"(total[ _]?)?scores?([ _]?range)?|total|points|range",
    "risk": r"(.*[ _])?(risk|probability|prob|rate|percent|p|%)([ _]?\(?(%|percent|pct)\)?)?",
    "band": r"(risk[ _]?)?(band|category|level|bin|group|label)",
}
LAYOUT = "Give it the columns score and risk, or low, high and risk, and if you like band."

# Totals such as the VRAG's run below zero, so a dash may be a sign as well as a range's mark.
_NUMBER = r"([-+−–]?\d+(?:[.,]\d+)?)"
_RANGE = re.compile(rf"{_NUMBER} ?(?:-|–|—|to|\.\.) ?{_NUMBER}")
_OPEN_TOP = re.compile(rf"(?:>=|≥) ?{_NUMBER}|{_NUMBER} ?(?:\+|(?:or|and) (?:more|higher|above|over|up))")
_OPEN_BOTTOM = re.compile(rf"(?:<=|≤|up to) ?{_NUMBER}|{_NUMBER} (?:or|and) (?:less|lower|below|under)")
_STRICT = re.compile(rf"([<>]) ?{_NUMBER}")


@dataclass(frozen=True, eq=False)
class NormTable:
    source: str
    score: Column
    """The score that it belongs to."""
    lows: Floats
    highs: Floats
    risks: Floats
    bands: tuple[str, ...]
    earlier_risks: Mapping[float, Floats]
    """By horizon, where the table has a column for each."""

    def risks_of(self, values: Floats, horizon: float | None = None) -> tuple[Floats, int]:
        """Each score's risk, and how many scores fell between two whole numbers of the table."""
        row = np.maximum(steps_reached(values, self.lows) - 1, 0)
        slack = 1e-9 * np.maximum(1, np.abs(values))
        above = values - self.highs[row]
        adjoins_next = np.append((self.lows[1:] - self.highs[:-1] == 1) & (self.lows[1:] % 1 == 0), False)
        between = (above > slack) & adjoins_next[row]
        outside = (values < self.lows[0] - slack) | ((above > slack) & ~between)
        if outside.any():
            error = self.score.error(
                f"{self.source} gives no risk for this score. Add a row for it.", outside
            )
            error.option = "norms"
            raise error
        risks = self.risks if horizon is None else self.earlier_risks[horizon]
        return np.where(np.isnan(values), np.nan, risks[row]), int(between.sum())


def read_norms(
    norms: Any, scales: Mapping[Column, Ordered], horizons: Sequence[float] = (), time_unit: str | None = None
) -> NormTable:
    """The table belongs to the score that heads one of its columns, or else to the first score."""
    try:
        dataset = load(norms, {"norms": "*"}, missing="none")
    except InputError as error:
        error.option = "norms"
        raise
    source, columns = dataset.sample.name, dataset.many("norms")
    if dataset.n > MAX_ROWS:
        raise InputError(
            f"{source} has more than {MAX_ROWS:,} rows, too many for a norm table. {LAYOUT}", "norms"
        )
    timed = _risk_by_horizon(columns, horizons, time_unit, source)
    roles = _roles([each for each in columns if not (timed and _is_timed_risk(each))], source)
    if timed:
        roles["risk"] = timed.pop(horizons[-1])
    named = [
        (score, each) for score in scales for each in columns if caseless(each.name) == caseless(score.name)
    ]
    score, own = named[0] if named else (next(iter(scales)), roles.get("score"))
    if "risk" in roles and {"low", "high"} <= roles.keys():
        lows, highs = _ends(roles["low"], -np.inf), _ends(roles["high"], np.inf)
        lows, highs = np.array(list(map(scales[score].span, lows, highs))).T
        own = roles["low"]
        if np.isnan(lows).any():
            raise own.error(f"this range holds no value of {score.name}. Correct it.", np.isnan(lows))
    elif "risk" in roles and own is not None:
        lows, highs = _spans(own, score, scales[score])
    else:
        names = listed(each.name for each in columns)
        raise InputError(f"{source} is not a norm table: its columns are {names}. {LAYOUT}", "norms")
    order = np.argsort(lows)
    _refuse_overlap(own, lows, highs, order)
    bands = [str(cell or "") for cell in roles["band"].cells()] if "band" in roles else []
    bands = [bands[row] for row in order] if all(bands) and bands else []
    risks, earlier = _risks(roles["risk"])[order], {at: _risks(each)[order] for at, each in timed.items()}
    return NormTable(source, score, lows[order], highs[order], risks, tuple(bands), earlier)


def _is_timed_risk(column: Column) -> bool:
    """Such as "risk_12", "5-year risk" or "10 years"."""
    parts = split_heading(column.name)
    return bool(parts and (re.fullmatch(HEADINGS["risk"], parts[0]) if parts[0] else parts[2]))


def _risk_by_horizon(
    columns: Sequence[Column], horizons: Sequence[float], time_unit: str | None, source: str
) -> dict[float, Column]:
    timed = list(filter(_is_timed_risk, columns))
    found = {at: each for each in timed if (at := horizon_of(each.name, horizons, time_unit)) is not None}
    if horizons and horizons[-1] in found:
        return found
    # One risk and one horizon belong together, in whatever unit the heading has it.
    is_plain = any(caseless(each.name) == "risk" for each in columns)
    if horizons and timed and not is_plain and (len(timed) > 1 or len(horizons) > 1):
        names = listed(each.name for each in timed)
        raise InputError(
            f"{source} has no risk for --horizon {horizons[-1]:g}, only {names}. "
            f'Give --time-unit, or head the right column "risk_{horizons[-1]:g}".',
            "norms",
        )
    return {}


def _roles(columns: Sequence[Column], source: str) -> dict[str, Column]:
    roles = {}
    for role, pattern in HEADINGS.items():
        fitting = [each for each in columns if re.fullmatch(pattern, caseless(each.name))]
        fitting = [each for each in fitting if caseless(each.name) == role] or fitting
        if len(fitting) > 1:
            names = listed(each.name for each in fitting)
            raise InputError(
                f'In {source}, {names} could each be the {role}. Call the right one "{role}".', "norms"
            )
        if fitting:
            roles[role] = fitting[0]
    return roles


def _ends(column: Column, open_end: float) -> Floats:
    return np.where(column.missing, open_end, as_numbers(column))


def _spans(column: Column, score: Column, ordered: Ordered) -> tuple[Floats, Floats]:
    spans = np.array([_span(caseless(cell or ""), score, ordered) for cell in column.cells()])
    unread = np.isnan(spans).any(axis=1)
    if unread.any():
        forms = '7, "0 to 4" or "28 or more"' if score.is_numeric else listed(ordered.labels.values())
        raise column.error(f"this is not a score or a range of scores. Write it like {forms}.", unread)
    return spans[:, 0], spans[:, 1]


def _span(text: str, score: Column, ordered: Ordered) -> tuple[float, float]:
    if (value := level_of(text, score, ordered)) is not None:
        return value, value
    if not score.is_numeric:
        return math.nan, math.nan
    return ordered.span(*_range(text))


def _range(text: str) -> tuple[float, float]:
    if match := _RANGE.fullmatch(text):
        return parse_number(match[1]), parse_number(match[2])
    if match := _OPEN_TOP.fullmatch(text):
        return parse_number(match[1] or match[2]), math.inf
    if match := _OPEN_BOTTOM.fullmatch(text):
        return -math.inf, parse_number(match[1] or match[2])
    if (match := _STRICT.fullmatch(text)) and (end := parse_number(match[2])).is_integer():
        return (-math.inf, end - 1) if match[1] == "<" else (end + 1, math.inf)
    return math.nan, math.nan


def _refuse_overlap(column: Column, lows: Floats, highs: Floats, order: np.ndarray) -> None:
    if (lows > highs).any():
        raise column.error("this range ends before it starts. Put the lower score first.", lows > highs)
    overlaps = np.zeros(len(lows), dtype=bool)
    overlaps[order[1:]] = lows[order[1:]] <= highs[order[:-1]]
    if overlaps.any():
        raise column.error("these scores are also in another row. Give each score one risk.", overlaps)


def _risks(column: Column) -> Floats:
    risks = as_numbers(column)
    says_percent = re.search("%|percent|pct", caseless(column.name))
    if not column.texts.str.endswith("%").any() and (says_percent or np.median(risks) > 1):
        # A spreadsheet holds 0.35 in a cell that shows 35%.
        if (risks <= 1).all():
            raise column.error(
                'its heading says per cent, but no value is above 1. If 0.35 means 35%, head it "risk"; '
                "if it means 0.35%, write the sign in each cell."
            )
        risks = risks / 100
    odd = ~((risks >= 0) & (risks <= 1))
    if odd.any():
        raise column.error("every row needs a risk. Write them all like 0.35, or all like 35%.", odd)
    return risks
