"""From the user's blocks to a cohort and its design."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.cohort.cohort import Cohort
from crimetrics.cohort.intake import Intake
from crimetrics.cohort.summary import Definition
from crimetrics.data import limits
from crimetrics.data.aliasing import TOLERANCE, partners, unexplained_shares
from crimetrics.data.column import Column
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.data.encoding import Input
from crimetrics.data.names import Header, Spec
from crimetrics.data.predictors import Predictors, read_predictors
from crimetrics.data.term_lists import pieces
from crimetrics.data.terms import Factor, Term, without_coding
from crimetrics.data.text import caseless, quoted, value_text
from crimetrics.errors import InputError
from crimetrics.evaluation.leaks import Leak, find_leaks, gaps_leak, refuse_leaks
from crimetrics.regression.design import Block, Design
from crimetrics.report.wording import counted, listed

OPTION = "block"
SCREENED_ROWS = 20_000
"""In a longer file, every row is searched for leaks only if about this many, evenly spaced, show one."""
BY_CHANCE = 1e-6
ReferenceSpec = str | Iterable[str] | Mapping[str, Any] | None


@dataclass(frozen=True, eq=False)
class Inputs:
    names: Definition
    cohort: Cohort
    design: Design
    values: Floats
    """A line for each of the design's inputs. It has gaps only if they are to be imputed."""
    gaps: Mapping[str, int]
    """How many rows with an outcome lack each predictor."""
    incomplete: int
    """How many of them lack any."""


def prepare(intake: Intake, written: Sequence[Spec], impute: bool, reference: ReferenceSpec) -> Inputs:
    intake.dataset.refuse_second_role(OPTION, ("outcome", "time", "id"))
    blocks, columns = _blocks(written, intake.dataset.blocks), intake.dataset.many(OPTION)
    for column in columns:
        _check_enough_values(column, impute)
    gaps = {column.name: int(column.missing.sum()) for column in columns if column.missing.any()}
    incomplete = np.any([column.missing for column in columns], axis=0)
    gapped = [column for column in columns if column.name in gaps]
    if any(gaps_leak(column, intake.ever) for column in gapped):
        # Leaving out the incomplete rows would hide it.
        refuse_leaks(
            _leaks(read_predictors(intake.dataset, option=OPTION), intake.ever), intake.dataset, OPTION
        )
    for column in gapped:
        _refuse_gaps_of_a_group(column, columns, impute)
    if not impute:
        intake = intake.drop(incomplete, "a predictor is missing")
    cohort, predictors = intake.cohort, read_predictors(intake.dataset, option=OPTION)
    sample = intake.dataset.sample
    trusted = refuse_leaks(_leaks(predictors, intake.ever), intake.dataset, OPTION)
    inputs, values = list(predictors.inputs), predictors.values
    stated = _references(reference, inputs)
    for at, each in enumerate(inputs):
        if each.kind == "category":
            inputs[at], values[at] = _with_reference(each, values[at], stated.get(each.name), cohort)
    design = Design(blocks, inputs, replace(sample, notes=(*sample.notes, *trusted)))
    _check_size(design, cohort)
    return Inputs(intake.names, cohort, design, values, gaps, int(incomplete.sum()))


def correlations_of(matrix: Floats, design: Design, cohort: Cohort) -> Floats:
    """The columns' correlations. A column that is constant or follows from earlier ones is refused."""
    if cohort.time is not None and not (at_risk := cohort.time >= cohort.time[cohort.ever].min()).all():
        matrix = matrix.T.compress(at_risk, axis=1).T
    if len(constant := np.flatnonzero(np.ptp(matrix, axis=0) == 0)):
        raise _unusable(design, constant[0], "is the same in every row used")
    correlations = np.atleast_2d(np.corrcoef(matrix.T))
    if len(aliased := np.flatnonzero(unexplained_shares(correlations) < TOLERANCE)):
        others = sorted(partners(correlations, aliased[0], list(range(aliased[0]))))
        named = listed(f"{design.terms[at][0]} (block {_block_of(design, at)})" for at in others)
        raise _unusable(design, aliased[0], f"follows exactly from {named} in the rows used")
    return correlations


def _block_of(design: Design, column: int) -> int:
    return next(number for number, span in enumerate(design.spans, 1) if column in span)


def _unusable(design: Design, column: int, problem: str) -> InputError:
    number, name = _block_of(design, column), design.terms[column][0]
    advice = "Leave it out, or merge rare categories" if "[" in name else "Leave it out"
    return InputError(
        f"In block {number} ({quoted(design.blocks[number - 1].written)}), {quoted(name)} {problem}, so its "
        f"effect cannot be estimated. {advice}.",
        OPTION,
    )


def _leaks(predictors: Predictors, event: Bools) -> list[Leak]:
    inputs, values, terms = predictors.inputs, predictors.values, predictors.terms
    step = len(event) // SCREENED_ROWS
    if step > 1 and not find_leaks(inputs, values[:, ::step], event[::step], terms):
        return []
    return find_leaks(inputs, values, event, terms)


def _refuse_gaps_of_a_group(column: Column, predictors: Sequence[Column], impute: bool) -> None:
    """A group that nobody asked would get other groups' answers, or leave nobody to be compared with."""
    for other in predictors:
        if len(other.counts) > (limits.MAX_CATEGORIES if impute else 2):
            continue
        answered = np.bincount(other.codes[~column.missing] + 1, minlength=len(other.counts) + 1)[1:]
        unlikely = other.counts * np.log(column.missing.mean()) < np.log(BY_CHANCE)
        for at in np.flatnonzero((answered == 0) & unlikely & (other.counts >= SMALLEST_GROUP))[:1]:
            raise InputError(
                f"{quoted(column.name)} is empty in all {other.counts[at]:,} rows where {quoted(other.name)} "
                f"is {quoted(other.shown[at])}, so the data cannot tell the effects of the two apart, and "
                "imputing would only guess. Leave one of them out of --block.",
                OPTION,
            )


def _check_enough_values(column: Column, impute: bool) -> None:
    if column.missing.all():
        raise column.error("it is empty in every row with an outcome. Leave it out.")
    if impute and column.missing.any() and (known := int(column.counts.sum())) < SMALLEST_GROUP:
        raise column.error(f"it has only {counted(known, 'value')}, too few to impute the others from.")


def _blocks(written: Sequence[Spec], parsed: Sequence[Sequence[Term]]) -> list[Block]:
    """A block may name earlier terms again, as `sex*age` does, but must add one."""
    blocks, entered = [], dict[frozenset[Factor], int]()
    for number, (spec, terms) in enumerate(zip(written, parsed, strict=True), 1):
        text, own = ",".join(pieces(spec)), {frozenset(term): term for term in map(without_coding, terms)}
        new = tuple(term for key, term in own.items() if key not in entered)
        if not new:
            earlier = listed(f"block {each}" for each in sorted({entered[key] for key in own}))
            problem = f"only repeats {earlier}" if earlier else "names no predictor"
            raise InputError(
                f"Block {number} ({quoted(text)}) {problem}. Leave it out, or add a term.", OPTION
            )
        entered = dict.fromkeys(own, number) | entered
        blocks.append(Block(text, new))
    return blocks


def _references(spec: ReferenceSpec, inputs: Sequence[Input]) -> dict[str, int]:
    """By input, the place of the level that the user named."""
    header, found = Header([each.name for each in inputs], "--block"), {}
    for name, value in _pairs(spec):
        each = inputs[header.find(name, "reference")] if name else _only_holder(value, inputs)
        if each.kind != "category":
            raise InputError(
                f"{quoted(each.name)} enters as a number, so it has no reference. For a ratio at each level, "
                f"write C({each.name}) in its block.",
                "reference",
            )
        if (place := _place_of(value, each)) is None:
            raise InputError(
                f"{quoted(each.name)} has no value {quoted(value)} in the rows used. Write --reference "
                f"COLUMN=VALUE with one of {listed(each.levels)}.",
                "reference",
            )
        found[each.name] = place
    return found


def _pairs(spec: ReferenceSpec) -> Iterator[tuple[str, str]]:
    """The column, or "" for a bare value, and the value."""
    if isinstance(spec, Mapping):
        return ((str(name), value_text(value)) for name, value in spec.items())
    entries = [spec] if isinstance(spec, str) else spec or ()
    return (entry.partition("=")[::2] if "=" in entry else ("", entry) for entry in entries)


def _place_of(value: str, each: Input) -> int | None:
    places = {caseless(text): at for texts in (each.codes, each.levels) for at, text in enumerate(texts)}
    return places.get(caseless(value))


def _only_holder(value: str, inputs: Sequence[Input]) -> Input:
    holders = [each for each in inputs if _place_of(value, each) is not None]
    if len(holders) != 1:
        which = listed(each.name for each in holders) or "no predictor"
        raise InputError(
            f"{quoted(value)} is a value of {which}. Write --reference COLUMN=VALUE.", "reference"
        )
    return holders[0]


def _with_reference(each: Input, codes: Floats, stated: int | None, cohort: Cohort) -> tuple[Input, Floats]:
    """The first level, or the commonest if every ratio would give away the first one's few outcomes."""
    if len(each.levels) < 2:
        raise InputError(
            f"{quoted(each.name)} is {quoted(each.levels[0])} in every row used. Leave it out.", OPTION
        )
    first = stated or 0
    if cohort.disclosure.exposes(np.flatnonzero(codes == first)):
        if stated is not None:
            raise InputError(
                f"Too few people are {quoted(each.levels[first])} for a reference. Name a larger category.",
                "reference",
            )
        first = int(np.bincount(codes[~np.isnan(codes)].astype(int)).argmax())
    order = [first, *(at for at in range(len(each.levels)) if at != first)]
    levels, texts = (tuple(own[at] for at in order) for own in (each.levels, each.codes))
    return replace(each, levels=levels, codes=texts), np.where(codes == first, 0, codes + (codes < first))


def _check_size(design: Design, cohort: Cohort) -> None:
    width = len(design.owners)
    if width > limits.MAX_DESIGN_COLUMNS:
        raise InputError(
            f"The blocks need {width:,} coefficients; the limit is {limits.MAX_DESIGN_COLUMNS}. Use fewer "
            "terms, or merge categories.",
            OPTION,
        )
    fewest = (
        cohort.n_people - 2 if cohort.time is None else min(cohort.n_people - 2, cohort.outcome_counts[0])
    )
    if width > fewest:
        raise InputError(
            f"{counted(cohort.n_people, 'person', 'people')}, {cohort.outcome_counts[0]:,} of them with the "
            f"event, are too few for {counted(width, 'coefficient')}. Use fewer terms, or more rows.",
            OPTION,
        )
