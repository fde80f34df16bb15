"""The `regress` command."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.follow_up import Competing, Followed, Start, Time
from crimetrics.commands.options import (
    Ask,
    Data,
    Event,
    Id,
    Outcome,
    Seed,
    Timed,
    Trust,
    Weights,
)
from crimetrics.commands.shown import Shown
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.regression.study import Regressed

FORM = {
    "block": Shown("Blocks of predictors"),
    "impute": Shown("Imputations of missing predictors", in_view=True),
    "reference": Shown("Reference categories"),
    "seed": Shown(when="impute"),
}


@command(title="Test what each block of predictors adds", audiences=("checklists",), form=FORM)
def regress(
    data: Data,
    *,
    outcome: Outcome,
    block: Annotated[Sequence[str | Sequence[str]], Ask("blocks")],
    event: Event = None,
    time: Time = None,
    followed: Followed = None,
    start: Start = None,
    competing: Competing = None,
    id: Id = None,
    weights: Weights = None,
    impute: Annotated[int | None, Ask("whole", minimum=2, maximum=1_000)] = None,
    reference: Annotated[Sequence[str] | Mapping[str, Any] | None, Ask("repeated")] = None,
    trust: Trust = None,
    seed: Seed = 0,
    **reading: Unpack[Timed],
) -> "Regressed":
    """Fit a logistic or Cox regression in blocks, and test what each block adds.

    Reports odds ratios, or with a time hazard ratios, and each block's χ² and change in R² and AUC. All
    blocks use the same rows. Errors are robust with repeated people or weights, and the estimates are
    Firth's where the usual ones would be infinite.

    Args:
        block: Predictors that enter together: `a,b,c`, a range `first:last`, a pattern `H*`, or a formula
            such as `sex*age + log1p(priors)`. Give one for each block, in order.
        impute: How many times to impute missing predictors, such as 20. By default, their rows are left out.
        reference: The category that a predictor's others are compared with: `VALUE` or `COL=VALUE`. By
            default, the first.
    """
    from crimetrics.cohort.intake import take_in
    from crimetrics.cohort.times import time_columns
    from crimetrics.data.loading import load
    from crimetrics.regression.inputs import OPTION, prepare
    from crimetrics.regression.study import study

    if not (blocks := [block] if isinstance(block, str) else block):
        raise InputError("--block is needed. Name at least one predictor.", OPTION)
    columns = {"outcome": outcome, "id": id, "weights": weights, "trust": trust}
    columns |= time_columns(time, followed, start)
    dataset = load(data, columns, predictors=(OPTION, blocks), **reading)
    intake = take_in(dataset, event, competing=competing, followed=followed)
    return study(prepare(intake, blocks, impute is not None, reference), impute, seed)
