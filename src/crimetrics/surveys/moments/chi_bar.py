"""Testing that none of several correlated estimates is truly negative (Kudo, 1963; Wolak, 1991)."""

from itertools import combinations

import numpy as np

from crimetrics.arrays import Floats, Ints

MOST_EXACT = 6
"""Beyond this many estimates, the mixture's weights are simulated."""
DRAWS = 20_000
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(16)


def none_negative_p(estimates: Floats, covariance: Floats, freedom: float = np.inf) -> float:
    """The chi-bar-square p-value. `freedom` is that of the covariance, whose diagonal must be positive."""
    if (estimates >= 0).all():
        return 1.0
    spread = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spread, spread)
    pull = _multipliers((estimates / spread)[:, None], correlation, 1e-10)[:, 0]
    distance, binding = pull @ correlation @ pull, np.arange(1, len(estimates) + 1)
    return float(mixture_weights(correlation)[1:] @ wald_p(distance, binding, freedom))


def wald_p(statistic: float, df: Ints | int, freedom: float) -> Floats:
    """In Hotelling's form where the covariance has finite `freedom`, as it may rest on few clusters."""
    from scipy.special import chdtrc, fdtrc

    if np.isinf(freedom):
        return chdtrc(df, statistic)
    left = np.maximum(freedom - df + 1, 1)
    return fdtrc(df, left, statistic * left / (df * freedom))


def mixture_weights(correlation: Floats) -> Floats:
    """The chance that 0, 1, ... of the constraints bind, when every true value is 0."""
    size = len(correlation)
    if size > MOST_EXACT or np.linalg.eigvalsh(correlation)[0] < 1e-3:
        return simulated_weights(correlation)
    precision, weights = np.linalg.inv(correlation), []
    for binding in range(size + 1):
        # In the reverse of their own order, the larger subsets are the complements of the smaller ones.
        bound, free = _blocks(correlation, binding), _blocks(precision, size - binding)[::-1]
        weights.append(_orthant(np.linalg.inv(bound)) @ _orthant(np.linalg.inv(free)))
    return np.array(weights)


def simulated_weights(correlation: Floats) -> Floats:
    variances, axes = np.linalg.eigh(correlation)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    draws = root @ np.random.default_rng(0).standard_normal((len(root), DRAWS))
    binding = (_multipliers(draws, correlation, 1e-2) > 0).sum(axis=0)
    return np.bincount(binding, minlength=len(root) + 1) / DRAWS


def _multipliers(points: Floats, correlation: Floats, tolerance: float) -> Floats:
    """Lagrange multipliers of each column's projection on the positive orthant, by coordinate descent."""
    pull = np.zeros_like(points)
    for _ in range(500):
        before = pull.copy()
        for at, row in enumerate(correlation):
            pull[at] = np.maximum(pull[at] - points[at] - row @ pull, 0)
        if np.abs(pull - before).max() < tolerance:
            break
    return pull


def _blocks(matrix: Floats, size: int) -> Floats:
    subsets = np.array(list(combinations(range(len(matrix)), size)), dtype=int)
    return matrix[subsets[:, :, None], subsets[:, None, :]]


def _orthant(covariances: Floats) -> Floats:
    """The chance that a centred normal vector is all positive, for a stack of matrices (Plackett, 1954)."""
    size = covariances.shape[-1]
    spread = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))
    correlations = covariances / (spread[..., :, None] * spread[..., None, :])
    pairs = list(combinations(range(size), 2))
    if size <= 3:
        angles = sum((np.arcsin(correlations[..., i, j]) for i, j in pairs), np.zeros(spread.shape[:-1]))
        return (1 + angles * 2 / np.pi) / 2**size
    # Integrate along the path from independence, with nodes that crowd towards its steep end.
    remaining = (1 - _NODES) / 2
    along, widths = 1 - remaining**2, _NODE_WEIGHTS * remaining
    order = np.array([[*pair, *(at for at in range(size) if at not in pair)] for pair in pairs])
    ends = correlations[..., order[:, :, None], order[:, None, :]]
    path = np.eye(size) + along[:, None, None] * (ends[..., None, :, :] - np.eye(size))
    cross = path[..., :2, 2:]
    given_pair = path[..., 2:, 2:] - cross.swapaxes(-1, -2) @ np.linalg.solve(path[..., :2, :2], cross)
    slopes = ends[..., 0, 1, None] / (2 * np.pi * np.sqrt(1 - path[..., 0, 1] ** 2))
    return 0.5**size + (slopes * _orthant(given_pair)).sum(axis=-2) @ widths
