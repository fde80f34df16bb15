"""The `randomized` command."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import Ask, By, Column, Data, Event, Formula, Id, Selecting, Value, Weights
from crimetrics.commands.shown import Shown
from crimetrics.commands.survey_options import (
    DESIGN_LABELS,
    At,
    Cluster,
    Freq,
    P,
    Strata,
    chances,
    refuse_without,
)
from crimetrics.errors import InputError
from crimetrics.surveys.randomized import DESIGNS

if TYPE_CHECKING:
    from crimetrics.surveys.randomized.study import RandomizedResult

_MEANT_AS_NUMBER = re.compile(r"[-+\d.,/% ]*(\d[eE]-?\d+)?")


FORM = {
    "design": Shown(or_column=True, choices=DESIGN_LABELS | {"direct": "Direct question"}),
    "covariates": Shown(in_view=True),
    "p": Shown(in_view=True, or_column=True, when={"design": DESIGNS[:-1]}),
    "forced_yes": Shown("Chance of a forced yes", in_view=True, or_column=True, when={"design": ("forced",)}),
    "unrelated_rate": Shown(
        "Chance of yes to the harmless question",
        in_view=True,
        or_column=True,
        when={"design": ("unrelated",)},
    ),
    "event": Shown("Answer that means yes", of="answer"),
    "same": Shown("Crosswise answer for “both or neither”", of="answer", when={"design": ("crosswise",)}),
    "truth": Shown("Known truth"),
    "truth_yes": Shown("Its value for having the trait", of="truth", when="truth"),
}


@command(title="Analyse randomized response", audiences=("surveys",), form=FORM)
def randomized(
    data: Data,
    *,
    answer: Column,
    design: Annotated[str, Ask("choice", choices=DESIGNS)],
    p: P | None = None,
    forced_yes: Value = None,
    unrelated_rate: Value = None,
    event: Event = None,
    same: Value = None,
    covariates: Formula | None = None,
    at: At = None,
    by: By = None,
    truth: Column | None = None,
    truth_yes: Value = None,
    id: Id = None,
    freq: Freq = None,
    weights: Weights = None,
    cluster: Cluster = None,
    strata: Strata = None,
    **reading: Unpack[Selecting],
) -> "RandomizedResult":
    """Estimate how common a sensitive trait is from a randomized response question.

    A die, a coin or a birthday hides each person's true answer. Knowing its chances, this recovers the
    prevalence, and how it varies between people and between ways of asking.

    Args:
        answer: The column of yes/no answers. In the crosswise design, yes is "both or neither".
        design: How chance hides the answer, or a column that says so for each row. In warner it picks the
            statement or its opposite; in crosswise people say whether two answers are the same; in forced it
            may dictate the answer; in unrelated it may pick a harmless question; direct hides nothing.
        p: The chance of getting the sensitive statement, such as 0.75 or 2/3, or a column of chances. In
            the crosswise design, the chance of yes to the harmless question.
        forced_yes: In the forced design, the share of all respondents who are told to say yes, such as
            1/6, or a column.
        unrelated_rate: In the unrelated design, the known chance of yes to the harmless question, such as
            1/12, or a column.
        event: The answer's value that means yes. Not needed for 0/1, yes/no or true/false.
        same: With several designs, the crosswise answer that means "both or neither", if not the yes.
        covariates: A formula for a logistic regression of the trait, such as `age + sex*region`.
        truth: A column that says who really has the trait, where that is known. It adds each method's
            sensitivity and false positive rate.
        truth_yes: That column's value for having the trait. Not needed for 0/1, yes/no or true/false.
    """
    from crimetrics.surveys.loading import load_survey
    from crimetrics.surveys.randomized.study import Settings, run_study

    refuse_without("truth", truth, truth_yes=truth_yes)
    typed = {"p": p, "forced_yes": forced_yes, "unrelated_rate": unrelated_rate}
    columns, known = _named_columns(typed), design.strip().lower()
    constants = chances(**{option: value for option, value in typed.items() if option not in columns})
    settings = Settings(known if known in DESIGNS else None, constants, event, same, truth_yes, at)
    try:
        dataset, sampling = load_survey(
            data,
            {"answer": answer, "by": by, "truth": truth, "design": None if settings.design else design}
            | columns,
            formulas={"covariates": covariates},
            may_be_empty=["by", "truth", "covariates", *columns],
            id=id,
            freq=freq,
            weights=weights,
            cluster=cluster,
            strata=strata,
            **reading,
        )
    except InputError as error:
        if error.option != "design":
            raise
        raise InputError(f"{error} Or choose a design from: {', '.join(DESIGNS)}.", "design") from error
    return run_study(dataset, sampling, settings)


def _named_columns(typed: Mapping[str, str | float | None]) -> dict[str, str]:
    return {
        option: value
        for option, value in typed.items()
        if isinstance(value, str) and not _MEANT_AS_NUMBER.fullmatch(value)
    }
