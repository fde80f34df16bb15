"""The tables of evaluations, groups aside."""

from collections.abc import Mapping

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.evaluation.bins import Bin
from crimetrics.evaluation.evaluate import THRESHOLDS, Evaluation
from crimetrics.evaluation.measures import keys_of
from crimetrics.evaluation.presentation.view import View, field_of, measured, table
from crimetrics.report.table import Cell, Field, Table

PREDICTIVE_VALUES = (
    "PPV is the share of those flagged who had the event, and NPV the share of the others who did not; both "
    "hold only at this sample's base rate."
)


def discrimination(view: View, headline: bool = False) -> Table:
    horizon = view.cohort.horizon
    return table(
        "discrimination",
        f"Telling people apart{view.held_out}",
        [view.subject, "n events", *keys_of("discrimination")],
        ({view.subject.key: found.name} | measured(found.overall) for found in view.evaluations),
        ""
        if horizon is None
        else f"The AUC is for events{view.cohort.by_horizon}; Harrell's C, for the whole follow-up.",
        headline,
    )


def at_cutoff(view: View, headline: bool = False, note: str = "") -> Table:
    return table(
        "at_cutoff",
        f"At the cut-off{view.when}",
        [
            view.subject,
            _cutoff_field(view),
            *keys_of("cutoff", without="false_positive_rate false_negative_rate"),
        ],
        (
            view.named(found) | {"cutoff": found.cutoff_name} | measured(found.overall)
            for found in view.evaluations
            if found.cutoff_name
        ),
        f"{PREDICTIVE_VALUES} {note}".strip(),
        headline,
    )


def calibration(
    view: View,
    headline: bool = False,
    note: str = "",
    extra: Mapping[Field, Mapping[str, Cell]] | None = None,
) -> Table:
    """`extra` holds further columns, with their cells by name."""
    extra = extra or {}
    return table(
        "calibration",
        f"Calibration{view.when}",
        [view.subject, *keys_of("calibration"), *extra],
        (
            view.named(found)
            | measured(found.overall)
            | {field.key: cells[found.name] for field, cells in extra.items()}
            for found in view.evaluations
            if found.overall.expected is not None
        ),
        "E/O is expected over observed events: above 1, the risks are too high. Ideally the "
        "intercept is 0 and the slope 1; a slope below 1 means that the risks are too extreme. A "
        f"lower Brier score is better. {note}".strip(),
        headline,
    )


def horizons(view: View, headline: bool = False) -> Table:
    return table(
        "horizons",
        f"At each horizon{view.held_out}",
        [
            view.subject,
            "time observed",
            *keys_of("discrimination", without="c_index"),
            *keys_of("calibration"),
        ],
        (
            view.named(found) | {"time": horizon} | measured(performance)
            for found in view.evaluations
            for horizon, performance in found.horizons.items()
            if len(found.horizons) > 1
        ),
        headline=headline,
    )


def bands(view: View) -> Table:
    return table(
        "bands",
        f"Risk bands{view.when}",
        [view.subject, "band scores n events expected observed eo"],
        (view.named(found) | _bin(band) for found in view.evaluations for band in found.bands),
        _censoring_note(view),
    )


def bands_by_horizon(view: View) -> Table:
    return table(
        "bands_by_horizon",
        f"Risk bands at each horizon{view.held_out}",
        [view.subject, "band scores time n events expected observed eo"],
        (
            view.named(found) | _bin(found.bands_at(horizon)[at]) | {"time": horizon}
            for found in view.evaluations
            for at in range(len(found.bands) if found.earlier_bands else 0)
            for horizon in found.horizons
        ),
        _censoring_note(view),
    )


def norms(view: View) -> Table:
    return table(
        "norms",
        f"Local norms{view.when}",
        [view.subject, "scores n events percentile expected observed smoothed"],
        (
            view.named(found) | _bin(each) | {"smoothed": found.smoothed.point(at) if found.smoothed else ""}
            for found in view.evaluations
            for at, each in enumerate(found.norms)
        ),
        "Scores are pooled until no row shows the outcomes of a few people. The percentile counts those who "
        f"scored lower, and half of those in the row. {_censoring_note(view)}".strip(),
    )


def cutoffs(view: View) -> Table:
    return table(
        "cutoffs",
        f"Every cut-off{view.when}",
        [view.subject, _cutoff_field(view), "flagged sensitivity specificity ppv npv"],
        (
            view.named(found) | vars(row) | {"cutoff": _cutoff(found, row.cutoff)}
            for found in view.evaluations
            for row in found.cutoffs
        ),
        f"{PREDICTIVE_VALUES} A cut-off that would show the outcomes of a few people is left out.",
    )


def net_benefit(view: View) -> Table:
    curves = {each.name: each.net_benefit for each in view.evaluations if each.net_benefit is not None}
    everyone = benefits_of_treating_all(view)
    fields = [Field("threshold", "Risk at which to act", "percent", 0)]
    fields += [Field(key, heading, "decimal") for key, heading in everyone]
    fields += [Field(f"net_benefit_{name}", name, "decimal") for name in curves]
    rows = np.column_stack([THRESHOLDS, *everyone.values(), *curves.values()])
    shown = rows[4 : useful_thresholds(view) : 5].tolist() if curves else []
    return Table(
        "net_benefit", f"Net benefit{view.when}", fields, shown, "Acting on nobody has a net benefit of 0."
    )


def benefits_of_treating_all(view: View) -> dict[tuple[str, str], Floats]:
    """By key and heading. A score that some rows lack must be compared with acting on its own people."""
    rates = {("everyone", "Act on everyone"): view.cohort.observed} | {
        (f"everyone_{found.name}", f"Act on everyone with {found.name}"): found.overall.observed
        for found in view.evaluations
        if found.net_benefit is not None and found.overall.n < view.cohort.n
    }
    shares = {names: rate.estimate or 0.0 for names, rate in rates.items()}
    return {names: share - (1 - share) * THRESHOLDS / (1 - THRESHOLDS) for names, share in shares.items()}


def useful_thresholds(view: View) -> int:
    """How many thresholds to show: a little past the last at which anything beats acting on nobody."""
    curves = [found.net_benefit for found in view.evaluations if found.net_benefit is not None]
    best = np.max([*benefits_of_treating_all(view).values(), *curves], axis=0)
    useful = np.flatnonzero(best > 0.02 * (view.cohort.observed.estimate or 0))
    return min(len(THRESHOLDS), 10 * (int(useful.max(initial=0)) // 10 + 2))


def _cutoff_field(view: View) -> Field:
    protective = any(found.protective for found in view.evaluations)
    return Field("cutoff", "Positive from") if protective else field_of("cutoff")


def _cutoff(found: Evaluation, value: float) -> Cell:
    if found.protective:
        return f"{found.words.get(value, format(-value, 'z.6g'))} or less"
    return found.words.get(value, value)


def _censoring_note(view: View) -> str:
    if not view.cohort.censored:
        return ""
    return "The event rate allows for people who left follow-up early, so it can exceed events over n."


def _bin(each: Bin) -> dict[str, Cell]:
    return vars(each) | ({"expected": "", "eo": ""} if each.eo is None else {})
