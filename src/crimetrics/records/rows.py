"""One row for each release, with what the input's other columns said before it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.column import Column
from crimetrics.data.names import Header
from crimetrics.data.text import caseless
from crimetrics.records.reading import Roster
from crimetrics.records.releases import Releases
from crimetrics.records.scope import any_in_group, comes_with_offences, in_groups, variation
from crimetrics.records.timeline import DAYS_PER_PERSON
from crimetrics.report.wording import listed

SLIPS = 0.1
"""A column that varies less than this within releases describes people, with a few slips."""


@dataclass(frozen=True, eq=False)
class Merged:
    frame: pd.DataFrame
    """A row for each of the releases, in the file's order."""
    varying: list[str]
    """The columns that differed between the rows of a release."""
    dropped: list[str]
    """The columns that had nothing to say from before release."""

    def notes(self, index: str) -> list[str]:
        """`index` is the command's word for the index date."""
        notes = []
        if self.varying:
            notes.append(
                f"{listed(self.varying)} can differ between a person's rows. The value kept is the last "
                f"from before {index}."
            )
        if self.dropped:
            notes.append(f"Not kept, as known only after {index}: {listed(self.dropped)}.")
        return notes


def one_row_each(roster: Roster, releases: Releases) -> Merged:
    """In the order of `releases.in_file_order`. The index dates are written as dates."""
    if len(releases.people) == len(releases.of_row) and np.isnat(roster.dated).all():
        frame = pd.concat([each.cells.reset_index(drop=True) for each in roster.copies], axis="columns")
        merged = Merged(frame, [], [])
    else:
        merged = _from_before_release(roster, releases)
    if roster.has_index_column:
        merged.frame[roster.index_name] = releases.dates[releases.in_file_order]
    return merged


def _from_before_release(roster: Roster, releases: Releases) -> Merged:
    rows = _ReleaseRows(roster, releases)
    kept, varying, dropped = [], [], []
    for each in roster.copies:
        column = each.column
        varies = 0.0 if column is None else variation(column, rows.groups, rows.grouped)
        if column is not None and (varies >= SLIPS or rows.describes_offences(column)):
            if (source := rows.before_release(each.filled)) is None:
                dropped.append(each.name)
                continue
        elif column is not None and varies:
            source = rows.undisputed(column)
        else:
            source = np.where((source := rows.first(each.filled)) < 0, rows.leading, source)
        varying += [each.name] if varies else []
        kept.append(_taken(each.cells, source[releases.in_file_order]))
    return Merged(pd.concat(kept, axis="columns"), varying, dropped)


class _ReleaseRows:
    """Chooses, for each release, the row that supplies a column's value, or -1 for none."""

    def __init__(self, roster: Roster, releases: Releases) -> None:
        self.roster, self.of_row, self.count = roster, releases.of_row, len(releases.people)
        followed = releases.of_row >= 0
        # Each row of a release that is not followed is a group of its own.
        self.groups = np.where(followed, self.of_row, self.count + np.arange(len(followed))).astype(np.int32)
        self.undated, self.after = np.isnat(roster.dated), roster.dated >= releases.dates[self.of_row]
        self.grouped = in_groups(self.groups)
        order = self.grouped[followed[self.grouped]]
        self.order = order[np.argsort(self._precedence()[order], kind="stable")]
        self.leading = self._first_of(self.order)

    def first(self, usable: Bools) -> Ints:
        return self.leading if usable.all() else self._first_of(self.order[usable[self.order]])

    def describes_offences(self, column: Column) -> bool:
        marks = self.roster.has_offence, self.after
        return any(comes_with_offences(column, self.roster.people, rows) for rows in marks)

    def before_release(self, filled: Bools) -> Ints | None:
        """For a column that describes offences. None if all that it says is from after release."""
        usable = filled & ~self.after
        if (filled & self.after & ~any_in_group(usable, self.groups)).any():
            # Which people have a value must not give away who reoffended either.
            usable &= ~self.undated
            if self.count == len(self.groups) or not usable.any():
                return None
        return self.first(usable)

    def undisputed(self, column: Column) -> Ints:
        """For a column that describes people. A row from after release counts only if all rows agree."""
        filled = ~column.missing
        differs = filled & (column.codes != column.codes[self.first(filled)[self.of_row]])
        return self.first(filled & ~(self.after & any_in_group(differs, self.groups)))

    def _precedence(self) -> Ints:
        """A release's own row comes first, then earlier offences from the latest back, then later ones."""
        places = (3 * self.groups.astype(np.int64) + ~self.undated + self.after) * DAYS_PER_PERSON
        places -= np.where(self.undated, 0, self.roster.dated.view(np.int64))
        return places

    def _first_of(self, rows: Ints) -> Ints:
        found = np.full(self.count, -1)
        found[self.groups[rows[::-1]]] = rows[::-1]
        return found


def _taken(cells: pd.Series, source: Ints) -> pd.Series:
    """Empty where `source` is -1."""
    if (source < 0).any() and cells.dtype.kind in "iub":
        cells = cells.convert_dtypes()
    return pd.Series(cells.array.take(source, allow_fill=True), name=cells.name)


def with_columns(
    frame: pd.DataFrame, added: Mapping[str, object], roster: Roster
) -> tuple[pd.DataFrame, list[str]]:
    """The frame with new columns, and a note on each old column that had to make way."""
    renamed = {
        name: displaced(name, roster.table.header) for name in frame.columns if caseless(name) in added
    }
    new = pd.DataFrame(added, index=range(len(frame)), copy=False)
    joined = pd.concat([frame.rename(columns=renamed).reset_index(drop=True), new], axis="columns")
    return joined, [f"The input's column {old} is now called {name}." for old, name in renamed.items()]


def displaced(name: str, taken: Header) -> str:
    """The new name of an input's column that makes way for one of ours."""
    candidates = chain([f"{name}_original"], (f"{name}_original_{number}" for number in count(2)))
    return next(each for each in candidates if each not in taken)
