import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from crimetrics.commands import itemcount as command
from crimetrics.data.formula import Design, DesignSpec
from crimetrics.data.terms import Factor
from crimetrics.stats.logistic import expit
from crimetrics.stats.newton import maximize
from crimetrics.surveys.itemcount.counts import DISTRIBUTIONS
from crimetrics.surveys.itemcount.likelihood import Likelihood
from crimetrics.surveys.itemcount.model import DEPENDENCES, Extensions, Model, distinct_models
from crimetrics.surveys.itemcount.patterns import distinct_rows, merge

EVERY = [Model(control, dependence) for control in DISTRIBUTIONS for dependence in DEPENDENCES]
SEEDS = st.integers(0, 10_000)
LIARS = st.sampled_from([(), ("ceiling",), ("floor",), ("ceiling", "floor")])
EXTENSIONS = st.builds(Extensions, LIARS, st.booleans(), st.sampled_from([None, "topcode", "uniform"]))
OBSERVED = st.sampled_from([None, "direct", "yes/no", "number"])


def random_design(rng, rows, width):
    spec = DesignSpec(tuple((Factor("column", f"x{at}"),) for at in range(width)), {})
    return Design(np.column_stack([np.ones(rows), rng.normal(size=(rows, width))]), spec, {})


def random_likelihood(model, seed, items, extensions, arms=1, observed=None):
    rng, rows, reverse = np.random.default_rng(seed), 40, seed % 2 == 1
    arm = np.arange(rows) % (arms + 1)
    count = rng.integers(0, items + 1 + (arm > 0))
    designs = {"sensitive": random_design(rng, rows, 2), "control": random_design(rng, rows, 1)}
    designs |= dict.fromkeys(("liars", "outcome", "misreport"), designs["control"])
    answers = {
        "direct": {"admits": (rng.random(rows) < 0.3) & (count != (items + 1 if reverse else 0))},
        "yes/no": {"outcome": rng.integers(0, 2, rows) * 1.0},
        "number": {"outcome": rng.normal(5, 2, rows)},
    }.get(observed, {})
    patterns = merge(
        items, count, arm, rng.uniform(0.2, 3, rows), designs, reverse=reverse, **answers
    ).patterns
    likelihood = Likelihood(patterns, model, extensions)
    return likelihood, rng.normal(size=likelihood.size) * 0.7


def slopes(function, at, step=2e-6):
    return np.array(
        [(function(at + move) - function(at - move)) / (2 * step) for move in np.eye(len(at)) * step]
    )


@pytest.mark.parametrize("model", EVERY, ids=lambda model: model.label)
@settings(max_examples=10)
@given(seed=SEEDS, items=st.integers(1, 5), extensions=EXTENSIONS, arms=st.integers(1, 2), observed=OBSERVED)
def test_derivatives_agree_with_numerical_ones(model, seed, items, extensions, arms, observed):
    likelihood, at = random_likelihood(model, seed, items, extensions, arms, observed)
    _, gradient, information = likelihood(at)
    numerical = slopes(lambda point: np.append(*likelihood(point)[:2]), at)
    assert gradient == pytest.approx(numerical[:, 0], abs=1e-6)
    assert -information == pytest.approx(numerical[:, 1:], abs=1e-6)
    mass, without_prior = likelihood.patterns.mass, gradient - likelihood.prior(at)[1]
    total = likelihood.scores(at, np.eye(len(at))) @ mass
    assert total == pytest.approx(without_prior, abs=1e-9)
    is_left_out = np.arange(len(mass)) % 3 == 0
    theirs = likelihood.gradient_of(at, np.flatnonzero(is_left_out))
    assert likelihood.reweighted(mass * ~is_left_out)(at)[1] == pytest.approx(gradient - theirs, abs=1e-9)


@settings(max_examples=12)
@given(
    model=st.sampled_from(EVERY), seed=SEEDS, extensions=EXTENSIONS, arms=st.integers(1, 2), observed=OBSERVED
)
def test_reported_coefficients_and_shares_have_the_right_derivatives(model, seed, extensions, arms, observed):
    likelihood, at = random_likelihood(model, seed, 2, extensions, arms, observed)
    along, mass = np.random.default_rng(seed).normal(size=(len(at), 1)), likelihood.patterns.mass
    for name, part in likelihood.parts.items():
        own = likelihood.split(at)[name]
        numerical = slopes(lambda point, part=part: part.reported(point).values, own)
        assert pytest.approx(numerical, abs=1e-6) == part.reported(own).jacobian.T
        assert len(part.reported(own).names) == len(part.reported(own).values)
        for event, _ in part.shares().values():
            change = slopes(
                lambda step, event=event: mass @ likelihood.chance(at + along @ step, event)[0], np.zeros(1)
            )
            assert likelihood.chance(at, event)[1] @ along == pytest.approx(change, abs=1e-6)


@given(
    model=st.sampled_from(EVERY),
    seed=SEEDS,
    items=st.integers(1, 8),
    extensions=EXTENSIONS,
    arms=st.integers(1, 2),
    observed=OBSERVED,
)
def test_each_arms_chances_sum_to_one(model, seed, items, extensions, arms, observed):
    likelihood, at = random_likelihood(model, seed, items, extensions, arms, observed)
    expected = likelihood.expected(at)
    assert expected.sum(axis=1) == pytest.approx(likelihood.patterns.table.sum(axis=1))
    assert expected[0, -1] == pytest.approx(0)


@given(model=st.sampled_from(EVERY), seed=SEEDS, extensions=EXTENSIONS, observed=OBSERVED)
def test_extreme_parameters_give_finite_numbers(model, seed, extensions, observed):
    likelihood, at = random_likelihood(model, seed, 4, extensions, 1, observed)
    assert all(np.isfinite(part).all() for part in likelihood(at * 1000))


@given(name=st.sampled_from(list(DISTRIBUTIONS)), seed=SEEDS, items=st.integers(1, 5))
def test_reported_parameters_have_the_right_derivatives(name, seed, items):
    rng, control = np.random.default_rng(seed), DISTRIBUTIONS[name](items, 2)
    at, unscale = rng.normal(size=control.size), np.array([[1, 0.4], [0, 2.0]])
    values, jacobian = control.reported(at, unscale)
    assert (
        pytest.approx(slopes(lambda point: control.reported(point, unscale)[0], at), abs=1e-7) == jacobian.T
    )
    assert len(control.names(["Intercept", "x"])) == len(values)


def chances(name, parameters, items=4):
    counts = np.arange(items + 1)
    return np.exp(
        DISTRIBUTIONS[name](items, 1).term(np.array(parameters), np.ones((1, items + 1)), counts).log
    )


def test_distributions_agree_with_scipy():
    counts, mean, rho = np.arange(5), expit(0.4), expit(-1.2)
    binomial = stats.binom.pmf(counts, 4, mean)
    assert chances("binomial", [0.4]) == pytest.approx(binomial)
    shape = np.array([mean, 1 - mean]) * (1 - rho) / rho
    assert chances("betabinomial", [0.4, -1.2]) == pytest.approx(stats.betabinom.pmf(counts, 4, *shape))
    assert chances("betabinomial", [0.4, -40]) == pytest.approx(binomial, rel=1e-12)
    assert chances(
        "multinomial", DISTRIBUTIONS["multinomial"](4, 1).from_binomial(np.array([0.4]))
    ) == pytest.approx(binomial)
    for name in ("ordinal", "multinomial"):
        assert chances(name, DISTRIBUTIONS[name](4, 1).start(binomial)) == pytest.approx(binomial)


@given(seed=SEEDS)
def test_only_identical_rows_are_merged(seed):
    rows = np.random.default_rng(seed).integers(0, 3, (200, 4)) * [1, 1e-6, 1e6, -1]
    cells, first = distinct_rows(list(rows.T))
    assert (rows[first][cells] == rows).all()
    assert len(first) == len(np.unique(rows, axis=0))


def test_equal_models_are_listed_once():
    assert (tuple(DISTRIBUTIONS), DEPENDENCES) == (command.CONTROLS, command.DEPENDENCES)
    sizes = [(5, True), (5, False), (1, True), (1, False)]
    assert [len(distinct_models(list(DISTRIBUTIONS), DEPENDENCES, *size)) for size in sizes] == [12, 8, 3, 2]


def test_an_em_step_rescues_a_newton_step_that_cannot_climb():
    def misleading(at):
        """A parabola whose stated curvature is far too small, so that Newton's step overshoots."""
        return -float(at @ at) / 2, -at, np.array([[1e-12]])

    start = np.array([1.0])
    assert not maximize(misleading, start).converged
    assert maximize(misleading, start, rescue=lambda at: np.eye(1)).parameters == pytest.approx(0)
