"""From a file to the people whom an instrument can score, with their outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.intake import take_in
from crimetrics.cohort.summary import Definition
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.days import calendar_year, day_numbers
from crimetrics.data.derived.making import derived_column
from crimetrics.data.derived.parsing import definitions
from crimetrics.data.loading import load
from crimetrics.data.names import Spec
from crimetrics.data.roles import as_dates
from crimetrics.data.roles.dates import looks_like_dates
from crimetrics.data.sample import Sample
from crimetrics.data.sources.opening import open_for
from crimetrics.data.text import quoted
from crimetrics.data.typed import unambiguous
from crimetrics.errors import Fix, InputError
from crimetrics.report.wording import counted, listed
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.recoding import CodesSpec
from crimetrics.updating.sameness import refuse_other_meaning

OPTION = "model"
"""The instrument's columns are read as this option's."""
FEWEST_PER_OUTCOME = 10
MANY_UNSCORED = 0.05


@dataclass(frozen=True, eq=False)
class Inputs:
    instrument: Instrument
    values: Floats
    """A line for each of its inputs."""
    cohort: Cohort
    names: Definition
    period: Column | None
    sample: Sample
    notes: tuple[str, ...]


def read(
    instrument: Instrument,
    data: Any,
    columns: Mapping[str, Spec | None],
    codes: CodesSpec,
    reading: Mapping[str, Any],
) -> tuple[Dataset, Floats]:
    """The columns, and the instrument's values in the same rows."""
    if not instrument.gives_risk:
        raise InputError(
            f"{instrument.card.title} gives bands but no risks, so there is nothing to update. For local "
            "risks, score the cohort and validate that score.",
            "model",
        )
    unit = instrument.card.time_unit
    if unit and reading.get("time_unit") not in (None, unit):
        raise InputError(
            f"The model's horizons are in {unit}. Give the times in {unit} too, with --derive if need be.",
            "time_unit",
        )
    reader = instrument.reader(codes, reading.get("date_order"))
    given = [name for name, _ in definitions(reading.get("derive"))]
    table = open_for(data, reader.names, reading.get("sheet"), reading.get("encoding"))
    header, names = table.header.with_derived(given), reader.settle(table.header, given)
    in_file = {name: header.names[header.find(name, "data")] for name in names}
    options = {**reading, "time_unit": unit or reading.get("time_unit")}
    dataset = load(data, {**columns, OPTION: list(in_file.values())}, table=table, **options)
    by_name = {column.name: column for column in dataset.many(OPTION)}
    for option in ("outcome", "time"):
        if (column := dataset.optional(option)) is not None and column.name in by_name:
            raise column.error(f"it is one of the model's inputs, so it cannot also be --{option}.")
    answers = reader.read({name: by_name[found] for name, found in in_file.items()}).answers
    # Who leaves follow-up is modelled on the inputs, as the instrument reads them.
    inputs = tuple(each.column for each in answers)
    values = np.array([each.values for each in answers])
    return replace(dataset, columns={**dataset.columns, OPTION: inputs}), values


def prepare(
    instrument: Instrument,
    dataset: Dataset,
    values: Floats,
    horizons: Sequence[float] | None,
    date_order: str | None,
    **outcome: Any,
) -> Inputs:
    """`outcome` holds any further options of `take_in`."""
    every_row = dataset.one("outcome").rows
    horizons = _horizons(instrument, horizons, dataset.optional("time") is not None)
    intake = take_in(dataset, horizons=horizons, **outcome, needs_horizon=True)
    refuse_other_meaning(instrument, intake.dataset, horizons)
    values = values[:, np.isin(every_row, intake.dataset.one("outcome").rows)]
    scores, with_outcome = instrument.scores(values), intake.dataset.n
    for reason, rows in _unscored(instrument, values, scores):
        intake = intake.drop(rows, reason)
    values, scores = values[:, ~np.isnan(scores)], scores[~np.isnan(scores)]
    cohort, notes = intake.cohort, []
    _refuse_too_few(cohort, intake.dataset.one("outcome"))
    if (lost := with_outcome - len(cohort)) > MANY_UNSCORED * with_outcome:
        notes.append(
            f"The model cannot score {counted(lost, 'row')} of {with_outcome:,}, and the update holds only "
            "for people like the rest. Use score on this file to see each row's reason."
        )
    # In a fixed order, so that the file's order of rows cannot change a fold.
    pattern = np.nan_to_num(values, nan=-1).T @ np.sqrt(np.arange(2, len(values) + 2))
    order = np.lexsort([pattern.round(9), *cohort.sort_keys, scores.round(9)])
    period = _in_years(intake.dataset.optional("period"), date_order)
    return Inputs(
        instrument,
        values[:, order],
        cohort.take(order),
        intake.names,
        None if period is None else period.take(order),
        intake.dataset.sample,
        tuple(notes),
    )


def _horizons(instrument: Instrument, given: Sequence[float] | None, timed: bool) -> Sequence[float] | None:
    own = instrument.horizons
    if not own:
        if len(set(given or ())) > 1:
            raise InputError(
                "This model gives one risk, so give one --horizon: the time that its outcome covers.",
                "horizon",
            )
        return given
    if not timed:
        raise InputError(
            f"This model gives risks {listed(instrument.periods, len(own))}, so it needs each person's time "
            "at risk. Name that column with --time.",
            "time",
        )
    if others := [each for each in given or () if each not in own]:
        known = ",".join(map(unambiguous, map(float, own)))
        raise InputError(
            f"This model gives no risk at --horizon {others[0]:g}. Choose from its own: {known}.",
            "horizon",
            [Fix(f"Use {known}", "horizon", known)],
        )
    return given or own


def _unscored(instrument: Instrument, values: Floats, scores: Floats) -> list[tuple[str, Bools]]:
    """Each reason with its rows, among those that the reasons before it have left."""
    causes = {}
    for each, line in zip(instrument.inputs, values, strict=True):
        causes[f"{each.name} has a value that the model does not allow"] = np.isinf(line)
        causes[f"no {each.name}, which the model needs"] = np.isnan(line) & (not each.may_be_missing)
    found, kept = [], np.ones(len(scores), dtype=bool)
    for reason, rows in (causes | {"too much is missing to give a score": np.isnan(scores)}).items():
        if (rows := rows & np.isnan(scores) & kept).any():
            found.append((reason, rows[kept]))
            kept &= ~rows
    return found


def _refuse_too_few(cohort: Cohort, outcome: Column) -> None:
    for line in cohort.at_each_horizon():
        if min(counts := line.outcome_counts) < FEWEST_PER_OUTCOME:
            when = "" if line.horizon is None else f" by --horizon {line.horizon:g}"
            raise InputError(
                f"An update needs at least {FEWEST_PER_OUTCOME} people with the event and as many without, "
                f"but {quoted(outcome.name)} has {counts[0]:,} and {counts[1]:,}{when}. Use more people.",
                "data",
            )


def _in_years(period: Column | None, date_order: str | None) -> Column | None:
    if period is None or not looks_like_dates(period):
        return period
    return derived_column(period.name, calendar_year(day_numbers(as_dates(period, date_order))), period)
