"""Risks that are fitted to the cohort itself, and therefore judged by cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.evaluation.performance import flattened
from crimetrics.stats.auc import has_both_classes
from crimetrics.stats.clusters import weighted_mean
from crimetrics.stats.estimate import Estimate, wald
from crimetrics.stats.folds import each_fold
from crimetrics.stats.logistic import has_logit, logit
from crimetrics.stats.recalibration import Recalibration, cross_validated_risks, recalibrate

FOLDS = 5


@dataclass(frozen=True)
class Update:
    """A recalibration of stated risks' logits, and what it would gain."""

    method: str
    fitted: Recalibration
    brier: float
    change: Estimate
    """In the Brier score, from the stated risks to the new ones. Below 0 is better."""

    def numbers(self) -> dict[str, Any]:
        return {
            "method": self.method,
            **vars(self.fitted),
            "brier": self.brier,
            **flattened({"change": self.change}),
        }


def local_risks(
    cohort: Cohort, scores: Floats, seed: int, slope: float | None = None, rows: Ints | slice = slice(None)
) -> tuple[Recalibration, Floats] | None:
    """The recalibration on all of `rows`, and their cross-validated risks. None if events are too few."""
    event, folds = cohort.event[rows], cohort.folds(FOLDS, np.random.default_rng(seed))[rows]
    weights = None if cohort.weights is None else cohort.weights[rows]
    trainable = (
        has_both_classes(event[~held], None if weights is None else weights[~held])
        for held in each_fold(folds)
    )
    if not (len(event) and all(trainable)):
        return None
    whole = recalibrate(scores, event, weights, slope=slope)
    # The last step is taken after the test, so that the error is far below this tolerance.
    return whole, cross_validated_risks(
        scores, event, folds, weights, slope=slope, near=whole, tolerance=1e-4
    )


def updates(cohort: Cohort, risk: Floats, seed: int) -> tuple[Update, ...]:
    """A new intercept, then a new slope too. Risks of exactly 0 or 1 stay as they are."""
    rows, found = np.flatnonzero(has_logit(risk)), []
    for method, slope in (("new intercept", 1.0), ("new intercept and slope", None)):
        fitted = local_risks(cohort, logit(risk[rows]), seed, slope, rows)
        # A negative slope would turn the score round.
        if fitted is None or fitted[0].slope <= 0:
            continue
        updated = risk.copy()
        updated[rows] = fitted[1]
        errors = np.square(updated - cohort.event)
        change = weighted_mean(errors - np.square(risk - cohort.event), cohort.clusters, cohort.weights)
        found.append(
            Update(method, fitted[0], float(np.average(errors, weights=cohort.weights)), wald(*change))
        )
    return tuple(found)
