"""Design matrices from formulas, and replaying them on new values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from crimetrics.arrays import Floats, Ints
from crimetrics.data import limits
from crimetrics.data.terms import Factor, Term, columns_used
from crimetrics.data.text import caseless, flag, listed, quoted, value_text
from crimetrics.errors import InputError

if TYPE_CHECKING:
    from crimetrics.data.column import Column
    from crimetrics.data.dataset import Dataset


@dataclass(frozen=True)
class DesignSpec:
    """What a formula learned from its data."""

    terms: tuple[Term, ...]
    levels: Mapping[str, tuple[str, ...]]
    """The levels of each categorical column; the first is the reference."""

    @cached_property
    def columns(self) -> list[str]:
        return columns_used(self.terms)

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = [
            ":".join(
                factor.name if level is None else f"{factor.name}[{self.levels[factor.text][level]}]"
                for factor, level in zip(term, cell, strict=True)
            )
            for term, cell in self._places
        ]
        return ("Intercept", *names)

    def matrix(self, values: Mapping[str, ArrayLike], rows: int = 1) -> Floats:
        """The design for new values: numbers, or levels' labels. One value stands for every row."""
        if absent := [name for name in self.columns if name not in values]:
            raise InputError(f"The formula needs a value for {listed(absent)}.")
        arrays = {name: np.atleast_1d(np.asarray(values[name])) for name in self.columns}
        codes = {name: self._codes(name, arrays[name]) for name in self.levels}
        return self.assemble(arrays, codes, max([rows, *map(len, arrays.values())]))

    def assemble(self, numbers: Mapping[str, ArrayLike], codes: Mapping[str, Ints], rows: int) -> Floats:
        """The design from numeric columns, and from categorical columns' indices into `levels`."""
        # Column by column in memory, which is several times faster to build and to multiply.
        matrix = np.empty((rows, len(self.names)), order="F")
        matrix[:, 0] = 1
        for place, (term, cell) in enumerate(self._places, start=1):
            parts = (
                factor.evaluate(numbers) if level is None else codes[factor.text] == level
                for factor, level in zip(term, cell, strict=True)
            )
            matrix[:, place] = reduce(np.multiply, parts)
        return matrix

    def plain_columns(self, matrix: Floats) -> dict[str, Floats]:
        """The numeric columns that are terms as they stand. As views of the design, they take no memory."""
        return {
            term[0].text: matrix[:, place]
            for place, (term, cell) in enumerate(self._places, start=1)
            if cell == (None,) and term[0].kind == "column"
        }

    @cached_property
    def _places(self) -> list[tuple[Term, tuple[int | None, ...]]]:
        """The term and the cell of each column after the intercept."""
        return [(term, cell) for term in self.terms for cell in self.cells(term)]

    @cached_property
    def _present(self) -> set[frozenset[Factor]]:
        return {frozenset(), *map(frozenset, self.terms)}

    def _is_categorical(self, factor: Factor) -> bool:
        return factor.kind != "expression" and factor.text in self.levels

    def cells(self, term: Term) -> list[tuple[int | None, ...]]:
        """The level of each factor in each of a term's columns, by R's rule for leaving out references."""
        choices: list[Sequence[int | None]] = [
            range(int(frozenset(term) - {factor} in self._present), len(self.levels[factor.text]))
            if self._is_categorical(factor)
            else [None]
            for factor in term
        ]
        if math.prod(map(len, choices)) > limits.MAX_DESIGN_COLUMNS:
            raise _too_wide()
        cells = list(product(*choices))
        # All the cells of a cross-table together would repeat the intercept.
        return cells[1:] if cells and all(level == 0 for level in cells[0]) else cells

    def _codes(self, name: str, values: np.ndarray) -> Ints:
        known = {caseless(label): code for code, label in enumerate(self.levels[name])}
        cells = values.tolist()
        labels = {cell: value_text(cell) for cell in set(cells)}
        if unseen := sorted(label for label in labels.values() if caseless(label) not in known):
            raise InputError(
                f"{quoted(name)} has no level {listed(unseen)}. Its levels are {listed(self.levels[name])}."
            )
        codes = {cell: known[caseless(label)] for cell, label in labels.items()}
        return np.array([codes[cell] for cell in cells], dtype=int)


@dataclass(frozen=True, eq=False)
class Design:
    matrix: Floats
    spec: DesignSpec
    values: Mapping[str, np.ndarray]
    """Each column's numbers or labels, from which `spec.matrix` gives `matrix` again."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.spec.names

    def take(self, rows: Ints) -> "Design":
        matrix = self.matrix.T.take(rows, axis=1).T
        plain = self.spec.plain_columns(matrix)
        values = {name: plain[name] if name in plain else each[rows] for name, each in self.values.items()}
        return Design(matrix, self.spec, values)


def design_matrix(dataset: "Dataset", option: str) -> Design:
    """The design of one formula option; only the intercept if it was not given."""
    # Replaying a saved spec must not load pandas, which the column checks need.
    from crimetrics.data.roles.predictor import formula_inputs

    terms = dataset.terms.get(option, ())
    columns = {column.name: column for column in dataset.many(option)}
    numbers, categories = formula_inputs(columns, terms)
    spec = DesignSpec(terms, {name: found.labels for name, found in categories.items()})
    if len(spec.names) > limits.MAX_DESIGN_COLUMNS:
        raise _too_wide()
    limits.check_size(dataset.sample.name, dataset.n, len(spec.names))
    _refuse_undefined(terms, numbers, columns)
    matrix = spec.assemble(numbers, {name: found.codes for name, found in categories.items()}, dataset.n)
    _refuse_redundant(matrix, spec.names, option)
    labels = {name: np.array(found.labels, dtype=object)[found.codes] for name, found in categories.items()}
    return Design(matrix, spec, labels | numbers | spec.plain_columns(matrix))


def _too_wide() -> InputError:
    return InputError(
        f"The formula needs more than {limits.MAX_DESIGN_COLUMNS} coefficients, the limit. "
        "Use fewer interactions, or merge categories."
    )


def _refuse_undefined(
    terms: Sequence[Term], numbers: Mapping[str, Floats], columns: Mapping[str, "Column"]
) -> None:
    for factor in (factor for term in terms for factor in term if factor.kind == "expression"):
        undefined = ~np.isfinite(factor.evaluate(numbers))
        if undefined.any():
            raise columns[factor.columns[0]].error(
                f"{factor.name} has no finite value there. Change the term; for counts that include 0, "
                "log1p() takes the place of log().",
                undefined,
            )


def _refuse_redundant(matrix: Floats, names: Sequence[str], option: str) -> None:
    products = matrix.T @ matrix
    lengths = np.sqrt(np.diag(products))
    # The cross-products clear most designs quickly. Only QR tells a redundant term from one like year².
    scalable = lengths.all() and np.isfinite(products).all()
    if scalable and np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] > 1e-9:
        return
    own_part = np.zeros(len(names))
    diagonal = np.abs(np.diag(np.linalg.qr(matrix, mode="r")))
    own_part[: len(diagonal)] = diagonal
    redundant = np.flatnonzero(own_part <= 1e-10 * lengths)
    if len(redundant):
        raise InputError(
            f"In {flag(option)}, {quoted(names[redundant[0]])} is constant or follows from the terms before "
            "it in these rows, so its effect cannot be estimated. Leave it out, or merge rare categories.",
            option,
        )
