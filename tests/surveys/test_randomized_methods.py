"""Chances and designs that vary by row, a direct arm, and a known truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crimetrics
from crimetrics.errors import InputError

MIXED = {"answer": "answer", "design": "method", "p": "p", "forced_yes": 0.1}


def survey(n=900, seed=0, prevalence=0.3):
    draw = np.random.default_rng(seed)
    method, trait = np.resize(["Crosswise model", "DQ", "forced"], n), draw.random(n) < prevalence
    p = np.select([method == "DQ", method == "forced"], [np.nan, 0.8], draw.uniform(0.1, 0.3, n))
    yes = np.select(
        [method == "DQ", method == "forced"], [trait, 0.1 + 0.8 * trait], np.where(trait, p, 1 - p)
    )
    columns = {"method": method, "p": p, "answer": (draw.random(n) < yes) * 1, "trait": trait * 1}
    return pd.DataFrame(columns | {"x": draw.normal(size=n)})


def test_the_mturk_survey_agrees_with_the_reference_fits(shared):
    options = {**MIXED, "forced_yes": "forced_yes", "unrelated_rate": "unrelated_rate"}
    path = shared / "data/rr/mturk.csv.gz"
    found = crimetrics.randomized(path, by="question", id="id", **options).to_dict()
    expected = {"direct": 0.40234, "crosswise": 0.46529, "forced": 0.49222, "unrelated": 0.54361}
    methods = found["groups"]["shoplifting"]["methods"]
    assert {name: each["estimate"] for name, each in methods.items()} == pytest.approx(expected, abs=5e-6)
    where = {"question": "cheating dice game", "method": "crosswise"}
    dice = crimetrics.randomized(path, truth="cheated", where=where, **options).to_dict()
    rates = dice["sensitivity"]["estimate"], dice["false_positive_rate"]["estimate"]
    assert rates == pytest.approx((0.53823, 0.11381), abs=5e-6)


@given(st.integers(0, 999), st.sampled_from([0, 0.05, 0.5, 1]))
def test_own_chances_give_the_profile_likelihood_of_a_grid(seed, prevalence):
    rows = survey(240, seed, prevalence).query("method == 'Crosswise model'")
    found = crimetrics.randomized(rows, answer="answer", design="crosswise", p="p").prevalence
    grid = np.linspace(0, 1, 2001)
    yes = np.outer(grid, rows["p"]) + np.outer(1 - grid, 1 - rows["p"])
    loglik = np.log(np.where(rows["answer"], yes, 1 - yes)).sum(axis=1)
    inside = grid[2 * (loglik.max() - loglik) <= 3.841459]
    assert (found.estimate, *found.ci) == pytest.approx((grid[loglik.argmax()], *inside[[0, -1]]), abs=6e-4)


def test_each_method_is_its_own_run_and_the_headline_leaves_out_the_direct_arm():
    rows = survey()
    found = crimetrics.randomized(rows, by="method", **MIXED).to_dict()
    for name, each in found["methods"].items():
        alone = crimetrics.randomized(rows, where={"method": name}, **MIXED).prevalence
        assert each["estimate"] == found["groups"][name]["estimate"] == pytest.approx(alone.estimate)
    assert next(iter(found["methods"])) == "DQ"
    indirect = crimetrics.randomized(rows[rows["method"] != "DQ"], **MIXED).prevalence
    assert found["prevalence"]["ci"] == pytest.approx(indirect.ci)
    direct, forced = (rows.loc[rows["method"] == name, "answer"] for name in ("DQ", "forced"))
    assert found["methods"]["forced"]["vs_first"]["se"] == pytest.approx(
        np.hypot(direct.sem(), forced.sem() / 0.8)
    )


def test_words_fractions_and_a_chance_of_one_read_like_the_plain_file():
    rows = survey().assign(p=lambda rows: rows["p"].mask(rows["p"] < 0.5, 0.25))
    crosswise = rows["method"] == "Crosswise model"
    expected = crimetrics.randomized(rows, **MIXED).tables["methods"]
    words = np.where(
        crosswise, rows["answer"].map({0: "Different", 1: "Same"}), rows["answer"].map({0: "no", 1: "yes"})
    )
    worded = rows.assign(answer=words, p=rows["p"].map({0.25: "1/4", 0.8: "80%"}))
    turned = rows.assign(answer=rows["answer"].mask(crosswise, 1 - rows["answer"]))
    for found in (crimetrics.randomized(worded, **MIXED), crimetrics.randomized(turned, same=0, **MIXED)):
        pd.testing.assert_frame_equal(found.tables["methods"], expected)
    two = rows[~crosswise].fillna({"p": 1})
    marked = crimetrics.randomized(two, **MIXED | {"design": "forced"}).tables["methods"]
    assert marked["prevalence"].tolist() == pytest.approx(expected["prevalence"][[0, 2]].tolist())


def test_the_headline_keeps_people_who_lack_a_covariate_and_the_regression_comes_first():
    rows = survey().assign(x=lambda rows: rows["x"].mask((rows["answer"] == 1) & (rows.index < 300)))
    found = crimetrics.randomized(rows, covariates="x", **MIXED)
    assert found.prevalence == crimetrics.randomized(rows, **MIXED).prevalence
    assert found.regression_n == rows.query("method != 'DQ'")["x"].count()
    assert next(iter(found.tables)) == "odds_ratios"
    assert crimetrics.randomized(rows, covariates="x + method", **MIXED).regression_n == rows["x"].count()


def test_direct_answers_against_the_truth_are_a_two_by_two_table():
    rows = pd.DataFrame({"said": [1, 0, 1, 0], "did": [1, 1, 0, 0], "people": [30, 20, 5, 145]})
    found = crimetrics.randomized(rows, answer="said", design="direct", truth="did", freq="people").accuracy
    measures = found.sensitivity, found.false_positive_rate, found.correct, found.bias
    assert [each.estimate for each in measures] == pytest.approx([0.6, 5 / 150, 0.875, -0.075])
    assert found.bias.se == pytest.approx(np.sqrt((0.125 - 0.075**2) / 200), rel=0.01)


@pytest.mark.parametrize("design", [{"design": "direct"}, {"design": "warner", "p": 1}])
@pytest.mark.parametrize("tallied", [False, True])
def test_subtraction_does_not_give_away_a_few_direct_answers(design, tallied):
    rows = pd.DataFrame({"answer": [1, 0, 1, 0, 1], "town": list("aabbc"), "people": [20, 40, 15, 15, 2]})
    options = {"answer": "answer", "freq": "people", **design}
    if not tallied:
        rows, options["freq"] = rows.loc[rows.index.repeat(rows["people"]), ["answer", "town"]], None
    assert [group.people for group in crimetrics.randomized(rows, by="town", **options).groups] == [50, 30]
    modelled = crimetrics.randomized(rows, covariates="town", **options)
    assert modelled.n == modelled.regression_n == 90
    rows = rows.assign(truth=rows["town"] == "c")
    checked = crimetrics.randomized(rows, truth="truth", **options).accuracy
    assert checked.sensitivity.estimate is checked.bias.estimate is None
    assert checked.false_positive_rate.estimate * 80 == pytest.approx(
        round(checked.false_positive_rate.estimate * 80)
    )


def test_an_interaction_does_not_give_away_a_few_direct_answers():
    cells = {"town": list("aaaabbbb"), "sex": list("ffmm") * 2, "people": [20, 30, 25, 25, 15, 35, 2, 1]}
    rows, options = pd.DataFrame({"answer": [1, 0] * 4, **cells}), {"answer": "answer", "freq": "people"}
    with pytest.raises(InputError, match='combination of "town", "sex" has fewer than 10'):
        crimetrics.randomized(rows, design="direct", covariates="town*sex", **options)
    assert (
        crimetrics.randomized(rows, design="direct", covariates="town + sex", **options).regression_n == 153
    )
    assert (
        crimetrics.randomized(rows, design="warner", p=0.9, covariates="town*sex", **options).regression_n
        == 153
    )


@given(st.integers(0, 999), st.integers(12, 200))
def test_small_mixed_surveys_give_numbers_or_reasons(seed, n):
    rows = survey(n, seed).assign(
        town=np.arange(n) % 7 // 3, trait=lambda rows: rows["trait"].mask(rows.index < 2, rows.index)
    )
    found = crimetrics.randomized(rows, by="town", truth="trait", **MIXED)
    assert 0 <= found.prevalence.ci[0] <= found.prevalence.estimate <= found.prevalence.ci[1] <= 1
    assert all(row.people >= 10 for row in (*found.groups, *found.by_method.rows))
    assert found.to_dict()["sensitivity"]["estimate"] is not None or "Against trait" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"method": "dice"}, {}, "names no design"),
        ({"p": 70}, {}, "not a chance between 0 and 1"),
        ({"p": 0.95}, {}, "add up to more than 1"),
        ({"p": lambda rows: rows["p"].mask(rows["p"] == 0.8)}, {}, "empty wherever the design is forced"),
        ({}, {"p": None}, "needs --p"),
        ({}, {"forced_yes": None}, "add --forced-yes 0.1"),
        ({}, {"design": "croswise"}, "choose a design from: warner, crosswise"),
        ({}, {"truth": "answer"}, "already in use"),
    ],
)
def test_an_unusable_column_is_named(change, options, message):
    with pytest.raises(InputError, match=message):
        crimetrics.randomized(survey(90).assign(**change), **MIXED | options)
