"""A score or a model's risks, alone and together with the people that it is judged on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.evaluation.splits import Splits
from crimetrics.stats.calibration import against_risk, calibration_curve, intercept_and_slope
from crimetrics.stats.concordance import Concordance, mean_concordance
from crimetrics.stats.cox import log_hazard_ratio
from crimetrics.stats.cutoffs import Classification, classify, lowest_reaching
from crimetrics.stats.estimate import Estimate
from crimetrics.stats.logistic import has_logit, logit
from crimetrics.stats.smoothing import Curve, SmoothRisk, smooth_risk


@dataclass(frozen=True, eq=False)
class Score:
    """Its arrays have a value for each stacked row. A higher value means a higher risk."""

    name: str
    values: Floats
    risk: Floats | None = None
    """The risk that goes with each value, at the cohort's last horizon if it has any."""
    is_risk: bool = False
    """Whether the values are themselves the risks, perhaps in per cent."""
    earlier_risks: Mapping[float, Floats] = field(default_factory=dict)
    """By horizon."""
    cutoff: float | None = None
    flags: Bools | None = None
    """Who is positive, where each fit had its own cut-off near `cutoff`."""
    refits: tuple["Score", ...] = ()
    """The same rows' scores under fits that each lack another part of the training rows: see `variance`."""
    label: str = ""
    words: dict[float, str] = field(default_factory=dict)
    """The levels of a score such as low, moderate, high."""
    band_starts: tuple[float, ...] = ()
    band_names: tuple[str, ...] = ()
    """One more than `band_starts`, where the bands have names."""
    norm_starts: tuple[float, ...] = ()
    """Where the rows of its norm table begin, the first aside."""
    protective: bool = False
    """Whether the user's score falls as risk rises, so that all its values here are its negatives."""

    def take(self, rows: Ints | Bools) -> "Score":
        return replace(
            self,
            values=self.values[rows],
            risk=None if self.risk is None else self.risk[rows],
            earlier_risks={horizon: risk[rows] for horizon, risk in self.earlier_risks.items()},
            flags=None if self.flags is None else self.flags[rows],
            refits=tuple(refit.take(rows) for refit in self.refits),
        )

    def at(self, horizon: float) -> "Score":
        """At an earlier horizon. Without risks for that time, the score's order alone is judged."""
        risk = self.earlier_risks.get(horizon)
        values = self.values if risk is None or not self.is_risk else risk
        return Score(self.name, values, risk, refits=tuple(refit.at(horizon) for refit in self.refits))

    @property
    def flagged(self) -> Bools:
        return self.values >= lowest_reaching(np.array(self.cutoff)) if self.flags is None else self.flags

    @property
    def has_logits(self) -> bool:
        """Whether it is a risk that is never 0 or 1."""
        return self.is_risk and self.risk is not None and bool(has_logit(self.risk).all())

    @property
    def linear(self) -> Floats:
        """The scale on which it enters a logistic model: a risk's logit, or else the score itself."""
        return logit(self.risk) if self.risk is not None and self.has_logits else self.values

    def shown(self, value: float) -> str:
        given = -value if self.protective else value
        return self.words.get(value, format(given, "z.0f" if value.is_integer() else "z.6g"))

    def as_given(self, values: Floats) -> Floats:
        """On the user's own scale."""
        return 0.0 - values if self.protective else values

    @property
    def cutoff_as_given(self) -> float | None:
        return 0.0 - self.cutoff if self.protective and self.cutoff is not None else self.cutoff

    @property
    def cutoff_name(self) -> str | None:
        if self.cutoff is None:
            return None
        return f"{self.shown(self.cutoff)} or less" if self.protective else self.shown(self.cutoff)


@dataclass(frozen=True, eq=False)
class Scored:
    """What a measure is computed from. The cached parts are those that several measures share."""

    splits: Splits
    score: Score
    poisson: bool = False
    """Whether E/O gets the Poisson interval."""

    @property
    def cohort(self) -> Cohort:
        """Row for row with the score."""
        return self.splits.stacked

    @property
    def risk(self) -> Floats:
        assert self.score.risk is not None
        return self.score.risk

    @property
    def squared_errors(self) -> Floats:
        return np.square(self.risk - self.cohort.event)

    @property
    def fits(self) -> tuple["Scored", ...]:
        """Itself, and then its refits."""
        return (self, *self._refits)

    @cached_property
    def _refits(self) -> list["Scored"]:
        return [replace(self, score=refit) for refit in self.score.refits]

    def at(self, horizon: float) -> "Scored":
        return replace(self, splits=self.splits.at(horizon), score=self.score.at(horizon))

    def classify(self, values: Floats, cutoffs: Floats) -> tuple[Classification, ...]:
        cohort = self.cohort
        return classify(
            cohort.event, values, cutoffs, cohort.clusters, cohort.censoring, cohort.sampling_weights
        )

    @cached_property
    def placements(self) -> Floats:
        return self.splits.placements(self.score.values)

    @cached_property
    def concordance(self) -> Concordance | None:
        cohort, parts = self.cohort, [part for part in self.splits.parts if part.stop > part.start]
        assert cohort.time is not None
        return mean_concordance(cohort.time, cohort.ever, self.score.values, cohort.sampling_weights, parts)

    @cached_property
    def at_cutoff(self) -> Classification:
        return self.classify(self.score.flagged.astype(float), np.ones(1))[0]

    @cached_property
    def intercept_and_slope(self) -> tuple[Estimate, Estimate]:
        return intercept_and_slope(self.cohort.event, self.risk, self.cohort.clusters, self.cohort.weights)

    @cached_property
    def smooth_risk(self) -> SmoothRisk | None:
        """On the score's `linear` scale."""
        return smooth_risk(self.cohort.event, self.score.linear, self.cohort.clusters, self.cohort.weights)

    @property
    def calibration_curve(self) -> Curve | None:
        if self.score.risk is None:
            return None
        if self.score.has_logits:
            return against_risk(self.smooth_risk, self.risk)
        return calibration_curve(self.cohort.event, self.risk, self.cohort.clusters, self.cohort.weights)

    @cached_property
    def log_hazard_ratio(self) -> Estimate:
        """Cause-specific: a competing event ends the time at risk."""
        cohort = self.cohort
        assert cohort.time is not None
        return log_hazard_ratio(
            cohort.time, cohort.ever, self.score.values, cohort.clusters, cohort.sampling_weights
        )
