"""What the likelihood's shape at its maximum says about which numbers can be trusted."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.newton import Maximum
from crimetrics.surveys.itemcount.likelihood import Likelihood

Status = Literal["interior", "boundary", "unidentified", "unconverged"]

FLAT = 1e-3
"""Less information than this means a standard error above 30 logits per standard deviation."""
FAR = 6.0
"""Logits along the flat directions beyond which the fit is running off to infinity."""
INVOLVED = 0.01


@dataclass(frozen=True, eq=False)
class Diagnosis:
    status: Status
    flat: Floats
    """Orthonormal columns: the directions in which the data do not hold the parameters."""
    inverse_information: Floats
    """The inverse of the information in the directions that are not flat."""
    coefficients_hold: bool
    """Whether the coefficients that are not flat have standard errors."""
    prevalence_holds: bool
    """Whether prevalences have standard errors: no flat direction concerns the trait."""

    def slack(self, gradient: Floats) -> float:
        """How much a quantity with this gradient changes over one logit of the flat directions."""
        return math.hypot(*gradient @ self.flat)

    def determines(self, gradient: Floats) -> bool:
        return self.slack(gradient) <= INVOLVED * math.hypot(*gradient)


def diagnose(likelihood: Likelihood, top: Maximum) -> Diagnosis:
    if _outnumbers_the_counts(likelihood):
        # The search can end anywhere along such a ridge, even at an end, where it looks like a boundary.
        return Diagnosis("unidentified", np.eye(likelihood.size), top.information * 0, False, False)
    curvatures, axes = np.linalg.eigh(top.information)
    is_flat = curvatures < max(FLAT, 1e-8 * likelihood.patterns.mass.sum())
    flat, firm = axes[:, is_flat], axes[:, ~is_flat]
    status: Status = "interior" if top.converged else "unconverged"
    if np.linalg.norm(top.parameters @ flat) > FAR:
        status = "boundary"
    elif is_flat.any() and top.converged:
        status = "unidentified"
    fragile = [flat[at][likelihood.parts[name].fragile] for name, at in likelihood.places.items()]
    coefficients_hold = top.converged and bool(np.linalg.norm(np.vstack(fragile)) < INVOLVED)
    trait = likelihood.places[likelihood.trait.name]
    prevalence_holds = coefficients_hold and bool(np.linalg.norm(flat[trait]) < INVOLVED)
    return Diagnosis(
        status, flat, (firm / curvatures[~is_flat]) @ firm.T, coefficients_hold, prevalence_holds
    )


def _outnumbers_the_counts(likelihood: Likelihood) -> bool:
    """Whether the counts have too few shares for all the parameters, which no prior makes up for."""
    patterns = likelihood.patterns
    if not likelihood.extensions.bias_the_means or patterns.outcome is not None:
        return False
    return patterns.admits is None and likelihood.size > patterns.free_shares
