"""Everything that is estimated for one sensitive item in one list."""

from dataclasses import dataclass, replace

from crimetrics.stats.estimate import Estimate
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys import moments
from crimetrics.surveys.disclosure import survey_groups
from crimetrics.surveys.itemcount.alternatives import Alternative, SideBySide, side_by_side
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.fitted import Covariance, Fitted
from crimetrics.surveys.itemcount.model import Extensions
from crimetrics.surveys.itemcount.moment_test import MomentTest, moment_test
from crimetrics.surveys.itemcount.outcome import Predicted, link_p
from crimetrics.surveys.itemcount.predictions import compare_groups, predict_at, predict_groups
from crimetrics.surveys.itemcount.sensitivity import Sensitivity, compare_models
from crimetrics.surveys.itemcount.top_count import TopCount, top_count
from crimetrics.surveys.limited import limited
from crimetrics.surveys.predictions import Prevalence
from crimetrics.surveys.scenarios import AtSpec, beyond_the_data, scenarios


@dataclass(frozen=True)
class Settings:
    controls: tuple[str, ...]
    dependences: tuple[str, ...]
    extensions: Extensions
    at: AtSpec | None = None
    alternatives: tuple[Alternative, ...] = ()
    predicted: Predicted | None = None
    second_items: int | None = None
    direct_yes_given: bool = False


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    """The item's arm or the list's column, where there are several."""
    n: int
    items: int
    headline: Estimate
    """The difference in means, limited to [0, 1]."""
    difference: moments.Difference
    types: moments.RespondentTypes
    sensitivity: Sensitivity
    regressions: tuple[moments.MomentFit, ...]
    """The linear and the two-step logistic regression, if there are covariates."""
    predictions: tuple[Prevalence, ...]
    extrapolated: tuple[str, ...]
    groups: tuple[Prevalence, ...]
    model_groups: tuple[Prevalence, ...]
    """The model's prevalence in each group, if the groups' column is a covariate."""
    covariance: Covariance
    moment_test: MomentTest
    """Like the covariance and the predictions, it is of the reported model."""
    top_count: TopCount | None
    """Of the preferred model."""
    alternatives: SideBySide | None
    link_p: float | None
    """The test, without a model, of whether the trait goes with the outcome."""

    @property
    def is_contradictory(self) -> bool:
        """Whether the arms differ in a way that one more honestly answered item cannot explain."""
        raw, p = self.difference.prevalence, self.types.design_effect_p
        low, high = raw.ci or (raw.estimate or 0.0,) * 2
        return high < -1e-9 or low > 1 + 1e-9 or (p is not None and p < 0.05)


def analyse(answers: Answers, settings: Settings, name: str = "") -> tuple[Analysis, Fitted]:
    """The findings, and the reported model."""
    count, treated, items, sampling = answers.count, answers.treated, answers.items, answers.sampling
    modelled, by = answers.complete, answers.dataset.optional("by")
    blocks = scenarios(modelled.sensitive, settings.at)
    groups = survey_groups(answers.dataset, sampling)
    sensitivity, fits = compare_models(modelled, settings.controls, settings.dependences, settings.extensions)
    fitted = fits[sensitivity.reported.model]
    difference = moments.difference_in_means(count, treated, sampling, answers.reverse)
    regressions = _regressions(modelled)
    is_modelled = by is not None and by.name in modelled.sensitive.spec.columns
    modelled_groups = survey_groups(modelled.dataset, modelled.sampling) if is_modelled else None
    alternatives = settings.alternatives
    found = Analysis(
        name=name,
        n=sampling.n,
        items=items,
        headline=limited(difference.prevalence),
        difference=difference,
        types=moments.respondent_types(count, treated, items, sampling, answers.reverse),
        sensitivity=sensitivity,
        regressions=tuple(replace(fit, influence=None) for fit in regressions),
        predictions=predict_at(fitted, blocks),
        extrapolated=tuple(beyond_the_data(modelled.sensitive, blocks)),
        groups=compare_groups(answers, groups) if groups else (),
        model_groups=predict_groups(fitted, modelled_groups) if modelled_groups else (),
        covariance=fitted.covariances(),
        moment_test=moment_test(fitted, regressions[-1] if regressions else None),
        top_count=None if settings.extensions.errors else top_count(fits[sensitivity.preferred.model]),
        alternatives=side_by_side(fitted, alternatives, sensitivity) if alternatives else None,
        link_p=None if modelled.outcome is None else link_p(modelled),
    )
    return found, fitted


def _regressions(answers: Answers) -> tuple[moments.MomentFit, ...]:
    if len(answers.sensitive.names) == len(answers.control.names) == 1:
        return ()
    merged, sampling, count, treated = answers.merged, answers.sampling, answers.count, answers.treated
    if sampling.is_complex:
        sensitive, control = map(moments.Regressors.of, (answers.sensitive, answers.control))
    else:
        rows = merged.patterns
        count, treated, sampling = rows.count, rows.treated, Sampling.of(len(rows), frequencies=rows.mass)
        sensitive, control = (
            moments.Regressors(rows.bases[name].names, rows.designs[name], rows.bases[name].unscale)
            for name in ("sensitive", "control")
        )
    if answers.control is answers.sensitive:
        control = sensitive
    shared = sensitive, control, sampling, answers.reverse
    linear = moments.linear_regression(count, treated, *shared)
    two_step = moments.two_step_regression(count, treated, answers.items, *shared)
    if sampling.is_complex and (influence := two_step.influence):
        two_step = replace(two_step, influence=lambda: influence()[:, merged.first])
    return linear, two_step
