"""Running every model through every split: cross-validate, tune, refit, and score the test rows once."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.comparison.design import Split
from crimetrics.comparison.fitting import Failure, Fit, Fold, Study, score_fold
from crimetrics.comparison.grids import STACK
from crimetrics.comparison.tuning import tune_as_paper, tune_stack_as_paper
from crimetrics.errors import InputError
from crimetrics.learners.catalog import CARD
from crimetrics.learners.outcome import Observed
from crimetrics.learners.settings import Setting
from crimetrics.learners.stack import tune_stack
from crimetrics.learners.tuning import Tuned, tune
from crimetrics.parallel import Workers
from crimetrics.scoring.stack import finite_logit


@dataclass(frozen=True, eq=False)
class Choices:
    """Everything that one set of held-out scores decided."""

    rows: Bools
    models: dict[str, Tuned]
    weights: dict[str, float]
    """The stack's members."""

    def stack_scores(self, scores: Mapping[str, Floats]) -> Floats:
        risks = [
            weight * self.models[name].final.risks(scores[name]) for name, weight in self.weights.items()
        ]
        return finite_logit(np.sum(risks, axis=0))

    def with_stack(self, scores: dict[str, Floats]) -> dict[str, Floats]:
        return scores | ({STACK: self.stack_scores(scores)} if self.weights else {})


@dataclass(eq=False)
class Trials:
    study: Study
    settings: dict[str, list[Setting]]
    """Of the models that have not failed."""
    stacks: bool
    save_rows: bool
    choices: dict[Split, Choices] = field(default_factory=dict)
    scores: dict[Split, dict[str, Floats]] = field(default_factory=dict)
    """Each split's test scores, at the chosen settings."""
    refits: dict[Split, list[dict[str, Floats]]] = field(default_factory=dict)
    """Where every row takes a turn, the same under each inner fit. They serve the standard errors."""
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    failed: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._tried = dict(self.settings)

    def setting(self, name: str, tuned: Tuned) -> Setting:
        """Also of a model that has failed since: an earlier site's stack may hold it."""
        return self._tried[name][tuned.setting]

    def run(self, workers: Workers) -> Choices:
        """Try every split, and return the choices for a model that is fitted to all rows."""
        design = self.study.design
        if design.by_site:
            return self._hold_out_sites(workers)
        if design.rotating:
            return self._rotate(workers)
        (split,) = design.splits
        final = Fold(0, (split.part,), (split.part,))
        if design.protocol == "paper":
            tested = self._fit(workers, [final], "Fitting")[final]
            self._settle(split, self._choose(design.test(split), tested.__getitem__), tested)
            return self.choices[split]

        folds = [Fold(0, (part, split.part), (part,)) for part in design.other_parts(split)]
        inner = self._fit(workers, folds, "Cross-validating")
        choices = self._choose_across(inner, design.training)
        refits = self._fit(workers, [final], "Testing", choices)[final]
        if choices.weights.keys() & self.failed.keys():
            choices = self._choose_across(inner, design.training)
        self.choices[split] = choices
        self._record(split, {name: refits[name][0] for name in self.settings})
        return choices

    def _rotate(self, workers: Workers) -> Choices:
        design = self.study.design

        def without(split: Split, *others: int) -> Fold:
            parts = tuple(sorted((split.part, *others)))
            return Fold(split.repeat, parts, parts)

        inner = {
            split: [without(split, part) for part in design.other_parts(split)] for split in design.splits
        }
        folds = [fold for split in design.splits for fold in (without(split), *inner[split])]
        scored = self._fit(workers, list(dict.fromkeys(folds)), "Cross-validating")
        for split in design.splits:
            own, test = {fold: scored[fold] for fold in inner[split]}, design.test(split)
            self._settle(split, self._choose_across(own, ~test), scored[without(split)])
            self.refits[split] = [self._inner_test_scores(split, *each) for each in own.items()]
        first_repeat = {
            without(split): scored[without(split)] for split in design.splits if split.repeat == 0
        }
        return self._choose_across(first_repeat, design.training)

    def _hold_out_sites(self, workers: Workers) -> Choices:
        design, tested = self.study.design, self.study.design.folds
        for done, split in enumerate(design.splits, 1):
            stage, parts = f"Holding out site {done} of {len(design.splits)}", design.other_parts(split)
            folds = [Fold(split.repeat, (part, tested), (part, tested)) for part in parts]
            inner = self._fit(workers, folds, stage)
            choices = self._choose_across(inner, design.train(split))
            final = Fold(split.repeat, (tested,), (tested,))
            refitted = self._fit(workers, [final], stage, choices)[final]
            if choices.weights.keys() & self.failed.keys():
                choices = self._choose_across(inner, design.train(split))
            self.choices[split] = choices
            self._record(split, {name: refitted[name][0] for name in self.settings})
            self.refits[split] = [self._inner_test_scores(split, *each) for each in inner.items()]
        folds = [Fold(0, (part,), (part,)) for part in range(design.folds)]
        return self._choose_across(self._fit(workers, folds, "Tuning on all sites"), design.training)

    def _fit(
        self, workers: Workers, folds: list[Fold], stage: str, choices: Choices | None = None
    ) -> dict[Fold, dict[str, Floats]]:
        """Fit every setting, or only the chosen ones."""
        fits = [
            Fit(fold, name, [settings[choices.models[name].setting]] if choices else settings)
            for fold in folds
            # The slow models are late in the catalogue. Started first, they leave no worker idle at the end.
            for name, settings in reversed(self.settings.items())
        ]
        scores: dict[Fold, dict[str, Floats]] = {fold: {} for fold in folds}
        outcomes = workers.map(score_fold, self.study, fits, stage, batch=len(self.settings))
        for outcome, fit in zip(outcomes, fits, strict=True):
            if isinstance(outcome, Failure):
                self.failed.setdefault(fit.model, outcome.reason)
                self.settings.pop(fit.model, None)
            else:
                scores[fit.fold][fit.model] = outcome.scores
                self.seconds[fit.model] += outcome.seconds
        self.study.release()
        if not self.settings:
            named = self.study.cases.lineup.named
            reasons = "; ".join(f"{named(name)} ({reason})" for name, reason in self.failed.items())
            raise InputError(f"Every model failed: {reasons}. Try other models or predictors.", "models")
        return scores

    def _choose_across(self, folds: Mapping[Fold, Mapping[str, Floats]], rows: Bools) -> Choices:
        """Choose by the scores that these folds gave these rows."""
        scored = {fold: self.study.rows(fold.repeat, fold.scored) for fold in folds}

        def gathered(name: str) -> Floats:
            scores = np.empty((*next(iter(folds.values()))[name].shape[:-1], rows.sum()))
            for fold, its_rows in scored.items():
                scores[..., its_rows[rows]] = folds[fold][name][..., rows[its_rows]]
            return scores

        return self._choose(rows, gathered, repeat=next(iter(folds)).repeat)

    def _choose(self, rows: Bools, scores_of: Callable[[str], Floats], repeat: int = 0) -> Choices:
        cohort, fold = self.study.cases.cohort.take(rows), self.study.design.partitions[repeat][rows]
        paper, observed = self.study.design.protocol == "paper", Observed.of(cohort)

        def tuned(name: str) -> Tuned:
            model = self.study.cases.lineup.learner(name)
            if paper:
                return tune_as_paper(scores_of(name), cohort, model.gives_logit)
            return tune(scores_of(name), observed, fold, model.gives_logit, model.calibration_z)

        models = {name: tuned(name) for name in self.settings}
        members = {
            name: model
            for name, model in models.items()
            if name != CARD and (self.save_rows or not self.holds_rows(name, model))
        }
        if self.stacks and not members:
            self.failed[STACK] = "it has no model to combine"
        if not (self.stacks and members):
            return Choices(rows, models, {})
        stack, weights = (
            tune_stack_as_paper(members, cohort) if paper else tune_stack(members, observed, fold)
        )
        return Choices(rows, models | {STACK: stack}, weights)

    def holds_rows(self, name: str, tuned: Tuned) -> bool:
        return self.study.cases.lineup.models[name].holds_rows(self.setting(name, tuned))

    def _settle(self, split: Split, choices: Choices, tested: Mapping[str, Floats]) -> None:
        self.choices[split] = choices
        self._record(split, {name: tested[name][choices.models[name].setting] for name in self.settings})

    def _record(self, split: Split, scores: dict[str, Floats]) -> None:
        self.scores[split] = self.choices[split].with_stack(scores)

    def _inner_test_scores(self, split: Split, fold: Fold, grids: Mapping[str, Floats]) -> dict[str, Floats]:
        """An inner fit serves two splits, so it has scored this one's test rows too."""
        choices = self.choices[split]
        own = self.study.design.test(split)[self.study.rows(fold.repeat, fold.scored)]
        return choices.with_stack(
            {name: grids[name][choices.models[name].setting][..., own] for name in self.settings}
        )
