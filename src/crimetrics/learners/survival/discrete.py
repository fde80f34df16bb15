"""Discrete-time models: a learner of yes/no outcomes, fitted to a row for each person and period."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.learners.gam import GAM
from crimetrics.learners.gbm import GBM
from crimetrics.learners.learner import Learner
from crimetrics.learners.logistic import Logistic
from crimetrics.learners.nnet import NeuralNetwork
from crimetrics.learners.normal_scores import normal_scores
from crimetrics.learners.settings import Grid, Setting
from crimetrics.learners.survival.cause import Cause
from crimetrics.learners.survival.learner import SurvivalLearner
from crimetrics.learners.survival.periods import PersonPeriods, causes_in_periods
from crimetrics.scoring.calibrated import innermost
from crimetrics.scoring.hazards import (
    Hazards,
    Periods,
    Rescaled,
    SingleIndex,
    in_each_period,
    risks_from_periods,
)
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.points import LevelPoints
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import expit, logit


class DiscreteTime(SurvivalLearner):
    """It has the settings of its `binary` learner, which sees the period as some further columns."""

    binary: ClassVar[type[Learner]]

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "binary"):
            cls.defaults = cls.binary().setting()
            cls.allowed = {key: cls.binary.allowed[key] for key in cls.defaults}

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return cls.binary.default_grid(rows, columns)

    @classmethod
    def causes(cls, cohort: Cohort) -> tuple[Cause, Cause | None]:
        return causes_in_periods(cohort)

    @classmethod
    @abstractmethod
    def codes(cls, periods: PersonPeriods) -> Floats:
        """Each period's further columns."""

    @classmethod
    def expanded(cls, columns: Floats, cause: Cause) -> tuple[Floats, Bools, Floats, Ints]:
        """The columns and outcomes of the person-periods, the codes, and the row that each came from."""
        periods = PersonPeriods.of(cause)
        codes, (period, row) = cls.codes(periods), periods.drawn()
        design = np.empty((len(row), columns.shape[1] + codes.shape[1]), order="F")
        for line, values in zip(design.T, columns.T, strict=False):
            values.take(row, out=line, mode="clip")
        design[:, columns.shape[1] :] = codes[period]
        return design, periods.events[period, row], codes, row

    @classmethod
    def fit_hazards(
        cls, columns: Floats, cause: Cause, settings: list[Setting], seed: int
    ) -> Sequence[Hazards]:
        design, event, codes, _ = cls.expanded(columns, cause)
        return [
            cls.as_hazards(rule, codes, columns)
            for rule in cls.binary.fit_rules(design, event, settings, seed)
        ]

    @classmethod
    def as_hazards(cls, rule: Rule, codes: Floats, columns: Floats) -> Hazards:
        return Periods(rule, codes)


class Additive(DiscreteTime):
    """Each period has an intercept of its own, and the columns have the same effect in all."""

    @classmethod
    def codes(cls, periods: PersonPeriods) -> Floats:
        return np.eye(len(periods.events))[:, 1:]

    @classmethod
    def as_hazards(cls, rule: Rule, codes: Floats, columns: Floats) -> SingleIndex:
        inner, width = innermost(rule), columns.shape[1]
        total: Rule
        if isinstance(inner, Linear):
            total = Linear(0.0, inner.coefficients[:width])
        else:
            assert isinstance(inner, LevelPoints)
            total = LevelPoints(inner.levels[:width], inner.points[:width])
        anyone = np.zeros((1, width))
        return SingleIndex(
            total, "period_logit", rule.score(in_each_period(anyone, codes)) - total.score(anyone)
        )


class Interacting(DiscreteTime):
    """The columns' effects may change with the period, which is coded by its order and its pooled hazard."""

    @classmethod
    def codes(cls, periods: PersonPeriods) -> Floats:
        return np.column_stack([np.arange(len(periods.events)), logit(periods.hazards)])


class DiscreteLogistic(Additive):
    binary = Logistic


class DiscreteGAM(Additive):
    binary = GAM


class DiscreteGBM(Interacting):
    binary = GBM

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows < 2_500:
            return {"trees": [30, 60, 90, 120, 160, 220, 300], "leaves": [6], "rate": [0.03]}
        if rows < 15_000:
            return {"trees": [25, 40, 60, 80, 110, 150], "leaves": [5], "rate": [0.08]}
        return {"trees": [50, 100, 150, 200, 250], "leaves": [8], "rate": [0.1]}

    @classmethod
    def fit_and_predict(
        cls, columns: Floats, cause: Cause, held_out: Floats, settings: list[Setting], seed: int
    ) -> Iterable[Floats]:
        design, event, codes, _ = cls.expanded(columns, cause)
        scores = cls.binary.fit_and_score(design, event, in_each_period(held_out, codes), settings, seed)
        return [risks_from_periods(expit(each.reshape(len(codes), len(held_out)))) for each in scores]


class DiscreteNetwork(Interacting):
    """It is given the columns' normal scores."""

    binary = NeuralNetwork

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {"hidden": [3, 8], "decay": [1, 3, 10]} if rows < 50_000 else {"hidden": [8], "decay": [10]}

    @classmethod
    def fit_hazards(cls, columns: Floats, cause: Cause, settings: list[Setting], seed: int) -> list[Rescaled]:
        scales = normal_scores(columns)
        return [
            Rescaled(each, scales)
            for each in super().fit_hazards(scales.parts(columns), cause, settings, seed)
        ]
