"""The `simulate` command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from crimetrics.commands.command import command
from crimetrics.commands.options import Ask, Output, Overwrite, Seed
from crimetrics.commands.shown import Shown
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.simulation.result import Simulated

KINDS = {
    "general": "A cohort: general reoffending",
    "violent": "A cohort: violent reoffending",
    "sexual": "A cohort: sexual reoffending",
    "censored": "A cohort followed for unequal times",
    "competing": "A cohort followed for unequal times, with deaths",
    "records": "Offence records and people",
    "checklist": "A checklist",
    "list": "A list experiment",
}
FORM = {
    "kind": Shown(choices=KINDS),
    "people": Shown("Save the people as", needed=True, when={"kind": ("records",)}),
}


@command(reports=False, title="Make practice data", form=FORM)
def simulate(
    kind: Literal["general", "violent", "sexual", "censored", "competing", "records", "checklist", "list"],
    *,
    to: Output | None = None,
    people: Output | None = None,
    rows: Annotated[int | None, Ask("whole", minimum=1, maximum=10_000_000)] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> "Simulated":
    """Make simulated data with a known truth, to practise on or to test with.

    The cohorts suit `compare`, the records `history` and `followup`, the checklist `weigh` and `validate`,
    and the list experiment `itemcount`. No row describes a real person.

    Args:
        kind: A cohort followed for general, violent or sexual reoffending; one followed for unequal
            times (censored), also with deaths (competing); offence records; a checklist; or a list
            experiment.
        to: The file to write: CSV, Excel, SPSS, Stata or Parquet.
        people: For records, the second file, with a row for each person. By default, `people-` and the
            name of the first.
        rows: How many people. By default, a usual number for the kind.
    """
    from crimetrics.data.writing import check_rows_target, write_rows
    from crimetrics.simulation.result import simulated

    if people and kind != "records":
        raise InputError("Only the kind records has a file of people. Leave out --people.", "people")
    if kind == "records" and to and not people:
        people = Path(to).with_name(f"people-{Path(to).name}")
    files = {option: str(path) for option, path in {"to": to, "people": people}.items() if path}
    if len({Path(path).resolve() for path in files.values()}) < len(files):
        raise InputError("--to and --people name the same file. Choose another name.", "people")
    for option, path in files.items():
        check_rows_target(path, overwrite=overwrite, option=option)
    result = simulated(kind, rows, seed, files.get("to"), files.get("people"))
    notes = list(result.notes)
    for option, path in files.items():
        frame = result.rows if option == "to" or result.people is None else result.people
        notes += write_rows(frame, path, overwrite=overwrite, option=option)
    return replace(result, notes=tuple(notes))
