"""What a file shows of how `history`, `followup` and `score` made its columns."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from crimetrics.data.column import Column
from crimetrics.data.text import caseless, tidy
from crimetrics.data.time_units import DAYS_IN

HISTORY_RULES = "history_rules"
"""The column in which `history` says how it counted. A column survives every format and every later step."""
EVENT, DAYS = "event", "days_at_risk"


@dataclass(frozen=True)
class Provenance:
    names: tuple[str, ...] = ()
    """Of all the file's columns, in lower case."""
    history_rules: tuple[str, ...] = ()
    """The distinct entries of that column."""
    longest_days: float = 0
    unfinished: int = 0
    """The rows whose longest window had not ended."""

    @classmethod
    def of(cls, header: Iterable[str]) -> "Provenance":
        return cls(tuple(map(caseless, header)))

    @property
    def telling(self) -> list[str]:
        """The columns that `with_cells` needs."""
        wanted = [HISTORY_RULES, *([DAYS, *list(self.windows)[-1:]] if self.is_followed_up else ())]
        return [name for name in wanted if name in self.names]

    def with_cells(self, columns: Mapping[str, Column]) -> "Provenance":
        rules, days = columns.get(HISTORY_RULES), columns.get(DAYS)
        return Provenance(
            self.names,
            () if rules is None else distinct_rules(rules.without_unused().shown),
            0 if days is None else float(np.nan_to_num(days.to_numbers()).max(initial=0)),
            sum(int(columns[name].missing.sum()) for name in self.windows if name in columns),
        )

    @property
    def is_followed_up(self) -> bool:
        return {EVENT, DAYS, "event_date"} <= set(self.names)

    @property
    def windows(self) -> dict[str, int]:
        """The months that each outcome of a fixed length covers, shortest first."""
        found = {name: months for name in self.names if self.is_followed_up and (months := _months(name))}
        return dict(sorted(found.items(), key=lambda pair: pair[1]))

    @property
    def times(self) -> dict[str, str]:
        """For each outcome that has a time at risk, that column."""
        times = (name for name in self.names if self.is_followed_up and name.startswith(DAYS))
        pairs = {EVENT + name.removeprefix(DAYS): name for name in times}
        return {outcome: time for outcome, time in pairs.items() if outcome in self.names}

    def months_covered(self, outcome: str) -> int | None:
        """The length of a yes/no outcome's window."""
        if caseless(outcome) in self.times:
            return round(self.longest_days / DAYS_IN["months"]) or None
        return self.windows.get(caseless(outcome))

    def horizon_of(self, risk: str) -> float | None:
        """The time by which `score` gave the risks in this column."""
        if not {"risk", "reason", "flags"} <= set(self.names):
            return None
        found = (re.fullmatch(r"risk_(\d+(?:\.\d+)?)", name) for name in self.names)
        # A file that was scored twice has risk_2 beside reason_2.
        horizons = {
            each[0]: float(each[1]) for each in found if each and f"reason_{each[1]}" not in self.names
        }
        if caseless(risk) == "risk":
            scored_again = any(name.startswith("risk_new") for name in self.names)
            return None if scored_again else max(horizons.values(), default=None)
        return horizons.get(caseless(risk))


def distinct_rules(cells: Iterable[object]) -> tuple[str, ...]:
    return tuple(sorted({tidy(cell) for cell in cells if isinstance(cell, str)} - {""}))


def _months(name: str) -> int | None:
    found = re.fullmatch(r"event_(\d{1,3})(m?)", name)
    return int(found[1]) * (1 if found[2] else 12) if found else None
