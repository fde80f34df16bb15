"""Reading new people's answers as an instrument's values. What it does not know is never guessed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.cells import to_column
from crimetrics.data.column import Column
from crimetrics.data.encoding import Encoder, Input
from crimetrics.data.missing import MissingCodes, MissingSpec
from crimetrics.data.names import Header
from crimetrics.data.numerals import parse_number
from crimetrics.data.predictors import LARGEST_NUMBER
from crimetrics.data.roles.codes import far_codes, labelled_unknown
from crimetrics.data.round_off import without_round_off
from crimetrics.data.sources.opening import open_table
from crimetrics.data.sources.table import Table
from crimetrics.data.text import listed, number_text
from crimetrics.errors import InputError
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.coding import Coding, refuse_open_codings
from crimetrics.scoring.recoding import CodesSpec, parse_codes
from crimetrics.scoring.suspects import likely_codes, possible_codes

NOT_ALLOWED = np.inf
FEWEST_IN_HEAP = 5
FEWEST_IN_OTHER_UNIT, FEWEST_IMPLAUSIBLE = 20, 3


class Problem(IntEnum):
    """Why a value is not scored."""

    NONE = 0
    UNKNOWN = 1
    """It is no number, or none of the levels."""
    CODE = 2
    IMPLAUSIBLE = 3
    OTHER_UNIT = 4


@dataclass(frozen=True, eq=False)
class Answers:
    """One input, as read from one column."""

    column: Column
    values: Floats
    """For each row: NaN where it is missing, and infinite where it is not allowed."""
    problems: Ints
    """For each of the column's distinct values."""


def open_for(data: Any, names: Sequence[str], reading: Mapping[str, Any]) -> Table:
    def fit(header: Header) -> float:
        return sum(name in header for name in names) / len(names)

    return open_table(data, fit, reading.get("sheet"), reading.get("encoding"))


def positions_in(header: Header, inputs: Sequence[Input]) -> list[int]:
    if absent := [each.name for each in inputs if each.name not in header]:
        raise InputError(
            f"{header.source} has no column {listed(absent, most=20)}, which the instrument needs. "
            f"Add or rename {'them' if absent[1:] else 'it'}. Its columns are {listed(header.names, 20)}.",
            "data",
        )
    positions = [header.find(each.name, "data") for each in inputs]
    if len(set(positions)) < len(positions):
        names = listed(
            each.name for each, at in zip(inputs, positions, strict=True) if positions.count(at) > 1
        )
        raise InputError(f"The instrument needs a column each for {names}. Add the absent one.", "data")
    return positions


class Reader:
    """Reads one file. What its first rows show about a column's coding or unit holds for the rest."""

    def __init__(
        self,
        inputs: Sequence[Input],
        missing_codes: Sequence[Sequence[str]],
        limits: Sequence[tuple[float, float]],
        form: Checklist | Encoder | None,
        codes: CodesSpec,
    ) -> None:
        self.inputs, self.missing_codes, self.limits = inputs, missing_codes, limits
        self.items = not isinstance(form, Encoder)
        parts = [part for term in form.terms for part in term] if isinstance(form, Encoder) else []
        self.compared = {at for part in parts if set(part.expression) & set("<=>") for at in part.inputs}
        self.codings = [Coding(each) for each in inputs]
        self.recodings = parse_codes(codes, inputs)
        self.in_other_unit: set[int] = set()

    def blocks(self, data: Any, missing: MissingSpec) -> Iterator[tuple[pd.Index, list[Floats]]]:
        """The rows' places below the header, and their values."""
        table = open_for(data, [each.name for each in self.inputs], {})
        positions = positions_in(table.header, self.inputs)
        declared = MissingCodes.parse(missing, table.header)
        for block in table.blocks(sorted(positions)):
            lines = [
                self._stored_numbers(at, block[place])
                if missing is None and place not in table.value_labels
                else None
                for at, place in enumerate(positions)
            ]
            # A checklist's items are judged together.
            slow = self.items and any(line is None for line in lines)
            columns = {
                at: declared.apply(to_column(table, block, place, "data"), place)
                for at, place in enumerate(positions)
                if slow or lines[at] is None
            }
            for at, answers in zip(columns, self.read(columns), strict=True):
                lines[at] = answers.values
            yield block.index - table.first_row, [line for line in lines if line is not None]

    def read(self, columns: Mapping[int, Column]) -> list[Answers]:
        """`columns` are by the input's place."""
        columns = {at: self._without_missing_codes(at, column) for at, column in columns.items()}
        unsettled = []
        for at, column in columns.items():
            if (name := self.inputs[at].name) not in self.recodings:
                if (evident := self.codings[at].evident_recoding(column)) is None:
                    unsettled.append((self.codings[at], column))
                else:
                    self.recodings[name] = evident
        refuse_open_codings(unsettled, self.items)
        return [self.answers(at, column) for at, column in columns.items()]

    def _without_missing_codes(self, at: int, column: Column) -> Column:
        """The study's codes hold, unless this file gives one of them the label of a real answer."""
        for code in () if column.codes_settled else self.missing_codes[at]:
            label = column.value_labels.get(code)
            if label is None or self.codings[at].by_word(label) is None:
                column = column.blank(column.named(code))
        return column

    def answers(self, at: int, column: Column) -> Answers:
        """For a column whose coding is settled."""
        each, coding = self.inputs[at], self.codings[at]
        recoding = self.recodings.get(each.name, {})
        if each.kind != "number" or recoding:
            numbers = coding.meanings(column, recoding)
            problems = np.where(np.isnan(numbers), Problem.UNKNOWN, Problem.NONE)
            if problems.any():
                problems[np.isnan(numbers) & labelled_unknown(column)] = Problem.CODE
        else:
            numbers, problems = column.numbers, self._problems_of_numbers(at, column)
        return Answers(column, column.per_row(np.where(problems, NOT_ALLOWED, numbers), np.nan), problems)

    def _problems_of_numbers(self, at: int, column: Column) -> Ints:
        each, numbers, (least, most) = self.inputs[at], column.numbers, self.limits[at]
        problems = np.where((numbers < least) | (numbers > most), Problem.IMPLAUSIBLE, Problem.NONE)
        problems[~(np.abs(numbers) < LARGEST_NUMBER)] = Problem.UNKNOWN
        problems[labelled_unknown(column)] = Problem.CODE
        if not column.codes_settled:
            problems[np.isin(numbers, likely_codes(each)) | _heaped_codes(each, column)] = Problem.CODE
        if _is_in_other_unit(each, column, problems):
            self.in_other_unit.add(at)
        if at in self.in_other_unit:
            problems[problems == Problem.NONE] = Problem.OTHER_UNIT
        return problems

    def _stored_numbers(self, at: int, cells: pd.Series) -> Floats | None:
        """The short way, for a column whose numbers stand for themselves and raise no doubt."""
        each, coding = self.inputs[at], self.codings[at]
        if cells.dtype not in (np.float64, np.int64, np.int32, np.int16, np.int8, np.uint8):
            return None
        if each.name in self.recodings or at in self.in_other_unit or coding.is_ambiguous:
            return None
        numbers, codes = cells.to_numpy(), [parse_number(code) for code in self.missing_codes[at]]
        if codes:
            numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        if each.kind != "number":
            own = [number for word, number in coding.levels.items() if word == number_text(number)]
            return numbers if _holds_only(numbers, own) else None
        least, most = (each.low, each.high) if coding.levels else self.limits[at]
        low, high = (np.fmin.reduce(numbers), np.fmax.reduce(numbers)) if len(numbers) else (least, most)
        suspects = [code for code in possible_codes(each) if low <= code <= high]
        if low < least or high > most or (suspects and np.isin(numbers, suspects).any()):
            return None
        return without_round_off(numbers) if at in self.compared else numbers


def _heaped_codes(each: Input, column: Column) -> Bools:
    """An age of 98 may be real, but not where many have it and nobody comes near."""
    found = np.isin(column.numbers, possible_codes(each)) & (column.counts >= FEWEST_IN_HEAP)
    if found.any():
        finite = np.isfinite(column.numbers)
        found[finite] &= far_codes(column.numbers[finite], column.counts[finite], any_digits=False)
    return found


def _is_in_other_unit(each: Input, column: Column, problems: Ints) -> bool:
    """With days for months, the long times are implausible, and many of the others are past the range."""
    plausible, implausible = problems == Problem.NONE, problems == Problem.IMPLAUSIBLE
    for side in (column.numbers > each.high, column.numbers < each.low):
        beyond, outside = column.counts[side & implausible].sum(), column.counts[side & plausible].sum()
        many = beyond >= FEWEST_IMPLAUSIBLE and beyond + outside >= FEWEST_IN_OTHER_UNIT
        if many and outside > column.counts[plausible].sum() / 4:
            return True
    return False


def _holds_only(numbers: Floats, allowed: Sequence[float]) -> bool:
    if numbers.dtype.kind != "f":
        span = range(int(numbers.min()), int(numbers.max()) + 1) if len(numbers) else range(0)
        return all(number in allowed for number in span)
    return all(
        np.count_nonzero(np.isnan(block)) + sum(np.count_nonzero(block == number) for number in allowed)
        == len(block)
        for block in np.array_split(numbers, len(numbers) // 2**16 + 1)
    )
