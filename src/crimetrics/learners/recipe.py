"""A tuned model, ready to be fitted to any rows."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.data.encoding import Input
from crimetrics.learners.catalog import CARD, learner, models_for, survival_learner
from crimetrics.learners.settings import Setting
from crimetrics.learners.tuning import ByHorizon
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.risk_curves import CurveStack, RiskCurves
from crimetrics.scoring.rule import Rule
from crimetrics.scoring.stack import Stack
from crimetrics.stats.recalibration import Recalibration


@dataclass(frozen=True)
class Recipe:
    model: str
    setting: Setting
    """For the stack, its members' weights."""
    platt: Recalibration
    members: tuple["Recipe", ...] = ()
    timed: bool = False
    inputs: tuple[Input, ...] = ()
    """For the card, whose columns they are."""

    @property
    def holds_rows(self) -> bool:
        own = models_for(self.timed)[self.model].holds_rows(self.setting)
        return own or any(each.holds_rows for each in self.members)

    def fit_to(self, columns: Floats, cohort: Cohort, seed: int) -> Calibrated | RiskCurves:
        return self.fit_curves(columns, cohort, seed) if self.timed else self.fit(columns, cohort.event, seed)

    def fit(self, columns: Floats, event: Bools, seed: int) -> Calibrated:
        rule: Rule
        if self.members:
            fitted = tuple(member.fit(columns, event, seed) for member in self.members)
            rule = Stack(fitted, self._weights)
        elif self.model == CARD:
            from crimetrics.learners.points.learner import fit_cards

            (rule,) = fit_cards(columns, event, None, [self.setting], self.inputs)
        else:
            rule = learner(self.model).build(self.setting, seed).fit_rule(columns, event)
        return Calibrated(rule, self.platt.intercept, self.platt.slope)

    def fit_curves(self, columns: Floats, cohort: Cohort, seed: int) -> RiskCurves:
        curves: RiskCurves
        if self.members:
            fitted = tuple(member.fit_curves(columns, cohort, seed) for member in self.members)
            curves = CurveStack(fitted, self._weights)
        elif self.model == CARD:
            from crimetrics.learners.points.outcomes import fit_timed_cards

            (curves,) = fit_timed_cards(columns, cohort, [self.setting], self.inputs)
        else:
            curves = survival_learner(self.model).build(self.setting, seed).fit_rule(columns, cohort)
        return self.platt.applied_to(curves) if isinstance(self.platt, ByHorizon) else curves

    @property
    def _weights(self) -> Floats:
        return np.array(list(self.setting["weights"].values()))
