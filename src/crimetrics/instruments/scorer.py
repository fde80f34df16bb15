"""Adding an instrument's results to rows, one chunk at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Floats
from crimetrics.data.chunks import Chunk
from crimetrics.data.encoding import Input
from crimetrics.data.text import caseless
from crimetrics.instruments.checking import Check, Results
from crimetrics.instruments.remarks import flags, reasons, written
from crimetrics.instruments.tally import Tally
from crimetrics.scoring.answers import Answers, Problem
from crimetrics.scoring.explanation import Explainer
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.profile import bin_counts
from crimetrics.scoring.reader import Reader, Reading
from crimetrics.scoring.recoding import CodesSpec

EMPTY_ROW = "the row is empty"


@dataclass(frozen=True, eq=False)
class Scorer:
    instrument: Instrument
    explain: bool
    check: str | None
    tolerance: float | None
    codes: CodesSpec
    date_order: str | None = None

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer.of(self.instrument)

    def reader(self) -> Reader:
        return self.instrument.reader(self.codes, self.date_order)

    def frames(self, reader: Reader, chunks: Iterable[Chunk], tally: Tally) -> Iterator[pd.DataFrame]:
        next_row = 0
        for chunk in chunks:
            added = self._results(reader, chunk, tally)
            names = _free_names(added, chunk.frame.columns, "new" if self.instrument.horizons else "")
            tally.renamed = {usual: name for usual, name in names.items() if name != usual}
            new = pd.DataFrame(
                {names[usual]: cells for usual, cells in added.items()}, index=chunk.frame.index
            )
            frame = pd.concat([chunk.frame, new], axis="columns")
            # Results are often pasted beside the rows that they came from, so no row may move up.
            rows = pd.RangeIndex(max(next_row, chunk.first_row), next_row := frame.index[-1] + 1)
            if len(rows) > len(frame):
                tally.empty_rows += len(rows) - len(frame)
                frame = frame.reindex(rows).fillna({names["reason"]: EMPTY_ROW})
            yield frame

    def _results(self, reader: Reader, chunk: Chunk, tally: Tally) -> dict[str, Any]:
        instrument = self.instrument
        reading = reader.read(chunk.columns)
        answers = reading.answers
        values = [own.values for own in answers]
        scores = instrument.scores(values)
        unscored, added = np.isnan(scores), dict[str, Any](reading.derived)
        if instrument.gives_risk:
            added["risk"] = instrument.risks(scores)
            tally.total_risk = (tally.total_risk or 0.0) + float(np.nansum(added["risk"]))
        by_horizon = dict(zip(instrument.horizons, instrument.risks_by_horizon(values), strict=True))
        for horizon, risks in by_horizon.items():
            added[f"risk_{horizon:g}"] = risks
            tally.horizon_totals[horizon] += float(np.nansum(risks))
        if names := instrument.band_names:
            bands = instrument.band_numbers(scores)
            added["band"] = np.array([*names, ""], dtype=object)[bands]
            counts = np.bincount(bands[~unscored], minlength=len(names)).tolist()
            for name, rows in zip(names, counts, strict=True):
                tally.bands += Counter({name: rows})
        if instrument.has_total:
            added["score"] = scores
        added["reason"] = written(reasons(instrument, reading, unscored), len(scores), tally.reasons)
        added["flags"] = written(flags(instrument, reading, unscored), len(scores), tally.flags)
        self._count_answers(reading, ~unscored, tally)
        tally.rows += len(scores)
        tally.scored += int((~unscored).sum())
        tally.flagged += int((added["flags"] != "").sum())
        if self.check is not None:
            theirs = chunk.columns[self.check]
            ours = Results(instrument, scores, by_horizon)
            so_far = tally.check or Check.start(ours, theirs, self.tolerance)
            tally.check, differs = so_far.after(ours, theirs)
            added["differs"] = np.where(differs, "yes", "no")
        return added | self._explanation(values, scores) if self.explain else added

    def _count_answers(self, reading: Reading, scored: Bools, tally: Tally) -> None:
        inputs, profile = self.instrument.inputs, self.instrument.profile
        for each, own in (*zip(inputs, reading.answers, strict=True), *reading.sources):
            if not each.levels:
                continue
            tally.unmatched[each.name] += int(own.column.counts[own.problems == Problem.UNKNOWN].sum())
            if own.column.is_numeric and not own.column.value_labels and each.name not in tally.by_code:
                tally.by_code[each.name] = _how_codes_were_read(each, own)
        for at, cuts in enumerate(profile.cuts if profile else ()):
            counts = bin_counts(inputs[at], cuts, reading.answers[at].values[scored])
            tally.answers[at] = tally.answers.get(at, 0) + counts

    def _explanation(self, values: list[Floats], scores: Floats) -> dict[str, Floats]:
        explainer = self.explainer
        prefix = "part" if explainer.is_additive else "whatif"
        parts = zip(explainer.names, explainer.parts(values).T, strict=True)
        named = {f"{prefix}_{name}": part + 0.0 for name, part in parts}
        if not explainer.is_additive:
            return named
        start = {"start": np.where(np.isnan(scores), np.nan, explainer.start)}
        if self.instrument.has_total:
            return start | named
        return {"total" if self.instrument.horizons else "logit": scores} | start | named


def _how_codes_were_read(each: Input, answers: Answers) -> str:
    """Such as "1 = Yes, 2 = No". Empty where the numbers stand for themselves."""
    words, column = dict(zip(each.numbers, each.levels, strict=True)), answers.column
    codes, rows = np.unique(column.codes, return_index=True)
    pairs = sorted(
        (column.code_text(c), words.get(v))
        for c, v in zip(codes, answers.values[rows], strict=True)
        if c >= 0
    )
    # Two answers may have the same points, so a code that is the name of either stands for itself.
    own = dict(zip(each.levels, each.numbers, strict=True))
    return ", ".join(f"{code} = {word}" for code, word in pairs if word and own.get(code) != own[word])


def _free_names(wanted: Iterable[str], present: Iterable[str], mark: str) -> dict[str, str]:
    """`mark` comes before the number, which could otherwise be read as a horizon."""
    taken, names = set(map(caseless, present)), {}
    for usual in wanted:
        candidates = (usual if number == 1 else f"{usual}_{mark}{number}" for number in count(1))
        names[usual] = next(name for name in candidates if caseless(name) not in taken)
        taken.add(caseless(names[usual]))
    return names
