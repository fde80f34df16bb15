from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit

from crimetrics.learners.fda import FDA
from crimetrics.learners.forward import ForwardPass
from crimetrics.learners.gam import GAM
from crimetrics.learners.knots import Knots
from crimetrics.learners.logistic import Logistic
from crimetrics.learners.mars import MARS, as_hinges, rank_subsets

# R's earth(degree, nprune = 15, nk = 41, glm = list(family = binomial)) and mda's fda(method = earth) on the
# fixtures: the first held-out risks, and the distance of all of them from the truth.
R_RESULTS = [
    (MARS, "bent", 1, 0.03297, [217, 233, 780, 508, 571, 227, 107, 691, 126, 81, 131, 338]),
    (FDA, "bent", 1, 0.03728, [200, 215, 776, 487, 579, 210, 100, 680, 120, 75, 125, 330]),
    (MARS, "interacting", 2, 0.06815, [176, 190, 798, 448, 558, 186, 82, 758, 567, 179, 40, 321]),
    (FDA, "interacting", 2, 0.07506, [153, 168, 807, 409, 567, 163, 72, 739, 533, 147, 35, 317]),
]


def squared_error(terms, columns, outcome):
    design = np.column_stack([np.ones(len(outcome)), as_hinges(tuple(terms)).terms(columns)])
    return np.square(outcome - design @ np.linalg.lstsq(design, outcome)[0]).sum()


@pytest.mark.parametrize(("model", "fixture", "degree", "error", "per_thousand"), R_RESULTS)
def test_risks_agree_with_r(model, fixture, degree, error, per_thousand, request):
    data = request.getfixturevalue(fixture)
    logit = model(degree, terms=15).fit_rule(data.columns, data.event).score(data.held_out)
    assert np.abs(expit(logit[:12]) - np.divide(per_thousand, 1000)).mean() < 0.03
    assert data.error(logit) < error + 0.005


def test_mars_carves_no_steps_into_a_small_samples_noise(straight):
    logit = MARS(1, 20).fit_rule(straight.columns, straight.event).score(straight.held_out)
    assert straight.error(logit) < 0.06709 + 0.005  # The first is earth's.


def test_the_basis_fits_as_closely_as_earths(interacting):
    columns, outcome = interacting.columns, interacting.event.astype(float)
    subsets = rank_subsets(columns, interacting.event, 2, 41)
    (terms,) = [subset for subset in subsets if len(subset) == 14]
    assert squared_error(terms, columns, outcome) == pytest.approx(513.6502, rel=0.002)


def test_each_forward_step_is_the_best_of_an_exhaustive_search():
    rng = np.random.default_rng(2)
    columns = rng.integers(0, 5, size=(1500, 3)).astype(float)
    x, z, w = columns.T
    outcome = np.abs(x - 2) * (1 + np.maximum(z - 1, 0)) + np.minimum(w, 2) + rng.normal(size=1500)
    terms = []
    for _ in range(5):
        pairs = [
            [(*parent, (column, knot, sign)) for sign in (1, -1)]
            for parent in [(), *terms]
            for column in {0, 1, 2} - {factor[0] for factor in parent}
            for knot in range(4)
            if len(parent) < 2
        ]
        least = min(squared_error(terms + pair, columns, outcome) for pair in pairs)
        forward = ForwardPass(columns, outcome, Knots(columns), degree=2, most_terms=len(terms) + 3)
        forward.run(least_gain=0)
        terms = forward.terms[1:]
        assert squared_error(terms, columns, outcome) == pytest.approx(least, rel=1e-9)
    assert max(map(len, terms)) == 2


def test_each_backward_step_drops_the_term_that_matters_least(straight):
    columns, outcome = straight.columns, straight.event.astype(float)
    subsets = sorted(rank_subsets(columns, straight.event, 2, 15), key=len)
    assert len(subsets) > 8
    for smaller, larger in pairwise(subsets[1:]):
        options = [squared_error(set(larger) - {term}, columns, outcome) for term in larger]
        assert squared_error(smaller, columns, outcome) == pytest.approx(min(options), rel=1e-9)


def test_degree_and_terms_limit_the_model(interacting):
    additive, product = (MARS(d, 15).fit_rule(interacting.columns, interacting.event) for d in (1, 2))
    assert additive.parts(interacting.held_out) is not None
    assert product.parts(interacting.held_out) is None
    errors = [interacting.error(rule.score(interacting.held_out)) for rule in (additive, product)]
    assert errors[1] < 0.5 * errors[0]
    assert len(MARS(2, 5).fit_rule(interacting.columns, interacting.event).coefficients) == 4


def test_the_gam_recovers_each_columns_shape(bent):
    grid = np.linspace(-1.5, 1.5, 31)
    parts = GAM().fit_rule(bent.columns, bent.event).parts(np.tile(grid[:, None], 6))
    for column, truth in enumerate([2 * np.maximum(grid - 0.3, 0), 1.2 * np.abs(grid), 0, 0]):
        assert np.std(parts[:, column] - truth) < 0.12


def test_the_gam_stays_near_logistic_regression_on_a_straight_truth(straight):
    rules = (model.fit_rule(straight.columns, straight.event) for model in (GAM(), Logistic()))
    additive, linear = (straight.error(rule.score(straight.held_out)) for rule in rules)
    assert additive < linear + 0.01


def test_mars_without_terms_gives_a_large_cohort_its_base_rate():
    rule = MARS().fit_rule(np.zeros((70_000, 1)), np.arange(70_000) % 4 == 0)
    np.testing.assert_allclose(expit(rule.score(np.zeros((1, 1)))), 0.25)
