"""Columns that sort people into kinds, into groups, or apart from one another."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats, Ints
from crimetrics.data import limits
from crimetrics.data.column import Column
from crimetrics.data.disclosure import SMALLEST_GROUP
from crimetrics.data.roles.scales import scale_numbers, scale_of
from crimetrics.data.text import caseless

MISSING_GROUP, SMALL_GROUPS = "(missing)", "(small groups)"
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|identifier|ssn|uuid|pid|caseid)([\W_].*)?)|.*[a-z](ID|Id)"
    r"|(?i:(person|subject|case|participant|respondent|offender|client|inmate)[\W_]?(id|nr|no|number)?)"
)
_SHORTENED_BY_EXCEL = r"[1-9](?:[.,][0-9]{1,5})?E\+[12][0-9]"


@dataclass(frozen=True, eq=False)
class Categories:
    codes: Ints
    """Each row's place in `labels`, or -1 where it is missing."""
    labels: tuple[str, ...]

    def sorted_by(self, steps: Sequence[float]) -> "Categories":
        """In the order of a number for each label."""
        order = np.argsort(steps, kind="stable")
        return Categories(
            np.append(np.argsort(order), -1)[self.codes], tuple(self.labels[at] for at in order)
        )


def as_categories(column: Column) -> Categories:
    labels, level = merged_levels(column)
    return Categories(column.per_row(level, -1), labels)


def merged_levels(column: Column) -> tuple[tuple[str, ...], Ints]:
    """The levels in a fixed order, each in its commonest spelling, and each distinct value's level."""
    keys = [caseless(text) for text in column.shown]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[str, tuple[float, float, str]] = {}
    declared = {caseless(label): place for place, label in enumerate(column.order)}
    for index, key in enumerate(keys):
        spellings[key][column.shown[index]] += column.counts[index]
        number = column.numbers[index]
        place = (
            declared.get(key, 0),
            np.inf if np.isnan(number) else number,
            caseless(column.code_text(index)),
        )
        places[key] = min(place, places.get(key, place))
    ranks = {key: rank for rank, key in enumerate(sorted(places, key=places.__getitem__))}
    labels = tuple(max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in ranks)
    return labels, np.array([ranks[key] for key in keys], dtype=int)


def limited_categories(column: Column, most: int) -> Categories:
    refuse_identifier(column)
    # Spellings merge, but never so many that a column with far more values could come under the limit.
    categories = as_categories(column) if len(column.numbers) <= 20 * most else None
    if categories is None or len(categories.labels) > most:
        raise column.error(f"it has more than {most} different values, the limit. Merge them into fewer.")
    return categories


def as_groups(column: Column, clusters: Ints | None = None) -> Categories:
    """Groups to report on. Missing is a group. Groups of under ten people form one of their own.

    If even that is too small, its rows are in no group, and their code is the number of groups.
    """
    found = limited_categories(column, limits.MAX_GROUPS)
    if not (column.order or column.is_labelled):
        found = _in_order_of_scale(found)
    labels = (*found.labels, MISSING_GROUP)
    level = np.where(found.codes < 0, len(found.labels), found.codes)
    people = pd.Series(np.arange(len(level)) if clusters is None else clusters)
    sizes = people.groupby(level).nunique()
    large = sizes.index[sizes >= SMALLEST_GROUP].to_numpy()
    group = np.full(len(labels), len(large))
    group[large] = np.arange(len(large))
    codes = group[level]
    pooled = [SMALL_GROUPS] if people[codes == len(large)].nunique() >= SMALLEST_GROUP else []
    return Categories(codes, (*(labels[at] for at in large), *pooled))


def _in_order_of_scale(found: Categories) -> Categories:
    """Risk bands and the like run from low to high, and not by the alphabet."""
    words = [caseless(label) for label in found.labels]
    if len(words) < 3 or (scale := scale_of(words)) is None:
        return found
    steps = scale_numbers(scale, words)
    return found.sorted_by([steps[word] for word in words])


def as_ids(column: Column) -> Ints:
    """Numbers from 0 up, equal for the rows of one person."""
    if column.missing.any():
        raise column.error("every row needs an identifier. Fill it in, or delete the row.", column.missing)
    shortened = column.counts > 1
    shortened[shortened] = column.texts[shortened].str.fullmatch(_SHORTENED_BY_EXCEL)
    if shortened.any():
        raise column.error(
            "Excel has shortened these long identifiers, so different people may now share one. "
            "Export the data again, with this column formatted as text.",
            column.per_row(shortened, False),
        )
    _, person = np.unique(column.numbers, return_inverse=True)
    if column.is_numeric and person.max(initial=-1) + 1 == len(person):
        return person[column.codes]
    # Only what a number would lose tells two texts of the same number apart: 007 from 7, but not 7.0.
    texts = column.texts.str.replace(r"^-?(0|[1-9][0-9]{0,14})([.,]0+)?$", "", regex=True)
    return value_ranks(column.numbers, texts)[column.codes]


def value_ranks(numbers: Floats, texts: pd.Index) -> Ints:
    """Each value's place from 0 up, by its number and then by its text in any letter case."""
    text_ranks, _ = pd.factorize(texts.str.lower(), sort=True)
    number_ranks, _ = pd.factorize(numbers, sort=True, use_na_sentinel=False)
    return np.unique(number_ranks * len(texts) + text_ranks, return_inverse=True)[1]


def is_identifier(column: Column) -> bool:
    rows, distinct = int(column.counts.sum()), len(column.numbers)
    if distinct < 20 or (column.is_numeric and (column.numbers != np.round(column.numbers)).any()):
        return False
    if _ID_NAME.fullmatch(column.name) and distinct > rows / 5:
        return True
    if not column.is_numeric:
        return bool(column.words.mean() > 0.5 and distinct > 0.8 * rows)
    # Incomes can all differ too, but they neither fill their range nor all have one length.
    low, high = column.numbers.min(), column.numbers.max()
    fills_range = high - low < (2 if distinct >= 50 else 1) * distinct
    one_length = 1e6 <= low <= high < np.inf and int(np.log10(low)) == int(np.log10(high))
    return bool(distinct > 0.95 * rows and (fills_range or one_length))


def refuse_identifier(column: Column) -> None:
    if is_identifier(column):
        raise column.error(
            f"it looks like an identifier, with {len(column.numbers):,} different values in "
            f"{len(column):,} rows, and says nothing about other people. Leave it out, or give it as --id."
        )
