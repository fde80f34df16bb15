"""The model that is kept, refitted on all rows, as an instrument for new people."""

from dataclasses import replace

from crimetrics.arrays import Floats
from crimetrics.comparison.assessment import HeldOut
from crimetrics.comparison.cases import Cases
from crimetrics.comparison.findings import Findings
from crimetrics.comparison.fitting import Study
from crimetrics.data.encoding import Encoder
from crimetrics.data.sample import Sample
from crimetrics.evaluation.presentation.follow_up import card_performance
from crimetrics.learners.catalog import CARD
from crimetrics.learners.recipe import Recipe
from crimetrics.scoring.building import profiled, validated_instrument, with_pairs_as_levels
from crimetrics.scoring.calibrated import Calibrated, innermost
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import HOLDS_ROWS, Card
from crimetrics.scoring.model_file import check_savable
from crimetrics.scoring.office import Office
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.points_card import PointsCard, answer_sheet
from crimetrics.scoring.support import Support, support_of

NO_SKILL = "In validation, this model did not rank people reliably better than chance."


def fit_to_all(study: Study, final: Recipe) -> tuple[Encoder, Calibrated | OverTime]:
    """A model too large to save fails here, where that costs the comparison only a note."""
    encoder, columns = study.cases.encoder(study.design.partitions[0] >= 0, final.model)
    encoder = with_pairs_as_levels(encoder, study.cases.values)
    rule = final.fit_to(columns, study.cases.cohort, study.seed)
    model = rule if isinstance(rule, Calibrated) else OverTime.of(study.cases.cohort.horizons, rule)
    if final.model == CARD:
        encoder, model = _only_its_questions(encoder, model)
    check_savable(Instrument(Card("", "", ""), encoder, model))
    return encoder, model


def _only_its_questions(
    encoder: Encoder, model: Calibrated | OverTime
) -> tuple[Encoder, Calibrated | OverTime]:
    """New people need no other column. The card comes directly under its one curve."""
    card = innermost(model.rule)
    assert isinstance(card, PointsCard)
    asked = card.asked or [0]
    encoder = answer_sheet([encoder.inputs[at] for at in asked])
    if isinstance(model, OverTime):
        return encoder, replace(model, total=card.take(asked))
    inner = model.rule
    assert isinstance(inner, Calibrated)
    intercept = model.intercept + model.slope * inner.intercept
    return encoder, Calibrated(card.take(asked), intercept, model.slope * inner.slope)


def _values(encoder: Encoder, cases: Cases) -> Floats:
    """A card asks only some of the predictors."""
    names = [each.name for each in cases.inputs]
    asked = [names.index(each.name) for each in encoder.inputs]
    return cases.values if len(asked) == len(names) else cases.values[asked]


def _support(encoder: Encoder, values: Floats, is_card: bool) -> Support:
    """A card gives every gap whole points, so none is averaged over."""
    support = support_of(encoder.inputs, values)
    return replace(support, gap_patterns=()) if is_card else support


def build_instrument(
    result: Findings,
    sample: Sample,
    final: Recipe,
    fitted: tuple[Encoder, Calibrated | OverTime],
    held: HeldOut,
    risks: Floats,
    cases: Cases,
    office: Office,
) -> Instrument:
    figures, names = result.models[final.model], result.cohort.names
    found, paper = figures.evaluation, result.procedure.protocol == "paper"
    optimistic = " They also served to tune it, so the figures are optimistic." if paper else ""
    used = result.procedure
    which = f", each {used.site} in turn" if used.site else f" ({used.split})" if used.by_condition else ""
    values = _values(fitted[0], cases)
    cautions = {HOLDS_ROWS: final.holds_rows, NO_SKILL: not figures.final.beats_chance}
    instrument = validated_instrument(
        *fitted,
        method=result.lineup.models[final.model].label,
        sample=sample,
        outcome=names,
        base_rate=result.cohort.observed.estimate or 0.0,
        performance=card_performance(found, names),
        validation=f"Measured on {result.tested.n:,} rows that the model was not fitted to{which}."
        f"{optimistic} It was then refitted on all rows.",
        held_out=(risks, held.cohort),
        support=_support(fitted[0], values, final.model == CARD),
        office=office,
        notes=[caution for caution, applies in cautions.items() if applies],
    )
    return profiled(instrument, values, cases.cohort.n_people)
