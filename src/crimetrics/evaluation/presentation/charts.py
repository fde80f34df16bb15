"""The charts of evaluations, groups aside. A chart with nothing to show has no panels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.evaluation.bins import Bin
from crimetrics.evaluation.evaluate import THRESHOLDS, Evaluation
from crimetrics.evaluation.presentation.tables import benefits_of_treating_all, useful_thresholds
from crimetrics.evaluation.presentation.view import View
from crimetrics.report.chart import DIAGONAL, Axis, Chart, Curves, Dots, Numbers, Panel, Series
from crimetrics.stats.auc import FALSE_POSITIVE_RATES
from crimetrics.stats.smoothing import Curve

SHARE = (0.0, 1.0)
ON_THE_DIAGONAL = (
    "On the dashed line the risks are right; below it they are too high. Bars and shading are 95% intervals."
)


def banded(label: str, curve: Curve) -> Series:
    return Series(label, curve.x, curve.y, curve.low, curve.high)


def numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"


def roc(view: View, curves: Mapping[str, Floats | None] | None = None) -> Chart:
    """Of the view's own evaluations, unless other `curves` are given by name."""
    series = [
        Series(name, np.append(0, FALSE_POSITIVE_RATES), np.append(0, curve))
        for name, curve in (curves or {found.name: found.roc for found in view.charted}).items()
        if curve is not None
    ]
    panel = Curves(
        Axis("False positive rate: flagged among those without the event", SHARE, percent=True),
        Axis("Sensitivity: flagged among those with the event", SHARE, percent=True),
        [DIAGONAL, *series],
    )
    caption = "A curve joins all cut-offs. The further it bows above the dashed line of chance, the better."
    return Chart("roc", f"ROC curve{view.when}", [panel] if series else [], caption)


def calibration(view: View) -> Chart:
    return Chart(
        "calibration",
        f"Risk against what happened{view.when}",
        [
            calibration_panel(
                found.norms if found.is_risk and found.overall.n >= 2000 else found.bands,
                found.calibration_curve,
                found.name if view.named(found) else "",
            )
            for found in view.charted
            if found.overall.expected is not None
        ],
        ON_THE_DIAGONAL,
    )


def norms(view: View) -> Chart:
    return Chart(
        "norms",
        f"Event rate by score{view.when}",
        [_norms(found) for found in view.charted if len(found.norms) > 1 and not found.is_risk],
        "Sparse scores are pooled. Bars and shading are 95% intervals.",
    )


def decision(view: View) -> Chart:
    shown = useful_thresholds(view)
    rates = view.cohort.observed, *(found.overall.observed for found in view.charted)
    top = max(rate.estimate or 0.0 for rate in rates)
    x = THRESHOLDS[:shown]
    series = [
        Series(each.name, x, each.net_benefit[:shown])
        for each in view.charted
        if each.net_benefit is not None
    ]
    treating_all = benefits_of_treating_all(replace(view, evaluations=view.charted))
    everyone = [Series(heading, x, benefit[:shown]) for (_, heading), benefit in treating_all.items()]
    panel = Curves(
        Axis("Risk at which you would act", (0, float(x[-1])), True),
        Axis("Net benefit", (-0.15 * top, 1.05 * top)),
        [*series, *everyone, Series("Act on nobody", x, np.zeros(shown), mark="guide")],
    )
    return Chart(
        "decision",
        f"Decision curve{view.when}",
        [panel] if series else [],
        f"Choose the risk at which you would act. There, a {view.subject.key} is worth using if its curve "
        "lies above both acting on everyone and acting on nobody (0). A net benefit of 0.05 is worth 5 "
        "more events found in 100 people, with no more false alarms.",
    )


def _observed(x: Numbers, bins: Sequence[Bin]) -> Series:
    rates = np.array([(each.observed.estimate, *(each.observed.ci or (None, None))) for each in bins], float)
    return Series("Observed", x, rates[:, 0], rates[:, 1], rates[:, 2], "points")


def calibration_panel(bins: Sequence[Bin], curve: Curve | None, title: str) -> Panel:
    series = [_observed([each.expected or 0.0 for each in bins], bins)]
    if curve:
        series.append(banded("Smoothed", curve))
    reach = np.nanmax(
        np.concatenate([[0.05], *(np.append(each.x, np.asarray(each.high)) for each in series)])
    )
    limits = (0.0, min(1.0, 1.05 * float(reach)))
    return Curves(
        Axis("Predicted risk", limits, True), Axis("Had the event", limits, True), [DIAGONAL, *series], title
    )


def _norms(found: Evaluation) -> Panel:
    rate = Axis("Had the event", percent=True)
    if found.words or found.smoothed is None:
        rates = {"Observed": [each.observed for each in found.norms]}
        return Dots(rate, [each.scores for each in found.norms], rates, title=found.name)
    means, smooth = [found.sign * each.mean_score for each in found.norms], found.smoothed
    series = [_observed(means, found.norms), Series("Smoothed", means, smooth.y, smooth.low, smooth.high)]
    if found.overall.expected is not None:
        series.append(Series("Norm table", means, [each.expected or 0.0 for each in found.norms]))
    return Curves(Axis(found.name), rate, series)
