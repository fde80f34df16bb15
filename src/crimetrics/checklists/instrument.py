"""The weighting that is kept, as an instrument for new people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.checklists.catalog import fit_each
from crimetrics.checklists.curves import rises, risk_curves, risks_of
from crimetrics.checklists.findings import Findings
from crimetrics.checklists.inputs import Inputs
from crimetrics.checklists.risks import scored_total
from crimetrics.checklists.rotations import SUBSETS, Design, whole_sample
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.column import Column
from crimetrics.data.text import caseless
from crimetrics.evaluation.binning import binning
from crimetrics.evaluation.presentation.follow_up import performance_over_time
from crimetrics.scoring.building import profiled, validated_instrument
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.checklist import Item
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.office import Office
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.risk_curves import Incidence
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import standard_deviations
from crimetrics.stats.recalibration import recalibrate


def build_instrument(
    result: Findings, inputs: Inputs, columns: Sequence[Column], method: str, seed: int, office: Office
) -> Instrument:
    cases, rule = inputs.cases, result.weightings[method].rule
    scores, cohort = rule.score(cases.ratings), cases.cohort
    if method == "unit":
        # A band's rate, less the report's at a cut-off, must not be that of a few people.
        held_out = binning(scored_total(cases, seed)).coarsened(scores)
        curve = "a logistic curve of" if cohort.time is None else "a Cox regression on"
        validation = f"The plain sum has no fitted weights. Risks come from {curve} the total."
    else:
        held_out = _held_out_scores(inputs, method, seed)
        validation = (
            "Accuracy, the bands' rates and the steepness of the risk curve come from people who were left "
            "out when the weights were derived. The weights were then derived again on everyone."
        )
    to_risks = _logistic_curve if cohort.time is None else _cox_curves
    model, risks = to_risks(rule, scores, held_out, cohort, method != "unit")
    performance = {"AUC": result.methods[method].auc}
    if cohort.horizons:
        performance = performance_over_time(result.by_horizon[method], inputs.names, {"AUC": "auc"})
    items = tuple(map(_with_codes, inputs.checklist.items, columns))
    instrument = validated_instrument(
        replace(inputs.checklist, items=items),
        model,
        method=f"{result.catalog[method].label} of {len(items)} items",
        sample=inputs.sample,
        outcome=inputs.names,
        base_rate=cohort.rate.share,
        performance=performance,
        validation=validation,
        held_out=(risks, cohort),
        office=office,
    )
    given = np.array([item.counted(own) for item, own in zip(items, cases.ratings.T, strict=True)])
    return profiled(instrument, np.where(cases.codes.T < 0, np.nan, given), cohort.n_people)


def _logistic_curve(
    rule: Rule, scores: Floats, held_out: Floats, cohort: Cohort, is_fitted: bool
) -> tuple[Calibrated | OverTime, Floats]:
    """The model, and the risks of the held-out scores."""
    outcome = cohort.event, cohort.weights
    if not is_fitted:
        curve = recalibrate(scores, *outcome)
        return Calibrated(rule, curve.intercept, curve.slope), curve.risks(held_out)
    # Fitted to the people who gave the weights, the curve would be too steep for anyone else.
    steepness = max(recalibrate(held_out, *outcome).slope, 0.0)
    slope = steepness / float(standard_deviations(scores[:, None])[0])
    model = Calibrated(rule, recalibrate(scores, *outcome, slope=slope).intercept, slope)
    return model, recalibrate(held_out, *outcome, slope=steepness).risks(held_out)


def _cox_curves(
    rule: Rule, scores: Floats, held_out: Floats, cohort: Cohort, is_fitted: bool
) -> tuple[Calibrated | OverTime, Floats]:
    """The same, with a risk at each horizon."""
    if is_fitted:
        held_out = scores.mean() + standard_deviations(scores[:, None])[0] * held_out
    curves = risk_curves(held_out if is_fitted else scores, cohort)
    if is_fitted and not rises(curves):
        curves = risk_curves(np.zeros(len(scores)), cohort)
    return OverTime(cohort.horizons, curves, rule), risks_of(curves, held_out)[-1]


def instrument_notes(result: Findings, instrument: Instrument, method: str) -> Iterator[str]:
    if method != result.recommended:
        label = result.catalog[method].label
        yield f"The saved instrument is {label}, as --keep asks, and not the recommended one."
    model = instrument.model
    if isinstance(model, OverTime):
        is_flat = isinstance(model.curves, Incidence) and not rises(model.curves)
    else:
        is_flat = isinstance(model, Calibrated) and model.slope <= 0
    if is_flat:
        yield "The saved instrument's risk does not rise with its score, because the outcome did not."


def _held_out_scores(inputs: Inputs, method: str, seed: int) -> Floats:
    """Each subset's scores by weights from the other four, in standard deviations from the mean."""
    cases = inputs.cases
    subsets = Design(cases, inputs.subsets, (method,), seed).partition(0)
    deriving = [subsets != subset for subset in range(SUBSETS)]
    derivations = [whole_sample(cases.take(rows), seed) for rows in deriving]
    held_out = np.empty(len(subsets))
    for rows, weighting in zip(deriving, fit_each(method, derivations), strict=True):
        scores = weighting.rule.score(cases.ratings)
        held_out[~rows] = ((scores - scores.mean()) / standard_deviations(scores[:, None]))[~rows]
    return held_out


def _with_codes(item: Item, column: Column) -> Item:
    codes = {caseless(label): code for code, label in column.value_labels.items()}
    return (
        replace(item, codes=tuple(codes.get(caseless(word), word) for word in item.words)) if codes else item
    )
