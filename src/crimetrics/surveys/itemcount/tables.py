"""The likelihood models as report tables."""

from collections.abc import Sequence

from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted
from crimetrics.surveys.itemcount.analysis import Analysis
from crimetrics.surveys.itemcount.sensitivity import ModelFit, Sensitivity
from crimetrics.surveys.tables import PREVALENCE, P

HEADLINE = "Headline (no model)"
DIFFERENCE = "Difference in means, unlimited"
SHARES = {
    "errors": "Careless answers",
    "ceiling_liars": "Ceiling liars, of everyone",
    "ceiling_lying": "Ceiling liars, of those tempted",
    "floor_liars": "Floor liars, of everyone",
    "floor_lying": "Floor liars, of those tempted",
    "denying": "Deny it, of those with the trait",
    "outcome_with_trait": "Outcome, with the trait",
    "outcome_without_trait": "Outcome, without it",
}

_MODEL = Field("model", "Control count, dependence")
_CRITERIA = (
    Field("aic", "AIC", "decimal", 1),
    Field("bic", "BIC", "decimal", 1),
    Field("fit_p", "Fit p", "p"),
    Field("verdict", "Verdict"),
)
_DF = Field("df", "df", "count")


def verdict(sensitivity: Sensitivity, fit: ModelFit) -> str:
    several = len(sensitivity.fits) > 1
    marks = {
        "preferred": several and fit is sensitivity.preferred,
        "best BIC": fit is sensitivity.preferred_by_bic and fit is not sensitivity.preferred,
        "rejected": fit.rejected,
        fit.status: fit.status != "interior",
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)


def with_rejection(fit: ModelFit) -> str:
    """The model's name, which says so if the data reject it."""
    return f"{fit.model.label}; rejected by the data" if fit.rejected else fit.model.label


def sensitivity_table(part: Analysis) -> Table:
    free = {HEADLINE: part.headline, DIFFERENCE: part.difference.prevalence}
    rows: list[list[Cell]] = [[name, found, "", "", "", ""] for name, found in free.items()]
    rows += [
        [fit.model.label, fit.prevalence, *_criteria(part.sensitivity, fit)] for fit in part.sensitivity.fits
    ]
    note = (
        "A model names the distribution of the count of the other items, and how that count depends on the "
        "trait: not at all (none), by one added term (shift), or in every parameter (full). The preferred "
        "model has the lowest AIC. A rejected one does not reproduce the counts (fit p below 0.05), or a "
        "larger model fits clearly better; but it stands if a model inside it does."
    )
    fields = [_MODEL, PREVALENCE, *_CRITERIA]
    return Table("models", "Prevalence under each model", fields, rows, note, headline=True)


def joint_table(joint: Sensitivity, items: Sequence[str]) -> Table:
    fields = [_MODEL, *(Field(f"prevalence_{item}", item, "percent") for item in items), *_CRITERIA]
    rows = [
        [fit.model.label, *(trait.prevalence for trait in fit.traits), *_criteria(joint, fit)]
        for fit in joint.fits
    ]
    note = (
        "One model of the control count serves all arms. With none, each trait is independent of it; "
        "with shift, the count is a term in each item's regression."
    )
    return Table("joint_models", "Prevalence with all arms in one model", fields, rows, note)


def likelihood_table(sensitivity: Sensitivity) -> Table:
    fields = [
        _MODEL,
        Field("loglik", "Log-likelihood", "decimal"),
        Field("parameters", "Parameters", "count"),
        Field("deviance", "Deviance of the counts", "decimal", 2),
        _DF,
        Field("same_as", "Same model as" if any(fit.same_as for fit in sensitivity.fits) else ""),
    ]
    rows: list[list[Cell]] = [
        [
            fit.model.label,
            fit.loglik,
            fit.parameters,
            fit.fit.chi2,
            fit.fit.df,
            "; ".join(model.label for model in fit.same_as),
        ]
        for fit in sensitivity.fits
    ]
    return Table("likelihoods", "Likelihoods and fit", fields, rows)


def ratio_table(sensitivity: Sensitivity) -> Table:
    fields = [
        Field("smaller", "Model"),
        Field("larger", "Against"),
        Field("statistic", "Chi-square", "decimal", 2),
    ]
    rows: list[list[Cell]] = [
        [each.smaller.label, each.larger.label, each.test.chi2, each.test.df, each.test.p]
        for each in sensitivity.tests
    ]
    note = "A small p favours the larger model. It is only a guide where either fit is on the boundary."
    return Table("ratio_tests", "Likelihood-ratio tests", [*fields, _DF, P], rows, note)


def counts_table(sensitivity: Sensitivity) -> Table:
    fields = [Field("count", "Count", "count")]
    for arm in ("control", "treated"):
        fields += [
            Field(f"{arm}_observed", f"{arm.title()} arm", "count"),
            Field(f"{arm}_expected", "Expected", "decimal", 1),
        ]
    observed, fit = sensitivity.observed, sensitivity.preferred
    rows: list[list[Cell]] = [
        [count, *(float(table[arm, count]) for arm in (0, 1) for table in (observed, fit.expected))]
        for count in range(observed.shape[1])
    ]
    rows[-1][1:3] = "", ""
    return Table("counts", f"People by count, observed and expected ({fit.model.label})", fields, rows)


def shares_table(
    sensitivity: Sensitivity, name: str = "shares", title: str = "Shares under each model"
) -> Table:
    keys = list(sensitivity.fits[0].shares)
    fields = [
        _MODEL,
        PREVALENCE,
        *(Field(key, SHARES[key], "percent") for key in keys),
        _CRITERIA[0],
        _CRITERIA[-1],
    ]
    rows: list[list[Cell]] = [
        [fit.model.label, fit.prevalence, *fit.shares.values(), fit.aic, verdict(sensitivity, fit)]
        for fit in sensitivity.fits
        if keys
    ]
    return Table(name, title, fields, rows, "These rest wholly on each model's assumptions.")


def checks_table(part: Analysis) -> Table:
    fields = [Field("check", "Check"), Field("estimate", "Estimate (95% interval)", "percent"), P]
    rows: list[list[Cell]] = []
    test, top = part.moment_test, part.top_count
    if test.prevalence:
        rows.append(
            ["Model's prevalence less the difference in means", test.prevalence.value, test.prevalence.p]
        )
    if both := test.coefficients:
        found = f"chi-square {both.chi2:.2f}, {both.df} df"
        rows.append([f"Model's coefficients against the two-step regression's ({found})", "", both.p])
    if top:
        people = counted(top.people, "person", "people")
        rows.append(
            [f"Preferred model without the {people} with a count of {top.count}", top.prevalence_without, ""]
        )
    note = (
        "Careless answers, or a wrong distribution of the control count, move a likelihood fit further than "
        "a mean. A small p is a sign of either."
    )
    title = f"Checks for careless answers ({part.sensitivity.reported.model.label})"
    return Table("careless_checks", title, fields, rows, note)


def _criteria(sensitivity: Sensitivity, fit: ModelFit) -> list[Cell]:
    return [fit.aic, fit.bic, fit.fit.p, verdict(sensitivity, fit)]
