"""A bounded random excerpt of a table, with the columns that no option named."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.cells import to_column
from crimetrics.data.column import Column
from crimetrics.data.sources.table import Table, joined, read_whole
from crimetrics.errors import InputError

FEWEST_ROWS = 20_000
MOST_OTHER_CELLS = 20_000_000
FEWEST_OTHER_COLUMNS, MOST_OTHER_COLUMNS = 12, 300
PERSONAL = ("outcome", "score", "time", "release", "count", "answer")
"""The options whose columns describe a person, and never a place or an officer."""
_FIRST_FEW = 50
# Not three decimals: 12.345 may be a person's number.
_FRACTION = re.compile(r"-?\d+[.,](?!0+$)(?:\d\d?|\d{4,})")


@dataclass(frozen=True, eq=False)
class Draw:
    """Rows drawn at random."""

    places: Ints
    """Among all the rows that were read."""
    others: pd.DataFrame
    """Their cells in the columns that are not in use."""
    order: Ints
    """A random order of those that count."""
    share: float
    """Each row's chance of being drawn."""

    @cached_property
    def shuffled(self) -> Ints:
        return self.places[self.order]


@dataclass(frozen=True, eq=False)
class Excerpt:
    table: Table
    draw: Draw
    in_use: Mapping[int, Column]
    """By position, and with all their rows."""
    chosen: Mapping[str, Sequence[int]]
    """The positions that each option names."""
    _columns: dict[int, Column | None] = field(default_factory=dict)

    @property
    def positions(self) -> list[int]:
        return sorted([*self.in_use, *map(int, self.draw.others.columns)])

    def name(self, position: int) -> str:
        return self.table.header.names[position]

    def named_by(self, *options: str) -> list[int]:
        return list(dict.fromkeys(at for option in options for at in self.chosen.get(option, ())))

    def column(self, position: int) -> Column | None:
        """None if its cells are not single values."""
        if position not in self._columns:
            self._columns[position] = None
            if position in self.in_use:
                self._columns[position] = self.in_use[position].take(self.draw.shuffled)
            else:
                with suppress(InputError):
                    drawn = to_column(self.table, self.draw.others, position, "id")
                    self._columns[position] = drawn.take(self.draw.order)
        return self._columns[position]

    def is_measurement(self, position: int) -> bool:
        """Whether most values have a fraction. The first few show it, and save reading the rest."""
        if column := self.in_use.get(position):
            numbers = column.numbers[:_FIRST_FEW]
            return bool((np.abs(np.modf(numbers)[0]) > 0).sum() > len(numbers) / 2)
        return sum(bool(_FRACTION.fullmatch(text)) for text in self._first_few(position)) > _FIRST_FEW / 2

    def has_fewer_texts(self, position: int, least: int) -> bool:
        """Whether an unused column holds only a few texts. Counting them saves reading them."""
        if position in self.in_use or len(set(self._first_few(position))) >= least:
            return False
        cells = self.draw.others[position]
        return cells.dtype == "str" and len(cells.array.unique()) < least

    def _first_few(self, position: int) -> list[str]:
        return [*map(str, self.draw.others[position].array[:_FIRST_FEW].tolist())]

    def among(self, rows: Bools) -> "Excerpt":
        kept = rows[self.draw.shuffled]
        return (
            self
            if kept.all()
            else replace(self, draw=replace(self.draw, order=self.draw.order[kept]), _columns={})
        )


def read_and_draw(table: Table, needed: Sequence[int]) -> tuple[pd.DataFrame, Draw]:
    """All rows of the needed columns, and some rows of the others, in one pass over the file."""
    try:
        return _read(table, needed, _others(table, needed))
    except InputError:
        # A damaged column that the analysis does not use must not stop it.
        return _read(table, needed, [])


def _read(table: Table, needed: Sequence[int], others: list[int]) -> tuple[pd.DataFrame, Draw]:
    # Of n rows with two for each person, 20√n drawn at random hold 200 such pairs, however they are sorted.
    share = min(1.0, max(FEWEST_ROWS, 20 * math.sqrt(table.most_rows)) / max(table.most_rows, 1))
    rng, drawn, parts = np.random.default_rng(0), [], []

    def blocks(positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        for block in table.blocks([*positions, *others]):
            drawn.append(rng.random(len(block)) < share)
            if others and len(block):
                parts.append(block.iloc[:, len(positions) :].take(np.flatnonzero(drawn[-1])))
            yield block.iloc[:, : len(positions)] if others else block

    whole = read_whole(replace(table, blocks=blocks), needed)
    places = np.flatnonzero(np.concatenate(drawn))
    cells = joined(parts) if others else pd.DataFrame()
    return whole, Draw(places, cells, rng.permutation(len(places)), share)


def _others(table: Table, needed: Sequence[int]) -> list[int]:
    """The other columns. Of too many, the first and the last, where identifiers stand."""
    others = sorted(set(range(len(table.header.names))) - set(needed))
    most = min(max(MOST_OTHER_CELLS // max(table.most_rows, 1), FEWEST_OTHER_COLUMNS), MOST_OTHER_COLUMNS)
    return others if len(others) <= most else others[: most - most // 4] + others[-(most // 4) :]
