"""The `weigh` command."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from crimetrics.checklists.catalog import METHODS
from crimetrics.commands.command import command
from crimetrics.commands.follow_up import Competing, Followed, Horizons, Start, Time
from crimetrics.commands.item_options import Levels, MaxOmitted, Reverse
from crimetrics.commands.office import Bands, Title
from crimetrics.commands.options import (
    Ask,
    By,
    Column,
    Columns,
    Data,
    Event,
    Id,
    Jobs,
    Outcome,
    Reference,
    Scheduler,
    Seed,
    Timed,
    Trust,
)
from crimetrics.commands.shown import Shown
from crimetrics.errors import InputError
from crimetrics.report.file_names import INSTRUMENT_FILES

if TYPE_CHECKING:
    from crimetrics.checklists.study import WeighResult

DEFAULT_REPEATS = 10
_WEIGHTINGS = {name: method.label for name, method in METHODS.items()}
FORM = {
    "methods": Shown("Weightings", choices=_WEIGHTINGS),
    "keep": Shown("Weighting to keep", choices=_WEIGHTINGS),
    "trust": Shown("Trusted items"),
}


@command(
    title="Weigh a checklist’s items", audiences=("checklists",), form=FORM, attachments=INSTRUMENT_FILES
)
def weigh(
    data: Data,
    *,
    outcome: Outcome,
    items: Columns,
    event: Event = None,
    reverse: Reverse = None,
    levels: Levels = None,
    max_omitted: MaxOmitted = None,
    methods: Annotated[Sequence[str] | None, Ask("choices", choices=tuple(METHODS))] = None,
    keep: Annotated[str | None, Ask("choice", choices=tuple(METHODS))] = None,
    subsets: Column | None = None,
    repeats: Annotated[int | None, Ask("whole", minimum=1, maximum=1000)] = None,
    trust: Trust = None,
    time: Time = None,
    horizon: Horizons = None,
    followed: Followed = None,
    start: Start = None,
    competing: Competing = None,
    id: Id = None,
    by: By = None,
    reference: Reference = None,
    title: Title = None,
    bands: Bands = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **reading: Unpack[Timed],
) -> "WeighResult":
    """Find out whether weighting a checklist's items beats adding them up.

    Weights are derived on some people and judged on others, as in Grann and Långström (2007). Under
    unequal follow-up, Cox regression gives the weights, and the instrument has a risk at each horizon.

    Args:
        items: The checklist's items: `a,b,c`, a range `first:last` or a pattern `H*`.
        methods: The weightings to try. By default, all. The unit sum is always the reference.
        keep: The weighting to save, in place of the recommended one.
        subsets: A column with five values that fixes the paper's five subsets.
        repeats: How many random partitions to average over. By default, 10.
        trust: Items that seem to give the outcome away, but are truly known beforehand.
    """
    from crimetrics.checklists.inputs import prepare
    from crimetrics.checklists.instrument import build_instrument, instrument_notes
    from crimetrics.checklists.study import Request, run_study
    from crimetrics.cohort.times import time_columns
    from crimetrics.data.loading import load
    from crimetrics.scoring.building import remembering_codes
    from crimetrics.scoring.office import Office

    office = Office.of(title, bands)
    if subsets is not None and (repeats or 1) > 1:
        raise InputError(
            "--subsets fixes the one partition, so it cannot be repeated. Drop --repeats.", "repeats"
        )
    columns = {"outcome": outcome, "items": items, "reverse": reverse, "subsets": subsets, "id": id, "by": by}
    dataset = load(data, columns | {"trust": trust} | time_columns(time, followed, start), **reading)
    inputs = prepare(
        dataset, event, levels, max_omitted, horizons=horizon, competing=competing, followed=followed
    )
    request = Request(
        methods, 1 if subsets is not None else repeats or DEFAULT_REPEATS, seed, keep, reference
    )
    result = run_study(inputs, request, jobs, scheduler)
    instrument = build_instrument(result, inputs, dataset.many("items"), result.kept, seed, office)
    instrument = remembering_codes(instrument, data, reading)
    notes = (*result.notes, *instrument_notes(result, instrument, result.kept))
    return replace(result, instrument=instrument, notes=notes)
