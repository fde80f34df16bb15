"""What every page about an instrument says of it."""

from itertools import pairwise

import numpy as np

from crimetrics.data.encoding import Encoder
from crimetrics.report.table import Field, Table
from crimetrics.report.wording import counted, in_words, listed
from crimetrics.scoring.bands import NAMES
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.hazards import SingleIndex, SplitPopulation
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Measure, Parent
from crimetrics.scoring.model_file import fingerprint
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.revised import RevisedCurves
from crimetrics.scoring.risk_curves import Incidence, Recalibrated
from crimetrics.scoring.rule import Rule
from crimetrics.stats.estimate import Estimate

MOST_PATTERNS = 10


def facts(instrument: Instrument) -> list[tuple[str, str]]:
    card, patterns = instrument.card, instrument.known_support.gap_patterns
    derived = instrument.recipe.definitions if instrument.recipe else ()
    accuracy = "; ".join(map(_measure, card.performance))
    lines = [
        ("Outcome", outcome(instrument)),
        ("Built on", card.population),
        ("Accuracy", f"{accuracy}. {card.validation}" if accuracy else card.validation),
        ("Updated from", _parent(instrument.parent) if instrument.parent else ""),
        *(("Derived", f"{each.name} = {each.wording}") for each in derived),
        *(("Note", note) for note in card.notes),
        *(("Missing values", pattern.wording(instrument.inputs)) for pattern in patterns[:MOST_PATTERNS]),
        ("Source", card.source),
        ("Fingerprint", fingerprint(instrument)),
    ]
    return [(heading, text.strip()) for heading, text in lines if text]


def outcome(instrument: Instrument) -> str:
    periods = listed(instrument.periods, len(instrument.periods))
    return f"{instrument.card.outcome}, {periods}" if periods else instrument.card.outcome


def bands_table(instrument: Instrument) -> Table | None:
    if not instrument.bands:
        return None
    starts = [f"{100 * band.start:.4g}%" for band in instrument.bands]
    spans = [f"{low} to under {high}" for low, high in pairwise(starts)]
    spans.append(f"{starts[-1]} or more")
    fields = [Field("band", "Band"), Field("risk", " ".join(["Risk", *instrument.periods[-1:]]))]
    if observed := any(band.share is not None for band in instrument.bands):
        fields += [Field("share", "Share of people", "percent"), Field("rate", "Had the outcome", "percent")]
    rows = [
        (b.name, span, b.share, b.rate)[: len(fields)]
        for b, span in zip(instrument.bands, spans, strict=True)
    ]
    note = "Bands are not decisions."
    if tuple(instrument.band_names) == NAMES:
        note = "Bands compare a risk with the study's base rate. They are not decisions."
    if any(band.rate is None and band.share is not None for band in instrument.bands):
        note += " A dash marks a band that was empty, or whose rate would disclose a few people's outcomes."
    return Table("bands", "Risk bands", fields, rows, note if observed else "")


def omission_rule(instrument: Instrument) -> str:
    form = instrument.form
    if not isinstance(form, Checklist):
        optional, most = sum(each.may_be_missing for each in form.inputs), instrument.most_gaps
        if not (optional and most):
            return "Every answer is needed. If one is not known, do not score the person."
        limit = f", and at most {most} may be" if optional > most else ""
        return (
            f"A value may be missing only where that is offered{limit}. Otherwise, do not score the person."
        )
    if not form.max_omitted:
        return "Every item must be rated. If one cannot be, do not score the person."
    alike = len({(item.levels[0], item.levels[-1]) for item in form.items}) == 1
    mean = (
        "the mean of the other items"
        if alike
        else "the same share of its range as the other items have on average"
    )
    reversal = ", after reversing those marked so" if any(item.reversed for item in form.items) else ""
    return (
        f"Up to {counted(form.max_omitted, 'item')} may be omitted; with more, do not score the person. An "
        f"omitted item does not count as absent: it is rated at {mean}{reversal}, with points in proportion."
    )


def why_no_pages(instrument: Instrument) -> str:
    """Empty if it has a score sheet and a calculator, as a checklist or a model of additive parts does."""
    form = instrument.form
    if isinstance(form, Checklist) or _is_additive(instrument.rule, form) or _is_made_of_sums(instrument):
        return ""
    return (
        "This model has no score sheet or calculator: one predictor's effect in it depends on the others, so "
        "its risk cannot be added up from points. Score people with the model file, or have compare keep "
        f"a model that adds up, such as points or {'cox' if instrument.horizons else 'logistic'}."
    )


def _is_additive(rule: Rule, form: Encoder) -> bool:
    return rule.parts(np.zeros((1, len(form.centre)))) is not None


def _is_made_of_sums(instrument: Instrument) -> bool:
    """Whether its risks at horizons follow from a few additive totals, such as one for each cause."""
    curves = instrument.model.curves if isinstance(instrument.model, OverTime) else None
    while isinstance(curves, Recalibrated | RevisedCurves):
        curves = curves.curves
    if not isinstance(curves, Incidence) or not isinstance(instrument.form, Encoder):
        return False
    rules = []
    for hazards in filter(None, (curves.event, curves.competing)):
        if isinstance(hazards, SplitPopulation):
            rules += [hazards.ever, hazards.timing.rule]
        elif isinstance(hazards, SingleIndex):
            rules.append(hazards.rule)
        else:
            return False
    return all(_is_additive(rule, instrument.form) for rule in rules)


def _parent(parent: Parent) -> str:
    return f"The model {parent.fingerprint}, with {parent.change}. First built on: {parent.origin}"


def _measure(measure: Measure) -> str:
    ci = (measure.ci[0], measure.ci[1]) if measure.ci else None
    return f"{measure.name} {in_words(Estimate(measure.estimate, ci))}"
