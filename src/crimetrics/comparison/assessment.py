"""From the splits' test scores to each model's figures."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.comparison.criteria import Criteria, criteria
from crimetrics.comparison.fitting import Study
from crimetrics.comparison.recipe import recipe
from crimetrics.comparison.selection import Selection
from crimetrics.comparison.trials import Choices, Trials
from crimetrics.evaluation.differences import Difference, difference
from crimetrics.evaluation.evaluate import Evaluation, evaluate
from crimetrics.evaluation.groups import Grouping
from crimetrics.evaluation.losses import Losses, as_score
from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.sites import Siting
from crimetrics.evaluation.splits import Splits
from crimetrics.learners.settings import Setting
from crimetrics.stats.estimate import Estimate, logit_wald


@dataclass(frozen=True, eq=False)
class ModelFigures:
    params: Setting
    settings_tried: int
    seconds: float
    gives_risks: bool
    """If not, it gives margins, and its raw figures are the calibrated ones."""
    uses_calibration: bool
    raw: Criteria
    calibrated: Criteria
    final: Criteria
    selection_brier: float
    reliably_worse: bool
    ranks_worse: bool
    """Whether it would have been recommended but for its AUC."""
    mean_brier: Estimate
    """Of the final risks, over any horizons."""
    reference: str
    vs_reference: Difference | None
    vs_recommended: Difference | None
    """In both, the AUC is the last horizon's and the Brier score is the mean over all."""
    evaluation: Evaluation
    """Of the final risks; in detail for the recommended, the best and the kept model."""

    def numbers(self) -> dict[str, Any]:
        gap, versus, timed = self.vs_reference, None, bool(self.evaluation.horizons)
        if gap and gap.brier:
            key = "mean_brier" if timed else "brier"
            versus = {**vars(gap.auc), f"{key}_difference": gap.brier.estimate, f"{key}_ci": gap.brier.ci}
        return self.evaluation.numbers() | {
            "params": self.params,
            "seconds": self.seconds,
            **self.raw.numbers(),
            "calibrated": self.calibrated.numbers(),
            "final": self.final.numbers() | {"brier": self.final.rmse**2},
            "uses_calibration": self.uses_calibration,
            "selection_brier": self.selection_brier,
            "reliably_worse": self.reliably_worse,
            "passed_over_for_auc": self.ranks_worse,
            f"vs_{self.reference}": versus,
            **({"mean_brier_ci": self.mean_brier.ci} if timed else {}),
        }


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that are tested."""

    splits: Splits
    origin: Ints
    """The place in the dataset of each row of the splits' cohort."""
    base_rates: Floats
    """For each stacked row, that of its training rows: a line for each horizon, or the only line."""

    @classmethod
    def of(cls, study: Study) -> "HeldOut":
        cohort, design = study.cases.cohort, study.design
        tests = [design.test(split) for split in design.splits]
        lines = cohort.at_each_horizon()
        shares = [[line.take(~test).rate.share for test in tests] for line in lines]
        base_rate = np.repeat(shares, [test.sum() for test in tests], axis=1)
        if design.rotating:
            return cls(
                Splits(cohort, tuple(map(np.flatnonzero, tests)), "folds"), study.cases.origin, base_rate
            )
        return cls(Splits.whole(cohort.take(tests[0])), study.cases.origin[tests[0]], base_rate)

    @property
    def cohort(self) -> Cohort:
        """Row for row with the models' risks."""
        return self.splits.stacked

    @property
    def base_rate(self) -> Floats:
        return self.base_rates[-1]

    @cached_property
    def losses(self) -> Losses:
        return Losses(self.splits)

    def criteria(self, risks: Floats, area: Estimate) -> Criteria:
        """At the last of any horizons."""
        return criteria(area, self.cohort, np.atleast_2d(risks)[-1], self.base_rate)

    def scored(self, trials: Trials, name: str) -> Scored:
        risks, horizons = held_out_risks(trials, name), self.cohort.horizons
        refits = tuple(as_score(name, each, horizons) for each in _refit_risks(trials, name))
        cutoff, flags = float(f"{self.base_rate.mean():.3g}"), np.atleast_2d(risks)[-1] >= self.base_rate
        return Scored(self.splits, as_score(name, risks, horizons, cutoff=cutoff, flags=flags, refits=refits))


def held_out_risks(trials: Trials, name: str, kind: str = "final") -> Floats:
    """`kind` names one of a tuned model's calibrations: raw, platt or final."""
    return np.concatenate(
        [
            getattr(trials.choices[split].models[name], kind).risks(scores[name])
            for split, scores in trials.scores.items()
        ],
        axis=-1,
    )


def _refit_risks(trials: Trials, name: str) -> list[Floats]:
    by_split = (
        [trials.choices[split].models[name].final.risks(scores[name]) for scores in refits]
        for split, refits in trials.refits.items()
    )
    return [np.concatenate(each, axis=-1) for each in zip(*by_split, strict=True)]


def assess(
    trials: Trials,
    overall: Choices,
    held: HeldOut,
    scored: Mapping[str, Scored],
    selection: Selection,
    grouping: Grouping | None,
    in_detail: Collection[str],
    siting: Siting | None = None,
) -> dict[str, ModelFigures]:
    """Each model's figures, with the highest SAR first, or with horizons the lowest mean Brier score."""
    lineup, losses = trials.study.cases.lineup, {name: held.losses.of(each) for name, each in scored.items()}

    def against(name: str, other: str) -> Difference | None:
        if name == other or other not in scored:
            return None
        gap = held.losses.mean(losses[name] - losses[other])
        return difference(scored[name], scored[other], brier_gap=gap)

    def figures(name: str) -> ModelFigures:
        tuned = overall.models[name]
        found = evaluate(scored[name], grouping, in_detail=name in in_detail, siting=siting)
        # Calibration keeps the order of the scores, so one AUC serves all three kinds of risk.
        area = found.overall["auc"]
        return ModelFigures(
            params=recipe(name, overall, trials).setting,
            settings_tried=len(trials.settings.get(name, [None])),
            seconds=trials.seconds[name],
            gives_risks=tuned.gives_logit,
            uses_calibration=tuned.calibrated,
            raw=held.criteria(held_out_risks(trials, name, "raw"), area),
            calibrated=held.criteria(held_out_risks(trials, name, "platt"), area),
            final=held.criteria(scored[name].risk, area),
            selection_brier=selection.briers[name],
            reliably_worse=name in selection.reliably_worse,
            ranks_worse=name in selection.ranks_worse,
            mean_brier=logit_wald(*held.losses.mean(losses[name])),
            reference=lineup.reference,
            vs_reference=against(name, lineup.reference),
            vs_recommended=against(name, selection.recommended),
            evaluation=found,
        )

    found = {name: figures(name) for name in scored}
    if lineup.timed:
        return dict(sorted(found.items(), key=lambda item: item[1].mean_brier.estimate or 0))
    return dict(sorted(found.items(), key=lambda item: (-(item[1].final.sar or 0), item[1].final.rmse)))
