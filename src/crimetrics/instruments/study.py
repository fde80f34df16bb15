"""`score` from start to end."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from crimetrics import progress
from crimetrics.data.chunks import Chunk, read_chunks
from crimetrics.data.derived.parsing import definitions
from crimetrics.data.provenance import HISTORY_RULES, distinct_rules
from crimetrics.data.sample import Sample
from crimetrics.data.sources.opening import open_for, path_of
from crimetrics.data.writing import write_rows
from crimetrics.instruments.drift import drift, why_no_drift
from crimetrics.instruments.presentation import notes
from crimetrics.instruments.result import Scored
from crimetrics.instruments.scorer import Scorer
from crimetrics.instruments.tally import Tally
from crimetrics.report.instrument_card import why_no_pages
from crimetrics.scoring.history_rules import refuse_other_counting
from crimetrics.scoring.office import labelled, ordered
from crimetrics.scoring.reader import Reader


@dataclass(frozen=True, eq=False)
class Source:
    data: Any
    reading: Mapping[str, Any]

    def chunks(self, scorer: Scorer, reader: Reader) -> Iterator[Chunk]:
        instrument, reading = scorer.instrument, self.reading
        table = open_for(self.data, reader.names, reading.get("sheet"), reading.get("encoding"))
        names = reader.settle(table.header, [name for name, _ in definitions(reading.get("derive"))])
        needed = names if scorer.check is None else [*names, scorer.check]
        rules_at = table.header.find(HISTORY_RULES, "data") if HISTORY_RULES in table.header else None
        rows = 0
        for chunk in read_chunks(self.data, needed, option="check", table=table, **reading):
            if rules_at is not None:
                rules = distinct_rules(chunk.frame.iloc[:, rules_at].unique())
                refuse_other_counting(instrument.basis.history_rules, instrument.columns, rules)
            yield chunk
            rows += len(chunk.frame)
            progress.advance(f"Scored {rows:,} rows", 0, 1)


def run(scorer: Scorer, source: Source, to: Path | None, overwrite: bool) -> Scored:
    tally, reader = Tally(), scorer.reader()
    chunks = source.chunks(scorer, reader)
    first = next(chunks)
    frames = scorer.frames(reader, chain([first], chunks), tally)
    worded = labelled(scorer.instrument, source.reading.get("label"), first.frame.columns)
    if not worded.order and worded.card.performance and not worded.is_checklist:
        # A study's model from before its file's order was recorded.
        worded = ordered(worded, first.frame.columns)
    on_writing: list[str] = []
    if to is None:
        deque(frames, maxlen=0)
    else:
        on_writing = write_rows(
            frames,
            to,
            overwrite=overwrite,
            option="to",
            labels=first.labels,
            value_labels=first.value_labels,
            decimal_mark=first.decimal_mark,
        )

    def all_rows() -> pd.DataFrame:
        reader = scorer.reader()
        frame = pd.concat(scorer.frames(reader, source.chunks(scorer, reader), Tally()), ignore_index=True)
        return frame.set_axis(source.data.index) if isinstance(source.data, pd.DataFrame) else frame

    explainer = scorer.explainer if scorer.explain else None
    path, no_drift = path_of(source.data), why_no_drift(scorer.instrument, tally.scored)
    used = tuple((each.name, each.label) for each in scorer.instrument.inputs if each.label)
    return Scored(
        instrument=scorer.instrument,
        worded=worded,
        tally=tally,
        drift=None if no_drift else drift(scorer.instrument, list(tally.answers.values()), tally.bands),
        explainer=explainer,
        written_to=to.name if to else None,
        make_rows=all_rows,
        notes=(*notes(tally, explainer), *on_writing, *filter(None, [no_drift, why_no_pages(worded)])),
        sample=None
        if path is None
        else replace(Sample.of_file(path, tally.rows), labels=used, notes=first.notes),
    )
