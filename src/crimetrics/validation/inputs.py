"""From the columns that were read to a cohort and its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.intake import take_in
from crimetrics.cohort.summary import Definition
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.missing import MissingSpec
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles import Ordered, as_ordered
from crimetrics.data.roles.ordered import stated_direction
from crimetrics.data.sample import Sample
from crimetrics.data.text import caseless, quoted
from crimetrics.errors import InputError
from crimetrics.evaluation.score import Score
from crimetrics.report.wording import counted, listed
from crimetrics.validation.by_horizon import joined_by_horizon
from crimetrics.validation.norm_table import NormTable, read_norms
from crimetrics.validation.thresholds import level_of, named_bands, thresholds_by_score

MAX_SCORES = 40
MAX_BANDS = 12


@dataclass(frozen=True)
class Choices:
    event: object = None
    levels: Sequence[str] | None = None
    cutoff: MissingSpec = None
    bands: MissingSpec = None
    norms: Any = None
    horizons: Sequence[float] | None = None
    competing: object = None
    followed: str | float | None = None
    reference: str | None = None
    poisson: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    names: Definition
    scores: tuple[Score, ...]
    """NaN where a row lacks that score."""
    by: Column | None
    norms: str | None
    """The name of the norm table."""
    sample: Sample
    notes: tuple[str, ...]
    site: Column | None = None


def prepare(dataset: Dataset, choices: Choices) -> Inputs:
    _check_scores(dataset)
    intake = take_in(dataset, choices.event, choices.horizons, choices.competing, choices.followed)
    intake = intake.drop(np.all([each.missing for each in intake.dataset.many("score")], axis=0), "no score")
    dataset, cohort = intake.dataset, replace(intake.cohort, people=intake.cohort.clusters)
    scores, norms, notes = _scores(dataset, choices, cohort.horizons)

    # In a fixed order, so that the file's order of rows and columns cannot change a fold.
    by_name = sorted(scores, key=lambda each: each.name, reverse=True)
    order = np.lexsort([*cohort.sort_keys, *(each.values for each in by_name)])
    scores = [each.take(order) for each in scores]
    by, site = (None if each is None else each.take(order) for each in map(dataset.optional, ("by", "site")))
    return Inputs(cohort.take(order), intake.names, tuple(scores), by, norms, dataset.sample, notes, site)


def _check_scores(dataset: Dataset) -> None:
    columns = dataset.many("score")
    if len(columns) > MAX_SCORES:
        raise InputError(
            f"--score names {len(columns):,} columns; the limit is {MAX_SCORES}. Name fewer.", "score"
        )
    for option in ("percent", "reverse"):
        for column in dataset.many(option):
            if all(column.name != each.name for each in columns):
                raise InputError(
                    f"--{option} names {quoted(column.name)}, which is not a --score. Add it there.", option
                )
    dataset.refuse_second_role("score", ("outcome", "id", "weights"))


def _scores(
    dataset: Dataset, choices: Choices, horizons: Sequence[float]
) -> tuple[list[Score], str | None, tuple[str, ...]]:
    columns = dataset.many("score")
    in_words = [each for each in columns if not each.is_numeric] or columns
    if stated_direction(choices.levels):
        in_words = columns
    scales = {each: _scale(each, choices.levels if each in in_words else None) for each in columns}
    cutoffs = thresholds_by_score(choices.cutoff, "cutoff", scales)
    band_names, named_starts = named_bands(choices.bands, columns)
    bands = {} if band_names else thresholds_by_score(choices.bands, "bands", scales)
    if any(len(starts) >= MAX_BANDS for starts in (named_starts, *bands.values())):
        raise InputError(f"--bands makes more than {MAX_BANDS} bands, the limit. Give fewer.", "bands")
    unit = dataset.sample.time_unit
    table = None if choices.norms is None else read_norms(choices.norms, scales, horizons, unit)
    in_percent = {each.name for each in dataset.many("percent")}
    protective = {each.name for each in dataset.many("reverse")}
    scores, notes = [], []
    for column, ordered in scales.items():
        score = _score(column, ordered, cutoffs.get(column, ()), column.name in in_percent)
        if table is not None and column is table.score:
            score, between = _with_norms(score, table)
            if between:
                notes.append(
                    f"{score.name}: {counted(between, 'score')} between two rows of {table.source} took the "
                    "lower row's risk."
                )
        if column in bands:
            score = replace(score, band_starts=bands[column], band_names=())
        if column.name in protective:
            states_risks = column.name in in_percent or (table is not None and column is table.score)
            score = _as_protective(score, column in cutoffs, states_risks)
        scores.append(score)
    scores = _with_named_bands(scores, scales, band_names, named_starts) if band_names else scores
    if cutoffs and (uncut := [score.name for score in scores if score.cutoff is None]):
        notes.append(f"There is no cut-off for {listed(uncut)}. Give one with --cutoff {uncut[0]}=VALUE.")
    scores, on_joining = joined_by_horizon(scores, horizons, unit)
    notes += _about_one_horizon(scores, horizons, dataset.sample)
    return scores, None if table is None else table.source, (*notes, *on_joining)


def _with_named_bands(
    scores: Sequence[Score], scales: Mapping[Column, Ordered], names: tuple[str, ...], texts: Sequence[str]
) -> list[Score]:
    starts = [_band_starts(texts, *scale, score) for scale, score in zip(scales.items(), scores, strict=True)]
    if not any(starts):
        raise InputError(
            "--bands fits no score. Give the bands from the lowest risk to the highest, each with its start "
            "on the score's own scale: low,high=12 for a total, or low,high=20% for a risk.",
            "bands",
        )
    return [
        replace(score, band_starts=own, band_names=names) if own else score
        for score, own in zip(scores, starts, strict=True)
    ]


def _band_starts(texts: Sequence[str], column: Column, ordered: Ordered, score: Score) -> tuple[float, ...]:
    """Empty unless they rise on this score's scale. Per cents are for risks, and points for the rest."""
    if any(("point" if score.is_risk else "%") in caseless(text) for text in texts):
        return ()
    levels = np.array([level_of(text, column, ordered) for text in texts], dtype=float)
    starts = score.as_given(levels)
    # A risk from 0 to 1 has no band that starts at 12.
    is_beyond = score.is_risk and starts.max() > 1 >= np.nanmax(score.values)
    return () if is_beyond or not (np.diff(starts, prepend=-np.inf) > 0).all() else tuple(starts.tolist())


def _about_one_horizon(scores: Sequence[Score], horizons: Sequence[float], sample: Sample) -> list[str]:
    notes = []
    examples = listed(f"risk_{horizon:g}" for horizon in horizons)
    for score in scores if len(horizons) > 1 else ():
        if score.risk is not None and not score.earlier_risks:
            notes.append(
                f"{score.name}: its risks are taken to be for {sample.duration(horizons[-1])}, the "
                f"last horizon. To check each horizon, give columns such as {examples}."
            )
    return notes


def _scale(column: Column, levels: Sequence[str] | None) -> Ordered:
    if column.missing.all():
        raise column.error("it is empty in every row used. Leave this score out.")
    return as_ordered(column, levels)


def _score(column: Column, ordered: Ordered, cutoffs: Sequence[float], percent: bool) -> Score:
    if len(cutoffs) > 1:
        raise InputError(
            f"{quoted(column.name)} is given several cut-offs. Give one, with a point for any decimals, "
            "or one for each score as --cutoff a=5,b=8. The report tabulates all the others.",
            "cutoff",
        )
    values = ordered.values
    worded = any(parse_number(label) != value for value, label in ordered.labels.items())
    low, high = np.nanmin(values), np.nanmax(values)
    inner = bool(((values > low) & (values < high)).any())
    risk: Floats | None = None
    if percent:
        if worded or high <= 1:
            problem = "it is a rating in words" if worded else "it already reads as risks from 0 to 1"
            raise InputError(
                f"--percent names {quoted(column.name)}, but {problem}. Leave it out there.", "percent"
            )
        if (odd := (values < 0) | (values > 100)).any():
            raise column.error("with --percent, a score is a risk from 0 to 100. Correct it.", odd)
        risk = values / 100
    elif low >= 0 and high <= 1 and ((values > 0) & (values < 1)).any():
        risk = values
    # A yes/no rating has only one cut-off.
    cutoff = cutoffs[0] if cutoffs else float(high) if high > low and not inner else None
    words = ordered.labels if worded else {}
    return Score(column.name, values, risk, risk is not None, cutoff=cutoff, label=column.label, words=words)


def _as_protective(score: Score, has_cutoff: bool, states_risks: bool) -> Score:
    """Negated, so that a higher value still means a higher risk. Its cut-off and bands count downwards."""
    if states_risks:
        raise InputError(
            f"{quoted(score.name)} states its risks, by --percent or --norms, and a risk cannot be "
            "protective. Leave it out of --reverse, or give a column with the risk of the event.",
            "reverse",
        )
    values, cutoff = 0.0 - score.values, score.cutoff
    if cutoff is not None:
        cutoff = 0.0 - cutoff if has_cutoff else float(np.nanmax(values))
    return Score(
        score.name,
        values,
        cutoff=cutoff,
        label=score.label,
        words={0.0 - value: word for value, word in reversed(score.words.items())},
        band_starts=tuple(0.0 - start for start in reversed(score.band_starts)),
        protective=True,
    )


def _with_norms(score: Score, table: NormTable) -> tuple[Score, int]:
    risk, between = table.risks_of(score.values)
    names = table.bands or tuple(map(str, range(len(table.lows))))
    firsts = [row for row in range(len(names)) if row == 0 or names[row] != names[row - 1]]
    earlier = {horizon: table.risks_of(score.values, horizon)[0] for horizon in table.earlier_risks}
    starts = tuple(table.lows[1:].tolist())
    score = replace(score, risk=risk, earlier_risks=earlier, is_risk=False, norm_starts=starts)
    if len(firsts) <= MAX_BANDS:
        score = replace(
            score,
            band_starts=tuple(table.lows[firsts[1:]].tolist()),
            band_names=tuple(names[row] for row in firsts) if table.bands else (),
        )
    return score, between
