"""Finding each model's highest maximum."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.newton import Maximum, maximize
from crimetrics.surveys.itemcount.diagnosis import diagnose
from crimetrics.surveys.itemcount.likelihood import Likelihood
from crimetrics.surveys.itemcount.model import DEPENDENCES, Extensions, Model
from crimetrics.surveys.itemcount.patterns import Patterns
from crimetrics.surveys.itemcount.starts import fixed_starts, start_from

REACH = 2.0
ROUGH = 1e-3, 30
"""The promised gain in log-likelihood, or the steps, at which the starts stop to be compared."""
FINE = 1e-10, 100
CLOSE = 0.1
"""Logits within which two climbs have met."""
SETTLED = 0.03
"""After a step this short, Newton's method is as near the top as a rough maximum is."""
MANY_ROWS = 16_000
THINNING = 8
EDGE = 8.0
"""Logits beyond which a parameter is taken to be running off to the boundary."""
AS_GOOD = 1.92
"""A maximum whose log-likelihood is this close to the highest lies within the 95% likelihood interval."""


class Search:
    """A model also starts from the maxima of those just inside it, so it does not fit worse than they do.

    Those are fitted when needed, which makes a model's fit the same whichever others are asked for.
    """

    def __init__(self, patterns: Patterns, extensions: Extensions) -> None:
        self.patterns, self.extensions = patterns, extensions
        self._thinned = patterns.thinned(len(patterns) // THINNING) if len(patterns) > MANY_ROWS else None
        self._found: dict[Model, tuple[Likelihood, Maximum]] = {}
        self.rivals: dict[Model, tuple[Maximum, ...]] = {}
        """For a model with an outcome, the maxima that fit about as well as the highest."""

    def fit(self, model: Model) -> tuple[Likelihood, Maximum]:
        if model not in self._found:
            likelihood = Likelihood(self.patterns, model, self.extensions)
            self._found[model] = likelihood, self._above_binomial(likelihood, self._highest(likelihood))
        return self._found[model]

    def _highest(self, likelihood: Likelihood) -> Maximum:
        starts = self._advanced(likelihood, self._starts(likelihood))
        if self.patterns.outcome is not None:
            return self._highest_interior(likelihood, starts)
        if len(starts) > 1:
            tops: list[Maximum] = []
            for start in starts:
                tops.append(climb(likelihood, start, *ROUGH, until=partial(_joins, tops)))
            starts = [max(tops, key=lambda top: top.value).parameters]
        return climb(likelihood, starts[0], *FINE)

    def _highest_interior(self, likelihood: Likelihood, starts: list[Floats]) -> Maximum:
        """On the boundary the trait follows from the covariates, and is just one more term for the outcome.

        Such a fit gives way to an interior one that is about as good.
        """
        rough = sorted((climb(likelihood, start, *ROUGH) for start in starts), key=lambda top: -top.value)
        tops: list[Maximum] = []
        for each in rough:
            if not tops or tops[0].value - AS_GOOD < each.value < tops[-1].value - 0.01:
                tops.append(climb(likelihood, each.parameters, *FINE))
        self.rivals[likelihood.model] = tuple(tops)
        interior = [top for top in tops if diagnose(likelihood, top).prevalence_holds]
        return max(interior or tops, key=lambda top: top.value)

    def _starts(self, likelihood: Likelihood) -> list[Floats]:
        model = likelihood.model
        if model.dependence == "none":
            return fixed_starts(likelihood, {})
        independent, top = self.fit(replace(model, dependence="none"))
        starts = fixed_starts(likelihood, independent.split(top.parameters))
        inner, top = self.fit(replace(model, dependence=DEPENDENCES[DEPENDENCES.index(model.dependence) - 1]))
        nested = start_from(likelihood, inner, top.parameters)
        return starts if nested is None else [nested, *starts]

    def _advanced(self, likelihood: Likelihood, starts: list[Floats]) -> list[Floats]:
        """In a long file, each start first climbs on a part of the rows, and those that meet become one."""
        if self._thinned is None:
            return starts
        part, advanced = replace(likelihood, patterns=self._thinned), list[Floats]()

        def is_decided(start: Floats, parameters: Floats, step: Floats, _: float) -> bool:
            ahead = parameters + step
            # The part's own sampling error is larger than a step within which climbs have met.
            return _meets(ahead, [parameters, *advanced]) or _has_run_off(start, parameters)

        for start in starts:
            reached = climb(part, start, *ROUGH, until=partial(is_decided, start)).estimates
            # The part may end on a boundary that the whole would not, and there is no climbing back.
            reached = start if _has_run_off(start, reached) else reached
            if not _meets(reached, advanced):
                advanced.append(reached)
        return advanced

    def _above_binomial(self, likelihood: Likelihood, top: Maximum) -> Maximum:
        binomial = replace(likelihood.model, control="binomial")
        if not binomial.lies_within(likelihood.model, self.patterns.items, has_covariates=True):
            return top
        inner, inner_top = self.fit(binomial)
        start = start_from(likelihood, inner, inner_top.parameters)
        if start is None or top.value > inner_top.value + 1e-6:
            return top
        # A fit that has run off to the binomial is too far out to see that it would gain by leaving it.
        if top.value > inner_top.value - 1e-6 and likelihood(start)[0] < inner_top.value + 1e-6:
            return top
        return max(top, climb(likelihood, start, *FINE), key=lambda each: each.value)


def climb(
    likelihood: Likelihood,
    start: Floats,
    tolerance: float,
    steps: int,
    until: Callable[[Floats, Floats, float], bool] | None = None,
) -> Maximum:
    rescue = likelihood.complete_information
    return maximize(
        likelihood, start, tolerance=tolerance, max_steps=steps, until=until, reach=REACH, rescue=rescue
    )


def has_settled(step: Floats) -> bool:
    return bool(np.abs(step).max() < SETTLED)


def _joins(tops: Sequence[Maximum], parameters: Floats, step: Floats, value: float) -> bool:
    """Whether a climb is about to reach a maximum that has been found already."""
    return _meets(parameters + step, [top.parameters for top in tops if top.converged and top.value > value])


def _meets(parameters: Floats, others: Sequence[Floats]) -> bool:
    inside = parameters.clip(-EDGE, EDGE)
    return any(np.abs(inside - other.clip(-EDGE, EDGE)).max() < CLOSE for other in others)


def _has_run_off(start: Floats, reached: Floats) -> bool:
    return bool(((np.abs(reached) >= EDGE) & (np.abs(start) < EDGE)).any())
