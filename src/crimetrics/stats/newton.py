"""One Newton–Raphson maximiser for every likelihood."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crimetrics.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats, Floats]]
"""From parameters to the log-likelihood, its gradient and the information (minus the Hessian)."""

MAX_HALVINGS = 30
HALVINGS_BEFORE_RESCUE = 4


@dataclass(frozen=True)
class Maximum:
    parameters: Floats
    value: float
    information: Floats
    next_step: Floats
    """Negligible at an interior maximum; still long where the supremum lies at infinity."""
    converged: bool

    @property
    def estimates(self) -> Floats:
        """The parameters after the step that is still to come, which squares their error."""
        return self.parameters + self.next_step if self.converged else self.parameters


def maximize(
    objective: Objective,
    start: Floats,
    *,
    tolerance: float = 1e-12,
    max_steps: int = 100,
    until: Callable[[Floats, Floats, float], bool] | None = None,
    reach: float = np.inf,
    rescue: Callable[[Floats], Floats] | None = None,
) -> Maximum:
    """Climb until a further step promises a gain below `tolerance`.

    `until` may end the climb sooner, given the parameters, the step to come and the value.

    Two options serve a likelihood that is not concave. `reach` limits the first step along each axis of
    the curvature, and later ones to twice the step before. Where Newton's step does not climb, the step
    is taken with the information that `rescue` gives instead: the complete data's makes it an EM step.
    """
    parameters, radius = start, reach
    value, gradient, information = objective(parameters)
    for _ in range(max_steps):
        step = _ascent_step(gradient, information, radius)
        if gradient @ step < tolerance or (until and until(parameters, step, value)):
            return Maximum(parameters, value, information, step, converged=True)
        climb = _climb(objective, parameters, value, step, HALVINGS_BEFORE_RESCUE if rescue else MAX_HALVINGS)
        if climb is None and rescue:
            step = _ascent_step(gradient, rescue(parameters), radius)
            climb = _climb(objective, parameters, value, step, MAX_HALVINGS)
        if climb is None:
            break
        step, (value, gradient, information) = climb
        parameters, radius = parameters + step, max(reach, 2 * np.abs(step).max())
    step = _ascent_step(gradient, information, radius)
    return Maximum(parameters, value, information, step, converged=False)


def with_secants(objective: Objective) -> Objective:
    """For an information that is only approximate: correct it along the last few steps, as BFGS does."""
    seen: deque[tuple[Floats, Floats]] = deque(maxlen=4)

    def corrected(parameters: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = objective(parameters)
        if np.isfinite(value):
            seen.append((parameters, gradient))
            for (start, first), (end, second) in pairwise(seen):
                step, fall = end - start, first - second
                expected = information @ step
                if min(step @ fall, step @ expected) > 0:
                    scaled = np.array([fall / (step @ fall), -expected / (step @ expected)])
                    information = information + np.array([fall, expected]).T @ scaled
        return value, gradient, information

    return corrected


def _climb(
    objective: Objective, parameters: Floats, value: float, step: Floats, tries: int
) -> tuple[Floats, tuple[float, Floats, Floats]] | None:
    """The step, halved until it does not descend, and the objective at its end."""
    for _ in range(tries):
        trial = objective(parameters + step)
        # Near the top, a true gain can be smaller than the rounding of the sum.
        if trial[0] >= value - 1e-13 * abs(value):
            return step, trial
        step = step / 2
    return None


def _ascent_step(gradient: Floats, information: Floats, radius: float) -> Floats:
    with suppress(np.linalg.LinAlgError):
        np.linalg.cholesky(information)
        step = np.linalg.solve(information, gradient)
        if radius == np.inf or math.hypot(*step) <= radius:
            return step
    # Where it is not concave, reflecting the negative curvatures still points uphill.
    curvatures, axes = np.linalg.eigh(information)
    floor = (1e-10 if radius == np.inf else 1e-14) * max(np.abs(curvatures).max(), 1.0)
    return axes @ np.clip(axes.T @ gradient / np.maximum(np.abs(curvatures), floor), -radius, radius)


def less_penalty(
    found: tuple[float, Floats, Floats], parameters: Floats, penalty: Floats | None
) -> tuple[float, Floats, Floats]:
    """An objective's value, gradient and information, less half the quadratic form of `penalty`."""
    if penalty is None:
        return found
    (value, gradient, information), pull = found, penalty @ parameters
    return value - float(parameters @ pull) / 2, gradient - pull, information + penalty
