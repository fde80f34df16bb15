"""Turning the cells that a file's library gives into a Column."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crimetrics.arrays import Floats, Ints
from crimetrics.data.column import Column, no_texts
from crimetrics.data.marks import LEFT_OPEN, unguarded_text, with_marks_read
from crimetrics.data.numerals import DecimalMark, matches, parse_numbers
from crimetrics.data.round_off import without_round_off
from crimetrics.data.sources.table import Table
from crimetrics.data.text import NO_VALUE, cell_text, listed, value_text
from crimetrics.errors import InputError

_PADDING = " \t\r\n\u00a0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff"
_LARGEST_EXACT_INTEGER = 2**53
_EXACT_DIGITS = 15
_Duration = dt.timedelta | np.timedelta64
_DAY = np.timedelta64(1, "D")


def to_column(table: Table, block: pd.DataFrame, position: int, option: str) -> Column:
    name, cells = table.header.names[position], block[position]
    if cells.dtype == object and pd.api.types.infer_dtype(cells).startswith("mixed"):
        # Python holds True equal to 1, so whichever came first would stand for both.
        cells = cells.map(lambda cell: str(cell) if isinstance(cell, bool) else cell)
    try:
        codes, numbers, texts = _distinct_values(cells, table.decimal_mark)
    except (TypeError, NotImplementedError) as error:
        problem = f'{table.source}, column "{name}": its cells hold lists or tables. Give one value a cell.'
        raise InputError(problem, option) from error
    categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    ordered = categorical and cells.cat.ordered
    column = Column(
        name=name,
        label=table.labels.get(position, ""),
        option=option,
        source=table.source,
        rows=block.index.to_numpy(),
        codes=codes.astype(np.int32, copy=False),
        numbers=without_round_off(numbers),
        texts=texts,
        value_labels=table.value_labels.get(position, {}),
        order=tuple(map(value_text, cells.cat.categories)) if ordered else (),
        nominal=categorical and not ordered,
        is_duration=holds_durations(cells),
    )
    no_value = np.isnan(numbers)
    if no_value.any():
        no_value &= matches(texts, NO_VALUE)
    return _with_numeric_labels_applied(with_marks_read(column.blank(no_value)))


def reading_notes(table: Table, block: pd.DataFrame) -> tuple[str, ...]:
    """What a summary should say about how this block of the table was read."""
    positions = [at for at, dtype in zip(block.columns, block.dtypes, strict=True) if dtype.kind in "mO"]
    names = [table.header.names[int(at)] for at in positions if holds_durations(block[at])]
    return table.notes + ((f"The durations in {listed(names)} were read as days.",) if names else ())


def holds_durations(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.categories.dtype.kind == "m"
    if cells.dtype == object:
        return any(issubclass(kind, _Duration) for kind in set(map(type, cells)))
    return cells.dtype.kind == "m"


def _distinct_values(cells: pd.Series, mark: DecimalMark) -> tuple[Ints, Floats, pd.Index]:
    """Each row's code, and each code's number and text."""
    if cells.dtype == np.int64 and len(cells):
        codes, integers = _factorized(cells.to_numpy())
        if _fit_floats(integers):
            return codes, integers.astype(float), no_texts(len(integers))
        return codes, *_read(pd.Index(integers), mark)
    if cells.dtype == float:
        numbers = cells.to_numpy()
        all_differ = _all_differ(numbers)
        codes, numbers = (np.arange(len(numbers)), numbers.copy()) if all_differ else pd.factorize(numbers)
        return codes, numbers, no_texts(len(numbers))
    if (whole := _plain_whole_numbers(cells)) is not None:
        codes, integers = _factorized(whole)
        texts = pa.array(integers).cast(pa.large_string())
        return codes, integers.astype(float), pd.Index(texts, dtype="str")
    codes, distinct = pd.factorize(cells)
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.categories.take(distinct.codes)
    return codes, *_read(distinct, mark)


def _all_differ(numbers: Floats) -> bool:
    """Whether no value repeats or is missing. Sorting shows that in a fraction of the time of hashing."""
    parts = map(np.sort, (numbers[:1000], numbers))
    return len(numbers) > 1 and all((ordered[1:] > ordered[:-1]).all() for ordered in parts)


def _plain_whole_numbers(cells: pd.Series) -> Ints | None:
    """The numbers, if every cell is the plainest text for one. Millions of identifiers are then quick."""
    if cells.dtype != "str" or not len(cells) or not str(cells.iloc[0]).isdecimal():
        return None
    texts = pa.array(cells)
    if texts.null_count or not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return None
    lengths = pc.binary_length(texts)
    padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))
    if pc.max(lengths).as_py() > _EXACT_DIGITS or pc.any(padded).as_py():
        return None
    return np.asarray(texts.cast(pa.int64()))


def _factorized(numbers: Ints) -> tuple[Ints, Ints]:
    """As `pd.factorize`. Where the numbers lie close together, a plain array is faster than its hashing."""
    low, high, rows = int(numbers.min()), int(numbers.max()), len(numbers)
    if high - low > 2 * rows:
        return pd.factorize(numbers)
    places, first = numbers - low, np.full(high - low + 1, rows, dtype=np.int32)
    np.minimum.at(first, places, np.arange(rows, dtype=np.int32))
    distinct = places[np.sort(first[first < rows])]
    code = np.empty_like(first)
    code[distinct] = np.arange(len(distinct))
    return code.take(places), distinct + low


def _with_numeric_labels_applied(column: Column) -> Column:
    """Stata's `encode` and R's factors store the counts 0, 1, 2 as the codes 1, 2, 3, labelled 0, 1, 2."""
    if not column.is_labelled:
        return column
    texts = pd.Index(column.shown, dtype="str")
    numbers = parse_numbers(texts)
    return (
        column if np.isnan(numbers).any() else replace(column, numbers=numbers, texts=texts, value_labels={})
    )


def _read(distinct: pd.Index, mark: DecimalMark) -> tuple[Floats, pd.Index]:
    if distinct.dtype.kind == "m":
        distinct = pd.Index(distinct.to_numpy("timedelta64[us]") / _DAY)
    if distinct.dtype.kind == "f" or (distinct.dtype.kind in "iu" and _fit_floats(distinct)):
        return as_doubles(distinct), no_texts(len(distinct))
    stored = np.full(len(distinct), np.nan)
    if isinstance(distinct, pd.DatetimeIndex):
        seconds = distinct.tz_localize(None).to_numpy().astype("datetime64[s]")
        return stored, pd.Index(seconds.astype(str)).str.replace("T", " ").str.removesuffix(" 00:00:00")
    if distinct.inferred_type != "string":
        distinct = pd.Index([_in_days(cell) for cell in distinct], dtype=object)
        stored[:] = [float(cell) if _is_number(cell) else np.nan for cell in distinct]
        distinct = pd.Index(["" if _is_number(cell) else cell_text(cell) for cell in distinct], dtype="str")
    texts, left_open = distinct.astype("str"), np.zeros(len(distinct), dtype=bool)
    if texts.str.startswith("'").any():
        texts, left_open = texts.map(unguarded_text), matches(texts, LEFT_OPEN)
    texts = texts.str.strip(_PADDING)
    return np.where(np.isnan(stored) & ~left_open, parse_numbers(texts, mark), stored), texts


def _in_days(cell: object) -> object:
    return pd.Timedelta(cell) / _DAY if isinstance(cell, _Duration) else cell


def as_doubles(numbers: pd.Index | pd.Series) -> Floats:
    if str(numbers.dtype).lower() in ("float32", "float[pyarrow]"):
        # Widened directly, a single-precision 0.7 would fall below a cut-off of 0.7.
        return numbers.to_numpy(np.float32, na_value=np.nan).astype(str).astype(float)
    return numbers.to_numpy(float, na_value=np.nan)


def _fit_floats(integers: pd.Index | Ints) -> bool:
    return bool((np.abs(np.asarray(integers, dtype=float)) < _LARGEST_EXACT_INTEGER).all())


def _is_number(cell: object) -> bool:
    if isinstance(cell, int | np.integer):
        return not isinstance(cell, bool) and abs(int(cell)) < _LARGEST_EXACT_INTEGER
    return isinstance(cell, Real | Decimal)
