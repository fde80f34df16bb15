"""Cautions about a randomized response result, and the reason for each gap in it."""

from collections.abc import Iterator

from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.report.wording import counted, listed
from crimetrics.surveys.disclosure import ungrouped_notes
from crimetrics.surveys.randomized.findings import Findings


def notes(result: Findings, unfit: int, extrapolated: list[str]) -> Iterator[str]:
    """`unfit` counts the answers that their covariates keep out of the regression."""
    if result.prevalence.se is None:
        yield "The answers show no sampling variation, so there is no standard error."
    if result.prevalence.estimate in (0, 1):
        yield (
            f"The estimate lies at its limit of {result.prevalence.estimate:.0%}, where the log odds are "
            "infinite. Report the interval."
        )
    if result.regression_n:
        yield from _regression_notes(result, unfit, extrapolated)
    compared = [*result.groups, *result.by_method.rows]
    compared += [row for within in result.methods_in_groups.values() for row in within.rows]
    if untested := dict.fromkeys(
        row.label for row in compared if row.difference and row.difference.p is None
    ):
        yield (
            f"The difference has no interval for {listed(untested)}: that group or the first lies in one "
            "cluster, or their answers do not vary."
        )
    yield from ungrouped_notes(result.pooled_n, result.groups, result.by)
    shown = {row.label for row in result.by_method.rows}
    if len(result.asked) > 1 and (small := [each.label for each in result.asked if each.label not in shown]):
        yield f"Too few people were asked under {listed(small)} to show that method by itself."
    has_direct = result.n > result.pooled_n or all(each.design == "direct" for each in result.asked)
    if has_direct and (result.by or result.truth):
        yield (
            f"Direct answers of fewer than {SMALLEST_GROUP} people are never shown. Where subtraction would "
            f"give them away, {SMALLEST_GROUP} random people of the largest group are left out with them."
        )
    checked = result.accuracies.values()
    if result.truth and (
        len(checked) < len(result.asked) or any(each.bias.estimate is None for each in checked)
    ):
        yield (
            f"Against {result.truth}, a method needs {SMALLEST_GROUP} people with the trait for its "
            "sensitivity, as many without it for its false positive rate, and both for the other measures."
        )


def _regression_notes(result: Findings, unfit: int, extrapolated: list[str]) -> Iterator[str]:
    assert result.regression_n
    if unfit:
        yield (
            f"The regression leaves out {counted(unfit, 'answer')} with a missing covariate, or in a "
            f"category of fewer than {SMALLEST_GROUP} people. The prevalence keeps them."
        )
    if result.regression_n + unfit < result.n:
        yield (
            "The regression leaves out the direct answers. To include them, add the column of designs to "
            "--covariates."
        )
    if result.fitted_prevalence is None:
        unknown = [term for term, each in result.coefficients.items() if each.estimate is None]
        yield (
            f"There is no estimate for {listed(unknown) or 'the fitted chances'}, and no predictions: the "
            "best fit gives some people a chance of exactly 0 or 1. Use fewer covariates, merge categories, "
            "or compare groups with --by."
        )
        return
    if {0, 1} & set(result.prevalence.ci or ()):
        yield (
            "The answers cannot rule out that nobody (or everybody) has the trait, so each prediction's "
            "interval runs to that end."
        )
    if extrapolated:
        yield f"Predictions at {listed(extrapolated)} go beyond the values in the data."
