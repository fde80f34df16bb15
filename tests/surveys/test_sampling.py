import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.errors import InputError
from crimetrics.stats.products import cross_products
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys.loading import load_survey
from crimetrics.surveys.sampling_words import sampling_notes

FULL = {"weights": "weight", "cluster": "cluster", "strata": "stratum"}


def mean_count(frame, **options):
    dataset, sampling = load_survey(frame, {"count": "count"}, **options)
    values = dataset.one("count").to_numbers()
    mean = np.average(values, weights=sampling.mass)
    return mean, sampling.se((values - mean) / sampling.mass.sum())[0], sampling


@pytest.mark.parametrize(
    ("options", "mean", "se", "freedom"),
    [
        ({"weights": "weight"}, 1.67256611237, 0.04651988384, 599),
        ({"cluster": "cluster"}, 1.6383333333, 0.1275462879, 4),
        ({"weights": "weight", "strata": "stratum"}, 1.67256611237, 0.04560917344, 594),
        (FULL, 1.67256611237, 0.09903708206, 24),
    ],
)
def test_mean_agrees_with_r_survey(complex_survey, options, mean, se, freedom):
    *found, sampling = mean_count(complex_survey, **options)
    assert found == pytest.approx([mean, se], rel=1e-8)
    assert sampling.degrees_of_freedom == freedom


@pytest.mark.parametrize(("cluster", "se"), [("cluster", 0.1291437796), (None, 0.07337338198)])
def test_selected_and_incomplete_rows_are_a_subpopulation_as_in_r(complex_survey, cluster, se):
    complex_survey["count"] = complex_survey["count"].where(complex_survey["cluster"] != 2)
    found = mean_count(complex_survey, where=["male=1"], **FULL | {"cluster": cluster})
    assert found[:2] == pytest.approx((1.8008308439, se), rel=1e-8)


def test_a_lonely_cluster_is_adjusted_as_in_r_and_noted(complex_survey):
    complex_survey.loc[complex_survey["stratum"] == 0, "cluster"] = 0
    _, se, sampling = mean_count(complex_survey, **FULL)
    assert se == pytest.approx(0.09283567332, rel=1e-8)
    assert "In 1 stratum there is only one cluster" in next(sampling_notes(sampling))


@given(st.integers(0, 999), st.booleans(), st.booleans(), st.floats(1e-6, 1e9))
def test_tallies_merged_rows_and_scaled_weights_change_nothing(seed, clustered, stratified, scale):
    draw = np.random.default_rng(seed)
    people, weights, cells = draw.integers(1, 4, 40), draw.uniform(1, 5, 40), draw.integers(0, 25, 40)
    labels = {"clusters": draw.integers(0, 8, 40)} if clustered else {}
    labels |= {"strata": draw.integers(0, 3, 40)} if stratified else {}
    values, row = draw.normal(size=(25, 3)), np.repeat(np.arange(40), people)
    tally = Sampling.of(40, frequencies=people, weights=weights * scale, **labels)
    spelled_out = Sampling.of(len(row), weights=weights[row], **{k: v[row] for k, v in labels.items()})
    assert tally.covariance(values, cells) == pytest.approx(spelled_out.covariance(values[cells[row]]))
    assert tally.degrees_of_freedom == spelled_out.degrees_of_freedom


@given(st.integers(0, 12), st.sampled_from([1, 50, 30_000]))
def test_cross_products_in_blocks_are_the_plain_ones(variables, rows):
    draw = np.random.default_rng(0)
    values, weights = draw.normal(size=(variables, rows)), draw.normal(size=rows)
    assert cross_products(values, weights) == pytest.approx(values * weights @ values.T)


def test_equal_weights_are_a_simple_sample():
    assert not Sampling.of(3, weights=np.full(3, 250.0)).is_complex


def test_rows_without_weight_are_counted(complex_survey):
    complex_survey.loc[:2, "weight"] = [0, np.nan, 0]
    dataset, sampling = load_survey(complex_survey, {"count": "count"}, **FULL)
    assert dict(dataset.sample.left_out) == {"no value for weight": 1, "weight of 0": 2}
    assert sampling.n == 597


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "age"}, "weight cannot be negative"),
        ({"freq": "weight"}, "give them as --weights"),
        ({"cluster": "stratum", "strata": "stratum"}, "Every stratum has only one cluster"),
    ],
)
def test_an_impossible_design_is_refused(complex_survey, options, message):
    with pytest.raises(InputError, match=message):
        load_survey(complex_survey, {"count": "count"}, **options)
