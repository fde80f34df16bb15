"""Data frames, in memory or in a Parquet file."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from crimetrics.data.names import Header
from crimetrics.data.sources.labels import LABEL_KEY
from crimetrics.data.sources.table import Table, damage_explained, numbered
from crimetrics.data.text import cell_text, value_text

FRAME = "data frame"


def open_pandas(frame: pd.DataFrame) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)

    def blocks(positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        yield numbered(frame, range(frame.shape[1])).take(list(positions), axis="columns")

    return Table(Header([_name(column) for column in frame.columns.tolist()], FRAME), blocks, len(frame))


def open_polars(frame: Any) -> Table:
    frame = frame.lazy().collect()

    def blocks(positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        yield numbered(_from_arrow(frame[:, list(positions)].to_arrow()), positions)

    return Table(Header([_name(name) for name in frame.columns], FRAME), blocks, len(frame))


def open_parquet(path: Path) -> Table:
    from pyarrow import ArrowException, parquet

    explained = partial(damage_explained, path.name, "a Parquet file", ArrowException, OSError)
    with explained(), parquet.ParquetFile(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
    names = schema.names
    # Arrow reads categories that are numbers back as plain numbers.
    declared = (schema.pandas_metadata or {}).get("columns", ())
    nominal = {
        column["field_name"]
        for column in declared
        if column["pandas_type"] == "categorical" and not column["metadata"]["ordered"]
    }
    found = ((field.metadata or {}).get(LABEL_KEY) for field in schema)
    labels = {position: cell_text(label) for position, label in enumerate(found) if label}

    def blocks(positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        chosen = [names[position] for position in positions]
        with explained(), parquet.ParquetFile(path) as file:
            frame = _from_arrow(file.read(chosen).select(chosen))
        frame = frame.astype({name: "category" for name in chosen if name in nominal})
        yield numbered(frame, positions)

    return Table(Header([_name(name) for name in names], path.name), blocks, rows, labels=labels)


def _from_arrow(table: Any) -> pd.DataFrame:
    # As floats, long identifiers beside a missing value would lose their last digits.
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True)


def _name(column: object) -> str:
    parts = column if isinstance(column, tuple) else [column]
    return " ".join(map(value_text, parts)).strip()
