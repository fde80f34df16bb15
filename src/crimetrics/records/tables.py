"""Opening the records and any table of people, and giving each the options that concern it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import pandas as pd

from crimetrics.data.conditions import WhereSpec, parse_conditions
from crimetrics.data.dataset import Dataset
from crimetrics.data.derived.parsing import definitions
from crimetrics.data.loading import load
from crimetrics.data.missing import MissingCodes
from crimetrics.data.names import Header, Spec
from crimetrics.data.sources.opening import open_table, path_of
from crimetrics.data.sources.table import Table, read_whole
from crimetrics.data.terms import mentions
from crimetrics.data.text import caseless, flag, quoted
from crimetrics.errors import InputError
from crimetrics.parallel.threads import side_by_side
from crimetrics.records.copied import Copied, copy_columns

OF_PEOPLE = ("release", "at", "born", "died")
CUSTODY = ("custody_start", "custody_end")
_FOR_PEOPLE = {"data": "people", "sheet": "people_sheet", "encoding": "people_encoding"}


@dataclass(frozen=True)
class Request:
    """Where the records and the people are, and what the user has said about them."""

    data: Any
    columns: Mapping[str, Spec | None]
    reading: Mapping[str, Any]
    """The options that every command has for reading, such as `missing`."""
    people: Any = None
    people_sheet: str | None = None
    people_encoding: str | None = None
    people_id: str | None = None
    wider_records: bool = False
    offence_where: WhereSpec = None
    date_order: str | None = None

    @classmethod
    def of(
        cls, data: Any, people: Any, columns: Mapping[str, Spec | None], options: Mapping[str, Any]
    ) -> "Request":
        """`options` holds those for reading any table, and those that are fields here."""
        own = {each.name: options[each.name] for each in fields(cls) if each.name in options}
        return cls(
            data, columns, {name: options[name] for name in options.keys() - own.keys()}, people, **own
        )


@dataclass(frozen=True, eq=False)
class Tables:
    records: Dataset
    people: Dataset | None
    """None if the records are also the list of people."""
    copies: list[Copied]
    """Every column of the table that lists the people."""
    copied: Table


def read_tables(request: Request) -> Tables:
    if request.people is None and request.people_sheet is None:
        if request.people_id is not None:
            raise InputError("--people-id needs --people. Name the file of people too.", "people")
        return _one_table(request)
    if caseless(str(request.columns["id"])) == "none":
        raise InputError("With --people, --id is needed. Name the column that links the two tables.", "id")
    return _two_tables(request)


def _one_table(request: Request) -> Tables:
    reading = {**request.reading, "date_order": request.date_order}
    deferred = {"where": reading.pop("where", None), "offence_where": request.offence_where}
    named = [spec for spec in request.columns.values() if spec is not None and caseless(str(spec)) != "none"]
    named += [each.name for spec in deferred.values() for each in parse_conditions(spec)]
    table = open_table(request.data, partial(_fit, named), reading.get("sheet"), reading.get("encoding"))
    reading["missing"] = MissingCodes.parse(reading.get("missing"), table.header)
    dataset, copies = _load_with_copies(request.data, table, request.columns, deferred, reading)
    return Tables(dataset, None, copies, table)


def _two_tables(request: Request) -> Tables:
    given = {option: spec for option, spec in request.columns.items() if spec is not None}
    of_people = {option: spec for option, spec in given.items() if option in OF_PEOPLE}
    of_people["id"] = request.people_id or given["id"]
    of_records = {option: spec for option, spec in given.items() if option not in OF_PEOPLE + CUSTODY}
    people = request.data if request.people is None else request.people
    reading = {**request.reading, "date_order": request.date_order}
    sheet, encoding = reading.get("sheet"), reading.get("encoding")
    records_table = open_table(request.data, partial(_fit, [*of_records.values()]), sheet, encoding)
    with _about_people():
        fit = partial(_fit, [*of_people.values()])
        people_table = open_table(people, fit, request.people_sheet, request.people_encoding or encoding)
    same_file = path_of(people) is not None and path_of(people) == path_of(request.data)
    if same_file and people_table.sheet == records_table.sheet:
        return _one_table(request)

    derived = _derived_from(definitions(reading.get("derive")), records_table.header, people_table.header)
    reading["derive"] = {
        name: text for name, text in definitions(reading.get("derive")) if name not in derived
    }
    records_header = records_table.header.with_derived(list(derived))
    people_header = people_table.header.with_derived(list(reading["derive"]))
    _refuse_misplaced(of_people, people_header, records_header)
    custody = {option: spec for option, spec in given.items() if option in CUSTODY}
    (of_records if _fit([*custody.values()], records_header) == 1 else of_people).update(custody)
    conditions = parse_conditions(reading.pop("where", None))
    on_records = [
        each for each in conditions if each.name in records_header and each.name not in people_header
    ]
    on_people = {"where": [each for each in conditions if each not in on_records]}
    codes, reading["missing"] = _shared_out(reading.get("missing"), records_header, people_header)

    def load_people() -> tuple[Dataset, list[Copied]]:
        with _about_people():
            return _load_with_copies(people, people_table, of_people, on_people, reading)

    def load_records() -> Dataset:
        return load(
            request.data,
            of_records,
            table=records_table,
            deferred={"where": on_records, "offence_where": request.offence_where},
            missing=codes,
            unweighted=True,
            derive=derived,
            date_order=request.date_order,
        )

    listed, records = side_by_side(load_people, load_records)
    return Tables(records, *listed, people_table)


def _fit(named: Sequence[Spec], header: Header) -> float:
    return sum(map(header.share_found, named)) / max(len(named), 1)


def _derived_from(formulas: Sequence[tuple[str, str]], records: Header, people: Header) -> dict[str, str]:
    """The derived columns that use a column which only the records have."""
    own, found = [name for name in records.names if name not in people], dict[str, str]()
    for name, text in formulas:
        if mentions(text, [*own, *found]):
            found[name] = text
    return found


def _load_with_copies(
    data: Any,
    table: Table,
    columns: Mapping[str, Spec | None],
    deferred: Mapping[str, WhereSpec],
    reading: Mapping[str, Any],
) -> tuple[Dataset, list[Copied]]:
    block = read_whole(table, range(len(table.header.names)))

    def blocks(positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        yield block[list(positions)]

    columns = {**columns, "derive": [name for name, _ in definitions(reading.get("derive"))] or None}
    dataset = load(data, columns, deferred=deferred, table=replace(table, blocks=blocks), **reading)
    return dataset, copy_columns(table, block, dataset, reading["missing"])


def _refuse_misplaced(of_people: Mapping[str, Spec], people: Header, records: Header) -> None:
    for option, spec in of_people.items():
        if people.share_found(spec) == 1 or records.share_found(spec) < 1:
            continue
        if option == "id":
            raise InputError(
                f"{people.source} has no column {quoted(str(spec))}. Name its identifier with --people-id.",
                "people_id",
            )
        raise InputError(
            f"{quoted(str(spec))}, named in {flag(option)}, is in {records.source}, so people with no record "
            f"would lack it. Name a column of {people.source}, or add it there.",
            option,
        )


def _shared_out(missing: Any, *headers: Header) -> list[MissingCodes]:
    """For each table, the codes of its own columns."""
    names = list({caseless(name): name for header in headers for name in header.names}.values())
    codes = MissingCodes.parse(missing, Header(names, " or ".join(each.source for each in headers)))
    by_name = {caseless(names[at]): own for at, own in codes.by_position.items()}
    return [
        replace(codes, by_position={at: by_name[key] for at, key in enumerate(keys) if key in by_name})
        for keys in (map(caseless, header.names) for header in headers)
    ]


@contextmanager
def _about_people() -> Iterator[None]:
    """Point a reader's message at the options for the table of people."""
    try:
        yield
    except InputError as error:
        if error.option not in _FOR_PEOPLE:
            raise
        fixes = [replace(fix, option=_FOR_PEOPLE.get(fix.option, fix.option)) for fix in error.fixes]
        message = re.sub("--(?=sheet|encoding)", "--people-", str(error))
        raise InputError(message, _FOR_PEOPLE[error.option], fixes) from error
