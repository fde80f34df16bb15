"""Why a row has no score, and what to bear in mind about one that has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.encoding import Input
from crimetrics.data.text import listed, number_text, quoted
from crimetrics.report.wording import counted
from crimetrics.scoring.answers import Answers, Problem
from crimetrics.scoring.gaps import without_unexpected_answers
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.reader import UNLIMITED, Reading
from crimetrics.scoring.suspects import rare_levels

REFUSALS = {
    "number": "is not a usable number",
    "ordered": "is not an allowed value",
    "category": "is an unseen category",
}


@dataclass(frozen=True, eq=False)
class Remark:
    text: str
    """As the summary counts it."""
    rows: Bools
    beside: Sequence[str] | None = None
    """For each of those rows, if it says more."""


def reasons(instrument: Instrument, reading: Reading, unscored: Bools) -> Iterator[Remark]:
    unexplained = unscored.copy()
    of_sources = (remark for each, own in reading.sources for remark in _refusals(each, own, *UNLIMITED))
    for remark in (*of_sources, *_known_reasons(instrument, reading.answers)):
        unexplained &= ~remark.rows
        yield remark
    yield Remark("a term of the formula has no value, as for log(0)", unexplained)


def flags(instrument: Instrument, reading: Reading, unscored: Bools) -> Iterator[Remark]:
    given, steps = (
        [own.values for own in reading.answers],
        instrument.recipe.steps if instrument.recipe else (),
    )
    items = {name for step in steps if step.max_omitted for name in step.operands}
    for each, own in reading.sources:
        if each.name in items:
            yield Remark(f"{each.name} is omitted", np.isnan(own.values) & ~unscored)
    patterns = {pattern.input: pattern for pattern in instrument.known_support.gap_patterns}
    values = without_unexpected_answers(list(patterns.values()), given)
    for at, (each, line) in enumerate(zip(instrument.inputs, values, strict=True)):
        seen = f"{number_text(each.low)} to {number_text(each.high)}"
        outside = (line < each.low) | (line > each.high)
        yield Remark(f"{each.name} is outside the range that it was built on, {seen}", outside & ~unscored)
        gaps = np.isnan(given[at]) & ~unscored
        if pattern := patterns.get(at):
            averaged = pattern.unexpected_gaps(values)
            yield Remark(
                f"{each.name} is missing, and the score is the average over its answers", averaged & gaps
            )
            gaps &= ~averaged
            if pattern.always_in:
                where = pattern.always_in.wording(instrument.inputs)
                text = f"{each.name} was not used, because the study lacked it where {where}"
                yield Remark(text, pattern.unexpected_answers(given) & ~unscored)
        filled = "omitted, and was prorated" if instrument.is_checklist else "missing, and was imputed"
        if instrument.points_card:
            filled = 'missing, and got the points for "not known"'
        yield Remark(f"{each.name} is {filled}", gaps)
    for at, levels in rare_levels(instrument.form).items():
        text = f"{instrument.inputs[at].name} is a rare category, and was scored as the average of the others"
        yield Remark(text, np.isin(values[at], levels) & ~unscored)


def written(remarks: Iterator[Remark], rows: int, tally: Counter[str]) -> np.ndarray:
    """Each row's remarks as one text. They are counted in `tally`."""
    texts = np.full(rows, "", dtype=object)
    for remark in remarks:
        if remark.rows.any():
            tally[remark.text] += int(remark.rows.sum())
            earlier = texts[remark.rows]
            own = remark.text if remark.beside is None else np.array(remark.beside, dtype=object)
            texts[remark.rows] = np.where(earlier == "", earlier, earlier + "; ") + own
    return texts


def _known_reasons(instrument: Instrument, answers: Sequence[Answers]) -> Iterator[Remark]:
    for each, own, (least, most) in zip(instrument.inputs, answers, instrument.limits, strict=True):
        yield from _refusals(each, own, least, most)
        if not each.may_be_missing:
            yield Remark(f"{each.name} is missing", np.isnan(own.values))
    values = without_unexpected_answers(
        instrument.known_support.gap_patterns, [own.values for own in answers]
    )
    gaps, most = np.sum([np.isnan(line) for line in values], axis=0), instrument.most_gaps
    if instrument.is_checklist:
        beside = [f"{count} items omitted (the limit is {most})" for count in gaps[gaps > most].tolist()]
        yield Remark(f"more than {counted(most, 'item')} omitted", (gaps > most) & (most > 0), beside)
    elif sum(each.may_be_missing for each in instrument.inputs) > most:
        yield Remark("every value is missing", gaps == len(values))
        yield Remark(f"more than {most} of the values are missing", (gaps > most) & (gaps < len(values)))


def _refusals(each: Input, own: Answers, least: float, most: float) -> Iterator[Remark]:
    seen = f"the study had {number_text(each.low)} to {number_text(each.high)}"
    wordings = {
        Problem.CODE: (
            "looks like a code for missing",
            "declare it with --missing, or use --missing none",
        ),
        Problem.UNKNOWN: (REFUSALS[each.kind], each.levels and f"allowed: {listed(each.levels)}"),
        Problem.IMPLAUSIBLE: (f"is not plausible: {seen}", f"{least:.6g} to {most:.6g} is scored"),
        Problem.OTHER_UNIT: (f"seems to be in another unit, like the rest of its column: {seen}", ""),
    }
    for problem, (text, advice) in wordings.items():
        if (own.problems == problem).any():
            yield _refusal(own, problem, each.name, text, f" ({advice})" if advice else "")


def _refusal(answers: Answers, problem: Problem, name: str, text: str, advice: str) -> Remark:
    column = answers.column
    refused = column.per_row(answers.problems == problem, False)
    distinct, places = np.unique(column.codes[refused], return_inverse=True)
    codes = map(column.code_text, distinct.tolist())
    texts = [f"{name} = {quoted(column.value_labels.get(code, code))} {text}" for code in codes]
    return Remark(f"{name} {text}{advice}", refused, [texts[at] for at in places])
