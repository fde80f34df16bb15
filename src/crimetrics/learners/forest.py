"""A random forest."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.learners.bins import binned
from crimetrics.learners.growing import Growth, grow
from crimetrics.learners.learner import Learner, share_fits
from crimetrics.learners.settings import Grid, Setting, whole
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.scoring.stack import LogitOfRisk, finite_logit
from crimetrics.scoring.trees import Trees, add_up

OFFERED = 1.5
"""Times the square root of the number of columns. Many are dummies, which often cannot split a node."""
SHARE_OF_ROWS = 0.5
"""Halves, drawn without replacement, vary as much as bootstrap samples do (Friedman and Hall, 2007)."""


class Forest(Learner):
    """A forest of `trees` trees with at least `leaf` rows a leaf. The risk is their mean rate.

    A node of fewer than `split` rows is not split, so larger values cut back the same trees.
    """

    allowed: ClassVar = {"trees": whole(1, 5000), "leaf": whole(1, 1_000_000), "split": whole(2, 10_000_000)}

    def __init__(
        self, trees: int = 100, leaf: int = 5, split: int = 10, random_state: int | None = 0
    ) -> None:
        self.trees = trees
        self.leaf = leaf
        self.split = split
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        leaf = max(round(min(rows, NATIONAL_ROWS) ** 0.5 / 12), 3)
        return {
            "trees": [150 if rows < 10_000 else 100 if rows < 50_000 else 60],
            "leaf": [leaf],
            "split": [2 * leaf, 7 * leaf, 20 * leaf],
        }

    def caveat(self, rows: int) -> str:
        if rows <= NATIONAL_ROWS:
            return ""
        return f"Each of the forest's trees was grown on its own draw of about {NATIONAL_ROWS // 2:,} rows."

    @classmethod
    def fit_rules(
        cls, columns: Floats, event: Bools, settings: list[Setting], seed: int
    ) -> list[LogitOfRisk]:
        def fit(group: list[Setting]) -> list[LogitOfRisk]:
            trees, kept = _forest(columns, event, group, seed)
            return [LogitOfRisk(trees.pruned(own)) for own in kept]

        return share_fits(settings, "split", fit)

    @classmethod
    def fit_and_score(
        cls, columns: Floats, event: Bools, held_out: Floats, settings: list[Setting], seed: int
    ) -> list[Floats]:
        def score(group: list[Setting]) -> Floats:
            trees, kept = _forest(columns, event, group, seed)
            return finite_logit(trees.sums(held_out, trees.value[replacing_leaves(trees, kept)]))

        return share_fits(settings, "split", score)


def _forest(columns: Floats, event: Bools, group: list[Setting], seed: int) -> tuple[Trees, Bools]:
    """The trees, and the nodes that each setting keeps."""
    trees, sizes, targets = grow_forest(columns, event.astype(float), group[0], seed)
    # One more row at the base rate keeps every risk away from 0 and 1.
    rates = (targets + event.mean()) / (sizes + 1)
    return replace(trees, value=rates / len(trees.roots)), kept_nodes(trees, sizes, group)


def grow_forest(columns: Floats, target: Floats, setting: Setting, seed: int) -> tuple[Trees, Floats, Floats]:
    """The trees, and each node's count of rows and sum of the target. Its value is its number in its tree."""
    bins, ones, rng = binned(columns), np.ones(len(target)), np.random.default_rng(seed)
    target = target[bins.order]
    growth = Growth(setting["leaf"], offered=int(OFFERED * columns.shape[1] ** 0.5))
    share = SHARE_OF_ROWS * min(1, NATIONAL_ROWS / len(target))
    nodes, sizes, targets = [], [], []
    for _ in range(setting["trees"]):
        drawn = rng.random(len(target), np.float32) < share
        grown = grow(bins, target, ones, growth, int(rng.integers(2**31)), drawn)
        nodes.append(grown.nodes(np.arange(len(grown.weight), dtype=float)))
        sizes.append(grown.weight)
        targets.append(grown.target)
    return add_up(nodes), np.concatenate(sizes), np.concatenate(targets)


def kept_nodes(trees: Trees, sizes: Floats, group: list[Setting]) -> Bools:
    """For each setting, the nodes whose parent is large enough to be split."""
    parent_sizes = sizes[trees.parents]
    parent_sizes[trees.roots] = np.inf
    return parent_sizes >= np.array([[setting["split"]] for setting in group])


def replacing_leaves(trees: Trees, kept: Bools) -> Ints:
    """For each setting and node, the node that stands for it once the trees are cut back."""
    standing = np.where(kept, np.arange(kept.shape[1]), trees.parents)
    while not np.array_equal(standing, higher := np.take_along_axis(standing, standing, axis=1)):
        standing = higher
    return standing
