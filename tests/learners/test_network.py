import numpy as np
import pytest
from scipy.special import expit

from crimetrics.learners.logistic import Logistic
from crimetrics.learners.nnet import NeuralNetwork
from crimetrics.learners.rectified import LASSO, Networks
from crimetrics.learners.sigmoid import Loss


def test_the_gradient_is_that_of_the_loss(bent):
    loss = Loss(np.tile(bent.columns, (2, 1)), np.tile(bent.event, 2))
    parameters = np.random.default_rng(0).normal(0, 0.5, 3 * 8 + 1)
    steps = 0.01 * np.eye(len(parameters))
    numerical = [(loss(parameters + step, 30)[0] - loss(parameters - step, 30)[0]) / 0.02 for step in steps]
    np.testing.assert_allclose(loss(parameters, 30)[1], numerical, atol=3e-5)


def test_the_rule_minimises_the_log_loss_plus_the_decay(straight):
    columns = (straight.columns - straight.columns.mean(axis=0)) / straight.columns.std(axis=0)
    rule = NeuralNetwork(hidden=2, decay=0.5).fit_rule(columns, straight.event)
    units = expit(columns @ rule.hidden_weights + rule.hidden_biases)
    residuals = straight.event - expit(rule.score(columns))
    by_hidden = columns.T @ (residuals[:, None] * units * (1 - units) * rule.output_weights)
    np.testing.assert_allclose(residuals @ units, 2 * 0.5 * rule.output_weights, atol=0.1)
    np.testing.assert_allclose(by_hidden, 2 * 0.5 * rule.hidden_weights, atol=0.1)


@pytest.mark.parametrize("units", ["logistic", "rectified"])
def test_learns_an_interaction_whatever_the_columns_units(units, interacting):
    data = interacting
    network = NeuralNetwork(hidden=8, units=units).fit_rule(data.columns * 50 + 900, data.event)
    linear = Logistic().fit_rule(data.columns, data.event)
    assert data.error(network.score(data.held_out * 50 + 900)) < 0.4 * data.error(linear.score(data.held_out))


def test_the_rectified_networks_gradient_is_that_of_their_losses(straight):
    inputs, decays = np.column_stack([straight.columns, np.ones(600)]), np.array([0.01, 0.2])
    networks = Networks(7, 2, decays, -0.5, np.random.default_rng(1))

    def loss(parameters):
        weights, output, bias = networks.unpack(parameters)
        logits = output @ np.maximum(weights @ inputs.T, 0) + bias
        slopes = weights[..., :-1]
        penalties = [(each**2).sum(axis=(1, 2, 3)) for each in (slopes, output, np.sqrt(LASSO * abs(slopes)))]
        return (np.logaddexp(0, logits) - straight.event * logits).mean(axis=-1).sum() + decays @ sum(
            penalties
        )

    at = networks.parameters.astype(float)
    numerical = [(loss(at + step) - loss(at - step)) / 2e-7 for step in 1e-7 * np.eye(len(at))]
    found = networks.gradient(inputs.astype(np.float32), straight.event.astype(np.float32))
    np.testing.assert_allclose(found, numerical, atol=1e-5)


def test_rectified_networks_read_only_the_order_of_a_count(straight):
    def scores(stretch):
        columns = np.column_stack([straight.columns[:, :5], stretch(straight.columns[:, 5])])
        return NeuralNetwork(4, 3, units="rectified").fit_rule(columns, straight.event).score(columns)

    np.testing.assert_allclose(scores(np.exp), scores(np.sqrt), atol=1e-9)


def test_a_rectified_network_holds_no_ones_extreme_value(straight):
    rule = NeuralNetwork(2, 3, units="rectified").fit_rule(straight.columns, straight.event)
    for values, levels in zip(straight.columns.T, rule.scales.levels, strict=True):
        assert min((values <= levels[0]).sum(), (values >= levels[-1]).sum()) >= 5


@pytest.mark.parametrize("rows", [500, 5000, 500_000])
def test_the_simplest_network_is_always_tried_once(rows):
    assert NeuralNetwork.default_settings(rows, 10).count({"hidden": 1, "decay": 3}) == 1
