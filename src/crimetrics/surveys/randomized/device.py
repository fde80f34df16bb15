"""The chance device of a randomized response design."""

from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.data.text import flag
from crimetrics.errors import Fix, InputError

DIRECT = "direct questioning"
OWN_RATE = {"forced": "forced_yes", "unrelated": "unrelated_rate"}
"""The option that a design needs besides p."""
WEAKEST = 0.01
"""A smaller gap between the two chances of yes says nothing about the trait."""
ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Chances:
    """Each row's chance of the answer yes, without the trait and with it."""

    yes_without: Floats
    yes_with: Floats

    def take(self, rows: Ints | Bools) -> "Chances":
        return Chances(self.yes_without[rows], self.yes_with[rows])

    @property
    def slope(self) -> Floats:
        return self.yes_with - self.yes_without

    @property
    def undisguised(self) -> Bools:
        """The rows whose answer gives the trait away."""
        return np.abs(self.slope) > 1 - ROUNDING

    def yes_share(self, prevalence: float) -> Floats:
        return self.yes_without + self.slope * prevalence


@dataclass(frozen=True, eq=False)
class Device(Chances):
    description: str


def device_for(design: str, **given: Floats | float) -> Device:
    """`given` holds p and the design's own rate: each one number, or one for each row."""
    p = np.atleast_1d(given["p"])
    if design in OWN_RATE and OWN_RATE[design] not in given:
        raise _missing_rate(design, float(p[0]) if np.ptp(p) == 0 else None)
    rate = np.atleast_1d(given[OWN_RATE[design]] if design in OWN_RATE else 0.0)
    without = rate if design == "forced" else (1 - p) * rate if design == "unrelated" else 1 - p
    with_trait = p + without if design in OWN_RATE else p
    if with_trait[worst := with_trait.argmax()] > 1 + ROUNDING:
        raise InputError(
            f"--p ({p[worst]:g}) and --forced-yes ({rate[worst]:g}) add up to more than 1. Give both as "
            "shares of all respondents; fractions such as 2/3 avoid rounding.",
            "forced_yes",
        )
    if np.abs(with_trait - without).max() < WEAKEST:
        raise InputError(
            f"With --p {p[0]:g} in the {design} design, people with and without the trait answer alike, so "
            "the answers say nothing about it. Check --p.",
            "p",
        )
    words = _in_words(design, *map(_span, (p, rate, 1 - with_trait)))
    return Device(without, np.minimum(with_trait, 1), words)


def refuse_foreign_rates(design: str, given: list[str]) -> None:
    for owner, option in OWN_RATE.items():
        if option in given and design != owner:
            raise InputError(
                f"{flag(option)} belongs to --design {owner}, not {design}. Leave it out.", option
            )


def _missing_rate(design: str, p: float | None) -> InputError:
    """`p` is None if it varies."""
    if design == "unrelated":
        return InputError(
            "The unrelated design needs --unrelated-rate, the known chance of yes to the harmless question: "
            "for a birthday in July, 1/12.",
            "unrelated_rate",
        )
    needed = "The forced design needs --forced-yes, the share of all respondents who are told to say yes."
    if p is None:
        return InputError(needed, "forced_yes")
    half = f"{(1 - p) / 2:.6g}"
    return InputError(
        f"{needed} If yes and no are forced equally often, add --forced-yes {half}.",
        "forced_yes",
        [Fix("Yes and no are forced equally often", "forced_yes", half)],
    )


def _in_words(design: str, p: str, rate: str, rest: str) -> str:
    """`rest` is the chance of a forced no."""
    return {
        "warner": f"Warner's design: the sensitive statement with chance {p}, otherwise its opposite",
        "crosswise": f"the crosswise design, with a chance of {p} of yes to the harmless question",
        "forced": f"the forced design: the truth with chance {p}, a forced yes with {rate} and a forced no "
        f"with {rest}",
        "unrelated": f"the unrelated-question design: the sensitive question with chance {p}, otherwise one "
        f"whose chance of yes is {rate}",
    }[design]


def _span(values: Floats) -> str:
    low, high = (f"{round(float(end), 6):z.3g}" for end in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"
