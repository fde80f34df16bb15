"""Every model that was asked for, side by side."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from crimetrics import progress
from crimetrics.arrays import Floats
from crimetrics.errors import InputError
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.criteria import (
    FIT_LEVEL,
    RatioTest,
    design_effect,
    fit_to_counts,
    nesting,
    next_larger,
    ratio_test,
    rejected_models,
)
from crimetrics.surveys.itemcount.diagnosis import Status
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.itemcount.likelihood import Likelihood
from crimetrics.surveys.itemcount.model import Extensions, Model, distinct_models
from crimetrics.surveys.itemcount.parts.outcome import TRAIT_TERM
from crimetrics.surveys.itemcount.search import Search

MAX_PARAMETERS = 300
TIE = 1e-4


@dataclass(frozen=True)
class Regression:
    coefficients: Mapping[str, Estimate]
    p_values: Mapping[str, float | None]


@dataclass(frozen=True)
class Trait(Regression):
    prevalence: Estimate


@dataclass(frozen=True)
class Rival:
    """A maximum that fits about as well, with an effect on the outcome that Wald's interval would exclude.

    That interval is then too narrow, and is not given.
    """

    loglik: float
    effect: float


@dataclass(frozen=True, eq=False)
class ModelFit:
    model: Model
    same_as: tuple[Model, ...]
    status: Status
    loglik: float
    parameters: int
    aic: float
    bic: float
    traits: tuple[Trait, ...]
    """One for each sensitive item."""
    regressions: Mapping[str, Regression]
    """Those of the likelihood's other parts, by the part's name."""
    shares: Mapping[str, Estimate]
    rival: Rival | None
    expected: Floats
    fit: ChiSquared
    rejected: bool

    @property
    def prevalence(self) -> Estimate:
        return self.traits[0].prevalence

    @property
    def has_intervals(self) -> bool:
        return all(trait.prevalence.ci for trait in self.traits)

    @property
    def is_widened(self) -> bool:
        """Whether an interval runs to 0 or 1, because the fit cannot rule that out."""
        return any(_reaches_an_end(trait.prevalence) for trait in self.traits)


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The fits of all models to the same people, with the tests between them."""

    n: int
    fits: tuple[ModelFit, ...]
    tests: tuple[RatioTest, ...]
    observed: Floats
    scale: float
    """The design effect by which deviances were divided."""
    too_large: tuple[Model, ...]

    @property
    def preferred(self) -> ModelFit:
        return _lowest(self.fits, "aic")

    @property
    def preferred_by_bic(self) -> ModelFit:
        return _lowest(self.fits, "bic")

    @property
    def reported(self) -> ModelFit:
        """The source of odds ratios and predictions: the best model with intervals, if there is one."""
        usable = [fit for fit in self.fits if fit.has_intervals]
        if self.preferred in usable or not usable:
            return self.preferred
        return _lowest([fit for fit in usable if not fit.rejected] or usable, "aic")


def compare_models(
    answers: Answers, controls: Sequence[str], dependences: Sequence[str], extensions: Extensions
) -> tuple[Sensitivity, dict[Model, Fitted]]:
    patterns = answers.merged.patterns
    has_covariates = len(answers.control.names) > 1
    models = distinct_models(controls, dependences, answers.items, has_covariates, patterns.arms > 1)
    sizes = {model: Likelihood(patterns, model, extensions).size for model in models}
    feasible = [model for model in models if sizes[model] <= MAX_PARAMETERS]
    if not feasible:
        raise InputError(
            f"The smallest model asked for has {min(sizes.values()):,} parameters, and the limit is "
            f"{MAX_PARAMETERS}. Use fewer terms, or give the control count fewer with --control-covariates.",
            "covariates",
        )
    search, fits = Search(patterns, extensions), {}
    for done, model in enumerate(feasible, start=1):
        fits[model] = Fitted(answers, *search.fit(model), search.rivals.get(model, ()))
        progress.advance("Fitting models", done, len(feasible))

    scale, nested = design_effect(answers), nesting(fits, answers)
    tests = tuple(ratio_test(fits[smaller], fits[larger], scale) for smaller, larger in next_larger(nested))
    alone = [summarise(fitted, scale) for fitted in fits.values()]
    rejected = rejected_models(fits, [fit.model for fit in alone if fit.rejected], nested, scale)
    rows = tuple(replace(fit, same_as=models[fit.model], rejected=fit.model in rejected) for fit in alone)
    too_large = tuple(model for model in models if model not in fits)
    return Sensitivity(answers.sampling.n, rows, tests, patterns.table, scale, too_large), fits


def summarise(fitted: Fitted, scale: float) -> ModelFit:
    """One model on its own, so that only its fit to the counts can reject it."""
    likelihood, deviance = fitted.likelihood, -2 * fitted.loglik / scale
    expected = likelihood.expected(fitted.top.parameters)
    fit = fit_to_counts(fitted, expected, scale)
    traits = tuple(_trait(fitted, item) for item in range(likelihood.patterns.arms))
    regressions = {name: _regression(fitted, name) for name in likelihood.parts if name != "trait"}
    shares = fitted.shares()
    # If nobody has the trait, anything about those who have it fits.
    if any(_reaches_an_end(trait.prevalence) for trait in traits):
        for name in regressions.keys() & {"outcome", "misreport", "liar"}:
            own = regressions[name]
            regressions[name] = _without_intervals(
                own, [TRAIT_TERM] if name == "outcome" else own.coefficients
            )
        shares = {
            name: share if name == "errors" else replace(share, ci=None) for name, share in shares.items()
        }
    if rival := _rival(fitted):
        regressions["outcome"] = _without_intervals(regressions["outcome"], [TRAIT_TERM])
        shares = {
            name: replace(each, ci=None) if "outcome" in name else each for name, each in shares.items()
        }
    return ModelFit(
        model=likelihood.model,
        same_as=(),
        status=fitted.diagnosis.status,
        loglik=fitted.loglik,
        parameters=likelihood.size,
        aic=deviance + 2 * likelihood.size,
        bic=deviance + math.log(fitted.answers.sampling.n) * likelihood.size,
        traits=traits,
        regressions=regressions,
        shares=shares,
        rival=rival,
        expected=expected,
        fit=fit,
        rejected=fit.p < FIT_LEVEL,
    )


def _trait(fitted: Fitted, item: int) -> Trait:
    prevalence, found = fitted.share(fitted.mean(item), item), _regression(fitted, "trait", item)
    if len(found.coefficients) > 1 and _reaches_an_end(prevalence):
        found = _without_intervals(found, found.coefficients)
    return Trait(found.coefficients, found.p_values, prevalence)


def _rival(fitted: Fitted) -> Rival | None:
    if not (fitted.rivals and (ci := fitted.coefficients("outcome")[TRAIT_TERM].ci)):
        return None
    for other in (replace(fitted, top=top) for top in fitted.rivals):
        reported = other.reported("outcome")
        if not ci[0] <= (effect := float(reported.values[reported.names.index(TRAIT_TERM)])) <= ci[1]:
            return Rival(other.loglik, effect)
    return None


def _regression(fitted: Fitted, part: str, item: int = 0) -> Regression:
    coefficients = fitted.coefficients(part, item)
    return Regression(coefficients, fitted.answers.sampling.p_values(coefficients))


def _reaches_an_end(prevalence: Estimate) -> bool:
    return bool({0, 1} & set(prevalence.ci or ()))


def _without_intervals(found: Regression, terms: Collection[str]) -> Regression:
    return Regression(
        {term: replace(log, ci=None) if term in terms else log for term, log in found.coefficients.items()},
        {term: None if term in terms else p for term, p in found.p_values.items()},
    )


def _lowest(fits: Sequence[ModelFit], criterion: str) -> ModelFit:
    least = min(getattr(fit, criterion) for fit in fits)
    return next(fit for fit in fits if getattr(fit, criterion) <= least + TIE)
