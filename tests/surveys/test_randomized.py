import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import crimetrics
from crimetrics.errors import InputError
from crimetrics.surveys.randomized.device import Chances
from crimetrics.surveys.randomized.regression import Likelihood

FORCED = {"answer": "answer", "design": "forced", "p": 0.7, "forced_yes": 0.15}
FULL = {"weights": "weight", "cluster": "cluster", "strata": "stratum"}


def pair(found):
    return found.estimate, found.se


def tally(yes, no, **options):
    rows = pd.DataFrame({"answer": [1, 0], "people": [yes, no]})
    return crimetrics.randomized(rows, freq="people", **{"answer": "answer"} | (options or FORCED))


@pytest.mark.parametrize(
    ("options", "prevalence", "slope"),
    [
        ({"design": "warner", "p": 0.7}, 0.25, 0.4),
        ({"design": "crosswise", "p": "1/4"}, 0.7, 0.5),
        ({"design": "forced", "p": "2/3", "forced_yes": "1/6"}, 0.35, 2 / 3),
        ({"design": "unrelated", "p": "50%", "unrelated_rate": "0,1"}, 0.7, 0.5),
    ],
)
def test_each_design_by_hand(options, prevalence, slope):
    found = tally(400, 600, **options)
    assert pair(found.prevalence) == pytest.approx((prevalence, np.sqrt(0.24 / 1000) / slope))
    assert found.loglik == pytest.approx(400 * np.log(0.4) + 600 * np.log(0.6))


@given(st.integers(0, 200))
def test_the_interval_is_the_profile_likelihoods_even_at_the_limits(yes):
    found = tally(yes, 200 - yes)
    grid = np.linspace(0, 1, 20_001)
    loglik = binom.logpmf(yes, 200, 0.15 + 0.7 * grid)
    inside = grid[2 * (loglik.max() - loglik) <= 3.841459]
    assert found.prevalence.estimate == pytest.approx(grid[loglik.argmax()], abs=1e-4)
    assert found.prevalence.ci == pytest.approx((inside[0], inside[-1]), abs=1e-4)
    assert json.loads(found.to_json())["n"] == 200


def test_too_few_yes_answers_are_a_contradiction_not_a_precise_zero():
    assert tally(140, 860).summary().startswith("An estimated 0.0%")
    found = tally(80, 920)
    assert found.summary().startswith("The answers contradict the design")
    assert found.coefficients["Intercept"].estimate is None


@given(st.integers(0, 999), st.floats(0, 0.45), st.floats(0.55, 1), st.booleans())
def test_derivatives_agree_with_numerical_ones(seed, low, high, falling):
    draw, device = np.random.default_rng(seed), Chances(*((high, low) if falling else (low, high)))
    device = Chances(
        device.yes_without * draw.uniform(0.8, 1, 30), device.yes_with * draw.uniform(0.8, 1, 30)
    )
    likelihood = Likelihood(draw.normal(size=(3, 30)), draw.random(30) < 0.5, draw.uniform(1, 2, 30), device)
    at = draw.normal(size=3)
    _, gradient, information = likelihood(at)
    assert likelihood.mass @ likelihood.scores(at) == pytest.approx(gradient)
    for axis, step in enumerate(np.eye(3) * 1e-5):
        above, below = likelihood(at + step), likelihood(at - step)
        assert (above[0] - below[0]) / 2e-5 == pytest.approx(gradient[axis], abs=1e-6)
        assert (below[1] - above[1]) / 2e-5 == pytest.approx(information[axis], abs=1e-6)


def test_without_any_disguise_it_is_ordinary_logistic_regression(complex_survey):
    options = {"answer": "direct", "design": "warner", "p": 1, "covariates": "age + male"}
    found = crimetrics.randomized(complex_survey, at="male=0,1", **options)
    fit = sm.Logit(complex_survey["direct"], sm.add_constant(complex_survey[["age", "male"]])).fit(disp=False)
    assert np.array([*map(pair, found.coefficients.values())]) == pytest.approx(
        np.c_[fit.params, fit.bse], rel=1e-5
    )
    assert found.loglik == pytest.approx(fit.llf)
    effect = fit.get_margeff(dummy=True)
    assert pair(found.predictions[1].difference.value) == pytest.approx(
        (effect.margeff[1], effect.margeff_se[1]), rel=1e-5
    )


def test_a_complex_design_agrees_with_r_survey(complex_survey):
    found = crimetrics.randomized(complex_survey, covariates="age + male", by="male", **FORCED, **FULL)
    assert pair(found.overall.value) == pytest.approx((0.42176397, 0.03405937))
    estimates, errors = zip(*map(pair, found.coefficients.values()), strict=True)
    assert estimates == pytest.approx((-0.56905881, 0.23791746, 0.43553607), abs=1e-5)
    assert errors == pytest.approx((0.1618764, 0.12161764, 0.23149034), abs=1e-6)
    assert pair(found.groups[1].prevalence) == pytest.approx((0.46764665, 0.04875955))
    assert pair(found.groups[1].difference.value) == pytest.approx((0.11120382, 0.0553975))


@pytest.mark.parametrize("design", [{}, FULL])
def test_tallying_shuffling_and_scaling_weights_change_nothing(complex_survey, design):
    options = {"covariates": "age + C(stratum)", "by": "male", "at": "age=0,1", **FORCED, **design}
    short = complex_survey.assign(people=np.arange(600) % 3 + 1)
    long = short.loc[short.index.repeat(short["people"])].sample(frac=1, random_state=0)
    expected = crimetrics.randomized(long.assign(weight=long["weight"] * 1e4), **options).tables
    for name, table in crimetrics.randomized(short, freq="people", **options).tables.items():
        pd.testing.assert_frame_equal(table, expected[name])


def test_a_group_within_one_cluster_gets_no_false_precision(complex_survey):
    rows = complex_survey.assign(far=complex_survey["cluster"] == 4)
    found = crimetrics.randomized(rows, by="far", cluster="cluster", **FORCED)
    assert found.groups[1].prevalence.ci == (0, 1)
    assert found.groups[1].difference.p is None
    assert "lies in one cluster" in found.notes[0]


def test_a_category_at_zero_loses_only_its_own_coefficient():
    rows = pd.DataFrame({"answer": [1, 0] * 3, "town": list("aabbcc"), "people": [36, 64, 50, 50, 12, 88]})
    found = crimetrics.randomized(rows, freq="people", covariates="town", by="town", **FORCED)
    assert found.coefficients["town[b]"].estimate == pytest.approx(np.log(0.7 / 0.3))
    assert found.coefficients["town[c]"].estimate is None
    assert "no estimate for town[c]" in found.notes[0]
    assert [group.prevalence.estimate for group in found.groups] == pytest.approx([0.3, 0.5, 0])


@given(st.integers(0, 999), st.integers(20, 300))
def test_a_rare_trait_in_a_small_survey_gives_numbers_or_reasons(seed, n):
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame({"answer": draw.random(n) < 0.17, "a": draw.normal(size=n), "b": np.arange(n) % 2})
    found = crimetrics.randomized(rows, covariates="a + b", **FORCED)
    low, high = found.prevalence.ci
    assert 0 <= low <= found.prevalence.estimate <= high <= 1
    assert found.loglik >= found.overall.loglik - 1e-6
    assert all(each.se or each.estimate is None for each in found.coefficients.values())
    assert found.predictions or "no estimate for" in " ".join(found.notes)
    assert found.summary()


def test_the_expected_information_is_the_mean_of_the_observed():
    draw, device = np.random.default_rng(0), Chances(0.15, 0.85)
    terms, at = draw.normal(size=(3, 30)), draw.normal(size=3)
    yes = 0.15 + 0.7 / (1 + np.exp(-at @ terms))
    both = Likelihood(np.tile(terms, 2), np.arange(60) < 30, np.append(yes, 1 - yes), device)
    seen = Likelihood(terms, draw.random(30) < 0.5, np.ones(30), device)
    assert seen.expected_information(at) == pytest.approx(both(at)[2])


def test_a_regression_does_not_make_a_trait_out_of_noise():
    draw, lows = np.random.default_rng(0), []
    for _ in range(15):
        rows = pd.DataFrame({"answer": draw.random(1000) < 0.15, "a": draw.normal(size=1000)})
        found = crimetrics.randomized(rows, covariates="a", **FORCED)
        lows += [each.prevalence.ci[0] for each in found.predictions if found.overall.value.ci[0] == 0]
    assert set(lows) == {0}


def test_groups_and_their_difference_agree_and_a_contradicting_group_is_named():
    rows = pd.DataFrame({"answer": [1, 0] * 2, "town": list("aabb"), "people": [80, 920, 290, 710]})
    found = crimetrics.randomized(rows, freq="people", by="town", **FORCED)
    assert [group.prevalence.estimate for group in found.groups] == pytest.approx([0, 0.2])
    assert found.groups[1].difference.value.estimate == pytest.approx(0.2)
    assert 'the answers of "a" contradict the design' in found.to_dict()["answer"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": "warner", "p": 0.5}, "answer alike"),
        ({"design": "warner", "p": 70}, "between 0 and 1"),
        ({"design": "warner", "p": "2/0"}, "between 0 and 1"),
        ({"design": "warner", "p": 0.7, "forced_yes": 0.1}, "belongs to --design forced"),
        ({"design": "forced", "p": 0.7}, "add --forced-yes 0.15"),
        ({"design": "forced", "p": 0.7, "forced_yes": 0.5}, "more than 1"),
        ({"design": "unrelated", "p": 0.7}, "needs --unrelated-rate"),
        ({"design": "warner", "p": 0.7, "at": "age=3"}, "not in --covariates"),
    ],
)
def test_an_impossible_design_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tally(40, 60, **options)


def test_answers_coded_1_and_2_need_the_event(cli, complex_survey, tmp_path):
    complex_survey.assign(answer=2 - complex_survey["answer"]).to_csv("answers.csv", index=False)
    arguments = "randomized", "answers.csv", "--answer", "answer", "--design", "warner", "--p", "0.85"
    assert "--event" in cli(*arguments).err
    assert "1 means yes" in cli(*arguments, "--event", 1, "--covariates", "age", "--by", "male").out
    assert "Odds of having the trait" in (tmp_path / "randomized/report.html").read_text(encoding="utf-8")


def test_nigeria_agrees_with_r_rr(shared):
    options = {"answer": "rr.q1", "design": "forced", "p": "2/3", "forced_yes": "1/6"}
    path = shared / "data/rr/nigeria_forced.csv"
    plain = crimetrics.randomized(path, **options)
    assert (plain.n, plain.prevalence.estimate) == pytest.approx((2435, 0.26191), abs=5e-6)
    expected = json.loads((shared / "reference/list_experiments.json").read_text(encoding="utf-8"))[
        "nigeria_forced.csv"
    ]
    found = crimetrics.randomized(path, covariates="+".join([*expected["coef"]["sensitive"]][1:]), **options)
    wanted = np.transpose([list(expected[key]["sensitive"].values()) for key in ("coef", "se")])
    assert np.array([*map(pair, found.coefficients.values())]) == pytest.approx(wanted, abs=2e-6)
    assert (found.n, found.prevalence) == (plain.n, plain.prevalence)
    assert (found.loglik, *pair(found.fitted_prevalence)) == pytest.approx(
        (-1540.11785, 0.262131, 0.014329), abs=2e-6
    )


def test_crosswise_plagiarism(shared):
    options = {"answer": "response", "design": "crosswise", "p": 0.25, "where": ["question=3"]}
    found = crimetrics.randomized(shared / "data/rr/plagiarism_crosswise.csv", **options)
    assert found.prevalence.estimate == pytest.approx(0.22258, abs=5e-6)


def test_every_unrelated_question(shared):
    path = shared / "data/rr/unrelated_question_students.csv"
    rates = 1 / 12, 1 / 10, 20 / 30, 1 / 10, 10 / 30, 1 / 12
    for (name, share), rate in zip(pd.read_csv(path).mean().items(), rates, strict=True):
        found = crimetrics.randomized(path, answer=name, design="unrelated", p=0.5, unrelated_rate=rate)
        assert found.prevalence.estimate == pytest.approx(2 * share - rate)


@pytest.mark.parametrize("option", ["covariates", "by", "weights"])
def test_the_answer_cannot_explain_itself(option):
    with pytest.raises(InputError, match="already in use as --answer"):
        crimetrics.randomized(
            pd.DataFrame({"said": [0, 1] * 20}), answer="said", design="warner", p=0.7, **{option: "said"}
        )
