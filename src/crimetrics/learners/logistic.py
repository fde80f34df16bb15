"""Logistic regression."""

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.learner import Learner
from crimetrics.learners.settings import Setting
from crimetrics.scoring.linear import Linear
from crimetrics.stats.logistic import fit_logistic

TOLERANCE = 1e-6
"""The gain in log-likelihood at which one more step ends the fit."""


class Logistic(Learner):
    """Unpenalised maximum likelihood, or Firth's where the classes are separated."""

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Linear]:
        return [logistic_rule(columns, event)] * len(settings)


def logistic_rule(columns: Floats, event: Bools) -> Linear:
    fit = fit_logistic(columns, event, tolerance=TOLERANCE)
    return Linear(fit.intercept, fit.coefficients)
