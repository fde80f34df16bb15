"""Coordinates in which a regression's units and correlations do not matter."""

import numpy as np

from crimetrics.arrays import Floats


def orthonormalising(products: Floats) -> Floats | None:
    """The matrix that makes terms with these cross-products orthonormal, or None if they are collinear."""
    lengths = np.sqrt(np.diag(products))
    if not lengths.all():
        return None
    variances, axes = np.linalg.eigh(products / np.outer(lengths, lengths))
    return axes / np.sqrt(variances) / lengths[:, None] if variances[0] > 1e-13 else None
