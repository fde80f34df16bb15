"""Planning a list experiment, a double list or a randomized response survey."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.errors import InputError
from crimetrics.report.chart import Axis, Chart, Curves, Series
from crimetrics.report.document import Document
from crimetrics.report.result import Result
from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted, number
from crimetrics.surveys.power import (
    NOBODY,
    Question,
    double_list_variance,
    list_variance,
    randomized_variance,
)
from crimetrics.surveys.randomized.device import device_for, refuse_foreign_rates

SIZES = (500, 1_000, 2_000, 5_000, 10_000, 20_000)
_FEW = 100


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SurveyPlan(Result):
    name: str
    assumptions: str
    indirect: Question
    direct: Question
    power: float
    margin: float | None
    planned: int | None
    """The sample size that the user has in mind."""

    @property
    def needed(self) -> dict[str, int | None]:
        """People needed for each aim; None where no number is enough."""
        by_margin = {} if self.margin is None else {"margin": self.indirect.n_for_margin(self.margin)}
        return by_margin | {
            "above_zero": self.indirect.n_for_power(self.power, NOBODY),
            "above_direct": self.indirect.n_for_power(self.power, self.direct),
            "smaller_error": self.indirect.n_to_beat(self.direct),
        }

    @property
    def n(self) -> int | None:
        """People needed for the margin if one was asked for, or else to show that the trait exists."""
        return next(iter(self.needed.values()))

    def at(self, n: int) -> dict[str, float]:
        return {
            "n": n,
            "margin": self.indirect.margin(n),
            "power": self.indirect.power(n, NOBODY),
            "power_above_direct": self.indirect.power(n, self.direct),
            "error": self.indirect.error(n),
            "direct_error": self.direct.error(n),
        }

    def numbers(self) -> dict[str, Any]:
        return {"n": self.n, "needed": self.needed, "planned": self.planned and self.at(self.planned)}

    def describe(self) -> Document:
        return Document(
            f"Sample size for a {self.name}",
            _answer(self),
            self.assumptions,
            [_error_chart(self)],
            [_aims_table(self), _sizes_table(self)],
            [
                f"Sample sizes for the {self.name} follow from the normal approximation, with two-sided "
                f"tests at the 5% level and {_percent(self.power)} power: the chance that the estimate's 95% "
                f"interval lies above the value tested. {self.assumptions}",
                "The indirect question is taken to be answered honestly. It is compared with a direct "
                "question put to as many other people, by root mean squared error (Blair, Coppock and Moor, "
                "2020).",
            ],
        )


def plan_list(
    prevalence: float, control_items: int | None = None, control_sd: float | None = None, **aims: Any
) -> SurveyPlan:
    sd, words = _control_spread(control_items, control_sd)
    return _plan(
        "list experiment", f"two equal arms, {words}", prevalence, list_variance(prevalence, sd), **aims
    )


def plan_double_list(
    prevalence: float,
    control_items: int | None = None,
    control_sd: float | None = None,
    correlation: float = 0.0,
    **aims: Any,
) -> SurveyPlan:
    sd, words = _control_spread(control_items, control_sd)
    words = f"two equal groups, {words} in each list, a correlation of {correlation:g} between those counts"
    return _plan("double list", words, prevalence, double_list_variance(prevalence, sd, correlation), **aims)


def plan_randomized(
    prevalence: float,
    design: str,
    p: float,
    forced_yes: float | None = None,
    unrelated_rate: float | None = None,
    **aims: Any,
) -> SurveyPlan:
    options = {"p": p, "forced_yes": forced_yes, "unrelated_rate": unrelated_rate}
    given = {option: value for option, value in options.items() if value is not None}
    refuse_foreign_rates(design, list(given))
    device = device_for(design, **given)
    variance = randomized_variance(prevalence, device)
    return _plan("randomized response survey", device.description, prevalence, variance, **aims)


def _control_spread(items: int | None, sd: float | None) -> tuple[float, str]:
    if sd is None:
        if items is None:
            raise InputError(
                "Say how many harmless items the list has with --control-items, or give the standard "
                "deviation of their count, from a pilot, with --control-sd.",
                "control_items",
            )
        sd = math.sqrt(items) / 2
        return sd, f"{counted(items, 'independent control item')} (each true of half the people)"
    if items is not None and sd > items / 2:
        raise InputError(
            f"A count of {counted(items, 'item')} cannot have a standard deviation above {items / 2:g}. "
            "Check --control-sd.",
            "control_sd",
        )
    return sd, f"a control count with a standard deviation of {sd:g}"


def _plan(
    name: str,
    design: str,
    prevalence: float,
    variance: float,
    *,
    n: int | None = None,
    margin: float | None = None,
    power: float = 0.8,
    admit: float = 0.5,
    design_effect: float = 1.0,
) -> SurveyPlan:
    if not 0.5 <= power < 1:
        raise InputError(f"--power must be at least 0.5 and below 1, not {power:g}. Most use 0.8.", "power")
    drawn = "a simple random sample" if design_effect == 1 else f"a design effect of {design_effect:g}"
    indirect = Question(prevalence, prevalence, design_effect * variance)
    sizes = n, indirect.n_for_power(power, NOBODY), margin and indirect.n_for_margin(margin)
    notes = []
    if min(filter(None, sizes)) < _FEW:
        notes.append(f"Below {_FEW} people these figures are rough.")
    if admit == 1:
        notes.append("If everyone admits the trait, no sample size favours the indirect question.")
    return SurveyPlan(
        name=name,
        assumptions=(
            f"Assumed: a prevalence of {_percent(prevalence)}; {design}; {drawn}; and that {_percent(admit)} "
            "of those with the trait would admit it if asked directly."
        ),
        indirect=indirect,
        direct=Question.direct(prevalence, admit, design_effect),
        power=power,
        margin=margin,
        planned=n,
        notes=tuple(notes),
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _answer(plan: SurveyPlan) -> list[str]:
    detect = f"show that a prevalence of {_percent(plan.indirect.prevalence)} is above zero"
    if plan.margin is None:
        aim = f"{detect}, with {_percent(plan.power)} power"
    else:
        aim = f"estimate the prevalence to within {100 * plan.margin:.3g} percentage points (95% interval)"
    answer = [f"A {plan.name} needs {plan.n:,} people to {aim}."]
    if plan.planned:
        found = plan.at(plan.planned)
        answer.append(
            f"With {plan.planned:,} people the margin of error is {100 * found['margin']:.1f} points, and "
            f"the power to {detect} is {number(found['power'], 'percent', 0)}."
        )
    if even := plan.needed["smaller_error"]:
        answer.append(
            f"If {_percent(plan.direct.finds / plan.direct.prevalence)} of those with the trait admit it, "
            f"asking directly finds only {_percent(plan.direct.finds)}, yet with fewer than {even:,} people "
            "that would on average come closer to the truth."
        )
    return answer


def _aims_table(plan: SurveyPlan) -> Table:
    aims = {
        "margin": f"A margin of error of {100 * (plan.margin or 0):.3g} points",
        "above_zero": f"Show that the prevalence is above zero ({_percent(plan.power)} power)",
        "above_direct": f"Show that it is above what asking directly finds ({_percent(plan.power)} power)",
        "smaller_error": "A smaller typical error than asking directly",
    }
    rows: list[list[Cell]] = [[aims[aim], people] for aim, people in plan.needed.items()]
    return Table(
        "aims", "People needed", [Field("aim", "Aim"), Field("n", "People", "count")], rows, headline=True
    )


def _sizes_table(plan: SurveyPlan) -> Table:
    fields = [
        Field("n", "People", "count"),
        Field("margin", "Margin", "percent"),
        Field("power", "Power: above zero", "percent", 0),
        Field("power_above_direct", "Power: above direct", "percent", 0),
        Field("error", "Typical error", "percent"),
        Field("direct_error", "Typical error if direct", "percent"),
    ]
    sizes = map(plan.at, sorted({*SIZES, plan.planned or SIZES[0]}))
    rows = [[found[field.key] for field in fields] for found in sizes]
    note = "Margins and errors are percentage points. A typical error is the root mean squared error."
    return Table("sizes", "What each sample size gives", fields, rows, note, headline=True)


def _error_chart(plan: SurveyPlan) -> Chart:
    sizes = np.geomspace(_FEW, max(SIZES[-1], 2 * (plan.needed["smaller_error"] or 0)), 60)
    questions = {plan.name.capitalize(): plan.indirect, "Asking directly": plan.direct}
    series = [Series(name, sizes, [each.error(n) for n in sizes]) for name, each in questions.items()]
    curves = Curves(Axis("People", log=True), Axis("Typical error", percent=True), series)
    caption = "The direct question is precise but too low, so more people hardly reduce its error."
    return Chart("error", "Typical error by sample size", [curves], caption if plan.direct.bias else "")
