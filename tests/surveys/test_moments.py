import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.data.formula import design_matrix
from crimetrics.stats.sampling import Sampling
from crimetrics.surveys import moments
from crimetrics.surveys.loading import load_survey
from crimetrics.surveys.moments import chi_bar, tables
from crimetrics.surveys.moments.regression import LogisticSquares

FULL = {"weights": "weight", "cluster": "cluster", "strata": "stratum"}


def pair(found):
    return found.estimate, found.se


def everything(frame, formula="age + male", **options):
    dataset, sampling = load_survey(frame, {"count": "count"}, formulas={"x": formula}, **options)
    count, treated = frame["count"].to_numpy(), frame["treat"].to_numpy() == 1
    design = moments.Regressors.of(design_matrix(dataset, "x"))
    return {
        "difference": moments.difference_in_means(count, treated, sampling),
        "types": moments.respondent_types(count, treated, 3, sampling),
        "linear": moments.linear_regression(count, treated, design, design, sampling),
        "two_step": moments.two_step_regression(count, treated, 3, design, design, sampling),
        "double": moments.double_list(count, frame["second"].to_numpy(), treated, sampling),
        "direct": moments.compare_with_direct(count, treated, frame["direct"].to_numpy() == 1, sampling),
    }


def all_tables(found):
    return [
        tables.difference_table(found["difference"]),
        tables.types_table(found["types"]),
        tables.regression_table(found["linear"], found["two_step"]),
        tables.double_table(found["double"]),
        tables.direct_table(found["direct"]),
    ]


@pytest.fixture
def reference(shared):
    return json.loads((shared / "reference/list_experiments.json").read_text(encoding="utf-8"))


@pytest.fixture
def read(shared):
    return lambda name: pd.read_csv(shared / "data/list" / name)


def test_a_complex_design_agrees_with_r_survey(complex_survey):
    found = everything(complex_survey, **FULL)
    difference = found["difference"].prevalence
    assert (*pair(difference), *difference.ci) == pytest.approx((0.5553532, 0.09409776, 0.361145, 0.7495614))
    assert pair(found["types"].with_trait[1]) == pytest.approx((0.19367176, 0.03840676))
    assert pair(found["linear"].coefficients["male"]) == pytest.approx((0.13227622, 0.18238754))
    assert pair(found["linear"].control_coefficients["age"]) == pytest.approx((0.18371154, 0.05980525))
    assert pair(found["two_step"].control_coefficients["age"]) == pytest.approx((0.24728339, 0.082509))
    assert pair(found["double"].prevalence) == pytest.approx((0.48115882, 0.06845793))
    assert pair(found["direct"].combined) == pytest.approx((0.5259574, 0.07728325))
    assert pair(found["direct"].misreporting.value) == pytest.approx((0.30394305, 0.08941584))


def test_a_curve_in_the_calendar_year_gives_the_prevalence_of_the_centred_one(complex_survey):
    frame = complex_survey.assign(since=np.arange(len(complex_survey)) % 7 - 3)
    frame["year"] = 2015 + frame["since"]
    raw, centred = (everything(frame, f"{name} + I({name}**2)")["two_step"] for name in ("year", "since"))
    assert pair(raw.prevalence) == pytest.approx(pair(centred.prevalence), abs=5e-5)  # As printed.


def test_without_covariates_both_regressions_are_the_difference_in_means(complex_survey):
    found = everything(complex_survey, "1", **FULL)
    for fit in ("linear", "two_step"):
        assert pair(found[fit].prevalence) == pytest.approx(pair(found["difference"].prevalence))


@pytest.mark.parametrize("options", [{}, FULL])
def test_a_tally_gives_the_tables_of_its_rows(complex_survey, options):
    tally = complex_survey.assign(people=np.arange(600) % 3 + 1)
    rows = tally.loc[tally.index.repeat(tally["people"])]
    pairs = all_tables(everything(tally, freq="people", **options)), all_tables(everything(rows, **options))
    for short, long in zip(*pairs, strict=True):
        assert (short.shown_rows(), short.note) == (long.shown_rows(), long.note)


def test_what_cannot_be_estimated_is_none_with_a_reason(complex_survey):
    frame = complex_survey.assign(direct=0, rare=lambda rows: rows["treat"] * rows["male"])
    found = everything(frame, "rare")
    assert found["linear"].prevalence.estimate is None
    assert "too few people in one arm" in found["two_step"].notes[0]
    assert found["direct"].among_admitters.value.estimate is None
    assert "Too few in each arm admit" in found["direct"].notes[0]
    assert all(table.shown_rows() for table in all_tables(found))


def test_a_negative_difference_puts_the_two_step_fit_at_the_edge_and_fails_the_design_test(complex_survey):
    frame = complex_survey.assign(
        count=lambda rows: np.where(rows["treat"], rows["second"] // 2, rows["count"])
    )
    found = everything(frame)
    assert "chance of 0 or 1" in found["two_step"].problem
    assert found["types"].design_effect_p < 1e-6


def test_an_arm_of_one_person_has_no_interval():
    found = moments.difference_in_means(np.array([1, 2, 3]), np.array([False, False, True]), Sampling.of(3))
    assert (found.prevalence.estimate, found.prevalence.ci) == (1.5, None)


@given(st.integers(0, 999))
def test_least_squares_derivatives_agree_with_numerical_ones(seed):
    draw = np.random.default_rng(seed)
    objective = LogisticSquares(draw.normal(size=(3, 30)), draw.normal(size=30), draw.uniform(1, 2, 30))
    at = draw.normal(size=3)
    _, gradient, information = objective(at)
    for axis, step in enumerate(np.eye(3) * 1e-5):
        above, below = objective(at + step), objective(at - step)
        assert (above[0] - below[0]) / 2e-5 == pytest.approx(gradient[axis], abs=1e-6)
        assert (below[1] - above[1]) / 2e-5 == pytest.approx(information[axis], abs=1e-6)


@pytest.mark.parametrize("size", range(1, 7))
def test_exact_mixture_weights_agree_with_simulated_ones(size):
    correlation = 0.7 ** np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    exact = chi_bar.mixture_weights(correlation)
    assert (exact[::2].sum(), exact[1::2].sum()) == pytest.approx((0.5, 0.5), abs=1e-7)
    assert exact == pytest.approx(chi_bar.simulated_weights(correlation), abs=0.012)


def test_stolen_goods(read):
    rows = read("stolen_goods.csv")
    sampling = Sampling.of(len(rows), frequencies=rows["freq"].to_numpy())
    found = moments.difference_in_means(rows["count"].to_numpy(), rows["treat"].to_numpy() == 1, sampling)
    assert pair(found.prevalence) == pytest.approx((0.0260004, 0.0490562), abs=1e-7)


@pytest.mark.parametrize(("fit", "name"), [("linear", "lm"), ("two_step", "nls")])
def test_regressions_agree_with_r_list(read, reference, fit, name):
    rows = read("race.csv").rename(columns={"y": "count"}).assign(second=0, direct=0)
    found, expected = everything(rows, "south + age + male + college")[fit], reference["race.csv"][name]
    for part, coefficients in (("sensitive", found.coefficients), ("control", found.control_coefficients)):
        wanted = [*zip(expected["coef"][part].values(), expected["se"][part].values(), strict=True)]
        assert np.array([*map(pair, coefficients.values())]) == pytest.approx(np.array(wanted), abs=2e-5)
    mean = {"lm": (0.071274, 0.048237), "nls": (0.088292, 0.037656)}[name]
    assert pair(found.prevalence) == pytest.approx(mean, abs=1e-6)


@pytest.mark.parametrize("name", ["race", "affirm"])
def test_design_effect_agrees_with_r_list(read, reference, name):
    rows, expected = read(f"{name}.csv"), reference["design_effect_test"][name]
    found = moments.respondent_types(
        rows["y"].to_numpy(), rows["treat"].to_numpy() == 1, 3, Sampling.of(len(rows))
    )
    assert found.design_effect_p == pytest.approx(expected["p_without_moment_selection"], abs=1e-6)
    for key, shares in (("z1", found.with_trait), ("z0", found.without_trait)):
        assert [each.estimate for each in shares] == pytest.approx(expected[f"share_{key}"], abs=1e-6)
        assert [each.se for each in shares] == pytest.approx(expected[f"se_{key}"], abs=1e-6)


@pytest.mark.parametrize("item", [1, 2])
def test_the_combined_estimator_agrees_with_r_list(read, reference, item):
    rows = read("combinedListExps.csv").dropna().query("directsfirst == 1")
    count, arm, direct = (
        rows[name].to_numpy() for name in (f"list{item}N", f"list{item}treat", f"direct{item}")
    )
    found = moments.compare_with_direct(count, arm == 1, direct == 1, Sampling.of(len(rows)))
    expected = reference["combinedListExps.csv"][f"list{item}"]
    for key in ("combined", "direct", "conventional"):
        assert pair(getattr(found, key)) == pytest.approx((expected[key], expected[f"{key}_se"]), abs=1e-6)
    for key, test in (("placebo_I", found.among_admitters), ("placebo_II", found.effect_on_direct)):
        wanted = [expected[key][part] for part in ("estimate", "se", "p")]
        assert [*pair(test.value), test.p] == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(("experiment", "expected"), [("X", 0.3192), ("Y", 0.2495)])
def test_double_lists_from_california(read, experiment, expected):
    rows = read("double_list_california.csv").query("experiment == @experiment").fillna(-1)
    lists = rows["listA"].to_numpy(), rows["listB"].to_numpy()
    found = moments.double_list(*lists, rows["trt_A"].to_numpy() == 1, Sampling.of(len(rows)))
    assert found.prevalence.estimate == pytest.approx(expected, abs=5e-5)
