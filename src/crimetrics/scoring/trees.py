"""Rules that add up decision trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.scoring.rule import Rule

DEEPEST_TREE = 500


@dataclass(frozen=True, eq=False)
class Trees(Rule):
    """The intercept plus one leaf's value from each tree.

    Tree t has the nodes from `starts[t]` up to `starts[t + 1]`, its root first. A row goes to a node's
    second child if its value in the node's column is above the threshold. Children are numbered within
    their tree, after their parent and in order; a leaf is both of its own children.
    """

    intercept: float
    starts: Ints
    column: Ints
    threshold: Floats
    children: Ints
    value: Floats

    def score(self, columns: Floats) -> Floats:
        return self.staged(columns, [len(self.roots)])[0]

    def staged(self, columns: Floats, counts: list[int]) -> Floats:
        """The scores by the first trees alone, for each count of them."""
        scores, lines = np.empty((len(counts), len(columns))), _lines(columns)
        total, done = np.full((1, len(columns)), float(self.intercept)), 0
        for stage in np.argsort(counts):
            self._add(lines, self.roots[done : counts[stage]], self.value[None], total)
            scores[stage], done = total[0], counts[stage]
        return scores

    def sums(self, columns: Floats, values: Floats) -> Floats:
        """For each line of values, which has one for every node: each row's sum over its leaves."""
        totals = np.zeros((len(values), len(columns)))
        self._add(_lines(columns), self.roots, values, totals)
        return totals

    def each_tree(self, columns: Floats) -> Iterator[Floats]:
        """Each row's leaf value, tree by tree."""
        lines = _lines(columns)
        for root in self.roots[:, None]:
            self._add(lines, root, self.value[None], values := np.zeros((1, len(columns))))
            yield values[0]

    def parts(self, columns: Floats) -> Floats | None:
        asked = self.column[self.roots]
        if (self.column != np.repeat(asked, np.diff(self.starts)))[self.is_split].any():
            return None
        parts, lines = np.zeros(columns.shape[::-1]), _lines(columns)
        for column in np.unique(asked):
            roots = self.roots[(asked == column) & self.is_split[self.roots]]
            self._add(lines, roots, self.value[None], parts[column, None])
        return parts.T

    def pruned(self, kept: Bools) -> "Trees":
        """The trees of the kept nodes, which must include the roots, and each one's parent and sibling."""
        number = kept.cumsum() - 1
        starts = np.append(number[self.roots], number[-1] + 1)
        children = np.where(kept[self.links], number[self.links], number[:, None])[kept]
        children -= np.repeat(starts[:-1], np.diff(starts))[:, None]
        return Trees(
            self.intercept, starts, self.column[kept], self.threshold[kept], children, self.value[kept]
        )

    @property
    def roots(self) -> Ints:
        return self.starts[:-1]

    @cached_property
    def is_split(self) -> Bools:
        return self.children[:, 0] != self.children[:, 1]

    @cached_property
    def links(self) -> Ints:
        """The children, numbered through all the trees."""
        return self.children + np.repeat(self.roots, np.diff(self.starts))[:, None]

    @cached_property
    def parents(self) -> Ints:
        """Numbered through all the trees. A root is its own."""
        parents = np.arange(len(self.value))
        parents[self.links[self.is_split]] = np.flatnonzero(self.is_split)[:, None]
        return parents

    @cached_property
    def _width(self) -> int:
        return int(self.column.max()) + 1

    @cached_property
    def _unsigned(self) -> tuple[Ints, Floats, Ints]:
        threshold = np.ascontiguousarray(self.threshold, float)
        return self.column.astype(np.uint32), threshold, self.links.astype(np.uint32).ravel()

    def _add(self, lines: Floats, roots: Ints, values: Floats, totals: Floats) -> None:
        from crimetrics.scoring.walking import add_leaves

        # The compiled loop checks no index.
        if self._width > len(lines) or values.shape[1] != len(self.value):
            raise ValueError("The columns or the values do not fit these trees.")
        add_leaves(
            lines, roots.astype(np.uint32), *self._unsigned, np.ascontiguousarray(values, float), totals
        )


@dataclass(frozen=True, eq=False)
class Nodes:
    """One tree, laid out as in `Trees`."""

    column: Ints
    threshold: Floats
    children: Ints
    value: Floats


def add_up(trees: list[Nodes], intercept: float = 0.0) -> Trees:
    return Trees(
        float(intercept),
        np.cumsum([0, *(len(tree.value) for tree in trees)]),
        np.concatenate([tree.column for tree in trees], dtype=np.int64),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.children for tree in trees], dtype=np.int64),
        np.concatenate([tree.value for tree in trees]),
    )


def _lines(columns: Floats) -> Floats:
    """A line for each column. With none, every tree is a single leaf, which still looks at column 0."""
    return np.ascontiguousarray(columns.T, float) if columns.shape[1] else np.zeros((1, len(columns)))
