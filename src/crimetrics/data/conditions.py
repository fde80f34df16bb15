"""The conditions of --where, as they are typed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.column import Column
from crimetrics.data.text import listed, quoted
from crimetrics.data.typed import entries, typed_list
from crimetrics.errors import InputError

WhereSpec = str | Iterable[Any] | Mapping[str, Any] | None
"""Conditions as typed, or a list of those that `parse_conditions` has read."""

_SIGNS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}


@dataclass(frozen=True)
class Condition:
    """A column is, or is not, one of some values."""

    name: str
    values: tuple[str, ...]
    negated: bool

    @property
    def reason(self) -> str:
        """Why the rows that fail it are left out."""
        values = " or ".join(value or "empty" for value in self.values)
        return f"{self.name} is {values}" if self.negated else f"{self.name} is not {values}"

    def holds(self, column: Column) -> Bools:
        found = np.zeros(len(column), dtype=bool)
        for value in self.values:
            rows = column.equals(value) if value else column.missing
            # A value that never occurs is a slip, and with != it would select everyone unnoticed.
            if value and not rows.any():
                raise column.absent_error(value)
            found |= rows
        return ~found if self.negated else found


@dataclass(frozen=True)
class Comparison:
    """A column is below or above a number, a date or a level. An empty cell is neither."""

    name: str
    sign: str
    value: str

    @property
    def reason(self) -> str:
        """Why the rows that fail it are left out."""
        return f"{self.name} is not {_SIGNS[self.sign]} {self.value}"


def parse_conditions(spec: WhereSpec) -> list[Condition | Comparison]:
    """ "sex=male,site!=A,B" is two conditions; values given for one column are alternatives."""
    if isinstance(spec, list) and all(isinstance(each, Condition | Comparison) for each in spec):
        return spec
    if isinstance(spec, Mapping) and (bare := [str(name) for name, own in spec.items() if not entries(own)]):
        raise InputError(f'--where gives no value for {listed(bare)}. For empty cells, give "".', "where")
    values: dict[tuple[str, bool], tuple[str, ...]] = {}
    comparisons = []
    for entry in entries(spec):
        for part in re.split(r",(?=[^,=]+=|[^,=<>]*[^\W\d][^,=<>]*[<>≤≥]\s*-?\w)", entry):
            part = part.strip().replace("≤", "<=").replace("≥", ">=") if "=" not in part else part.strip()
            if match := re.fullmatch(r"([^=]*[^=!<>\s])\s*(!=|==?)(.*)", part):
                key = match[1], match[2] == "!="
                values[key] = (*values.get(key, ()), match[3].strip())
            elif match := re.fullmatch(r"([^=<>]*[^=<>\s])\s*([<>]=?)\s*([^=<>\s][^=<>]*)", part):
                comparisons.append(Comparison(match[1], match[2], match[3].strip("\"'")))
            else:
                raise InputError(
                    f"Cannot read --where {quoted(entry)}. Write COLUMN=VALUE, COLUMN!=VALUE, or a "
                    "comparison such as year<2014. For a range, give two: year>=2010,year<2014.",
                    "where",
                )
    return [*(Condition(name, named, negated) for (name, negated), named in values.items()), *comparisons]


def with_lists_split(condition: Condition, column: Column) -> Condition:
    """Read "a,b" as two values, unless the column holds that very text."""
    values: list[str] = []
    for value in condition.values:
        whole = "," not in value or (
            (not column.is_numeric or bool(column.value_labels)) and column.named(value).any()
        )
        values += [value] if whole else [str(part) for part in typed_list(value, column.has_text)]
    return replace(condition, name=column.name, values=tuple(values))
