"""The `validate` command."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.follow_up import SECTION, Competing, Followed, Horizons, Start
from crimetrics.commands.item_options import Levels
from crimetrics.commands.options import (
    Ask,
    By,
    Columns,
    Data,
    Event,
    FilePath,
    Frame,
    Id,
    Reference,
    Seed,
    Site,
    Timed,
    Weights,
)
from crimetrics.commands.shown import Shown

if TYPE_CHECKING:
    from crimetrics.validation.outcomes import Validations
    from crimetrics.validation.study import Validation

Thresholds = Annotated[float | Sequence[str | float] | Mapping[str, Any] | None, Ask("repeated")]
FORM = {
    "cutoff": Shown("Cut-off", in_view=True),
    "reverse": Shown("Protective scores"),
    "norms": Shown("Norm table"),
    "percent": Shown("Scores in per cent"),
    "eo_interval": Shown("Interval for E/O"),
}


@command(title="Validate a risk score", audiences=("checklists", "cohorts"), form=FORM)
def validate(
    data: Data,
    *,
    outcome: Columns,
    score: Columns,
    event: Event = None,
    reverse: Columns | None = None,
    cutoff: Thresholds = None,
    by: By = None,
    reference: Reference = None,
    site: Site = None,
    time: Annotated[Sequence[str] | None, Ask("columns"), Shown("Time at risk", section=SECTION)] = None,
    horizon: Horizons = None,
    followed: Followed = None,
    start: Start = None,
    competing: Competing = None,
    norms: Annotated[FilePath | Frame | None, Ask("file")] = None,
    percent: Columns | None = None,
    bands: Thresholds = None,
    levels: Levels = None,
    eo_interval: Literal["binomial", "poisson"] = "binomial",
    id: Id = None,
    weights: Weights = None,
    seed: Seed = 0,
    **reading: Unpack[Timed],
) -> "Validation | Validations":
    """Check how well an existing risk score works on your population.

    Reports how well each score tells people apart, its errors at each cut-off, local norms and its
    usefulness for decisions. A risk between 0 and 1, or a total with a norm table, is also checked for
    calibration. A higher score must mean a higher risk, unless you name it as protective: a score that
    points the wrong way is reported, never flipped.

    Args:
        outcome: The column that says who had the event, such as reoffending. Several give one table of
            scores by outcomes.
        score: One or more scores: totals, risks, or ratings such as low, moderate and high. Risks named
            for the horizons, such as `risk_12,risk_24`, count as one score.
        reverse: Protective scores, on which lower means a higher risk. Their cut-off and bands count
            downwards.
        time: The time until the event, or until follow-up ended, if people were followed for unequal times.
            With several outcomes, a column for each, in the same order.
        cutoff: A score at or above this counts as positive. For one of several scores, write `COL=VALUE`.
        norms: A published table of risk by score, with the columns score, risk and, if you like, band.
            A score may be a range, such as `0 to 4`. The table is for the first score. With several
            horizons, head the risks `risk_12`, `risk_24` and so on.
        percent: The scores that are risks in per cent, from 0 to 100.
        bands: The scores at which each higher risk band starts, such as `5,8`, or with names
            `low,moderate=5,high=8`.
        eo_interval: The interval for expected over observed events. The Poisson form is common, and too wide.
    """
    from crimetrics.cohort.times import time_columns
    from crimetrics.data.loading import load
    from crimetrics.validation.inputs import Choices
    from crimetrics.validation.outcomes import study_each_outcome

    columns = {"outcome": outcome, "score": score, "by": by, "site": site, "id": id, "weights": weights}
    columns |= time_columns(time, followed, start) | {"percent": percent, "reverse": reverse}
    dataset = load(data, columns, **reading)
    choices = Choices(
        event=event,
        levels=levels,
        cutoff=cutoff,
        bands=bands,
        norms=norms,
        horizons=horizon,
        competing=competing,
        followed=followed,
        reference=None if reference is None else str(reference),
        poisson=eo_interval == "poisson",
        seed=seed,
    )
    return study_each_outcome(dataset, choices)
