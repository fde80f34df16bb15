"""A scale's reliability in words, tables and charts."""

from collections.abc import Iterator

from crimetrics.psychometrics.findings import Consistency, Findings
from crimetrics.psychometrics.scales import TOTAL
from crimetrics.report.chart import Axis, Chart, Dots
from crimetrics.report.document import Document
from crimetrics.report.table import Cell, Field, Table
from crimetrics.report.wording import counted, in_words, listed, number
from crimetrics.stats.estimate import Estimate


def scale_document(result: Findings) -> Document:
    basis = cases(result) + "."
    if result.reversed:
        basis += f" Reversed: {listed(result.reversed)}."
    tables = [_scales_table(result), *(_items_table(result, at) for at in range(len(result.scales)))]
    first = result.scales[0]
    correlations = {"": [Estimate(item.item_rest_r) for item in first.items]}
    dots = Dots(
        Axis("Correlation with the other items' sum"), [item.name for item in first.items], correlations, 0
    )
    chart = Chart("items", f"{first.name}: each item against the rest", [dots])
    return Document("Reliability of a scale", list(_answer(result)), basis, [chart], tables, _methods(result))


def cases(result: Findings) -> str:
    who = counted(result.people, "person", "people")
    return who if result.n == result.people else f"{counted(result.n, 'assessment')} of {who}"


def counting_methods(result: Findings) -> str:
    """Sentences on reversed items and on repeated people, each after a space."""
    turned = f" These items were reversed: {listed(result.reversed, most=200)}." if result.reversed else ""
    repeated = " Some people were assessed more than once, so the intervals count people, not assessments."
    return turned + (repeated if result.people < result.n else "")


def allowance(result: Findings) -> str:
    if result.max_omitted is None:
        return "a fifth of a scale's items"
    return counted(result.max_omitted, "item")


def _answer(result: Findings) -> Iterator[str]:
    first, *others = result.scales
    omega = "" if first.omega.estimate is None else f", and omega {in_words(first.omega, digits=2)}"
    whose = f" of {first.name}" if others and first.name != TOTAL else ""
    items = counted(len(first.items), "item")
    yield f"For the {items}{whose}, alpha is {in_words(first.alpha, digits=2)}{omega}."
    if others:
        alphas = listed(f"{number(each.alpha.estimate, digits=2)} for {each.name}" for each in others)
        yield f"Alpha is {alphas}."
    named: set[str] = set()
    for scale in result.scales:
        if set(scale.against) - named:
            named |= set(scale.against)
            one = len(scale.against) == 1
            them = "it" if one else "them"
            undo = set(scale.against) <= set(result.reversed)
            yield (
                f"{listed(scale.against)} {'runs' if one else 'run'} against the other items"
                f"{f' of {scale.name}' if others else ''}. Scored the other way, alpha would be "
                f"{number(scale.alpha_if_turned, digits=2)}: if that is how the manual has it, "
                f"{'take' if undo else 'name'} {them} {'out of' if undo else 'in'} --reverse."
            )
    if constant := dict.fromkeys(name for scale in result.scales for name in scale.constant):
        yield f"Everyone has the same rating on {listed(constant)}, which is left out of alpha and omega."


def scale_notes(result: Findings) -> Iterator[str]:
    for scale in result.scales:
        if scale.alpha.estimate is None:
            yield f"{scale.name} has no alpha, as its items' sum is the same for everyone."
        elif scale.alpha.ci is None:
            yield f"The items of {scale.name} repeat one another, so alpha has no interval."
        if scale.omega_problem:
            yield f"{scale.name} has no omega: {scale.omega_problem}."
        weak = [item.name for item in scale.items if (item.item_rest_r or 0) < 0]
        if weak and not scale.against:
            yield f"In {scale.name}, {listed(weak)} went slightly against the other items, perhaps by chance."
    if gaps := max(scale.gaps for scale in result.scales):
        yield (
            f"There are omitted items in {counted(gaps, 'row')}, whose other ratings count. For complete "
            "rows only, as in SPSS, add --max-omitted 0."
        )


def _scales_table(result: Findings) -> Table:
    fields = [
        Field("scale", "Scale"),
        Field("items", "Items", "count"),
        Field("n", "n", "count"),
        Field("mean", "Mean", "decimal", 1),
        Field("sd", "SD", "decimal", 1),
        Field("alpha", "Alpha (95% interval)", "decimal", 2),
        Field("omega", "Omega (95% interval)", "decimal", 2),
        Field("mean_r", "Mean r", "decimal", 2),
        Field("sem", "SEM", "decimal", 2),
    ]
    rows: list[list[Cell]] = [
        [
            each.name,
            len(each.items),
            each.n,
            each.mean,
            each.sd,
            each.alpha,
            each.omega,
            each.mean_r,
            each.sem,
        ]
        for each in result.scales
    ]
    note = "Mean r is between items. SEM is the total's standard error of measurement, from alpha."
    return Table("scales", "Internal consistency", fields, rows, note, headline=len(rows) > 1)


def _items_table(result: Findings, at: int) -> Table:
    scale: Consistency = result.scales[at]
    fields = [
        Field("item", "Item"),
        Field("n", "n", "count"),
        Field("mean", "Mean", "decimal", 2),
        Field("sd", "SD", "decimal", 2),
        Field("item_rest_r", "r with the rest", "decimal", 2),
        Field("alpha_if_dropped", "Alpha without it", "decimal"),
        Field("loading", "Loading", "decimal", 2),
    ]
    rows: list[list[Cell]] = [
        [item.title, item.n, item.mean, item.sd, item.item_rest_r, item.alpha_if_dropped, item.loading]
        for item in scale.items
    ]
    name, alone = f"items_{at + 1}" if at else "items", len(result.scales) == 1
    return Table(name, "Items" if alone else f"Items of {scale.name}", fields, rows, headline=alone)


def _methods(result: Findings) -> list[str]:
    return [
        "Internal consistency was measured by Cronbach's alpha with Feldt's 95% interval (widened where "
        "skewed items make alpha vary more than it assumes), and by McDonald's "
        "omega from one factor fitted to the raw items by maximum likelihood, with a sandwich interval. Each "
        f"item was correlated with the sum of the others. People who omitted more than {allowance(result)} "
        "were left out of that scale; each covariance came from the people rated on both items, and totals "
        f"were prorated.{counting_methods(result)}"
    ]
