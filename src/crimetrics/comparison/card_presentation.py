"""The whole-number card in words and tables."""

from crimetrics.comparison.findings import Findings
from crimetrics.comparison.verdict import at_last
from crimetrics.evaluation.presentation.sentences import brier_name
from crimetrics.learners.catalog import CARD
from crimetrics.report.questions import worded
from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted, in_words, number


def on_cost(result: Findings) -> list[str]:
    if not (card := result.card):
        return []
    size = f"The card asks {counted(len(card.questions), 'question')}."
    if result.kept != CARD:
        size += f" To save it with its score sheet, use --keep {CARD}."
    if not (card.rival and (gap := card.vs_rival) and gap.brier and gap.auc.difference is not None):
        return [size]
    brier = gap.brier
    verdict = "has no reliable cost"
    if brier.ci and brier.ci[0] > 0:
        verdict = "costs some accuracy"
    elif gap.auc.ci and gap.auc.ci[1] < 0:
        verdict = "costs some accuracy in ranking people"
    best = "the best other model, " if len(result.models) > 2 else ""
    area = number(result.models[CARD].final.auc.estimate)
    return [
        f"{size} Its simplicity {verdict}: against {best}{result.named(card.rival)}, its test AUC"
        f"{at_last(result)} of {area} differs by {in_words(gap.auc.as_estimate(), 'signed')}, and its "
        f"{brier_name(result.cohort)}, where lower is better, by {in_words(brier, 'signed', 4)}."
    ]


def card_tables(result: Findings) -> list[Table]:
    if not (card := result.card):
        return []
    answers: list[list[Cell]] = [
        [worded(each), answer.answer, answer.points] for each, own in card.questions for answer in own
    ]
    risks = [
        Field(f"risk_{horizon:g}", f"Risk by {result.cohort.names.duration(horizon)}", "percent")
        for horizon in card.horizons
    ]
    return [
        Table(
            "card",
            "The whole-number card",
            [Field("predictor", "Question"), Field("answer", "Answer"), Field("points", "Points", "count")],
            answers,
            "It is refitted on all rows. The cards that were tested were built in the same way, without the "
            "test rows, and may differ from it. Points predict; they are not causes.",
            headline=True,
        ),
        Table(
            "card_risks",
            "From the card's total to a risk",
            [Field("total", "Total", "count"), *(risks or [Field("risk", "Risk", "percent")])],
            [[total, *line] for total, line in enumerate(card.risks.T.tolist())],
        ),
    ]


def card_methods(result: Findings) -> list[str]:
    if CARD not in result.models:
        return []
    setting = result.models[CARD].params
    sentences = [
        f"The whole-number card took up to {counted(setting['questions'], 'predictor')} as they were "
        "recorded, without interactions or transformations, by forward selection on the marginal likelihood "
        "of a penalised additive logistic model. That model's effects were approximated by up to "
        f"{setting['bands']} bands for each predictor, cut at round values and worth 0 to "
        f"{setting['most_points']} points that never turned back along an ordered predictor.",
        "A missing answer had points of its own, or the average if such gaps were few or marked a group."
        if any(each.missing for each in result.predictors)
        else "",
        "Its outcome was that at the last horizon, weighted for censoring, and a Cox regression on the total "
        "gave each horizon's risk."
        if result.lineup.timed
        else "",
        "All these steps were repeated in every fold. The card was no member of any stack.",
    ]
    return [" ".join(filter(None, sentences))]
