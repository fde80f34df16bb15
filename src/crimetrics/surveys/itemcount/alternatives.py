"""Other formulas fitted to the same people, and the tests between those that are nested."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from crimetrics import progress
from crimetrics.arrays import Floats
from crimetrics.data.text import quoted
from crimetrics.errors import InputError
from crimetrics.stats.homogeneity import ChiSquared
from crimetrics.surveys.itemcount.criteria import coherently_rejected, deviance_test
from crimetrics.surveys.itemcount.fitted import Fitted
from crimetrics.surveys.itemcount.likelihood import Likelihood
from crimetrics.surveys.itemcount.model import DEPENDENCES
from crimetrics.surveys.itemcount.search import FINE, Search, climb
from crimetrics.surveys.itemcount.sensitivity import MAX_PARAMETERS, ModelFit, Sensitivity, summarise
from crimetrics.surveys.itemcount.starts import start_from

MAX_ALTERNATIVES = 10


@dataclass(frozen=True)
class Alternative:
    """What differs from the main model. It is numbered from 2, as the main model is the first."""

    number: int
    trait: str
    control: str | None
    dependence: str | None

    @property
    def options(self) -> dict[str, str]:
        """The name under which each regression's formula is loaded."""
        names = {"sensitive": f"alternative (model {self.number})"}
        return names | ({"control": f"alternative (model {self.number}'s count)"} if self.control else {})

    @property
    def formulas(self) -> dict[str, str | None]:
        return dict(zip(self.options.values(), (self.trait, self.control), strict=False))


@dataclass(frozen=True)
class Formulated:
    covariates: str
    control_covariates: str
    fit: ModelFit


@dataclass(frozen=True)
class NestedTest:
    smaller: int
    larger: int
    """The models' numbers, from 1."""
    test: ChiSquared


@dataclass(frozen=True)
class SideBySide:
    models: tuple[Formulated, ...]
    tests: tuple[NestedTest, ...]


def read_alternatives(texts: str | Sequence[str] | None) -> tuple[Alternative, ...]:
    """Each is `TRAIT`, then perhaps `| CONTROL COUNT`, then perhaps `| DEPENDENCE`."""
    typed = [texts] if isinstance(texts, str) else list(texts or ())
    if len(typed) > MAX_ALTERNATIVES:
        raise InputError(f"--alternative takes at most {MAX_ALTERNATIVES} formulas.", "alternative")
    found = []
    for number, text in enumerate(map(str, typed), start=2):
        trait, *rest = (part.strip() for part in re.split(r"\|(?=(?:[^`]*`[^`]*`)*[^`]*$)", text))
        dependence = rest.pop().lower() if rest and rest[-1].lower() in DEPENDENCES else None
        if len(rest) > 1:
            raise InputError(
                f"--alternative {quoted(text)} has too many parts. Write it like age + need | age | shift: "
                "the trait's formula, the control count's, and none, shift or full.",
                "alternative",
            )
        found.append(Alternative(number, trait or "1", rest[0] or None if rest else None, dependence))
    return tuple(found)


def side_by_side(main: Fitted, alternatives: Sequence[Alternative], among: Sensitivity) -> SideBySide:
    """All have the main model's distribution of the control count. `among` is the table that it leads."""
    fits, scale = [main], among.scale
    for alternative in alternatives:
        fits.append(_fit(main, alternative))
        progress.advance("Fitting other formulas", len(fits) - 1, len(alternatives))
    pairs = [(a, b) for a, b in permutations(range(len(fits)), 2) if _lies_within(fits[a], fits[b])]
    for a, b in sorted(pairs, key=lambda pair: fits[pair[1]].likelihood.size):
        if fits[b].top.value < fits[a].top.value:
            fits[b] = _climbed_from(fits[b], fits[a])
    alone = [summarise(fit, scale) for fit in fits]
    failed = {at for at, fit in enumerate(alone) if at and fit.rejected}
    if among.reported.rejected:
        failed |= {0, *(a for a, b in pairs if b == 0)}
    rejected = coherently_rejected(failed, pairs)
    models = (
        Formulated(
            fit.answers.formula("sensitive"),
            fit.answers.formula("control"),
            replace(own, rejected=at in rejected),
        )
        for at, (fit, own) in enumerate(zip(fits, alone, strict=True))
    )
    tests = (NestedTest(a + 1, b + 1, _ratio_test(fits[a], fits[b], scale)) for a, b in pairs)
    return SideBySide(tuple(models), tuple(tests))


def _fit(main: Fitted, alternative: Alternative) -> Fitted:
    options, likelihood = {**main.answers.options, **alternative.options}, main.likelihood
    if alternative.control is None and main.answers.control is main.answers.sensitive:
        options["control"] = options["sensitive"]
    answers = replace(main.answers, options=options)
    model = replace(likelihood.model, dependence=alternative.dependence or likelihood.model.dependence)
    if Likelihood(answers.merged.patterns, model, likelihood.extensions).size > MAX_PARAMETERS:
        raise InputError(
            f"Model {alternative.number} has more than {MAX_PARAMETERS} parameters. Use fewer terms.",
            "alternative",
        )
    return Fitted(answers, *Search(answers.merged.patterns, likelihood.extensions).fit(model))


def _lies_within(inner: Fitted, outer: Fitted) -> bool:
    first, second = (DEPENDENCES.index(each.likelihood.model.dependence) for each in (inner, outer))
    if first > second or inner.likelihood.size >= outer.likelihood.size:
        return False
    # An orthonormal term that lies in the other design's span keeps its whole length there.
    return all(np.allclose((each**2).sum(axis=0), 1, atol=1e-8) for each in _projections(inner, outer))


def _projections(inner: Fitted, outer: Fitted) -> Iterator[Floats]:
    """From the inner model's whitened coefficients to the outer one's: the trait's, then the count's."""
    mass = inner.answers.sampling.mass
    for name in ("sensitive", "control"):
        small, large = (
            fit.likelihood.patterns.designs[name].take(fit.answers.merged.cells, axis=1)
            for fit in (inner, outer)
        )
        yield (large * mass) @ small.T / mass.sum()


def _climbed_from(outer: Fitted, inner: Fitted) -> Fitted:
    """The larger model from the smaller one's maximum, since it cannot fit worse."""
    to_trait, to_control = _projections(inner, outer)
    own, small = inner.likelihood.split(inner.top.parameters), inner.likelihood.control
    slopes = small.distribution.equations * small.distribution.width
    kinds = [
        np.append(kind[:slopes].reshape(small.distribution.equations, -1) @ to_control.T, kind[slopes:])
        for kind in small.split(own["control"])
    ]
    widened = replace(outer.likelihood, model=inner.likelihood.model)
    carried: Mapping[str, Floats] = {"trait": to_trait @ own["trait"], "control": widened.control.join(kinds)}
    start = start_from(outer.likelihood, widened, widened.join({**own, **carried}))
    assert start is not None
    return replace(outer, top=climb(outer.likelihood, start, *FINE))


def _ratio_test(inner: Fitted, outer: Fitted, scale: float) -> ChiSquared:
    df = outer.likelihood.size - inner.likelihood.size
    if outer.answers.sampling.is_complex:
        # The added terms have their own design effect, which can be far from that of the counts.
        small, large = (np.trace(fit.top.information @ fit.covariance) for fit in (inner, outer))
        scale = max((large - small) / df, min(scale, 1.0))
    return deviance_test(2 * (outer.loglik - inner.loglik) / scale, df)
