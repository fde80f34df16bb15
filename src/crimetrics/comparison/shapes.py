"""The additive model's curves, tests of their nonlinearity, and the term that would straighten each."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.comparison.fitting import Study
from crimetrics.data.encoding import Encoder, Input
from crimetrics.data.expressions import evaluate, quote_name
from crimetrics.data.text import number_text
from crimetrics.learners.gam import GAM
from crimetrics.learners.logistic import logistic_rule
from crimetrics.learners.recipe import Recipe
from crimetrics.scoring.rule import Rule
from crimetrics.stats.logistic import expit
from crimetrics.stats.smoothing import inner_grid

LEVEL = 0.01
"""Of the tests together."""
KNOT_QUANTILES = (0.2, 0.4, 0.6, 0.8)
SMOOTH_ENOUGH = 0.8
"""A smooth transform is preferred to a corner if it explains this share as much."""
ROWS_AT_ONCE = 8_192


@dataclass(frozen=True, eq=False)
class Shape:
    input: Input
    x: Floats
    effect: Floats
    """On the logit, against the average person."""
    straight: Floats
    """The same in logistic regression with the terms as they are."""
    p: float
    transform: str | None
    """A term to add, if the nonlinearity is beyond chance."""


@dataclass(frozen=True, eq=False)
class Nonlinearity:
    """The terms that might be added for one input: corners, which are tested, and smooth transforms."""

    at: int
    grid: Floats
    corners: list[str]
    smooth: list[str]

    @property
    def terms(self) -> list[str]:
        return [*self.corners, *self.smooth]


def shapes(study: Study, gam: Recipe) -> list[Shape]:
    cases, training = study.cases, study.design.training
    encoder, columns = cases.encoder(training)
    event, values = cases.event[training], cases.values.compress(training, axis=1)
    found = (_nonlinearity(at, each, values[at], cases.values[at]) for at, each in enumerate(cases.inputs))
    candidates = [candidate for candidate in found if candidate and (candidate.at,) in encoder.sources]
    if not candidates:
        return []
    cohort = cases.cohort.take(training)
    if cohort.horizons:
        from crimetrics.learners.survival.discrete import DiscreteGAM

        columns, event, _, rows = DiscreteGAM.expanded(columns, DiscreteGAM.causes(cohort)[0])
        values = values.take(rows, axis=1)
    additive, linear = GAM(**gam.setting).fit_rule(columns, event), logistic_rule(columns, event)
    products = _cross_products(columns, additive.score(columns), event, candidates, cases.inputs, values)
    tests = _forward_tests(products, columns.shape[1] + 1, candidates, cohort.n_people / len(cohort))
    # Rows are in the order of their hash, so the first are as good as a random sample.
    typical = columns[:ROWS_AT_ONCE]
    curves = (_curves(rule, encoder, candidates, typical) for rule in (additive, linear))
    return [
        Shape(cases.inputs[candidate.at], candidate.grid, effect, straight, *tests[candidate.at])
        for candidate, effect, straight in zip(candidates, *curves, strict=True)
    ]


def _nonlinearity(at: int, each: Input, line: Floats, all_rows: Floats) -> Nonlinearity | None:
    known = line[~np.isnan(line)]
    if each.kind == "category" or len(distinct := np.unique(known)) < 3:
        return None
    grid = inner_grid(known)
    if each.levels or (distinct == distinct.round()).all():
        grid = grid[np.isin(grid, each.numbers) if each.levels else grid == grid.round()]
    inside = grid[(grid > distinct[0]) & (grid < distinct[-1])]
    if len(grid) < 3 or not len(inside):
        return None
    knots = np.unique(inside[np.abs(inside - np.quantile(known, KNOT_QUANTILES)[:, None]).argmin(axis=1)])
    name, lowest = quote_name(each.name), float(np.nanmin(all_rows))
    smooth = [f"log({name})"] if lowest > 0 else [f"log1p({name})"] if lowest == 0 else []
    smooth += [f"I({name}^2)", *([f"sqrt({name})"] if lowest >= 0 else [])]
    corners = [f"abs({name} {'+' if knot < 0 else '-'} {number_text(abs(knot))})" for knot in knots]
    return Nonlinearity(at, grid, corners, smooth)


def _cross_products(
    columns: Floats,
    logits: Floats,
    event: Bools,
    candidates: list[Nonlinearity],
    inputs: tuple[Input, ...],
    values: Floats,
) -> Floats:
    """Of the intercept, the columns, the candidate terms and the outcome, linearised at the GAM's fit."""
    total = np.zeros(())
    centres = None
    for start in range(0, len(event), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        named = {each.name: line[rows] for each, line in zip(inputs, values, strict=True)}
        added = np.ma.masked_invalid(
            [evaluate(term, named) for candidate in candidates for term in candidate.terms]
        )
        centres = added.mean(axis=1, keepdims=True).filled(0) if centres is None else centres
        risks = expit(logits[rows])
        spread = np.sqrt(np.maximum(risks * (1 - risks), 1e-6))
        block = np.vstack([np.ones(len(spread)), columns[rows].T, (added - centres).filled(0)]) * spread
        block = np.vstack([block, logits[rows] * spread + (event[rows] - risks) / spread])
        total = total + block @ block.T
    scale = np.append(np.sqrt(np.diag(total)[:-1]).clip(1e-300), 1)
    return total / scale / scale[:, None]


def _forward_tests(
    products: Floats, fitted: int, candidates: list[Nonlinearity], independent_share: float
) -> dict[int, tuple[float, str | None]]:
    """The clearest nonlinearity is allowed for before the next is tested, lest a correlate be blamed."""
    from scipy.special import chdtrc

    products = _allow_for(products, np.arange(fitted))
    ends = fitted + np.cumsum([len(candidate.terms) for candidate in candidates])
    waiting = {b.at: (b, np.arange(end - len(b.terms), end)) for b, end in zip(candidates, ends, strict=True)}
    tests: dict[int, tuple[float, str | None]] = {}
    while waiting:
        scores = {at: _score(products, own[: len(b.corners)]) for at, (b, own) in waiting.items()}
        chances = {at: float(chdtrc(max(df, 1), x * independent_share)) for at, (x, df) in scores.items()}
        clearest = min(waiting, key=lambda at: (chances[at], -scores[at][0]))
        if chances[clearest] > LEVEL / len(candidates):
            return tests | {at: (p, None) for at, p in chances.items()}
        candidate, own = waiting.pop(clearest)
        gains = np.array([_score(products, own[[place]])[0] for place in range(len(own))])
        gains[: len(candidate.corners)] *= SMOOTH_ENOUGH
        tests[clearest] = chances[clearest], candidate.terms[gains.argmax()]
        products = _allow_for(products, own)
    return tests


def _whitened(products: Floats, terms: np.ndarray) -> Floats:
    """Every variable's products with an orthonormal basis of the terms."""
    sizes, axes = np.linalg.eigh(products[np.ix_(terms, terms)])
    new = sizes > 1e-7
    return (axes[:, new] / np.sqrt(sizes[new])).T @ products[terms]


def _score(products: Floats, terms: np.ndarray) -> tuple[float, int]:
    along = _whitened(products, terms)[:, -1]
    return float(along @ along), len(along)


def _allow_for(products: Floats, terms: np.ndarray) -> Floats:
    along = _whitened(products, terms)
    return products - along.T @ along


def _curves(rule: Rule, encoder: Encoder, candidates: list[Nonlinearity], typical: Floats) -> list[Floats]:
    """Both rules are additive, so an input's curve is the sum of its own columns' parts."""

    def parts(matrix: Floats) -> Floats:
        found = rule.parts(matrix)
        assert found is not None
        return found

    average, curves = parts(typical).mean(axis=0), []
    for candidate in candidates:
        values = np.full((len(encoder.inputs), len(candidate.grid)), np.nan)
        values[candidate.at] = candidate.grid
        matrix = np.zeros((len(candidate.grid), len(average)))
        encoder.rewrite(matrix, values, only=candidate.at)
        own = [at for at, sources in enumerate(encoder.sources) if sources == (candidate.at,)]
        curves.append((parts(np.nan_to_num(matrix, posinf=0, neginf=0)) - average)[:, own].sum(axis=1))
    return curves
