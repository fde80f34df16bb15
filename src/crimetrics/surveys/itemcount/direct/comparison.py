"""Everything that is estimated from the direct question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from crimetrics.errors import InputError
from crimetrics.stats.estimate import Estimate
from crimetrics.surveys import moments
from crimetrics.surveys.disclosure import refuse_small_cells, survey_groups
from crimetrics.surveys.itemcount.analysis import Settings
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.direct.gaps import Gap, by_group
from crimetrics.surveys.itemcount.direct.reading import Asked
from crimetrics.surveys.itemcount.direct.regression import DirectRegression, by_covariate
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.itemcount.model import Extensions
from crimetrics.surveys.itemcount.sensitivity import Sensitivity, compare_models
from crimetrics.surveys.scenarios import scenarios


@dataclass(frozen=True, eq=False)
class Direct:
    n: int
    """The people whose direct answer is used."""
    same_people: bool
    admitting: str
    overall: moments.DirectComparison
    groups: Sequence[Gap] = ()
    covariates: Sequence[Gap] = ()
    coefficients: Mapping[str, Estimate] = field(default_factory=dict)
    """The log odds of admitting the trait."""
    p_values: Mapping[str, float | None] = field(default_factory=dict)
    misreporters: Sensitivity | None = None
    """Eady's models of who denies the trait."""
    notes: tuple[str, ...] = ()


def compare_direct(asked: Asked) -> Direct:
    """What needs no model. Where both arms were asked, it compares the people who answered both."""
    if same := asked.are_the_same_people:
        asked = asked.among(asked.answered_both)
        overall = moments.compare_with_direct(asked.count, asked.treated, asked.admits == 1, asked.sampling)
    else:
        overall = moments.compare_with_others(asked.count, asked.treated, asked.admits, asked.sampling)
    groups = survey_groups(asked.dataset, asked.sampling)
    n = asked.sampling.take(asked.admits >= 0).n
    return Direct(n, same, asked.admitting, overall, by_group(asked, groups) if groups else ())


def with_regressions(direct: Direct, asked: Asked, fitted: Fitted, settings: Settings) -> Direct:
    """A regression that these rows cannot support is left out, with the reason."""
    if not np.ptp(asked.admits[asked.admits >= 0]):
        return _noted(
            direct, "Everyone gave the same direct answer, so it has no interval, test or regression."
        )
    if len(fitted.answers.sensitive.names) == 1:
        return direct
    try:
        direct = _with_gaps(direct, asked, fitted, settings)
    except InputError as error:
        direct = _noted(direct, f"There is no regression of the direct answer. {error}")
    try:
        return _with_misreporters(direct, asked, fitted.answers, settings) if direct.same_people else direct
    except InputError as error:
        return _noted(direct, f"There is no regression of who denies the trait. {error}")


def _with_gaps(direct: Direct, asked: Asked, fitted: Fitted, settings: Settings) -> Direct:
    regression = DirectRegression.of(
        asked.among(asked.answered_both if direct.same_people else asked.admits >= 0)
    )
    if left_out := direct.n - regression.asked.sampling.n:
        direct = _noted(
            direct,
            f"The regression of the direct answer leaves out {left_out:,} who answered it: those without a "
            "covariate or in a tiny category, and if they are few, ten more at random to hide their answers.",
        )
    if regression.separated:
        direct = _noted(
            direct, "Some covariates settle the direct answer, so its regression has Firth's penalty."
        )
    gaps = by_covariate(asked, fitted, regression, scenarios(fitted.answers.sensitive, settings.at))
    coefficients = regression.coefficients()
    p_values = regression.asked.sampling.p_values(coefficients)
    return replace(direct, covariates=tuple(gaps), coefficients=coefficients, p_values=p_values)


def _with_misreporters(direct: Direct, asked: Asked, answers: Answers, settings: Settings) -> Direct:
    admits, errors = asked.admits[asked.holding(answers.dataset)], settings.extensions.errors
    impossible = (admits == 1) & answers.treated & (answers.oriented == 0)
    # Only a careless answer can give that count with the trait.
    if errors == "uniform" or (errors == "topcode" and answers.reverse):
        impossible[:] = False
    if people := round(answers.sampling.frequencies @ impossible):
        direct = _noted(
            direct,
            f"The regression of who denies the trait leaves out {people:,} who admit it, but whose count "
            "rules it out. --errors uniform allows for such answers.",
        )
    options = {name: answers.options[name] for name in ("sensitive", "control")} | {"misreport": "covariates"}
    both = replace(answers, options=options, admits=admits == 1, outcome=None)
    both = both.among((admits >= 0) & ~impossible).complete
    refuse_small_cells(both.dataset, both.sampling, both.sensitive)
    found, _ = compare_models(both, settings.controls, settings.dependences, Extensions(errors=errors))
    return replace(direct, misreporters=found)


def _noted(direct: Direct, note: str) -> Direct:
    return replace(direct, notes=(*direct.notes, note))
