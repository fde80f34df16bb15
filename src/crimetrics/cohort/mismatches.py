"""Refusing columns of `followup` and `score` that would give a wrong number together."""

from collections.abc import Iterable, Sequence

from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.provenance import EVENT, Provenance
from crimetrics.data.sample import duration
from crimetrics.data.text import caseless, flag
from crimetrics.data.time_units import may_be_same_time
from crimetrics.errors import Fix


def refuse_wrong_time(dataset: Dataset) -> None:
    known, outcome, time = _known(dataset), dataset.one("outcome"), dataset.optional("time")
    name = caseless(outcome.name)
    own = known.times.get(name)
    if time is None:
        if own and known.unfinished:
            fixed = list(known.windows)[-1]
            way_out = f"use --outcome {fixed}" if name == EVENT else "run followup without --censor"
            raise outcome.error(
                f"{known.unfinished:,} of these rows were followed for less than the full window, so as a "
                f"yes or no it would understate the rate. Add --time {own} and a --horizon, or {way_out}.",
                fixes=[Fix(f"Use {fixed}", "outcome", fixed)] if name == EVENT else [],
            )
    elif caseless(time.name) in known.times.values():
        if name in known.windows:
            raise outcome.error(
                "it is a plain yes or no, which does not tell a death from the end of follow-up and lacks "
                f"the latest releases. With --time, use --outcome {EVENT}; or leave out --time.",
                fixes=[Fix(f"Use {EVENT}", "outcome", EVENT)],
            )
        if own and own != caseless(time.name):
            raise time.error(
                f"it ends at another event than {outcome.name}. Use --time {own}.",
                fixes=[Fix(f"Use {own}", "time", own)],
            )


def refuse_outcomes(dataset: Dataset, predictors: Iterable[Column]) -> None:
    known = _known(dataset)
    outcomes = {*known.times, *known.times.values(), *known.windows}
    for column in predictors:
        if caseless(column.name) in outcomes and column.option != "score":
            raise column.error(
                "it tells what happened after release, which is not known beforehand. Take it out of "
                f"{flag(column.option)}."
            )


def refuse_other_horizon(dataset: Dataset, horizons: Sequence[float]) -> None:
    """A risk by two years would seem too high against the events of one."""
    known, unit = _known(dataset), dataset.sample.time_unit
    if dataset.optional("time") is None:
        months = known.months_covered(dataset.one("outcome").name)
        horizons, unit = [months] if months else [], "months"
    for column in dataset.many("score") if horizons else ():
        if (own := known.horizon_of(column.name)) is None or own == horizons[-1]:
            continue
        # With several horizons, a column that is named for one of them is judged at that one.
        if may_be_same_time(own, None, horizons[-1], unit) or (
            own in horizons and caseless(column.name) != "risk"
        ):
            continue
        raise column.error(
            f"it holds risks for the horizon {own:g}, but the events are those by "
            f"{duration(horizons[-1], unit)}. Choose the risk and the outcome or --horizon that cover the "
            "same time, in the same unit."
        )


def _known(dataset: Dataset) -> Provenance:
    return dataset.sample.provenance or Provenance()
