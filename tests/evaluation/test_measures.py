"""Weights, competing events and horizons reach every estimate and its standard error.

The numbers come from R's survival, survey and riskRegression, on the tied cohort.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crimetrics.cohort.cohort import Cohort
from crimetrics.data.loading import load
from crimetrics.evaluation.evaluate import evaluate
from crimetrics.evaluation.performance import assess
from crimetrics.evaluation.score import Score, Scored
from crimetrics.evaluation.splits import Splits
from crimetrics.stats.estimate import Z95
from crimetrics.validation.inputs import Choices, prepare
from crimetrics.validation.study import study


def weights(tied):
    return 1 + tied.people % 4 / 2 + (tied.row % 5 == 0)


def died(tied):
    return ~tied.event & (tied.row % 3 == 0)


def standard_error(rate):
    return (rate.share * (1 - rate.share) / rate.size) ** 0.5


@pytest.mark.parametrize(
    ("clustered", "errors"),
    [
        (False, (0.01658514817, 0.066083047907, 0.13941491434, 0.012679260564, 0.040587887117)),
        (True, (0.023347963455, 0.084463559899, 0.1755984662, 0.016085305537, 0.050952553532)),
    ],
)
def test_sampling_weights_agree_with_survival_and_survey(tied, clustered, errors):
    cohort = Cohort(tied.event, tied.people if clustered else None, tied.time, sampling_weights=weights(tied))
    scored = Scored(Splits.whole(cohort), Score("a", tied.a, tied.risk, cutoff=3))
    found = assess(scored)
    estimates = found["c_index"], scored.log_hazard_ratio, found["slope"], found["brier"]
    assert [each.estimate for each in (*estimates, found["sensitivity"], found["eo"])] == pytest.approx(
        [0.79961855603, 0.73999600356, 0.85091318045, 0.22872783782, 0.61550387597, 0.74446793517]
    )
    # A Wilson interval's end is 1.96 standard errors from the estimate, taking the variance at that end.
    share, low = found["sensitivity"].estimate, found["sensitivity"].ci[0]
    implied = (share - low) / Z95 * (share * (1 - share) / (low * (1 - low))) ** 0.5
    assert [*(each.se for each in estimates), implied] == pytest.approx(errors)


def test_weighted_cumulative_incidence_agrees_with_survfit(tied):
    cohort = Cohort(tied.event, None, tied.time, (5, 8), died(tied), weights(tied))
    for rates in (
        cohort.incidence(np.array([5.0, 8])),
        [cohort.at(each).censoring.rate(cohort.at(each).event, tied.row >= 0) for each in cohort.horizons],
    ):
        assert [each.share for each in rates] == pytest.approx([0.18225072031, 0.44422489905])
        assert list(map(standard_error, rates)) == pytest.approx([0.024015798808, 0.032171145168])


def test_each_horizon_agrees_with_risk_regression(tied):
    cohort = Cohort(tied.event, None, tied.time, (5.5, 8.5), died(tied))
    score = Score("risk", tied.risk, tied.risk, True, earlier_risks={5.5: 0.6 * tied.risk})
    found = evaluate(Scored(Splits.whole(cohort), score)).numbers()
    early, late = found["horizons"]["5.5"], found["horizons"]["8.5"]
    assert (early["auc"], late["auc"]) == pytest.approx((0.81574848993, 0.85597913340))
    assert (early["brier"], late["brier"]) == pytest.approx((0.12661472430, 0.16418785894))
    assert (found["auc"], found["mean_brier"]) == (late["auc"], (early["brier"] + late["brier"]) / 2)


def figures(cohort, risk, folds=None):
    splits = Splits.whole(cohort)
    if folds is not None:
        splits = Splits(cohort, tuple(np.flatnonzero(folds == fold) for fold in range(3)), "folds")
    found = assess(Scored(splits, Score("risk", risk[splits.rows], risk[splits.rows], True, cutoff=0.5)))
    return found.measures | {"observed": found.observed}


@settings(max_examples=6)
@given(st.integers(0, 999), st.booleans())
def test_a_whole_weight_acts_like_copies_and_its_scale_like_nothing(seed, in_folds):
    rng = np.random.default_rng(seed)
    risk, copies = rng.uniform(0.1, 0.9, 150), rng.integers(1, 4, 150)
    time, cause = rng.exponential(1 / risk), rng.integers(0, 4, 150)
    cohort = Cohort(cause > 1, None, time, (1.5,), cause == 1, copies * 1.0)
    folds, rows = np.arange(150) % 3 if in_folds else None, np.repeat(np.arange(150), copies)
    weighted = figures(cohort, risk, folds)
    copied = figures(
        replace(cohort.take(rows), sampling_weights=None), risk[rows], folds[rows] if in_folds else None
    )
    scaled = figures(replace(cohort, sampling_weights=copies / 1000), risk, folds)
    for key, each in weighted.items():
        assert scaled[key].ci == pytest.approx(each.ci), key
        # Copies tie, and Efron's method treats ties as if they were apart.
        assert "hazard" in key or copied[key].estimate == pytest.approx(each.estimate), key


def test_a_whole_study_carries_horizons_competing_events_and_weights(tied):
    rows = pd.DataFrame({"risk": tied.risk, "a": tied.a, "time": tied.time, "w": weights(tied)})
    rows = rows.assign(status=tied.event + 2 * died(tied), group=tied.people % 2)
    columns = {"outcome": "status", "score": "risk,a", "time": "time", "weights": "w", "by": "group"}
    choices = Choices(horizons=(8, 5), competing=2, cutoff="a=3")
    inputs = prepare(load(rows, columns), choices)
    result = study(replace(inputs, cohort=replace(inputs.cohort, censoring_indices={})), choices)
    table = result.tables["horizons"].query("score == 'risk'")
    assert table.observed.tolist() == pytest.approx([0.18225072031, 0.44422489905])
    # The stated risks are for the last horizon alone.
    assert table.brier.isna().tolist() == [True, False]
    text = " ".join([result.document.basis, *result.document.methods])
    assert all(words in text for words in ("weights in w, the risk is 44.4%", "Aalen–Johansen", "competing"))
