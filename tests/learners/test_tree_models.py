import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from crimetrics.learners import adaboost, logitboost
from crimetrics.learners.adaboost import AdaBoost
from crimetrics.learners.bins import binned
from crimetrics.learners.boosting import newton_boost
from crimetrics.learners.forest import Forest
from crimetrics.learners.gbm import GBM
from crimetrics.learners.growing import Growth, grow
from crimetrics.learners.logitboost import LogitBoost
from crimetrics.learners.tree import Tree
from crimetrics.scoring.trees import add_up

LIKE_OURS = {"max_leaf_nodes": 8, "min_samples_leaf": 50, "max_features": 1 / 3, "random_state": 0}


@pytest.fixture(scope="module")
def coarse():
    """Few enough distinct values that binning loses no split, and enough rows to sum small nodes apart."""
    rng = np.random.default_rng(5)
    columns = np.column_stack(
        [rng.integers(0, 30, (20_000, 2)), rng.poisson(2, 20_000), rng.random(20_000) < 0.8]
    )
    x, z, count, flag = columns.T
    true_logit = 0.1 * np.abs(x - 12) + 0.05 * z * flag + 0.3 * count - 2.5
    return columns.astype(float), rng.logistic(size=20_000) < true_logit


def test_the_tree_makes_scikit_learns_leaves(coarse):
    columns, event = coarse
    scores = Tree(6).fit_rule(columns, event).score(columns)
    reference = DecisionTreeClassifier(max_depth=6, min_samples_leaf=7, random_state=0).fit(columns, event)
    leaves = reference.apply(columns)
    assert len(set(zip(scores, leaves, strict=True))) == len(set(leaves)) == len(set(scores))
    assert np.corrcoef(1 / (1 + np.exp(-scores)), reference.predict_proba(columns)[:, 1])[0, 1] > 0.995


def test_adaboost_matches_the_algorithm_written_with_scikit_learns_trees(coarse):
    columns, event = coarse
    logit = np.full(len(event), np.log(event.mean() / (1 - event.mean())))
    for _ in range(8):
        weights = np.exp(np.where(event, -logit, logit) / 2)
        weights /= weights.mean()
        tree = DecisionTreeClassifier(
            max_depth=2, min_weight_fraction_leaf=adaboost.LEAST_WEIGHT / len(event)
        )
        leaf = tree.fit(columns, event, weights).apply(columns)
        yes, no = (np.bincount(leaf, weights * side) + adaboost.SMOOTHING for side in (event, ~event))
        logit += adaboost.SHRINKAGE * np.log(yes / no)[leaf]
    np.testing.assert_allclose(AdaBoost(8, 2).fit_rule(columns, event).score(columns), logit, atol=1e-9)


def test_logitboost_matches_scikit_learns_newton_boosting_of_stumps(coarse):
    columns, event = coarse
    reference = HistGradientBoostingClassifier(
        max_iter=20, max_depth=1, learning_rate=logitboost.SHRINKAGE, min_samples_leaf=1, early_stopping=False
    ).fit(columns, event)
    scores = LogitBoost(20).fit_rule(columns, event).score(columns)
    np.testing.assert_allclose(scores, reference.decision_function(columns), atol=1e-5)


@pytest.mark.parametrize("leaves", [2, 9, 40])
def test_boosting_with_every_column_offered_matches_scikit_learns(leaves, coarse):
    columns, event = coarse
    reference = HistGradientBoostingClassifier(
        max_iter=10, max_leaf_nodes=leaves, l2_regularization=10, min_samples_leaf=1, early_stopping=False
    ).fit(columns, event)
    scores = newton_boost(columns, event, 10, 0.1, Growth(1e-3, leaves=leaves, ridge=10)).score(columns)
    np.testing.assert_allclose(scores, reference.decision_function(columns), atol=1e-5)


@pytest.mark.parametrize(
    ("ours", "peer"),
    [
        (GBM(200, 8, 0.1), HistGradientBoostingClassifier(max_iter=200, **LIKE_OURS)),
        (Forest(60, leaf=10), RandomForestClassifier(60, min_samples_leaf=10, random_state=0)),
    ],
)
def test_random_trees_come_as_near_the_truth_as_scikit_learns(ours, peer, interacting):
    data = interacting
    found, expected = (
        data.error(special.logit(model.fit(data.columns, data.event).predict_proba(data.held_out)[:, 1]))
        for model in (ours, peer)
    )
    assert found < 1.05 * expected


def test_each_column_is_offered_equally_often():
    rng = np.random.default_rng(0)
    bins, target, growth = binned(rng.normal(size=(50, 5))), rng.normal(size=50), Growth(1, 1, offered=1)
    roots = [
        grow(bins, target, np.ones(50), growth, int(seed)).column[0]
        for seed in rng.integers(2**31, size=2000)
    ]
    np.testing.assert_allclose(np.bincount(roots), 400, atol=70)


@given(
    rows=st.integers(0, 1200),
    least=st.integers(1, 30),
    depth=st.integers(1, 40),
    leaves=st.sampled_from([0, 2, 7, 256]),
    seed=st.integers(0, 1000),
)
def test_a_tree_keeps_its_limits_and_sends_each_row_to_the_leaf_that_counted_it(
    rows, least, depth, leaves, seed
):
    rng = np.random.default_rng(seed)
    columns = np.column_stack([rng.normal(size=1200), rng.poisson(1, 1200), np.ones(1200)])
    bins, target, drawn = binned(columns), rng.exponential(size=1200) ** 3, rng.permutation(1200) < rows
    grown = grow(bins, target, np.ones(1200), Growth(least, depth, leaves, offered=1), seed, drawn)
    tree = add_up([grown.nodes(np.arange(len(grown.weight), dtype=float))])
    reached, is_leaf = tree.score(columns[bins.order][drawn]).astype(int), ~tree.is_split

    np.testing.assert_array_equal(reached, grown.leaf[drawn])
    np.testing.assert_array_equal(np.bincount(reached, minlength=len(is_leaf)), grown.weight * is_leaf)
    sums = np.bincount(reached, target[drawn], len(is_leaf))
    np.testing.assert_allclose(sums, grown.target * is_leaf, atol=1e-8)
    assert grown.weight[1:].min(initial=least) >= least
    assert is_leaf.sum() <= min(leaves or rows + 1, 2**depth)


def test_trees_refuse_too_few_columns(straight):
    rule = GBM(30).fit_rule(straight.columns, straight.event)
    with pytest.raises(ValueError, match="do not fit"):
        rule.score(straight.held_out[:, :1])


def test_a_larger_split_size_cuts_the_forest_back(straight):
    sizes = [
        len(Forest(5, split=n).fit_rule(straight.columns, straight.event).rule.value) for n in (10, 100, 601)
    ]
    assert sizes[0] > sizes[1] > sizes[2] == 5
