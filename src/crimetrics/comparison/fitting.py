"""The work that is handed to workers: one model's settings, fitted without some parts and scored on them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.comparison.cases import Cases
from crimetrics.comparison.design import Design
from crimetrics.learners.catalog import CARD
from crimetrics.learners.outcome import Outcome, outcome_of
from crimetrics.learners.settings import Setting


@dataclass(frozen=True)
class Fold:
    repeat: int
    left_out: tuple[int, ...]
    scored: tuple[int, ...]


@dataclass(frozen=True)
class Fit:
    fold: Fold
    model: str
    settings: list[Setting]


@dataclass(frozen=True, eq=False)
class Fitted:
    scores: Floats
    """For each setting a line, or with horizons a line for each."""
    seconds: float


@dataclass(frozen=True)
class Failure:
    reason: str

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(f"{type(error).__name__}: {error}".splitlines()[0].rstrip(".: ")[:300])


@dataclass(frozen=True, eq=False)
class Study:
    """What every task shares. Tasks come fold by fold, so each process encodes a fold once."""

    cases: Cases
    design: Design
    seed: int
    _latest: dict[tuple[Fold, bool], tuple[Floats, Outcome, Floats]] = field(default_factory=dict)

    def rows(self, repeat: int, parts: tuple[int, ...]) -> Bools:
        return np.isin(self.design.partitions[repeat], parts)

    def encoded(self, fold: Fold, model: str = "") -> tuple[Floats, Outcome, Floats]:
        """The training columns and outcomes, and the columns to score."""
        key = fold, model == CARD
        if (found := self._latest.get(key)) is None:
            self.release()
            training = ~self.rows(fold.repeat, (*fold.left_out, self.design.aside))
            encoder, columns = self.cases.encoder(training, model)
            held_out = encoder.transform(
                self.cases.values.compress(self.rows(fold.repeat, fold.scored), axis=1)
            )
            if not columns.shape[1]:
                # No predictor varies in this fold. Given a constant, every model gives the base rate.
                columns, held_out = np.zeros((len(columns), 1)), np.zeros((len(held_out), 1))
            found = self._latest[key] = columns, outcome_of(self.cases.cohort.take(training)), held_out
            for array in found:
                if isinstance(array, np.ndarray):
                    array.flags.writeable = False
        return found

    def release(self) -> None:
        self._latest.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self.cases, self.design, self.seed)


def score_fold(study: Study, fit: Fit) -> Fitted | Failure:
    columns, outcome, held_out = study.encoded(fit.fold, fit.model)
    try:
        model = study.cases.lineup.learner(fit.model)
        began = time.perf_counter()
        if fit.model == CARD:
            # Like the other models, it is loaded only once the checks have passed.
            from crimetrics.learners.points.outcomes import score_cards

            scores = np.array(score_cards(columns, outcome, held_out, fit.settings, study.cases.inputs))
        else:
            scores = model.score_grid(columns, outcome, held_out, fit.settings, study.seed)
    except Exception as error:
        return Failure.of(error)
    if not np.isfinite(scores).all():
        return Failure("it gave scores that are not numbers")
    return Fitted(scores, time.perf_counter() - began)


def attempt(study: Study, job: Callable[[Study], Any]) -> Any:
    """For a job that the comparison can do without."""
    study.release()
    try:
        return job(study)
    except Exception as error:
        return Failure.of(error)
