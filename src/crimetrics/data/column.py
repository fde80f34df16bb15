"""One column of a table, in the same form whatever file it came from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.numerals import NUMBER_LIKE, matches, parse_number
from crimetrics.data.text import caseless, flag, listed, number_text, quoted, tidy, value_text
from crimetrics.errors import Fix, InputError

# A number would lose these texts' leading zeros, last digits or per cent sign.
_MORE_THAN_A_NUMBER = re.compile(r"0\d+|\d{16,}|.*%")
_DOTTED = r"[1-9][0-9]*\.[0-9]*[1-9][0-9]*"
_ROWS_SHOWN = 3
_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


@dataclass(frozen=True, eq=False)
class Column:
    """Each row points at one of the column's distinct values, so checks cost little on long files."""

    name: str
    label: str
    """The variable label, or ""."""
    option: str
    source: str
    rows: Ints
    """Row numbers as the user sees them in the file."""
    codes: Ints
    """Each row's distinct value, or -1 where it is missing."""
    numbers: Floats
    """Each distinct value as a number, or NaN."""
    texts: pd.Index
    """Each distinct value as typed, without padding; "" where the file stores it as a number."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    """The levels of an ordered categorical, lowest first."""
    nominal: bool = False
    """The file declares the values to be unordered categories, even if they are numbers."""
    is_duration: bool = False
    """The file declares the values to be durations; the numbers are days."""
    direction_unknown: bool = False
    """It adds up items coded 1 and 2, and neither labels nor the user say which is "yes"."""
    codes_settled: bool = False
    """The user has said that no further value is a missing-value code."""
    in_use: tuple[tuple[int, "Column"], ...] = field(default=(), repr=False)
    """All the columns that were read with it, each after its position, so that one message can cover them."""

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def missing(self) -> Bools:
        return self.codes < 0

    @cached_property
    def counts(self) -> Ints:
        """The number of rows with each distinct value."""
        return np.bincount(self.codes + 1, minlength=len(self.numbers) + 1)[1:]

    @property
    def is_numeric(self) -> bool:
        return not np.isnan(self.numbers).any()

    @cached_property
    def words(self) -> Bools:
        """Which distinct values are not even meant as numbers."""
        unread = np.isnan(self.numbers)
        return unread & ~matches(self.texts, NUMBER_LIKE) if unread.any() else unread

    @property
    def is_labelled(self) -> bool:
        """Whether value labels stand for the codes. Labels on only a scale's ends and middle do not."""
        if not 0 < len(self.numbers) <= 2 * len(self.value_labels):
            return False
        labelled = sum(self.code_text(index) in self.value_labels for index in range(len(self.numbers)))
        return labelled > 0.7 * len(self.numbers)

    def code_text(self, index: int) -> str:
        """A distinct value as text, with one spelling for 1, 1.0 and 1,0, but two for 8.1 and 8.10."""
        text, number = self._text_list[index], self.numbers[index]
        as_typed = np.isnan(number) or _MORE_THAN_A_NUMBER.fullmatch(text) or self.sections[index]
        return tidy(text) if as_typed else number_text(number)

    @cached_property
    def sections(self) -> Bools:
        """Which distinct values are written like section 8.10, whose last zero may be part of a code.

        In amounts that all have two decimals, it is only padding.
        """
        fractions = np.isfinite(self.numbers) & (self.numbers != np.round(self.numbers))
        padded = fractions & self.texts.str.endswith("0") if fractions.any() else fractions
        if not padded.any():
            return padded
        dotted = fractions & matches(self.texts, _DOTTED)
        decimals = self.texts[dotted].str.replace(r".*\.", "", regex=True).str.len()
        return padded & dotted & (decimals.nunique() > 1)

    @cached_property
    def shown(self) -> list[str]:
        """Each distinct value as the user knows it: its value label, or else its text."""
        codes = map(self.code_text, range(len(self.numbers)))
        return [self.value_labels.get(code, code) for code in codes]

    def cells(self) -> list[str | None]:
        """Each row's value as the user knows it; None where it is missing."""
        return np.array([*self.shown, None], dtype=object)[self.codes].tolist()

    def to_numbers(self) -> Floats:
        """Each row's number, unchecked: NaN where it is missing or is not a finite number."""
        return self.per_row(np.where(np.isfinite(self.numbers), self.numbers, np.nan), np.nan)

    def per_row(self, per_value: np.ndarray, missing: float) -> np.ndarray:
        """Spread one entry for each distinct value over the rows."""
        return np.append(per_value, np.array(missing, dtype=per_value.dtype)).take(self.codes)

    def named(self, value: object) -> Bools:
        """Which distinct values the user means by `value`: a code or its label, in any letter case."""
        wanted = caseless(value_text(value))
        codes = [code for code, label in self.value_labels.items() if caseless(label) == wanted]
        words = np.flatnonzero(np.isnan(self.numbers))
        found = np.zeros(len(self.numbers), dtype=bool)
        for text in codes or [wanted]:
            found |= self.numbers == parse_number(text)
            found[words] |= np.array(
                [caseless(self._text_list[i]) == caseless(text) for i in words], dtype=bool
            )
        return found

    @property
    def largest(self) -> float:
        """The size of its largest number."""
        return float(np.abs(self.numbers[np.isfinite(self.numbers)]).max(initial=0))

    def has_text(self, text: str) -> bool:
        """Whether this is one of its words or labels, in any letter case."""
        return caseless(text) in self._worded

    def equals(self, value: object) -> Bools:
        """The rows that hold `value`, a code or its label. Where 8.1 and 8.10 both occur, they differ."""
        found = self.named(value)
        if (found & self.sections).any():
            exact = found & np.asarray(self.texts == value_text(value))
            found = exact if exact.any() else found
        return self.per_row(found, False)

    def take(self, keep: Bools | Ints) -> "Column":
        return replace(self, rows=self.rows[keep], codes=self.codes[keep]).without_unused()

    def without_unused(self) -> "Column":
        return self.blank(self.counts == 0)

    def blank(self, values: Bools) -> "Column":
        """This column with the marked distinct values made missing."""
        if not values.any():
            return self
        renumbered = np.where(values, -1, np.cumsum(~values) - 1).astype(np.int32)
        return replace(
            self, codes=self.per_row(renumbered, -1), numbers=self.numbers[~values], texts=self.texts[~values]
        )

    def error(
        self, problem: str, where: Bools | None = None, fixes: Sequence[Fix] = (), option: str | None = None
    ) -> InputError:
        """An error that names the file, this column and the first of the rows marked in `where`."""
        place = f"{self.source}, column {quoted(self.name)}"
        found = np.flatnonzero(where) if where is not None else np.array([], dtype=int)
        if len(found):
            place += ", " + ", ".join(self._describe(row) for row in found[:_ROWS_SHOWN])
        if len(found) > _ROWS_SHOWN:
            place += f" and {len(found) - _ROWS_SHOWN:,} more"
        return InputError(f"{place}: {problem}", option or self.option, fixes)

    def absent_error(self, value: str) -> InputError:
        """For a value that its option names, but no row has."""
        return self.error(
            f"no row has the value {quoted(value)}, named in {flag(self.option)}. "
            f"Its values are {listed(sorted(set(self.shown)))}."
        )

    def _describe(self, row: int) -> str:
        index = self.codes[row]
        if index < 0:
            return f"row {self.rows[row]} (empty)"
        code = self.code_text(index)
        label = f" = {quoted(self.value_labels[code])}" if code in self.value_labels else ""
        return f"row {self.rows[row]} ({quoted(code) if np.isnan(self.numbers[index]) else code}{label})"

    @cached_property
    def _worded(self) -> set[str]:
        return set(map(caseless, [*self.texts[np.isnan(self.numbers)], *self.value_labels.values()]))

    @cached_property
    def _text_list(self) -> list[str]:
        return self.texts.tolist()


def no_texts(values: int) -> pd.Index:
    """The `texts` of a column that is stored as numbers."""
    offsets = pa.py_buffer(np.zeros(values + 1, dtype=np.int64))
    empty = pa.LargeStringArray.from_buffers(values, offsets, pa.py_buffer(b""))
    return pd.Index(pd.arrays.ArrowStringArray(empty, dtype=_TEXT), copy=False)  # type: ignore[call-arg]
