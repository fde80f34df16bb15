"""Reading the columns that an analysis asks for, from a file or a data frame."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools
from crimetrics.data.cells import reading_notes, to_column
from crimetrics.data.column import Column
from crimetrics.data.conditions import WhereSpec, parse_conditions
from crimetrics.data.crossing import crossed
from crimetrics.data.dataset import Dataset
from crimetrics.data.derived.making import make
from crimetrics.data.derived.parsing import DeriveSpec, Draft, definitions, parse
from crimetrics.data.derived.sources import LevelsSpec
from crimetrics.data.filters import Filter, filter_of
from crimetrics.data.labelling import LabelSpec, parse_labels
from crimetrics.data.missing import MissingCodes, MissingSpec
from crimetrics.data.names import Header, Spec
from crimetrics.data.provenance import Provenance
from crimetrics.data.sample import Sample
from crimetrics.data.sources.opening import open_table, path_of
from crimetrics.data.sources.table import BLOCK_ROWS, Table, read_whole
from crimetrics.data.term_lists import parse_blocks, share_found
from crimetrics.data.terms import columns_used, mentions, parse_formula
from crimetrics.data.text import caseless
from crimetrics.data.time_units import in_time_unit, time_unit_of
from crimetrics.data.totals import refuse_sums
from crimetrics.data.units.copies import ask_about_copies
from crimetrics.data.units.excerpt import Excerpt, read_and_draw
from crimetrics.data.units.people import ask_about_repeated_people
from crimetrics.data.units.tallies import ask_about_tally, ask_about_weighting
from crimetrics.parallel.threads import side_by_side


def load(
    data: Any,
    columns: Mapping[str, Spec | None],
    *,
    formulas: Mapping[str, str | None] | None = None,
    predictors: tuple[str, Sequence[Spec]] = ("", ()),
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: MissingSpec | MissingCodes = None,
    where: WhereSpec = None,
    unweighted: bool | None = None,
    deferred: Mapping[str, WhereSpec] | None = None,
    table: Table | None = None,
    derive: DeriveSpec = None,
    derive_levels: LevelsSpec = None,
    date_order: str | None = None,
    label: LabelSpec = None,
    time_unit: str | None = None,
) -> Dataset:
    """Read the columns that each option names, and those that each formula uses.

    If `columns` has the key "id", even with no column, the file is refused where a row seems not to be one
    person. The conditions in `deferred` are tested, but leave no row out. `table` is `data`, if it is
    open already. Several columns under "by" become one, with a value for each combination.
    `predictors` is an option and its entries, each a list of columns, a formula or both.
    """
    specs = {option: spec for option, spec in columns.items() if spec is not None}
    sides = {option: text for option, text in (formulas or {}).items() if text is not None}
    wheres = {"": where, **(deferred or {})}
    conditions = [(option, each) for option, spec in wheres.items() for each in parse_conditions(spec)]
    if "id" in specs and caseless(str(specs["id"])) == "none":
        del specs["id"]

    made = dict(definitions(derive))

    def fit(header: Header) -> float:
        header = header.with_derived(list(made)) if made else header
        shares = [header.share_found(spec) for spec in specs.values()]
        shares += [share_found(spec, header) for spec in predictors[1]]
        shares += [float(condition.name in header) for _, condition in conditions]
        shares += [float(mentions(text, header.names)) for text in sides.values() if text.strip("~1 ")]
        shares += [float(mentions(text, header.own)) for text in made.values() if not set("*?") & set(text)]
        return sum(shares) / max(len(shares), 1)

    table = table or open_table(data, fit, sheet, encoding)
    drafts, header = parse(derive, table.header)
    terms = {option: parse_formula(text, option, header) for option, text in sides.items()}
    blocks = parse_blocks(*predictors, header)
    terms |= {predictors[0]: tuple(chain(*blocks))} if blocks else {}
    chosen = {option: header.select(spec, option) for option, spec in specs.items()}
    for option, parsed in terms.items():
        chosen[option] = [header.find(name, option) for name in columns_used(parsed)]
    tested = [header.find(condition.name, option or "where") for option, condition in conditions]
    codes = missing if isinstance(missing, MissingCodes) else MissingCodes.parse(missing, header)
    own, titles = len(header.own), parse_labels(label, header)
    codes = codes.sparing_derived(header)

    sources = _sources(drafts, header)
    stored = {option: _in_file(positions, sources) for option, positions in chosen.items()}
    known = Provenance.of(header.own if "outcome" in specs else ())
    telling = {name: known.names.index(name) for name in known.telling}
    needed = sorted(_in_file(chain(tested, *stored.values(), sources, telling.values()), sources))
    counts_rows = "id" in columns and not (unweighted or "freq" in specs or "weights" in specs)
    if counts_rows:
        ask_about_weighting(table, columns)
    if "id" in columns and columns["id"] is None and "freq" not in specs:
        block, draw = read_and_draw(table, needed)
    else:
        block, draw = read_whole(table, needed or [0]), None
    read, sample = _columns_and_sample(data, table, block, needed)
    refuse_sums(table, read.values())
    read = {at: replace(column, label=titles[at]) if at in titles else column for at, column in read.items()}
    sample = replace(sample, notes=reading_notes(table, block), time_unit=time_unit)

    def tests(wanted: Callable[[int], bool]) -> list[tuple[str, Filter]]:
        return [
            (option, filter_of(condition, replace(read[at], option=option or "where"), at, codes, date_order))
            for (option, condition), at in zip(conditions, tested, strict=True)
            if wanted(at)
        ]

    found = tests(lambda at: at < own)
    if drafts:
        # What stands in the rows that --where leaves out is no reason to stop.
        kept = np.all([each.holds for option, each in found if not option], axis=0)
        raw = {
            at: _blanked(read[at], ~kept) if np.any(kept) else read[at] for at in _in_file(sources, sources)
        }
        inputs = {each.name: each for each in codes.apply_together(raw, {"derive": list(raw)})["derive"]}
        declared = {header.names[at]: codes.codes_for(at) for at in raw}
        used = [header.names[at] for at in chain(tested, *chosen.values())]
        derived = make(drafts, inputs, declared, used, derive_levels, date_order)
        read |= {at: replace(each, label=titles.get(at, "")) for at, each in enumerate(derived.columns, own)}
        sample = replace(sample, recipe=derived.recipe, notes=(*sample.notes, *derived.notes))
        found += tests(lambda at: at >= own)

    filters = {name: tuple(each for option, each in found if option == name) for name in deferred or ()}
    dataset = Dataset(sample, codes.apply_together(read, chosen), terms, filters, blocks)
    dataset, kept = _selected(dataset, [each for option, each in found if not option])
    known = known.with_cells({name: read[at].take(kept) for name, at in telling.items()})
    dataset = replace(dataset, sample=replace(dataset.sample, provenance=known))
    if draw is not None:
        excerpt = Excerpt(table, draw, {at: read[at] for at in needed}, stored)
        if counts_rows:
            ask_about_tally(excerpt, columns)
        ask_about_repeated_people(excerpt.among(kept))
        ask_about_copies(dataset)
    return _finished(dataset, [*read.values()], {header.names[at]: words for at, words in titles.items()})


def _sources(drafts: Sequence[Draft], header: Header) -> dict[int, list[int]]:
    """For each derived column's position, those of the file's columns that it is made from."""
    sources: dict[int, list[int]] = {}
    for position, draft in enumerate(drafts, len(header.own)):
        names = (name for step in draft.steps for name in step.operands if name in header)
        sources[position] = _in_file((header.find(name, "derive") for name in names), sources)
    return sources


def _in_file(positions: Iterable[int], sources: Mapping[int, Sequence[int]]) -> list[int]:
    return list(dict.fromkeys(at for position in positions for at in sources.get(position, [position])))


def _blanked(column: Column, rows: Bools) -> Column:
    return replace(column, codes=np.where(rows, -1, column.codes)).without_unused() if rows.any() else column


def _selected(dataset: Dataset, filters: Sequence[Filter]) -> tuple[Dataset, Bools]:
    """Without the rows that fail a filter, and which of the file's rows are left."""
    kept = np.ones(dataset.n, dtype=bool)
    for each in filters:
        if each.unknown is not None:
            dataset = dataset.drop(each.unknown[kept], f"{each.column.name} is empty")
            kept &= ~each.unknown
        dataset = dataset.drop(~each.holds[kept], each.reason)
        kept &= each.holds
    return dataset, kept


def _finished(dataset: Dataset, read: Sequence[Column], titles: Mapping[str, str]) -> Dataset:
    """With the groups crossed, the times in their unit, and the columns' labels in its sample."""
    sample, columns = dataset.sample, dict(dataset.columns)
    if len(groups := columns.get("by", ())) > 1:
        columns["by"] = (crossed(groups),)
    notes = list(sample.notes)
    sample = replace(sample, time_unit=time_unit_of(columns, sample.time_unit))
    for option, own in columns.items():
        columns[option] = tuple(in_time_unit(column, sample.time_unit) for column in own)
        changed = (new.name for new, old in zip(columns[option], own, strict=True) if new is not old)
        notes += [f"{name} was converted from days to {sample.time_unit}." for name in changed]
    labels = tuple((column.name, column.label) for column in read if column.label)
    names = tuple(column.name for column in read)
    sample = replace(sample, labels=labels, titles=tuple(titles.items()), notes=tuple(notes), columns=names)
    return replace(dataset, sample=sample, columns=columns)


def _columns_and_sample(
    data: Any, table: Table, block: pd.DataFrame, positions: Sequence[int]
) -> tuple[dict[int, Column], Sample]:
    """A long file's digest is taken while its cells are read."""

    def columns() -> dict[int, Column]:
        return {position: to_column(table, block, position, "where") for position in positions}

    if len(block) < BLOCK_ROWS or path_of(data) is None:
        return columns(), _sample(data, block)
    return side_by_side(columns, lambda: _sample(data, block))


def _sample(data: Any, block: pd.DataFrame) -> Sample:
    path = path_of(data)
    if path is None:
        hashes = pd.util.hash_pandas_object(block, index=False).to_numpy()
        return Sample("data frame", hashlib.sha256(hashes.tobytes()).hexdigest(), len(block))
    return Sample.of_file(path, len(block))
