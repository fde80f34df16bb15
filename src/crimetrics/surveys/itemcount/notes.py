"""Cautions, and the reason for each number that is missing."""

from collections.abc import Iterator, Mapping
from itertools import chain

from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.report.wording import counted, listed, number
from crimetrics.surveys.disclosure import ungrouped_notes
from crimetrics.surveys.itemcount.analysis import Analysis
from crimetrics.surveys.itemcount.direct.comparison import Direct
from crimetrics.surveys.itemcount.findings import Findings
from crimetrics.surveys.itemcount.sensitivity import MAX_PARAMETERS, ModelFit, Sensitivity
from crimetrics.surveys.itemcount.tables import with_rejection

EXPOSED = 0.1
"""The share of the control arm at the ceiling or the floor that deserves a caution."""

_TROUBLES = {
    ("boundary", False): "On the boundary, where some fitted chance is 0 or 1, so without an interval",
    (
        "boundary",
        True,
    ): "On the boundary only outside the trait's regression, which leaves the interval valid",
    ("unidentified", False): "Not identified, as different values fit equally well, so without an interval",
    (
        "unidentified",
        True,
    ): "Not identified only outside the trait's regression, which leaves the interval valid",
    ("unconverged", False): "Not converged, so without an interval",
    ("interior", False): "Without an interval, as the design gives no variance",
}


def notes(result: Findings) -> Iterator[str]:
    if len(result.arms) > 2:
        yield "There is no single prevalence: each sensitive item has its own."
        if not result.joint:
            yield "There is no joint model of all arms, as that needs --dependence none or shift."
    if result.double:
        yield from _double_notes(result)
    owners: dict[str, list[str]] = {}
    for part in result.parts:
        own = (_headline_notes(part), _model_notes(part.sensitivity), _detail_notes(part, result))
        for note in chain(*own, _exposure_notes(part, result.extensions.liars)):
            owners.setdefault(note, []).append(part.name)
    for note, names in owners.items():
        yield note if len(names) == len(result.parts) else f"{listed(names)}: {note}"
    if result.joint:
        yield from (f"Joint model: {note}" for note in _model_notes(result.joint))
    yield from _option_notes(result)


def _option_notes(result: Findings) -> Iterator[str]:
    if result.direct:
        yield from _direct_notes(result.direct, result.n)
    if not result.reverse and any(part.headline.ci and part.headline.ci[0] > 0.5 for part in result.parts):
        yield "Most people say yes to the sensitive item. If its sensitive answer is no, add --reverse."
    if result.predicted and result.predicted.event is None:
        yield (
            f"The models take {result.predicted.name} as normal, with one spread. If it is skewed, they can "
            "mistake its tail for the trait, so transform it first."
        )


def _direct_notes(direct: Direct, n: int) -> Iterator[str]:
    if not direct.same_people:
        yield (
            "The direct question was not put to both arms, so there is no combined estimate, placebo test or "
            "regression of who denies the trait. The gap takes those asked to be like those given the list."
        )
    else:
        if direct.n < n:
            silent = counted(n - direct.n, "person", "people")
            yield f"The comparison with the direct question leaves out {silent} who did not answer it."
        yield from direct.overall.notes
    yield from direct.notes
    if withheld := [group.label for group in direct.groups if group.direct.estimate is None]:
        yield f"Direct answers are not shown where they could give a few people's away: {listed(withheld)}."
    if thin := [group.label for group in direct.groups if group.list.estimate is None]:
        yield f"An arm is too small or too uniform for a gap to the direct question in {listed(thin)}."
    if any(each.gap.p is None for each in direct.covariates):
        yield "A gap by covariate has no interval where the list's model has none, or a widened one."
    if direct.misreporters:
        yield from (f"With the direct question: {note}" for note in _model_notes(direct.misreporters))


def _double_notes(result: Findings) -> Iterator[str]:
    assert result.double
    first = result.parts[0].name
    yield f"Models are fitted to each list separately. In the JSON, `models` holds those of {first}."
    if unanswered := result.n - result.parts[1].n:
        yield f"{counted(unanswered, 'person', 'people')} answered the first list only, which is used."
    if result.prevalence.ci is None:
        yield "The estimate has no interval: the counts do not vary."
    if result.double.disagreement.is_significant:
        yield (
            "The two lists disagree by more than chance allows. One may have affected the answers to the "
            "other, so distrust their mean."
        )


def _headline_notes(part: Analysis) -> Iterator[str]:
    raw, held = part.difference.prevalence, part.headline
    yield from part.types.notes
    if raw.estimate != held.estimate:
        yield (
            f"The difference in means, {number(raw.estimate, 'percent')}, lies outside 0 to 100%, so the "
            "headline is the nearer end."
        )
    if raw.ci is None:
        yield "The counts do not vary within the arms, so the difference in means has no standard error."
    if gaps := part.n - part.sensitivity.n:
        yield (
            f"The models and regressions leave out {counted(gaps, 'person', 'people')} without a value they "
            f"need, or in a category of fewer than {SMALLEST_GROUP} people. The headline has them."
        )
    if not part.sensitivity.observed[0, part.items] and not part.sensitivity.observed[1, part.items + 1]:
        yield (
            f"Nobody chose every item. Check that there are {part.items} control items, not counting the "
            "sensitive one."
        )


def _model_notes(sensitivity: Sensitivity) -> Iterator[str]:
    if sensitivity.preferred.rejected:
        which = "this model" if len(sensitivity.fits) == 1 else "even the preferred model"
        yield f"The data reject {which}. Rely on the headline."
    yield from _gap_notes({fit.model.label: fit for fit in sensitivity.fits})
    if sensitivity.too_large:
        names = "; ".join(model.label for model in sensitivity.too_large)
        yield f"Not fitted, as they have more than {MAX_PARAMETERS} parameters: {names}."
    if any(not fit.fit.df for fit in sensitivity.fits):
        yield "A model with a parameter for every count has no test of fit."


def _gap_notes(fits: Mapping[str, ModelFit]) -> Iterator[str]:
    for trouble, text in _TROUBLES.items():
        if names := [name for name, fit in fits.items() if (fit.status, fit.has_intervals) == trouble]:
            yield f"{text}: {'; '.join(names)}."
    if unsettled := [name for name, fit in fits.items() if fit.rival]:
        yield (
            "With two solutions that fit about equally well, so that the trait's effect on the outcome has "
            f"no interval, and the other figures hold for one solution only: {'; '.join(unsettled)}."
        )
    if widened := [name for name, fit in fits.items() if fit.is_widened]:
        yield (
            "Unable to rule out that almost nobody (or everybody) has the trait, so the interval runs to "
            f"that end, and what concerns its holders, such as odds ratios, has none: {'; '.join(widened)}."
        )


def _detail_notes(part: Analysis, result: Findings) -> Iterator[str]:
    sensitivity = part.sensitivity
    if (
        result.covariates or result.predicted or sensitivity.reported.shares
    ) and sensitivity.reported is not sensitivity.preferred:
        source = with_rejection(sensitivity.reported)
        yield f"Regressions, shares and predictions come from the best model with intervals: {source}."
    if part.alternatives:
        yield from _gap_notes(
            {f"model {at}": each.fit for at, each in enumerate(part.alternatives.models, 1)}
        )
    if result.extensions.bias_the_means:
        yield "The headline allows for no untrue answers, so models that do are not tested against it."
    elif part.moment_test.p is None and sensitivity.reported.has_intervals:
        yield "The model gives the difference in means itself, so it cannot be tested against that."
    if result.predicted and part.link_p is None:
        yield "There is no test of the outcome's link without a model, as an arm has too few people for it."
    for fit in part.regressions:
        yield from fit.notes
    yield from ungrouped_notes(part.n, part.groups, result.by)
    if part.extrapolated:
        yield f"Predictions at {listed(part.extrapolated)} go beyond the values in the data."
    if thin := [
        group.label
        for group in part.groups
        if group.prevalence.ci is None or (group.difference and group.difference.p is None)
    ]:
        yield f"An arm is too small or too uniform for some figures in these groups: {listed(thin)}."


def _exposure_notes(part: Analysis, liars: tuple[str, ...]) -> Iterator[str]:
    edges = {"ceiling": (part.types.ceiling, "every item"), "floor": (part.types.floor, "no item")}
    exposed = {
        kind: f"{number(share.estimate, 'percent', 0)} chose {chosen}"
        for kind, (share, chosen) in edges.items()
        if kind not in liars and (share.estimate or 0) > EXPOSED
    }
    if exposed:
        option = "both" if len(exposed) + len(liars) > 1 else next(iter(exposed))
        yield (
            f"In the control arm, {listed(exposed.values())}. The list protects such people least; if they "
            f"hide the trait, the prevalence is higher. --liars {option} models this."
        )
