"""How a record saved in an older format becomes a current one. See docs/model-file.md."""

import dataclasses
import re
from typing import Any

from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Basis, Card
from crimetrics.scoring.network import Network

VERSION = 3

ADDED: dict[tuple[type, str], int] = {
    (Instrument, "support"): 2,
    (Instrument, "recipe"): 2,
    (Instrument, "order"): 2,
    (Instrument, "profile"): 2,
    (Instrument, "parent"): 2,
    (Card, "time_unit"): 2,
    (Instrument, "basis"): 3,
    (Network, "rectified"): 3,
    (Network, "scales"): 3,
}
"""Each field that format 1 lacks, with the format that added it. The field's default must score as before."""


def migrated(instrument: Instrument, version: int) -> Instrument:
    return instrument if version >= 3 else dataclasses.replace(instrument, basis=_basis_in(instrument.card))


def _basis_in(card: Card) -> Basis:
    """Formats 1 and 2 have these values only within the card's sentences, whose wording is fixed here."""

    def found(pattern: str, *texts: str) -> str:
        return next((match[1] for text in texts if (match := re.match(pattern, text))), "")

    outcome, sign, event = card.outcome.partition(" = ")
    rows = found(r"(?:For its last update, )?(\d[\d,]{0,14}) rows", card.population)
    months = found(r"The outcome covers the (\d{1,4}) months from release\.$", *card.notes)
    return Basis(
        rows=int(rows.replace(",", "") or 0),
        sha256=found(r"Made by crimetrics \S+ from data with SHA-256 (\w+)\.$", card.source),
        outcome=outcome if sign else "",
        event=event,
        months=int(months) if months else None,
        competing=any(note.startswith("Risks allow for a competing event") for note in card.notes),
        history_rules=found(r"The record before the index date counts: (.+)\.$", *card.notes),
    )


def may_lack(kind: type, name: str, version: int) -> bool:
    """A format gains fields until it is released, so a file may lack those of its own format too."""
    return version <= ADDED.get((kind, name), 0)


def is_unused_addition(record: Any, field: dataclasses.Field[Any]) -> bool:
    """Such a field is no part of a fingerprint, so that a migration changes none."""
    if (type(record), field.name) not in ADDED:
        return False
    value = getattr(record, field.name)
    return type(value) is type(field.default) and bool(value == field.default)
