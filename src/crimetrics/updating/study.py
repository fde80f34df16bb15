"""An update from start to end."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from crimetrics.cohort.summary import CohortSummary
from crimetrics.data.text import caseless, quoted
from crimetrics.errors import InputError
from crimetrics.evaluation.evaluate import Evaluation, evaluate
from crimetrics.evaluation.groups import Grouping, about_groups, assess_groups
from crimetrics.evaluation.losses import all_risks, as_score
from crimetrics.evaluation.measures import keys_of
from crimetrics.evaluation.over_time import about_follow_up
from crimetrics.evaluation.performance import Performance
from crimetrics.evaluation.reasons import is_clearly_reversed, noted
from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.splits import Splits
from crimetrics.files import check_target, expanded
from crimetrics.report.document import Document
from crimetrics.report.file_names import MODEL_FILE
from crimetrics.report.instrument_card import why_no_pages
from crimetrics.report.wording import counted, number
from crimetrics.scoring.model_card import HOLDS_ROWS
from crimetrics.scoring.normed import Normed
from crimetrics.stats.calibration import calibration_curve
from crimetrics.updating.changes import Fitter, choose
from crimetrics.updating.findings import Findings, Period
from crimetrics.updating.inputs import Inputs
from crimetrics.updating.instrument import band_moves, build_instrument, unchecked
from crimetrics.updating.models import Stated
from crimetrics.updating.presentation import describe
from crimetrics.updating.sameness import refuse_other_rate

FEW_EVENTS = 100


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Updated(Findings):
    parent_file: Path

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False, **options: Any) -> list[Path]:
        """As for any result, but never in place of the model that was updated."""
        check_target(
            expanded(folder) / MODEL_FILE, overwrite=overwrite, inputs=[self.parent_file], option="out"
        )
        return super().save(folder, overwrite=overwrite, **options)

    def describe(self) -> Document:
        return describe(self)

    def attachments(self) -> dict[str, bytes]:
        from crimetrics.report.instrument_files import instrument_files

        return instrument_files(self.instrument)


def study(inputs: Inputs, keep: str | None, seed: int, parent_file: Path) -> Updated:
    old, cohort = inputs.instrument, inputs.cohort
    fitter, whole = Fitter(Stated(old, inputs.values), cohort), Splits.whole(cohort)
    stated = Scored(whole, as_score("none", fitter.stated.risks[fitter.checked], cohort.horizons))
    before = evaluate(stated, in_detail=False)
    _refuse_reversed(before, inputs)
    if keep is None:
        refuse_other_rate(before.overall["eo"])

    scored = fitter.cross_validated(seed)
    choice = choose(scored)
    kept = keep or choice.recommended
    options = {"none": before} | {
        name: _judged(each, before) for name, each in scored.items() if name != "none"
    }
    change = None if kept == "none" else fitter.fit(kept, np.ones(len(cohort), dtype=bool))
    risks = all_risks(scored[kept].score)[:, np.argsort(scored[kept].splits.rows)]
    after = Scored(whole, as_score(kept, risks, cohort.horizons))
    model = change.applied_to(old.model) if change else old.model
    new = build_instrument(inputs, model, kept, options[kept], after.risk)
    periods, about_periods = _periods(inputs, stated, after)
    return Updated(
        cohort=CohortSummary.of(cohort, inputs.names),
        parent=old,
        instrument=new,
        options=options,
        choice=choice,
        kept=kept,
        curves=change.curves if change else (),
        calibration_curves={
            each.score.name: calibration_curve(cohort.event, each.risk, cohort.clusters, cohort.weights)
            for each in (stated, after)
        },
        moves=band_moves(old, new, inputs.values),
        period=None if inputs.period is None else inputs.period.name,
        periods=periods,
        notes=(
            *inputs.notes,
            *_cautions(inputs, kept),
            *about_follow_up(cohort, inputs.names),
            *unchecked(inputs, kept),
            *noted("The model as it stands", before.overall.reasons()),
            *about_periods,
            *filter(None, [why_no_pages(new)]),
        ),
        sample=inputs.sample,
        parent_file=parent_file,
    )


def _judged(scored: Scored, before: Evaluation) -> Evaluation:
    """A new intercept or slope leaves everyone's rank as it was, and so the discrimination."""
    found = evaluate(scored, in_detail=False)
    if scored.score.name == "refit":
        return found

    def same_ranks(own: Performance, old: Performance) -> Performance:
        ranking = {key: old[key] for key in keys_of("discrimination") if key in old.measures}
        return replace(own, measures={**own.measures, **ranking})

    horizons = {at: same_ranks(each, before.horizons[at]) for at, each in found.horizons.items()}
    return replace(found, overall=same_ranks(found.overall, before.overall), horizons=horizons)


def _refuse_reversed(before: Evaluation, inputs: Inputs) -> None:
    if is_clearly_reversed(area := before.overall["auc"]):
        names = inputs.names
        raise InputError(
            f"With {quoted(names.outcome)} = {quoted(names.event)} as the event, people with a higher risk "
            f"had fewer events (AUC {number(area.estimate, digits=2)}). The model's outcome is "
            f"{quoted(inputs.instrument.card.outcome, 100)}. Check --outcome, --event and how the inputs are "
            "coded.",
            "event",
        )


def _periods(inputs: Inputs, before: Scored, after: Scored) -> tuple[Mapping[str, Period], list[str]]:
    if (grouping := Grouping.of(inputs.period, before.splits)) is None:
        return {}, []
    old, new = (assess_groups(each, grouping, in_detail=False) for each in (before, after))
    periods = {a.name: Period(a.performance, b.performance) for a, b in zip(old, new, strict=True)}
    return periods, [*grouping.notes, *about_groups("The model", old, {})]


def _cautions(inputs: Inputs, kept: str) -> Iterator[str]:
    old, cohort, names, sample = inputs.instrument, inputs.cohort, inputs.names, inputs.sample
    if (events := int(cohort.event.sum())) < FEW_EVENTS:
        yield (
            f"With {counted(events, 'event')}, only a large error in the risks can be shown, so no change "
            f"does not mean that they are right. An update usually needs {FEW_EVENTS} or more."
        )
    own = old.card.outcome, f"{old.basis.outcome} = {old.basis.event}"
    if caseless(f"{names.outcome} = {names.event}") not in map(caseless, own):
        yield (
            f"The model's outcome is “{old.card.outcome}”. The update takes {names.outcome} = {names.event} "
            "to be the same event, over the same length of time."
        )
    if old.basis.competing and cohort.competing is None:
        yield "The model allows for a competing event. If this file has one too, name it with --competing."
    if (sample.sha256, sample.rows_used) == (old.basis.sha256, old.basis.rows):
        yield "These seem to be the rows that the model was fitted to, so they cannot show it out of date."
    if old.holds_rows:
        yield HOLDS_ROWS
    if isinstance(old.model, Normed) and old.band_names and kept in ("intercept", "slope"):
        yield "A norm table's bands belong to its totals, so their risks change and their people do not."
