"""The columns to be written, with the types that reading them gives. Every format starts from these."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import pandas as pd

from crimetrics.data.cells import as_doubles, holds_durations, to_column
from crimetrics.data.column import Column
from crimetrics.data.marks import code_mark, is_whole_mark, rank_mark, unguarded_text
from crimetrics.data.numerals import DecimalMark
from crimetrics.data.roles.dates import as_dates, looks_like_dates
from crimetrics.data.sources.frames import open_pandas
from crimetrics.data.text import TWO_READINGS, listed, number_text, quoted
from crimetrics.errors import InputError

_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)?"
_DAY_WITH_CENTURY = r"[^:]*[0-9]{4}[^:]*"
# As numbers these would lose something: 007, +31612345678, a 16-digit identifier, 12%.
_MORE_THAN_A_NUMBER = r"-?0[0-9].*|\+[0-9]{7,}|-?[0-9]{16,}|.*%"


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    label: str
    values: pd.Series
    """Numbers, true or false, dates (as `datetime.date`), time stamps or text."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """They may be marks, which state an order or that numbers are categories."""

    def marked(self) -> pd.Series:
        """The values with their labels in the cells, for a format that has no other place for them."""
        if not self.value_labels:
            return self.values
        codes = self.codes()
        used = codes.dropna().unique()
        if self.value_labels.keys().isdisjoint(used):
            return self.values
        if all(is_whole_mark(self.value_labels.get(code, "")) for code in used):
            return codes.map(self.value_labels).astype("str")
        plain = self.values.dtype.kind in "iuf"
        marks = {
            code: code_mark(code, label) if (label := self.value_labels.get(code, "")) or not plain else code
            for code in used
        }
        return codes.map(marks).astype("str")

    def codes(self) -> pd.Series:
        """Each row's value as `value_labels` spells it."""
        return each_distinct(self.values, number_text if self.values.dtype.kind == "f" else str)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows on their way into a file, with what the file that they came from says about them."""

    chunks: Iterable[pd.DataFrame]
    labels: Mapping[str, str]
    value_labels: Mapping[str, Mapping[str, str]]
    decimal_mark: DecimalMark
    file: str
    option: str | None
    identifier: str | None = None
    """The column by which other files are matched, whose text must not change."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if (note := f"In {self.file}, {text}") not in self.notes:
            self.notes.append(note)

    def variables(self, chunk: pd.DataFrame | None = None) -> list[Variable]:
        """The columns of one chunk, or else of all rows."""
        frame = pd.concat(self.chunks, ignore_index=True) if chunk is None else chunk
        cells = [frame.iloc[:, at].reset_index(drop=True) for at in range(frame.shape[1])]
        columns = {at: self._read(each) for at, each in enumerate(cells) if not _is_typed(each)}
        days = _local_dates({at: column for at, column in columns.items() if _is_text(cells[at])})
        if durations := [str(each.name) for each in cells if holds_durations(each)]:
            self.note(f"the durations in {listed(durations)} are numbers of days.")
        return [
            self._variable(days.get(at, each), str(each.name), None if at in days else columns.get(at))
            for at, each in enumerate(cells)
        ]

    def refuse_long_text(self, variable: Variable, lengths: pd.Series, most: int, program: str) -> None:
        if (too_long := np.flatnonzero(lengths > most)).size:
            raise InputError(
                f"Cannot write {self.file}: in column {quoted(variable.name)}, the text of data row "
                f"{too_long[0] + 1:,} is longer than {program} can hold. Write CSV or Parquet.",
                self.option,
            )

    def _read(self, cells: pd.Series) -> Column:
        table = replace(open_pandas(cells.to_frame()), decimal_mark=self.decimal_mark)
        try:
            return to_column(table, cells.to_frame(0), 0, "data")
        except InputError:
            # Lists and tables in cells are copied as their text.
            return self._read(cells.map(str, na_action="ignore"))

    def _variable(self, cells: pd.Series, name: str, column: Column | None) -> Variable:
        variable = Variable(
            unguarded_text(name), self.labels.get(name, ""), cells, self.value_labels.get(name, {})
        )
        if cells.dtype.kind == "f":
            return replace(variable, values=pd.Series(as_doubles(cells)))
        if column is None:
            return replace(variable, values=_stamps(cells)) if cells.dtype.kind == "M" else variable
        if column.order:
            return _as_ranks(variable, column)
        labels = column.value_labels or variable.value_labels
        if column.nominal and not labels and not np.isnan(column.numbers).all():
            return _as_nominal(variable, column)
        if _holds_numbers(column):
            return replace(variable, values=_numbers(column), value_labels=labels)
        if labels:
            codes = [column.code_text(at) for at in range(len(column.numbers))]
            return replace(variable, values=_per_row(column, codes), value_labels=labels)
        if (dates := _iso_dates(column)) is not None:
            return replace(variable, values=dates)
        texts = _as_text(cells, column)
        unsettled = column.per_row(np.isnan(column.numbers) & column.texts.str.fullmatch(TWO_READINGS), False)
        # With a point, these would be read back as decimals without a question.
        if (pointed := unsettled & texts.str.contains(".", regex=False)).any() and name != self.identifier:
            texts = texts.mask(pointed, "'" + texts)
            self.note(
                f"{quoted(name)} has an apostrophe before values such as 1.234, because the input left open "
                "whether they are thousands."
            )
        return replace(variable, values=texts)


def each_distinct(values: pd.Series, spell: Callable[..., str]) -> pd.Series:
    codes, distinct = pd.factorize(values)
    return pd.Series(pd.array([*map(spell, distinct.tolist()), None], dtype="str").take(codes))


def holds_days(values: pd.Series) -> bool:
    """Whether these are time stamps with no zone that are all at midnight."""
    if not isinstance(values.dtype, np.dtype) or values.dtype.kind != "M":
        return False
    stamps = values.dropna().to_numpy()
    return bool((stamps == stamps.astype("datetime64[D]")).all())


def exact_as_floats(values: pd.Series) -> pd.Series:
    """Whole numbers as text if they have more digits than a format of floats keeps."""
    too_long = values.dtype.kind in "iu" and values.astype(float).abs().max() >= 1e15
    return values.astype("str") if too_long else values


def distinct_names(names: Iterable[str], most_bytes: int = 10_000) -> list[str]:
    """The names cut to length, and numbered where they would be alike."""
    taken: dict[str, str] = {}
    for name in names:
        for ending in ("" if number == 1 else f"_{number}" for number in count(1)):
            candidate = name.encode()[: most_bytes - len(ending)].decode(errors="ignore") + ending
            if candidate.lower() not in taken:
                taken[candidate.lower()] = candidate
                break
    return list(taken.values())


def _is_typed(cells: pd.Series) -> bool:
    return cells.dtype.kind in "biufM"


def _is_text(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) == "string"


def _holds_numbers(column: Column) -> bool:
    """Whether the values are numbers and nothing more. 8.10 beside 8.1 or 8.2 is a code."""
    if not column.is_numeric or column.texts.str.fullmatch(_MORE_THAN_A_NUMBER).any():
        return False
    fractions = column.texts[column.numbers != np.round(column.numbers)]
    if not fractions.str.endswith("0").any():
        return True
    decimals = fractions[fractions != ""].str.replace(r".*[.,]", "", regex=True)
    return decimals.str.len().nunique() == 1


def _numbers(column: Column) -> pd.Series:
    numbers = pd.Series(column.per_row(column.numbers, np.nan))
    whole = (column.numbers == np.round(column.numbers)) & (np.abs(column.numbers) < 1e15)
    return numbers.astype("Int64") if whole.all() else numbers


def _as_ranks(variable: Variable, column: Column) -> Variable:
    ranks = {level: rank for rank, level in enumerate(column.order, 1)}
    found = [
        ranks.get(text) or ranks.get(shown) for text, shown in zip(column.texts, column.shown, strict=True)
    ]
    if None in found:
        return replace(variable, values=_per_row(column, column.shown))
    marks = {str(rank): rank_mark(rank, len(ranks), level) for level, rank in ranks.items()}
    values = pd.Series(column.per_row(np.array(found, dtype=float), np.nan))
    return replace(variable, values=values, value_labels=marks)


def _as_nominal(variable: Variable, column: Column) -> Variable:
    numbers = column.numbers if _holds_numbers(column) else np.arange(1.0, len(column.numbers) + 1)
    marks = {number_text(number): code_mark(text) for number, text in zip(numbers, column.shown, strict=True)}
    values = pd.Series(column.per_row(numbers, np.nan))
    return replace(variable, values=values, value_labels=marks)


def _as_text(cells: pd.Series, column: Column) -> pd.Series:
    """Text as it was typed. A number among it is spelt so that it needs no other cell to explain it."""
    texts, numeric = column.texts.to_numpy(object, copy=True), ~np.isnan(column.numbers)
    stored = numeric & (texts == "")
    texts[stored] = [number_text(number) for number in column.numbers[stored]]
    unclear = numeric & ~column.sections & pd.Index(texts, dtype="str").str.fullmatch(TWO_READINGS)
    texts[unclear] = [
        _with_one_reading(text, number)
        for text, number in zip(texts[unclear], column.numbers[unclear], strict=True)
    ]
    # "NA" is no value in an analysis, but may be Namibia to the file's owner.
    no_value = cells[column.missing].astype(object)
    no_value = no_value[no_value.map(lambda cell: isinstance(cell, str) and cell != "").astype(bool)]
    return _per_row(column, list(texts)).fillna(no_value.astype("str"))


def _with_one_reading(text: str, number: float) -> str:
    """1.234 or 1,234 as no reader can mistake it. After a point, a further 0 would make a code of it."""
    if abs(number) >= 1000:
        return number_text(number)
    return f"{text}0" if "," in text else f"{text}e0"


def _per_row(column: Column, texts: Sequence[str]) -> pd.Series:
    return pd.Series(pd.array([*texts, None], dtype="str").take(column.codes))


def _iso_dates(column: Column) -> pd.Series | None:
    if not column.texts.str.fullmatch(_ISO_DATE).all():
        return None
    stamps = pd.to_datetime(column.texts, format="ISO8601", errors="coerce")
    if stamps.hasnans or stamps.min().year < dt.MINYEAR:
        return None
    return _stamps(pd.Series(stamps.array.take(column.codes, allow_fill=True)))


def _local_dates(columns: Mapping[int, Column]) -> dict[int, pd.Series]:
    """The columns of dates such as 31/12/2019, if between them they show the order of day and month."""
    dated = {
        at: column
        for at, column in columns.items()
        if column.texts.str.fullmatch(_DAY_WITH_CENTURY).all()
        and not column.texts.str.fullmatch(_ISO_DATE).all()
        and looks_like_dates(column)
    }
    with suppress(InputError):
        if dated:
            return {at: pd.Series(days) for at, days in zip(dated, as_dates([*dated.values()]), strict=True)}
    return {}


def _stamps(stamps: pd.Series) -> pd.Series:
    """Time stamps by the local clock, or plain dates if all are at midnight."""
    stamps = pd.Series(pd.DatetimeIndex(stamps).tz_localize(None))
    if (stamps.dropna() != stamps.dropna().dt.normalize()).any():
        return stamps
    return stamps.dt.date.astype(object).where(stamps.notna(), None)
