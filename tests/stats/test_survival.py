"""The numbers for the tied cohort come from R's survival 3.5."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.stats.auc import auc
from crimetrics.stats.calibration import intercept_and_slope, observed_against
from crimetrics.stats.censoring import Censoring
from crimetrics.stats.concordance import concordance_difference, harrell_c, mean_concordance
from crimetrics.stats.cox import log_hazard_ratio
from crimetrics.stats.estimate import Z95
from crimetrics.stats.log_rank import log_rank
from crimetrics.stats.survival import cumulative_incidence

cohorts = st.lists(st.tuples(st.integers(0, 20), st.booleans(), st.integers(0, 6)), min_size=1, max_size=50)


def columns(rows):
    time, event, score = np.array(rows, dtype=float).T
    return time, event > 0, score


def standard_error(rate):
    return math.sqrt(rate.share * (1 - rate.share) / rate.size)


def test_harrell_c_of_five_people():
    assert harrell_c(*columns([(1, 1, 5), (2, 1, 4), (2, 1, 1), (2, 0, 3), (3, 0, 2)])).estimate == 0.75


@given(cohorts)
def test_harrell_c_equals_a_count_of_all_pairs(rows):
    time, event, score = columns(rows)
    first = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    credit = (np.sign(score[:, None] - score) + 1) / 2
    expected = pytest.approx(credit[first].mean()) if first.any() else None
    assert harrell_c(time, event, score).estimate == expected


def test_harrell_c_agrees_with_survival(tied):
    found = harrell_c(tied.time, tied.event, tied.a)
    assert (found.estimate, found.se) == pytest.approx((0.79357420706, 0.016068519787))
    assert harrell_c(tied.time, tied.event, tied.a, tied.people).se == pytest.approx(0.022156706428)
    both = (mean_concordance(tied.time, tied.event, each, None, [slice(None)]) for each in (tied.a, tied.b))
    gap = concordance_difference(tied.event, *both)
    assert (gap.difference, gap.ci[1] - gap.difference) == pytest.approx(
        (0.091954667864, Z95 * 0.017558302624)
    )


def test_cox_agrees_with_survival(tied):
    found = log_hazard_ratio(tied.time, tied.event, tied.a)
    assert (found.estimate, found.se) == pytest.approx((0.72691010874, 0.063314070242))
    assert log_hazard_ratio(tied.time, tied.event, tied.a, tied.people).se == pytest.approx(0.079889774781)


def test_cox_has_no_estimate_for_a_perfect_or_constant_score():
    time, event = np.arange(8.0), np.ones(8, dtype=bool)
    for score in (-time, time < 4, np.ones(8)):
        assert log_hazard_ratio(time, event, score * 1.0).estimate is None


def test_kaplan_meier_agrees_with_survival(tied):
    times = np.array([4.0, 7, 10])
    rates = cumulative_incidence(tied.time, tied.event, times)
    assert [each.share for each in rates] == pytest.approx([0.11813015341, 0.38001375152, 0.64691768261])
    assert list(map(standard_error, rates)) == pytest.approx([0.01875502598, 0.029544451581, 0.036296555075])
    rates = cumulative_incidence(tied.time, tied.event, times, tied.people)
    assert list(map(standard_error, rates)) == pytest.approx([0.024984541785, 0.042721044385, 0.051054911942])


def test_risk_past_the_last_follow_up_is_unknown():
    early, late = cumulative_incidence(np.array([2.0, 3]), np.array([True, False]), np.array([1.0, 4]))
    assert early.estimate.estimate == 0 < early.estimate.ci[1]
    assert late.estimate.estimate is None


@given(cohorts, st.integers(0, 20))
def test_the_weighted_event_rate_is_the_kaplan_meier_risk(rows, horizon):
    time, event, _ = columns([*rows, (20, False, 0)])
    weights = Censoring(time, event, horizon).weights
    assert weights.sum() == pytest.approx(len(time))
    (risk,) = cumulative_incidence(time, event, np.array([horizon]))
    assert np.average(event & (time <= horizon), weights=weights) == pytest.approx(risk.share)


@given(cohorts, st.integers(0, 20))
def test_an_index_loses_nobody_even_where_none_like_them_was_followed_to_the_horizon(rows, horizon):
    time, event, score = columns([*rows, (20, False, 0)])
    assert Censoring(time, event, horizon, score).weights.sum() == pytest.approx(len(time))


def test_the_weighted_rate_has_survivals_standard_errors(tied):
    censoring, event = Censoring(tied.time, tied.event, 10), tied.event & (tied.time <= 10)
    rates = [censoring.rate(event, tied.row >= 0, people) for people in (None, tied.people)]
    assert list(map(standard_error, rates)) == pytest.approx([0.036296555075, 0.051054911942])


def test_a_rows_influence_is_what_one_more_copy_of_it_changes(tied):
    def total(rows):
        censoring = Censoring(tied.time[rows], tied.event[rows], 8)
        return censoring, censoring.weights @ tied.b[rows]

    many = np.tile(tied.row, 100)
    changes = [total(np.append(many, row))[1] - total(many)[1] for row in tied.row[::15]]
    assert total(tied.row)[0].influence(tied.b)[::15] == pytest.approx(changes, abs=1e-3)


def test_copies_of_a_person_leave_the_interval_of_eo_as_it_was(tied):
    rows = np.repeat(tied.row, 3)
    copied = observed_against(tied.risk[rows], tied.event[rows], rows)
    assert (copied.share, copied.size) == pytest.approx((tied.event.mean(), 300))


def test_weighted_measures_agree_with_weights_from_survival(tied):
    censoring, event = Censoring(tied.time, tied.event, 6.5), tied.event & (tied.time <= 6.5)
    weighted = event, tied.risk, None, censoring.weights
    assert auc(event, tied.a, weights=censoring.weights).estimate == pytest.approx(0.85334062187)
    brier = np.average((tied.risk - event) ** 2, weights=censoring.weights)
    assert (brier, intercept_and_slope(*weighted)[1].estimate) == pytest.approx((0.15775635845, 1.5462124418))


def test_the_log_rank_test_agrees_with_survival(tied):
    group, weights = (tied.a // 2).astype(int), 1 + tied.people % 4 / 2 + (tied.row % 5 == 0)
    assert log_rank(tied.time, tied.event, group).chi2 == pytest.approx(148.09656)
    assert log_rank(tied.time, tied.event, group, tied.people, weights).chi2 == pytest.approx(42.3610971)
    assert log_rank(tied.time, tied.event, 0 * group) is None
