"""The models that suit one kind of outcome."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from crimetrics.learners.catalog import (
    CARD,
    MODELS,
    SURVIVAL_MODELS,
    USUAL_MEMBERS,
    Entry,
    learner_for,
    models_for,
)

MOST_TRANSPARENT = ("logistic", "lda", "pls", "tree", "gam", "mars", "fda", "logitboost", "adaboost", "gbm")
WITH_ARTICLE = {"tree", "nnet", "svm", "gam", "forest", "stack", "cure", "points"}
PROPER_NAMES = {"adaboost", "logitboost", "cox", "weibull"}


@dataclass(frozen=True)
class Lineup:
    timed: bool
    reference: str
    """The conventional model, which the others are set against."""
    by_transparency: tuple[str, ...]
    usual_members: tuple[str, ...]
    """Of a stack, when no other model is named."""

    @staticmethod
    def of(timed: bool) -> "Lineup":
        return TIMED if timed else YES_OR_NO

    @property
    def models(self) -> Mapping[str, Entry]:
        return models_for(self.timed)

    def named(self, name: str) -> str:
        """A model's label inside a sentence."""
        label = self.models[name].label
        article = "the " if name in WITH_ARTICLE else ""
        return article + (label if name in PROPER_NAMES else label[0].lower() + label[1:])

    def learner(self, name: str) -> Any:
        return learner_for(name, self.timed)


YES_OR_NO = Lineup(False, "logistic", tuple(dict.fromkeys([CARD, *MOST_TRANSPARENT, *MODELS])), USUAL_MEMBERS)
TIMED = Lineup(True, "cox", tuple(dict.fromkeys([CARD, *SURVIVAL_MODELS])), ("cox", "gam", "gbm"))
