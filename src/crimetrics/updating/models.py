"""Each kind of model, as a total and the logits that follow from it, and how it takes a change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.encoding import Encoder
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.normed import Normed
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.points import LevelPoints
from crimetrics.scoring.points_card import MOST_POINTS, PointsCard
from crimetrics.scoring.revised import Revised, RevisedCurves
from crimetrics.scoring.risk_curves import Recalibrated
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import has_logit, logit
from crimetrics.stats.recalibration import Recalibration

Model = Calibrated | Normed | OverTime


@dataclass(frozen=True, eq=False)
class Stated:
    """What an instrument says of some people, as it stands or with corrections to its rule."""

    instrument: Instrument
    values: Floats

    @cached_property
    def rule(self) -> Rule:
        return self.instrument.model.rule

    @cached_property
    def totals(self) -> Floats:
        return self.instrument.by_row(self.values, self.rule.score)

    @cached_property
    def terms(self) -> Floats:
        """What a refit may reweigh: the rule's columns, or their points where those follow a table."""
        form = self.instrument.form
        width = len(form.centre) if isinstance(form, Encoder) else len(form.items)
        return self.instrument.by_row(self.values, lambda columns: _terms(self.rule, columns), (width,))

    @cached_property
    def risks(self) -> Floats:
        """A line for each of the instrument's horizons, or the only line."""
        if self.instrument.horizons:
            return self.instrument.risks_by_horizon(self.values)
        return self.instrument.risks(self.instrument.scores(self.values))[None]

    def logits(self, corrections: Floats | None = None) -> Floats:
        """Shaped like `risks`."""
        model = self.instrument.model
        if isinstance(model, OverTime) and not model.total:
            return self._curve_logits + (0 if corrections is None else self.terms @ corrections)
        totals = self.totals if corrections is None else self._corrected(corrections)
        if isinstance(model, OverTime):
            return model.curves.logits(totals[:, None])
        if isinstance(model, Normed):
            return _table_logits(model)[model.rows(totals)][None]
        return (model.intercept + model.slope * totals)[None]

    def _corrected(self, corrections: Floats) -> Floats:
        if _has_table(self.rule):
            return self.instrument.by_row(self.values, _revised(self.rule, corrections).score)
        return self.totals + self.terms @ corrections

    @cached_property
    def _curve_logits(self) -> Floats:
        return logit(self.risks.clip(1e-12, 1 - 1e-12))


def changed(model: Model, curves: Sequence[Recalibration], corrections: Floats | None) -> Model:
    """The model with corrections to its rule, and then a recalibration of each line of its logits."""
    if corrections is not None and corrections.any():
        model = _with_corrections(model, corrections)
    if isinstance(model, OverTime):
        intercepts, slopes = np.array([(each.intercept, each.slope) for each in curves]).T
        if isinstance(old := model.curves, Recalibrated):
            merged = Recalibrated(old.curves, intercepts + slopes * old.intercepts, slopes * old.slopes)
            return replace(model, curves=merged)
        return replace(model, curves=Recalibrated(old, intercepts, slopes))
    (curve,) = curves
    if isinstance(model, Normed):
        return replace(model, risks=tuple(curve.risks(_table_logits(model)).tolist()))
    return Calibrated(model.rule, curve.intercept + curve.slope * model.intercept, curve.slope * model.slope)


def _with_corrections(model: Model, corrections: Floats) -> Model:
    if not isinstance(model, OverTime):
        return replace(model, rule=_revised(model.rule, corrections))
    if model.total:
        return replace(model, total=_revised(model.total, corrections))
    return replace(model, curves=RevisedCurves(model.curves, corrections))


def _has_table(rule: Rule) -> bool:
    return isinstance(rule, LevelPoints | PointsCard)


def _terms(rule: Rule, columns: Floats) -> Floats:
    parts = rule.parts(columns) if _has_table(rule) else None
    return columns if parts is None else parts


def _revised(rule: Rule, corrections: Floats) -> Rule:
    """A table's points keep their shape and their order, and a card's stay whole."""
    if isinstance(rule, Linear | Revised):
        return replace(rule, coefficients=rule.coefficients + corrections)
    if isinstance(rule, LevelPoints):
        return replace(rule, points=tuple(map(np.multiply, rule.points, (1 + corrections).clip(0))))
    if isinstance(rule, PointsCard):
        scaled = list(map(np.multiply, rule.points, (1 + corrections).clip(0)))
        # The new slope makes up for scaling all points down to what a card may have.
        excess = max(*map(np.max, scaled), MOST_POINTS) / MOST_POINTS
        return replace(rule, points=tuple(np.round(points / excess).astype(np.int64) for points in scaled))
    return Revised(rule, corrections)


def _table_logits(table: Normed) -> Floats:
    """A published 0% or 100% is taken as halfway to the nearest other risk, so that it can move too."""
    risks = np.array(table.risks)
    inner = risks[has_logit(risks)]
    return logit(risks.clip(inner.min(initial=0.5) / 2, (1 + inner.max(initial=0.5)) / 2))
