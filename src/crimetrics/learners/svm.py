"""Support vector machines with the squared hinge loss."""

from typing import ClassVar

import numpy as np

from crimetrics.arrays import Bools, Floats, row_blocks
from crimetrics.learners.centres import cluster_centres
from crimetrics.learners.learner import Learner, share_fits
from crimetrics.learners.moments import Moments
from crimetrics.learners.settings import Grid, Setting, number, one_of
from crimetrics.learners.tunable import NATIONAL_ROWS
from crimetrics.learners.tuning import draw_folds
from crimetrics.scoring.kernel import Kernel, similarities
from crimetrics.scoring.linear import Linear
from crimetrics.scoring.rule import Rule
from crimetrics.stats.newton import maximize

EXACT_ROWS = 1000
CENTRES = 256
ROWS_AT_ONCE = 1024


class SVM(Learner):
    """Minimises half the squared norm plus `C` times the squared shortfalls from the margin."""

    gives_logit = False
    allowed: ClassVar = {"kernel": one_of("linear", "rbf"), "C": number(1e-6, 10_000)}

    def __init__(self, kernel: str = "linear", C: float = 1.0, random_state: int | None = 0) -> None:
        self.kernel = kernel
        self.C = C
        self.random_state = random_state

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        return {"kernel": ["linear", "rbf"], "C": [0.003, 0.03, 0.3] if rows <= NATIONAL_ROWS else [0.1]}

    def calibration_scores(self, rule: Rule, columns: Floats, event: Bools) -> Floats:
        if self.kernel == "linear":
            return super().calibration_scores(rule, columns, event)
        seed = self.random_state or 0
        return self.out_of_fold_scores(columns, event, draw_folds(event, 5, seed), [self.setting()], seed)[0]

    def caveat(self, rows: int) -> str:
        if self.kernel == "linear" or rows <= EXACT_ROWS:
            return ""
        return (
            f"Above {EXACT_ROWS:,} rows, the SVM's radial kernel is approximated "
            f"through {_centres(rows)} cluster centres (Nyström's method). The fit uses every row."
        )

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Rule]:
        def fit(group: list[Setting]) -> list[Rule]:
            costs = [setting["C"] for setting in group]
            if group[0]["kernel"] == "linear":
                return _linear(columns, event, costs)
            gamma = 1 / (float(Moments.of(columns, event).variances.sum()) or 1.0)
            if len(event) <= EXACT_ROWS:
                return _exact_radial(columns, event, costs, gamma)
            centres = cluster_centres(columns, _centres(len(event)), seed)
            return _approximate_radial(columns, event, costs, gamma, centres)

        return share_fits(settings, "C", fit)


def _centres(rows: int) -> int:
    """Each takes memory for every row."""
    return CENTRES if rows <= NATIONAL_ROWS else CENTRES // 2


class SquaredHinge:
    """The loss is quadratic inside the margin, so only rows that cross it change the curvature."""

    def __init__(self, blocks: list[Floats], event: Bools, norm: Floats) -> None:
        self._blocks, self._norm = blocks, np.pad(norm, (1, 0))
        self._signs = [np.where(event[rows], 1.0, -1.0) for rows in row_blocks(event, ROWS_AT_ONCE)]
        self._inside = [np.zeros(len(block), dtype=bool) for block in blocks]
        self._products = np.zeros_like(self._norm)
        self._best = np.zeros(len(self._norm))

    def solve(self, cost: float) -> tuple[float, Floats]:
        """The intercept and the weights."""
        top = maximize(lambda weights: self._objective(weights, cost), self._best, tolerance=1e-9)
        self._best = top.parameters + top.next_step * top.converged
        return float(self._best[0]), self._best[1:]

    def _objective(self, weights: Floats, cost: float) -> tuple[float, Floats, Floats]:
        gradient = -self._norm @ weights / (2 * cost)
        value = float(weights @ gradient) / 2
        for stored, signs, was_inside in zip(self._blocks, self._signs, self._inside, strict=True):
            block = stored.astype(float, copy=False)
            shortfall = np.maximum(1 - signs * (block @ weights), 0)
            value -= float(shortfall @ shortfall) / 2
            gradient += (signs * shortfall) @ block
            inside = shortfall > 0
            entered, left = block[inside > was_inside], block[inside < was_inside]
            self._products += entered.T @ entered - left.T @ left
            was_inside[:] = inside
        return value, gradient, self._products + self._norm / (2 * cost)


def _linear(columns: Floats, event: Bools, costs: list[float]) -> list[Rule]:
    centre = columns.mean(axis=0)
    blocks = [np.insert(columns[rows] - centre, 0, 1, axis=1) for rows in row_blocks(columns, ROWS_AT_ONCE)]
    fits = map(SquaredHinge(blocks, event, np.eye(len(centre))).solve, costs)
    return [Linear(intercept - float(centre @ weights), weights) for intercept, weights in fits]


def _exact_radial(columns: Floats, event: Bools, costs: list[float], gamma: float) -> list[Rule]:
    """The squared hinge is a hard margin with 1/(2C) added to the kernel's diagonal."""
    from sklearn.svm import SVC

    kernel, rules = similarities(columns, columns, gamma), list[Rule]()
    for cost in costs:
        fit = SVC(kernel="precomputed", C=1e12).fit(kernel + np.eye(len(event)) / (2 * cost), event)
        rules.append(Kernel(float(fit.intercept_[0]), fit.dual_coef_[0], columns[fit.support_], gamma))
    return rules


def _approximate_radial(
    columns: Floats, event: Bools, costs: list[float], gamma: float, centres: Floats
) -> list[Rule]:
    blocks: list[Floats] = [
        np.insert(similarities(columns[rows], centres, gamma).astype(np.float32), 0, 1, axis=1)
        for rows in row_blocks(columns, ROWS_AT_ONCE)
    ]
    norm = similarities(centres, centres, gamma) + 1e-6 * np.eye(len(centres))
    return [Kernel(*fit, centres, gamma) for fit in map(SquaredHinge(blocks, event, norm).solve, costs)]
