"""Criminal careers as they stood on the index date."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.roles.dates import Dates
from crimetrics.records.timeline import NO_DATE, OffenceLine, date_on_line, on_line, own_stretch, whole_years

DAYS_A_YEAR = 365.25
DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Past:
    """For each index date, the stretch of the timeline that lies before it."""

    starts: Ints
    ends: Ints
    once_a_day: bool

    @classmethod
    def before(cls, people: Ints, index: Dates, once_a_day: bool) -> "Past":
        dawn, _ = own_stretch(people)
        return cls(dawn, np.where(np.isnat(index), dawn, on_line(people, index)), once_a_day)

    def line(self, points: Ints) -> OffenceLine:
        line = OffenceLine.of(points)
        if not self.once_a_day:
            return line
        return OffenceLine(line.points[np.append(np.diff(line.points) > 0, True)])

    def places(self, line: OffenceLine) -> tuple[Ints, Ints]:
        """The place on the line of the first offence, and the place after the last."""
        return line.count_before(self.starts), line.count_before(self.ends)

    def count(self, points: Ints) -> Ints:
        first, after = self.places(self.line(points))
        return (after - first).astype(np.int32)

    def without_last_day(self, line: OffenceLine) -> "Past":
        first, after = self.places(line)
        return Past(self.starts, np.where(after > first, line.points[after - 1], self.ends), self.once_a_day)


@dataclass(frozen=True, eq=False)
class Careers:
    index: Dates
    priors: Ints
    first: Dates
    """The index date, for someone with no priors."""
    last: Dates
    shares_a_day: Bools
    """Who has several priors on one day."""

    @classmethod
    def of(cls, people: Ints, index: Dates, past: Past, line: OffenceLine) -> "Careers":
        first, after = past.places(line)
        some, repeats = after > first, np.flatnonzero(np.diff(line.points) == 0)
        return cls(
            index,
            after - first,
            np.where(some, date_on_line(line.points[first], people), index),
            np.where(some, date_on_line(line.points[after - 1], people), NO_DATE),
            np.searchsorted(repeats, after) > np.searchsorted(repeats, first),
        )

    def ages(self, born: Dates) -> dict[str, Floats]:
        return {"age": whole_years(born, self.index), "age_first": whole_years(born, self.first)}

    def timing(self) -> dict[str, np.ndarray | pd.arrays.IntegerArray]:
        day = np.timedelta64(1, "D")
        years = (self.index - self.first) / day / DAYS_A_YEAR
        return {
            "career_years": years.round(DECIMALS),
            "density": (self.priors / (years + 1)).round(DECIMALS),
            "days_since_last": whole((self.index - self.last) / day),
        }


def whole(values: np.ndarray, unknown: Bools | None = None) -> np.ndarray | pd.arrays.IntegerArray:
    """Whole numbers, which are empty where `unknown` or NaN."""
    unknown = np.isnan(values) if unknown is None else unknown
    numbers = np.where(unknown, 0, values).astype(np.int32)
    return pd.arrays.IntegerArray(numbers, unknown) if unknown.any() else numbers
