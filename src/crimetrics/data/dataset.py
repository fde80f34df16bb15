"""The columns that an analysis asked for, and the rows that it uses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from crimetrics.arrays import Bools
from crimetrics.data.column import Column
from crimetrics.data.filters import Filter
from crimetrics.data.sample import Sample
from crimetrics.data.terms import Term
from crimetrics.data.text import flag, listed, quoted
from crimetrics.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    sample: Sample
    columns: Mapping[str, tuple[Column, ...]]
    """The columns of each option that was given."""
    terms: Mapping[str, tuple[Term, ...]] = field(default_factory=dict)
    """The terms of each formula that was given."""
    filters: Mapping[str, tuple[Filter, ...]] = field(default_factory=dict)
    """The conditions of each option in `load`'s `deferred`, for the command to apply."""
    blocks: tuple[tuple[Term, ...], ...] = ()
    """The terms of each entry in `load`'s `predictors`. `terms` has them all together."""

    @property
    def n(self) -> int:
        return self.sample.rows_used

    def many(self, option: str) -> list[Column]:
        return list(self.columns.get(option, ()))

    def optional(self, option: str) -> Column | None:
        columns = self.many(option)
        if len(columns) > 1:
            names = listed(column.name for column in columns)
            raise InputError(f"{flag(option)} takes one column, but names {names}. Choose one.", option)
        return columns[0] if columns else None

    def one(self, option: str) -> Column:
        column = self.optional(option)
        if column is None:
            raise InputError(f"{flag(option)} is needed. Name a column of {self.sample.name}.", option)
        return column

    def refuse_second_role(self, option: str, others: Iterable[str]) -> None:
        """Refuse a column of `option` that one of the other options names too."""
        names = {column.name for column in self.many(option)}
        for other in others:
            if name := next((column.name for column in self.many(other) if column.name in names), None):
                problem = f"{quoted(name)} is both {flag(other)} and in {flag(option)}."
                raise InputError(f"{problem} Take it out of {flag(option)}.", option)

    def drop(self, mask: Bools, reason: str) -> "Dataset":
        """Leave out the marked rows, and count them under `reason`."""
        keep = ~np.asarray(mask, dtype=bool)
        if keep.all():
            return self
        counts = dict(self.sample.left_out)
        counts[reason] = counts.get(reason, 0) + int((~keep).sum())
        if not keep.any():
            reasons = "; ".join(f"{why}: {rows:,}" for why, rows in counts.items())
            raise InputError(f"No row of {self.sample.name} is left to analyse ({reasons}).", "data")
        return replace(
            self,
            sample=replace(self.sample, left_out=tuple(counts.items())),
            columns={
                option: tuple(column.take(keep) for column in columns)
                for option, columns in self.columns.items()
            },
        )
