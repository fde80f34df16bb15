"""What an office chooses about an instrument: its title, words, order of questions and bands."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.encoding import Input
from crimetrics.data.labelling import LabelSpec, parse_labels
from crimetrics.data.names import Header
from crimetrics.data.roles.scales import YES
from crimetrics.data.text import caseless, quoted, tidy, value_text
from crimetrics.data.typed import typed_amount, typed_list
from crimetrics.errors import InputError
from crimetrics.scoring.bands import NAMES, Band
from crimetrics.scoring.checklist import Checklist, Item
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Basis
from crimetrics.scoring.normed import Normed

Labelled = TypeVar("Labelled", Input, Item)

MOST_BANDS = 12
USUAL_NAMES = {
    2: ("low", "high"),
    3: ("low", "moderate", "high"),
    4: ("low", "moderate", "high", "very high"),
    5: ("very low", "low", "moderate", "high", "very high"),
}
EXAMPLE = 'Write each band with the risk at which it starts, as in --bands "low,moderate=20%,high=50%".'


@dataclass(frozen=True)
class Office:
    title: str = ""
    band_names: tuple[str, ...] = ()
    starts: tuple[float, ...] = ()
    """Of every band but the first. With none, the bands are only renamed."""
    in_points: bool = False
    """Whether the starts are totals, and not risks."""

    @classmethod
    def of(cls, title: str | None, bands: Any, bands_now: int = len(NAMES)) -> "Office":
        return replace(cls() if bands is None else _parse_bands(bands, bands_now), title=tidy(title or ""))

    def titled(self, instrument: Instrument) -> Instrument:
        """The first title stays as a note, because it names the method."""
        card = instrument.card
        if self.title in ("", card.title):
            return instrument
        known = any(note.startswith("First titled: ") for note in card.notes)
        notes = card.notes if known else (f"First titled: {card.title}.", *card.notes)
        return replace(instrument, card=replace(card, title=self.title, notes=notes))

    def bands(self, instrument: Instrument) -> tuple[Band, ...]:
        """A band whose limits are unchanged keeps its figures."""
        if not self.band_names:
            return instrument.bands
        if isinstance(instrument.model, Normed):
            raise InputError("This instrument's bands are in its norm table. Change them there.", "bands")
        old = [band.start for band in instrument.bands]
        new = [0.0, *self._risks(instrument)] if self.starts else old
        kept = dict(zip(pairwise([*old, 1.0]), instrument.bands, strict=True))
        return tuple(
            replace(kept.get(span, Band(name, span[0])), name=name)
            for name, span in zip(self.band_names, pairwise([*new, 1.0]), strict=True)
        )

    def _risks(self, instrument: Instrument) -> Sequence[float]:
        if not self.in_points:
            return self.starts
        if not instrument.has_total:
            raise without_points()
        low, high = _range_of_totals(instrument)
        if self.starts[0] <= low or self.starts[-1] > high:
            raise InputError(
                f"--bands gives totals, but they run only from {low:g} to {high:g} points. "
                "Each band must take in some of those.",
                "bands",
            )
        totals = np.ceil(self.starts) if instrument.points_card else np.array(self.starts)
        below, risks = instrument.risks(totals - 1), instrument.risks(totals)
        if not ((below < risks).all() and (np.diff(risks) > 0).all()):
            raise InputError("The risk does not rise with these totals, so they cannot mark bands.", "bands")
        # A card has no total in between. The tested cards' risks are shared out fairly by a cut halfway.
        return (
            list(map(_halfway, below.tolist(), risks.tolist())) if instrument.points_card else risks.tolist()
        )


def _halfway(low: float, high: float) -> float:
    """With as few decimals as keep it in the middle half."""
    middle = (low + high) / 2
    rounded = (round(middle, digits) for digits in range(2, 17))
    return next((each for each in rounded if abs(each - middle) < (high - low) / 4), high)


def without_points() -> InputError:
    return InputError(f"--bands gives totals, but only a checklist or a card has points. {EXAMPLE}", "bands")


def labelled(instrument: Instrument, label: LabelSpec, others: Iterable[str] = ()) -> Instrument:
    """With these words for its questions and its outcome. `others` are columns that may be named in vain."""
    card, basis = instrument.card, instrument.basis
    names = list(dict.fromkeys(filter(None, [*instrument.columns, basis.outcome, *others])))
    words = {names[at]: text for at, text in parse_labels(label, Header(names, "The instrument")).items()}

    def worded(members: Sequence[Labelled]) -> tuple[Labelled, ...]:
        return tuple(replace(each, label=words.get(each.name, each.label)) for each in members)

    if basis.outcome in words:
        card = replace(card, outcome=outcome_in_words(basis, words[basis.outcome]))
    form, recipe = instrument.form, instrument.recipe
    return replace(
        instrument,
        card=card,
        form=replace(form, items=worded(form.items))
        if isinstance(form, Checklist)
        else replace(form, inputs=worded(form.inputs)),
        recipe=recipe and replace(recipe, sources=worded(recipe.sources)),
    )


def outcome_in_words(basis: Basis, title: str) -> str:
    """Such as "y = 1". Words for a yes/no column, such as "Reconviction", name the event by themselves."""
    is_yes = caseless(basis.event) in {"1", *YES} and not basis.competing
    return title if is_yes and title != basis.outcome else f"{title} = {basis.event}"


def ordered(instrument: Instrument, names: Iterable[str]) -> Instrument:
    """With its questions in the order of these columns, and any others after them."""
    own = {caseless(name): name for name in instrument.columns}
    first = [name if name in own.values() else own[caseless(name)] for name in names if caseless(name) in own]
    return replace(instrument, order=tuple(dict.fromkeys([*first, *instrument.order])))


def _parse_bands(spec: Any, bands_now: int) -> Office:
    if isinstance(spec, Mapping):
        entries = [(value_text(name), value_text(start)) for name, start in spec.items()]
    else:
        entries = [_name_and_start(value_text(entry)) for entry in typed_list(spec)]
    if entries and entries[0][1] and _amount(entries[0][1])[0] != 0:
        entries.insert(0, ("", ""))
    names = [name for name, _ in entries]
    if not any(names):
        names = list(USUAL_NAMES.get(len(names), [f"band {at + 1}" for at in range(len(names))]))
    if not 2 <= len(names) <= MOST_BANDS:
        raise InputError(f"--bands must make 2 to {MOST_BANDS} bands. {EXAMPLE}", "bands")
    if not all(names) or len(set(map(caseless, names))) < len(names):
        raise InputError(f"In --bands, each band needs a name of its own, the lowest too. {EXAMPLE}", "bands")
    given = [start for _, start in entries[1:]]
    if not any(given) and len(names) == bands_now:
        return Office(band_names=tuple(names))
    if not all(given):
        raise InputError(
            f"--bands does not say where {quoted(names[given.index('') + 1])} starts. {EXAMPLE}", "bands"
        )
    starts, in_points = zip(*map(_amount, given), strict=True)
    if len(set(in_points)) > 1:
        raise InputError(f"--bands mixes risks and totals. {EXAMPLE}", "bands")
    if any(low >= high for low, high in pairwise(starts if in_points[0] else (0, *starts, 1))):
        raise InputError(
            f"In --bands, the starts must rise, and a risk lie between 0 and 100%. {EXAMPLE}", "bands"
        )
    return Office("", tuple(names), starts, in_points[0])


def _name_and_start(entry: str) -> tuple[str, str]:
    name, sign, start = entry.rpartition("=")
    if sign:
        return name.strip(), start.strip()
    return (entry, "") if math.isnan(typed_amount(_without_unit(entry), "bands")) else ("", entry)


def _without_unit(text: str) -> str:
    return caseless(text).removesuffix("s").removesuffix("point").strip()


def _amount(text: str) -> tuple[float, bool]:
    """The number, and whether it is a total."""
    if math.isnan(number := typed_amount(_without_unit(text), "bands", 1)):
        raise InputError(f"In --bands, {quoted(text)} is not a number. {EXAMPLE}", "bands")
    if number >= 1 and "%" not in text and "point" not in caseless(text):
        raise InputError(
            f"In --bands, {text} could be a risk or a total. Write {text}% or {text} points.", "bands"
        )
    return number, "point" in caseless(text)


def _range_of_totals(instrument: Instrument) -> Floats:
    if card := instrument.points_card:
        return np.sum([(points.min(), points.max()) for points in card.points], axis=0)
    most = max(len(each.numbers) for each in instrument.inputs)
    ratings = np.array([np.resize(each.numbers, most) for each in instrument.inputs]).T
    if (parts := instrument.rule.parts(ratings)) is None:
        return np.array([-np.inf, np.inf])
    start = instrument.rule.score(ratings)[0] - parts[0].sum()
    return start + np.array([parts.min(axis=0).sum(), parts.max(axis=0).sum()])
