"""What every model promises, whatever its method."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from crimetrics.errors import InputError
from crimetrics.learners.catalog import MODELS, learner
from crimetrics.scoring.rule import Rule

QUICK_GRIDS = {
    "logistic": {},
    "lda": {},
    "tree": {"max_depth": [4, 1, 9]},
    "mars": {"degree": [2, 1], "terms": [8, 3, 50]},
    "fda": {"degree": [2, 1], "terms": [8, 3]},
    "adaboost": {"trees": [10, 3], "max_depth": [2, 4]},
    "logitboost": {"stumps": [20, 1, 5]},
    "nnet": {"hidden": [2], "decay": [0.1, 3], "units": ["logistic", "rectified"]},
    "svm": {"kernel": ["linear", "rbf"], "C": [1, 0.01]},
    "knn": {"k": [15, 1, 135]},
    "pls": {"components": [2, 1, 30]},
    "gam": {"knots": [6, 3]},
    "gbm": {"trees": [8, 3], "leaves": [4, 12], "rate": [0.3]},
    "forest": {"trees": [5], "split": [10, 60]},
    "points": {"questions": [8, 2], "bands": [6, 3]},
    "stack": {"models": [("lda", "tree", "pls")], "folds": [3]},
}
each_model = pytest.mark.parametrize("name", MODELS)


def expand(grid):
    return list(ParameterGrid(grid))


def quick_settings(name):
    return expand(QUICK_GRIDS[name])


def quick(name):
    return learner(name).build(quick_settings(name)[0], seed=3)


@each_model
def test_passes_scikit_learns_checks(name):
    check_estimator(quick(name), on_skip=None)


def test_the_radial_machine_passes_scikit_learns_checks():
    check_estimator(learner("svm")(kernel="rbf"), on_skip=None)


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_can_be_tuned(routing, bent):
    pipeline = make_pipeline(StandardScaler(), learner("tree")())
    with config_context(enable_metadata_routing=routing):
        search = GridSearchCV(pipeline, {"tree__max_depth": [1, 4]}, cv=2, error_score="raise")
        assert search.fit(bent.columns, bent.event).best_params_ == {"tree__max_depth": 4}


@each_model
def test_a_shared_fit_scores_as_each_setting_alone(name, straight):
    model, all_settings = learner(name), quick_settings(name)
    together = model.score_grid(straight.columns, straight.event, straight.held_out, all_settings, 3)
    for setting, scores in zip(all_settings, together, strict=True):
        rule = model.build(setting, 3).fit_rule(straight.columns, straight.event)
        np.testing.assert_allclose(scores, rule.score(straight.held_out), atol=1e-8)


@each_model
def test_the_default_grid_comes_much_nearer_the_truth_than_the_base_rate(name, larger_straight):
    data, model = larger_straight, learner(name)
    grid = model.default_grid(*data.columns.shape)
    scores = model.score_grid(data.columns, data.event, data.held_out, expand(grid), 0)
    if not model.gives_logit:
        scores = [np.polyval(np.polyfit(margin, data.true_logit, 1), margin) for margin in scores]
    constant = np.log(data.event.mean() / (1 - data.event.mean()))
    assert min(map(data.error, scores)) < 0.6 * data.error(constant)


def test_no_model_stands_in_for_another(straight):
    scores = [
        quick(name).fit_rule(straight.columns, straight.event).score(straight.held_out) for name in MODELS
    ]
    correlations = np.corrcoef(scores)[np.triu_indices(len(scores), 1)]
    assert correlations.max() < 1 - 1e-7


def is_plain(value):
    if isinstance(value, Rule):
        return all(is_plain(getattr(value, field.name)) for field in dataclasses.fields(value))
    if isinstance(value, tuple):
        return all(map(is_plain, value))
    return value is None or np.asarray(value).dtype.kind in "biuf"


@each_model
def test_rules_are_plain_numbers_and_their_parts_add_up(name, straight):
    additive = []
    for setting in quick_settings(name):
        rule = learner(name).build(setting, 3).fit_rule(straight.columns, straight.event)
        assert is_plain(rule)
        assert rule.score(straight.held_out[:0]).shape == (0,)
        parts = rule.parts(straight.held_out)
        additive.append(parts is not None)
        if parts is not None:
            assert parts.shape == straight.held_out.shape
            assert np.ptp(rule.score(straight.held_out) - parts.sum(axis=1)) < 1e-10
    if name in {"logistic", "lda", "pls", "gam", "logitboost", "points"}:
        assert all(additive)


@each_model
@settings(max_examples=8)
@given(rows=st.integers(6, 200), rate=st.sampled_from([0.02, 0.5]), seed=st.integers(0, 1000))
def test_awkward_columns_give_finite_scores(name, rows, rate, seed):
    rng = np.random.default_rng(seed)
    event = np.append([True, True, False, False], rng.random(rows - 4) < rate)
    x = rng.normal(size=rows)
    awkward = [x, 2 * x + 1, np.zeros(rows), np.arange(rows) == 0, event, np.exp(5 * x), x.round()]
    columns = np.column_stack(awkward)[:, rng.permutation(7)[: rng.integers(1, 8)]]
    columns = (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9)
    held_out = np.vstack([columns, 1e4 * (columns[:3] + 1), 1e40 * (columns[:3] - 1)])
    assert np.isfinite(learner(name).score_grid(columns, event, held_out, quick_settings(name), 0)).all()


@each_model
def test_constant_columns_give_one_score_for_all(name, straight):
    scores = learner(name).score_grid(
        np.ones((600, 2)), straight.event, np.ones((5, 2)), quick_settings(name), 0
    )
    assert np.isfinite(scores).all()
    assert np.ptp(scores, axis=1).max() < 1e-9


@each_model
@pytest.mark.parametrize("rows", [12, 700, 20_000, 1_600_000])
def test_default_grids_are_valid(name, rows):
    for columns in (1, 29, 400):
        learner(name).check_grid(learner(name).default_grid(rows, columns))


@pytest.mark.parametrize(
    ("name", "grid", "message"),
    [
        ("tree", {"depth": [2]}, 'no setting "depth". Its settings are max_depth'),
        ("lda", {"k": [2]}, "It has none"),
        ("tree", {"max_depth": 2}, "needs a list"),
        ("knn", {"k": []}, "needs a list"),
        ("knn", {"k": [5, 0]}, "from 1 to 5,000, not 0"),
        ("knn", {"k": [2.5]}, "whole number"),
        ("knn", {"k": [True]}, "whole number"),
        ("svm", {"C": [float("nan")]}, "not nan"),
        ("svm", {"kernel": ["poly"]}, '"linear" or "rbf"'),
        ("stack", {"models": [["stack"]]}, "a list of names"),
    ],
)
def test_a_bad_grid_is_refused_in_words(name, grid, message):
    with pytest.raises(InputError, match=message) as caught:
        learner(name).check_grid(grid)
    assert caught.value.option == "grid"


def test_only_neighbours_and_radial_machines_hold_rows():
    holding = {
        (name, one.get("kernel"))
        for name in MODELS
        for one in quick_settings(name)
        if MODELS[name].holds_rows(one)
    }
    assert holding == {("knn", None), ("svm", "rbf")}


def test_the_catalog_and_the_rules_load_without_scikit_learn():
    script = (
        "import sys, crimetrics.learners.catalog; assert 'numpy' not in sys.modules\n"
        "from crimetrics.scoring import hinges, kernel, neighbours, stack, trees\n"
        "assert not {'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_worker_loads_the_models_without_scikit_learn_or_pandas():
    script = (
        "import sys, crimetrics; from crimetrics.learners.catalog import MODELS, learner\n"
        "import crimetrics.comparison.importance; [learner(name) for name in MODELS]\n"
        "assert not {'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", ["mars", "fda", "forest", "svm"])
def test_a_national_cohort_is_approximated_well_and_the_model_says_so(name, bent, monkeypatch):
    setting = {"forest": {"trees": 30, "leaf": 15}, "svm": {"kernel": "rbf"}}.get(name, {"terms": 12})
    model = learner(name)(**setting)
    exact, before = model.fit(bent.columns, bent.event).decision_function(bent.held_out), model.caveat(3000)
    monkeypatch.setattr(sys.modules[model.fit_rules.__module__], "NATIONAL_ROWS", 2000)
    approximate = model.fit(bent.columns, bent.event).decision_function(bent.held_out)
    assert 0.95 < np.corrcoef(exact, approximate)[0, 1] < 1 - 1e-6
    assert model.caveat(3000) not in ("", before)
