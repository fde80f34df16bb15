import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.data.loading import load
from crimetrics.data.round_off import difference, without_round_off

TENTHS = st.lists(st.integers(1, 900), min_size=1, max_size=40).map(np.array)


def single(numbers):
    return np.asarray(numbers, dtype=np.float32).astype(float)


@given(TENTHS, st.sampled_from([10, 100, 1000]), st.sampled_from(["%.17g", "%.15g", "%.9g", "%.8g"]))
def test_decimals_come_back_from_single_precision_however_it_was_written(counts, per, form):
    written = np.array([float(form % value) for value in single(counts / per)])
    assert without_round_off(written).tolist() == (counts / per).tolist()


@given(TENTHS, st.integers(140, 800), st.sampled_from([np.asarray, single]))
def test_a_difference_of_decimals_is_a_decimal(lengths, start, stored):
    starts = start + np.arange(len(lengths))
    ends, starts = (without_round_off(stored(tenths / 10)) for tenths in (starts + lengths, starts))
    assert difference(ends, starts).tolist() == (lengths / 10).tolist()


@pytest.mark.parametrize("stored", [np.asarray, single])
def test_two_years_between_exact_ages_are_two_years(stored):
    rng = np.random.default_rng(0)
    start, years = rng.uniform(14, 70, 500), np.append(np.full(250, 2.0), rng.uniform(0, 2, 250))
    found = difference(stored(start + years), stored(start))
    assert (found[:250] == 2).all()
    assert found == pytest.approx(years, abs=2e-5)


def test_a_third_worked_out_in_two_ways_ties():
    assert len(set(without_round_off(np.array([1 / 3, 1 - 2 / 3, 0.5, np.pi])))) == 3


def test_measurements_and_typed_numbers_stay_as_they_are():
    rng = np.random.default_rng(0)
    for numbers in (
        rng.normal(size=5000),
        np.array([1e-9, 0.5, 0.999999, 1e-300]),
        np.array([2.00001, 2, 50.5]),
        np.array([123456789012345.0, 123456789012346.0, np.inf, np.nan]),
    ):
        np.testing.assert_array_equal(without_round_off(numbers), numbers)


def test_a_time_worked_out_from_two_ages_reaches_the_horizon():
    rng = np.random.default_rng(1)
    score, age = rng.integers(0, 20, 300), rng.integers(160, 500, 300)
    event = rng.random(300) < score / 25
    tenths = np.where(event, rng.choice([5, 10, 20], 300), 20)
    frame = pd.DataFrame(
        {"y": event, "score": score, "years": tenths / 10, "age_in": age / 10, "age_out": (age + tenths) / 10}
    )
    assert (frame.age_out - frame.age_in != frame.years).any()
    direct, derived = (
        crimetrics.validate(frame, outcome="y", score="score", horizon=2, **times).to_dict()["scores"]
        for times in ({"time": "years"}, {"time": "age_out", "start": "age_in"})
    )
    assert derived == direct


@pytest.mark.parametrize("risks", [[0.3], [0.1, 0.6], [0, 0.4]])
def test_risks_with_one_or_two_values_are_risks(risks):
    frame = pd.DataFrame({"y": [0, 0, 0, 1] * 25, "risk": np.resize(risks, 100)})
    result = crimetrics.validate(frame, outcome="y", score="risk")
    assert result.to_dict()["scores"]["risk"]["calibration"]["eo"] == pytest.approx(np.mean(risks) / 0.25)
    assert result.summary()


@pytest.mark.parametrize("stored", [np.float32, single, lambda risks: 1 - (1 - np.array(risks))])
def test_a_stored_risk_reaches_its_cut_off(tmp_path, stored):
    frame = pd.DataFrame({"y": [0, 0, 1, 1] * 10, "risk": stored([0.1, 0.3, 0.7, 0.9] * 10)})
    frame.to_parquet(path := tmp_path / "risks.parquet")
    for cutoff in (0.7, 0.3):
        result = crimetrics.validate(path, outcome="y", score="risk", cutoff=cutoff).to_dict()
        found = result["scores"]["risk"]["cutoff"]
        assert (found["sensitivity"], found["specificity"]) == (1, 1 if cutoff == 0.7 else 0.5)
    assert load(path, {"score": "risk"}, where="risk=0.1,0.3").n == 20
