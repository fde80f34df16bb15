"""List-experiment estimators that need no distribution for the control count.

Each takes checked, complete arrays (whole counts; `treated` as booleans, with both arms present) and the
`Sampling` of the same rows. With several sensitive items, call it for each item's arm and the control arm,
with `sampling.take`. Each result is frozen and fit for JSON; `tables` presents them.
"""

from crimetrics.surveys.moments.difference import Difference, difference_in_means
from crimetrics.surveys.moments.direct import DirectComparison, compare_with_direct, compare_with_others
from crimetrics.surveys.moments.double import DoubleList, double_list
from crimetrics.surveys.moments.nonresponse import Nonresponse, nonresponse
from crimetrics.surveys.moments.regression import (
    MomentFit,
    Regressors,
    linear_regression,
    two_step_regression,
)
from crimetrics.surveys.moments.respondents import RespondentTypes, respondent_types, within_the_scale

__all__ = [
    "Difference",
    "DirectComparison",
    "DoubleList",
    "MomentFit",
    "Nonresponse",
    "Regressors",
    "RespondentTypes",
    "compare_with_direct",
    "compare_with_others",
    "difference_in_means",
    "double_list",
    "linear_regression",
    "nonresponse",
    "respondent_types",
    "two_step_regression",
    "within_the_scale",
]
