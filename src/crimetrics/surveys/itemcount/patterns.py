"""The distinct rows of a survey, in the form that the likelihood reads fastest."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.formula import Design
from crimetrics.stats.products import cross_products


@dataclass(frozen=True, eq=False)
class Basis:
    """How a whitened design came from its formula."""

    names: Sequence[str]
    terms: Floats
    """The original terms, with a column for each original row."""
    unscale: Floats
    """Turns coefficients of the whitened design into those of the original one."""
    deviations: Floats

    @property
    def spreads(self) -> Floats:
        """The range of a term with two values, and two standard deviations of any other."""
        low, high = self.terms.min(axis=1, keepdims=True), self.terms.max(axis=1, keepdims=True)
        has_two_values = ((self.terms == low) | (self.terms == high)).all(axis=1)
        return np.where(has_two_values, (high - low)[:, 0], 2 * self.deviations)


@dataclass(frozen=True, eq=False)
class Patterns:
    """The last axis of each array runs over the distinct rows, with the control arm's first."""

    items: int
    count: Ints
    arm: Ints
    """0 for the control arm, k for the arm of the k-th sensitive item."""
    mass: Floats
    designs: Mapping[str, Floats]
    """Whitened, for each regression: "sensitive", "control", and any of "liars", "outcome", "misreport"."""
    bases: Mapping[str, Basis]
    reverse: bool = False
    """Whether the trait is saying no to the sensitive item."""
    admits: Bools | None = None
    """The direct answer, where the model uses it."""
    outcome: Floats | None = None
    outcome_scale: tuple[float, float] | None = None
    """The mean and standard deviation by which a numeric outcome was standardised."""

    @cached_property
    def treated(self) -> Bools:
        return self.arm > 0

    def __len__(self) -> int:
        return len(self.mass)

    @cached_property
    def arms(self) -> int:
        """How many sensitive items there are."""
        return int(self.arm.max())

    @cached_property
    def table(self) -> Floats:
        """The mass of each count, with a row for each arm."""
        counts = self.items + 2
        cells = np.bincount(self.arm * counts + self.count, self.mass, (self.arms + 1) * counts)
        return cells.astype(float).reshape(-1, counts)

    @property
    def table_shares(self) -> int:
        """How many shares of the table can vary freely."""
        return self.items + self.arms * (self.items + 1)

    @cached_property
    def free_shares(self) -> int:
        """How many shares can vary freely, with a table for each combination of covariates."""
        terms = [term for basis in set(self.bases.values()) for term in basis.terms]
        return self.table_shares * len(distinct_rows(terms)[1])

    def without_slopes(self) -> "Patterns":
        """With neither covariates nor an outcome to tell who has the trait."""
        basis = self.bases["sensitive"]
        intercept = Basis(basis.names[:1], basis.terms[:1], np.eye(1), basis.deviations[:1])
        designs, bases = (
            {**self.designs, "sensitive": self.designs["sensitive"][:1]},
            {**self.bases, "sensitive": intercept},
        )
        return replace(self, designs=designs, bases=bases, outcome=None)

    def pieces(self, rows: int, by_arm: bool = True) -> Iterator[slice]:
        """In order, with at most this many rows each."""
        edges = self.arm.searchsorted(range(self.arms + 2)).tolist() if by_arm else [0, len(self)]
        for start, stop in pairwise(edges):
            count = math.ceil((stop - start) / rows)
            for piece in range(count):
                yield slice(*(start + (stop - start) * at // count for at in (piece, piece + 1)))

    def thinned(self, rows: int) -> "Patterns":
        """A systematic sample by mass, with the same total."""
        stride = self.mass.sum() / rows
        hits = np.diff(np.floor(np.cumsum(self.mass) / stride + 0.5), prepend=0)
        return replace(self, mass=hits * stride).take(np.flatnonzero(hits))

    def take(self, rows: slice | Ints) -> "Patterns":
        def part(values: np.ndarray) -> np.ndarray:
            return values[..., rows] if isinstance(rows, slice) else values.take(rows, axis=-1)

        # Regressions with one formula share one array.
        designs = {id(design): design for design in self.designs.values()}
        parts = {key: part(design) for key, design in designs.items()}
        return replace(
            self,
            count=part(self.count),
            arm=part(self.arm),
            mass=part(self.mass),
            designs={name: parts[id(design)] for name, design in self.designs.items()},
            admits=None if self.admits is None else part(self.admits),
            outcome=None if self.outcome is None else part(self.outcome),
        )


@dataclass(frozen=True, eq=False)
class Merged:
    patterns: Patterns
    cells: Ints
    """Each original row's pattern."""
    first: Ints
    """An original row for each pattern."""


def merge(
    items: int,
    count: Ints,
    arm: Ints,
    mass: Floats,
    designs: Mapping[str, Design],
    *,
    reverse: bool = False,
    admits: Bools | None = None,
    outcome: Floats | None = None,
) -> Merged:
    """Merge identical rows, in an order that does not depend on the file's."""
    distinct = dict.fromkeys(designs.values())
    observed = [count, *(each * 1 for each in (admits, outcome) if each is not None)]
    cells, first = distinct_rows([*observed, *(term for each in distinct for term in each.matrix.T[1:])], arm)
    totals, scale = np.bincount(cells, mass).astype(float), None
    whitened = {each: _whitened(each, first, totals) for each in distinct}
    if outcome is not None and not np.isin(outcome := outcome[first], (0, 1)).all():
        mean = float(np.average(outcome, weights=totals))
        scale = mean, float(np.average((outcome - mean) ** 2, weights=totals)) ** 0.5
        outcome = (outcome - mean) / scale[1]
    patterns = Patterns(
        items,
        count[first],
        arm[first],
        totals,
        {name: whitened[design][0] for name, design in designs.items()},
        {name: whitened[design][1] for name, design in designs.items()},
        reverse,
        None if admits is None else admits[first],
        outcome,
        scale,
    )
    return Merged(patterns, cells, first)


def distinct_rows(columns: list[np.ndarray], arm: Ints | None = None) -> tuple[Ints, Ints]:
    """Each row's number among the distinct ones, and one row of each kind, arm by arm."""
    # Sorting on one blend of the columns brings equal rows together at a fraction of a full sort's cost.
    blend = np.zeros(len(columns[0]))
    for place, column in enumerate(columns):
        blend += column * (np.log(np.pi + place) / (np.ptp(column) or 1))
    if arm is not None:
        blend, columns = blend + arm * (np.ptp(blend) + 1), [arm, *columns]
    order = np.argsort(blend)
    is_new = np.zeros(len(order), dtype=bool)
    is_new[0] = True
    for column in columns:
        in_order = column[order]
        is_new[1:] |= in_order[1:] != in_order[:-1]
    cells = np.empty(len(order), dtype=int)
    cells[order] = np.cumsum(is_new) - 1
    return cells, order[is_new]


def _whitened(design: Design, rows: Ints, mass: Floats) -> tuple[Floats, Basis]:
    """Uncorrelated terms of unit variance, so that one step size and one flatness limit suit any units."""
    share, whitened = mass / mass.sum(), design.matrix.T.take(rows, axis=1)
    centre = whitened[1:] @ share
    whitened[1:] -= centre[:, None]
    covariance = cross_products(whitened[1:], share)
    spread = np.sqrt(np.diag(covariance))
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    basis = (axes / np.sqrt(np.maximum(variances, 1e-14))) @ axes.T / spread[:, None]
    unscale = np.eye(len(whitened))
    unscale[0, 1:], unscale[1:, 1:] = -centre @ basis, basis
    whitened[1:] = basis.T @ whitened[1:]
    return whitened, Basis(design.names, design.matrix.T, unscale, np.append(0, spread))
