"""Making the derived columns of a study, and the recipe that repeats them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats
from crimetrics.data import limits
from crimetrics.data.column import Column, no_texts
from crimetrics.data.comparing import compared, day_number, is_date, is_year, number
from crimetrics.data.days import day_numbers
from crimetrics.data.derived.parsing import DATE_OPERANDS, UNSTATED, Draft
from crimetrics.data.derived.recipe import Definition, Recipe, Step
from crimetrics.data.derived.sources import (
    LevelsSpec,
    adds_bare_pairs,
    adds_ratings,
    holds_words,
    read_ratings,
)
from crimetrics.data.encoding import Input
from crimetrics.data.expressions import quote_name
from crimetrics.data.inputs import input_of
from crimetrics.data.prorating import usual_max_omitted
from crimetrics.data.roles import Categories, Ordered, as_dates, as_numbers
from crimetrics.data.roles.categories import limited_categories
from crimetrics.data.roles.dates import looks_like_dates


@dataclass(frozen=True, eq=False)
class Derived:
    recipe: Recipe | None
    """Like the notes, it leaves out the columns that the study does not use."""
    columns: list[Column]
    notes: tuple[str, ...]


def make(
    drafts: Sequence[Draft],
    columns: Mapping[str, Column],
    missing_codes: Mapping[str, tuple[str, ...]],
    wanted: Sequence[str],
    levels: LevelsSpec = None,
    date_order: str | None = None,
) -> Derived:
    """`columns` are those of the file that the drafts use, without their codes for missing."""
    dates = [name for name, column in columns.items() if _holds_dates(column, drafts)]
    for name in dates:
        _refuse_sums_of_digits(columns[name], drafts)
    others = {name: column for name, column in columns.items() if name not in dates}
    values = dict(
        zip(dates, map(day_numbers, as_dates([columns[name] for name in dates], date_order)), strict=True)
    )
    sources = {}
    for name, found in _read(drafts, others, levels):
        sources[name], values[name] = input_of(columns[name], found)

    settler = _Settler(others, sources, values, set(dates), date_order)
    settled = [[each for step in draft.steps for each in settler.settled(step, draft)] for draft in drafts]
    recipe = Recipe(
        tuple(map(_definition, drafts, settled)),
        tuple(step for steps in settled for step in steps),
        tuple(sources.values()),
        tuple(missing_codes[name] for name in sources),
        tuple(dates),
    )
    values, like = recipe.apply(values), next(iter(columns.values()))
    made = []
    for draft in drafts:
        if (undefined := np.isinf(values[draft.name])).any():
            used = recipe.making([draft.name]) or recipe
            raise columns[used.columns[0]].error(
                f"{draft.name} has no value there, as when dividing by 0. Change its expression; "
                "for counts that include 0, log1p() takes the place of log().",
                undefined,
            )
        column = derived_column(draft.name, values[draft.name], like, draft.name in settler.dated)
        first, last = draft.steps[0], draft.steps[-1]
        bare = last.expression == quote_name(first.name) and adds_bare_pairs(first, others, levels)
        made.append(replace(column, direction_unknown=bare, is_duration=draft.name in settler.in_days))
    needed = recipe.making(wanted)
    notes = (
        note
        for draft, steps in zip(drafts, settled, strict=True)
        if needed and draft.name in needed.names
        for note in _notes(draft, steps, values)
    )
    return Derived(needed, made, tuple(notes))


def derived_column(name: str, values: Floats, like: Column, dated: bool = False) -> Column:
    """A column of these numbers, or dates, for the same rows as `like`."""
    codes, numbers = pd.factorize(values)
    texts = no_texts(len(numbers))
    if dated:
        texts = pd.Index(np.floor(numbers).astype(np.int64).astype("datetime64[D]").astype(str), dtype="str")
        numbers = np.full(len(numbers), np.nan)
    rows = like.rows, codes.astype(np.int32)
    return Column(name, "", like.option, like.source, *rows, np.asarray(numbers), texts, codes_settled=True)


def _holds_dates(column: Column, drafts: Sequence[Draft]) -> bool:
    return looks_like_dates(column) or any(
        step.operation in DATE_OPERANDS or is_date(draft.comparisons.get(step.name, ("", ""))[1])
        for draft in drafts
        for step in draft.steps
        if column.name in step.operands
    )


def _refuse_sums_of_digits(column: Column, drafts: Sequence[Draft]) -> None:
    """People divide 20190331 by 10,000 for its year, but subtract two such dates for the days between."""
    for draft in drafts if column.is_numeric else ():
        steps = (step for step in draft.steps if step.name not in draft.comparisons)
        if any(step.operation == "expression" and column.name in step.operands for step in steps):
            raise draft.error(
                f"{column.name} holds dates written as numbers, on which arithmetic could mean the days or "
                "the digits. Use days(), months(), years() or year()."
            )


def _read(
    drafts: Sequence[Draft], columns: Mapping[str, Column], levels: LevelsSpec
) -> Iterator[tuple[str, Floats | Ordered | Categories]]:
    steps = [step for draft in drafts for step in draft.steps if step.name not in draft.comparisons]
    calculated = [name for name in columns if any(name in step.operands for step in steps)]
    ratings = read_ratings(drafts, columns, calculated, levels)
    for name, column in columns.items():
        if name in ratings:
            yield name, ratings[name]
        elif name not in calculated and holds_words(column):
            yield name, limited_categories(column, limits.MAX_CATEGORIES)
        else:
            yield name, as_numbers(column)


class _Settler:
    """Fills in what a draft left open, and keeps track of which results are dates or numbers of days."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        sources: Mapping[str, Input],
        values: Mapping[str, Floats],
        dated: set[str],
        date_order: str | None,
    ) -> None:
        self.columns, self.sources, self.values = columns, sources, values
        self.dated, self.date_order = dated, date_order
        self.in_days = {name for name, column in columns.items() if column.is_duration}

    def settled(self, step: Step, draft: Draft) -> list[Step]:
        if step.name in draft.dates:
            self.dated.add(step.name)
            return [
                replace(step, expression=repr(day_number(draft.dates[step.name], self.date_order, "derive")))
            ]
        if step.name in draft.comparisons:
            return self._comparison(step, *draft.comparisons[step.name])
        if step.operation in DATE_OPERANDS and not set(step.operands) <= self.dated:
            raise draft.error(f"{step.operation}() takes dates, and is given a number.")
        if adds_ratings(step, self.columns):
            items = [self.sources[name] for name in step.operands]
            most = usual_max_omitted(len(items)) if step.max_omitted == UNSTATED else step.max_omitted
            lowest, highest = zip(*((item.low, item.high) for item in items), strict=True)
            return [replace(step, lowest=lowest, highest=highest, max_omitted=most)]
        if step.reversed or step.max_omitted > 0:
            raise draft.error("reverse() and max_omitted are for a checklist's own items.")
        step = replace(step, max_omitted=0)
        self._track_unit(step)
        return [step]

    def _comparison(self, step: Step, sign: str, value: str) -> list[Step]:
        (name,) = step.operands
        if name in self.sources and (self.sources[name].kind != "number"):
            column = self.columns[name]
            if holds_words(column) or column.value_labels:
                rated = ~column.missing
                levels, rows = np.unique(self.values[name][rated], return_index=True)
                results = compared(column, sign, value)[rated][rows]
                return [
                    Step(step.name, "recode", (name,), "", tuple(levels.tolist()), tuple(results.tolist()))
                ]
        if name in self.dated and is_year(value):
            year = Step(f"{step.name}#year", "year", (name,))
            return [
                year,
                Step(step.name, "expression", (year.name,), f"{quote_name(year.name)} {sign} {value}"),
            ]
        bound = (
            day_number(value, self.date_order, "derive") if name in self.dated else number(value, "derive")
        )
        return [replace(step, expression=f"{quote_name(name)} {sign} {bound!r}")]

    def _track_unit(self, step: Step) -> None:
        """A result is a date if it moves with the dates, and in days if it grows with dates and durations."""
        timed = self.dated | self.in_days
        if step.operation == "days":
            self.in_days.add(step.name)
        elif step.operation not in DATE_OPERANDS and timed & set(step.operands):
            if step.operation in ("min", "max"):
                (self.dated if self.dated & set(step.operands) else self.in_days).add(step.name)
                return

            def moved(names: set[str]) -> float:
                probe = {
                    name: np.array([0, name in names]) + 100.0 * at
                    for at, name in enumerate(step.operands, 1)
                }
                before, after = step.apply(probe).tolist()
                return round(abs(after - before), 9)

            if moved(self.dated) == 1:
                self.dated.add(step.name)
            elif all(moved({name}) == 1 for name in timed & set(step.operands)):
                self.in_days.add(step.name)


def _definition(draft: Draft, steps: Sequence[Step]) -> Definition:
    limits_in_use = sorted({(step.max_omitted, len(step.operands)) for step in steps if step.max_omitted})
    rules = " or ".join(f"{most} of {items}" for most, items in limits_in_use)
    prorated = f", prorated where up to {rules} items were omitted" if rules else ""
    return Definition(draft.name, draft.written + prorated)


def _notes(draft: Draft, steps: Sequence[Step], values: Mapping[str, Floats]) -> Iterator[str]:
    items = [values[name] for step in steps if step.max_omitted for name in step.operands]
    if items and (rows := int((np.isnan(items).any(axis=0) & ~np.isnan(values[draft.name])).sum())):
        yield f"{draft.name} was prorated in {rows:,} row{'s' if rows > 1 else ''}."
