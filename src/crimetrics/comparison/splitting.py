"""The rows that --split makes training rows: those that a column marks, or that fail a condition."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.column import Column
from crimetrics.data.comparing import compared
from crimetrics.data.conditions import Comparison, Condition, parse_conditions, with_lists_split
from crimetrics.data.dataset import Dataset
from crimetrics.data.roles import as_binary
from crimetrics.data.sources.opening import open_for
from crimetrics.data.text import caseless, quoted
from crimetrics.errors import InputError
from crimetrics.report.wording import listed

PAIRS = (("test", "train"), ("testing", "training"), ("validation", "training"), ("test", "training"))


@dataclass(frozen=True)
class Splitter:
    text: str
    conditions: tuple[Condition | Comparison, ...] = ()
    """What the test rows meet. With none, the text names a column of train and test."""
    date_order: str | None = None

    @classmethod
    def of(cls, text: str, data: Any, reading: Mapping[str, Any]) -> "Splitter":
        # A column may have a name such as "set (1=train)".
        where = reading.get("sheet"), reading.get("encoding")
        if not re.search("[<>=≤≥]", str(text)) or text in open_for(data, [text], *where).header:
            return cls(text)
        try:
            return cls(text, tuple(parse_conditions(text)), reading.get("date_order"))
        except InputError as error:
            raise InputError(
                f"Cannot read --split {quoted(text)}. Name a column of train and test, or say which are the "
                "test rows, as in year>=2014 or region=North.",
                "split",
            ) from error

    @property
    def columns(self) -> str | list[str]:
        return list({caseless(each.name): each.name for each in self.conditions}.values()) or self.text

    @property
    def is_ordered(self) -> bool:
        """Whether it compares, as a split in time does."""
        return any(isinstance(each, Comparison) for each in self.conditions)

    def training(self, dataset: Dataset) -> Bools:
        """For rows that have a value in each of its columns."""
        for column in dataset.many("split"):
            if column.name == dataset.one("outcome").name:
                raise column.error("it is the outcome, so it cannot also be --split.")
            if any(column.name == time.name for time in dataset.many("time")):
                raise column.error("it is the time at risk, which depends on the outcome. Split by another.")
        if not self.conditions:
            return _marked(dataset.one("split"))
        columns = dict(zip(map(caseless, self.columns), dataset.many("split"), strict=True))
        test = np.all([self._holds(each, columns[caseless(each.name)]) for each in self.conditions], axis=0)
        if test.all() or not test.any():
            raise InputError(
                f"{'All' if test.all() else 'None'} of the {len(test):,} rows that can be used meet --split "
                f"{quoted(self.text)}, which leaves no {'training' if test.all() else 'test'} rows. Choose "
                "another value.",
                "split",
            )
        return np.asarray(~test)

    def _holds(self, condition: Condition | Comparison, column: Column) -> Bools:
        if isinstance(condition, Condition):
            return with_lists_split(condition, column).holds(column)
        return compared(column, condition.sign, condition.value, self.date_order) == 1


def _marked(column: Column) -> Bools:
    try:
        return as_binary(column, pairs=PAIRS).values == 1
    except InputError as error:
        raise column.error(
            "--split needs the two values train and test, or 1 and 0, but it has "
            f"{listed(sorted(column.shown))}. Recode it, say which are the test rows, as in --split "
            f'"{column.name}>=VALUE", or leave out --split to have the rows split at random.'
        ) from error
