"""Parametric models of a censored time: accelerated failure time, and the split population.

The risk by time t is F(z), where z = rate × log t + the columns' weighted sum. In these parameters the first
kind's log-likelihood is concave. R's `survreg` reports 1 / rate as the scale, and coefficients times −scale.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from crimetrics.arrays import Bools, Floats
from crimetrics.stats.logistic import ROUGH_TOLERANCE, expit
from crimetrics.stats.newton import Maximum, Objective, less_penalty, maximize
from crimetrics.stats.whitening import whitened

Terms = tuple[Floats, Floats, Floats]
"""Each row's log density of z if it had the event, or else its log survival; their slopes; and minus their
second derivatives."""
Family = Callable[[Floats, Bools], Terms]

RESCUE_PENALTY = 1.0
"""The ridge for a likelihood that has no finite maximum."""
EVER_INTERCEPT_PENALTY = 0.1
"""Where nobody seems immune, this keeps the logit of the chance of ever having the event finite."""


def extreme_value(z: Floats, event: Bools) -> Terms:
    hazard = np.exp(np.minimum(z, 200))
    return event * z - hazard, event - hazard, hazard


def logistic(z: Floats, event: Bools) -> Terms:
    count, risk = 1.0 + event, expit(z)
    return event * z - count * np.logaddexp(0, z), event - count * risk, count * risk * (1 - risk)


def normal(z: Floats, event: Bools) -> Terms:
    density, survival = -(z * z + math.log(2 * math.pi)) / 2, log_ndtr(-z)
    hazard = np.exp(density - survival)
    curvature = np.clip(hazard * (hazard - z), 0, 1)
    return np.where(event, density, survival), -np.where(event, z, hazard), np.where(event, 1.0, curvature)


@dataclass(frozen=True, eq=False)
class Lifetime:
    rate: float
    intercept: float
    coefficients: Floats
    loglik: float
    """Of the times themselves, without any penalty."""
    earliest: float
    """What stands in for a time of 0: half the least other time."""
    ever: Floats | None = None
    """For a split population, the intercept and coefficients of the logit of ever having the event."""


class _Sample:
    """The design has a constant, the whitened columns and the centred log of time."""

    def __init__(self, columns: Floats, time: Floats, event: Bools) -> None:
        self.earliest = float(time[time > 0].min() / 2) if (time > 0).any() else 1.0
        log_time = np.log(np.maximum(time, self.earliest))
        if not (rows := event | (time > 0)).all():
            columns, log_time, event = columns[rows], log_time[rows], event[rows]
        design, self.unscale, basis = whitened(columns)
        self.event, self.events = event, int(event.sum())
        self.jacobian, self.centre = -float(log_time[event].sum()), float(log_time.mean())
        self.design = np.vstack([design.T, log_time - self.centre])
        self.ridge = np.pad(basis.T @ basis, 1)
        """Half this quadratic form is half the sum of the squared standardised coefficients."""
        self.start = np.append(np.zeros(design.shape[1]), 1 / max(float(log_time.std()), 0.5))

    def with_rate(self, value: float, gradient: Floats, information: Floats, rate: float, at: int) -> float:
        """Add the part of the log-likelihood that turns densities of z into densities of time."""
        gradient[at] += self.events / rate
        information[at, at] += self.events / rate**2
        return value + self.events * math.log(rate) + self.jacobian

    def lifetime(self, timing: Floats, loglik: float, ever: Floats | None = None) -> Lifetime:
        rate, raw = float(timing[-1]), self.unscale @ timing[:-1]
        intercept = float(raw[0] - rate * self.centre)
        ever = None if ever is None else self.unscale @ ever
        return Lifetime(rate, intercept, raw[1:], loglik, self.earliest, ever)


def fit_lifetime(columns: Floats, time: Floats, event: Bools, family: Family) -> Lifetime:
    """Maximum likelihood, or where that is infinite a weak ridge. There must be an event."""
    sample = _Sample(columns, time, event)
    likelihood = _accelerated(sample, family)
    top = maximize(likelihood, sample.start, tolerance=ROUGH_TOLERANCE, max_steps=50)
    if top.converged and np.abs(top.next_step @ sample.design).max() < 0.1:
        top = maximize(likelihood, top.parameters + top.next_step, tolerance=1e-9)
        return sample.lifetime(top.parameters + top.next_step, top.value)
    top = maximize(_penalised(likelihood, _with_rate_penalty(RESCUE_PENALTY * sample.ridge)), sample.start)
    return sample.lifetime(top.parameters, likelihood(top.parameters)[0])


def fit_split_population(
    columns: Floats, time: Floats, event: Bools, penalties: Sequence[float]
) -> Iterator[Lifetime]:
    """Schmidt and Witte's (1989) model for each ridge penalty: a logistic chance, and a lognormal time."""
    sample = _Sample(columns, time, event)
    likelihood, size = _split(sample), len(sample.start)
    share = (sample.events + 0.5) / (len(sample.event) + 1)
    start = np.concatenate([sample.start, [math.log((1 + share) / (1 - share))], np.zeros(size - 2)])

    def fit(penalty: float, near: Floats) -> Maximum:
        ridge = np.zeros((len(start), len(start)))
        ridge[:size, :size] = _with_rate_penalty(penalty * sample.ridge)
        ridge[size:, size:] = penalty * sample.ridge[:-1, :-1]
        ridge[size, size] = EVER_INTERCEPT_PENALTY if penalty else 0
        return maximize(_penalised(likelihood, ridge), near, tolerance=1e-7, reach=0.5)

    # The likelihood has several maxima. One that is strongly penalised leads every fit to the same slope.
    start = fit(len(sample.event) / 10, start).parameters
    for penalty in penalties:
        top = fit(penalty, start).parameters
        yield sample.lifetime(top[:size], likelihood(top)[0], top[size:])


def _with_rate_penalty(ridge: Floats) -> Floats:
    """Events that all share one time would make the rate infinite."""
    ridge[-1, -1] = 1e-3 * ridge.any()
    return ridge


def _penalised(likelihood: Objective, ridge: Floats) -> Objective:
    return lambda parameters: less_penalty(likelihood(parameters), parameters, ridge)


def _impossible(parameters: Floats) -> tuple[float, Floats, Floats]:
    return -np.inf, parameters, np.eye(len(parameters))


def _accelerated(sample: _Sample, family: Family) -> Objective:
    def likelihood(parameters: Floats) -> tuple[float, Floats, Floats]:
        if parameters[-1] <= 0:
            return _impossible(parameters)
        values, slopes, curvatures = family(parameters @ sample.design, sample.event)
        scaled = sample.design * np.sqrt(curvatures)
        gradient, information = sample.design @ slopes, scaled @ scaled.T
        value = sample.with_rate(float(values.sum()), gradient, information, parameters[-1], -1)
        return value, gradient, information

    return likelihood


def _split(sample: _Sample) -> Objective:
    timing, event, size = sample.design, sample.event, len(sample.design)
    ever = timing[:-1]

    def likelihood(parameters: Floats) -> tuple[float, Floats, Floats]:
        if parameters[size - 1] <= 0:
            return _impossible(parameters)
        values, slopes, curvatures = normal(parameters[:size] @ timing, event)
        logit = parameters[size:] @ ever
        chance, susceptible = expit(logit), np.where(event, 1.0, expit(logit + values))
        value = np.where(event, logit + values, np.logaddexp(0, logit + values)) - np.logaddexp(0, logit)
        gradient = np.append(timing @ (susceptible * slopes), ever @ (susceptible - chance))
        # Louis's (1982) formula: the information if it were known who is susceptible, less what is lost.
        doubt = susceptible * (1 - susceptible)
        across = timing * (-doubt * slopes) @ ever.T
        information = np.block(
            [
                [timing * (susceptible * curvatures - doubt * slopes**2) @ timing.T, across],
                [across.T, ever * (chance * (1 - chance) - doubt) @ ever.T],
            ]
        )
        total = sample.with_rate(float(value.sum()), gradient, information, parameters[size - 1], size - 1)
        return total, gradient, information

    return likelihood
