"""Which model is best, and which is the most transparent one that is as good."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from statistics import NormalDist

from crimetrics.comparison.lineup import Lineup
from crimetrics.comparison.tuning import sar
from crimetrics.evaluation.differences import difference
from crimetrics.evaluation.losses import Losses
from crimetrics.evaluation.score import Scored
from crimetrics.learners.catalog import CARD
from crimetrics.learners.tuning import first_lowest
from crimetrics.stats.estimate import Z95

NEARLY_EQUAL = 0.01
"""Models whose Brier score is within this share of the best's are equally good for practical purposes."""
NOTABLE_AUC = 0.01


@dataclass(frozen=True)
class Selection:
    best: str
    recommended: str
    briers: Mapping[str, float]
    reliably_worse: frozenset[str]
    ranks_worse: frozenset[str]
    """Those that would have been recommended but for their AUC."""

    @property
    def equally_good(self) -> list[str]:
        limit = self.briers[self.best] * (1 + NEARLY_EQUAL)
        return [
            name for name, loss in self.briers.items() if name not in self.reliably_worse or loss <= limit
        ]


def select(scored: Mapping[str, Scored], paper: bool) -> Selection:
    splits = next(iter(scored.values())).splits
    cohort, judge = splits.stacked, Losses(splits)
    lineup = Lineup.of(bool(cohort.horizons))
    names = [name for name in lineup.by_transparency if name in scored]
    losses = {name: judge.of(scored[name]) for name in names}
    briers = {name: float(losses[name][0].mean()) for name in names}
    best = names[first_lowest([-sar(scored[name].risk, cohort) if paper else briers[name] for name in names])]
    # Among nearly equal models the best is mostly the luckiest, so the level is shared among its rivals.
    strict_z = NormalDist().inv_cdf(1 - 0.025 / max(len(names) - 1, 1))

    def is_worse(name: str) -> bool:
        gap, se = judge.mean(losses[name] - losses[best])
        return gap > (Z95 if gap > NEARLY_EQUAL * briers[best] else strict_z) * se + 1e-12

    def ranks_worse(name: str) -> bool:
        """A coarse model, such as a small tree, can pass the first test only because its errors vary most."""
        if name in (lineup.reference, CARD) or briers[name] <= briers[best] * (1 + NEARLY_EQUAL):
            return False
        gap = difference(scored[best], scored[name]).auc.as_estimate()
        return bool(gap.ci and gap.ci[0] > 0 and (gap.estimate or 0) > NOTABLE_AUC)

    worse = frozenset(filter(is_worse, names))
    candidates = [name for name in names if name not in worse]
    passed_over = list(takewhile(ranks_worse, candidates))
    return Selection(best, candidates[len(passed_over)], briers, worse, frozenset(passed_over))
