"""The `score` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import Ask, Codes, Column, Data, Model, Output, Overwrite, Reading
from crimetrics.commands.shown import Shown
from crimetrics.errors import InputError
from crimetrics.report.file_names import CALCULATOR, SCORE_SHEET

if TYPE_CHECKING:
    from crimetrics.instruments.result import Scored

FORM = {
    "explain": Shown("Explain each score"),
    "check": Shown("Column to check against"),
    "tolerance": Shown(when="check"),
}


@command(
    title="Score new cases",
    audiences=("instruments",),
    form=FORM,
    reports=False,
    attachments=(SCORE_SHEET, CALCULATOR),
)
def score(
    model: Model,
    data: Data,
    *,
    to: Output | None = None,
    codes: Codes = None,
    explain: bool = False,
    check: Column | None = None,
    tolerance: Annotated[float | None, Ask("number", minimum=0)] = None,
    overwrite: Overwrite = False,
    **reading: Unpack[Reading],
) -> "Scored":
    """Use a saved instrument on new people.

    Copies the rows and adds `risk`, `band` and, for a checklist or a card, `score`. A model with horizons
    also adds `risk_12` and so on. A row with an unknown or implausible value, or too many omitted items, is
    not scored, and gets a `reason`. The summary says whether these people differ from the study's.

    Args:
        to: The file to write: CSV, Excel, SPSS, Stata or Parquet.
        explain: Add columns that trace each person's score back to the items.
        check: A column of another system's risks, scores or bands, to compare with the instrument's. The
            rows that differ are listed.
        tolerance: The largest difference that is accepted. By default, what the column's rounding
            explains.
    """
    from crimetrics.data.sources.opening import path_of
    from crimetrics.data.writing import check_rows_target
    from crimetrics.instruments.opening import model_path, open_instrument
    from crimetrics.instruments.scorer import Scorer
    from crimetrics.instruments.study import Source, run

    if tolerance is not None and check is None:
        raise InputError("--tolerance belongs to --check. Name the column to check.", "check")
    instrument = open_instrument(model)
    target = None if to is None else Path(to)
    if target:
        check_rows_target(target, overwrite=overwrite, inputs=[path_of(data), model_path(model)], option="to")
    scorer = Scorer(instrument, explain, check, tolerance, codes, reading.get("date_order"))
    return run(scorer, Source(data, reading), target, overwrite)
