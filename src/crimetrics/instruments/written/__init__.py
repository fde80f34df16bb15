"""An instrument that someone has written down in TOML."""

import tomllib

import numpy as np
import pandas as pd

from crimetrics.data.sources.frames import open_pandas
from crimetrics.data.text import tidy, value_text
from crimetrics.errors import InputError
from crimetrics.instruments.written.checklist import read_checklist
from crimetrics.instruments.written.formula import read_formula, read_support
from crimetrics.instruments.written.section import Section
from crimetrics.scoring.bands import Band
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import Card
from crimetrics.scoring.model_file.kinds import Unsound
from crimetrics.scoring.model_file.soundness import check_instrument
from crimetrics.scoring.normed import Normed
from crimetrics.scoring.recoding import SAME

MOST_BYTES = 2**20
SHARED_KEYS = ("title", "outcome", "population", "source", "logistic", "bands", "examples")


def from_toml(content: bytes, name: str) -> Instrument:
    if len(content) > MOST_BYTES:
        raise InputError(f"{name} is too large: an instrument in TOML takes at most 1 MB.", "model")
    try:
        top = Section(tomllib.loads(content.decode("utf-8-sig")), name)
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it again with that encoding.", "model") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not valid TOML: {tidy(str(error))}. Correct that line.", "model"
        ) from error
    if ("items" in top) == ("inputs" in top):
        raise top.error("it needs either [items], for a checklist, or [inputs], for a logistic formula.")
    top.only(*SHARED_KEYS, *(("items", "max_omitted", "norms") if "items" in top else ("inputs",)))
    form, model = read_checklist(top) if "items" in top else read_formula(top)
    if isinstance(model, Normed) and "bands" in top:
        raise top.error(
            "a norm table has its own bands. Give each of its rows a band, and leave out [bands]."
        )
    card = Card(top.text("title"), top.text("population"), top.text("outcome"), source=top.text("source", ""))
    instrument = Instrument(card, form, model, _bands(top), support=read_support(top, form))
    try:
        check_instrument(instrument)
    except Unsound as problem:
        raise top.error(f"{problem}.") from None
    for example in top.rows("examples"):
        _try_example(instrument, example)
    return instrument


def _bands(top: Section) -> tuple[Band, ...]:
    if "bands" not in top:
        return ()
    bands = top.section("bands")
    return tuple(sorted((Band(name, bands.risk(name)) for name in bands), key=lambda band: band.start))


def _try_example(instrument: Instrument, example: Section) -> None:
    """A worked case from the instrument's manual catches a mistyped number."""
    example.only("answers", *["score"] * instrument.is_checklist, *["risk"] * instrument.gives_risk)
    answers = example.section("answers")
    answers.only(*(each.name for each in instrument.inputs))
    row = {each.name: [value_text(answers.content.get(each.name, ""))] for each in instrument.inputs}
    as_written = dict.fromkeys(row, SAME)
    ((_, values),) = instrument.reader(as_written).blocks(open_pandas(pd.DataFrame(row)), None)
    scores = instrument.scores(values)
    if np.isnan(scores[0]):
        raise example.error("these answers cannot be scored. Check them against the allowed values.")
    stated = {key: example.number(key) for key in ("score", "risk") if key in example}
    if not stated:
        raise example.error("it needs the score or the risk that these answers should get.")
    for key, expected in stated.items():
        found = float(scores[0] if key == "score" else instrument.risks(scores)[0])
        decimals = max(len(np.format_float_positional(expected).partition(".")[2]), 2)
        if abs(found - expected) > 0.5 / 10**decimals + 1e-12:
            raise example.error(
                f"these answers get the {key} {found:.6g}, not {expected:g}. "
                "Check the instrument's numbers against their source."
            )
