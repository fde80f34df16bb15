"""The `plan` command."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import Ask, Column, Data, Reading
from crimetrics.commands.shown import Shown
from crimetrics.commands.survey_options import Chance, Design, ForcedYes, P, UnrelatedRate, chances
from crimetrics.data.text import flag
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.report.result import Result

Width = Annotated[float | None, Ask("number", minimum=0.001, maximum=2)]

_SURVEY = ("margin", "power", "admit", "design_effect")
_DISTRIBUTION = (
    "lp_mean",
    "lp_sd",
    "beta",
    "risk_sd",
    "band",
    "risks",
    "risk",
    "freq",
    *Reading.__annotations__,
)
# For each study, the options that it needs and those that it may take, besides n.
STUDIES = {
    "list": (("prevalence",), ("control_items", "control_sd", *_SURVEY)),
    "double-list": (("prevalence",), ("control_items", "control_sd", "correlation", *_SURVEY)),
    "randomized": (("prevalence", "design", "p"), ("forced_yes", "unrelated_rate", *_SURVEY)),
    "develop": (("prevalence", "parameters"), ("auc", "r_squared", "shrinkage", "margin")),
    "validate": ((), ("prevalence", "auc", "oe_width", "slope_width", "auc_width", *_DISTRIBUTION)),
}
_CHANCES = ("prevalence", "margin", "power", "admit", "risk_sd", "p", "forced_yes", "unrelated_rate")
_SMALLEST = 1e-5
_RISKS = "The expected distribution of risks"
_LABELS = {
    "study": Shown(
        choices={
            "list": "A list experiment",
            "double-list": "A double list experiment",
            "randomized": "A randomized response survey",
            "develop": "Develop a prediction model",
            "validate": "Validate a prediction model",
        }
    ),
    "prevalence": Shown(in_view=True),
    "n": Shown("Sample size", in_view=True),
    "margin": Shown("Margin of error", in_view=True),
    "admit": Shown("Share who would admit it"),
    "control_items": Shown(in_view=True),
    "control_sd": Shown("Spread of the control count"),
    "auc": Shown("Expected AUC", in_view=True),
    "r_squared": Shown("Expected R²"),
    "oe_width": Shown("Width for O/E"),
    "slope_width": Shown("Width for the slope"),
    "auc_width": Shown("Width for the AUC"),
    "lp_mean": Shown("Mean of the linear predictor", section=_RISKS),
    "lp_sd": Shown("SD of the linear predictor", section=_RISKS),
    "beta": Shown("Beta distribution", section=_RISKS),
    "risk_sd": Shown("SD of the risks", section=_RISKS),
    "band": Shown("Risk bands", section=_RISKS),
    "risks": Shown("File of risks", section=_RISKS),
    "risk": Shown("Column of risks", section=_RISKS, when="risks"),
    "freq": Shown("People in each row", section=_RISKS, when="risks"),
    "missing": Shown(when="risks"),
    "encoding": Shown(when="risks"),
}


def _studies_with(option: str) -> list[str]:
    return [name for name, (must, may) in STUDIES.items() if option in must + may]


def _form() -> dict[str, Shown]:
    """Each option is shown for the studies that take it. The designs' own rates follow the design."""
    form = dict(_LABELS)
    for option in {option for must, may in STUDIES.values() for option in must + may}:
        studies, own = _studies_with(option), form.get(option, Shown())
        if option not in ("forced_yes", "unrelated_rate", "sheet") and not own.when:
            needed = all(option in STUDIES[study][0] for study in studies)
            form[option] = own | Shown(when={"study": studies}, needed=needed)
    return form


@command(reports=False, title="Plan a study", audiences=("surveys", "everyone"), form=_form())
def plan(
    study: Literal["list", "double-list", "randomized", "develop", "validate"],
    *,
    prevalence: Chance | None = None,
    n: Annotated[int | None, Ask("whole", minimum=2, maximum=10**10)] = None,
    margin: Chance | None = None,
    power: Chance | None = None,
    admit: Chance | None = None,
    design_effect: Annotated[float | None, Ask("number", minimum=0.1, maximum=1000)] = None,
    control_items: Annotated[int | None, Ask("whole", minimum=1, maximum=100)] = None,
    control_sd: Annotated[float | None, Ask("number", minimum=0, maximum=50)] = None,
    correlation: Annotated[float | None, Ask("number", minimum=-1, maximum=1)] = None,
    design: Design | None = None,
    p: P | None = None,
    forced_yes: ForcedYes = None,
    unrelated_rate: UnrelatedRate = None,
    parameters: Annotated[int | None, Ask("whole", minimum=1, maximum=100_000)] = None,
    auc: Annotated[float | None, Ask("number", minimum=0.51, maximum=0.99)] = None,
    r_squared: Annotated[float | None, Ask("number", minimum=0.0001, maximum=0.75)] = None,
    shrinkage: Annotated[float | None, Ask("number", minimum=0.5, maximum=0.999)] = None,
    oe_width: Width = None,
    slope_width: Width = None,
    auc_width: Width = None,
    lp_mean: Annotated[float | None, Ask("number", minimum=-15, maximum=15)] = None,
    lp_sd: Annotated[float | None, Ask("number", minimum=0.01, maximum=15)] = None,
    beta: Annotated[Sequence[float] | None, Ask("numbers", minimum=0.05, maximum=10_000)] = None,
    risk_sd: Chance | None = None,
    band: Annotated[Sequence[str] | Mapping[Any, float] | None, Ask("repeated")] = None,
    risks: Data | None = None,
    risk: Column | None = None,
    freq: Column | None = None,
    **reading: Unpack[Reading],
) -> "Result":
    """Find how many people a study needs, before you collect the data.

    For a list experiment, a double list or randomized response, it gives the sample size and power, and says
    whether asking directly would do better. For a prediction model, it gives the sample size to develop or
    to validate one, by Riley's criteria.

    Args:
        study: A survey (list, double-list or randomized), or a prediction model (develop or validate).
        prevalence: The share expected to have the trait or the event, such as 0.1 or 10%.
        n: A sample size that you have in mind, to see what it would give.
        margin: Surveys and develop: the wanted margin of error of the prevalence, such as 0.03 for 3
            percentage points. For develop, 0.05 by default.
        power: Surveys: the wanted chance of detecting the trait. By default, 0.8.
        admit: Surveys: the share of those with the trait who would admit it if asked directly. By default,
            half.
        design_effect: Surveys: the factor by which clusters and weights multiply the variance. By default, 1.
        control_items: Lists: the number of harmless items.
        control_sd: Lists: the standard deviation of the count of harmless items, from a pilot. By default,
            that of independent items that each hold for half of the people.
        correlation: Double-list: the correlation between the two lists' counts of harmless items. By default,
            0.
        parameters: Develop: the number of candidate coefficients. A predictor with five categories has four.
        auc: Develop and validate: the AUC expected in new people.
        r_squared: Develop: the Cox–Snell R² expected in new people, in place of the AUC.
        shrinkage: Develop: the lowest acceptable calibration slope in new people. By default, 0.9.
        oe_width: Validate: the wanted width of the observed/expected ratio's 95% interval. By default, 0.2.
        slope_width: Validate: the same for the calibration slope. By default, 0.2.
        auc_width: Validate: the same for the AUC. By default, 0.1.
        lp_mean: Validate: the mean of the model's linear predictor (its log odds), taken as normal. Any
            distribution of risks can stand in for the prevalence and the AUC.
        lp_sd: Validate: the linear predictor's standard deviation.
        beta: Validate: the two parameters of a beta distribution of the risks, such as `1.33,1.75`.
        risk_sd: Validate: the risks' standard deviation, for a beta distribution around the prevalence.
        band: Validate: a risk or a range of risks, with its number or share of people: `12%=300`, or
            `10-20%=300` from a histogram. Give each band.
        risks: Validate: a file with the risks of a pilot sample, or a table of bands.
        risk: That file's column of risks, or of ranges such as `10-20%`.
        freq: Its column with the number or share of people in each row, if it is a table.
    """
    options = {**locals(), **reading}
    given = {
        name: value
        for name, value in options.items()
        if value is not None and name not in ("study", "reading")
    }
    from crimetrics.planning.expected import expected_risks
    from crimetrics.planning.plan import plan_development, plan_validation
    from crimetrics.surveys.plan import plan_double_list, plan_list, plan_randomized

    planners: dict[str, Any] = {
        "list": plan_list,
        "double-list": plan_double_list,
        "randomized": plan_randomized,
        "develop": plan_development,
    }
    given = _checked(study, given)
    if study != "validate":
        return planners[study](**given)
    distribution = {name: given.pop(name) for name in _DISTRIBUTION if name in given}
    return plan_validation(expected_risks(given.get("prevalence"), **distribution), **given)


def _checked(study: str, given: dict[str, Any]) -> dict[str, Any]:
    needed, allowed = STUDIES[study]
    for option in given:
        if option not in ("n", *needed, *allowed):
            users = ", ".join(_studies_with(option))
            raise InputError(
                f"{flag(option)} does not apply to plan {study}, only to: {users}. Leave it out.", option
            )
    for option in needed:
        if option not in given:
            raise InputError(f"plan {study} needs {flag(option)}. See crimetrics plan --help.", option)
    shares = chances(**{option: given.get(option) for option in _CHANCES})
    for option in ("prevalence", "margin"):
        if not _SMALLEST <= shares.get(option, 0.5) <= 1 - _SMALLEST:
            raise InputError(
                f"{flag(option)} must lie between {_SMALLEST:.5f} and {1 - _SMALLEST:.5f}, not "
                f"{shares[option]:g}. For one per cent, write 0.01 or 1%.",
                option,
            )
    return given | shares
