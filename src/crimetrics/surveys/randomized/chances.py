"""How each row was asked: its method, and its chances of the answer yes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.roles.categories import limited_categories
from crimetrics.data.text import caseless
from crimetrics.data.typed import typed_number
from crimetrics.errors import InputError
from crimetrics.surveys.randomized.device import DIRECT, OWN_RATE, Chances, device_for, refuse_foreign_rates

MAX_METHODS = 12
# In this order, as a crosswise question has an unrelated one inside it.
_NAMES = {
    "crosswise": r"cross ?wise|^cm",
    "forced": r"forced|^fr(?![a-z])",
    "unrelated": r"unrelated|^uq",
    "warner": r"warner",
    "direct": r"(?<![a-z])direct|^dq",
}


@dataclass(frozen=True)
class Method:
    """One way of asking: a design, or one of several variants of it."""

    label: str
    design: str
    description: str


@dataclass(frozen=True, eq=False)
class Questioning:
    chances: Chances
    codes: Ints
    """Each row's place in `methods`."""
    methods: tuple[Method, ...]

    def under(self, design: str) -> Bools:
        return np.array([method.design == design for method in self.methods])[self.codes]


def lacking_a_chance(dataset: Dataset, design: str | None, option: str) -> Bools:
    """The rows whose design needs the chance in this option's column, where it is empty."""
    if (column := dataset.optional(option)) is None:
        return np.zeros(dataset.n, dtype=bool)
    codes, designs = _designs(dataset, design)
    lacking = np.zeros(dataset.n, dtype=bool)
    for code, (label, own) in enumerate(designs.items()):
        if own != "direct" and option in ("p", OWN_RATE.get(own)):
            rows = codes == code
            if column.missing[rows].all():
                raise column.error(f"it is empty wherever the design is {label}. Fill it in.", rows)
            lacking |= rows & column.missing
    return lacking


def read_questioning(dataset: Dataset, design: str | None, typed: Mapping[str, float]) -> Questioning:
    """`design` is None if a column holds it. `typed` has the chances that are the same for all rows."""
    given = {option: np.full(dataset.n, value) for option, value in typed.items()}
    for option in ("p", *OWN_RATE.values()):
        if (column := dataset.optional(option)) is not None:
            given[option] = _as_chances(column)
    if design is not None:
        refuse_foreign_rates(design, list(given))
        if design == "direct" and typed.get("p", 1) != 1:
            raise InputError("A direct question has no chance device. Leave out --p.", "p")
    codes, designs = _designs(dataset, design)
    chances = Chances(np.zeros(dataset.n), np.ones(dataset.n))
    methods, unmasked = [], np.zeros(dataset.n, dtype=bool)
    for code, (label, own) in enumerate(designs.items()):
        rows = np.flatnonzero(codes == code)
        if own != "direct" and "p" not in given:
            raise InputError(f"The {own} design needs --p, as a number or a column.", "p")
        if own != "direct" and 0 < (certain := given["p"][rows] == 1).sum() < len(rows):
            # Other programs have no direct design, so their files mark that arm by a chance of 1.
            unmasked[rows[certain]], rows = True, rows[~certain]
        words = DIRECT
        if own != "direct":
            found = device_for(own, **{option: values[rows] for option, values in given.items()})
            chances.yes_without[rows], chances.yes_with[rows] = found.yes_without, found.yes_with
            words = found.description
        methods.append(Method(label, own, words))
    if unmasked.any():
        codes = np.where(unmasked, len(methods), codes)
        methods.append(Method("direct (p = 1)", "direct", DIRECT))
    return Questioning(chances, codes, tuple(methods))


def _designs(dataset: Dataset, design: str | None) -> tuple[Ints, dict[str, str]]:
    """Each row's method, and each method's design by its label."""
    if design is not None:
        return np.zeros(dataset.n, dtype=int), {design: design}
    column = dataset.one("design")
    found = limited_categories(column, MAX_METHODS)
    designs = {}
    for code, label in enumerate(found.labels):
        named = [design for design, pattern in _NAMES.items() if re.search(pattern, caseless(label))]
        if not named:
            raise column.error(
                f"this names no design. Each value or its label must hold one of: {', '.join(_NAMES)}.",
                found.codes == code,
            )
        designs[label] = named[0]
    return found.codes, designs


def _as_chances(column: Column) -> Floats:
    numbers = column.numbers.copy()
    for at in np.flatnonzero(np.isnan(numbers)):
        numbers[at] = typed_number(column.code_text(int(at)), column.option, lambda number: number <= 1)
    if (wrong := ~((numbers >= 0) & (numbers <= 1))).any():
        raise column.error(
            "this is not a chance between 0 and 1, such as 0.25, 1/4 or 25%. Correct it.",
            column.per_row(wrong, False),
        )
    return column.per_row(numbers, np.nan)
