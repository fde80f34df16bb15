"""Reference values are from R's survival package."""

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthCoxPH
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from crimetrics.stats import cox
from crimetrics.stats.concordance import harrell_c
from crimetrics.stats.cox import fit_cox
from crimetrics.stats.partial_likelihood import PartialLikelihood, RiskSets
from crimetrics.stats.proportionality import proportionality_p_values


def errors(fit):
    return np.sqrt(np.diag(fit.covariance))


def drawn(seed, rows=80):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(rows, 3))
    return columns, rng.exponential(np.exp(-columns[:, 0])), rng.random(rows) < 0.7


def test_tied_times_agree_with_survival(tied):
    fit = fit_cox(np.column_stack([tied.a, tied.b]), tied.time, tied.event)
    assert fit.coefficients == pytest.approx([0.78672459696, -0.15020364495])
    assert errors(fit) == pytest.approx([0.086235456807, 0.146141702629])
    assert fit.loglik == pytest.approx(-711.32349952)
    hazard = fit.cumulative_hazard(np.array([0, 4, 7.5, 10])) * np.exp(fit.log_hazard(np.array([2, 1])))
    assert hazard == pytest.approx([0, 0.056134347256, 0.292448042820, 1.104785181408])
    assert proportionality_p_values(fit, [[0], [1], [0, 1]]) == pytest.approx(
        [0.83773006299, 0.96313697812, 0.95951089242]
    )


def test_weights_clusters_and_ridge_agree_with_survival(tied):
    rows, weights = (np.column_stack([tied.a, tied.b]), tied.time, tied.event), 1.0 + tied.row % 4
    fit = fit_cox(*rows, weights=weights)
    assert fit.coefficients == pytest.approx([0.87091479169, -0.31050962870])
    assert errors(fit) == pytest.approx([0.10735122429, 0.17100315515])
    by_person = [np.bincount(tied.people, each) for each in fit.influence]
    assert np.linalg.norm(by_person, axis=1) == pytest.approx([0.11681661440, 0.16320965749])
    shrunk = fit_cox(*rows, ridge=20)
    assert shrunk.coefficients == pytest.approx([0.683154474689, -0.024414837335])


def test_north_carolina(shared):
    frame = pd.read_csv(shared / "data/recidivism/nc_1978.csv")
    frame["time"] = frame.TIME.where(frame.RECID == 1, frame.FOLLOW)
    train, test = (
        (rows.loc[:, "WHITE":"TSERVD"].to_numpy(float), rows.time.to_numpy(float), rows.RECID.to_numpy() == 1)
        for rows in (frame[frame.FILE == 1], frame[frame.FILE == 2])
    )
    fit = fit_cox(*train)
    age = fit.term(list(frame.loc[:, "WHITE":]).index("AGE"))
    assert (fit.loglik, age.estimate, age.se) == pytest.approx((-3963.576696, -0.003366329, 0.0005200254))
    assert harrell_c(*test[1:], fit.log_hazard(test[0])).estimate == pytest.approx(0.6603304)


def test_monotone_likelihood_gets_firths_estimate():
    columns, time, event = drawn(1)
    columns[:, 2] = ~event & (np.arange(80) % 2 == 0)
    fit, peer = fit_cox(columns, time, event), FirthCoxPH(backend="numpy").fit(columns, (event, time))
    assert (fit.separated, fit.separating) == (True, (2,))
    assert fit.coefficients == pytest.approx(peer.coef_, abs=1e-5)
    assert errors(fit) == pytest.approx(peer.bse_, rel=1e-4)


@given(st.integers(0, 10_000))
def test_firths_gradient_is_the_slope_of_its_likelihood(seed):
    columns, time, event = drawn(seed, 30)
    sets = RiskSets(np.ceil(3 * time), event, 1.0 + np.arange(30) % 3)
    firth, at = PartialLikelihood(sets, columns[sets.order]).firth, np.array([0.5, -0.3, 0.1])
    assert firth(at)[1] == pytest.approx(approx_fprime(at, lambda x: firth(x)[0], 1e-7), abs=1e-4)


@given(st.integers(0, 10_000))
def test_order_units_and_idle_columns_change_nothing(seed):
    columns, time, event = drawn(seed)
    time = np.floor(4 * time)
    fit = fit_cox(columns, time, event)
    wider = np.column_stack([1e6 * columns + 1e7, np.ones(80)])
    other = fit_cox(wider[::-1], time[::-1] ** 2, event[::-1])
    assert 1e6 * other.coefficients == pytest.approx([*fit.coefficients, 0], abs=1e-6)
    assert (other.loglik, other.rank) == pytest.approx((fit.loglik, 3))


def test_a_pilot_changes_no_estimate(monkeypatch):
    rows = drawn(2, 900)
    plain = fit_cox(*rows)
    monkeypatch.setattr(cox, "PILOT_ROWS", 200)
    assert fit_cox(*rows).coefficients == pytest.approx(plain.coefficients, abs=1e-7)


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=30))
def test_risk_sets_run_from_the_latest_time_with_events_last_and_ties_as_given(rows):
    time, event = map(np.array, zip(*rows, (-1, True), strict=True))
    expected = sorted(range(len(time)), key=lambda row: (-time[row], event[row]))
    assert RiskSets(time / 2, event).order.tolist() == expected
