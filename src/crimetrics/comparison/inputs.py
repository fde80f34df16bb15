"""Everything that is checked and settled before any model is loaded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from crimetrics.cohort.intake import Intake, take_in
from crimetrics.cohort.summary import Definition
from crimetrics.comparison.cases import Cases
from crimetrics.comparison.design import Design
from crimetrics.comparison.fitting import Study
from crimetrics.comparison.partitioning import plan
from crimetrics.comparison.reading import read_cases
from crimetrics.comparison.splitting import Splitter
from crimetrics.data.dataset import Dataset
from crimetrics.data.names import Spec
from crimetrics.evaluation.leaks import find_leaks, refuse_leaks


@dataclass(frozen=True, eq=False)
class Inputs:
    dataset: Dataset
    names: Definition
    study: Study
    splitter: Splitter | None = None


def prepare(
    dataset: Dataset,
    predictors: Spec,
    event: object | None,
    protocol: str,
    folds: int,
    repeats: int | None,
    seed: int,
    notes: list[str],
    splitter: Splitter | None = None,
    **follow_up: Any,
) -> Inputs:
    """`follow_up` holds any further options of `take_in`."""
    # Arrow would keep all the memory that reading took, which the fits need.
    pa.default_memory_pool().release_unused()
    intake = take_in(dataset, event, **follow_up, needs_horizon=True)
    if split := intake.dataset.many("split"):
        intake = intake.drop(np.any([each.missing for each in split], axis=0), "neither training nor test")
        splitter = splitter or Splitter(split[0].name)
    cases = read_cases(intake.dataset, intake.checked, predictors, notes, splitter)
    design = plan(cases, protocol, folds, repeats, seed)
    values, ever = (line[design.training] for line in cases.values), cases.cohort.ever[design.training]
    notes += refuse_leaks(
        find_leaks(cases.inputs, values, ever, cases.terms), dataset, "predictors", "training row"
    )
    study = Study(_with_censoring(cases, design, intake), design, seed)
    return Inputs(intake.dataset, intake.names, study, splitter)


def _with_censoring(cases: Cases, design: Design, intake: Intake) -> Cases:
    """Test rows have a model of censoring of their own, so that their times move no weight in the tuning."""
    if not cases.cohort.horizons:
        return cases
    indices = intake.censoring_indices(None if design.rotating else design.training[np.argsort(cases.origin)])
    in_order = {horizon: index[cases.origin] for horizon, index in indices.items()}
    return replace(cases, cohort=replace(cases.cohort, censoring_indices=in_order))
