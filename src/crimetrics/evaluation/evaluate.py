"""Everything that is found about one score or model, whichever command asks."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.evaluation.binning import Binning, binning
from crimetrics.evaluation.bins import Bin, bins, smoothed_norms
from crimetrics.evaluation.groups import Group, Grouping, about_groups, assess_groups, group_tests
from crimetrics.evaluation.measures import keys_of
from crimetrics.evaluation.over_time import OverTime, over_time
from crimetrics.evaluation.performance import Performance, assess, flattened
from crimetrics.evaluation.reasons import noted
from crimetrics.evaluation.recalibration import local_risks
from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.sites import Sites, Siting, assess_sites
from crimetrics.report.wording import counted
from crimetrics.stats.cutoffs import Classification, net_benefit
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.stats.logistic import has_logit
from crimetrics.stats.smoothing import Curve

THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True, eq=False)
class Evaluation:
    name: str
    label: str
    words: dict[float, str]
    is_risk: bool
    protective: bool
    cutoff_name: str | None
    overall: Performance
    horizons: Mapping[float, Performance]
    groups: tuple[Group, ...]
    group_tests: Mapping[str, ChiSquared | None]
    sites: Sites | None = None

    # The detail.
    roc: Floats | None = None
    """Sensitivity at each of FALSE_POSITIVE_RATES."""
    cutoffs: tuple[Classification, ...] = ()
    norms: tuple[Bin, ...] = ()
    smoothed: Curve | None = None
    """One point for each of `norms`."""
    bands: tuple[Bin, ...] = ()
    over_time: OverTime | None = None
    calibration_curve: Curve | None = None
    earlier_bands: Mapping[float, tuple[Bin, ...]] = field(default_factory=dict)
    """The same people as in `bands`, at each earlier horizon."""
    earlier_curves: Mapping[float, Curve | None] = field(default_factory=dict)
    """The calibration curve at each earlier horizon that has risks."""
    net_benefit: Floats | None = None
    """At each of THRESHOLDS."""
    notes: list[str] = field(default_factory=list)

    @property
    def reference(self) -> str | None:
        return next((group.name for group in self.groups if not group.contrasts), None)

    @property
    def sign(self) -> int:
        """What turns a value here into one on the user's own scale."""
        return -1 if self.protective else 1

    def bands_at(self, horizon: float) -> tuple[Bin, ...]:
        return self.earlier_bands.get(horizon, self.bands)

    def numbers(self) -> dict[str, Any]:
        found: dict[str, Any] = self.overall.numbers() | {
            "bands": [band.numbers() for band in self.bands],
            "reference": self.reference,
            "groups": {group.name: group.numbers() for group in self.groups},
            "group_tests": {key: test and test.p for key, test in self.group_tests.items()},
        }
        if self.sites:
            found |= self.sites.numbers()
        if self.over_time:
            found |= self.over_time.numbers()
            found["bands"] = list(map(operator.or_, found["bands"], self.over_time.band_numbers()))
        return found | (self._by_horizon() if self.horizons else {})

    def _by_horizon(self) -> dict[str, Any]:
        keys = [*keys_of("discrimination", without="c_index"), *keys_of("calibration")]
        horizons = {
            f"{horizon:g}": flattened(
                {"observed": each.observed} | {key: each[key] for key in keys if key in each.measures}
            )
            | {"bands": [band.numbers() for band in self.bands_at(horizon)]}
            for horizon, each in self.horizons.items()
        }
        briers = [each.get("brier") for each in horizons.values()]
        return {"horizons": horizons, "mean_brier": None if None in briers else np.mean(np.array(briers))}


def evaluate(
    scored: Scored,
    grouping: Grouping | None = None,
    seed: int = 0,
    in_detail: bool = True,
    siting: Siting | None = None,
) -> Evaluation:
    """Without the detail, it gives the measures alone: no curve, bin or note."""
    score, cohort = scored.score, scored.cohort
    overall = assess(scored)
    if score.cutoff is not None and cohort.disclosure.withheld([np.arange(len(cohort))], score.flagged):
        overall = overall.without_error_rates()
    timeless = ["c_index", *keys_of("hazard")]
    earlier = {horizon: scored.at(horizon) for horizon in cohort.horizons[:-1]}
    groups = assess_groups(scored, grouping, in_detail) if grouping else ()
    found = Evaluation(
        name=score.name,
        label=score.label,
        words=score.words,
        is_risk=score.is_risk,
        protective=score.protective,
        cutoff_name=score.cutoff_name,
        overall=overall,
        horizons={
            each: assess(earlier[each], timeless) if each in earlier else overall for each in cohort.horizons
        },
        groups=groups,
        group_tests=group_tests(scored, grouping, groups) if grouping else {},
        sites=assess_sites(scored, siting) if siting else None,
    )
    if not in_detail:
        return found
    found = _with_detail(found, scored, earlier, seed)
    notes = noted(score.name, _reasons(found, scored)) + list(grouping.notes if grouping else ())
    if siting and found.sites:
        notes += [*siting.grouping.notes, *noted(score.name, found.sites.reasons())]
    return replace(found, notes=notes + about_groups(score.name, groups, found.group_tests))


def _with_detail(found: Evaluation, scored: Scored, earlier: Mapping[float, Scored], seed: int) -> Evaluation:
    score, cohort, cut = scored.score, scored.cohort, binning(scored)
    band_places, deciding = cut.band_places(), _deciding_risks(scored, cut, seed)
    return replace(
        found,
        roc=scored.splits.roc(cut.coarsened(score.values)),
        cutoffs=scored.classify(score.values, np.array(list(cut.cuts.values()), dtype=float)),
        norms=bins(scored, cut, cut.cuts),
        smoothed=smoothed_norms(scored, cut),
        bands=bins(scored, cut, band_places),
        over_time=over_time(scored, [cut.order[start:end] for start, end in cut.ranges(band_places)]),
        calibration_curve=scored.calibration_curve,
        earlier_bands={horizon: bins(each, cut, band_places) for horizon, each in earlier.items()},
        earlier_curves={
            horizon: each.calibration_curve
            for horizon, each in earlier.items()
            if each.score.risk is not None
        },
        net_benefit=None
        if deciding is None
        else net_benefit(cohort.event, deciding, THRESHOLDS, cohort.weights),
    )


def _deciding_risks(scored: Scored, cut: Binning, seed: int) -> Floats | None:
    """A score that states no risk gets local ones, unless it is reversed, when they would flip it."""
    if not scored.cohort.has_both_outcomes:
        return None
    if scored.score.risk is not None:
        return cut.coarsened(scored.score.risk)
    fitted = local_risks(scored.cohort, cut.coarsened(scored.score.values), seed)
    return fitted[1] if fitted and fitted[0].slope > 0 else None


def _reasons(found: Evaluation, scored: Scored) -> list[str]:
    score, reasons = scored.score, found.overall.reasons()
    if any(each.observed.estimate is None for each in (*found.norms, *found.bands)):
        reasons.append("at some scores nobody was followed to the horizon, so the risk there is unknown")
    if score.risk is not None:
        if any(each.observed.estimate == 0 for each in found.bands):
            reasons.append("there is no E/O in a band where nobody had the event")
        if certain := len(np.unique(scored.splits.rows[~has_logit(score.risk)])):
            reasons.append(
                f"the calibration intercept, slope and curve leave out {counted(certain, 'risk')} of exactly "
                "0 or 1"
            )
    if found.over_time and (change := found.over_time.proportionality):
        reasons.append(change.in_words())
    if found.net_benefit is None:
        reasons.append(
            "there is no decision curve, because risk does not rise with the score or events are too few"
        )
    if len(found.bands) <= len(score.band_starts):
        reasons.append("bands with too few people to show are pooled with a neighbour")
    return reasons
