"""The one reader of offence records: from one table or two to people, their index dates and offences."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.provenance import HISTORY_RULES, Provenance
from crimetrics.data.roles import as_ids
from crimetrics.data.roles.dates import Dates, possible_dates
from crimetrics.data.sample import Sample
from crimetrics.data.sources.table import Table
from crimetrics.data.text import quoted, with_counts
from crimetrics.errors import InputError
from crimetrics.records.copied import Copied, refuse_continued_rows
from crimetrics.records.dated import Dated, Offences, Spells
from crimetrics.records.matching import match
from crimetrics.records.selection import counted_offences, select, without
from crimetrics.records.tables import CUSTODY, Request, Tables, read_tables
from crimetrics.report.wording import counted

INDEX_DATE = "index_date"
"""The column that is added where everyone has the same index date."""
_NOT_COPIED = ("offence", "convicted", "type", "disposal", "died", *CUSTODY)


@dataclass(frozen=True, eq=False)
class Roster:
    """The selected rows of the table that lists the people."""

    dataset: Dataset
    people: Ints
    index: Dates
    """The release, or the date at which the history is taken."""
    dated: Dates
    """The date of whatever else the row records: its latest offence, conviction or spell in custody."""
    has_offence: Bools
    copies: list[Copied]
    table: Table
    has_index_column: bool
    """False if one date was given for everyone."""
    date_order: str | None

    @property
    def index_name(self) -> str:
        return self.dataset.one("release").name


@dataclass(frozen=True)
class Linkage:
    """How a table of records matched a table of people."""

    sample: Sample
    """Of the records."""
    unmatched_ids: int
    unmatched_records: int
    people_without_records: int

    def numbers(self) -> dict[str, int]:
        return {name: count for name, count in vars(self).items() if name != "sample"}


@dataclass(frozen=True, eq=False)
class Records:
    roster: Roster
    offences: Offences
    spells: Spells | None
    born: Dates | None
    """By person, as is `died`."""
    died: Dates | None
    linkage: Linkage | None
    uncounted: list[str]
    """The user's reasons for which an offence does not count."""
    notes: list[str]


def typed_date(value: object, order: str | None, option: str) -> np.datetime64 | None:
    """The date that an option gives, or None if it is no date."""
    text = str(value) if isinstance(value, str | int | dt.date | np.datetime64) else ""
    readings = possible_dates(text, order)
    if len(readings) > 1:
        raise InputError(
            f"--{option} {quoted(text)} could have the day or the month first. Write it like 2019-03-31.",
            option,
        )
    return np.datetime64(readings.pop(), "D") if readings else None


def read_records(request: Request, index: np.datetime64 | None = None) -> Records:
    """`index` is everyone's index date, if no column holds it."""
    tables = read_tables(request)
    if tables.people is None:
        return _from_one_table(tables, _with_index(tables.records, index), request, index)
    return _from_two_tables(tables, _with_index(tables.people, index), request, index)


def _from_one_table(
    tables: Tables, dataset: Dataset, request: Request, index: np.datetime64 | None
) -> Records:
    if request.columns["id"] is None:
        refuse_continued_rows(dataset, tables.copies)
    selection = select(dataset, request.date_order)
    ids = selection.dataset.optional("id")
    people = np.arange(selection.dataset.n) if ids is None else as_ids(ids)
    rows = Dated.read(selection.dataset, people, request.date_order, index)
    roster = _roster(tables, dataset, rows, selection.unselected, request)
    offences = rows.offences(selection.counted)
    born, died, disputes = rows.life_dates()
    notes = [*_about_uncounted(selection.uncounted), *offences.notes, *disputes]
    return Records(roster, offences, rows.spells(), born, died, None, selection.uncounted, notes)


def _from_two_tables(
    tables: Tables, dataset: Dataset, request: Request, index: np.datetime64 | None
) -> Records:
    ids, records = dataset.one("id"), tables.records
    people = as_ids(ids)
    provenance = Provenance.of(tables.copied.header.names)
    made_here = provenance.is_followed_up or HISTORY_RULES in provenance.names
    found = match(records.one("id"), ids, people, request.wider_records, made_here)
    listed = Dated.read(dataset, people, request.date_order, index)
    rows = Dated.read(records, found.people, request.date_order)
    count, uncounted = counted_offences(records, found.people)
    offences = rows.offences(count)
    unselected = {each.reason: ~each.holds for each in dataset.filters["where"]}
    roster = _roster(tables, dataset, listed, unselected, request)

    unmatched, spells = int((found.people < 0).sum()), rows.spells() or listed.spells()
    left_out = {f"{records.one('id').name} is not in {dataset.sample.name}": unmatched}
    if not records.many("custody_start"):
        left_out["no offence date"] = int((np.isnat(rows.latest) & (found.people >= 0)).sum())
    sample = replace(
        records.sample,
        left_out=tuple((why, rows) for why, rows in left_out.items() if rows),
        notes=(*records.sample.notes, *dataset.sample.notes),
    )
    has_record = np.bincount(offences.people, minlength=people.max() + 1) > 0
    without_records = int(((np.bincount(roster.people, minlength=len(has_record)) > 0) & ~has_record).sum())
    notes = [*_about_uncounted(uncounted), *found.notes]
    if found.unmatched_ids:
        notes.append(
            f"{counted(found.unmatched_ids, 'identifier')} in {sample.name} did not match anyone in "
            f"{dataset.sample.name}."
        )
    if without_records:
        notes.append(f"{counted(without_records, 'person', 'people')} with no offence on record stayed in.")
    if reasons := with_counts(roster.dataset.sample.left_out):
        notes.append(f"Rows of {dataset.sample.name} left out: {reasons}.")
    born, died, disputes = listed.life_dates()
    linkage = Linkage(sample, found.unmatched_ids, unmatched, without_records)
    notes += [*offences.notes, *disputes]
    return Records(roster, offences, spells, born, died, linkage, uncounted, notes)


def _about_uncounted(reasons: list[str]) -> list[str]:
    return [f"An offence does not count if {reason}. Everyone stays in." for reason in reasons]


def _with_index(dataset: Dataset, date: np.datetime64 | None) -> Dataset:
    """The dataset with its index dates under "release", whichever option gave them."""
    if date is None:
        column = dataset.one("at" if dataset.many("at") else "release")
    else:
        other, texts = (dataset.many("id") or dataset.many("offence"))[0], pd.Index([str(date)], dtype="str")
        codes = np.zeros(dataset.n, dtype=np.int32)
        column = Column(INDEX_DATE, "", "at", other.source, other.rows, codes, np.array([np.nan]), texts)
    return replace(dataset, columns={**dataset.columns, "release": (column,)})


def _roster(
    tables: Tables, whole: Dataset, rows: Dated, unselected: dict[str, Bools], request: Request
) -> Roster:
    """`whole` has all the table's rows, and `rows` those of the selected people."""
    dataset = without(rows.dataset, unselected)
    index = dataset.one("release")
    in_whole, kept = (
        np.isin(each.one("release").rows, index.rows, kind="table") for each in (whole, rows.dataset)
    )
    per_record = {column.name for role in _NOT_COPIED for column in dataset.many(role)} - {index.name}
    copies = [each.take(in_whole) for each in tables.copies if each.name not in per_record]
    return Roster(
        dataset,
        rows.people[kept],
        rows.dates["release"][0][kept],
        rows.latest[kept],
        rows.has_offence[kept],
        copies,
        tables.copied,
        any(request.columns.get(option) is not None for option in ("at", "release")),
        request.date_order,
    )
