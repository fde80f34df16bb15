"""What is known about an instrument: the words that its pages show, and the values that checks use."""

from dataclasses import dataclass

HOLDS_ROWS = "This model is made of people's rows, so its file is as confidential as the data."


@dataclass(frozen=True)
class Measure:
    name: str
    estimate: float
    ci: tuple[float, ...] = ()


@dataclass(frozen=True)
class Card:
    """What a user must know before applying the instrument to anyone."""

    title: str
    population: str
    outcome: str
    performance: tuple[Measure, ...] = ()
    validation: str = ""
    """How the performance was measured."""
    notes: tuple[str, ...] = ()
    source: str = ""
    time_unit: str | None = None
    """Of the horizons, such as "months"."""


@dataclass(frozen=True)
class Basis:
    """The study that an instrument rests on, as values. The card says the same in words."""

    rows: int = 0
    sha256: str = ""
    """Of the data that it was built or last updated on."""
    outcome: str = ""
    """The outcome's column."""
    event: str = ""
    """That column's value for the event."""
    time: str = "time"
    """What the study called the time at risk."""
    months: int | None = None
    """The length of a yes/no outcome's window, where `followup` made it."""
    competing: bool = False
    history_rules: str = ""
    """How the priors were counted, where `history` made them."""


UNKNOWN_BASIS = Basis()


@dataclass(frozen=True)
class Parent:
    """The instrument that this one is an update of."""

    fingerprint: str
    change: str
    origin: str
    """Whom the first in the line was built on."""
