"""Coordinates in which a regression's units and correlations do not matter."""

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.products import cross_products


def orthonormalising(terms: Floats, mass: Floats) -> Floats | None:
    """The matrix that makes the weighted terms, each a row, orthonormal, or None if they are collinear."""
    products = cross_products(terms, mass)
    lengths = np.sqrt(np.diag(products))
    if not lengths.all():
        return None
    variances, axes = np.linalg.eigh(products / np.outer(lengths, lengths))
    return axes / np.sqrt(variances) / lengths[:, None] if variances[0] > 1e-13 else None
