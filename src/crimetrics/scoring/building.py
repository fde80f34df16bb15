"""How a study turns its chosen rule into an instrument."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.summary import Definition
from crimetrics.data.derived.parsing import definitions
from crimetrics.data.encoding import Encoder, Input, Values
from crimetrics.data.missing import MissingCodes
from crimetrics.data.provenance import Provenance
from crimetrics.data.sample import Sample
from crimetrics.data.sources.opening import open_for
from crimetrics.data.text import number_text, with_counts
from crimetrics.scoring.answers import positions_in
from crimetrics.scoring.bands import risk_bands, usual_bands
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.history_rules import relevant_rules
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Basis, Card, Measure
from crimetrics.scoring.office import Office, ordered, outcome_in_words
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.profile import Profile
from crimetrics.scoring.support import Support
from crimetrics.stats.estimate import Estimate

MOST_ROWS_BANDED = 5_000
"""A large model is slow to score, and this many rows show any shift in its bands that matters."""
COMPETING = "Risks allow for a competing event, such as death, that may end the time at risk first."


def validated_instrument(
    form: Checklist | Encoder,
    model: Calibrated | OverTime,
    *,
    method: str,
    sample: Sample,
    outcome: Definition,
    base_rate: float,
    performance: Mapping[str, Estimate],
    validation: str,
    held_out: tuple[Floats, Cohort],
    support: Support | None = None,
    notes: Sequence[str] = (),
    office: Office | None = None,
) -> Instrument:
    """The bands rest on `held_out`: risks at the last horizon."""
    cohort = held_out[1]
    basis = Basis(
        sample.rows_used,
        sample.sha256,
        outcome.outcome,
        outcome.event,
        time_title(sample, outcome),
        competing=cohort.competing is not None,
    )
    card = card_for(method, sample, cohort, basis, base_rate, performance, validation, notes)
    bands = usual_bands(cohort.rate.share)
    instrument = Instrument(card, form, model, bands, support=support, basis=basis)
    recipe = sample.recipe and sample.recipe.making([each.name for each in instrument.inputs])
    office = office or Office()
    instrument = replace(instrument, recipe=recipe, bands=risk_bands(*held_out, office.bands(instrument)))
    if sample.provenance:
        instrument = _with_provenance(instrument, sample.provenance)
    return ordered(office.titled(instrument), sample.columns)


def time_title(sample: Sample, names: Definition) -> str:
    """What to call the time at risk, which may be one column or be made of several."""
    return sample.title(names.time) if names.time and names.time in sample.columns else "time"


def _with_provenance(instrument: Instrument, known: Provenance) -> Instrument:
    """With how `history` counted its priors, and how long `followup` let its outcome run."""
    rules = (
        relevant_rules(known.history_rules[0], instrument.columns) if len(known.history_rules) == 1 else ""
    )
    months = None if instrument.horizons else known.months_covered(instrument.basis.outcome)
    notes = list(instrument.card.notes)
    if rules:
        notes.append(f"The record before the index date counts: {rules}.")
    if months:
        notes.append(f"The outcome covers the {months} months from release.")
    return replace(
        instrument,
        card=replace(instrument.card, notes=tuple(notes)),
        basis=replace(instrument.basis, months=months, history_rules=rules),
    )


def card_for(
    title: str,
    sample: Sample,
    cohort: Cohort,
    basis: Basis,
    base_rate: float,
    performance: Mapping[str, Estimate],
    validation: str,
    notes: Sequence[str],
) -> Card:
    by_horizon = "" if cohort.horizon is None else f" by {sample.duration(cohort.horizon, basis.time)}"
    if cohort.competing is not None:
        notes = list(dict.fromkeys([COMPETING, *notes]))
    left_out = with_counts(sample.left_out)
    population = (
        f"{sample.rows_used:,} rows ({sample.name}), of which {base_rate:.1%} had the outcome{by_horizon}."
    )
    measures = tuple(
        Measure(name, value.estimate, value.ci or ())
        for name, value in performance.items()
        if value.estimate is not None
    )
    return Card(
        title,
        f"{population} Left out: {left_out}." if left_out else population,
        outcome_in_words(basis, sample.title(basis.outcome)),
        measures,
        validation,
        tuple(notes),
        f"Made by crimetrics {version('crimetrics')} from data with SHA-256 {sample.sha256}.",
        sample.time_unit if cohort.horizons else None,
    )


def profiled(instrument: Instrument, values: Floats, people: int) -> Instrument:
    """With a summary of these rows, against which `score` can tell whether new people differ."""
    rows = values.shape[1]
    sample = np.random.default_rng(0).choice(rows, min(rows, MOST_ROWS_BANDED), replace=False)
    bands = instrument.band_numbers(instrument.scores(values[:, sample]))
    counts = np.bincount(bands[bands >= 0], minlength=len(instrument.band_starts))
    return replace(
        instrument, profile=Profile.of(instrument.inputs, values, people, counts, instrument.band_starts)
    )


def with_pairs_as_levels(encoder: Encoder, values: Values) -> Encoder:
    """A number that was only ever 0 or 1, or 1 or 2, is a choice of two: no other value may be scored."""

    def as_levels(each: Input, line: Floats) -> Input:
        pair = each.low, each.high
        if each.kind != "number" or pair not in ((0, 1), (1, 2)):
            return each
        if not (np.isin(line, pair) | np.isnan(line)).all():
            return each
        words = tuple(map(number_text, pair))
        return replace(each, kind="ordered", levels=words, numbers=pair, codes=words)

    return replace(encoder, inputs=tuple(map(as_levels, encoder.inputs, values)))


def remembering_codes(instrument: Instrument, data: Any, reading: Mapping[str, Any]) -> Instrument:
    """With the study's --missing codes, so that a 99 is never scored as an age later."""
    if (missing := reading.get("missing")) is None:
        return instrument
    names = [each.name for each in instrument.inputs]
    made = [name for name, _ in definitions(reading.get("derive"))]
    in_file = [name for name in names if name not in made] or names
    header = open_for(data, in_file, reading.get("sheet"), reading.get("encoding")).header.with_derived(made)
    declared = MissingCodes.parse(missing, header).sparing_derived(header)
    positions = positions_in(header, instrument.inputs)
    kept = tuple(map(declared.codes_for, positions))
    return replace(instrument, missing_codes=kept if any(kept) else ())
