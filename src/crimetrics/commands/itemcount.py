"""The `itemcount` command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from crimetrics.commands.command import command
from crimetrics.commands.options import (
    Ask,
    By,
    Column,
    Data,
    Formula,
    Id,
    Output,
    Overwrite,
    Selecting,
    Value,
    Weights,
)
from crimetrics.commands.shown import Shown
from crimetrics.commands.survey_options import At, Cluster, Freq, Strata, refuse_without
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.surveys.itemcount.result import ItemCount

CONTROLS = ("binomial", "betabinomial", "ordinal", "multinomial")
DEPENDENCES = ("none", "shift", "full")
MAX_CONTROL_ITEMS = 20

Items = Annotated[int, Ask("whole", minimum=1, maximum=MAX_CONTROL_ITEMS)]

MODELS, UNTRUE, OTHERS = "Models", "Liars and careless answers", "Other questions in the survey"
FORM = {
    "treat": Shown("Treatment arm"),
    "control_arm": Shown(of="treat"),
    "reverse": Shown("The sensitive answer is no"),
    "covariates": Shown(in_view=True),
    "control_covariates": Shown("Covariates of the control count", section=MODELS),
    "alternative": Shown("Other formulas", section=MODELS),
    "control": Shown(
        "Distribution of the control count", section=MODELS, choices={"betabinomial": "beta-binomial"}
    ),
    "dependence": Shown(section=MODELS),
    "liars": Shown(section=UNTRUE),
    "liar_covariates": Shown("Covariates of lying", section=UNTRUE, when="liars"),
    "liar_prior": Shown("Prior for lying", section=UNTRUE, when="liars"),
    "errors": Shown(
        "Careless answers",
        section=UNTRUE,
        choices={"topcode": "the highest count", "uniform": "any count at random"},
    ),
    "predicts": Shown("Outcome that the trait may predict", section=OTHERS),
    "event": Shown("Event value", section=OTHERS, when="predicts", of="predicts"),
    "outcome_covariates": Shown("Covariates of the outcome", section=OTHERS, when="predicts"),
    "direct": Shown("Direct question", section=OTHERS),
    "direct_yes": Shown("Answer that admits the trait", section=OTHERS, when="direct", of="direct"),
    "second_count": Shown("Count of a second list", section=OTHERS),
    "second_control_items": Shown("Control items in the second list", section=OTHERS, when="second_count"),
    "predictions": Shown("Save each person’s chance"),
}


@command(title="Analyse a list experiment", audiences=("surveys",), form=FORM)
def itemcount(
    data: Data,
    *,
    count: Column,
    treat: Column,
    control_items: Items,
    control_arm: Value = None,
    reverse: bool = False,
    covariates: Formula | None = None,
    control_covariates: Formula | None = None,
    alternative: Annotated[Sequence[str] | None, Ask("repeated")] = None,
    control: Annotated[Sequence[str] | None, Ask("choices", choices=CONTROLS)] = None,
    dependence: Annotated[Sequence[str] | None, Ask("choices", choices=DEPENDENCES)] = None,
    by: By = None,
    at: At = None,
    liars: Literal["ceiling", "floor", "both"] | None = None,
    liar_covariates: Formula | None = None,
    liar_prior: Literal["weak", "none"] = "weak",
    errors: Literal["topcode", "uniform"] | None = None,
    predicts: Column | None = None,
    event: Value = None,
    outcome_covariates: Formula | None = None,
    direct: Column | None = None,
    direct_yes: Value = None,
    second_count: Column | None = None,
    second_control_items: Items | None = None,
    id: Id = None,
    freq: Freq = None,
    weights: Weights = None,
    cluster: Cluster = None,
    strata: Strata = None,
    predictions: Output | None = None,
    overwrite: Overwrite = False,
    **reading: Unpack[Selecting],
) -> "ItemCount":
    """Estimate how common a sensitive trait is, and who has it, from a list experiment.

    People say how many items of a list apply to them, and a random part of them have the sensitive item in
    their list. The headline, which is the one to publish, assumes no model for the other items.
    Beside it stands each model that does, with tests of how well it fits.

    Args:
        count: The column with the number of items that each person chose.
        treat: The column that says which list each person got. With several sensitive items, it has a value
            for each and one for the control arm.
        control_items: How many items the list has without the sensitive one.
        control_arm: The value of the arm without the sensitive item. Not needed for 0/1, true/false,
            control/treatment or short/long.
        reverse: The sensitive answer is no, in the list and in any direct question.
        covariates: What may predict the trait, as a formula such as `age + morality*need`.
        control_covariates: What may predict the count of the other items, or `1` for nothing. By default,
            the same as for the trait.
        alternative: Another formula to show beside the first, such as `age + need`. Add `| age` for the
            other items' own formula, and `| shift` for its own dependence.
        control: The distributions to try for the count of the other items. By default, all.
        dependence: How that count may depend on the trait: not at all, by a shift, or fully. By default, all.
        by: A column of groups, to estimate and compare their prevalence. Several are crossed.
        liars: Let the models allow for people who deny the trait when all the other items apply (ceiling) or
            none does (floor).
        liar_covariates: What may predict such lying, or `1` for nothing. By default, the same as for the
            trait.
        liar_prior: Whether a weak prior keeps the liars' coefficients finite.
        errors: Let the models allow for careless people, who give the highest count (topcode) or any count
            at random (uniform).
        predicts: A yes/no or numeric column that the trait may predict.
        event: That column's value that is the event. Not needed for 0/1, yes/no or true/false.
        outcome_covariates: What else may predict that column, or `1` for nothing. By default, the same as
            for the trait.
        direct: The column with the answer to the sensitive question asked directly, of the same people or of
            others, who have no count.
        direct_yes: That column's value for admitting the trait. Not needed for 0/1, yes/no or true/false.
        second_count: For a double list, the column with the count for the other list, which holds the
            sensitive item for the first list's control arm.
        second_control_items: How many control items the other list has. By default, as many as the first.
        predictions: A file for each person's chance of the trait, which is as confidential as the data.
    """
    from crimetrics.data.sources.opening import path_of
    from crimetrics.data.writing import check_rows_target, write_rows
    from crimetrics.parallel.threads import one_blas_thread
    from crimetrics.surveys.itemcount.alternatives import read_alternatives
    from crimetrics.surveys.itemcount.analysis import Settings
    from crimetrics.surveys.itemcount.answers import read_answers
    from crimetrics.surveys.itemcount.direct.reading import read_direct
    from crimetrics.surveys.itemcount.model import Extensions
    from crimetrics.surveys.itemcount.outcome import read_outcome
    from crimetrics.surveys.itemcount.rows import prediction_rows
    from crimetrics.surveys.itemcount.study import study
    from crimetrics.surveys.loading import load_survey

    refuse_without("direct", direct, direct_yes=direct_yes)
    refuse_without("second_count", second_count, second_control_items=second_control_items)
    other_prior = None if liar_prior == "weak" else liar_prior
    refuse_without("liars", liars, liar_covariates=liar_covariates, liar_prior=other_prior)
    refuse_without("predicts", predicts, event=event, outcome_covariates=outcome_covariates)
    target: dict[str, Any] = {"overwrite": overwrite, "inputs": [path_of(data)], "option": "predictions"}
    if predictions is not None:
        check_rows_target(str(predictions), **target)

    formulas = {
        "covariates": covariates,
        "control_covariates": control_covariates,
        "liar_covariates": liar_covariates,
        "outcome_covariates": outcome_covariates,
    }
    own = {"sensitive": "covariates", "control": "control_covariates"}
    own |= {"liars": "liar_covariates"} if liars else {}
    own |= {"outcome": "outcome_covariates"} if predicts else {}
    options = {name: "covariates" if formulas[option] is None else option for name, option in own.items()}
    alternatives = read_alternatives(alternative)
    for each in alternatives:
        formulas |= each.formulas
    # A row counts in the headline whether or not it has these.
    extra = {"by": by, "direct": direct, "second_count": second_count, "predicts": predicts}
    with _alternatives_as_one_option(), one_blas_thread():
        dataset, sampling = load_survey(
            data,
            {"count": count, "treat": treat, **extra},
            may_be_empty=["count", "treat", *extra, *formulas],
            id=id,
            freq=freq,
            weights=weights,
            cluster=cluster,
            strata=strata,
            formulas=formulas,
            **reading,
        )
        answers = read_answers(dataset, sampling, control_items, control_arm, options)
        outcome, predicted = (
            read_outcome(answers.dataset.one("predicts"), event) if predicts else (None, None)
        )
        answers = replace(answers, reverse=reverse, outcome=outcome)
        settings = Settings(
            controls=tuple(name for name in CONTROLS if name in (control or CONTROLS)),
            dependences=tuple(name for name in DEPENDENCES if name in (dependence or DEPENDENCES)),
            extensions=Extensions(
                tuple(kind for kind in ("ceiling", "floor") if liars in (kind, "both")),
                liar_prior == "weak",
                errors,
            ),
            at=at,
            alternatives=alternatives,
            predicted=predicted,
            second_items=second_control_items,
            direct_yes_given=direct_yes is not None,
        )
        asked = read_direct(dataset, sampling, answers, direct_yes) if direct else None
        result, fits = study(answers, settings, asked)
    if predictions is not None:
        written = write_rows(prediction_rows(answers.dataset, fits), str(predictions), **target)
        result = replace(result, notes=(*result.notes, *written))
    return result


@contextmanager
def _alternatives_as_one_option() -> Iterator[None]:
    """Each alternative's formula is loaded under its own name, which a form does not know."""
    try:
        yield
    except InputError as error:
        if error.option and error.option.startswith("alternative"):
            error.option = "alternative"
        raise
