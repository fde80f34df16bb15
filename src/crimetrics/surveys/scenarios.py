"""The covariate values at which prevalence is predicted."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.formula import Design, DesignSpec
from crimetrics.data.terms import columns_used
from crimetrics.data.text import caseless, listed, quoted, value_text
from crimetrics.data.typed import typed_amount, typed_list
from crimetrics.errors import InputError

Scenario = dict[str, str | float]
AtSpec = str | Sequence[str] | Mapping[str, Any]

MAX_SCENARIOS = 200
MAX_DEFAULT_LEVELS = 12


def scenarios(design: Design, at: AtSpec | None) -> list[list[Scenario]]:
    """Blocks of scenarios, each to be compared with the first of its block."""
    if not at:
        blocks = [[{name: value} for value in _usual_values(design, name)] for name in design.spec.columns]
        return [block for block in blocks if block]
    chosen: dict[str, list[str | float]] = {}
    for typed, values in _pairs(at):
        name = _covariate(design, typed)
        texts = _members(design, name, values)
        chosen.setdefault(name, []).extend(_value(design, name, text) for text in texts)
    if math.prod(map(len, chosen.values())) > MAX_SCENARIOS:
        raise InputError(f"--at asks for more than {MAX_SCENARIOS} combinations, the limit.", "at")
    return [[dict(zip(chosen, values, strict=True)) for values in product(*chosen.values())]]


def matrices(design: Design, blocks: list[list[Scenario]]) -> Iterator[Iterator[tuple[str, Floats]]]:
    """For each block: each scenario's label, and the terms if everyone had its values and kept their others.

    One matrix is changed in place, so use each before asking for the next.
    """
    matrix, places = design.matrix.copy(order="F"), {name: at for at, name in enumerate(design.names)}

    def of_block(block: list[Scenario]) -> Iterator[tuple[str, Floats]]:
        spec = _affected(design.spec, block[0])
        changed = [places[name] for name in spec.names[1:]]
        for scenario in block:
            terms = spec.matrix({**design.values, **scenario})[:, 1:]
            if not np.isfinite(terms).all():
                raise InputError(
                    f"The formula has no finite value at {label(scenario)}. Choose others with --at.", "at"
                )
            matrix[:, changed] = terms
            yield label(scenario), matrix
        matrix[:, changed] = design.matrix[:, changed]

    return map(of_block, blocks)


def _affected(spec: DesignSpec, names: Collection[str]) -> DesignSpec:
    """The terms that use these columns, with their margins, which settle how categories are coded."""
    used = set(columns_used(term for term in spec.terms if set(columns_used([term])) & set(names)))
    terms = tuple(term for term in spec.terms if set(columns_used([term])) <= used)
    return DesignSpec(terms, {name: levels for name, levels in spec.levels.items() if name in used})


def label(scenario: Scenario) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in scenario.items())


def beyond_the_data(design: Design, blocks: list[list[Scenario]]) -> list[str]:
    asked = {pair: None for block in blocks for scenario in block for pair in scenario.items()}
    numeric = {name: design.values[name] for name, value in asked if isinstance(value, float)}
    ranges = {name: (values.min(), values.max()) for name, values in numeric.items()}
    return [
        label({name: value})
        for name, value in asked
        if name in ranges and not ranges[name][0] <= value <= ranges[name][1]
    ]


def _usual_values(design: Design, name: str) -> Sequence[str | float]:
    values = design.values[name]
    if values.dtype == object:
        levels = design.spec.levels[name]
        return levels if len(levels) <= MAX_DEFAULT_LEVELS else ()
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= 5:
        return distinct.tolist()
    usual = ordered[[len(ordered) // 10, len(ordered) // 2, len(ordered) * 9 // 10]]
    if name in design.spec.levels or usual[0] == usual[-1]:
        return np.unique(usual).tolist()
    # Round values near the first, fifth and ninth deciles are easier to read, and are no one person's.
    rounded = np.round(usual, -math.floor(math.log10((usual[-1] - usual[0]) / 4)))
    return np.unique(rounded[(distinct[0] <= rounded) & (rounded <= distinct[-1])] + 0.0).tolist()


def _pairs(at: AtSpec) -> list[tuple[str, str]]:
    if isinstance(at, Mapping):
        several = {
            name: isinstance(each, Iterable) and not isinstance(each, str) for name, each in at.items()
        }
        at = [f"{name}={','.join(map(value_text, at[name] if several[name] else [at[name]]))}" for name in at]
    pairs = []
    for text in [at] if isinstance(at, str) else at:
        name, _, values = str(text).partition("=")
        if not values.strip():
            raise InputError(f"--at {quoted(str(text))} is not of the form COL=VALUE,VALUE.", "at")
        pairs.append((name, values))
    return pairs


def _members(design: Design, name: str, values: str) -> list[str]:
    levels = set(map(caseless, design.spec.levels[name])) if design.values[name].dtype == object else set()
    return [str(each) for each in typed_list(values, lambda text: caseless(text) in levels)]


def _covariate(design: Design, typed: str) -> str:
    for name in sorted(design.spec.columns, key=lambda name: name != typed):
        if caseless(name) == caseless(typed):
            return name
    known = f"; it uses {listed(design.spec.columns)}" if design.spec.columns else ""
    raise InputError(f"--at names {quoted(typed)}, which is not in --covariates{known}. Add it there.", "at")


def _value(design: Design, name: str, text: str) -> str | float:
    if design.values[name].dtype == object:
        levels = {caseless(level): level for level in design.spec.levels[name]}
        if caseless(text) not in levels:
            raise InputError(
                f"--at: {quoted(name)} has no level {quoted(text)}, only {listed(levels.values())}.", "at"
            )
        return levels[caseless(text)]
    number = typed_amount(text, "at", np.nanmax(np.abs(design.values[name])))
    if not math.isfinite(number):
        raise InputError(f"--at: {quoted(name)} needs a number, not {quoted(text)}.", "at")
    return float(number)
