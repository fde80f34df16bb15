"""A random survival forest."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.learners.forest import Forest, grow_forest, kept_nodes, replacing_leaves
from crimetrics.learners.learner import share_fits
from crimetrics.learners.settings import Grid, Setting
from crimetrics.learners.survival.cause import Cause
from crimetrics.learners.survival.learner import SurvivalLearner
from crimetrics.learners.survival.periods import PersonPeriods, causes_in_periods
from crimetrics.scoring.hazards import LifeTables, risks_from_periods
from crimetrics.scoring.trees import Trees


class SurvivalForest(SurvivalLearner):
    """`Forest`'s trees, grown on log-rank scores. Each leaf keeps a life table of the rows that reach it."""

    allowed: ClassVar = Forest.allowed
    defaults: ClassVar = Forest().setting()

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return Forest.default_grid(rows, columns)

    def caveat(self, rows: int) -> str:
        return Forest().caveat(rows)

    @classmethod
    def causes(cls, cohort: Cohort) -> tuple[Cause, Cause | None]:
        return causes_in_periods(cohort)

    @classmethod
    def fit_hazards(
        cls, columns: Floats, cause: Cause, settings: list[Setting], seed: int
    ) -> list[LifeTables]:
        def fit(group: list[Setting]) -> list[LifeTables]:
            trees, kept, tables = _grow(columns, cause, group, seed)
            return [
                _life_tables(trees.pruned(own), table[:, own])
                for own, table in zip(kept, tables, strict=True)
            ]

        return share_fits(settings, "split", fit)

    @classmethod
    def fit_and_predict(
        cls, columns: Floats, cause: Cause, held_out: Floats, settings: list[Setting], seed: int
    ) -> list[Floats]:
        def predict(group: list[Setting]) -> list[Floats]:
            trees, _, tables = _grow(columns, cause, group, seed)
            sums = trees.sums(held_out, np.concatenate(tables)).reshape(len(group), 2, -1, len(held_out))
            return [risks_from_periods(events / at_risk) for events, at_risk in sums]

        return share_fits(settings, "split", predict)


def _grow(
    columns: Floats, cause: Cause, group: list[Setting], seed: int
) -> tuple[Trees, Bools, list[Floats]]:
    """The trees, the nodes that each setting keeps, and its table, in which a node has its leaf's column."""
    periods = PersonPeriods.of(cause)
    counts = np.vstack([periods.events, periods.at_risk, np.ones(len(columns))])
    # One more row, the average one, keeps every hazard away from 0 and 1.
    at_risk = (periods.at_risk.sum(axis=1) + 1) / len(columns)
    average = np.concatenate([periods.hazards * at_risk, at_risk, [1]])
    trees, sizes, _ = grow_forest(columns, _log_rank_scores(periods), group[0], seed)
    # Rows that a tree was not grown on count too, which makes a leaf less extreme.
    by_tree = zip(trees.each_tree(columns), np.diff(trees.starts), strict=True)
    in_leaves = np.hstack([_sums(leaves.astype(int), counts, size) for leaves, size in by_tree])
    kept, tables = kept_nodes(trees, sizes, group), []
    for leaves in replacing_leaves(trees, kept):
        sums = _sums(leaves, in_leaves, len(leaves)) + average[:, None]
        tables.append((sums[:-1] / sums[-1]).take(leaves, axis=1))
    return trees, kept, tables


def _sums(nodes: Ints, lines: Floats, size: int) -> Floats:
    return np.array([np.bincount(nodes, line, size) for line in lines])


def _log_rank_scores(periods: PersonPeriods) -> Floats:
    """Each row's events less those expected of it, averaged over the ends of the periods."""
    return (periods.events - periods.hazards[:, None] * periods.at_risk).cumsum(axis=0).mean(axis=0)


def _life_tables(trees: Trees, table: Floats) -> LifeTables:
    is_leaf = ~trees.is_split
    numbered = replace(trees, value=is_leaf * (is_leaf.cumsum() - 1.0))
    return LifeTables(numbered, *np.hsplit(table[:, is_leaf].T, 2))
