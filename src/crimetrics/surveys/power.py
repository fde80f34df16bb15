"""The precision and power of an indirect question, beside those of asking directly."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from crimetrics.stats.estimate import Z95
from crimetrics.surveys.randomized.device import Chances

_NORMAL = NormalDist()


def list_variance(prevalence: float, control_sd: float) -> float:
    """The variance of the difference in means with equal arms, times the number of people in both."""
    return 4 * control_sd**2 + 2 * prevalence * (1 - prevalence)


def double_list_variance(prevalence: float, control_sd: float, correlation: float) -> float:
    return 2 * control_sd**2 * (1 - correlation) + prevalence * (1 - prevalence)


def randomized_variance(prevalence: float, chances: Chances) -> float:
    yes = chances.yes_share(prevalence)
    return (yes * (1 - yes) / chances.slope**2).item()


@dataclass(frozen=True)
class Question:
    """A way of asking, by what it finds on average and its variance with one respondent."""

    prevalence: float
    finds: float
    variance: float

    @classmethod
    def direct(cls, prevalence: float, admit: float, design_effect: float) -> "Question":
        finds = prevalence * admit
        return cls(prevalence, finds, design_effect * finds * (1 - finds))

    @property
    def bias(self) -> float:
        return self.finds - self.prevalence

    def margin(self, n: float) -> float:
        return Z95 * math.sqrt(self.variance / n)

    def error(self, n: float) -> float:
        """The root mean squared error."""
        return math.sqrt(self.bias**2 + self.variance / n)

    def n_for_margin(self, margin: float) -> int:
        return math.ceil(self.variance * (Z95 / margin) ** 2)

    def power(self, n: float, other: "Question") -> float:
        """The chance that the 95% interval of the gap to the other's result lies above 0."""
        se = math.sqrt((self.variance + other.variance) / n)
        return _NORMAL.cdf((self.finds - other.finds) / se - Z95)

    def n_for_power(self, power: float, other: "Question") -> int | None:
        if self.finds <= other.finds:
            return None
        distance = (Z95 + _NORMAL.inv_cdf(power)) / (self.finds - other.finds)
        return math.ceil((self.variance + other.variance) * distance**2)

    def n_to_beat(self, other: "Question") -> int | None:
        """The size from which this question's error is the smaller (Blair, Coppock and Moor, 2020)."""
        spared = other.bias**2 - self.bias**2
        return max(math.ceil((self.variance - other.variance) / spared), 1) if spared > 0 else None


NOBODY = Question(0, 0, 0)
"""What a test that the trait exists at all compares with."""
