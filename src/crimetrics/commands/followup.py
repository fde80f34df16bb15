"""The `followup` command."""

import datetime as dt
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import (
    Ask,
    Column,
    Columns,
    Data,
    Id,
    Output,
    Overwrite,
)
from crimetrics.commands.record_options import EITHER, Kinds, Linking, People
from crimetrics.commands.shown import Shown
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.records.result import FollowUp

FORM = {
    "release": Shown("Release date", of=EITHER),
    "offence": Shown("Offence date"),
    "until": Shown("Records complete until"),
    "id": Shown(in_view=True),
    "censor": Shown("Keep shorter follow-up", in_view=True),
    "died": Shown("Date of death", of=EITHER),
    "type": Shown("Type of offence"),
    "types": Shown("Types to give an outcome", when="type"),
    "convicted": Shown("Conviction date"),
    "lag": Shown("Months allowed for conviction", when="convicted", needed=True),
    "lag_from": Shown(
        "Count those months from",
        when="convicted",
        choices={"offence": "The offence", "window": "The end of the window"},
    ),
    "excluded": Shown("Save those left out as"),
    "custody_start": Shown("Start of custody", of=EITHER),
    "custody_end": Shown("End of custody", of=EITHER),
    "each_release": Shown("Follow every release"),
}


@command(reports=False, title="Build follow-up from dates", audiences=("cohorts",), form=FORM)
def followup(
    data: Data,
    *,
    people: People = None,
    release: Column,
    offence: Columns,
    until: Annotated[str | dt.date, Ask("text")],
    years: Annotated[Sequence[float], Ask("numbers", minimum=0, maximum=100)],
    id: Id = None,
    to: Output | None = None,
    censor: bool = False,
    died: Column | None = None,
    type: Column | None = None,
    types: Kinds = None,
    convicted: Columns | None = None,
    lag: Annotated[int | None, Ask("whole", minimum=0, maximum=1200)] = None,
    lag_from: Literal["offence", "window"] = "offence",
    excluded: Output | None = None,
    custody_start: Columns | None = None,
    custody_end: Columns | None = None,
    each_release: bool = False,
    overwrite: Overwrite = False,
    **reading: Unpack[Linking],
) -> "FollowUp":
    """Build the outcome from release and offence dates, with the same rules for everyone.

    Gives one row for each person who could be followed for the whole window, with what the other columns
    said before release, and `event` and `days_at_risk` added. Unless shorter follow-up is kept, anyone
    released too recently is left out, whether or not they reoffended.

    Args:
        release: The date on which the time at risk began.
        offence: The date of an offence, empty if there was none. A person may have several rows or columns.
        until: The date up to which the offence records are complete, such as 2024-12-31.
        years: The length of the window, such as 2 or 0.5. Several, such as `1,2`, add a column each.
        to: The file to write: CSV, Excel, SPSS, Stata or Parquet.
        censor: Also keep the people whose follow-up is shorter, for an analysis of the time to the event.
        died: The date of death, empty for the living. `event` is then 2 for those who died first.
        type: The type of offence. Each type gets an outcome of its own.
        convicted: The date of the conviction, empty if there was none. It needs --lag.
        lag: An offence counts only if it was convicted within this many months.
        lag_from: Whether those months run from the offence, or from the end of the window.
        excluded: A file for the people who were left out, with the reason for each.
        custody_start: The date on which a spell in custody began. Its days are not days at risk.
        custody_end: The date on which that spell ended, empty if it had not.
        each_release: Follow every release of a person, and not only the first.
    """
    from crimetrics.records.output import Targets
    from crimetrics.records.plan import Plan, extraction_date, windows_in_months
    from crimetrics.records.reading import read_records
    from crimetrics.records.study import follow_up
    from crimetrics.records.tables import Request

    if (convicted is None) != (lag is None):
        raise InputError(
            "--convicted and --lag go together, so that all have the same time to be convicted. Give both.",
            "lag" if lag is None else "convicted",
        )
    last = extraction_date(until, reading.get("date_order"))
    plan = Plan(windows_in_months(years), last, each_release, censor, lag, lag_from == "window")
    columns = {"release": release, "offence": offence, "id": id, "died": died, "type": type}
    columns |= {"convicted": convicted, "custody_start": custody_start, "custody_end": custody_end}
    request = Request.of(data, people, columns, reading)
    targets = Targets.checked(request, overwrite, to=to, excluded=excluded)
    records = read_records(request)
    result = follow_up(records, plan, types, str(to) if to else None)
    return targets.write(result, records.roster, to=result.rows, excluded=result.excluded)
