"""The answer of a comparison: what was chosen, on which rows, by which measure, and any dissent."""

from crimetrics.comparison.findings import Findings
from crimetrics.evaluation.presentation.sentences import brier_name, on_groups
from crimetrics.evaluation.presentation.sites import on_sites
from crimetrics.learners.catalog import CARD
from crimetrics.report.wording import in_words, listed, number
from crimetrics.stats.contrasts import negated
from crimetrics.stats.estimate import Estimate

MEASURES = "AUC", "Brier score"


def answer(result: Findings) -> list[str]:
    name = result.recommended
    by_group = on_groups(result.models[name].evaluation, result.cohort.names.by, result.named(name))
    by_site = on_sites(result.models[name].evaluation, result.cohort.names.site, result.named(name))
    sentences = (
        _recommendation(result),
        _performance(result),
        by_site,
        _dissent(result) or _rival(result),
        by_group,
    )
    return list(filter(None, sentences))


def deciding_rows(result: Findings) -> str:
    if result.procedure.protocol == "paper":
        return "on the test rows"
    if result.procedure.site:
        return "at the sites that were held out"
    return (
        "in cross-validation"
        if result.procedure.splits > 1
        else "in cross-validation within the training rows"
    )


def _recommendation(result: Findings) -> str:
    name, best = result.recommended, result.best
    if len(result.models) == 1:
        return f"Only {result.named(name)} was fitted."
    opening = (
        f"{result.lineup.models[name].label} is recommended"
        if name == result.lineup.reference
        else f"The recommended model is {result.named(name)}"
    )
    opening += f": {deciding_rows(result)},"
    coarse = [result.named(each) for each, model in result.models.items() if model.ranks_worse]
    if name != best:
        apart = f", apart from {listed(coarse)}, which had a reliably lower AUC" if coarse else ""
        return (
            f"{opening} it was the most transparent model whose {brier_name(result.cohort)} was not reliably "
            f"higher than that of {result.named(best)}, the best of {len(result.models)}{apart}."
        )
    merit = "highest SAR" if result.procedure.protocol == "paper" else f"lowest {brier_name(result.cohort)}"
    fault = "a reliably higher Brier score" + (" or lower AUC" if coarse else "")
    others = f", and each more transparent one had {fault}" if _passed_over(result) else ""
    return f"{opening} it had the {merit} of {len(result.models)} models{others}."


def _performance(result: Findings) -> str:
    figures = result.models[result.recommended].final
    area = figures.auc
    if area.estimate is None:
        return "Its AUC cannot be estimated, because the test rows all have the same outcome."
    horizons = [*result.models[result.recommended].evaluation.horizons.items()]
    earlier = [
        f"{number(each['auc'].estimate)} at {result.cohort.names.duration(at)}" for at, each in horizons[:-1]
    ]
    areas = listed([*earlier, in_words(area) + at_last(result)], most=len(earlier) + 1)
    sentence = f"On people it was not fitted to, its AUC is {areas}"
    if not figures.beats_chance:
        sentence += ", which is not reliably better than chance"
    if result.procedure.protocol == "paper":
        sentence += "; this is optimistic, because the same people served to tune, calibrate and choose"
    return sentence + "."


def _passed_over(result: Findings) -> list[str]:
    """The models that are more transparent than the recommended one."""
    order = result.lineup.by_transparency
    return [name for name in order[: order.index(result.recommended)] if name in result.models]


def _lead(result: Findings, name: str, measure: str) -> Estimate:
    """How much better a model does on the test rows than the recommended one."""
    gap = result.models[name].vs_recommended
    if gap is None or gap.brier is None:
        return Estimate(None)
    return gap.auc.as_estimate() if measure == "AUC" else negated(gap.brier)


def _dissent(result: Findings) -> str:
    """Where a figure on the test rows seems to say otherwise: a clear lead, or any by a model passed over."""
    fresh = result.procedure.splits == 1 and result.procedure.protocol != "paper"

    def stated(name: str, measure: str) -> str:
        lead = in_words(_lead(result, name, measure), digits=3 if measure == "AUC" else 4)
        better = (
            f"a higher AUC{at_last(result)}" if measure == "AUC" else f"a lower {brier_name(result.cohort)}"
        )
        return f"{result.named(name)} has {better} than {result.named(result.recommended)}, by {lead}"

    for measure in MEASURES:
        leads = {name: _lead(result, name, measure) for name in result.models}
        if clear := {name: lead.estimate or 0 for name, lead in leads.items() if lead.ci and lead.ci[0] > 0}:
            name = max(clear, key=clear.__getitem__)
            if fresh:
                return (
                    "The test rows, which had no part in the choice, disagree: there "
                    f"{stated(name, measure)}."
                )
            return f"Taken alone, without allowing for the number of models, {stated(name, measure)}."
    for name in _passed_over(result):
        for measure in MEASURES:
            if (_lead(result, name, measure).estimate or 0) > 0:
                opening = (
                    "The test rows do not confirm the choice: there" if fresh else "The measures disagree:"
                )
                return f"{opening} {stated(name, measure)}."
    return ""


def _rival(result: Findings) -> str:
    name = result.best if result.recommended == result.lineup.reference else result.recommended
    gap = result.models[name].vs_reference
    if gap is None or gap.auc.difference is None:
        return ""
    if name == CARD and result.card and result.card.rival == result.lineup.reference:
        # The sentence on the card's cost says the same.
        return ""
    subject = "its AUC" if name == result.recommended else f"the AUC of {result.named(name)}"
    gain, reference = in_words(gap.auc.as_estimate(), "signed"), result.named(result.lineup.reference)
    return f"On the test rows, {subject}{at_last(result)} differs from {reference}'s by {gain}."


def at_last(result: Findings) -> str:
    return (
        "" if result.cohort.horizon is None else f" at {result.cohort.names.duration(result.cohort.horizon)}"
    )
