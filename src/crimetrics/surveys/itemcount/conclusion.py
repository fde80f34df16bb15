"""A list experiment's answer in plain words: what to publish, and why the models differ from it."""

from collections.abc import Iterator, Sequence

from crimetrics.report.wording import counted, in_words, listed, number, p_in_words
from crimetrics.stats.contrasts import exponentiated
from crimetrics.stats.estimate import Estimate, Interval
from crimetrics.surveys.itemcount.analysis import Analysis
from crimetrics.surveys.itemcount.findings import Findings
from crimetrics.surveys.itemcount.outcome import Predicted
from crimetrics.surveys.itemcount.parts.outcome import TRAIT_TERM
from crimetrics.surveys.itemcount.sensitivity import ModelFit, Sensitivity
from crimetrics.surveys.itemcount.tables import with_rejection

_WHY = "assumes no model for the other items"
_ASSUMPTIONS = {
    ("dependence", "none"): "that people with the trait answer the other items like everyone else",
    ("control", "binomial"): "that the other items are equally common and unrelated to each other",
}


def conclusion(result: Findings) -> list[str]:
    several, estimate = len(result.arms) > 2, in_words(result.prevalence, "percent")
    if several:
        each = (f"{in_words(part.headline, 'percent')} for “{part.name}”" for part in result.parts)
        estimate = listed(each, 12)
    if any(part.is_contradictory for part in result.parts):
        return [
            "The answers contradict the method's assumptions: the arms differ in a way that one more "
            "honestly answered item cannot explain.",
            f"Taken at face value, the prevalence is {estimate}.",
            "Check the coding of the arms and the counts. If it is right, distrust every figure here.",
        ]
    if several:
        advice = f"Publish these figures: each {_WHY}."
        if doubt := _failed_check(result):
            advice = f"But {doubt}, so publish these figures only with that warning."
        return [f"The estimated prevalence is {estimate}.", advice, *_of_each_part(result)]
    opening = "From both lists together, an" if result.double else "An"
    sentences = [*_placebos(result), f"{opening} estimated {estimate} have the sensitive trait."]
    sentences += [*_advice(result), *_direct(result)]
    if result.double:
        return [*sentences, *_of_each_part(result)]
    (part,) = result.parts
    return [*sentences, *_outcome(part, result.predicted), *_models(part.sensitivity), *_careless(part)]


def _of_each_part(result: Findings) -> Iterator[str]:
    for part in result.parts:
        if sentences := " ".join([*_outcome(part, result.predicted), *_careless(part)]):
            yield f"For “{part.name}”: {sentences}"


def _placebos(result: Findings) -> Iterator[str]:
    if not result.direct:
        return
    first, second = result.direct.overall.among_admitters, result.direct.overall.effect_on_direct
    if first.is_significant:
        yield (
            "A placebo test fails: among those who admit the trait directly, the list finds "
            f"{in_words(first.value, 'percent')}, and not 100%. That puts every figure below in doubt."
        )
    if second.is_significant:
        yield (
            "A placebo test fails: the direct answers differ between the arms, which puts the direct share "
            "and the combined estimate in doubt."
        )


def _advice(result: Findings) -> Iterator[str]:
    if result.prevalence.ci is None:
        yield "It has no interval, so check the counts before you publish it."
        return
    if result.direct and result.direct.overall.among_admitters.is_significant:
        yield "Publish this figure only with that warning."
    elif doubt := _failed_check(result):
        yield f"But {doubt}, so publish this figure only with that warning."
    else:
        yield f"Publish this figure and its interval: the difference in the arms' mean counts {_WHY}."
    if result.prevalence.ci[0] == 0:
        yield "The survey cannot rule out that nobody has the trait."


def _failed_check(result: Findings) -> str:
    if result.double and result.double.disagreement.is_significant:
        return "the two lists disagree by more than chance allows"
    if (skipped := result.skipped) and skipped.difference.is_significant:
        treated, control = (number(share, "percent") for share in (skipped.treated, skipped.control))
        return f"{treated} skipped the list with the sensitive item, against {control} without it"
    return ""


def _models(sensitivity: Sensitivity) -> Iterator[str]:
    fits = sensitivity.fits
    if len(fits) == 1:
        (only,) = fits
        rejected = ", but the data reject it" if only.rejected else ""
        gives = in_words(only.prevalence, "percent") if only.prevalence.ci else _span(fits)
        yield f"The model ({only.model.label}) gives {gives}{rejected}."
        return
    yield (
        f"The {len(fits)} models give {_span(fits)}, as each assumes something different about the other "
        "items: how their count is spread, and whether it goes with the trait."
    )
    kept = [fit for fit in fits if not fit.rejected]
    if not kept:
        yield "The data reject all of them."
    elif len(kept) == len(fits):
        yield "The data reject none of them, which does not show that any is right."
    else:
        yield f"The data reject {len(fits) - len(kept)}: {_rejected(fits)}."
        rest = "The other gives" if len(kept) == 1 else f"The other {len(kept)} give"
        yield f"{rest} {_span(kept)}."


def _rejected(fits: Sequence[ModelFit]) -> str:
    """By the assumption that they share, where no model with it survives, and otherwise by name."""
    unexplained, assumptions = [fit for fit in fits if fit.rejected], []
    for (aspect, value), words in _ASSUMPTIONS.items():
        sharing = [fit for fit in fits if getattr(fit.model, aspect) == value]
        if all(fit.rejected for fit in sharing) and any(fit in unexplained for fit in sharing):
            assumptions.append(words)
            unexplained = [fit for fit in unexplained if fit not in sharing]
    names = listed((f"“{fit.model.label}”" for fit in unexplained), 12)
    if not assumptions:
        return names
    return f"those that assume {', or '.join(assumptions)}" + (f"; and {names}" if names else "")


def _span(fits: Sequence[ModelFit]) -> str:
    found = [fit.prevalence.estimate for fit in fits if fit.prevalence.estimate is not None]
    if not found:
        return "no estimate"
    low, high = number(min(found), "percent"), number(max(found), "percent")
    return low if low == high else f"from {low} to {high}"


def _careless(part: Analysis) -> Iterator[str]:
    sensitivity = part.sensitivity
    best, source = (_named(fit, sensitivity) for fit in (sensitivity.preferred, sensitivity.reported))
    if (top := part.top_count) and top.is_decisive:
        # Careless answers move the difference in means by less than their own share.
        is_confirmed = part.headline.ci and part.headline.ci[0] - top.share > top.prevalence / 2
        upshot = (
            ". The headline does not rest on them, and is too high for them to explain"
            if is_confirmed
            else ", so a few careless answers could explain it"
        )
        yield (
            f"The {number(top.prevalence, 'percent')} of the {best} rests on the "
            f"{counted(top.people, 'person', 'people')} with a count of {top.count}: without them it is "
            f"{number(top.prevalence_without, 'percent')}{upshot}."
        )
    if (p := part.moment_test.p) is not None and p < 0.05:
        yield (
            f"The {source} strays from the estimates that assume less by more than chance allows "
            f"({p_in_words(p)}), a sign of careless answers or a wrong model."
        )
    yield from _untrue_answers(sensitivity.reported)


def _named(fit: ModelFit, sensitivity: Sensitivity) -> str:
    if len(sensitivity.fits) == 1:
        return "model"
    return f"{'preferred ' if fit is sensitivity.preferred else ''}model ({fit.model.label})"


def _untrue_answers(fit: ModelFit) -> Iterator[str]:
    kinds = {
        "errors": "answered carelessly",
        "ceiling_liars": "hide the trait at the ceiling",
        "floor_liars": "hide it at the floor"
        if "ceiling_liars" in fit.shares
        else "hide the trait at the floor",
    }
    found = [
        f"{in_words(share, 'percent')} {words}"
        for key, words in kinds.items()
        if (share := fit.shares.get(key)) and share.estimate is not None
    ]
    if found:
        yield f"By the model ({with_rejection(fit)}), {listed(found)}."


def _outcome(part: Analysis, predicted: Predicted | None) -> Iterator[str]:
    if not predicted:
        return
    fit = part.sensitivity.reported
    effect, by = fit.regressions["outcome"].coefficients[TRAIT_TERM], f"the model ({with_rejection(fit)})"
    if fit.rival and effect.estimate is not None:
        yield from _unsettled(fit, (effect.estimate, fit.rival.effect), predicted)
    elif effect.estimate is None or effect.ci is None:
        yield f"The trait's link to {predicted.name} cannot be estimated by {by}; the notes say why."
    elif predicted.event is None:
        yield f"By {by}, the trait changes the mean of {predicted.name} by {in_words(effect, 'signed')}."
    else:
        ratio = in_words(exponentiated(effect), "decimal", 2)
        yield f"By {by}, the trait multiplies the odds of {predicted.name} = {predicted.event} by {ratio}."
    if effect.ci and (others := _disagreeing(part.sensitivity, effect.ci)):
        yield f"But other models that the data do not reject fall outside that interval: {others}."
    if part.link_p is not None:
        finds = "finds a link" if part.link_p < 0.05 else "finds no clear link"
        yield f"A test that assumes no model {finds} ({p_in_words(part.link_p)})."


def _unsettled(fit: ModelFit, effects: tuple[float, float], predicted: Predicted) -> Iterator[str]:
    what, change = f"the mean of {predicted.name}", "changes it"
    shown = [number(each, "signed") for each in effects]
    if predicted.event is not None:
        what, change = f"the odds of {predicted.name} = {predicted.event}", "multiplies them"
        shown = [number(exponentiated(Estimate(each)).estimate, digits=2) for each in effects]
    how = "whether the trait raises or lowers" if effects[0] * effects[1] < 0 else "how far the trait moves"
    well = "slightly better" if fit.rival and fit.rival.loglik > fit.loglik else "about as well"
    yield f"The data do not settle {how} {what}."
    yield (
        f"The model ({with_rejection(fit)}) has two solutions: in the one shown, the trait {change} by "
        f"{shown[0]}, and in another that fits {well}, by {shown[1]}."
    )


def _disagreeing(sensitivity: Sensitivity, ci: Interval) -> str:
    effects = {
        fit.model.label: fit.regressions["outcome"].coefficients[TRAIT_TERM].estimate
        for fit in sensitivity.fits
        if not fit.rejected
    }
    outside = (name for name, each in effects.items() if each is not None and not ci[0] <= each <= ci[1])
    return listed((f"“{name}”" for name in outside), 12)


def _direct(result: Findings) -> Iterator[str]:
    if not (direct := result.direct):
        return
    admitted, gap = number(direct.overall.direct.estimate, "percent"), direct.overall.misreporting.value
    yield f"Asked directly, {admitted} admit it; the list less that is {in_words(gap, 'percent')}."
    if direct.misreporters and (fit := direct.misreporters.reported).shares["denying"].ci:
        share = in_words(fit.shares["denying"], "percent")
        yield f"By a model of both answers ({with_rejection(fit)}), {share} of those with the trait deny it."
