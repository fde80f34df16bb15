"""The models' coefficients as report tables."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from crimetrics.report.table import Cell, Field, Table
from crimetrics.stats.contrasts import exponentiated
from crimetrics.stats.estimate import Estimate
from crimetrics.surveys.itemcount.alternatives import SideBySide
from crimetrics.surveys.itemcount.fitted import Covariance
from crimetrics.surveys.itemcount.outcome import Predicted
from crimetrics.surveys.itemcount.parts.outcome import SPREAD_TERM, TRAIT_TERM
from crimetrics.surveys.itemcount.sensitivity import ModelFit, Sensitivity
from crimetrics.surveys.itemcount.tables import verdict, with_rejection
from crimetrics.surveys.tables import PREVALENCE, P, odds_table

_TERM = Field("term", "Term", words={"logit_rho": "Correlation between the items (logit)"})
_SE = Field("se", "SE", "decimal")
_PARTS = {"control": "Control count", "liar": "Lying", "error": "Careless answers", "outcome": "Outcome"}


def trait_table(fit: ModelFit, item: int = 0) -> Table:
    trait = fit.traits[item]
    return odds_table(f"Odds of having the trait ({with_rejection(fit)})", trait.coefficients, trait.p_values)


def control_table(fit: ModelFit) -> Table:
    title = f"Model of the control count ({fit.model.label})"
    return _log_odds_table("control_coefficients", title, fit.regressions["control"].coefficients)


def liars_table(fit: ModelFit) -> Table:
    found = fit.regressions["liar"].coefficients if "liar" in fit.regressions else {}
    return _log_odds_table("liar_coefficients", f"Lying among those tempted ({fit.model.label})", found)


def outcome_table(fit: ModelFit, predicted: Predicted) -> Table:
    found, model = fit.regressions["outcome"], with_rejection(fit)
    if predicted.event is not None:
        title = f"Odds of {predicted.name} = {predicted.event} ({model})"
        return replace(odds_table(title, found.coefficients, found.p_values), name="outcome")
    fields = [_TERM, Field("coefficient", "Change in the mean (95% interval)", "decimal"), P, _SE]
    rows: list[list[Cell]] = [
        [term, each, "" if term == SPREAD_TERM else found.p_values.get(term, ""), each.se]
        for term, each in found.coefficients.items()
    ]
    return Table("outcome", f"Regression of {predicted.name} ({model})", fields, rows, headline=True)


def effects_table(sensitivity: Sensitivity, predicted: Predicted) -> Table:
    heading = "Change in the mean" if predicted.event is None else "Odds ratio"
    fields = [
        Field("model", "Control count, dependence"),
        Field("effect", f"{heading} (95% interval)", "decimal", 2),
        Field("verdict", "Verdict"),
    ]
    rows: list[list[Cell]] = []
    for fit in sensitivity.fits:
        effect = fit.regressions["outcome"].coefficients[TRAIT_TERM]
        rows.append(
            [
                fit.model.label,
                effect if predicted.event is None else exponentiated(effect),
                verdict(sensitivity, fit),
            ]
        )
    return Table("outcome_effects", f"The trait's effect on {predicted.name} under each model", fields, rows)


def covariance_table(covariance: Covariance, fit: ModelFit) -> Table:
    own = [at for at, term in enumerate(covariance.terms) if term.startswith("trait: ")]
    names = [covariance.terms[at].removeprefix("trait: ") for at in own]
    fields = [_TERM, *(Field(f"with {name}", name, "decimal", 5) for name in names)]
    rows = [[name, *covariance.matrix[at, own].tolist()] for name, at in zip(names, own, strict=True)]
    title = f"Covariances of the trait's coefficients ({fit.model.label})"
    return Table("covariance", title, fields, rows, "Those of all the coefficients are in result.json.")


def alternative_tables(found: SideBySide) -> Iterator[Table]:
    yield _formulas_table(found)
    yield _side_by_side_table(found)
    fields = [
        Field("smaller", "Model", "count"),
        Field("larger", "Against", "count"),
        Field("statistic", "Chi-square", "decimal", 2),
        Field("df", "df", "count"),
        P,
    ]
    rows = [[each.smaller, each.larger, *vars(each.test).values()] for each in found.tests]
    note = "A small p favours the larger model. Models that are not nested are compared by AIC."
    yield Table("alternative_tests", "Tests between nested formulas", fields, rows, note, headline=True)


def _formulas_table(found: SideBySide) -> Table:
    fields = [
        Field("model", "Model", "count"),
        Field("covariates", "Trait"),
        Field("control_covariates", "Control count"),
        Field("distribution", "Distribution, dependence"),
        PREVALENCE,
        Field("aic", "AIC", "decimal", 1),
    ]
    rows: list[list[Cell]] = [
        [
            at,
            each.covariates,
            each.control_covariates,
            with_rejection(each.fit),
            each.fit.prevalence,
            each.fit.aic,
        ]
        for at, each in enumerate(found.models, start=1)
    ]
    return Table("formulas", "The formulas, fitted to the same people", fields, rows, headline=True)


def _side_by_side_table(found: SideBySide) -> Table:
    fits = [each.fit for each in found.models]
    fields = [Field("part", "Part"), _TERM]
    for at in range(1, len(fits) + 1):
        fields += [Field(f"model_{at}", f"Model {at}", "decimal"), Field(f"se_{at}", "SE", "decimal")]
    parts = {"Trait": [fit.traits[0].coefficients for fit in fits]}
    parts |= {
        _PARTS[name]: [fit.regressions[name].coefficients for fit in fits] for name in fits[0].regressions
    }
    rows: list[list[Cell]] = []
    for part, models in parts.items():
        for term in dict.fromkeys(term for own in models for term in own):
            pairs = ((own[term].estimate, own[term].se) if term in own else ("", "") for own in models)
            rows.append([part, term, *(cell for pair in pairs for cell in pair)])
    rows.append(["Log-likelihood", "", *(cell for fit in fits for cell in (fit.loglik, ""))])
    return Table("alternatives", "Coefficients side by side", fields, rows, headline=True)


def _log_odds_table(name: str, title: str, coefficients: Mapping[str, Estimate]) -> Table:
    fields = [_TERM, Field("coefficient", "Log odds (95% interval)", "decimal"), _SE]
    return Table(name, title, fields, [[term, log, log.se] for term, log in coefficients.items()])
