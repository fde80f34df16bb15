import json
import threading

import numpy as np
import pandas as pd
import pytest
from joblib import cpu_count

from crimetrics import InputError, progress
from crimetrics.comparison import head_start
from crimetrics.learners.catalog import learner
from crimetrics.parallel import local

USUAL = ["compare", "people.csv", "--outcome", "y", "--predictors", "a:kind", "--split", "part"]


def test_the_command_writes_its_report_and_the_fixed_keys(cli, cohort, tmp_path):
    cohort(600).rename(columns={"b": "<b>$x$"}).to_csv("people.csv", index=False)
    (tmp_path / "grid.json").write_text('{"logistic": {}, "gam": {}, "tree": {"max_depth": [2]}}')
    done = cli(*USUAL, "--grid", "grid.json", "--by", "kind")
    assert done.code == 0 and done.out.startswith("Logistic regression is recommended")
    found = json.loads((tmp_path / "compare/result.json").read_text(encoding="utf-8"))
    assert set(found["models"]) == {"logistic", "gam", "tree"}
    assert found["models"]["tree"]["params"]["max_depth"] == 2
    criteria = {"auc", "rmse", "acc", "acc_base_rate", "sar"}
    for model in found["models"].values():
        assert (
            criteria | {"params", "seconds", "auc_ci"} <= model.keys()
            and criteria <= model["calibrated"].keys()
        )
    page = (tmp_path / "compare/report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 8 and "<b>" not in page


def test_awkward_predictors_drop_no_row(cohort, run):
    frame = cohort(2000, lambda d: d.a - 3.3).assign(same=7, twice=lambda d: 2 * d.a, empty=np.nan)
    frame.loc[::5, "b"] = np.nan
    frame.loc[::9, "kind"] = None
    frame.loc[frame.index[frame.part == "test"][:30], "kind"] = "unseen"
    frame.loc[frame.index[frame.part == "train"][:2], "kind"] = "rare"
    frame.loc[1990:, "y"] = np.nan
    result = run(frame, predictors="*", models="logistic,lda,mars,svm,gam,stack")
    assert (result.n, result.sample.left_out, result.failed) == (1990, (("no outcome", 10),), {})
    assert all(model.final.auc.estimate > 0.65 for model in result.models.values())
    notes = " ".join(result.notes)
    assert "empty and same" in notes and "kind (2 categories)" in notes and "y and part" in notes


def test_a_fold_in_which_no_predictor_varies_fails_no_model(cohort, run):
    frame = cohort(200).assign(kind="usual")
    frame.loc[frame.index[frame.part == "train"][:10], "kind"] = ["rare", "other"] * 5
    assert not run(frame, predictors="kind", models="logistic,tree,mars,gam,gbm,knn").failed


def test_the_methods_say_which_network_and_forest_were_fitted(cohort, run):
    grid = {"nnet": {"units": ["rectified"], "hidden": [2]}, "forest": {"trees": [3]}}
    page = run(cohort(200), models=None, grid=grid, folds=2).to_html()
    assert "6 networks, each with 2 rectified hidden units" in page and "random half" in page
    assert "Adam: A method" in page and "On bagging" in page


def test_a_failing_model_is_named_and_the_rest_finish(cohort, run, monkeypatch):
    def fail(*arguments):
        raise MemoryError("no room")

    monkeypatch.setattr(learner("tree"), "fit_rules", fail)
    result = run(cohort(), models="logistic,tree,lda,stack", keep="tree")
    assert (set(result.models), result.failed) == (
        {"logistic", "lda", "stack"},
        {"tree": "MemoryError: no room"},
    )
    assert "Classification tree failed" in result.summary() and result.kept is None
    with pytest.raises(InputError, match=r"Every model failed: the classification tree \(MemoryError"):
        run(cohort(), models="tree")


def test_a_member_that_fails_only_in_the_refit_leaves_the_stack(cohort, run, monkeypatch):
    frame, fit = cohort(logit=lambda d: 3.0 * (d.a * d.b > 0) - 1.5), learner("tree").fit_rules

    def fail_on_all_rows(columns, *arguments):
        return 1 / 0 if len(columns) == (frame.part == "train").sum() else fit(columns, *arguments)

    monkeypatch.setattr(learner("tree"), "fit_rules", fail_on_all_rows)
    result = run(frame, models="logistic,tree,stack")
    assert result.models["stack"].params == {"weights": {"logistic": 1.0}}


def test_test_rows_of_one_outcome_give_no_auc(cohort, run):
    frame = cohort()
    result = run(frame.assign(y=frame.y * (frame.part == "train")), models="logistic,lda", by="kind")
    assert result.to_dict()["models"]["lda"]["auc"] is None
    assert "cannot be estimated" in result.document.answer[1] and "<svg" in result.to_html()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": "a,y"}, '"y" is the outcome'),
        ({"predictors": "a + bb"}, 'no column "bb"'),
        ({"predictors": "a + log(b)"}, r"row \d+.*log\(b\) is undefined"),
        ({"predictors": "a + sqrt(kind)"}, "holds categories"),
        ({"predictors": "part*"}, "no column to predict from"),
        ({"split": "kind"}, "needs the two values train and test"),
        ({"repeats": 2}, "leave out --repeats"),
        ({"keep": "gbm"}, "not among the models"),
        ({"grid": {"tre": {}}}, "Did you mean tree"),
        ({"grid": {"tree": {"depth": [2]}}, "models": None}, 'no setting "depth"'),
        ({"grid": {"tree": [2]}}, "a set of settings for each model"),
        ({"grid": "absent.json"}, "Cannot read absent.json"),
    ],
)
def test_bad_options_are_explained(cohort, run, options, message):
    with pytest.raises(InputError, match=message):
        run(cohort(200), **options)


def test_too_few_events_offers_the_folds_that_would_work(cohort, run):
    frame = cohort(200).assign(y=np.arange(200) < 8)
    with pytest.raises(InputError, match=r"8 people with the event.*Use --folds 3"):
        run(frame, split=None)
    assert not run(frame, split=None, folds=3, models="logistic,lda,tree,stack").failed


def test_predictions_keep_identifiers_and_never_replace_a_file(cli, cohort):
    frame = cohort(300).assign(person=[f"{number:05}" for number in range(300)])
    frame.to_csv("people.csv", index=False)
    options = [*USUAL, "--models", "logistic", "--id", "person", "--json", "--predictions"]
    assert cli(*options, "risks.csv").code == 0
    rows = pd.read_csv("risks.csv", dtype={"person": str})
    assert rows.person.tolist() == frame.person[frame.part == "test"].tolist()
    assert "already exists" in cli(*options, "risks.csv").err
    assert "is the input" in cli(*options, "people.csv", "--overwrite").err


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_worker_processes_change_no_number(cohort, run, figures, monkeypatch):
    options = {"models": "logistic,mars,nnet,gbm,stack", "folds": 2}
    alone = figures(run(cohort(400), **options))
    received, serve = threading.Event(), local._Process.serve

    def serve_and_tell(process, work):
        serve(process, work)
        received.set()

    # The caller waits at its first step until the worker has done the rest of the round.
    monkeypatch.setattr(local._Process, "serve", serve_and_tell)
    monkeypatch.setattr(head_start, "LONG_WORK", 0)
    with progress.listening(lambda stage, done, total: done == 1 and received.wait(120)):
        assert figures(run(cohort(400), jobs=2, **options)) == alone
    assert received.is_set()


def test_a_group_column_that_a_range_takes_in_is_pointed_out(cohort, run):
    frame = cohort(300)[["a", "kind", "b", "y", "part"]]
    assert "is a predictor too" in run(frame, predictors="a:b", by="kind").notes[0]
    assert not run(frame, predictors="a,b", by="kind").notes


def test_a_reliable_but_slight_gain_over_logistic_regression_is_called_slight(cohort, run):
    def advice(bend):
        result = run(cohort(40_000, lambda d: d.a + bend * d.b**2), models="logistic,gam")
        assert result.recommended == "gam"
        return "--keep logistic" in " ".join(result.summary().split())

    assert advice(0.1) and not advice(0.5)
