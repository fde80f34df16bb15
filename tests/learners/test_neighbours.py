import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.neighbors import KNeighborsClassifier

from crimetrics.learners import knn
from crimetrics.learners.knn import KNN


def risks(k, columns, event, held_out):
    return expit(KNN(k).fit_rule(columns, event).score(held_out))


@pytest.mark.parametrize("k", [1, 15, 135])
def test_finds_scikit_learns_neighbours(k, bent):
    rates = KNeighborsClassifier(k).fit(bent.columns, bent.event).predict_proba(bent.held_out[:500])[:, 1]
    expected = (k * rates + bent.event.mean()) / (k + 1)
    np.testing.assert_allclose(risks(k, bent.columns, bent.event, bent.held_out[:500]), expected)


@given(
    k=st.integers(1, 60),
    rows=st.integers(2, 1500),
    levels=st.integers(1, 12),
    outlier=st.sampled_from([0, 1e5]),
    seed=st.integers(0, 1000),
)
def test_everyone_tied_with_the_last_neighbour_counts(k, rows, levels, outlier, seed):
    rng = np.random.default_rng(seed)
    columns, held_out = (rng.integers(0, levels, (count, 3)).astype(float) for count in (rows, 20))
    columns[0, 0] += outlier
    event = np.append([True, False], rng.random(rows - 2) < 0.3)
    distances = cdist(held_out, columns, "sqeuclidean")
    near = distances <= np.sort(distances)[:, [min(k, rows) - 1]]
    expected = ((near & event).sum(axis=1) + event.mean()) / (near.sum(axis=1) + 1)
    np.testing.assert_allclose(risks(k, columns / 7 + 3, event, held_out / 7 + 3), expected)


def test_above_its_limit_the_search_covers_the_nearest_centres_pool_and_says_so(bent, monkeypatch):
    assert KNN().caveat(3000) == ""
    for name, value in {"EXACT_ROWS": 1000, "ROWS_PER_CELL": 100, "POOL": 600}.items():
        monkeypatch.setattr(knn, name, value)
    rule, held_out = KNN(15).fit_rule(bent.columns, bent.event), bent.held_out[:200]
    pools = cdist(rule.centres, bent.columns).argsort()[cdist(held_out, rule.centres).argmin(axis=1), :600]
    nearest = np.take_along_axis(cdist(held_out, bent.columns), pools, 1).argsort()[:, :15]
    events = np.take_along_axis(bent.event[pools], nearest, 1).sum(axis=1)
    np.testing.assert_allclose(expit(rule.score(held_out)), (events + bent.event.mean()) / 16)
    assert "approximate" in KNN().caveat(3000)
