"""The options that the survey commands share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from crimetrics.commands.options import SAMPLING, Ask
from crimetrics.commands.shown import Shown
from crimetrics.data.text import flag, quoted
from crimetrics.data.typed import typed_number
from crimetrics.errors import InputError

Freq = Annotated[
    str | None,
    Ask("column", "The column that says how many people each row stands for, if the file is a tally."),
    Shown("Frequency", in_view=True),
]
Cluster = Annotated[
    str | None,
    Ask("column", "The column of the units that were sampled first, such as schools or neighbourhoods."),
    Shown("Clusters", section=SAMPLING),
]
Strata = Annotated[
    str | None,
    Ask("column", "The column of the strata within which the sample was drawn, such as regions."),
    Shown(section=SAMPLING),
]
At = Annotated[
    Sequence[str] | Mapping[str, Any] | None,
    Ask(
        "repeated",
        "Covariate values at which to predict the prevalence: `age=20,40,60`. Repeat it for combinations.",
    ),
    Shown("Predict at", when="covariates"),
]

DESIGN_LABELS = {
    "warner": "Warner",
    "crosswise": "Crosswise",
    "forced": "Forced response",
    "unrelated": "Unrelated question",
}
Design = Annotated[
    str,
    Ask(
        "choice",
        "How chance hides the answer. In warner it picks the statement or its opposite; in crosswise people "
        "say whether two answers are the same; in forced it may dictate the answer; in unrelated it may pick "
        "a harmless question.",
        choices=tuple(DESIGN_LABELS),
    ),
    Shown(choices=DESIGN_LABELS),
]
Chance = Annotated[str | float, Ask("text")]
P = Annotated[
    str | float,
    Ask(
        "text",
        "The chance of getting the sensitive statement, such as 0.75 or 2/3. In the crosswise design, the "
        "chance of yes to the harmless question.",
    ),
    Shown(
        "Chance of the sensitive statement",
        reworded={
            "design=crosswise": (
                "Chance of yes to the harmless question",
                "The known share who would say yes to it, such as 1/4 for a birthday in spring.",
            ),
            "design=forced": (
                "Chance of having to answer truthfully",
                "The share of respondents who are not told what to say, such as 2/3.",
            ),
            "design=unrelated": (
                "Chance of the sensitive question",
                "The share of respondents who get the sensitive question, such as 0.75.",
            ),
        },
    ),
]
ForcedYes = Annotated[
    str | float | None,
    Ask("text", "In the forced design, the share of all respondents who are told to say yes, such as 1/6."),
    Shown("Chance of a forced yes", needed=True, when={"design": ("forced",)}),
]
UnrelatedRate = Annotated[
    str | float | None,
    Ask("text", "In the unrelated design, the known chance of yes to the harmless question, such as 1/12."),
    Shown("Chance of yes to the harmless question", needed=True, when={"design": ("unrelated",)}),
]


def refuse_without(needed: str, given: object, **dependent: object) -> None:
    """Refuse the `dependent` options that have a value, unless the option `needed` was `given` too."""
    for option, value in dependent.items():
        if value is not None and given is None:
            raise InputError(f"{flag(option)} needs {flag(needed)}.", needed)


def chance(value: str | float, option: str) -> float:
    """A probability typed as 0.25, 0,25, 1/4 or 25%."""
    if 0 <= (number := typed_number(value, option, lambda number: number <= 1)) <= 1:
        return number
    raise InputError(
        f"{flag(option)} needs a chance between 0 and 1, such as 0.25, 1/4 or 25%, not {quoted(str(value))}.",
        option,
    )


def chances(**typed: str | float | None) -> dict[str, float]:
    """The options that were given, as probabilities."""
    return {option: chance(value, option) for option, value in typed.items() if value is not None}
