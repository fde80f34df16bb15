"""The comparison from start to end."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from crimetrics.cohort.summary import CohortSummary
from crimetrics.comparison.assessment import HeldOut, assess
from crimetrics.comparison.card import CardFindings
from crimetrics.comparison.coefficients import reference_coefficients
from crimetrics.comparison.description import describe_predictors
from crimetrics.comparison.findings import Findings, Procedure
from crimetrics.comparison.finishing import finish, recipe_to_keep
from crimetrics.comparison.fitting import Study
from crimetrics.comparison.grids import STACK, settings_to_try
from crimetrics.comparison.inputs import Inputs
from crimetrics.comparison.instrument import build_instrument
from crimetrics.comparison.predictions import prediction_rows
from crimetrics.comparison.presentation import describe
from crimetrics.comparison.selection import Selection, select
from crimetrics.comparison.spread import spread
from crimetrics.comparison.trials import Choices, Trials
from crimetrics.data.encoding import Encoder
from crimetrics.data.sample import Sample
from crimetrics.evaluation.differences import difference
from crimetrics.evaluation.groups import Grouping
from crimetrics.evaluation.losses import as_score
from crimetrics.evaluation.over_time import about_follow_up
from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.sites import Siting
from crimetrics.evaluation.splits import Splits
from crimetrics.learners.catalog import CARD
from crimetrics.learners.settings import Grid
from crimetrics.learners.survival.learner import fewest_competing
from crimetrics.parallel import Workers
from crimetrics.report.document import Document
from crimetrics.report.instrument_card import why_no_pages
from crimetrics.report.wording import counted, listed
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Card
from crimetrics.scoring.office import Office
from crimetrics.scoring.over_time import OverTime
from crimetrics.stats.estimate import Estimate


@dataclass(frozen=True)
class Request:
    models: Sequence[str]
    grids: Mapping[str, Grid]
    keep: str | None
    save_rows: bool
    reference: object = None
    office: Office = field(default_factory=Office)


class CompareResult(Findings):
    def describe(self) -> Document:
        return describe(self)

    def attachments(self) -> dict[str, bytes]:
        from crimetrics.report.instrument_files import instrument_files

        return instrument_files(self.instrument) if self.instrument else {}


def run_study(
    inputs: Inputs, request: Request, workers: Workers, notes: list[str]
) -> tuple[CompareResult, Callable[[], pd.DataFrame]]:
    """The result, and a way to get the test rows' risks, which a result may not hold."""
    study, dataset = inputs.study, inputs.dataset
    design, held = study.design, HeldOut.of(study)
    by, site = dataset.optional("by"), dataset.optional("site")
    siting = Siting.of(None if site is None else site.take(held.origin), held.splits)
    grouping = Grouping.of(None if by is None else by.take(held.origin), held.splits, request.reference)
    predictors, width = describe_predictors(study, notes)
    sizes = [int(design.train(split).sum()) for split in design.splits]
    n_train = round(sum(sizes) / len(sizes)) if design.by_site else sizes[0]
    settings = {
        name: settings_to_try(name, request.grids.get(name), n_train, width, study.cases.lineup)
        for name in request.models
        if name != STACK
    }
    trials = Trials(study, settings, STACK in request.models, request.save_rows)
    overall = trials.run(workers)

    scored = {name: held.scored(trials, name) for name in request.models if name not in trials.failed}
    risks = {name: each.risk for name, each in scored.items()}
    selection = select_among(study, overall, scored)
    keep = request.keep or selection.recommended
    final = recipe_to_keep(keep, overall, trials, held, notes)
    finished = finish(trials, overall, selection.recommended, final, workers, notes)
    shown = [name for name in dict.fromkeys([selection.recommended, selection.best, keep]) if name in risks]

    has_reference = study.cases.lineup.reference in scored
    coefficients = reference_coefficients(study, dataset.sample, width, notes) if has_reference else ()
    splitter = inputs.splitter
    by_condition = bool(splitter and splitter.conditions)
    result = CompareResult(
        cohort=CohortSummary.of(study.cases.cohort, inputs.names),
        tested=CohortSummary.of(held.splits.cohort, inputs.names),
        n_train=n_train,
        procedure=Procedure(
            design.protocol,
            design.folds,
            len(design.splits),
            None if splitter is None else splitter.text if by_condition else dataset.one("split").name,
            width,
            by_condition,
            None if siting is None else siting.column,
        ),
        predictors=predictors,
        best=selection.best,
        recommended=selection.recommended,
        models=assess(trials, overall, held, scored, selection, grouping, shown, siting),
        constant=held.criteria(held.base_rate, Estimate(0.5)),
        constant_brier=held.losses.observed.brier(held.base_rates),
        failed=trials.failed,
        shown=shown,
        importance=finished.importance,
        shapes=finished.shapes,
        spread=spread({name: risks[name] for name in selection.equally_good}, held.base_rate),
        coefficients=coefficients,
        card=finished.card and _card(finished.card, dataset.sample, held, scored, selection),
        sample=dataset.sample,
        notes=(*notes, *_follow_up_notes(inputs, width), *_model_notes(trials, overall, n_train)),
    )
    result = replace(result, notes=(*result.notes, *_gaps(result)))
    if final and finished.fitted:
        instrument = build_instrument(
            result,
            dataset.sample,
            final,
            finished.fitted,
            held,
            risks[keep],
            study.cases,
            request.office,
        )
        on_pages = filter(None, [why_no_pages(instrument)])
        result = replace(result, kept=keep, instrument=instrument, notes=(*result.notes, *on_pages))
    return result, partial(prediction_rows, dataset, held.origin[held.splits.rows], scored)


def _card(
    fitted: tuple[Encoder, Calibrated | OverTime],
    sample: Sample,
    held: HeldOut,
    scored: Mapping[str, Scored],
    selection: Selection,
) -> CardFindings:
    rival = min(
        (name for name in selection.briers if name != CARD), key=selection.briers.__getitem__, default=None
    )
    gap = None
    if rival:
        extra = held.losses.of(scored[CARD]) - held.losses.of(scored[rival])
        gap = difference(scored[CARD], scored[rival], brier_gap=held.losses.mean(extra))
    return CardFindings.of(Instrument(Card("", "", ""), *fitted, order=sample.columns), rival, gap)


def select_among(study: Study, overall: Choices, scored: Mapping[str, Scored]) -> Selection:
    if study.design.rotating:
        # Every row is a training row here, and these risks are free of the luck of tuning.
        return select(scored, paper=False)
    splits = Splits.whole(study.cases.cohort.take(overall.rows))
    risks = {name: overall.models[name].risks for name in scored}
    tuned_on = {
        name: Scored(splits, as_score(name, risk, splits.cohort.horizons)) for name, risk in risks.items()
    }
    return select(tuned_on, paper=study.design.protocol == "paper")


def _gaps(result: Findings) -> Iterator[str]:
    """The reason for each figure that is None."""
    if unsure := [
        result.named(name)
        for name, model in result.models.items()
        if not (model.final.auc.ci or name in result.shown)
    ]:
        yield (
            f"No AUC interval for {listed(unsure)}: the test rows have under two people of one outcome, or "
            "the model ranks them perfectly or all alike."
        )
    yield from dict.fromkeys(
        re.sub(f"^{name}(?=: | in )", result.lineup.models[name].label, note)
        for name in result.shown
        for note in result.models[name].evaluation.notes
    )
    if len(result.models) > 1 and not result.spread:
        yield "No other model was about as good as the best, so risks are not compared across models."


def _follow_up_notes(inputs: Inputs, width: int) -> Iterator[str]:
    study, cohort = inputs.study, inputs.study.cases.cohort
    yield from about_follow_up(cohort, inputs.names)
    if cohort.competing is None or cohort.time is None:
        return
    training = study.design.train(study.design.splits[0])
    count = int((cohort.competing & training & (cohort.time <= cohort.horizons[-1])).sum())
    if count < fewest_competing(width):
        yield (
            f"The training rows hold {counted(count, 'competing event')} by the last horizon. A fit with "
            f"under {fewest_competing(width)} cannot relate them to the predictors, and gives everyone the "
            "same competing hazard."
        )


def _model_notes(trials: Trials, overall: Choices, rows: int) -> Iterator[str]:
    lineup, tuned = trials.study.cases.lineup, overall.models
    for name, reason in trials.failed.items():
        yield f"{lineup.models[name].label} failed and is left out ({reason})."
    for name in trials.settings:
        if caveat := lineup.learner(name).build(trials.setting(name, tuned[name]), 0).caveat(rows):
            yield caveat
    personal = [lineup.named(name) for name in trials.settings if trials.holds_rows(name, tuned[name])]
    if personal and overall.weights and not trials.save_rows:
        yield (
            f"The stack leaves out {listed(personal)}: a model made of people's rows cannot be saved "
            "without disclosing them."
        )
