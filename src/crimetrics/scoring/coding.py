"""Matching a file's values with the study's. Labels outrank codes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from crimetrics.arrays import Floats
from crimetrics.data.column import Column
from crimetrics.data.encoding import Input
from crimetrics.data.numerals import parse_numbers
from crimetrics.data.roles.direction import direction_of, labelled_steps
from crimetrics.data.roles.scales import NO, YES, gist, is_top_coded, range_numbers, scale_numbers, scale_of
from crimetrics.data.roles.unknown import says_unknown
from crimetrics.data.text import caseless
from crimetrics.scoring.limits import LEAST_COUNT_LIMIT, TAIL_FACTOR
from crimetrics.scoring.recoding import Recoding, key

MOST_STEPS = 10
"""A number that ran over no more whole steps than this may be a rating."""


@dataclass(frozen=True, eq=False)
class Coding:
    """How the study wrote one input."""

    input: Input

    @cached_property
    def levels(self) -> dict[str, float]:
        """Each level's number. A rating that was read as a number has levels too."""
        each = self.input
        if each.kind != "number":
            return dict(zip(each.levels, each.numbers, strict=True))
        is_rating = each.low % 1 == each.high % 1 == 0 and 0 < each.high - each.low <= MOST_STEPS
        steps = range(int(each.low), int(each.high) + 1) if is_rating else ()
        return {str(step): float(step) for step in steps}

    @cached_property
    def names(self) -> dict[str, float]:
        return {caseless(level): number for level, number in self.levels.items()}

    @cached_property
    def codes(self) -> dict[str, float]:
        return dict(zip(map(caseless, self.input.codes), self.input.numbers, strict=True)) or self.names

    @cached_property
    def numerals(self) -> dict[float, str]:
        """The level of each code that is a number, lowest code first."""
        numbered = zip(numbers_of(self.input.codes or self.levels).tolist(), self.levels, strict=True)
        return dict(sorted(pair for pair in numbered if not np.isnan(pair[0])))

    @cached_property
    def has_words(self) -> bool:
        return bool(np.isnan(numbers_of(self.levels)).any())

    @cached_property
    def _gists(self) -> list[str]:
        return [gist(level) for level in self.levels]

    @cached_property
    def is_ambiguous(self) -> bool:
        """Whether one level's name is another's code, as where 1 stands for "0" and 7 for "6 or more"."""
        return any(self.codes.get(name, number) != number for name, number in self.names.items())

    @cached_property
    def top_counts(self) -> range:
        """The counts that a last level such as "6 or more" takes in."""
        if self.input.kind != "ordered" or not self.has_words or range_numbers(self.names) != self.names:
            return range(0)
        if np.isnan(numbers_of(self.levels)[:-1]).any() or not is_top_coded(list(self.names)[-1]):
            return range(0)
        top = int(self.input.high)
        return range(top, max(TAIL_FACTOR * top, LEAST_COUNT_LIMIT) + 1)

    def by_word(self, text: str) -> float | None:
        """The level with this name, or the one on the same step of a scale, as "yes" is for "y"."""
        if (name := caseless(text)) in self.names:
            return self.names[name]
        word, gists = gist(text), self._gists
        if list(self.names) == ["0", "1"] and word in YES | NO:
            return self.names["1" if word in YES else "0"]
        if self.input.kind != "ordered" or (scale := scale_of([word, *gists])) is None:
            return None
        steps = scale_numbers(scale, [word, *gists])
        same = [
            n for other, n in zip(gists, self.levels.values(), strict=True) if steps[other] == steps[word]
        ]
        return same[0] if len(same) == 1 else None

    def meanings(self, column: Column, recoding: Recoding) -> Floats:
        """The level that each of the column's distinct values stands for, or NaN."""
        # Once some numbers are recoded, another cannot be taken to stand for itself.
        renumbered = bool(recoding) and not np.isnan(numbers_of(recoding)).all()
        found = []
        for index, number in enumerate(column.numbers):
            code = column.code_text(index)
            label = column.value_labels.get(code)
            stated = [recoding[text] for text in map(key, (label or code, code)) if text in recoding]
            if stated or (renumbered and not np.isnan(number)):
                found.append(stated[0] if stated else None)
            else:
                found.append(self._meaning(code, label))
        return np.array(found, dtype=float)

    def _meaning(self, code: str, label: str | None) -> float | None:
        if (found := self.by_word(label or code)) is not None:
            return found
        if label is None:
            if caseless(code) in self.codes and not self.is_ambiguous:
                return self.codes[caseless(code)]
            return self.input.high if code.isdecimal() and int(code[:9]) in self.top_counts else None
        # Under another label, a code may mean something else than it did.
        return None if says_unknown(label) else self.names.get(caseless(code))

    def evident_recoding(self, column: Column) -> Recoding | None:
        """Where the column's values show, of themselves, how they are to be read."""
        if column.value_labels or not (self.levels and self.has_words):
            return None
        if self.is_ambiguous:
            found = set(map(caseless, column.shown))
            by_code, by_name = (
                found & (self.codes.keys() - self.names),
                found & (self.names.keys() - self.codes),
            )
            return None if bool(by_code) == bool(by_name) else self.codes if by_code else {}
        no, yes = self.by_word("no"), self.by_word("yes")
        if self.numerals or len(self.levels) != 2 or no is None or yes is None:
            return None
        # A 1 is "yes" beside a 0, but beside a 2 it may be either.
        numbers = set(column.numbers.tolist())
        return {"0": no, "1": yes} if 0 in numbers and 2 not in numbers else None

    def is_open(self, column: Column) -> bool:
        """Whether the column is written in a way that could be matched with the study's in several."""
        if not self.levels or not len(column.numbers):
            return False
        if column.is_labelled:
            return self._labels_are_open(column)
        if self.has_words:
            return column.is_numeric and (self.is_ambiguous or not self.numerals)
        if not column.words.all() or any(self.by_word(text) is not None for text in column.shown):
            return False
        return len(column.numbers) == len(self.levels) or scale_of(map(gist, column.shown)) is not None

    def _labels_are_open(self, column: Column) -> bool:
        matched = [self.by_word(label) is not None for label in column.value_labels.values()]
        if self.has_words:
            return not any(matched)
        theirs, ours = set(labelled_steps(column)), set(self.numerals)
        if not (theirs <= ours or ours <= theirs):
            return sum(matched) < len(theirs)
        # The study's bare codes may have run the same way. An instrument that gives codes points has said so.
        has_points = any(code != self.levels[level] for code, level in self.numerals.items())
        return direction_of(column) == "down" and not has_points

    def shift(self, columns: Sequence[Column], fewest: int) -> int:
        """1 or -1 if bare codes run one higher or lower than the study's, as 1 to 3 do for 0 to 2."""
        if len(self.numerals) < 2:
            return 0
        numbers = np.concatenate([column.numbers for column in columns])
        # A measurement with decimals is no rating, although its range may have whole ends.
        if self.input.kind == "number" and (numbers[np.isfinite(numbers)] % 1).any():
            return 0
        low, high = min(self.numerals), max(self.numerals)
        for step, absent, past in ((1, low, high + 1), (-1, high, low - 1)):
            # A count that goes on past the study's is no rating, and -1 is a code for missing.
            if (
                absent in numbers
                or past < 0
                or (self.input.kind == "number" and (past + step in numbers or len(set(numbers)) < 2))
            ):
                continue
            rows = np.any([column.per_row(column.numbers == past, False) for column in columns], axis=0)
            if rows.sum() >= fewest:
                return step
        return 0


def numbers_of(texts: Iterable[str]) -> Floats:
    return _parsed(tuple(texts))


@lru_cache(maxsize=1024)
def _parsed(texts: tuple[str, ...]) -> Floats:
    return parse_numbers(pd.Index(texts, dtype="str"))
