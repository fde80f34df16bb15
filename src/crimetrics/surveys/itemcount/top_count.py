"""Whether a model's prevalence rests on the few people with the count that only the trait can give."""

from dataclasses import dataclass, replace

import numpy as np

from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.itemcount.search import REACH, ROUGH, climb, has_settled

FEW = 0.03
"""The largest share of an arm that is put down to careless answers."""


@dataclass(frozen=True)
class TopCount:
    count: int
    """The highest count, or 0 where the trait is saying no."""
    people: int
    share: float
    """Of their arm."""
    prevalence: float
    prevalence_without: float
    """From the same model, fitted without those people."""

    @property
    def is_decisive(self) -> bool:
        return self.prevalence_without < self.prevalence / 2


def top_count(fitted: Fitted) -> TopCount | None:
    """None if nobody gave that count, or too many for carelessness to explain."""
    rows, answers = fitted.likelihood.patterns, fitted.answers
    count = 0 if rows.reverse else rows.items + 1
    prevalence = fitted.share(fitted.mean()).estimate
    share = float(rows.table[1, count] / rows.table[1].sum())
    if not prevalence or not 0 < share <= FEW:
        return None
    is_top = rows.treated & (rows.count == count)
    without = fitted.likelihood.reweighted(rows.mass * ~is_top)
    # Their influence is the first step, and usually almost the whole way.
    theirs = fitted.likelihood.gradient_of(fitted.top.parameters, np.flatnonzero(is_top))
    step = fitted.diagnosis.inverse_information @ theirs
    start = fitted.top.parameters - step * min(1, REACH / max(float(np.linalg.norm(step)), 1e-12))
    top = climb(without, start, *ROUGH, until=lambda _, step, __: has_settled(step))
    refitted = Fitted(answers, without, replace(top, parameters=top.estimates))
    people = round(answers.sampling.frequencies @ is_top[answers.merged.cells])
    return TopCount(count, people, share, prevalence, refitted.mean().value)
