"""The report tables that the survey methods share."""

from collections.abc import Mapping, Sequence

from crimetrics.report.table import Cell, Field, Table
from crimetrics.stats.contrasts import exponentiated
from crimetrics.stats.estimate import Estimate
from crimetrics.surveys.predictions import Prevalence

PREVALENCE = Field("prevalence", "Prevalence (95% interval)", "percent")
P = Field("p", "p", "p")
PREDICTIONS_NOTE = "The prevalence if everyone had this value and kept their other covariates."
GROUPS_METHODS = (
    "Each group's prevalence comes from its own answers, limited to 0 to 100%. A difference is that of the "
    "limited estimates, with an interval that also covers the Wald interval of the unlimited ones, and no "
    "adjustment for multiple comparisons."
)


def odds_table(
    title: str, coefficients: Mapping[str, Estimate], p_values: Mapping[str, float | None]
) -> Table:
    """The intercept, which has no p-value, gets no odds ratio."""
    fields = [
        Field("term", "Term"),
        Field("odds_ratio", "Odds ratio (95% interval)", "decimal", 2),
        P,
        Field("coefficient", "Log odds", "decimal"),
        Field("se", "SE", "decimal"),
    ]
    rows: list[list[Cell]] = [
        [term, exponentiated(log) if term in p_values else "", p_values.get(term, ""), log.estimate, log.se]
        for term, log in coefficients.items()
    ]
    return Table("odds_ratios", title, fields, rows, headline=True)


def prevalence_table(
    name: str, title: str, found: Sequence[Prevalence], note: str, headline: bool = False
) -> Table:
    sized = any(each.people for each in found)
    fields = [
        Field("group", "Group"),
        *([Field("n", "People", "count")] if sized else []),
        PREVALENCE,
        Field("difference", "Difference from the first", "percent"),
        P,
    ]
    rows: list[list[Cell]] = []
    for each in found:
        tested: list[Cell] = [each.difference.value, each.difference.p] if each.difference else ["", ""]
        rows.append([each.label, *([each.people] if sized else []), each.prevalence, *tested])
    return Table(name, title, fields, rows, note, headline)
