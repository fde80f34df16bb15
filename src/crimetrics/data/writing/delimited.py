"""Writing CSV and tab-separated text."""

import codecs
import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crimetrics.arrays import row_blocks
from crimetrics.data.marks import guarded
from crimetrics.data.text import TWO_READINGS
from crimetrics.data.writing.variables import Rows, Variable, each_distinct, holds_days
from crimetrics.parallel.threads import in_threads

_ROWS_AT_ONCE = 100_000
_TEXT = pa.large_string()


def write_delimited(rows: Rows, draft: Path, delimiter: str = ",", compressed: bool = False) -> None:
    if any(rows.labels.values()):
        rows.note("the variable labels are left out, because the format has no place for them.")
    with (
        draft.open("wb") as file,
        gzip.GzipFile(rows.file, "wb", fileobj=file) if compressed else file as stream,
    ):
        for number, chunk in enumerate(rows.chunks):
            columns = _columns(rows, chunk, delimiter)
            parts = [[each.iloc[part] for each in columns] for part in row_blocks(chunk, _ROWS_AT_ONCE)]
            if number == 0:
                names = guarded(pd.Series(chunk.columns).astype("str"))
                parts.insert(0, [names.iloc[[at]] for at in range(len(names))])
            pieces = in_threads(lambda part: _lines(part, delimiter), parts)
            # Without a byte-order mark, Excel garbles accents.
            if number == 0 and not all(map(bytes.isascii, pieces)):
                stream.write(codecs.BOM_UTF8)
            stream.writelines(pieces)


def _columns(rows: Rows, chunk: pd.DataFrame, delimiter: str) -> list[pd.Series]:
    # Between commas a point is always a decimal mark, so such text reads back as it is.
    copied = delimiter == "," and rows.decimal_mark == "."
    columns = {}
    for at, (name, kind) in enumerate(chunk.dtypes.items()):
        cells = chunk.iloc[:, at]
        if copied and kind == "str" and name not in rows.value_labels:
            columns[at] = guarded(cells)
        elif holds_days(cells):
            columns[at] = cells
    others = [at for at in range(chunk.shape[1]) if at not in columns]
    for at, variable in zip(others, rows.variables(chunk.iloc[:, others]), strict=True):
        columns[at] = _cells(variable, delimiter)
    return [columns[at] for at in range(chunk.shape[1])]


def _cells(variable: Variable, delimiter: str) -> pd.Series:
    """Text, or whole numbers."""
    values = variable.marked()
    if values.dtype.kind == "f":
        numbers = each_distinct(values, str)
        return numbers if delimiter == "," else _with_one_reading(numbers)
    if values.dtype.kind == "M":
        return values.astype("str").str.removesuffix(" 00:00:00")
    if values.dtype == "str":
        return guarded(values)
    return values if values.dtype.kind in "iu" else each_distinct(values, str)


def _with_one_reading(numbers: pd.Series) -> pd.Series:
    """A column with nothing but the likes of 1.234 could be thousands, so it gets an exponent: 1.234e0."""
    return numbers + "e0" if numbers.dropna().str.fullmatch(TWO_READINGS).all() else numbers


def _lines(columns: Sequence[pd.Series], delimiter: str) -> bytes:
    """Arrow's own writer would quote every text, and pandas' takes ten times as long."""
    cells = [_quoted(each, delimiter) if each.dtype == "str" else _spelt(each) for each in columns]
    if len(cells) == 1:
        # An empty line would not be a row.
        cells = [pc.if_else(pc.equal(cells[0], ""), pa.scalar('""', _TEXT), cells[0])]
    lines = pc.binary_join_element_wise(*cells, pa.scalar(delimiter, _TEXT))
    return _joined(lines, "\r\n") + b"\r\n"


def _spelt(values: pd.Series) -> pa.Array:
    """Whole numbers and days repeat, so each is spelt once."""
    coded = _in_one_piece(values).dictionary_encode()
    distinct = coded.dictionary.cast(pa.date32()) if values.dtype.kind == "M" else coded.dictionary
    return distinct.cast(_TEXT).take(coded.indices).fill_null("")


def _quoted(values: pd.Series, delimiter: str) -> pa.Array:
    texts = _in_one_piece(values).cast(_TEXT).fill_null("")
    content, special = _joined(texts, ""), f'{delimiter}"\r\n'
    if not any(character in content for character in special.encode()):
        return texts
    quote = pa.scalar('"', _TEXT)
    enclosed = pc.binary_join_element_wise(
        quote, pc.replace_substring(texts, '"', '""'), quote, pa.scalar("", _TEXT)
    )
    return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), enclosed, texts)


def _in_one_piece(values: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(values, from_pandas=True)).combine_chunks()


def _joined(texts: pa.Array, separator: str) -> bytes:
    together = pa.LargeListArray.from_arrays(np.array([0, len(texts)]), texts)
    return pc.binary_join(together, pa.scalar(separator, _TEXT))[0].as_buffer().to_pybytes()
