"""Fixed starting values, spread over the places where a mixture's maxima tend to lie."""

from collections.abc import Mapping

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.stats.logistic import logit
from crimetrics.surveys.itemcount.likelihood import Likelihood

# Pairs of a prevalence (None for the difference in means) and of how many standard deviations higher
# the control count is with the trait. The search adds the maxima of the models inside each model.
STARTS: dict[str, tuple[tuple[float | None, float], ...]] = {
    "none": ((None, 0), (0.5, 0)),
    "shift": ((None, 2), (None, -2), (0.5, 0)),
    "full": ((None, 2), (0.02, 0), (0.5, -2)),
}
EFFECT = 2.0
"""A strong effect of the trait on an outcome, in logits or standard deviations."""


def fixed_starts(likelihood: Likelihood, fitted: Mapping[str, Floats]) -> list[Floats]:
    """`fitted` holds each part's parameters in the model without dependence, if that has been fitted."""
    patterns, control = likelihood.patterns, likelihood.control
    table, distribution = patterns.table, control.distribution
    means = table @ np.arange(table.shape[1]) / table.sum(axis=1)
    differences = 1 - (means[1:] - means[0]) if patterns.reverse else means[1:] - means[0]
    shares = _scaled(table[0, :-1] + 0.5)
    centred = np.arange(len(shares)) - shares @ np.arange(len(shares))
    # A count that hardly varies would otherwise be tilted to a single value.
    standard = centred / np.maximum(np.sqrt(shares @ centred**2), 0.5)
    level = distribution.start(shares)

    starts = []
    for prevalence, tilt in STARTS[likelihood.model.dependence]:
        chances = np.clip(differences, 0.05, 0.95)
        if prevalence is not None:
            chances[:] = prevalence
        trait = np.kron(logit(chances), np.eye(likelihood.trait.width)[0])
        if likelihood.trait.is_conditional:
            trait = np.append(trait, np.full(patterns.arms, tilt * (standard[1] - standard[0]) / 2))
        change = np.zeros(len(level))
        if control.layers:
            tilted = distribution.start(_scaled(shares * np.exp(tilt * standard)))
            change[control.changed] = (tilted - level)[control.changed]
        others = fitted.get(control.name, level) - chances.mean() * change
        counts = control.join([others, others + change, others + change])
        starts.append(likelihood.join({likelihood.trait.name: trait, control.name: counts}))
    if outcome := likelihood.parts.get("outcome"):
        effect = np.eye(likelihood.size)[likelihood.places[outcome.name]][outcome.fragile][0]
        starts += [starts[0] + sign * EFFECT * effect for sign in (-1, 1)]
    return starts


def start_from(likelihood: Likelihood, inner: Likelihood, parameters: Floats) -> Floats | None:
    """The fit of a model with less dependence or fewer parts, or of the binomial, as this model's."""
    own, control = inner.split(parameters), likelihood.control
    kinds = inner.control.split(own[control.name])
    if inner.model.control != likelihood.model.control:
        converted = [control.distribution.from_binomial(kind) for kind in kinds]
        if not (kinds := [kind for kind in converted if kind is not None]):
            return None
    return likelihood.join(own | {control.name: control.join(kinds)})


def _scaled(amounts: Floats) -> Floats:
    return amounts / amounts.sum()
