"""The performance measures. One that is added here is reported by every command, overall and by group."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from crimetrics.evaluation.score import Scored
from crimetrics.evaluation.variance import mean_auc, mean_loss
from crimetrics.report.wording import Style
from crimetrics.stats.calibration import expected_over_observed, observed_against
from crimetrics.stats.contrasts import complement, exponentiated
from crimetrics.stats.descriptive import mean_and_sd
from crimetrics.stats.estimate import Estimate, logit_wald

Section = Literal["discrimination", "hazard", "cutoff", "calibration"]
"""A measure's table. Those of the last three need times, a cut-off and risks."""


@dataclass(frozen=True)
class Measure:
    heading: str
    section: Section
    estimate: Callable[[Scored], Estimate | None]
    """None where the measure does not apply; `Estimate(None)` where the data cannot give it."""
    style: Style = "decimal"
    digits: int | None = None
    why_unknown: str = ""


def _auc(scored: Scored) -> Estimate:
    return mean_auc(scored.splits, *(fit.placements for fit in scored.fits))


def _c_index(scored: Scored) -> Estimate | None:
    cohort = scored.cohort
    if cohort.time is None:
        return None
    own, *refits = (fit.concordance for fit in scored.fits)
    if own is None:
        return Estimate(None)
    added = scored.splits.cross_validation.covariance(
        own.influence, [each.influence for each in refits if each]
    )
    return own.estimate(cohort.ever, cohort.clusters, added)


def _hazard_ratio_per_sd(scored: Scored) -> Estimate:
    if scored.log_hazard_ratio.estimate is None:
        return Estimate(None)
    _, sd = mean_and_sd(scored.score.values, scored.cohort.sampling_weights)
    return exponentiated(scored.log_hazard_ratio, sd)


def _eo(scored: Scored) -> Estimate:
    cohort = scored.cohort
    observed = observed_against(
        scored.risk, cohort.event, cohort.clusters, cohort.censoring, cohort.sampling_weights
    )
    return expected_over_observed(cohort.mean(scored.risk), observed, poisson=scored.poisson)


def _brier(scored: Scored) -> Estimate:
    return logit_wald(*mean_loss(scored.splits, *(fit.squared_errors for fit in scored.fits)))


def _rate(heading: str, estimate: Callable[[Scored], Estimate], why_unknown: str = "") -> Measure:
    return Measure(heading, "cutoff", estimate, "percent", why_unknown=why_unknown)


MEASURES = {
    "auc": Measure("AUC", "discrimination", _auc),
    "c_index": Measure("Harrell's C", "discrimination", _c_index),
    "hazard_ratio": Measure(
        "Per point or level",
        "hazard",
        lambda scored: exponentiated(scored.log_hazard_ratio),
        why_unknown="there is no finite hazard ratio: the score barely varies, or ranks events perfectly",
    ),
    "hazard_ratio_per_sd": Measure("Per standard deviation", "hazard", _hazard_ratio_per_sd, digits=2),
    "sensitivity": _rate(
        "Sensitivity",
        lambda scored: scored.at_cutoff.sensitivity,
        "there is no sensitivity or false negative rate, because nobody had the event",
    ),
    "specificity": _rate(
        "Specificity",
        lambda scored: scored.at_cutoff.specificity,
        "there is no specificity or false positive rate, because everyone had the event",
    ),
    "false_positive_rate": _rate(
        "False positive rate", lambda scored: complement(scored.at_cutoff.specificity)
    ),
    "false_negative_rate": _rate(
        "False negative rate", lambda scored: complement(scored.at_cutoff.sensitivity)
    ),
    "ppv": _rate(
        "PPV",
        lambda scored: scored.at_cutoff.ppv,
        "there is no PPV, because nobody with a known outcome reaches the cut-off",
    ),
    "npv": _rate(
        "NPV",
        lambda scored: scored.at_cutoff.npv,
        "there is no NPV, because nobody with a known outcome is below the cut-off",
    ),
    "eo": Measure(
        "E/O", "calibration", _eo, digits=2, why_unknown="there is no E/O, because nobody had the event"
    ),
    "intercept": Measure(
        "Intercept",
        "calibration",
        lambda scored: scored.intercept_and_slope[0],
        digits=2,
        why_unknown="there is no calibration intercept, because the risks between 0 and 1 show one outcome",
    ),
    "slope": Measure(
        "Slope",
        "calibration",
        lambda scored: scored.intercept_and_slope[1],
        digits=2,
        why_unknown="there is no calibration slope, because the risks do not vary, or separate the outcomes",
    ),
    "brier": Measure("Brier score", "calibration", _brier, digits=4),
}


def keys_of(section: Section, without: str = "") -> list[str]:
    return [key for key, each in MEASURES.items() if each.section == section and key not in without.split()]
