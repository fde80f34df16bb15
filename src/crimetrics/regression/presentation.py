"""A regression in words."""

from collections.abc import Iterator

from crimetrics.evaluation.coefficients import INTERCEPT
from crimetrics.evaluation.presentation.coefficients import coefficient_charts, coefficient_table, ratio_name
from crimetrics.evaluation.presentation.sentences import basis
from crimetrics.regression.findings import BlockFigures, Findings
from crimetrics.regression.methods import methods
from crimetrics.report.document import Document
from crimetrics.report.table import Field, Table
from crimetrics.report.wording import in_words, listed, number, p_in_words

LEVEL = 0.05


def describe(result: Findings) -> Document:
    return Document(
        f"{'Cox' if result.timed else 'Logistic'} regression{' in blocks' if len(result.blocks) > 1 else ''}",
        list(_answer(result)),
        basis(result.cohort),
        coefficient_charts(result.blocks[-1].coefficients, timed=result.timed),
        [_blocks(result), *_coefficients(result), *_proportionality(result)],
        methods(result),
    )


def _measure(result: Findings) -> str:
    return "Harrell's C" if result.timed else "AUC"


def _answer(result: Findings) -> Iterator[str]:
    assert result.sample is not None
    first, *later = result.blocks
    outcome = result.sample.title(result.cohort.names.outcome)
    verb = "predicts" if first.test.p < LEVEL else "does not clearly predict"
    yield f"{_named(first, 1) if later else _alone(first)} {verb} {outcome} ({_test(first)})."
    for at, block in enumerate(later, 2):
        verb = "adds to" if block.test.p < LEVEL else "does not clearly add to"
        before = "it" if at == 2 else "the blocks before it"
        change = f"{_measure(result)} {number(block.auc_change, 'signed')}"
        yield f"{_named(block, at)} {verb} {before} ({_test(block)}; {change})."
    last = result.blocks[-1]
    yield (
        f"{'Together they have' if later else 'It has'} a Nagelkerke R² of {number(last.r2)}, and in these "
        f"same rows {'a' if result.timed else 'an'} {_measure(result)} of {in_words(last.auc, digits=2)}."
    )


def _named(block: BlockFigures, place: int) -> str:
    return f"Block {place} ({listed(block.terms, most=4)})"


def _alone(block: BlockFigures) -> str:
    return f"The model with {listed(block.terms, most=4)}"


def _test(block: BlockFigures) -> str:
    return f"χ²({block.test.df}) = {block.test.chi2:,.1f}, {p_in_words(block.test.p)}"


def _blocks(result: Findings) -> Table:
    measure = "C" if result.timed else "AUC"
    fields = [
        Field("block", "Block"),
        Field("chi2", "χ²", "decimal", 2),
        Field("df", "df", "count"),
        Field("p", "p", "p"),
        Field("r2", "R²", "decimal"),
        Field("r2_change", "ΔR²", "signed"),
        Field("auc", measure, "decimal"),
        Field("auc_change", f"Δ{measure}", "signed"),
    ]
    rows = [
        [
            f"{at}. {listed(block.terms, most=4)}",
            *(block.test.chi2, block.test.df, block.test.p),
            *(block.r2, block.r2_change if at > 1 else ""),
            *(block.auc, block.auc_change if at > 1 else ""),
        ]
        for at, block in enumerate(result.blocks, 1)
    ]
    tests = listed(dict.fromkeys(block.test_name for block in result.blocks))
    note = (
        f"χ² tests a block against those before it ({tests}). R² is Nagelkerke's. R² and {_measure(result)} "
        "are for the rows that the model was fitted to, so even a useless block tends to raise them."
    )
    return Table("blocks", "What each block adds", fields, rows, note, headline=True)


def _coefficients(result: Findings) -> Iterator[Table]:
    """The last model comes first."""
    count, ratios = len(result.blocks), f"{ratio_name(result.timed)}s"
    for at, block in [(count, result.blocks[-1]), *enumerate(result.blocks[:-1], 1)]:
        terms = [each.wording for each in block.coefficients if each.term != INTERCEPT]
        notes = [
            f"Steps of {name}: {levels}."
            for name, levels in result.steps.items()
            if any(each.startswith(name) for each in terms)
        ]
        notes += ["Standard errors are robust."] if result.robust else []
        notes += ["The estimates are Firth's."] if block.firth else []
        when = "with all blocks" if at == count else f"after block {at}"
        yield coefficient_table(
            "coefficients" if at == count else f"coefficients_{at}",
            ratios if count == 1 else f"{ratios} {when}",
            block.coefficients,
            timed=result.timed,
            note=" ".join(notes),
            headline=at == count,
        )


def _proportionality(result: Findings) -> Iterator[Table]:
    if (found := result.proportionality) is not None:
        yield Table(
            "proportional_hazards",
            "Do the hazard ratios change over time?",
            [Field("term", "Term"), Field("p", "p", "p")],
            [*found.by_term.items(), ("All terms", found.overall)],
            "A small p says that the ratio is not the same early and late in the follow-up.",
        )
