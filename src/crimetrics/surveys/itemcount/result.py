"""The result of `itemcount`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from crimetrics.report.document import Document
from crimetrics.report.labels import Labels
from crimetrics.report.result import Result
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.surveys.itemcount.alternatives import SideBySide
from crimetrics.surveys.itemcount.analysis import Analysis
from crimetrics.surveys.itemcount.direct.comparison import Direct
from crimetrics.surveys.itemcount.direct.gaps import Gap
from crimetrics.surveys.itemcount.findings import Findings
from crimetrics.surveys.itemcount.presentation import describe
from crimetrics.surveys.itemcount.sensitivity import ModelFit, Sensitivity, Trait
from crimetrics.surveys.moments import MomentFit
from crimetrics.surveys.predictions import by_label


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ItemCount(Findings, Result):
    """A list experiment's findings, as text, JSON and a report."""

    def labelled(self, labels: Labels) -> Self:
        return replace(
            self,
            arm_column=labels.of_names(self.arm_column),
            by=labels.of_names(self.by),
            terms={part: tuple(map(labels.of_term, terms)) for part, terms in self.terms.items()},
            predicted=self.predicted and replace(self.predicted, name=labels.of_names(self.predicted.name)),
        )

    def numbers(self) -> dict[str, Any]:
        checks: dict[str, Any] = {"nonresponse": self.skipped} if self.skipped else {}
        if self.direct:
            checks["direct"] = _direct(self.direct)
        if len(self.parts) == 1:
            return _analysis(self.parts[0]) | checks
        tests = [part.types.design_effect_p for part in self.parts if part.types.design_effect_p is not None]
        whole = {
            "n": self.n,
            "difference_in_means": self.double.prevalence if self.double else Estimate(None),
            "prevalence": _headline(self.prevalence),
            "design_effect_p": min(1.0, len(tests) * min(tests)) if tests else None,
        }
        each = {part.name: _analysis(part) for part in self.parts}
        if self.double:
            both = {"double_list": self.double, "groups": by_label(self.groups), "lists": each}
            return whole | _models(self.parts[0].sensitivity) | both | checks
        if self.joint:
            return whole | _models(self.joint, self.arms[1:]) | {"items": each} | checks
        return (
            whole | {"preferred": {"control": None, "dependence": None}, "models": [], "items": each} | checks
        )

    def describe(self) -> Document:
        return describe(self)


def _headline(prevalence: Estimate) -> dict[str, Any]:
    return {"estimate": prevalence.estimate, "ci": prevalence.ci}


def _analysis(part: Analysis) -> dict[str, Any]:
    reported, test = part.sensitivity.reported.model, part.moment_test
    return {
        "n": part.n,
        "difference_in_means": part.difference.prevalence,
        "prevalence": _headline(part.headline),
        "design_effect_p": part.types.design_effect_p,
        **_models(part.sensitivity),
        "respondent_types": part.types,
        "regressions": {fit.method: _least_squares(fit) for fit in part.regressions},
        "predictions": {
            "model": reported,
            "at": by_label(part.predictions),
            "groups": by_label(part.model_groups),
        },
        "groups": by_label(part.groups),
        "covariance": {"model": reported, **vars(part.covariance)},
        "moment_test": {
            "model": reported,
            "prevalence": test.prevalence,
            "coefficients": test.coefficients and _test(test.coefficients),
            "p": test.p,
        },
        "top_count": part.top_count and {**vars(part.top_count), "decisive": part.top_count.is_decisive},
        **(_alternatives(part.alternatives) if part.alternatives else {}),
        **({} if part.link_p is None else {"outcome_link_p": part.link_p}),
    }


def _test(test: ChiSquared) -> dict[str, Any]:
    return {"statistic": test.chi2, "df": test.df, "p": test.p}


def _least_squares(fit: MomentFit) -> dict[str, Any]:
    return {key: value for key, value in vars(fit).items() if key != "influence"}


def _alternatives(found: SideBySide) -> dict[str, Any]:
    return {
        "alternatives": [
            {"covariates": each.covariates, "control_covariates": each.control_covariates, **_model(each.fit)}
            for each in found.models
        ],
        "alternative_tests": [
            {**_test(each.test), "smaller": each.smaller, "larger": each.larger} for each in found.tests
        ],
    }


def _direct(direct: Direct) -> dict[str, Any]:
    misreporters = direct.misreporters
    return {
        "n": direct.n,
        "same_people": direct.same_people,
        **vars(direct.overall),
        "groups": _gaps(direct.groups),
        "at": _gaps(direct.covariates),
        "coefficients": direct.coefficients,
        **({"misreporters": _models(misreporters)} if misreporters else {}),
    }


def _gaps(rows: Sequence[Gap]) -> dict[str, Any]:
    return {row.label: {key: value for key, value in vars(row).items() if key != "label"} for row in rows}


def _models(sensitivity: Sensitivity, items: tuple[str, ...] = ()) -> dict[str, Any]:
    return {
        "n_modelled": sensitivity.n,
        "preferred": sensitivity.preferred.model,
        "preferred_by_bic": sensitivity.preferred_by_bic.model,
        "models": [_model(fit, items) for fit in sensitivity.fits],
        "ratio_tests": [
            {**_test(each.test), "smaller": each.smaller, "larger": each.larger} for each in sensitivity.tests
        ],
    }


def _model(fit: ModelFit, items: tuple[str, ...] = ()) -> dict[str, Any]:
    traits: Mapping[str, Any] = _trait(fit.traits[0])
    if items:
        each = dict(zip(items, map(_trait, fit.traits), strict=True))
        terms = {f"{item}: {term}": log for item in items for term, log in each[item]["coefficients"].items()}
        traits = dict.fromkeys(traits) | {"coefficients": terms, "items": each}
    return {
        **vars(fit.model),
        "same_as": fit.same_as,
        "status": fit.status,
        "rejected": fit.rejected,
        "loglik": fit.loglik,
        "parameters": fit.parameters,
        "aic": fit.aic,
        "bic": fit.bic,
        "fit_to_counts": _test(fit.fit),
        **traits,
        **{f"{name}_coefficients": each.coefficients for name, each in fit.regressions.items()},
        **({"rival_maximum": fit.rival} if fit.rival else {}),
        **({"shares": fit.shares} if fit.shares else {}),
        **({"error_share": fit.shares["errors"].estimate} if "errors" in fit.shares else {}),
    }


def _trait(trait: Trait) -> dict[str, Any]:
    return {
        "prevalence": trait.prevalence.estimate,
        "prevalence_se": trait.prevalence.se,
        "prevalence_ci": trait.prevalence.ci,
        "coefficients": trait.coefficients,
    }
