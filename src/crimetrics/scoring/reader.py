"""Reading new people from a file: each input as it stands, or derived from other columns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats, Ints
from crimetrics.data.cells import to_column
from crimetrics.data.column import Column
from crimetrics.data.days import day_numbers
from crimetrics.data.derived.making import derived_column
from crimetrics.data.derived.recipe import Recipe
from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input
from crimetrics.data.missing import MissingCodes, MissingSpec
from crimetrics.data.names import Header
from crimetrics.data.roles import as_dates
from crimetrics.data.sources.table import Table
from crimetrics.data.text import listed
from crimetrics.errors import InputError
from crimetrics.scoring.answers import NOT_ALLOWED, AnswerReader, Answers, positions_in
from crimetrics.scoring.checklist import Checklist
from crimetrics.scoring.recoding import CodesSpec, Recoding, parse_codes

UNLIMITED = -LARGEST_NUMBER, LARGEST_NUMBER


@dataclass(frozen=True, eq=False)
class Reading:
    answers: list[Answers]
    """For each of the instrument's inputs."""
    sources: Sequence[tuple[Input, Answers]] = ()
    """For each column that an input was derived from."""
    derived: Mapping[str, Floats] = field(default_factory=dict)


class Reader:
    """Derives an input where the file has the columns for it, and otherwise reads it as it stands."""

    def __init__(
        self,
        inputs: Sequence[Input],
        missing_codes: Sequence[Sequence[str]],
        limits: Sequence[tuple[float, float]],
        form: Checklist | Encoder,
        recipe: Recipe | None,
        codes: CodesSpec,
        date_order: str | None,
    ) -> None:
        self.inputs, self.date_order = inputs, date_order
        self.whole = whole = recipe or Recipe((), (), (), (), ())
        self.recipe: Recipe | None = None
        """The part of the whole that this file needs."""
        self.to_derive: list[str] = []
        named = {each.name: each for each in (*whole.sources, *inputs) if each.name not in whole.names}
        stated = parse_codes(codes, list(named.values()))
        self.of_inputs = AnswerReader(inputs, missing_codes, limits, form, stated)
        for_sources = {
            each.name: _renumbered(stated[each.name], named[each.name], each)
            for each in whole.sources
            if each.name in stated
        }
        unlimited = [UNLIMITED] * len(whole.sources)
        self.of_sources = AnswerReader(whole.sources, whole.missing_codes, unlimited, None, for_sources)

    @property
    def names(self) -> list[str]:
        """Every column that may be needed."""
        return [*(each.name for each in self.inputs), *self.whole.columns]

    def settle(self, header: Header, given: Collection[str] = ()) -> list[str]:
        """The columns to read from this file. Those `given` by --derive need no other."""
        header, to_derive = header.with_derived(list(given)), []
        for each in self.inputs:
            part = self.whole.making([each.name])
            if part is None or each.name in Header(list(given), ""):
                continue
            if not (absent := [name for name in part.columns if name not in header]):
                to_derive.append(each.name)
            elif each.name not in header:
                raise InputError(
                    f"{header.source} has no column {listed(absent, most=20)}, from which the instrument "
                    f"derives {each.name}. Add or rename {'them' if absent[1:] else 'it'}, or add "
                    f"{each.name} itself.",
                    "data",
                )
        self.recipe, self.to_derive = self.whole.making(to_derive), to_derive
        direct = [each for each in self.inputs if each.name not in to_derive]
        positions_in(header, direct)
        return list(
            dict.fromkeys([*(each.name for each in direct), *(self.recipe.columns if self.recipe else ())])
        )

    def read(self, columns: Mapping[str, Column]) -> Reading:
        inputs = self.inputs
        direct = {at: columns[each.name] for at, each in enumerate(inputs) if each.name not in self.to_derive}
        answers = dict(zip(direct, self.of_inputs.read(direct), strict=True))
        if (recipe := self.recipe) is None:
            return Reading(list(answers.values()))
        used = {
            at: columns[each.name] for at, each in enumerate(self.whole.sources) if each in recipe.sources
        }
        sources = list(zip(recipe.sources, self.of_sources.read(used), strict=True))
        dates = as_dates([columns[name] for name in recipe.dates], self.date_order)
        values = {each.name: own.values for each, own in sources}
        values = recipe.apply(values | dict(zip(recipe.dates, map(day_numbers, dates), strict=True)))
        derived = {name: np.where(np.isinf(values[name]), np.nan, values[name]) for name in self.to_derive}
        for at, each in enumerate(inputs):
            if each.name in derived:
                column = derived_column(each.name, derived[each.name], columns[recipe.columns[0]])
                own = self.of_inputs.answers(at, column)
                answers[at] = replace(
                    own, values=np.where(np.isinf(values[each.name]), NOT_ALLOWED, own.values)
                )
        return Reading([answers[at] for at in range(len(inputs))], sources, derived)

    def blocks(self, table: Table, missing: MissingSpec) -> Iterator[tuple[pd.Index, list[Floats]]]:
        """The rows' places below the header, and their values."""
        positions = {name: table.header.find(name, "data") for name in self.settle(table.header)}
        declared = MissingCodes.parse(missing, table.header)

        def column(block: pd.DataFrame, name: str) -> Column:
            return declared.apply(to_column(table, block, positions[name], "data"), positions[name])

        def values(block: pd.DataFrame) -> list[Floats]:
            if self.recipe or missing is not None:
                reading = self.read({name: column(block, name) for name in positions})
                return [own.values for own in reading.answers]
            names = dict(enumerate(each.name for each in self.inputs))
            bare = {
                at: positions[name] for at, name in names.items() if positions[name] not in table.value_labels
            }
            lines, rows = self.of_inputs.as_stored({at: block[place] for at, place in bare.items()})
            if len(rows):
                part = block.iloc[rows]
                read = self.of_inputs.read({at: column(part, name) for at, name in names.items()})
                return [_amended(lines[at], rows, own.values) for at, own in enumerate(read)]
            rest = {at: column(block, name) for at, name in names.items() if at not in lines}
            lines.update(zip(rest, (own.values for own in self.of_inputs.read(rest)), strict=True))
            return [lines[at] for at in names]

        for block in table.blocks(sorted(positions.values())):
            if len(block):
                yield block.index - table.first_row, values(block)


def _amended(line: Floats, rows: Ints, values: Floats) -> Floats:
    if not np.array_equal(line[rows], values, equal_nan=True):
        line = line.astype(float)
        line[rows] = values
    return line


def _renumbered(recoding: Recoding, stated_for: Input, source: Input) -> Recoding:
    """A column that is both an input and a source may have other numbers for its levels in each."""
    words = dict(zip(stated_for.numbers, stated_for.levels, strict=True))
    numbers = dict(zip(source.levels, source.numbers, strict=True))
    return {text: numbers.get(words.get(number, ""), number) for text, number in recoding.items()}
