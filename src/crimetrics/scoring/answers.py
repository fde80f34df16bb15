"""Reading new people's answers as an instrument's values. What it does not know is never guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input
from crimetrics.data.names import Header
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles.codes import far_codes, labelled_unknown
from crimetrics.data.round_off import without_round_off
from crimetrics.data.text import listed
from crimetrics.errors import InputError
from crimetrics.scoring.as_stored import Levels, stored_numbers, undoubted, without_doubt
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.code_questions import refuse_open_codings
from crimetrics.scoring.coding import Coding
from crimetrics.scoring.recoding import Recoding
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


class AnswerReader:
    """Reads one file's columns. What the first rows show of a column's coding or unit holds for the rest."""

    def __init__(
        self,
        inputs: Sequence[Input],
        missing_codes: Sequence[Sequence[str]],
        limits: Sequence[tuple[float, float]],
        form: Checklist | Encoder | None,
        recodings: Mapping[str, Recoding],
    ) -> None:
        self.inputs, self.missing_codes, self.limits = inputs, missing_codes, limits
        self.are_items = not isinstance(form, Encoder)
        parts = [part for term in form.terms for part in term] if isinstance(form, Encoder) else []
        self.compared = {at for part in parts if set(part.expression) & set("<=>") for at in part.inputs}
        self.codings = [Coding(each) for each in inputs]
        self.recodings = dict(recodings)
        self.in_other_unit: set[int] = set()

    def as_stored(self, cells: Mapping[int, pd.Series]) -> tuple[dict[int, Floats], Ints]:
        """The values of those inputs that `read` would take as they stand. `cells` are by input.

        With them, any rows in which it must still read all the inputs, because an item is in doubt.
        """
        lines = stored_numbers({at: own for at, own in cells.items() if self._is_plain(at)})
        for at, line in lines.items():
            codes = [parse_number(code) for code in self.missing_codes[at]]
            if codes and (coded := np.isin(line, codes)).any():
                lines[at] = np.where(coded, np.nan, line)
        clear = without_doubt(lines, {at: undoubted(self.codings[at], self.limits[at]) for at in lines})
        rows = np.empty(0, dtype=int)
        # A checklist's items are judged together.
        if self.are_items and len(lines) < len(self.inputs):
            return {}, rows
        if self.are_items and len(clear) < len(lines):
            telling = [Levels.of(self.codings[at]).telling_rows(line) for at, line in lines.items()]
            return lines, np.unique(np.concatenate(telling))
        return {at: without_round_off(own) if at in self.compared else own for at, own in clear.items()}, rows

    def _is_plain(self, at: int) -> bool:
        is_recoded = self.inputs[at].name in self.recodings
        return not (is_recoded or at in self.in_other_unit or self.codings[at].is_ambiguous)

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
        refuse_open_codings(unsettled, self.are_items)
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
