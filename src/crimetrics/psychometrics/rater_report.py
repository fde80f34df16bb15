"""Raters' agreement in words, tables and charts."""

import math
from collections.abc import Iterator, Sequence

from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.psychometrics.findings import UNKNOWN, Agreement, Findings
from crimetrics.psychometrics.forms import ICCS
from crimetrics.psychometrics.scale_report import allowance, cases, counting_methods
from crimetrics.report.chart import Axis, Chart, Dots
from crimetrics.report.document import Document
from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted, in_words, listed, number
from crimetrics.stats.estimate import Z95

_SCORE = Field("score", "Score")
CLEARLY_WIDER = 0.05


def rater_document(result: Findings) -> Document:
    first = result.scores[0]
    basis = f"{cases(result)}, with {counted(first.ratings, 'rating')} by {counted(first.raters, 'rater')}."
    if first.rated_again < first.n:
        basis += f" {first.rated_again:,} were rated more than once; the others count in the ICC only."
    tables = [_scores_table(result), _kappa_table(result)]
    if first.intraclass.icc:
        tables.insert(1, _forms_table(result))
    if first.levels:
        tables.append(_raters_table(first))
    label, icc = ICCS[result.fitting_icc].label, result.fitting_icc
    series = {"Kappa": [each.kappas.plain for each in result.scores]}
    if first.intraclass.icc:
        series = {label: [each.intraclass.icc.get(icc, UNKNOWN) for each in result.scores]} | series
    dots = Dots(Axis("Agreement, with 95% interval"), [each.name for each in result.scores], series)
    chart = Chart("agreement", "Agreement between raters", [dots])
    return Document(
        "Agreement between raters", list(_answer(result)), basis, [chart], tables, _methods(result)
    )


def _answer(result: Findings) -> Iterator[str]:
    first, name = result.scores[0], result.fitting_icc
    form, kappas = ICCS[name], first.kappas
    subject = f"On {first.name}, the" if len(result.scores) > 1 or not result.is_wide else "The"
    if first.intraclass.icc:
        icc, sem = first.intraclass.icc[name], first.intraclass.sem[name]
        yield f"{subject} raters' agreement is {form.label} = {in_words(icc, digits=2)}."
        wider = first.intraclass.for_any_raters.get(name, UNKNOWN).ci
        if wider and icc.ci and wider[0] < icc.ci[0] - CLEARLY_WIDER:
            low, high = (number(each, digits=2) for each in wider)
            yield (
                f"That interval is the usual one, but {counted(first.raters, 'rater')} say little about how "
                f"strict others would be: for raters in general, it runs from {low} to {high}."
            )
        of_mean = f", for a mean of {first.intraclass.k:.3g} ratings" if name.endswith("k") else ""
        yield f"The form is “{form.model}, {form.unit}”{of_mean}. {_why(result)}"
        yield (
            f"The standard error of measurement is {sem:.3g}, so two scores of one person need to differ by "
            f"{Z95 * math.sqrt(2) * sem:.3g} to be clearly apart."
        )
    else:
        kind = "Cohen's" if kappas.is_cohens else "Fleiss'"
        yield (
            f"{subject} raters agree in {number(kappas.exact, 'percent')} of pairs of ratings; {kind} "
            f"kappa is {in_words(kappas.plain, digits=2)}."
        )
    others = {each.name: each.intraclass.icc.get(name, UNKNOWN).estimate for each in result.scores[1:]}
    known = {score: value for score, value in others.items() if value is not None}
    if len(known) > 1:
        worst = min(known, key=known.__getitem__)
        yield (
            f"On the other scores it runs from {number(known[worst], digits=2)} ({worst}) to "
            f"{number(max(known.values()), digits=2)}."
        )


def _why(result: Findings) -> str:
    if result.asked_icc:
        return "It was chosen with --icc."
    if result.fitting_icc == "icc1":
        return "It fits because each person had other raters, whose strictness cannot be told from error."
    return (
        "It fits because the same raters saw several people, they stand for raters in general, and in "
        "practice one rater's score is used as it is, so a rater's strictness counts as disagreement."
    )


def _problem(score: Agreement, fitting: str) -> str:
    icc = score.intraclass.icc
    if icc and fitting not in icc:
        return "its raters share too few people for a two-way ICC"
    if score.problem:
        return score.problem
    if score.kappas.exact == 1:
        return "the raters never disagree, which leaves nothing to base an interval on"
    if any(each.ci is None for each in icc.values()):
        return "an ICC of 1, or one of a mean whose single ICC may be far below 0, has no interval"
    return ""


def rater_notes(result: Findings, against: Sequence[str]) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    for score in result.scores:
        if problem := _problem(score, result.fitting_icc):
            problems.setdefault(problem, []).append(score.name)
    for problem, names in problems.items():
        yield f"{listed(names)}: {problem}."
    first = result.scores[0]
    if first.intraclass.icc and not first.intraclass.is_crossed:
        yield "The raters share too few people for the two-way forms of the ICC."
    if result.is_wide and result.fitting_icc == "icc2" and not result.asked_icc:
        yield "Each column is taken as one rater. If the raters change from row to row, add --icc icc1."
    if flat := [level.name for level in first.levels if level.sd == 0]:
        yield f"{listed(flat)} gave everyone the same rating."
    if against:
        yield f"These run against the other items of a total: {listed(against)}. Check --reverse."


def _scores_table(result: Findings) -> Table:
    icc = result.fitting_icc
    fields = [
        _SCORE,
        Field("n", "n", "count"),
        Field("icc", ICCS[icc].label, "decimal", 2),
        Field("sem", "SEM", "decimal", 2),
        Field("kappa", "Kappa", "decimal", 2),
        Field("weighted_kappa", "Weighted kappa", "decimal", 2),
    ]
    rows: list[list[Cell]] = [
        [
            each.name,
            each.n,
            each.intraclass.icc.get(icc, UNKNOWN),
            each.intraclass.sem.get(icc),
            each.kappas.plain,
            each.kappas.quadratic,
        ]
        for each in result.scores
    ]
    note = (
        "With 95% intervals. Kappa is Cohen's for two raters and Fleiss' for more; the weights are quadratic."
    )
    return Table("agreement", "Agreement", fields, rows, note, headline=True)


def _forms_table(result: Findings) -> Table:
    fields = [_SCORE, *(Field(name, form.label, "decimal", 2) for name, form in ICCS.items())]
    rows: list[list[Cell]] = [
        [each.name, *(each.intraclass.icc.get(name, UNKNOWN) for name in ICCS)] for each in result.scores
    ]
    models = "; ".join(f"{name[3]}, {form.model}" for name, form in ICCS.items() if not name.endswith("k"))
    note = (
        f"Models: {models}. The forms with k are for the mean of {result.scores[0].intraclass.k:.3g} ratings."
    )
    if any(each.intraclass.for_any_raters for each in result.scores):
        name = "icc2k" if result.fitting_icc == "icc2k" else "icc2"
        fields.append(Field("for_any_raters", f"{ICCS[name].label} for raters in general", "decimal", 2))
        for row, each in zip(rows, result.scores, strict=True):
            row.append(each.intraclass.for_any_raters.get(name, UNKNOWN))
        note += " The last column's interval also holds with few raters, where the usual one is too narrow."
    return Table("icc", "The six intraclass correlations", fields, rows, note)


def _kappa_table(result: Findings) -> Table:
    kinds = {
        "plain": "Kappa",
        "linear": "Linear weights",
        "quadratic": "Quadratic weights",
        "fleiss": "Fleiss'",
    }
    fields = [_SCORE, Field("n", "Rated twice or more", "count"), Field("exact", "Same rating", "percent")]
    fields += [Field(kind, heading, "decimal", 2) for kind, heading in kinds.items()]
    rows: list[list[Cell]] = [
        [each.name, each.rated_again, each.kappas.exact, *(getattr(each.kappas, kind) for kind in kinds)]
        for each in result.scores
    ]
    return Table(
        "kappa", "Kappas", fields, rows, "Where one rating is rare, kappa is low even if most agree."
    )


def _raters_table(score: Agreement) -> Table:
    fields = [
        Field("rater", "Rater"),
        Field("n", "n", "count"),
        Field("mean", "Mean", "decimal", 2),
        Field("sd", "SD", "decimal", 2),
        Field("above_others", "Above the others who saw the same people", "signed", 2),
    ]
    rows: list[list[Cell]] = [list(vars(level).values()) for level in score.levels]
    note = f"Raters who saw fewer than {SMALLEST_GROUP} people are not shown."
    return Table("raters", f"{score.name} by rater", fields, rows, note)


def _methods(result: Findings) -> list[str]:
    form, parts = ICCS[result.fitting_icc], []
    if any(each.intraclass.icc for each in result.scores):
        parts.append(
            f"Agreement was measured by {form.label} of Shrout and Fleiss (1979): {form.model}, {form.unit}, "
            "with a 95% interval from the F distribution. The standard error of measurement is the root of "
            "the variance that this form counts as error."
        )
    if any(result.fitting_icc in each.intraclass.for_any_raters for each in result.scores):
        parts.append(
            "The interval for raters in general is the modified large-sample one (Cappelleri and Ting, 2003)."
        )
    if any(each.intraclass.is_reml for each in result.scores):
        parts.append(
            "Where not every rater had rated every person, the variances were estimated from all ratings by "
            "restricted maximum likelihood, and the intervals use the design's own degrees of freedom."
        )
    parts.append(
        "Kappa is Cohen's for two raters and Fleiss' for more, on the people rated at least twice; weighted "
        "kappa has quadratic weights. Their intervals are from the delta method."
    )
    if result.totals:
        parts.append(f"Totals were prorated for omitted items, up to {allowance(result)}.")
    return [" ".join(parts) + counting_methods(result)]
