"""The outcome that the trait may predict: reading it, and a test of the link that needs no model."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.column import Column
from crimetrics.data.roles import as_binary, as_numbers
from crimetrics.surveys.itemcount.answers import Answers
from crimetrics.surveys.moments import Regressors, linear_regression

_OUTCOME = "(outcome)"
LEAST_NUMBERS = 4
"""Fewer distinct numbers are yes and no with a stray code, or categories."""


@dataclass(frozen=True)
class Predicted:
    name: str
    event: str | None
    """None for a number."""


def read_outcome(column: Column, event: object | None) -> tuple[Floats, Predicted]:
    """Each row's outcome, NaN where it is missing."""
    name = column.label or column.name
    if event is None and np.isfinite(column.numbers).sum() >= LEAST_NUMBERS:
        return as_numbers(column), Predicted(name, None)
    found = as_binary(column, event)
    return found.values, Predicted(name, found.event)


def link_p(answers: Answers) -> float | None:
    """Whether the difference in means varies with the outcome, as it does if the trait goes with it."""
    assert answers.outcome is not None
    design = answers.design(answers.options["outcome"])
    names = (*design.names, _OUTCOME)
    widened = Regressors(names, np.vstack([design.matrix.T, answers.outcome]), np.eye(len(names)))
    found = linear_regression(answers.oriented, answers.treated, widened, widened, answers.sampling)
    return None if found.problem else answers.sampling.p_value(found.coefficients[_OUTCOME])
