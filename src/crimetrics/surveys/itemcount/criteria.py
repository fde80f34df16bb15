"""Tests of the models: against the observed counts, and against each other."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import xlogy

from crimetrics.arrays import Floats
from crimetrics.stats.homogeneity import ChiSquared, chi_squared
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.itemcount.model import Model
from crimetrics.surveys.tally import Tally

Named = TypeVar("Named")

FIT_LEVEL = 0.05
RATIO_LEVEL = 0.01
"""The level of the likelihood-ratio tests: stricter, because a model meets several larger ones."""


@dataclass(frozen=True)
class RatioTest:
    smaller: Model
    larger: Model
    test: ChiSquared


def design_effect(answers: Answers) -> float:
    """The mean design effect of the counts' shares: what a complex design multiplies a deviance by."""
    if not answers.sampling.is_complex:
        return 1.0
    tally = Tally(answers.sampling, answers.count, answers.arm)
    counts, arm = tally.answers
    seen = np.flatnonzero(tally.mass)
    shares = [tally.mean(counts == counts[cell], arm == arm[cell]) for cell in seen]
    relative = np.diag(tally.covariance(*shares)) / np.square([share.value for share in shares])
    total = float(relative @ tally.mass[seen])
    return total / (len(seen) - len(answers.arms)) if total > 1e-9 else 1.0


def fit_to_counts(fitted: Fitted, expected: Floats, scale: float) -> ChiSquared:
    """The deviance of the table of counts by arm. Slopes are not fitted to it, so cost no freedom."""
    likelihood, patterns = fitted.likelihood, fitted.likelihood.patterns
    df = patterns.table_shares - sum(part.fitted_to_counts for part in likelihood.parts.values())
    deviance = 2 * (xlogy(patterns.table, patterns.table) - xlogy(patterns.table, expected)).sum()
    return deviance_test(deviance / scale, df)


def nesting(models: Collection[Model], answers: Answers) -> list[tuple[Model, Model]]:
    """Each model with each that contains it."""
    items, has_covariates = answers.items, len(answers.control.names) > 1
    return [(a, b) for a in models for b in models if a.lies_within(b, items, has_covariates)]


def ratio_test(smaller: Fitted, larger: Fitted, scale: float) -> RatioTest:
    gain, df = larger.loglik - smaller.loglik, larger.likelihood.size - smaller.likelihood.size
    return RatioTest(smaller.likelihood.model, larger.likelihood.model, deviance_test(2 * gain / scale, df))


def next_larger(nested: Sequence[tuple[Model, Model]]) -> list[tuple[Model, Model]]:
    """The pairs with no other model between them."""
    return [(a, b) for a, b in nested if not any((between, b) in nested for c, between in nested if c == a)]


def rejected_models(
    fits: Mapping[Model, Fitted],
    misfits: Collection[Model],
    nested: Sequence[tuple[Model, Model]],
    scale: float,
) -> set[Model]:
    """Those that miss the counts or are beaten."""

    def beats(larger: Model, smaller: Model) -> bool:
        # Against a fit on the boundary, the ratio is not chi-square.
        p = ratio_test(fits[smaller], fits[larger], scale).test.p
        return fits[larger].diagnosis.prevalence_holds and p < RATIO_LEVEL

    wins = [(a, b) for a, b in next_larger(nested) if beats(b, a)]
    # A model that beats another is also tried against those inside that one.
    wins += [(inner, b) for a, b in wins for inner, outer in nested if outer == a and beats(b, inner)]
    return coherently_rejected({*misfits, *(a for a, _ in wins)}, nested)


def coherently_rejected(failed: set[Named], nested: Sequence[tuple[Named, Named]]) -> set[Named]:
    """A model stands if one inside it does, as in closed testing: it allows all that that one allows."""
    return {model for model in failed if all(inner in failed for inner, outer in nested if outer == model)}


def deviance_test(deviance: float, df: int) -> ChiSquared:
    """Its p is NaN where there are no degrees of freedom."""
    deviance = max(float(deviance), 0.0)
    return chi_squared(deviance, df) if df > 0 else ChiSquared(deviance, 0, math.nan)
