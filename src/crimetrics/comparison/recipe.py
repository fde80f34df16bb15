"""The recipe of a model as the comparison tuned it."""

from crimetrics.comparison.grids import STACK
from crimetrics.comparison.trials import Choices, Trials
from crimetrics.comparison.tuning import OfRisk
from crimetrics.learners.recipe import Recipe
from crimetrics.learners.tuning import PLATT
from crimetrics.stats.recalibration import recalibrate


def recipe(name: str, choices: Choices, trials: Trials) -> Recipe:
    tuned, timed = choices.models[name], trials.study.cases.lineup.timed
    platt = tuned.final
    if isinstance(platt, OfRisk):
        # A model file calibrates logits.
        (scores,) = trials.scores.values()
        cohort = trials.study.cases.cohort.take(choices.rows)
        platt = recalibrate(scores[name], cohort.event, cohort.weights, **PLATT)
    if name != STACK:
        return Recipe(name, trials.setting(name, tuned), platt, (), timed, trials.study.cases.inputs)
    members = tuple(recipe(member, choices, trials) for member in choices.weights)
    return Recipe(name, {"weights": choices.weights}, platt, members, timed)
