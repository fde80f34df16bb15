"""The `update` command."""

from typing import TYPE_CHECKING, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.follow_up import Competing, Followed, Horizons, Start, Time
from crimetrics.commands.options import Codes, Column, Data, Event, Id, Model, Outcome, Seed, Timed, Weights
from crimetrics.commands.shown import Shown
from crimetrics.report.file_names import INSTRUMENT_FILES

if TYPE_CHECKING:
    from crimetrics.updating.study import Updated

FORM = {
    "period": Shown("Year or date", in_view=True),
    "keep": Shown(
        "Change to keep",
        choices={
            "none": "no change",
            "intercept": "a new intercept",
            "slope": "a new intercept and slope",
            "refit": "a refit",
        },
    ),
}


@command(
    title="Bring an instrument up to date",
    audiences=("instruments",),
    form=FORM,
    attachments=INSTRUMENT_FILES,
)
def update(
    model: Model,
    data: Data,
    *,
    outcome: Outcome,
    event: Event = None,
    period: Column | None = None,
    keep: Literal["none", "intercept", "slope", "refit"] | None = None,
    time: Time = None,
    horizon: Horizons = None,
    followed: Followed = None,
    start: Start = None,
    competing: Competing = None,
    weights: Weights = None,
    codes: Codes = None,
    id: Id = None,
    seed: Seed = 0,
    **reading: Unpack[Timed],
) -> "Updated":
    """Check a saved instrument on a newer cohort, and correct its risks if they are out of date.

    Compares leaving it alone, a new intercept, a new slope too, and a refit that is shrunk towards the old
    model, each on people left out of the fit. The least change that is not reliably worse than the best is
    recommended, and saved as a new model that names its parent.

    Args:
        period: A column of years or dates, to show calibration year by year.
        keep: The change to save, in place of the recommended one.
        horizon: The times by which risks are judged, in the unit of the time column. By default, the
            model's own. For a model with one risk, the time that its outcome covers.
    """
    from crimetrics.cohort.times import time_columns
    from crimetrics.instruments.opening import model_path, open_instrument
    from crimetrics.updating.inputs import prepare, read
    from crimetrics.updating.study import study

    instrument = open_instrument(model)
    times = time_columns(time, followed, start)
    columns = {"outcome": outcome, "period": period, "id": id, "weights": weights} | times
    dataset, values = read(instrument, data, columns, codes, reading)
    coding = {"event": event, "competing": competing, "followed": followed}
    inputs = prepare(instrument, dataset, values, horizon, reading.get("date_order"), **coding)
    return study(inputs, keep, seed, model_path(model))
