"""The analysis of one randomized response question."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.dataset import Dataset
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.data.formula import Design, design_matrix
from crimetrics.data.roles import as_binary, as_ids
from crimetrics.report.document import Document
from crimetrics.report.labels import Labels
from crimetrics.report.result import Result
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.disclosure import count_people, in_small_category, refuse_small_cells, survey_groups
from crimetrics.surveys.loading import refuse_reuse
from crimetrics.surveys.predictions import by_label
from crimetrics.surveys.randomized.answers import read_all_answers
from crimetrics.surveys.randomized.chances import lacking_a_chance, read_questioning
from crimetrics.surveys.randomized.findings import Accuracy, Coding, Comparison, Findings
from crimetrics.surveys.randomized.groups import by_group, by_method, compare_methods, contrasts
from crimetrics.surveys.randomized.notes import notes
from crimetrics.surveys.randomized.presentation import document
from crimetrics.surveys.randomized.regression import Regression, fit_regression
from crimetrics.surveys.randomized.survey import Survey
from crimetrics.surveys.randomized.truth import validate_methods
from crimetrics.surveys.sampling_words import sampling_methods, sampling_notes
from crimetrics.surveys.scenarios import AtSpec, beyond_the_data, scenarios


@dataclass(frozen=True)
class Settings:
    design: str | None
    """None if a column holds it."""
    chances: Mapping[str, float]
    """Those that are the same for all rows, by option."""
    event: str | float | None = None
    same: str | float | None = None
    truth_yes: str | float | None = None
    at: AtSpec | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RandomizedResult(Findings, Result):
    """A randomized response question's findings, as text, JSON and a report."""

    def labelled(self, labels: Labels) -> Self:
        by, truth = (name and labels.of_names(name) for name in (self.by, self.truth))
        return replace(
            self,
            answer=labels.of_names(self.answer),
            by=by,
            truth=truth,
            coefficients={labels.of_term(term): each for term, each in self.coefficients.items()},
            p_values={labels.of_term(term): p for term, p in self.p_values.items()},
        )

    def numbers(self) -> dict[str, Any]:
        designs = {method.design for method in self.asked}
        methods = by_label(self.by_method.rows)
        for label, accuracy in self.accuracies.items():
            own = vars(accuracy) | {"n_known": accuracy.n}
            methods[label] = own | methods.get(label, {})
        groups = by_label(self.groups)
        for label, within in self.methods_in_groups.items():
            groups.setdefault(label, {})["methods"] = by_label(within.rows)
        found = {
            "n": self.n,
            "design": designs.pop() if len(designs) == 1 else "several",
            "yes_share": self.overall.yes_share,
            "prevalence": self.prevalence,
            "prevalence_without_covariates": self.prevalence,
            "misfit_p": self.overall.misfit_p,
            "loglik": self.loglik,
            "coefficients": self.coefficients,
            "regression": self.regression_n
            and {"n": self.regression_n, "prevalence": self.fitted_prevalence},
            "predictions": {"at": by_label(self.predictions)},
            "groups": groups,
            "methods": methods,
            "differences": [
                {"a": each.method.label, "b": each.reference.label, "p": each.difference.p}
                | vars(each.difference.value)
                for each in self.contrasts
            ],
        }
        if self.truth:
            for key in ("sensitivity", "false_positive_rate"):
                found[key] = getattr(self.accuracy, key, Estimate(None))
        return found

    def describe(self) -> Document:
        return document(self)


def run_study(dataset: Dataset, sampling: Sampling, settings: Settings) -> RandomizedResult:
    refuse_reuse(dataset, "answer")
    for option in ("p", "forced_yes", "unrelated_rate"):
        if (lacking := lacking_a_chance(dataset, settings.design, option)).any():
            dataset = dataset.drop(lacking, f"no value for {dataset.one(option).name}")
            sampling = sampling.take(~lacking)
    survey, codings = _read(dataset, sampling, settings)
    modelled, design, unfit = _regression_rows(dataset, survey)
    exposed = unfit & survey.questioning.chances.undisguised
    if survey.are_few(np.flatnonzero(exposed)):
        # All the answers, less the regression's, would give these few away.
        dataset = dataset.drop(exposed, "asked directly, and too few to count outside the regression")
        return run_study(dataset, sampling.take(~exposed), settings)

    headline, blocks = survey.part(survey.pooled), scenarios(design, settings.at)
    overall, has_terms = headline.overall, len(design.names) > 1
    if has_terms:
        chances = survey.questioning.chances.take(modelled)
        regression = fit_regression(
            survey.yes[modelled], design, chances, sampling.take(modelled), overall.value
        )
    else:
        regression = Regression(overall.loglik, {"Intercept": _log_odds(overall.value, sampling)}, {}, None)
    model, parts = regression.model, by_method(survey)
    grouping, by, truth = survey_groups(dataset, sampling), dataset.optional("by"), dataset.optional("truth")
    groups, within = by_group(survey, grouping, list(parts)) if grouping else (Comparison(), {})
    accuracy = None
    accuracies: dict[str, Accuracy] = {}
    if truth is not None:
        known = as_binary(truth, settings.truth_yes, option="truth_yes").values
        accuracy, accuracies = validate_methods(survey, known)
    methods = survey.questioning.methods
    result = RandomizedResult(
        n=sampling.n,
        people=count_people(dataset, sampling),
        asked=methods,
        pooled=tuple(methods[code] for code in np.unique(survey.questioning.codes[headline.rows])),
        pooled_n=headline.n,
        answer=dataset.one("answer").name,
        codings=codings,
        overall=overall,
        loglik=regression.loglik,
        coefficients=regression.coefficients,
        p_values=regression.p_values,
        regression_n=sampling.take(modelled).n if has_terms else None,
        fitted_prevalence=model.prevalence() if model else None,
        predictions=tuple(model.predict(blocks)) if model else (),
        by=by.name if by else None,
        by_group=groups,
        by_method=compare_methods(survey, parts),
        contrasts=contrasts(survey, parts),
        methods_in_groups=within,
        truth=truth.name if truth else None,
        accuracy=accuracy,
        accuracies=accuracies,
        sampling_methods=sampling_methods(sampling),
        sample=dataset.sample,
    )
    cautions = notes(result, sampling.take(unfit).n, beyond_the_data(design, blocks))
    return replace(result, notes=(*cautions, *sampling_notes(sampling)))


def _read(dataset: Dataset, sampling: Sampling, settings: Settings) -> tuple[Survey, tuple[Coding, ...]]:
    questioning = read_questioning(dataset, settings.design, settings.chances)
    crosswise = questioning.under("crosswise")
    yes, codings = read_all_answers(dataset.one("answer"), crosswise, settings.event, settings.same)
    ids = dataset.optional("id")
    return Survey(yes, questioning, sampling, None if ids is None else as_ids(ids)), codings


def _regression_rows(dataset: Dataset, survey: Survey) -> tuple[Bools, Design, Bools]:
    """The rows of the regression, its design, and the rows that their covariates keep out of it."""
    covariates = dataset.many("covariates")
    eligible = np.zeros(dataset.n, dtype=bool)
    eligible[survey.pooled] = True
    # A direct arm may understate the trait, so it joins only a formula that allows for the method.
    if {column.name for column in covariates} & {column.name for column in dataset.many("design")}:
        eligible[:] = True
    kept = eligible.copy()
    dataset = dataset.drop(~kept, "asked directly")
    for column in covariates:
        dataset = dataset.drop(column.missing[kept], f"no value for {column.name}")
        kept &= ~column.missing
    design = design_matrix(dataset, "covariates")
    while (small := in_small_category(dataset, survey.sampling.take(kept), design)).any():
        dataset = dataset.drop(small, f"in a covariate's category of fewer than {SMALLEST_GROUP} people")
        kept[np.flatnonzero(kept)[small]] = False
        design = design_matrix(dataset, "covariates")
    if survey.questioning.chances.undisguised[kept].any():
        refuse_small_cells(dataset, survey.sampling.take(kept), design)
    return kept, design, eligible & ~kept


def _log_odds(prevalence: Estimate, sampling: Sampling) -> Estimate:
    share = prevalence.estimate
    if not share or share == 1 or not prevalence.se:
        return Estimate(None)
    return sampling.wald(math.log(share / (1 - share)), prevalence.se / (share * (1 - share)))
