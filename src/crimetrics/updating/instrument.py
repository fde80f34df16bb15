"""The updated instrument: the same questions and bands, new risks, and a card that names its parent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.evaluation.evaluate import Evaluation
from crimetrics.evaluation.presentation.follow_up import card_performance
from crimetrics.report.wording import listed
from crimetrics.scoring.bands import risk_bands
from crimetrics.scoring.building import card_for, profiled, time_title
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Parent
from crimetrics.scoring.model_file import check_savable, fingerprint
from crimetrics.updating.changes import CHANGES
from crimetrics.updating.inputs import Inputs
from crimetrics.updating.models import Model

SAME_BANDS = "The bands start at the same risks as before the update, although the base rate may have moved."
BORROWED = "The last update had no outcomes for the risks"


def build_instrument(
    inputs: Inputs, model: Model, kept: str, found: Evaluation, held_out: Floats
) -> Instrument:
    """`held_out` is the risks at the cohort's last horizon, by fits to other people."""
    old, cohort, names = inputs.instrument, inputs.cohort, inputs.names
    new = replace(old, model=model)
    if old.horizons and old.horizons[-1] != cohort.horizon:
        bands = tuple(replace(band, share=None, rate=None) for band in old.bands)
    else:
        # One or two numbers cannot overfit, and the bands then hold exactly the people that they will.
        risks = held_out if kept == "refit" else new.risks(new.scores(inputs.values))
        bands = old.bands and risk_bands(risks, cohort, old.bands)
    notes = [note for note in old.card.notes if not note.startswith((BORROWED, SAME_BANDS))]
    notes += [SAME_BANDS] if bands and kept != "none" else []
    sample = inputs.sample
    competing = old.basis.competing or cohort.competing is not None
    basis = replace(old.basis, rows=sample.rows_used, sha256=sample.sha256, competing=competing)
    if names.time:
        basis = replace(basis, time=time_title(sample, names))
    card = card_for(
        old.card.title,
        sample,
        cohort,
        basis,
        cohort.rate.share,
        card_performance(found, names),
        "Measured on the rows that it was checked on."
        if kept == "none"
        else "Measured by cross-validation of the update, which was then fitted to all rows.",
        list(dict.fromkeys([*notes, *unchecked(inputs, kept)])),
    )
    origin = (
        old.parent.origin if old.parent else " ".join(filter(None, [old.card.population, old.card.source]))
    )
    new = replace(
        new,
        card=replace(
            card,
            outcome=card.outcome if basis.outcome in dict(sample.titles) else old.card.outcome,
            population=f"For its last update, {card.population}",
            time_unit=old.card.time_unit or (card.time_unit if old.horizons else None),
        ),
        bands=bands,
        basis=basis,
        # An older model's limits are inferred from its row count and its rule, which both change here.
        support=None if old.is_checklist else old.known_support,
        parent=Parent(fingerprint(old), CHANGES[kept], origin),
    )
    new = profiled(new, inputs.values, cohort.n_people)
    check_savable(new)
    return new


def unchecked(inputs: Inputs, kept: str) -> Iterator[str]:
    old = inputs.instrument
    pairs = zip(old.horizons, old.periods, strict=True)
    if periods := [period for horizon, period in pairs if horizon not in inputs.cohort.horizons]:
        ending = "" if kept == "none" else ", so they took the correction of a horizon that had"
        yield f"{BORROWED} {listed(periods, len(periods))}{ending}."


def band_moves(old: Instrument, new: Instrument, values: Floats) -> dict[str, dict[str, int]]:
    if not old.band_names:
        return {}
    names = list(dict.fromkeys(old.band_names))
    place = np.array([names.index(name) for name in old.band_names])
    before, after = (place[each.band_numbers(each.scores(values))] for each in (old, new))
    counts = np.bincount(before * len(names) + after, minlength=len(names) ** 2).reshape(len(names), -1)
    return {
        name: dict(zip(names, row, strict=True)) for name, row in zip(names, counts.tolist(), strict=True)
    }
