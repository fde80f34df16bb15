"""Raters' files, with a column for each rater or a row for each rating, read into one form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats, Ints
from crimetrics.data.column import Column
from crimetrics.data.dataset import Dataset
from crimetrics.data.roles import Ordered, as_categories, as_ids, as_ordered
from crimetrics.data.roles.categories import limited_categories
from crimetrics.data.roles.ordered import Levels, from_words, known_order
from crimetrics.data.text import caseless, quoted
from crimetrics.errors import InputError
from crimetrics.psychometrics.kappa import MAX_LEVELS
from crimetrics.psychometrics.ratings import Ratings
from crimetrics.psychometrics.scales import read_items


@dataclass(frozen=True, eq=False)
class Layout:
    """Who rated whom. `order` sorts the rows, or the raters' columns end to end, by person and rater."""

    person: Ints
    rater: Ints
    names: tuple[str, ...]
    order: Ints

    def ratings(self, values: Floats) -> Ratings:
        return Ratings.of(values[self.order], self.person, self.rater, self.names)


def wide_layout(people: int, names: Sequence[str]) -> Layout:
    person, rater = np.divmod(np.arange(people * len(names)), len(names))
    return Layout(person, rater, tuple(names), rater * people + person)


def long_layout(dataset: Dataset) -> Layout:
    column, person = dataset.one("rater"), as_ids(dataset.one("id"))
    raters = as_categories(column)
    if len(raters.labels) < 2:
        raise column.error(f"its only rater is {quoted(raters.labels[0])}, and agreement needs two.")
    keys = person * len(raters.labels) + raters.codes
    if (twice := pd.Series(keys).duplicated(keep=False).to_numpy()).any():
        raise column.error(
            "this rater has rated the same person more than once. Select one occasion with --where, or give "
            "as --id a column that identifies each assessment.",
            twice,
        )
    order = np.argsort(keys, kind="stable")
    return Layout(person[order], raters.codes[order], raters.labels, order)


def on_one_scale(columns: Sequence[Column], read: Sequence[Ordered]) -> Sequence[Ordered]:
    """Raters who chose the same label agree, even if one's codes start at 0 and another's at 1."""
    _refuse_two_codings(columns, read)
    if not all(column.is_labelled for column in columns):
        return read
    numbers = [{caseless(label): number for number, label in each.labels.items()} for each in read]
    fullest = max(numbers, key=len)
    if all(fullest.get(label, number) == number for own in numbers for label, number in own.items()):
        return read
    for column, own in zip(columns, numbers, strict=True):
        if own.keys() - fullest.keys():
            raise column.error("its labels and codes differ from another rater's. Code all raters alike.")
    return [
        from_words(column, fullest, [*each.labels.values()])
        for column, each in zip(columns, read, strict=True)
    ]


def read_score(columns: Sequence[Column], levels: Levels | None) -> tuple[Floats, bool]:
    """One score's columns end to end, on one scale, and whether its values have an order."""
    for column in columns:
        if column.missing.all():
            raise column.error("it is empty. Leave it out.")
    if levels is not None or not any(map(_holds_kinds, columns)):
        try:
            # A rater may really use a part of the scale that the others do not.
            is_plain = all(map(_is_bare, columns))
            read = [as_ordered(each, levels) for each in columns] if is_plain else read_items(columns, levels)
            return np.concatenate([each.values for each in on_one_scale(columns, read)]), True
        except InputError as error:
            # Only an unknown order makes categories. A slip or a doubtful direction is asked about.
            if levels is not None or error.option != "levels" or error.fixes:
                raise
    if (bare := [*filter(_is_bare, columns)]) and len(bare) < len(columns):
        raise _two_codings(bare[0], next(column for column in columns if column not in bare))
    places: dict[str, int] = {}
    values = []
    for column in columns:
        found = limited_categories(column, MAX_LEVELS)
        own = [places.setdefault(caseless(label), len(places)) for label in found.labels]
        values.append(np.append(own, np.nan)[found.codes])
    return np.concatenate(values), False


def _is_bare(column: Column) -> bool:
    return column.is_numeric and not column.value_labels


def _holds_kinds(column: Column) -> bool:
    """Labels with no known order are categories, as the same words would be."""
    return column.nominal or (column.is_labelled and len(column.numbers) > 2 and known_order(column) is None)


def _refuse_two_codings(columns: Sequence[Column], read: Sequence[Ordered]) -> None:
    """Words are numbered by us, and labels may turn their codes, so neither need match bare numbers."""
    bare = [(column, each) for column, each in zip(columns, read, strict=True) if _is_bare(column)]
    for other, theirs in zip(columns, read, strict=True):
        for column, own in () if _is_bare(other) else bare:
            if other.is_numeric:
                alike = _keeps_codes(column, own) == _keeps_codes(other, theirs)
            else:
                alike = own.labels.keys() == theirs.labels.keys()
            if not alike:
                raise _two_codings(column, other)


def _keeps_codes(column: Column, read: Ordered) -> bool:
    return np.array_equal(read.values, column.to_numbers(), equal_nan=True)


def _two_codings(bare: Column, other: Column) -> InputError:
    return bare.error(
        f"it holds bare numbers, but {quoted(other.name)} has words or labels, so their ratings cannot be "
        "matched. Code and label all raters alike."
    )
