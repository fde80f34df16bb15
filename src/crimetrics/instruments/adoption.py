"""`sheet`: a saved instrument with an office's title, words, order and bands."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crimetrics.data.labelling import LabelSpec
from crimetrics.data.names import Header, Spec
from crimetrics.data.sources.opening import open_for
from crimetrics.errors import InputError
from crimetrics.files import check_target, expanded
from crimetrics.instruments.opening import model_path, open_instrument
from crimetrics.report.document import Document
from crimetrics.report.file_names import CALCULATOR, MODEL_FILE, SCORE_SHEET
from crimetrics.report.instrument_card import bands_table, facts, why_no_pages
from crimetrics.report.instrument_files import instrument_files
from crimetrics.report.questions import questions_in_order
from crimetrics.report.result import Result
from crimetrics.report.table import Field, Table
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import HOLDS_ROWS
from crimetrics.scoring.model_file import fingerprint
from crimetrics.scoring.office import Office, labelled, ordered

NO_FIGURES = (
    "A model file does not hold the study's results for each person, so a new band has no share of people "
    "or rate of the outcome. For those, give --bands when you build the model, or validate the scored file."
)
NO_UNIT = "The study did not say in what unit its times were. To put that on the pages, add --time-unit."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Adopted(Result):
    instrument: Instrument
    made_from: str
    """The fingerprint of the instrument as it was."""
    source: Path

    def numbers(self) -> dict[str, Any]:
        return {
            "instrument": self.instrument.card,
            "fingerprint": fingerprint(self.instrument),
            "made_from": self.made_from,
            "questions": [each.input.name for each in questions_in_order(self.instrument)],
            "bands": self.instrument.bands,
        }

    def attachments(self) -> dict[str, bytes]:
        return instrument_files(self.instrument)

    def save(
        self, folder: str | os.PathLike[str], *, overwrite: bool = False, export: Sequence[str] | None = None
    ) -> list[Path]:
        check_target(expanded(folder) / MODEL_FILE, overwrite=overwrite, inputs=[self.source], option="out")
        return super().save(folder, overwrite=overwrite, export=export)

    def describe(self) -> Document:
        instrument = self.instrument
        answer = [
            why_no_pages(instrument) or f"The pages are {SCORE_SHEET} and {CALCULATOR}.",
            f"To score files with the same bands, use the new {MODEL_FILE}. No risk has changed.",
        ]
        rows = [(each.input.name, each.input.label) for each in questions_in_order(instrument)]
        asked = Table(
            "questions", "The questions", [Field("column", "Column"), Field("label", "Words")], rows
        )
        bands = bands_table(instrument)
        return Document(
            instrument.card.title,
            answer,
            f"Fingerprint {fingerprint(instrument)}, made from {self.made_from}.",
            tables=[replace(bands, headline=True), asked] if bands else [asked],
            methods=[f"{heading}: {text}" for heading, text in facts(instrument)],
        )


def adopt(
    model: str | os.PathLike[str],
    title: str | None,
    label: LabelSpec,
    bands: Any,
    order: Spec | None,
    like: Any,
    time_unit: str | None,
) -> Adopted:
    saved = open_instrument(model)
    office = Office.of(title, bands, len(saved.bands))
    instrument = replace(office.titled(labelled(saved, label)), bands=office.bands(saved))
    if time_unit is not None:
        instrument = _with_time_unit(instrument, time_unit)
    if like is not None:
        instrument = ordered(instrument, open_for(like, saved.columns).header.names)
    if order is not None:
        instrument = ordered(instrument, _named(saved.columns, order))
    lost = saved.bands and saved.bands[0].share is not None and None in [b.share for b in instrument.bands]
    lacks_unit = instrument.horizons and instrument.card.time_unit is None
    cautions = {NO_FIGURES: lost, NO_UNIT: lacks_unit, HOLDS_ROWS: instrument.holds_rows}
    return Adopted(
        instrument=instrument,
        made_from=fingerprint(saved),
        notes=tuple(caution for caution, applies in cautions.items() if applies),
        source=model_path(model),
    )


def _with_time_unit(instrument: Instrument, unit: str) -> Instrument:
    if not instrument.horizons:
        raise InputError("This instrument has no horizons. Leave out --time-unit.", "time_unit")
    if (known := instrument.card.time_unit) not in (None, unit):
        raise InputError(f"This instrument's horizons are in {known}. Leave out --time-unit.", "time_unit")
    return replace(instrument, card=replace(instrument.card, time_unit=unit))


def _named(columns: Sequence[str], order: Spec) -> list[str]:
    return [columns[at] for at in Header(columns, "The instrument").select(order, "order")]
