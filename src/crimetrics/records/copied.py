"""The input's own columns, to be copied into the output."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools
from crimetrics.data.cells import to_column
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.missing import MissingCodes
from crimetrics.data.roles.categories import is_identifier
from crimetrics.data.sources.table import Table
from crimetrics.data.text import quoted
from crimetrics.errors import Fix, InputError


@dataclass(frozen=True, eq=False)
class Copied:
    cells: pd.Series
    """As typed, but empty where --missing says so."""
    read: Callable[[], Column | None]

    @classmethod
    def of(cls, cells: pd.Series, column: Column) -> "Copied":
        return cls(cells, lambda: column)

    @cached_property
    def column(self) -> Column | None:
        """The cells as values, which most copies never need. None if the cells hold lists."""
        return self.read()

    @property
    def name(self) -> str:
        return str(self.cells.name)

    @property
    def filled(self) -> Bools:
        return self.cells.notna().to_numpy() if self.column is None else ~self.column.missing

    def take(self, keep: Bools) -> "Copied":
        if keep.all():
            return self
        return Copied(self.cells[keep], lambda: None if (whole := self.read()) is None else whole.take(keep))


def copy_columns(table: Table, block: pd.DataFrame, dataset: Dataset, codes: MissingCodes) -> list[Copied]:
    """`block` holds all the table's rows and columns."""
    names = table.header.names
    frame = block.set_axis(list(names), axis="columns")
    loaded = {column.name: column for columns in dataset.columns.values() for column in columns}

    def read(at: int) -> Column | None:
        with suppress(InputError):
            return loaded[names[at]] if names[at] in loaded else to_column(table, block, at, "data")
        return None

    copies = {at: Copied(frame.iloc[:, at], partial(read, at)) for at in range(len(names))}
    if codes.everywhere or codes.by_position:
        copies |= _without_codes({at: each for at, each in copies.items() if each.name not in loaded}, codes)
    return [*copies.values(), *(_derived(column, frame.index) for column in dataset.many("derive"))]


def _without_codes(copies: Mapping[int, Copied], codes: MissingCodes) -> dict[int, Copied]:
    """The copies, by their position in the table, with the missing-value codes taken out."""
    raw = {at: each.column for at, each in copies.items() if each.column is not None}
    # Person 99 exists, whether or not --id names the column.
    values = [at for at, column in raw.items() if not is_identifier(column)]
    cleaned = {at: codes.apply(replace(column, option="id"), at) for at, column in raw.items()}
    cleaned |= zip(values, codes.apply_together(raw, {"data": values})["data"], strict=True)
    return {
        at: Copied.of(_blanked(copies[at].cells, column.missing & ~raw[at].missing), column)
        for at, column in cleaned.items()
    }


def _derived(column: Column, index: pd.Index) -> Copied:
    cells = column.cells() if column.is_labelled or not column.is_numeric else column.to_numbers()
    return Copied.of(pd.Series(cells, index, name=column.name).convert_dtypes(), column)


def refuse_continued_rows(dataset: Dataset, copies: Sequence[Copied]) -> None:
    """Merged cells, saved as text, leave a person's further offences with no person and no release."""
    release = dataset.one("release")
    orphans = release.missing & np.any([~each.missing for each in dataset.many("offence")], axis=0)
    if not orphans.any():
        return
    for column in (each.column for each in copies if each.name != release.name):
        if column is not None and (column.missing == release.missing).all() and is_identifier(column):
            raise release.error(
                f"this row has an offence, but no release date and no {quoted(column.name)}, as if it "
                "continued the row above. Use the workbook with its merged cells, or fill both columns down, "
                "and give --id. If every row is a different person, add --id none.",
                orphans,
                [Fix("Every row is a different person", "id", "none")],
                "id",
            )


def _blanked(cells: pd.Series, rows: Bools) -> pd.Series:
    if not rows.any():
        return cells
    return (cells.convert_dtypes() if cells.dtype.kind in "iub" else cells).mask(rows)
