"""Predictors as a dense standardised matrix: learned from training rows, and replayed with NumPy alone.

Values come as one array for each input: its number, or its level's number, and NaN where it is missing.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress, product
from typing import Literal

import numpy as np

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.data.aliasing import TOLERANCE, Alias, partners, repeats_earlier, unexplained_shares
from crimetrics.data.expressions import evaluate
from crimetrics.data.terms import Factor, Term

FEWEST_ROWS = 5
"""A category, or being missing, gets an effect of its own only with this many training rows."""
LARGEST_NUMBER = 1e100
CELLS_AT_ONCE = 2**20

Values = Floats | Sequence[Floats]


@dataclass(frozen=True)
class Input:
    """A column that a model reads, and what it held in the data."""

    name: str
    label: str
    kind: Literal["number", "ordered", "category"]
    low: float
    high: float
    """The range seen, rounded outwards so that it is no single person's value."""
    may_be_missing: bool
    levels: tuple[str, ...] = ()
    """The allowed values, unless the input is a number."""
    numbers: tuple[float, ...] = ()
    """The number that stands for each level. Categories are numbered from 0."""
    codes: tuple[str, ...] = ()
    """Each level as the file stored it, which differs from the level where values have labels."""


@dataclass(frozen=True, eq=False)
class Part:
    """One factor of a term: a number, a category's indicators, or a flag for a missing value."""

    kind: Literal["number", "levels", "flag"]
    inputs: tuple[int, ...]
    names: tuple[str, ...]
    """One for each column that it gives."""
    expression: str = ""
    """Empty for an input taken as it is."""
    fill: float = 0.0
    """Stands in for a missing number."""
    table: Floats | None = None
    """A line for each column: its value at each level, and lastly where the level is missing."""

    def columns(self, inputs: Sequence[Input], values: Values) -> Sequence[Floats]:
        own = values[self.inputs[0]]
        if self.table is not None:
            level = np.fmin(own, self.table.shape[1] - 1).astype(np.intp)
            return [line.take(level) for line in self.table]
        gaps = _gaps(values, self.inputs)
        if self.kind == "flag":
            return [gaps.astype(float)]
        if self.expression:
            own = evaluate(self.expression, {inputs[at].name: values[at] for at in self.inputs})
        return [np.where(gaps, self.fill, own) if gaps.any() else own]


@dataclass(frozen=True, eq=False)
class Encoder:
    inputs: tuple[Input, ...]
    terms: tuple[tuple[Part, ...], ...]
    """Each term gives every product of its parts' columns."""
    kept: Bools
    """Which of those columns are in the matrix: those that varied in training and added to the others."""
    centre: Floats
    scale: Floats

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self._described()]

    @property
    def sources(self) -> list[tuple[int, ...]]:
        """The inputs behind each column of the matrix."""
        return [inputs for _, inputs in self._described()]

    def transform(self, values: Values) -> Floats:
        """A row is not finite where a formula's term has no value, as for log(0)."""
        matrix = np.empty((len(values[0]), len(self.centre)), order="F")
        self.rewrite(matrix, values)
        return matrix

    def rewrite(self, matrix: Floats, values: Values, only: int | None = None) -> None:
        """Fill the matrix's columns, or only those that depend on one input."""
        places, start = np.cumsum(self.kept) - 1, 0
        for term in self.terms:
            if only is None or any(only in part.inputs for part in term):
                for at, column in enumerate(_columns(term, self.inputs, values), start):
                    if self.kept[at]:
                        target = np.subtract(column, self.centre[places[at]], out=matrix[:, places[at]])
                        target /= self.scale[places[at]]
            start += _width(term)

    def _described(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        kept = iter(self.kept)
        for term in self.terms:
            inputs = tuple(sorted({at for part in term for at in part.inputs}))
            yield from (
                (":".join(names), inputs) for names in product(*(part.names for part in term)) if next(kept)
            )


def learn_encoder(inputs: Sequence[Input], terms: Sequence[Term], values: Values) -> Encoder:
    """Learn the imputed values, the categories that count, and the scaling from these rows alone."""
    encoder = _with_all_columns(inputs, terms, values)
    dropped = _Aliasing.of(encoder, values).dropped
    kept = encoder.kept.copy()
    kept[kept] = ~dropped
    return replace(encoder, kept=kept, centre=encoder.centre[~dropped], scale=encoder.scale[~dropped])


def aliases(inputs: Sequence[Input], terms: Sequence[Term], values: Values) -> list[Alias]:
    """The aliased columns in these rows, whether `learn_encoder` drops them or not."""
    encoder = _with_all_columns(inputs, terms, values)
    found, names = _Aliasing.of(encoder, values), encoder.names
    aliased = found.exact | found.dropped
    return [
        Alias(
            names[at],
            tuple(names[k] for k in partners(found.correlations, at, np.flatnonzero(~aliased[:at]).tolist())),
            bool(found.exact[at]),
            bool(found.dropped[at]),
        )
        for at in np.flatnonzero(aliased).tolist()
    ]


@dataclass(frozen=True, eq=False)
class _Aliasing:
    correlations: Floats
    exact: Bools
    dropped: Bools

    @classmethod
    def of(cls, encoder: Encoder, values: Values) -> "_Aliasing":
        """Flags come last, so that a group keeps its effect and the gaps that mark it get none.

        A number that is a sum or difference of others stays: a tree or a spline learns more from it.
        """
        rows, width = len(values[0]), len(encoder.centre)
        # With fewer rows than columns, unrelated columns are aliased too.
        if not 1 < width < rows:
            return cls(np.eye(width), np.zeros(width, dtype=bool), np.zeros(width, dtype=bool))
        correlations, step = np.zeros((width, width)), max(CELLS_AT_ONCE // width, width)
        for part in row_blocks(values[0], step):
            block = encoder.transform([line[part] for line in values])
            correlations += block.T @ block / rows
        shares = unexplained_shares(correlations)
        exact = shares < TOLERANCE
        terms = [term for term in encoder.terms for _ in range(_width(term))]
        dropped = np.zeros(width, dtype=bool)
        for at, term in enumerate(compress(terms, encoder.kept)):
            if exact[at]:
                is_indicator = all(_is_indicator(part, encoder.inputs) for part in term)
                dropped[at] = is_indicator or repeats_earlier(correlations, at)
            elif term[0].kind == "flag":
                # Each row that departs from the other columns adds about 1 to the residual sum of squares.
                exceptions = shares[at] * rows * encoder.scale[at] ** 2
                dropped[at] = exceptions < FEWEST_ROWS - 0.5 and shares[at] < 0.2
        return cls(correlations, exact, dropped)


def _is_indicator(part: Part, inputs: Sequence[Input]) -> bool:
    each = inputs[part.inputs[0]]
    return part.kind != "number" or len(each.levels) == 2


def _with_all_columns(inputs: Sequence[Input], terms: Sequence[Term], values: Values) -> Encoder:
    places = {each.name: at for at, each in enumerate(inputs)}
    present = {frozenset(), *map(frozenset, terms)}

    def part(factor: Factor, term: Term) -> Part:
        used = tuple(places[name] for name in factor.columns)
        if inputs[used[0]].kind == "category":
            # As in R, an interaction leaves out a reference level only where other terms cover it.
            return _levels(inputs[used[0]], used, values[used[0]], frozenset(term) - {factor} in present)
        known = ~_gaps(values, used)
        numbers = factor.evaluate({inputs[at].name: values[at] for at in used})[known]
        # The mean of equal numbers can differ from them by rounding, and would then vary the column.
        fill = np.clip(numbers.mean(), numbers.min(), numbers.max()) if known.any() else 0.0
        return Part("number", used, (factor.name,), factor.text * (factor.kind == "expression"), float(fill))

    learned = [tuple(part(factor, term) for factor in term) for term in terms]
    learned += [
        (Part("flag", (at,), (f"{each.name}[missing]",)),)
        for at, each in enumerate(inputs)
        if each.may_be_missing and np.isnan(values[at]).sum() >= FEWEST_ROWS
    ]
    columns = (column for term in learned for column in _columns(term, inputs, values))
    centre, scale, span = np.reshape([(x.mean(), x.std(), np.ptp(x)) for x in columns], (-1, 3)).T
    kept = span > 0
    return Encoder(tuple(inputs), tuple(learned), kept, centre[kept], scale[kept])


def level_counts(each: Input, values: Floats) -> Floats:
    """How many rows have each level of a category."""
    return np.bincount(values[~np.isnan(values)].astype(np.intp), minlength=len(each.levels)).astype(float)


def _levels(each: Input, used: tuple[int, ...], values: Floats, has_reference: bool) -> Part:
    """A rare, unseen or missing level counts as the average of the others, never as the reference."""
    counts = level_counts(each, values)
    common = np.flatnonzero(counts >= FEWEST_ROWS)
    table = np.tile(counts[common, None] / counts[common].sum(), len(each.levels) + 1)
    table[:, common] = np.eye(len(common))
    names = tuple(f"{each.name}[{each.levels[level]}]" for level in common)
    return Part("levels", used, names[has_reference:], table=table[int(has_reference) :])


def _gaps(values: Values, inputs: Sequence[int]) -> Bools:
    return reduce(np.logical_or, (np.isnan(values[at]) for at in inputs))


def _columns(term: Sequence[Part], inputs: Sequence[Input], values: Values) -> Iterator[Floats]:
    return (reduce(np.multiply, cell) for cell in product(*(part.columns(inputs, values) for part in term)))


def _width(term: Sequence[Part]) -> int:
    return math.prod(len(part.names) for part in term)
