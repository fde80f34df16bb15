"""Stacked generalisation (Wolpert, 1992) with non-negative weights."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.learners.catalog import CARD, MODELS, USUAL_MEMBERS, learner
from crimetrics.learners.learner import Learner
from crimetrics.learners.outcome import Observed
from crimetrics.learners.recipe import Recipe
from crimetrics.learners.settings import Allowed, Setting, whole
from crimetrics.learners.tuning import Tuned, draw_folds, tune
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.stack import finite_logit
from crimetrics.stats.folds import each_fold

MEMBERS = [name for name in MODELS if name not in ("stack", CARD)]


def stack_weights(out_of_fold_risks: Floats, event: Bools, row_weights: Floats | None = None) -> Floats:
    """The non-negative weights, summing to 1, with the lowest Brier score. Risks have a column per model."""
    from scipy.optimize import nnls

    errors = out_of_fold_risks - event[..., None]
    if row_weights is not None:
        errors *= np.sqrt(row_weights)[..., None]
    errors = errors.reshape(-1, errors.shape[-1])
    # With weights that sum to 1, the stack's errors are the weighted sum of its members' errors.
    squares, axes = np.linalg.eigh(errors.T @ errors / len(errors))
    root = np.sqrt(squares.clip(0))[:, None] * axes.T
    # The added row asks for a sum of 1. Missing it rescales the best weights but keeps their ratios.
    weights, _ = nnls(np.vstack([root, np.ones(len(root))]), np.append(np.zeros(len(root)), 1.0))
    return weights / weights.sum()


def member_weights(members: Mapping[str, Tuned], observed: Observed) -> dict[str, float]:
    """The weights of the members that get any."""
    weights = stack_weights(_risks(members), observed.event, observed.weights)
    return {name: weight for name, weight in zip(members, weights.tolist(), strict=True) if weight}


def tune_stack(
    members: Mapping[str, Tuned], observed: Observed, fold: Ints
) -> tuple[Tuned, dict[str, float]]:
    """The stack's calibration and its members' weights. Each fold is judged under the others' weights."""
    risks, combined = _risks(members), np.empty(observed.event.shape)
    for held in each_fold(fold):
        others = observed.take(~held)
        weights = stack_weights(risks[..., ~held, :], others.event, others.weights)
        combined[..., held] = risks[..., held, :] @ weights
    stack = tune(finite_logit(combined)[None], observed, fold, gives_logit=True)
    return stack, member_weights(members, observed)


def _risks(members: Mapping[str, Tuned]) -> Floats:
    return np.stack([member.risks for member in members.values()], axis=-1)


def _are_members(names: object) -> bool:
    return isinstance(names, list | tuple) and len(names) > 0 and all(name in MEMBERS for name in names)


class StackedModels(Learner):
    """The stack that `compare` fits: the named `models`, tuned and weighted over `folds` folds."""

    allowed: ClassVar = {
        "models": Allowed(f"a list of names from {', '.join(MEMBERS)}", _are_members),
        "folds": whole(2, 100),
    }

    def __init__(
        self, models: Sequence[str] = USUAL_MEMBERS, folds: int = 5, random_state: int | None = 0
    ) -> None:
        self.models = models
        self.folds = folds
        self.random_state = random_state

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Calibrated]:
        return [_fit_stack(columns, event, seed, **setting) for setting in settings]


def _fit_stack(columns: Floats, event: Bools, seed: int, models: Sequence[str], folds: int) -> Calibrated:
    fold = draw_folds(event, folds, seed)
    tuned, recipes = {}, {}
    for name in models:
        model = learner(name)
        settings = model.default_settings(*columns.shape)
        scores = model.out_of_fold_scores(columns, event, fold, settings, seed)
        best = tuned[name] = tune(scores, Observed(event), fold, model.gives_logit)
        recipes[name] = Recipe(name, settings[best.setting], best.final)
    stack, weights = tune_stack(tuned, Observed(event), fold)
    members = tuple(recipes[name] for name in weights)
    return Recipe("stack", {"weights": weights}, stack.final, members).fit(columns, event, seed)
