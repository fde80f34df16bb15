"""What a distribution of the control count must supply."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from crimetrics.arrays import Floats, Ints
from crimetrics.surveys.itemcount.terms import Term, TermOf


@dataclass(frozen=True)
class ControlCount(ABC):
    """A regression for a count from 0 to `items`, on a design of `width` terms led by the intercept.

    The parameters are `equations` blocks of `width` coefficients, and then `extras` that set the shape.
    """

    items: int
    width: int
    label: ClassVar[str]
    has_odds: ClassVar[bool] = False
    """Whether `odds` is given, as much less work than a second `term`."""

    @property
    def equations(self) -> int:
        return 1

    @property
    def extras(self) -> int:
        return 0

    @property
    def size(self) -> int:
        return self.equations * self.width + self.extras

    @abstractmethod
    def term(self, parameters: Floats, design: Floats, count: Ints) -> Term:
        """`count` may have a row for each of several counts, if only the log is wanted."""

    @abstractmethod
    def start(self, shares: Floats) -> Floats:
        """Parameters that give about these shares of the counts, whatever the covariates."""

    @abstractmethod
    def names(self, terms: Sequence[str]) -> list[str]:
        """The names of the values that `reported` gives."""

    def odds(self, design: Floats, count: Ints, reference: Ints) -> TermOf:
        """What turns the reference count's term into this count's. Only needed where `has_odds`."""
        raise NotImplementedError

    def from_binomial(self, coefficients: Floats) -> Floats | None:
        """The parameters that give this binomial regression, where the distribution can."""
        return None

    def reported(self, parameters: Floats, unscale: Floats) -> tuple[Floats, Floats]:
        """The parameters as readers know them, and their derivatives. `unscale` restores a block's units."""
        jacobian = np.eye(self.size)
        slopes = self.equations * self.width
        jacobian[:slopes, :slopes] = np.kron(np.eye(self.equations), unscale)
        return jacobian @ parameters, jacobian

    @cached_property
    def intercepts(self) -> Floats:
        """A column for each equation, which marks its intercept among the parameters."""
        return np.eye(self.size)[:, : self.equations * self.width : self.width]

    @cached_property
    def log_choices(self) -> Floats:
        return np.log([float(math.comb(self.items, count)) for count in range(self.items + 1)])
