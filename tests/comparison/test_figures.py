import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from sklearn.metrics import accuracy_score, brier_score_loss, roc_auc_score

import crimetrics
from crimetrics.cohort.cohort import Cohort
from crimetrics.comparison.criteria import Criteria
from crimetrics.comparison.selection import select
from crimetrics.evaluation.score import Score, Scored
from crimetrics.evaluation.splits import Splits
from crimetrics.learners.outcome import Observed
from crimetrics.learners.tuning import tune
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.recalibration import recalibrate


def test_raw_logistic_figures_match_statsmodels_and_scikit_learn(cohort, run):
    frame = cohort()
    train, test = frame[frame.part == "train"], frame[frame.part == "test"]
    risk = smf.logit("y ~ a + b + c + kind", train).fit(disp=0).predict(test)
    found = run(frame).to_dict()
    model = found["models"]["logistic"]
    assert (found["n_train"], found["n_test"]) == (len(train), len(test))
    assert model["auc"] == pytest.approx(roc_auc_score(test.y, risk), abs=1e-9)
    assert model["auc_ci"] == pytest.approx(crimetrics.auc(test.y, risk).ci, abs=1e-9)
    assert model["rmse"] ** 2 == pytest.approx(brier_score_loss(test.y, risk), abs=1e-9)
    assert model["acc"] == pytest.approx(accuracy_score(test.y, risk >= 0.5))
    assert model["acc_base_rate"] == pytest.approx(accuracy_score(test.y, risk >= train.y.mean()))


@pytest.mark.parametrize(
    ("auc", "rmse", "acc", "sar"),
    [(0.776, 0.430, 0.728, 0.691), (0.739, 0.396, 0.781, 0.708), (0.725, 0.202, 0.955, 0.826)],
)
def test_sar_of_the_published_rows(auc, rmse, acc, sar):
    assert Criteria(Estimate(auc), rmse, acc, 0).sar == pytest.approx(sar, abs=5e-4)


def test_the_constant_model_scores_739_at_the_sexual_base_rate(cohort, run):
    frame = cohort(800).assign(y=np.tile(np.arange(400) < 22, 2), part=np.repeat(["train", "test"], 400))
    assert run(frame).to_dict()["constant"]["sar"] == pytest.approx(0.739, abs=5e-4)


def test_final_differences_groups_and_spread_follow_from_the_predictions(cohort, risks):
    frame = cohort().assign(sex=np.tile(["f", "m", "m"], 400))
    result, rows = risks(frame, models="logistic,lda,tree,pls", by="sex")
    found = result.to_dict()
    assert rows.y.tolist() == frame.y[frame.part == "test"].tolist()
    assert "sex" not in found["importance"]
    for name, model in found["models"].items():
        assert model["final"]["brier"] == pytest.approx(brier_score_loss(rows.y, rows[name]))
        women = rows[rows.sex == "f"]
        assert model["groups"]["f"]["auc"] == pytest.approx(roc_auc_score(women.y, women[name]))
        assert model["groups"]["f"]["calibration"]["eo"] == pytest.approx(women[name].sum() / women.y.sum())
    paired = crimetrics.auc_test(rows.y, rows.tree, rows.logistic)
    assert found["models"]["tree"]["vs_logistic"]["ci"] == pytest.approx(paired.ci)
    ranges = np.ptp(rows[found["spread"]["models"]].to_numpy(), axis=1)
    assert found["spread"]["median"] == pytest.approx(np.median(ranges))
    sars = [model["final"]["sar"] for model in found["models"].values()]
    assert sars == sorted(sars, reverse=True)


def test_groups_that_are_tiny_among_the_test_rows_are_left_out(cohort, run):
    frame = cohort().assign(site="north")
    frame.loc[frame.index[frame.part == "train"][:50], "site"] = "island"
    frame.loc[frame.index[frame.part == "test"][:2], "site"] = "island"
    assert list(run(frame, by="site").to_dict()["models"]["logistic"]["groups"]) == ["north"]


def test_the_paper_protocol_calibrates_on_the_test_rows_risks_and_says_so(cohort, run):
    frame = cohort()
    train, test = frame[frame.part == "train"], frame[frame.part == "test"]
    test = test.assign(p=smf.logit("y ~ a + b + c + kind", train).fit(disp=0).predict(test))
    calibrated = smf.logit("y ~ p", test).fit(disp=0).predict(test)
    result = run(frame, protocol="paper", models="logistic,tree,pls,stack")
    assert result.models["logistic"].calibrated.rmse ** 2 == pytest.approx(
        brier_score_loss(test.y, calibrated), abs=1e-6
    )
    assert result.models[result.best].final.sar == pytest.approx(
        max(m.final.sar for m in result.models.values())
    )
    assert "optimistic" in result.summary()


def test_tuning_takes_the_informative_setting_and_calibrates_only_where_it_helps():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=20_000)
    event, fold = rng.logistic(size=20_000) < truth, np.arange(20_000) % 5
    overconfident = tune(
        np.array([truth + rng.normal(size=20_000), 3 * truth]), Observed(event), fold, gives_logit=True
    )
    assert (overconfident.setting, overconfident.calibrated) == (1, True)
    assert overconfident.platt.slope == pytest.approx(1 / 3, abs=0.02)
    exact = logit(recalibrate(truth, event).risks(truth))
    assert not tune(exact[None], Observed(event), fold, gives_logit=True).calibrated


def test_calibration_never_reverses_a_ranking_and_survives_separation():
    scores = np.linspace(-2, 2, 40)
    assert recalibrate(-scores, np.arange(40) % 7 < scores + 2, rising=True).slope > 0
    separated = recalibrate(scores, scores > 0).risks(scores)
    assert 0 < separated[0] < expit(-3) and expit(3) < separated[-1] <= 1


def test_importance_follows_the_true_effects(cohort, run):
    found = run(cohort(4000)).to_dict()["importance"]
    assert found["a"]["ci"][0] > found["b"]["ci"][1] > found["b"]["ci"][0] > found["c"]["ci"][1]
    assert abs(found["c"]["estimate"]) < 0.001


def test_the_gam_names_the_bend_and_the_term_that_it_suggests_removes_it(cohort, run):
    frame = cohort(5000, lambda d: d.a + 0.5 * d.b**2 - 1)
    frame["priors"] = np.exp(1.2 * frame.a).round(4)
    frame["beside_b"] = (frame.b + frame.c).round(3)
    options = {"models": "logistic,gam", "missing": "none"}
    result = run(frame, predictors="priors,b,beside_b,kind", **options)
    terms = result.to_dict()["non_linear"]
    assert terms == {"priors": "log(priors)", "b": "I(b^2)"}
    curve = next(shape for shape in result.shapes if shape.input.name == "b")
    assert np.corrcoef(curve.effect, curve.x**2)[0, 1] > 0.97
    assert result.recommended == "gam"
    again = run(frame, predictors="priors,b,beside_b,kind," + ",".join(terms.values()), **options)
    assert (again.recommended, again.to_dict()["non_linear"]) == ("logistic", {})


def test_a_formula_gives_statsmodels_fit(cohort, run):
    frame = cohort()
    train, test = frame[frame.part == "train"], frame[frame.part == "test"]
    risk = smf.logit("y ~ a*kind + I(b**2)", train).fit(disp=0).predict(test)
    found = run(frame, predictors="a*kind + b²").models["logistic"].raw
    assert found.rmse**2 == pytest.approx(brier_score_loss(test.y, risk), abs=1e-9)


def test_small_data_tests_every_row_and_averages_the_splits(cohort, risks):
    frame = cohort(500)
    result, rows = risks(frame, split=None)
    assert (result.procedure.splits, result.tested.n, rows.y.tolist()) == (6, 500, frame.y.tolist())
    assert result.models["logistic"].final.auc.estimate == pytest.approx(
        roc_auc_score(rows.y, rows.logistic), abs=0.02
    )
    repeated, rows = risks(frame, split=None, repeats=4, by="kind")
    assert (repeated.procedure.splits, repeated.tested.n, len(rows)) == (24, 500, 500)
    assert {each.name: each.performance.n for each in repeated.models["logistic"].evaluation.groups} == dict(
        pd.Series(frame.kind).value_counts()
    )
    # Repeats reuse the same people, so they may not pass for more of them.
    assert repeated.models["logistic"].final.auc.se > 0.85 * result.models["logistic"].final.auc.se


@pytest.mark.parametrize(
    ("gap", "z", "recommended"),
    [(0.01, 1.9, "logistic"), (0.01, 2.0, "gbm"), (0.002, 2.2, "logistic"), (0.002, 2.3, "gbm")],
)
def test_a_gap_of_under_one_per_cent_needs_the_level_that_is_shared_among_rivals(gap, z, recommended):
    # With two rivals, that level is 2.24 standard errors.
    losses = {"logistic": 0.25 + gap * (1 + np.tile([20, -20], 200) / z), "gbm": 0.25, "knn": 0.81}
    splits = Splits.whole(Cohort(np.zeros(400, dtype=bool)))
    risks = {name: np.sqrt(loss * np.ones(400)) for name, loss in losses.items()}
    found = select({name: Scored(splits, Score(name, risk, risk)) for name, risk in risks.items()}, False)
    assert (found.best, found.recommended) == ("gbm", recommended)


@pytest.mark.parametrize(("coarse", "recommended"), [("tree", "gbm"), ("logistic", "logistic")])
def test_only_the_conventional_model_is_recommended_though_it_ranks_clearly_worse(coarse, recommended):
    # Timid risks that rank well gain little in Brier score over bold ones that say less.
    rng = np.random.default_rng(0)
    signal = rng.normal(size=600)
    event = rng.logistic(size=600) < 1.5 * signal
    risks = {"gbm": 0.5 + 0.08 * np.tanh(signal), coarse: np.where(signal > 1.3, 0.9, 0.46)}
    splits = Splits.whole(Cohort(event))
    found = select({name: Scored(splits, Score(name, risk, risk)) for name, risk in risks.items()}, False)
    assert (found.best, found.reliably_worse, found.recommended) == ("gbm", set(), recommended)
    assert found.ranks_worse == {coarse} - {recommended}
