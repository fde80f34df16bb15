"""Splitting the text below a header into cells, and naming the row that does not fit."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import StringIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from crimetrics.arrays import Bools, Ints
from crimetrics.data import limits
from crimetrics.data.sources.grid import TAIL_ROWS, Row, is_blank, is_figure, refuse_totals
from crimetrics.data.text import NO_VALUE, listed
from crimetrics.errors import InputError
from crimetrics.parallel.threads import streamed

_OPEN_QUOTE = "has a quote that is not closed, so the rows below it run into one cell"
_Split = tuple[pa.Table, dict[int, str], str]


@dataclass(frozen=True)
class Layout:
    source: str
    delimiter: str
    header_row: int
    width: int
    body: Sequence[Row] = ()
    """The first rows of data."""
    escaped_quotes: bool = False
    """A quote within a cell has a backslash before it, as R's write.table has it."""

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        padded = self.delimiter != " "
        return csv.reader(map(self.standard, lines), delimiter=self.delimiter, skipinitialspace=padded)

    def standard(self, text: str) -> str:
        """The text with CSV's quotes, and no spaces before an opening one, which Arrow would then keep."""
        if self.escaped_quotes:
            return text.replace('\\"', '""')
        ends = re.escape(self.delimiter) + r"\n"
        # Inside a quoted cell, a quote is doubled or is followed by the cell's end.
        padding = rf' (?<![^{ends}] ) *(?="(?:"")*[^"{ends}]|"" *[{ends}])'
        return re.sub(padding, "", text) if '"' in text and self.delimiter != " " else text

    def holds_rows(self, cell: str) -> bool:
        like_rows = [self._is_row(line.split(self.delimiter)) for line in cell.split("\n")[1:]]
        # One line of an honest note may well hold a comma or two, so a narrow table needs more evidence.
        return any(like_rows) and (self.width > 3 or all(like_rows))

    @cached_property
    def _figures(self) -> list[int]:
        """The positions of the columns that hold numbers or dates."""
        whole = [row for row in self.body if len(row) == self.width]
        return [at for at in range(self.width) if sum(is_figure(row[at]) for row in whole) > len(whole) / 2]

    def _is_row(self, cells: Sequence[str]) -> bool:
        """A line of a note may have a row's commas, but it has words where a row has numbers."""
        if not len(cells) == self.width > 1:
            return False
        words = sum(not (is_figure(cells[at]) or re.fullmatch(NO_VALUE, cells[at])) for at in self._figures)
        return not words or words < len(self._figures) / 2

    def error(self, number: int, problem: str) -> InputError:
        return InputError(f"{self.source}, row {number} {problem}. Correct or delete that row.", "data")


def split_rows(pieces: Iterable[str], layout: Layout, positions: Sequence[int]) -> Iterator[pd.DataFrame]:
    """For each piece of whole lines, the rows that are not blank, with these columns as text."""
    tail: deque[tuple[int, Row]] = deque(maxlen=TAIL_ROWS)
    first_row, unfinished = layout.header_row + 1, ""
    # Arrow's own streaming reads ahead in a thread, which can hang Python's exit after a refusal.
    for text, split in streamed(lambda text: (text, _split(text, layout)), pieces):
        if len(unfinished) > limits.MAX_LINE_BYTES:
            break
        # Each piece was split as if it did not start inside quotes.
        table, others, unfinished = _split(unfinished + text, layout) if unfinished else split
        numbers = first_row + np.delete(np.arange(len(table) + len(others)), list(others))
        _refuse_swallowed_rows(numbers, table, layout)
        for place, line in others.items():
            _refuse_unless_blank(first_row + place, line, layout)
        first_row += len(table) + len(others)
        if not (filled := _filled(table)).all():
            numbers, table = numbers[filled], table.filter(filled)
        last_rows = zip(*table[-TAIL_ROWS:].to_pydict().values(), strict=True)
        tail.extend(zip(numbers[-TAIL_ROWS:].tolist(), last_rows, strict=True))
        cells = {at: table[at].to_pandas().array if at < layout.width else "" for at in positions}
        yield pd.DataFrame(cells, index=numbers, dtype="str", copy=False)
    if unfinished:
        raise layout.error(first_row, _OPEN_QUOTE)
    refuse_totals(list(tail), layout.source)


def _split(text: str, layout: Layout) -> _Split:
    """The rows of the right width, the others by their place, and a last row that ends inside quotes."""
    others: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = row.text
        return "skip"

    # This closes a quote if one is open and is too wide either way, so the last row is always set aside.
    ending = 'x"' + layout.delimiter * layout.width
    content = (layout.standard(text if text.endswith("\n") else text + "\n") + ending).encode()
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        # Arrow numbers the rows only when it works in one thread.
        arrow_csv.ReadOptions(
            column_names=list(map(str, range(layout.width))), block_size=len(content) + 1, use_threads=False
        ),
        arrow_csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(default_column_type=pa.large_string(), check_utf8=False),
    )
    return table, others, others.popitem()[1].removesuffix(ending)


def _filled(table: pa.Table) -> Bools:
    filled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        if filled.all():
            break
        filled[~filled] = np.asarray(pc.binary_length(pc.utf8_trim_whitespace(column.filter(~filled)))) > 0
    return filled


def _refuse_swallowed_rows(numbers: Ints, table: pa.Table, layout: Layout) -> None:
    """A stray quote, closed by another further down, makes one cell of the rows between them."""
    for column in table.columns:
        if any(b"\n" in chunk.buffers()[-1].to_pybytes() for chunk in column.chunks):
            for place in np.flatnonzero(pc.match_substring(column, "\n")):
                if layout.holds_rows(column[place].as_py()):
                    raise layout.error(numbers[place], _OPEN_QUOTE)


def _refuse_unless_blank(number: int, line: str, layout: Layout) -> None:
    row = next(layout.rows(StringIO(line[: csv.field_size_limit()])))
    if is_blank(row):
        return
    if any(map(layout.holds_rows, row)):
        raise layout.error(number, _OPEN_QUOTE)
    refuse_totals([(number, row)], layout.source)
    cause = (
        "A cell may hold the separator without quotes around it"
        if len(row) > layout.width
        else "The file may be truncated, or the row may be a note"
    )
    cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
    raise layout.error(
        number, f"has {cells} where the header has {layout.width}; it starts {listed(row[:3])}. {cause}"
    )
