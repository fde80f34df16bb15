import numpy as np
import pytest
import statsmodels.api as sm
from firthmodels import FirthLogisticRegression
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.stats.logistic import expit, fit_logistic
from crimetrics.stats.recalibration import recalibrate


def sample(seed, rows=300):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(rows, 3))
    event = rng.random(rows) < expit(columns @ [1, -0.5, 0] - 1)
    return columns * [1, 1000, 0.01] + [0, 50_000, 0], event


@given(st.integers(0, 10_000))
def test_agrees_with_statsmodels(seed):
    columns, event = sample(seed)
    ours, theirs = fit_logistic(columns, event), sm.Logit(event, sm.add_constant(columns)).fit(disp=0)
    assert [ours.intercept, *ours.coefficients] == pytest.approx(theirs.params, rel=1e-6)
    assert np.sqrt(np.diag(ours.covariance)) == pytest.approx(theirs.bse, rel=1e-5)
    assert (ours.loglik, ours.separating) == (pytest.approx(theirs.llf), ())


@pytest.mark.parametrize("seed", range(4))
def test_separation_names_the_column_and_gives_firths_estimate(seed):
    rng = np.random.default_rng(seed)
    columns = rng.integers(0, 3, (80, 4)).astype(float)
    event = rng.random(80) < 0.3
    columns[:, 2] = event & (rng.random(80) < 0.3)
    ours, theirs = fit_logistic(columns, event), FirthLogisticRegression().fit(columns, event)
    assert ours.separating == (2,)
    assert ours.coefficients == pytest.approx(theirs.coef_, abs=1e-4)


def test_firths_estimate_with_many_columns_and_complete_separation():
    columns = np.random.default_rng(0).normal(size=(150, 55))
    event = columns[:, :5].sum(axis=1) > 2
    fit = fit_logistic(columns, event)
    # Firth's modified score is 0 at his estimate.
    design, risk = sm.add_constant(columns), expit(fit.intercept + columns @ fit.coefficients)
    leverage = np.square(np.linalg.qr(design * np.sqrt(risk * (1 - risk))[:, None])[0]).sum(axis=1)
    assert fit.separated
    assert (event - risk + leverage * (0.5 - risk)) @ design == pytest.approx(0, abs=1e-5)


def test_an_offset_that_orders_everyone_rightly_is_no_separation():
    fit = fit_logistic(np.empty((4, 0)), np.arange(4) > 1, np.array([-5.0, -5, 3, 3]))
    assert (fit.separated, fit.intercept) == (False, pytest.approx(1))


@given(st.integers(0, 10_000), st.booleans())
def test_recalibration_is_the_regression_on_the_score(seed, weighted):
    columns, event = sample(seed)
    score, weights = columns[:, 1], np.arange(300) % 3 * 1.0 if weighted else np.ones(300)
    theirs = sm.GLM(event, sm.add_constant(score), sm.families.Binomial(), var_weights=weights + 1e-14).fit()
    ours = recalibrate(score, event, weights if weighted else None)
    assert (ours.intercept, ours.slope) == pytest.approx(theirs.params, rel=1e-6)


def test_constant_and_repeated_columns_change_no_risk():
    columns, event = sample(0)
    plain = fit_logistic(columns, event)
    padded = fit_logistic(np.column_stack([columns, columns[:, 0], np.full(300, 0.1)]), event)
    half = plain.coefficients[0] / 2
    assert padded.coefficients == pytest.approx([half, *plain.coefficients[1:], half, 0])
    assert padded.intercept == pytest.approx(plain.intercept)
