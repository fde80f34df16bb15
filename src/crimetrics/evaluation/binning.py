"""Where a score is cut into bins and bands, and their names."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.data.disclosure import SMALLEST_GROUP, SMALLEST_MIXED_GROUP, Disclosure
from crimetrics.evaluation.score import Score, Scored
from crimetrics.stats.cutoffs import usual_cutoffs
from crimetrics.stats.pooling import places_of, pooled_cutoffs

FEW_LEVELS = 5


@dataclass(frozen=True, eq=False)
class Binning:
    """Every table of a score cuts it at these places only, so that subtracting tables shows nobody either."""

    score: Score
    order: Ints
    """The rows, by rising score."""
    cuts: dict[int, float]
    """From a place in `order` to the score at which a bin starts there, rising."""

    @classmethod
    def of(
        cls, score: Score, candidates: Sequence[float], rule: Disclosure, fewest: int = SMALLEST_MIXED_GROUP
    ) -> "Binning":
        """Try the cuts in the order given, and keep each that leaves enough people on both sides."""
        order = np.argsort(score.values)
        cuts = pooled_cutoffs(score.values, order, candidates, rule, fewest).tolist()
        return cls(score, order, dict(zip(places_of(score.values[order], cuts), cuts, strict=True)))

    @cached_property
    def ordered(self) -> Floats:
        return self.score.values[self.order]

    @cached_property
    def whole(self) -> bool:
        return bool((self.ordered % 1 == 0).all())

    def ranges(self, places: Iterable[int]) -> list[tuple[int, int]]:
        return list(pairwise([0, *places, len(self.order)]))

    def coarsened(self, values: Floats) -> Floats:
        """Each row's value replaced by its bin's mean, so that no threshold can split a bin."""
        means = np.empty(len(values))
        for start, end in self.ranges(self.cuts):
            own = values[self.order[start:end]]
            means[self.order[start:end]] = np.clip(own.mean(), own.min(), own.max())
        return means

    def band_places(self) -> list[int]:
        """The bands asked for; else a few levels as they are, fifths of a risk or thirds of a score."""
        if self.score.band_starts:
            return sorted(self.cuts.keys() & set(places_of(self.ordered, self.score.band_starts)))
        places = list(self.cuts)
        if len(places) < FEW_LEVELS:
            return places
        parts = 3 if self.score.risk is None else 5
        targets = [len(self.order) * part / parts for part in range(1, parts)]
        return sorted({places[np.abs(np.subtract(places, target)).argmin()] for target in targets})

    def label(self, start: int, end: int) -> str:
        """The end bins are open, as the lowest and highest score may be one person's."""
        score, lowest, highest = self.score, float(self.ordered[start]), float(self.ordered[end - 1])
        low, high = self.cuts.get(start), self.cuts.get(end)
        if score.shown(lowest) == score.shown(highest):
            return score.shown(_rounded_within(lowest, low, high) if score.is_risk else lowest)
        if self.whole and low is not None:
            low = float(np.ceil(low))
        if score.words and len(score.words) <= 2 * FEW_LEVELS:
            return " + ".join(word for value, word in score.words.items() if lowest <= value <= highest)
        more, less, under = ("less", "more", "over") if score.protective else ("more", "less", "under")
        if high is None:
            return "all" if low is None else f"{score.shown(low)} or {more}"
        if not self.whole:
            top = f"{under} {score.shown(high)}"
            if low is None:
                return top
            return f"{top} to {score.shown(low)}" if score.protective else f"{score.shown(low)} to {top}"
        top = score.shown(float(np.ceil(high)) - 1)
        if low is None:
            return f"{top} or {less}"
        bottom = score.shown(low)
        return f"{top} to {bottom}" if score.protective else f"{bottom} to {top}"

    def bin_of(self, value: float) -> float | str | None:
        """One of the scores as it may be shown: itself if its whole bin has it, or else the bin's label."""
        if not self.cuts:
            return None
        place = np.searchsorted(self.ordered, value)
        start, end = next(each for each in self.ranges(self.cuts) if place < each[1])
        if self.ordered[start] != self.ordered[end - 1]:
            return self.label(start, end)
        return float(self.score.as_given(self.ordered[start]))

    def band_name(self, start: int, end: int) -> str:
        if not self.score.band_names:
            return ""
        starts = places_of(self.ordered, self.score.band_starts)
        return " + ".join(self.score.band_names[bisect(starts, start) : bisect(starts, end - 1) + 1])


def _rounded_within(risk: float, low: float | None, high: float | None) -> float:
    """To three digits, or as many more as keep it in its own bin."""
    for digits in range(3, 6):
        rounded = float(f"{risk:.{digits}g}")
        if (low is None or low <= rounded) and (high is None or rounded < high):
            return rounded
    return risk


def binning(scored: Scored) -> Binning:
    """The cuts that were asked for come first."""
    score, times = scored.score, scored.splits.times_tested
    ordered = np.sort(score.values)
    usual = list(score.words) if len(score.words) > 2 else usual_cutoffs(ordered).tolist()
    candidates = [*([] if score.cutoff is None else [score.cutoff]), *score.band_starts]
    if score.is_risk and len(np.unique(ordered)) > 20:
        # The thresholds of the table of net benefit.
        candidates += (np.arange(5, 100, 5) / (1 if ordered[-1] > 1 else 100)).tolist()
    candidates += [*score.norm_starts, *usual]
    # Where rows are tested several times, a bin's size is given per time.
    fewest = SMALLEST_MIXED_GROUP if times == 1 else SMALLEST_GROUP * times
    return Binning.of(score, candidates, scored.cohort.disclosure, fewest)
