"""The index dates that get a row of their own, and the account of the input's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.roles.dates import Dates
from crimetrics.data.sample import Sample
from crimetrics.records.reading import Records, Roster
from crimetrics.records.timeline import NO_DATE, on_line


@dataclass(frozen=True, eq=False)
class Releases:
    """The index dates, by person and date. Someone with none has an entry too, so as to be counted."""

    of_row: Ints
    """The release that each row describes, or -1 for a later release that is not followed."""
    people: Ints
    dates: Dates

    @cached_property
    def in_file_order(self) -> Ints:
        if len(self.of_row) == len(self.people):
            return self.of_row
        return np.asarray(pd.unique(self.of_row[self.of_row >= 0]))


def find_releases(roster: Roster, each_release: bool) -> Releases:
    """A row with no release date describes its person's first release."""
    undated, none = np.isnat(roster.index), np.iinfo(np.int64).max
    days = np.where(undated, none, roster.index.view(np.int64))
    first = np.full(roster.people.max() + 1, none)
    np.minimum.at(first, roster.people, days)
    days = np.where(undated, first[roster.people], days)
    later = days != first[roster.people]
    if each_release and later.any():
        points = on_line(roster.people, np.where(days == none, 0, days).view("datetime64[D]"))
        _, leading, of_row = np.unique(points, return_index=True, return_inverse=True)
        people, days = roster.people[leading], days[leading]
    else:
        present = np.bincount(roster.people) > 0
        of_row = np.where(later, -1, (np.cumsum(present) - 1)[roster.people])
        people, days = np.flatnonzero(present), first[present]
    return Releases(of_row, people, np.where(days == none, NO_DATE, days.view("datetime64[D]")))


def rows_counted(records: Records, releases: Releases, reasons: Mapping[str, Bools]) -> Sample:
    """`reasons` marks the releases that are left out. Each takes all its rows with it."""
    if records.linkage:
        return records.linkage.sample
    sample, of_row = records.roster.dataset.sample, releases.of_row.copy()
    # The offences on the rows of a later release count for the person's first.
    of_row[of_row < 0] = np.searchsorted(releases.people, records.roster.people[of_row < 0])
    left_out = ((why, int(marked[of_row].sum())) for why, marked in sorted(reasons.items()) if marked.any())
    return replace(sample, left_out=(*sample.left_out, *left_out))
