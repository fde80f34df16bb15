"""Reading a table piece by piece with all its columns, to copy its rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crimetrics.data.cells import reading_notes, to_column
from crimetrics.data.column import Column
from crimetrics.data.derived.parsing import definitions
from crimetrics.data.loading import load
from crimetrics.data.missing import MissingCodes, MissingSpec
from crimetrics.data.numerals import DecimalMark
from crimetrics.data.sources.opening import open_for
from crimetrics.data.sources.table import Table, no_rows
from crimetrics.data.text import caseless


@dataclass(frozen=True, eq=False)
class Chunk:
    frame: pd.DataFrame
    """Every column as the file has it: a text file's cells stay text. The index is the row numbers."""
    columns: Mapping[str, Column]
    """The needed columns, under the names by which they were asked for."""
    labels: Mapping[str, str]
    value_labels: Mapping[str, Mapping[str, str]]
    decimal_mark: DecimalMark
    first_row: int
    """The number of the table's first row, which may be empty."""
    notes: tuple[str, ...]
    """On how the file was read."""


def read_chunks(
    data: Any,
    needed_columns: Sequence[str],
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    missing: MissingSpec = None,
    option: str = "data",
    table: Table | None = None,
    **deriving: Any,
) -> Iterator[Chunk]:
    """The rows in file order. A text file of any length takes the memory of one chunk.

    `deriving` holds `load`'s options for derived columns. Those are made from all rows at once.
    `table` is `data`, if it is open already.
    """
    made: dict[str, Column] = {}
    if names := [name for name, _ in definitions(deriving.get("derive"))]:
        dataset = load(
            data, {option: names}, sheet=sheet, encoding=encoding, missing=missing, table=table, **deriving
        )
        by_name = {caseless(column.name): column for column in dataset.many(option)}
        made = {name: by_name[caseless(name)] for name in needed_columns if caseless(name) in by_name}
        needed_columns = [name for name in needed_columns if name not in made]

    table = table or open_for(data, needed_columns, sheet, encoding)
    names = list(table.header.names)
    needed = {name: table.header.find(name, option) for name in needed_columns}
    codes = MissingCodes.parse(missing, table.header)
    labels = {names[position]: label for position, label in table.labels.items()}
    value_labels = {names[position]: labelled for position, labelled in table.value_labels.items()}
    rows = 0
    for block in table.blocks(range(len(names))):
        if len(block):
            columns = {
                name: codes.apply(to_column(table, block, at, option), at) for name, at in needed.items()
            }
            columns |= {name: column.take(rows + np.arange(len(block))) for name, column in made.items()}
            rows += len(block)
            frame = block.set_axis(names, axis="columns")
            notes = reading_notes(table, block)
            yield Chunk(frame, columns, labels, value_labels, table.decimal_mark, table.first_row, notes)
    if not rows:
        raise no_rows(table)
