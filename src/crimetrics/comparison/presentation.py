"""A comparison in words."""

from crimetrics.comparison.card_presentation import card_methods, on_cost
from crimetrics.comparison.charts import charts
from crimetrics.comparison.findings import Findings
from crimetrics.comparison.methods import methods
from crimetrics.comparison.selection import NEARLY_EQUAL
from crimetrics.comparison.tables import MODEL, tables
from crimetrics.comparison.verdict import answer, deciding_rows
from crimetrics.evaluation.presentation.methods import paragraphs, tripod
from crimetrics.evaluation.presentation.sentences import basis, brier_name
from crimetrics.evaluation.presentation.view import View
from crimetrics.learners.catalog import CARD
from crimetrics.report.document import Document
from crimetrics.report.file_names import MODEL_FILE
from crimetrics.report.wording import listed


def describe(result: Findings) -> Document:
    view = View(
        [result.models[name].evaluation for name in result.shown], result.tested, MODEL, " on the test rows"
    )
    context = [_design(result), _close_second(result), _spread(result), _nonlinearity(result), _saved(result)]
    return Document(
        "Which model predicts best?",
        [*answer(result), *on_cost(result)],
        " ".join(filter(None, [basis(result.cohort), *context])),
        charts(result, view),
        tables(result, view),
        [*methods(result), *card_methods(result), *paragraphs(view)],
        tripod(view)
        | {"9": "In part: the table of predictors. Say how they were chosen and measured."}
        | ({"22": f"The file {MODEL_FILE}"} if result.kept else {}),
    )


def _design(result: Findings) -> str:
    if site := result.cohort.names.site:
        return f"Each {site} in turn was tested on models fitted to the others."
    if result.procedure.by_condition:
        tested = f"the {result.tested.n:,} with {result.procedure.split}"
        return f"{result.n_train:,} rows trained the models, and {tested} tested them."
    if (splits := result.procedure.splits) > 1:
        return f"Each row was tested on models fitted to others, in {splits} splits."
    return f"{result.n_train:,} rows trained the models and {result.tested.n:,} tested them."


def _close_second(result: Findings) -> str:
    """With many rows, a gain can be reliable and still too small to be worth an opaque model."""
    reference = result.lineup.reference
    close = result.spread and reference in result.spread.models
    if not close or result.recommended == CARD or reference in (result.recommended, result.kept):
        return ""
    return (
        f"The {brier_name(result.cohort)} of {result.named(reference)} was reliably higher "
        f"{deciding_rows(result)}, but within {NEARLY_EQUAL:.0%} of the best's. If being able to explain a "
        f"risk matters more, save it with --keep {reference}."
    )


def _spread(result: Findings) -> str:
    if not (spread := result.spread):
        return ""
    return (
        f"Across {len(spread.models)} models that predict about equally well, one person's risk typically "
        f"varies by {100 * spread.median:.1f} percentage points, and for one in ten by "
        f"{100 * spread.ninetieth_percentile:.1f} or more."
    )


def _nonlinearity(result: Findings) -> str:
    terms = [shape.transform for shape in sorted(result.shapes, key=lambda shape: shape.p) if shape.transform]
    advice = f"Some effects are not straight lines: try adding {listed(terms, most=5)} to --predictors."
    return advice if terms else ""


def _saved(result: Findings) -> str:
    return f"The model file holds {result.named(result.kept)}, refitted on all rows." if result.kept else ""
