"""What every format's reader provides."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from crimetrics.data.limits import check_size
from crimetrics.data.names import Header
from crimetrics.data.numerals import DecimalMark
from crimetrics.data.text import tidy
from crimetrics.errors import InputError

BLOCK_ROWS = 100_000

HeaderFit = Callable[[Header], float]
"""How much of what the user has named a candidate header holds, from 0 to 1."""


@dataclass(frozen=True)
class Table:
    """An opened table whose rows are still to be read."""

    header: Header
    blocks: Callable[[Sequence[int]], Iterator[pd.DataFrame]]
    """Reads the columns at these positions. A block's index is row numbers; its columns are positions."""
    most_rows: int
    """An upper bound on the number of rows, so that a table past the limits is refused at once."""
    labels: Mapping[int, str] = field(default_factory=dict)
    value_labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    decimal_mark: DecimalMark = "."
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    first_row: int = 1
    """The number of the first row below the header, whether or not it is empty."""
    weight: int | None = None
    """The position of the column by which an SPSS file says that it is weighted."""
    encoding: str | None = None
    """That of a text file, unless it is UTF-8."""
    notes: tuple[str, ...] = ()
    """Sentences for the summary on how the file was read, such as in which encoding."""

    @property
    def source(self) -> str:
        return self.header.source


def numbered(frame: pd.DataFrame, positions: Sequence[int]) -> pd.DataFrame:
    block = frame.copy(deep=False)
    block.index, block.columns = pd.RangeIndex(1, len(frame) + 1), pd.Index(np.array(positions, dtype=int))
    return block


@contextmanager
def damage_explained(source: str, kind: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn a library's complaint about a file into a message for its owner."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(
            f"{source} cannot be read as {kind}: it is truncated, damaged or in another format "
            f"({tidy(str(error))[:200]}). Save or copy it again.",
            "data",
        ) from error


def read_whole(table: Table, positions: Sequence[int]) -> pd.DataFrame:
    """All the table's rows as one block."""
    check_size(table.source, table.most_rows, len(positions))
    blocks = [block for block in table.blocks(positions) if len(block)]
    if not blocks:
        raise no_rows(table)
    return joined(blocks)


def joined(blocks: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return blocks[0] if len(blocks) == 1 else pd.concat(blocks)


def empty_error(source: str) -> InputError:
    return InputError(f"{source} is empty. Check that the data were saved in it.", "data")


def no_rows(table: Table) -> InputError:
    return InputError(
        f"{table.source} has a header but no rows. Check that the data were saved in it.", "data"
    )
