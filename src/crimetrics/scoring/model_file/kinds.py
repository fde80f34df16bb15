"""The kinds of record that a model file may name, and what makes each sound.

The names are part of the format and never change. A new rule is one check and one line in `KINDS`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from crimetrics.data.encoding import Encoder, Input, Part
from crimetrics.data.expressions import columns_in
from crimetrics.data.text import quoted
from crimetrics.scoring.calibrated import Calibrated
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.hazards import LifeTables, Periods, Rescaled, SingleIndex, SplitPopulation
from crimetrics.scoring.hinges import Hinges
from crimetrics.scoring.kernel import Kernel
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.neighbours import Neighbours
from crimetrics.scoring.network import Network
from crimetrics.scoring.normed import Normed
from crimetrics.scoring.over_time import OverTime
from crimetrics.scoring.points import LevelPoints
from crimetrics.scoring.points_card import MOST_POINTS, UNKNOWN, PointsCard
from crimetrics.scoring.revised import Revised, RevisedCurves
from crimetrics.scoring.risk_curves import CurveStack, Incidence, Recalibrated
from crimetrics.scoring.stack import LogitOfRisk, Stack
from crimetrics.scoring.trees import DEEPEST_TREE, Trees

MOST_COLUMNS = 5_000
MOST_LEVELS = 1_000
MOST_PIECES = 20_000
"""Trees, hinges, hidden units or centres in one rule."""
MOST_MEMBERS = 50
MOST_STEPS = 200
"""Of time, in one model."""


class Unsound(ValueError):
    """What is wrong with a record, as a clause."""


def require(holds: Any, problem: str) -> None:
    if not holds:
        raise Unsound(problem)


def check_record(record: Any, width: int) -> None:
    name = NAMES[type(record)]
    require(
        KINDS[name].is_sound(record, width), f"the parts of its {quoted(name)} record do not fit together"
    )


def rising(numbers: Any) -> bool:
    return all(low < high for low, high in pairwise(numbers))


def within(numbers: Any, size: Any) -> bool:
    return bool(np.all((np.asarray(numbers) >= 0) & (np.asarray(numbers) < size)))


def _checklist(form: Checklist, width: int) -> bool:
    in_order = all(item.levels and list(item.levels) == sorted(item.levels) for item in form.items)
    return in_order and 0 <= form.max_omitted < len(form.items)


def _encoder(form: Encoder, width: int) -> bool:
    columns = sum(math.prod(len(part.names) for part in term) for term in form.terms)
    return (
        len(form.terms) <= MOST_COLUMNS
        and all(0 < len(term) <= MOST_MEMBERS for term in form.terms)
        and all(_part(part, form.inputs) for term in form.terms for part in term)
        and form.kept.shape == (columns,)
        and columns <= MOST_COLUMNS
        and form.centre.shape == form.scale.shape == (form.kept.sum(),)
        and bool((form.scale > 0).all())
    )


def _part(part: Part, inputs: tuple[Input, ...]) -> bool:
    if not (part.inputs and within(part.inputs, len(inputs))):
        return False
    own = [inputs[at] for at in part.inputs]
    if part.table is not None:
        shape = len(part.names), len(own[0].levels) + 1
        return part.kind == "levels" and own[0].kind == "category" and part.table.shape == shape
    used = set(columns_in(part.expression)) if part.expression else {own[0].name}
    return part.kind != "levels" and len(part.names) == 1 and used == {each.name for each in own}


def _wrapper(record: Calibrated | LogitOfRisk | Normed | SingleIndex, width: int) -> bool:
    check_record(record.rule, width)
    return True


def _normed(table: Normed, width: int) -> bool:
    rows = len(table.starts)
    complete = rows > 0 and {len(table.risks), len(table.bands)} <= {0, rows}
    return (
        _wrapper(table, width) and complete and rising(table.starts) and all(0 <= r <= 1 for r in table.risks)
    )


def _stack(rule: Stack | CurveStack, width: int) -> bool:
    for member in rule.members:
        check_record(member, width)
    fits = rule.weights.shape == (len(rule.members),) and len(rule.members) <= MOST_MEMBERS
    return fits and bool((rule.weights >= 0).all()) and math.isclose(rule.weights.sum(), 1, abs_tol=1e-6)


def _linear(rule: Linear, width: int) -> bool:
    return rule.coefficients.shape == (width,)


def _revised(rule: Revised | RevisedCurves, width: int) -> bool:
    check_record(rule.rule if isinstance(rule, Revised) else rule.curves, width)
    return rule.coefficients.shape == (width,)


def _points(rule: LevelPoints, width: int) -> bool:
    return len(rule.levels) == len(rule.points) == width and all(
        levels.shape == points.shape == (len(levels),) and 0 < len(levels) <= MOST_LEVELS and rising(levels)
        for levels, points in zip(rule.levels, rule.points, strict=True)
    )


def _points_card(rule: PointsCard, width: int) -> bool:
    return rule.whole.shape == (width,) == (len(rule.cuts),) == (len(rule.points),) and all(
        cuts.ndim == 1
        and points.shape == (len(cuts) + 2,)
        and len(cuts) < MOST_LEVELS
        and rising([*cuts, UNKNOWN])
        and within(points, MOST_POINTS + 1)
        for cuts, points in zip(rule.cuts, rule.points, strict=True)
    )


def _network(rule: Network, width: int) -> bool:
    units = len(rule.hidden_biases)
    fits = rule.hidden_biases.shape == rule.output_weights.shape == (units,)
    scaled = rule.scales is None or _points(rule.scales, width)
    return fits and scaled and rule.hidden_weights.shape == (width, units) and units <= MOST_PIECES


def _hinges(rule: Hinges, width: int) -> bool:
    return (
        rule.sign.ndim == 2
        and rule.sign.size <= MOST_PIECES
        and rule.column.shape == rule.knot.shape == rule.sign.shape
        and rule.coefficients.shape == (len(rule.sign),)
        and np.count_nonzero(rule.sign[:, :1]) == len(rule.sign)
        and within(rule.sign + 1, 3)
        and within(rule.column[rule.sign != 0], width)
    )


def _kernel(rule: Kernel, width: int) -> bool:
    count = len(rule.centres)
    fits = rule.centres.shape == (count, width) and rule.coefficients.shape == (count,)
    return fits and 0 < count <= MOST_PIECES and rule.gamma > 0


def _neighbours(rule: Neighbours, width: int) -> bool:
    count, cells = len(rule.rows), len(rule.centres)
    return (
        rule.rows.shape == (count, width)
        and rule.people.shape == rule.events.shape == (count,)
        and 0 < rule.k <= MOST_PIECES
        and bool(((rule.people >= 1) & (rule.events >= 0) & (rule.events <= rule.people)).all())
        and 0 < rule.events.sum() < rule.people.sum()
        and (
            not cells
            or (rule.centres.shape[1:] == (width,) and cells <= MOST_PIECES and 0 < rule.pool < count)
        )
    )


def _trees(rule: Trees, width: int) -> bool:
    nodes = len(rule.value)
    if not (
        rule.column.shape == rule.threshold.shape == rule.value.shape == (nodes,)
        and rule.children.shape == (nodes, 2)
        and rule.starts.ndim == 1
        and 1 < len(rule.starts) <= MOST_PIECES + 1
        and (rule.starts[0], rule.starts[-1]) == (0, nodes)
        and rising(rule.starts)
        and within(rule.column, max(width, 1))
    ):
        return False
    sizes = np.diff(rule.starts)
    if not within(rule.children, np.repeat(sizes, sizes)[:, None]):
        return False
    children, own = rule.links, np.arange(nodes)[:, None]
    splits = (children != own).any(axis=1)
    # Children that come later, and have one parent each, rule out loops and unreachable nodes.
    parents = np.bincount(np.append(children[splits], rule.roots), minlength=nodes)
    in_order = (np.diff(np.hstack([own, children])[splits]) > 0).all()
    if not (in_order and (parents == 1).all()):
        return False
    level = rule.roots
    for _ in range(DEEPEST_TREE):
        level = children[level[splits[level]]].ravel()
    return not splits[level].any()


def _over_time(model: OverTime, width: int) -> bool:
    if model.total:
        check_record(model.total, width)
    check_record(model.curves, 1 if model.total else width)
    return len(model.horizons) == model.curves.horizon_count and rising(model.horizons)


def _incidence(rule: Incidence, width: int) -> bool:
    causes = [rule.event, *([rule.competing] if rule.competing else [])]
    for cause in causes:
        check_record(cause, width)
    return (
        all(0 < cause.steps == rule.event.steps <= MOST_STEPS for cause in causes)
        and rule.ends.ndim == 1
        and 0 < len(rule.ends) <= MOST_STEPS
        and within(rule.ends, rule.event.steps)
    )


def _recalibrated(rule: Recalibrated, width: int) -> bool:
    check_record(rule.curves, width)
    return rule.intercepts.shape == rule.slopes.shape == (rule.curves.horizon_count,)


def _curve_stack(rule: CurveStack, width: int) -> bool:
    return _stack(rule, width) and len({member.horizon_count for member in rule.members}) == 1


def _single_index(rule: SingleIndex, width: int) -> bool:
    in_order = rule.link == "period_logit" or bool((np.diff(rule.intercepts) >= 0).all())
    return _wrapper(rule, width) and rule.intercepts.ndim == 1 and in_order


def _split_population(rule: SplitPopulation, width: int) -> bool:
    check_record(rule.ever, width)
    return _single_index(rule.timing, width)


def _periods(rule: Periods, width: int) -> bool:
    if rule.codes.ndim != 2 or rule.codes.shape[1] > MOST_STEPS:
        return False
    check_record(rule.rule, width + rule.codes.shape[1])
    return True


def _rescaled(rule: Rescaled, width: int) -> bool:
    check_record(rule.hazards, width)
    return _points(rule.scales, width)


def _life_tables(rule: LifeTables, width: int) -> bool:
    return (
        _trees(rule.trees, width)
        and rule.events.ndim == 2
        and rule.events.shape == rule.at_risk.shape
        and within(rule.trees.value, len(rule.events))
        and bool(((rule.events >= 0) & (rule.events <= rule.at_risk) & (rule.at_risk > 0)).all())
    )


@dataclass(frozen=True)
class Kind:
    record: type
    is_sound: Callable[[Any, int], bool]
    """Given the number of columns that a rule is to score."""


KINDS = {
    "checklist": Kind(Checklist, _checklist),
    "encoder": Kind(Encoder, _encoder),
    "calibrated": Kind(Calibrated, _wrapper),
    "norm_table": Kind(Normed, _normed),
    "linear": Kind(Linear, _linear),
    "level_points": Kind(LevelPoints, _points),
    "points_card": Kind(PointsCard, _points_card),
    "network": Kind(Network, _network),
    "hinges": Kind(Hinges, _hinges),
    "trees": Kind(Trees, _trees),
    "kernel": Kind(Kernel, _kernel),
    "neighbours": Kind(Neighbours, _neighbours),
    "logit_of_risk": Kind(LogitOfRisk, _wrapper),
    "stack": Kind(Stack, _stack),
    "revised": Kind(Revised, _revised),
    "revised_curves": Kind(RevisedCurves, _revised),
    "over_time": Kind(OverTime, _over_time),
    "incidence": Kind(Incidence, _incidence),
    "recalibrated": Kind(Recalibrated, _recalibrated),
    "curve_stack": Kind(CurveStack, _curve_stack),
    "single_index": Kind(SingleIndex, _single_index),
    "split_population": Kind(SplitPopulation, _split_population),
    "periods": Kind(Periods, _periods),
    "rescaled": Kind(Rescaled, _rescaled),
    "life_tables": Kind(LifeTables, _life_tables),
}
NAMES = {kind.record: name for name, kind in KINDS.items()}
