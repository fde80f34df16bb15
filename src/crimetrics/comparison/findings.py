"""The numbers that `compare` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from crimetrics.cohort.summary import CohortSummary
from crimetrics.comparison.assessment import ModelFigures
from crimetrics.comparison.card import CardFindings
from crimetrics.comparison.criteria import Criteria
from crimetrics.comparison.description import PredictorSummary
from crimetrics.comparison.lineup import Lineup
from crimetrics.comparison.shapes import Shape
from crimetrics.comparison.spread import Spread
from crimetrics.evaluation.coefficients import Coefficient
from crimetrics.evaluation.result import CohortResult, labelled_cohort
from crimetrics.learners.catalog import CARD
from crimetrics.report.labels import Labels
from crimetrics.scoring.instrument import Instrument
from crimetrics.stats.estimate import Estimate


@dataclass(frozen=True)
class Procedure:
    protocol: str
    folds: int
    splits: int
    split: str | None
    """The column that marked the test rows, or the condition that they met."""
    encoded_columns: int
    by_condition: bool = False
    site: str | None = None
    """The column whose values were held out in turn."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Findings(CohortResult):
    tested: CohortSummary
    """The test rows of all splits together."""
    n_train: int
    """In one split."""
    procedure: Procedure
    predictors: Sequence[PredictorSummary]
    best: str
    recommended: str
    models: Mapping[str, ModelFigures]
    constant: Criteria
    constant_brier: float
    """Over any horizons."""
    failed: Mapping[str, str]
    shown: Sequence[str]
    """Those that are reported in detail: the recommended, the best and the kept model."""
    importance: Sequence[Estimate]
    """Of each predictor, in the recommended model."""
    shapes: Sequence[Shape]
    spread: Spread | None
    coefficients: Sequence[Coefficient] = ()
    """Of the logistic or Cox model, refitted on all rows."""
    card: CardFindings | None = None
    kept: str | None = None
    instrument: Instrument | None = None
    """The kept model, refitted on all rows."""

    @property
    def lineup(self) -> Lineup:
        return Lineup.of(timed=bool(self.cohort.horizons))

    @property
    def full_names(self) -> dict[str, str]:
        return {name: self.lineup.models[name].label for name in self.models}

    def named(self, name: str) -> str:
        return self.lineup.named(name)

    def labelled(self, labels: Labels) -> Self:
        return replace(super().labelled(labels), tested=labelled_cohort(self.tested, labels))

    def numbers(self) -> dict[str, Any]:
        importance = zip(self.predictors, self.importance, strict=False)
        models = {name: figures.numbers() for name, figures in self.models.items()}
        if self.card:
            models[CARD] |= self.card.numbers()
        return self.cohort.numbers() | {
            "n_train": self.n_train,
            "n_test": self.tested.n,
            "protocol": self.procedure.protocol,
            "folds": self.procedure.folds,
            "splits": self.procedure.splits,
            "best": self.best,
            "recommended": self.recommended,
            "kept": self.kept,
            "models": models,
            "constant": self.constant.numbers()
            | ({"mean_brier": self.constant_brier} if self.lineup.timed else {}),
            "failed": self.failed,
            "importance": {
                each.input.name: {"estimate": rise.estimate, "ci": rise.ci} for each, rise in importance
            },
            "non_linear": {shape.input.name: shape.transform for shape in self.shapes if shape.transform},
            "spread": self.spread,
            "coefficients": {each.term: each.numbers() for each in self.coefficients},
        }
