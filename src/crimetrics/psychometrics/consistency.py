"""Alpha, omega and each item against the rest, from the items' covariances."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, stdtrit

from crimetrics.arrays import Floats
from crimetrics.errors import InputError
from crimetrics.psychometrics.factor import fit_omega
from crimetrics.psychometrics.findings import UNKNOWN, Consistency, ItemFit
from crimetrics.psychometrics.intervals import below_one
from crimetrics.report.wording import listed
from crimetrics.scoring.checklist import Checklist, Item
from crimetrics.stats.estimate import Z95, Estimate

FEWEST_PEOPLE = 3
_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Moments:
    """Each covariance comes from the people rated on both items. Filling gaps in would flatter the scale."""

    centred: Floats
    """0 where omitted."""
    gapped: Floats
    """For the rows with a gap, 1 where rated."""
    gapped_rows: np.ndarray
    means: Floats
    pairs: Floats
    covariances: Floats

    @classmethod
    def of(cls, ratings: Floats) -> "Moments":
        omitted = np.isnan(ratings)
        rows = np.flatnonzero(omitted.any(axis=1))
        rated = 1.0 - omitted[rows]
        pairs = rated.T @ rated + (len(ratings) - len(rows))
        centred = np.where(omitted, 0.0, ratings)
        means = centred.sum(axis=0) / pairs.diagonal()
        centred -= means
        centred[rows] *= rated
        sums = centred[rows].T @ (rated - 1)
        products = centred.T @ centred - sums * sums.T / np.maximum(pairs, 1)
        return cls(centred, rated, rows, means, pairs, products / np.maximum(pairs - 1, 1))

    def variance(self, gradient: Floats) -> tuple[float, float]:
        """Of a statistic with this gradient in the covariances, with Satterthwaite's degrees of freedom.

        It holds whatever the items' distributions. Where few people supply it, it is itself uncertain.
        """
        each = gradient / self.pairs
        blocks = np.split(self.centred, range(_BLOCK, len(self.centred), _BLOCK))
        influence = np.concatenate([np.einsum("ij,ij->i", block @ each, block) for block in blocks])
        expected = np.full(len(influence), np.vdot(each, self.covariances))
        expected[self.gapped_rows] = np.einsum(
            "ij,ij->i", self.gapped @ (each * self.covariances), self.gapped
        )
        # As in the jackknife, a person counts more by their share of the totals' variance.
        pull, n = self.centred.sum(axis=1) ** 2, len(influence)
        influence = (influence - expected) / np.maximum(1 - pull / max(pull.sum(), 1e-300), 0.5)
        squares = (influence - influence.mean()) ** 2
        df = 2 * n * squares.mean() ** 2 / max(squares.var(), 1e-300)
        return float(squares.sum()), float(np.clip(df, 1, n - 1))


def consistency(name: str, checklist: Checklist, ratings: Floats, people: int) -> Consistency:
    """`ratings` are as the file has them. With fewer `people` than rows, the intervals count people."""
    totals = checklist.complete(ratings).sum(axis=1)
    items, moments = _varying(checklist, ratings)
    constant = tuple(item.name for item in checklist.items if item not in items)
    if len(items) < 2:
        raise InputError(
            f"{name} needs two items that vary, but everyone has the same rating on {listed(constant)}.",
            "items",
        )
    if moments.pairs.min() < FEWEST_PEOPLE:
        pair = np.unravel_index(moments.pairs.argmin(), moments.pairs.shape)
        names = listed(dict.fromkeys(items[at].name for at in pair))
        raise InputError(
            f"Fewer than {FEWEST_PEOPLE} people are rated on {names}. Leave an item out.", "items"
        )
    covariances, k = moments.covariances, len(items)
    variances, rest, item_rest = covariances.diagonal(), _rest_variances(covariances), _item_rest(covariances)
    omega, loadings, problem = _omega(moments, people)
    fits = tuple(
        ItemFit(
            item.name,
            item.title,
            int(moments.pairs[at, at]),
            float(moments.means[at]),
            math.sqrt(variances[at]),
            _known(item_rest[at]),
            _alpha(k - 1, variances.sum() - variances[at], rest[at]),
            loadings[at],
        )
        for at, item in enumerate(items)
    )
    alpha, correlations = _alpha(k, variances.sum(), covariances.sum()), _correlations(covariances)
    signs, sd = _directions(covariances, people), float(totals.std(ddof=1))
    return Consistency(
        name=name,
        n=len(ratings),
        mean=float(totals.mean()),
        sd=sd,
        alpha=_feldt(alpha, moments, people / len(ratings)),
        omega=omega,
        mean_r=float((correlations.sum() - k) / (k * (k - 1))),
        sem=sd * math.sqrt(1 - alpha) if alpha is not None and 0 <= alpha <= 1 else None,
        items=fits,
        constant=constant,
        against=tuple(item.name for item, sign in zip(items, signs, strict=True) if sign < 0),
        alpha_if_turned=_alpha(k, variances.sum(), float(signs @ covariances @ signs)),
        omega_problem=problem,
        gaps=len(moments.gapped_rows),
    )


def runs_against(checklist: Checklist, ratings: Floats) -> list[str]:
    """The names of the items that clearly run against the others."""
    items, moments = _varying(checklist, ratings)
    signs = _directions(moments.covariances, len(ratings)) if len(items) > 1 else np.ones(len(items))
    return [item.name for item, sign in zip(items, signs, strict=True) if sign < 0]


def _varying(checklist: Checklist, ratings: Floats) -> tuple[list[Item], Moments]:
    varies = np.fmax.reduce(ratings, initial=-np.inf) > np.fmin.reduce(ratings, initial=np.inf)
    items = [item for item, keep in zip(checklist.items, varies, strict=True) if keep]
    counted = ratings.T[varies]
    for at, item in enumerate(items):
        counted[at] = item.counted(counted[at])
    return items, Moments.of(counted.T)


def _directions(covariances: Floats, people: int) -> Floats:
    """-1 for each item that clearly runs against most others, and otherwise 1.

    Several such items hide one another in the plain total, so the first principal component judges them.
    """
    component = np.linalg.eigh(_correlations(covariances))[1][:, -1]
    signs = np.where(component < 0, -1.0, 1.0)
    signs *= np.sign(signs.sum()) or signs[0]
    clear = _item_rest(covariances * np.outer(signs, signs)) > Z95 / math.sqrt(people)
    return np.where(clear, signs, 1.0)


def _correlations(covariances: Floats) -> Floats:
    sd = np.sqrt(covariances.diagonal())
    return covariances / np.outer(sd, sd)


def _rest_variances(covariances: Floats) -> Floats:
    """For each item, the variance of the others' sum."""
    return covariances.sum() - 2 * covariances.sum(axis=1) + covariances.diagonal()


def _item_rest(covariances: Floats) -> Floats:
    variances, sums, rest = covariances.diagonal(), covariances.sum(axis=1), _rest_variances(covariances)
    return (sums - variances) / np.sqrt(np.where(rest > 1e-12 * variances, rest * variances, np.nan))


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _alpha(k: int, item_variance: float, total_variance: float) -> float | None:
    if k < 2 or total_variance <= 1e-12 * item_variance:
        return None
    return float(k / (k - 1) * (1 - item_variance / total_variance))


def _feldt(alpha: float | None, moments: Moments, share: float) -> Estimate:
    """Feldt's interval assumes normal items. Skewed ones vary more, so they count as fewer people."""
    if alpha is None or alpha > 1 - 1e-12:
        return Estimate(alpha)
    k, total = len(moments.means), moments.covariances.sum()
    gradient = k / (k - 1) * (moments.covariances.trace() / total - np.eye(k)) / total
    variance, df = moments.variance(gradient)
    variance *= (stdtrit(df, 0.975) / stdtrit(len(moments.centred) - 1, 0.975)) ** 2
    worth = 1 + 2 * k / (k - 1) * (1 - alpha) ** 2 / max(variance, 1e-300)
    people = max(min(float(moments.pairs.mean()), worth) * share, 2)
    low, high = 1 - (1 - alpha) * fdtri(people - 1, (people - 1) * (k - 1), [0.975, 0.025])
    return Estimate(alpha, (float(low), float(high)))


def _omega(moments: Moments, people: int) -> tuple[Estimate, list[float | None], str]:
    k = len(moments.means)
    if k < 3:
        return UNKNOWN, [None] * k, "it needs three items"
    if (fit := fit_omega(moments.covariances)) is None:
        return UNKNOWN, [None] * k, "one factor has no proper fit, as with few people or near-identical items"
    omega, gradient, loadings = fit
    variance, df = moments.variance(gradient)
    se = math.sqrt(variance * len(moments.centred) / people)
    return below_one(omega, se, min(people, df + 1), floor=0.0), loadings.tolist(), ""
