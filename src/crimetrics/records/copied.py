"""The input's own columns, to be copied into the output."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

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
    column: Column | None
    """The same as values. None if the cells hold lists."""

    @property
    def name(self) -> str:
        return str(self.cells.name)

    @property
    def filled(self) -> Bools:
        return self.cells.notna().to_numpy() if self.column is None else ~self.column.missing

    def take(self, keep: Bools) -> "Copied":
        if keep.all():
            return self
        return Copied(self.cells[keep], None if self.column is None else self.column.take(keep))


def copy_columns(table: Table, block: pd.DataFrame, dataset: Dataset, codes: MissingCodes) -> list[Copied]:
    """`block` holds all the table's rows and columns."""
    names = table.header.names
    frame = block.set_axis(list(names), axis="columns")
    read = {column.name: column for columns in dataset.columns.values() for column in columns}
    raw = {}
    for at in (at for at, name in enumerate(names) if name not in read):
        with suppress(InputError):
            raw[at] = to_column(table, block, at, "data")
    # Person 99 exists, whether or not --id names the column.
    declared = bool(codes.everywhere or codes.by_position)
    values = [at for at, column in raw.items() if declared and not is_identifier(column)]
    cleaned = {at: codes.apply(replace(column, option="id"), at) for at, column in raw.items()}
    cleaned |= zip(values, codes.apply_together(raw, {"data": values})["data"], strict=True)
    copies = [
        Copied(_blanked(frame.iloc[:, at], cleaned[at].missing & ~raw[at].missing), cleaned[at])
        if at in raw
        else Copied(frame.iloc[:, at], read.get(name))
        for at, name in enumerate(names)
    ]
    for column in dataset.many("derive"):
        made = column.cells() if column.is_labelled or not column.is_numeric else column.to_numbers()
        copies.append(Copied(pd.Series(made, frame.index, name=column.name).convert_dtypes(), column))
    return copies


def refuse_continued_rows(dataset: Dataset, copies: Sequence[Copied]) -> None:
    """Merged cells, saved as text, leave a person's further offences with no person and no release."""
    release = dataset.one("release")
    orphans = release.missing & np.any([~each.missing for each in dataset.many("offence")], axis=0)
    for column in (each.column for each in copies if orphans.any() and each.name != release.name):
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
