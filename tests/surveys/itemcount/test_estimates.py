import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import betabinom

from crimetrics.stats.logistic import expit
from crimetrics.surveys.itemcount import search
from crimetrics.surveys.itemcount.demo import stolen_goods

EVERY = {"control": None, "dependence": None}
DESIGN = {"weights": "weight", "cluster": "cluster", "strata": "stratum"}


def values(found, key="estimate"):
    return [each[key] for each in found.values()]


def test_a_complex_design_agrees_with_r_survey(fit, complex_survey):
    """R: a weighted likelihood by optim, with svytotal of its influence values, svymean and svyglm."""
    result = fit(complex_survey, covariates="age + male", by="male", **DESIGN).to_dict()
    (model,) = result["models"]
    assert values(model["coefficients"]) == pytest.approx([-0.1606255, 0.1467164, 0.3998579], abs=1e-6)
    assert values(model["coefficients"], "se") == pytest.approx([0.2928730, 0.2409253, 0.5081369], abs=1e-6)
    assert values(model["control_coefficients"], "se") == pytest.approx(
        [0.1225478, 0.0694005, 0.1174788], abs=1e-6
    )
    assert (model["prevalence"], model["prevalence_se"]) == pytest.approx((0.5172786, 0.0661329), abs=1e-6)
    found = (
        result["predictions"]["at"]["male = 1"],
        result["predictions"]["groups"]["1"],
        result["groups"]["1"]["vs_first"],
    )
    wanted = (0.5581749, 0.1010773), (0.5594201, 0.1009160), (0.1408782, 0.1731986)
    assert np.array([(each["estimate"], each["se"]) for each in found]) == pytest.approx(
        np.array(wanted), abs=1e-6
    )
    assert result["prevalence"]["ci"] == result["difference_in_means"]["ci"]


def test_scaling_the_weights_changes_nothing(fit, complex_survey):
    frames = complex_survey, complex_survey.assign(weight=complex_survey["weight"] * 1000)
    first, second = (fit(frame, covariates="age", weights="weight").tables["models"] for frame in frames)
    pd.testing.assert_frame_equal(first, second)


def test_copies_of_a_person_in_one_cluster_add_no_evidence(fit, survey):
    once = survey(600).assign(person=range(600))
    one, three = (
        fit(frame, cluster="person").to_dict()["models"][0] for frame in (once, pd.concat([once] * 3))
    )
    assert three["prevalence_se"] == pytest.approx(one["prevalence_se"])
    assert (three["aic"], three["fit_to_counts"]["p"]) == pytest.approx(
        (one["aic"], one["fit_to_counts"]["p"])
    )


def test_a_tally_equals_its_people(talk):
    tally = stolen_goods()
    people = tally.loc[tally.index.repeat(tally["freq"])].sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(talk(people, freq=None).tables["models"], talk().tables["models"])


def test_row_order_and_the_models_asked_for_change_no_fit(fit, survey):
    frame = survey(500)
    table = fit(frame, covariates="age + male", **EVERY).to_dict()
    alone = fit(frame[::-1], covariates="age + male", control="ordinal", dependence="full").to_dict()
    assert alone["models"][0]["loglik"] == table["models"][8]["loglik"]
    assert alone["prevalence"] == table["prevalence"]
    loglik = {(model["control"], model["dependence"]): model["loglik"] for model in table["models"]}
    assert len(table["ratio_tests"]) == 14
    for test in table["ratio_tests"]:
        assert loglik[*test["larger"].values()] > loglik[*test["smaller"].values()] - 1e-4


def test_a_beta_binomial_leaves_the_binomial_that_its_smaller_model_ran_off_to(fit):
    people = np.array([367, 719, 668, 211, 35, 272, 735, 634, 299, 55, 5])
    count, treat = np.array([*range(5), *range(6)]), np.repeat([0, 1], [5, 6])

    def cost(values):
        trait, mean, holders, rho = expit(values)
        size = (1 - rho) / rho
        without = betabinom.pmf(count, 4, mean * size, (1 - mean) * size)
        with_it = betabinom.pmf(count - treat, 4, holders * size, (1 - holders) * size)
        return -people @ np.log(trait * with_it + (1 - trait) * without)

    frame = pd.DataFrame({"count": count, "treat": treat, "n": people})
    options = {"freq": "n", "control_items": 4, "control": "betabinomial", "dependence": "none,shift"}
    independent, shifted = fit(frame, **options).to_dict()["models"]
    assert (independent["status"], shifted["status"]) == ("boundary", "interior")
    assert -shifted["loglik"] == pytest.approx(
        minimize(cost, [-1, -0.5, -0.5, -4], method="Nelder-Mead").fun, abs=1e-4
    )


def test_units_of_a_covariate_do_not_matter(fit, survey):
    frame = survey()
    plain, wide = (
        fit(each, covariates="age + age^2").to_dict()["models"][0]
        for each in (frame, frame.assign(age=frame["age"] * 10 + 1980))
    )
    keys = "loglik", "prevalence", "prevalence_se"
    assert [wide[key] for key in keys] == pytest.approx([plain[key] for key in keys], abs=1e-6)


def test_a_long_file_finds_the_truth_and_the_same_maximum(fit, survey, monkeypatch):
    frame = survey(20_000)
    options = {"covariates": "age + male", "dependence": "shift"}
    (model,) = fit(frame, **options).to_dict()["models"]
    for found, truth in zip(model["coefficients"].values(), (-1, 0.8, 0.7), strict=True):
        assert abs(found["estimate"] - truth) < 3 * found["se"] < 0.6
    monkeypatch.setattr(search, "MANY_ROWS", 10**9)
    assert fit(frame, **options).to_dict()["models"][0]["loglik"] == pytest.approx(model["loglik"], abs=1e-7)


def test_predictions_and_odds_ratios_follow_from_the_coefficients(fit, survey):
    result = fit(survey(), covariates="age*male", control_covariates="age", at={"AGE": [0, 1.5], "male": 1})
    found = result.to_dict()
    (model,) = found["models"]
    assert list(model["control_coefficients"]) == ["Intercept", "age"]
    intercept, age, male, both = values(model["coefficients"])
    wanted = expit(intercept + male + (age + both) * np.array([0, 1.5]))
    at = found["predictions"]["at"]
    assert values(at) == pytest.approx(wanted)
    assert at["age = 1.5, male = 1"]["vs_first"]["estimate"] == pytest.approx(wanted[1] - wanted[0])
    odds = result.tables["odds_ratios"].set_index("term").loc["age"]
    assert [odds["odds_ratio_low"], odds["odds_ratio_high"]] == pytest.approx(
        np.exp(model["coefficients"]["age"]["ci"])
    )


def test_each_covariates_predictions_keep_the_others_values(fit, survey):
    frame = survey()
    found = fit(frame, covariates="age*region + male + log(age + 9)", control_covariates="1").to_dict()
    coefficients, at = values(found["models"][0]["coefficients"]), found["predictions"]["at"]
    for name, value in {"age": 0, "region": "west", "male": 1}.items():
        rows = frame.assign(**{name: value})
        age, regions = rows["age"], [rows["region"] == name for name in ("north", "west")]
        terms = [
            np.ones(len(rows)),
            age,
            *regions,
            rows["male"],
            np.log(age + 9),
            *(age * each for each in regions),
        ]
        assert at[f"{name} = {value}"]["estimate"] == pytest.approx(expit(np.dot(coefficients, terms)).mean())


def test_the_top_count_check_is_the_fit_without_those_people(fit, survey):
    frame = survey(3000, intercept=-2)
    top = fit(frame).to_dict()["top_count"]
    (without,) = fit(frame[frame["count"] < 4]).to_dict()["models"]
    assert top["prevalence_without"] == pytest.approx(without["prevalence"], abs=1e-4)
    assert top["prevalence_without"] < top["prevalence"] - 0.02


def test_a_group_is_analysed_like_its_own_file(fit, survey):
    frame = survey()
    frame.loc[:99, "region"] = None
    result = fit(frame, by="region").to_dict()
    assert result["n"] == len(frame)
    assert list(result["groups"]) == ["east", "north", "west", "(missing)"]
    assert result["groups"]["north"]["ci"] == pytest.approx(
        fit(frame, where="region=north").prevalence.ci, abs=1e-12
    )


def test_ceiling_liars_are_recovered(fit, survey):
    frame = survey(40_000, intercept=0).round(1)
    lies = (frame["count"] == 4) & (np.random.default_rng(1).random(len(frame)) < 0.6)
    frame["count"] -= lies
    honest, lying = (
        fit(frame, covariates="age + male", liars=kind).to_dict()["models"][0] for kind in (None, "ceiling")
    )
    assert honest["prevalence_ci"][1] < frame["trait"].mean() < lying["prevalence_ci"][1]
    assert lying["prevalence"] == pytest.approx(frame["trait"].mean(), abs=0.02)
    assert expit(lying["liar_coefficients"]["ceiling"]["estimate"]) == pytest.approx(0.6, abs=0.03)


def test_no_trait_at_all_is_a_boundary_and_not_a_tiny_error(fit):
    people = [100, 300, 300, 100, 110, 305, 295, 90]
    frame = pd.DataFrame({"count": [0, 1, 2, 3] * 2, "treat": [0] * 4 + [1] * 4, "n": people})
    result = fit(frame, freq="n").to_dict()
    (model,) = result["models"]
    assert (model["status"], model["prevalence"], model["prevalence_se"]) == ("boundary", 0, None)
    assert model["coefficients"]["Intercept"]["estimate"] is None
    assert any("boundary" in note and "binomial, none" in note for note in result["notes"])


def test_a_category_never_given_the_item_is_unidentified(fit, survey):
    frame = survey()
    frame = frame[(frame["region"] != "west") | (frame["treat"] == 0)]
    (model,) = fit(frame, covariates="region").to_dict()["models"]
    assert (model["status"], model["prevalence"]) == ("unidentified", None)
    assert model["coefficients"]["region[west]"]["estimate"] is None
    assert model["coefficients"]["region[north]"]["se"] > 0.1


def test_more_parameters_than_counts_are_unidentified(fit, survey):
    result = fit(
        survey(20_000, intercept=0), control="multinomial", dependence="full", liars="both"
    ).to_dict()
    assert (result["models"][0]["status"], result["models"][0]["prevalence"]) == ("unidentified", None)


def test_a_count_that_nobody_has_leaves_the_interval(fit, survey):
    frame = survey()
    tight, loose = (fit(frame, control="multinomial", control_items=items).to_dict() for items in (3, 6))
    assert loose["models"][0]["status"] == "boundary"
    assert loose["models"][0]["prevalence_ci"] == pytest.approx(tight["models"][0]["prevalence_ci"], abs=1e-5)
    assert any("Nobody chose every item" in note for note in loose["notes"])


@pytest.mark.parametrize("seed", range(6))
def test_small_surveys_of_a_rare_trait_explain_every_gap(fit, survey, seed):
    frame = survey(40 * (seed + 1), seed, intercept=-4, items=seed + 1)
    result = json.loads(fit(frame, control_items=seed + 1, covariates="age + male", **EVERY).to_json())
    notes = " ".join(result["notes"]).replace("beta-", "beta")
    assert result["prevalence"]["ci"][0] < result["prevalence"]["ci"][1]
    for model in result["models"]:
        assert model["loglik"] < 0
        assert model["prevalence_se"] or f" {model['control']}, {model['dependence']}" in notes


def test_a_design_effect_reaches_the_answer(fit, survey):
    frame = survey(4000)
    frame["count"] = np.maximum(frame["count"] - frame["treat"], 0)
    assert "distrust" in fit(frame).to_dict()["answer"]


def test_slopes_fitted_to_noise_do_not_rule_out_a_rare_trait(fit, survey):
    widened = 0
    for seed in range(30):
        frame = survey(1000, seed, intercept=-4.6)
        result = fit(frame, covariates="age + male + region").to_dict()
        if ci := result["models"][0]["prevalence_ci"]:
            widened += 1
            assert ci[0] == 0 < 0.02 < ci[1]
            assert {each["ci"] for each in result["models"][0]["coefficients"].values()} == {None}
            assert {each["ci"][0] for each in result["predictions"]["at"].values()} == {0}
            assert any("almost nobody" in note and "binomial, none" in note for note in result["notes"])
    assert widened >= 3
