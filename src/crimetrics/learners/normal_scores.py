"""Columns as normal scores, since counts of offences have tails that would dominate a network."""

from statistics import NormalDist

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.learners.bins import quantile_points
from crimetrics.scoring.points import LevelPoints

KNOTS = 50
FEWEST_AT_AN_END = 5
"""So many rows share each end's score, so that a saved model holds no one's extreme value."""


def normal_scores(columns: Floats) -> LevelPoints:
    """At quantiles of each column, the normal deviate of its mid-rank."""
    levels, points = [], []
    end = min(FEWEST_AT_AN_END - 1, (len(columns) - 1) // 2)
    for line in map(np.sort, columns.T):
        line.clip(line[end], line[-1 - end], out=line)
        levels.append(quantile_points(line, KNOTS))
        ranks = np.searchsorted(line, levels[-1]) + np.searchsorted(line, levels[-1], side="right") + 1
        points.append(np.array([*map(NormalDist().inv_cdf, (ranks / 2 / (len(line) + 1)).tolist())]))
    return LevelPoints(tuple(levels), tuple(points))
