"""The `history` command."""

import datetime as dt
from typing import TYPE_CHECKING, Annotated, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import Ask, Column, Columns, Data, Output, Overwrite
from crimetrics.commands.record_options import EITHER, Kinds, Linking, People
from crimetrics.commands.shown import Shown

if TYPE_CHECKING:
    from crimetrics.records.history import History

FORM = {
    "data": Shown("Offence records"),
    "id": Shown("Person identifier"),
    "offence": Shown("Offence date"),
    "at": Shown("Index date", or_column=True, of=EITHER),
    "born": Shown("Date of birth", in_view=True, of=EITHER),
    "convicted": Shown("Conviction date", in_view=True),
    "type": Shown("Type of offence", in_view=True),
    "types": Shown("Types to count", when="type"),
    "disposals": Shown("Disposals to count", when="disposal"),
    "once_a_day": Shown("Count one offence a day"),
    "without_index": Shown("Leave out the index offence"),
}


@command(reports=False, title="Build predictors from offence records", audiences=("cohorts",), form=FORM)
def history(
    data: Data,
    *,
    people: People = None,
    id: Column,
    offence: Columns,
    at: Annotated[str | dt.date, Ask("text")],
    to: Output | None = None,
    born: Column | None = None,
    convicted: Columns | None = None,
    type: Column | None = None,
    types: Kinds = None,
    disposal: Column | None = None,
    disposals: Kinds = None,
    once_a_day: bool = False,
    without_index: bool = False,
    overwrite: Overwrite = False,
    **reading: Unpack[Linking],
) -> "History":
    """Turn offence records into predictors: priors, age, and the length and density of a career.

    Gives a row for each person, with 0 priors if need be, from only what is dated before their index date.
    It needs no outcome, so it also prepares new people for `score`.

    Args:
        id: The column that identifies a person.
        offence: The date of an offence. A person may have several rows or columns.
        at: The index date: a column, such as the release, or one date for everyone, such as 2025-01-01.
        to: The file to write: CSV, Excel, SPSS, Stata or Parquet.
        born: The date or year of birth, for `age` and `age_first`.
        convicted: The date of the conviction. An offence is then a prior only from that date.
        type: The type of offence. Each type gets a count of its own.
        disposal: The sentence, such as a fine or custody. Each gets a count of its own.
        once_a_day: Count several offences or convictions on one day as one.
        without_index: Leave out each person's latest day before the index date, as it is the present case.
    """
    from crimetrics.records.history import Rules, take_history
    from crimetrics.records.output import Targets
    from crimetrics.records.reading import read_records, typed_date
    from crimetrics.records.tables import Request

    date = typed_date(at, reading.get("date_order"), "at")
    columns = {"id": id, "offence": offence, "at": str(at) if date is None else None, "born": born}
    columns |= {"convicted": convicted, "type": type, "disposal": disposal}
    request = Request.of(data, people, columns, reading)
    targets = Targets.checked(request, overwrite, to=to)
    records = read_records(request, date)
    rules = Rules({"type": types, "disposal": disposals}, once_a_day, without_index)
    result = take_history(records, rules, str(to) if to else None)
    return targets.write(result, records.roster, to=result.rows)
