"""The last fits: the model to keep, importances and the GAM's curves. The comparison stands without them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from crimetrics.comparison.assessment import HeldOut
from crimetrics.comparison.fitting import Failure, Study, attempt
from crimetrics.comparison.importance import importances, shuffled_losses
from crimetrics.comparison.instrument import fit_to_all
from crimetrics.comparison.recipe import recipe
from crimetrics.comparison.shapes import Shape, shapes
from crimetrics.comparison.trials import Choices, Trials
from crimetrics.data.encoding import Encoder
from crimetrics.learners.catalog import CARD
from crimetrics.learners.recipe import Recipe
from crimetrics.parallel import Workers
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.over_time import OverTime
from crimetrics.stats.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Finished:
    fitted: tuple[Encoder, Calibrated | OverTime] | None
    importance: Sequence[Estimate]
    shapes: Sequence[Shape]
    card: tuple[Encoder, Calibrated | OverTime] | None


def recipe_to_keep(
    name: str, overall: Choices, trials: Trials, held: HeldOut, notes: list[str]
) -> Recipe | None:
    if not held.cohort.has_both_outcomes:
        notes.append("No model was saved, because test rows with a single outcome cannot validate one.")
        return None
    named = trials.study.cases.lineup.named(name)
    if name in trials.failed:
        notes.append(f"No model was saved, because {named} failed.")
        return None
    final = recipe(name, overall, trials)
    if final.holds_rows and not trials.save_rows:
        notes.append(
            f"No model was saved: a file of {named} would disclose people's rows. "
            "Save another with --keep NAME, or allow it with --save-rows."
        )
        return None
    return final


def finish(
    trials: Trials,
    overall: Choices,
    recommended: str,
    final: Recipe | None,
    workers: Workers,
    notes: list[str],
) -> Finished:
    gam = recipe("gam", overall, trials) if "gam" in trials.settings else None
    card = recipe(CARD, overall, trials) if CARD in trials.settings else None
    keeps_card = final is not None and final.model == CARD
    jobs: dict[str, list[Callable[[Study], Any]]] = {
        "model file": [partial(fit_to_all, final=final)] if final else [],
        "importances": [
            partial(shuffled_losses, split=split, recipe=recipe(recommended, choices, trials))
            for split, choices in trials.choices.items()
            if split.repeat == 0 or trials.study.design.by_site
        ],
        "GAM curves": [partial(shapes, gam=gam)] if gam else [],
        "card": [partial(fit_to_all, final=card)] if card and not keeps_card else [],
    }
    outcomes = list(
        workers.map(attempt, trials.study, [job for own in jobs.values() for job in own], "Finishing")
    )

    def collect(kind: str) -> list[Any]:
        own = [outcomes.pop(0) for _ in jobs[kind]]
        for failure in (each for each in own if isinstance(each, Failure)):
            notes.append(f"No {kind} could be made ({failure.reason}).")
            return []
        return own

    fitted, losses, curves, cards = map(collect, jobs)
    return Finished(
        fitted[0] if fitted else None,
        importances(losses) if losses else (),
        curves[0] if curves else (),
        next(iter(fitted if keeps_card else cards), None),
    )
