"""Finding each record's person, and noticing identifiers that were written in two ways."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimetrics.arrays import Bools, Ints
from crimetrics.data.column import Column
from crimetrics.data.text import listed, number_text
from crimetrics.errors import Fix
from crimetrics.report.wording import counted

MANY = 0.05
"""The share of identifiers that may fail to match. Fewer than FEW always may, unless they are most."""
FEW = 5
_EXACT_NUMBERS = 1e15


@dataclass(frozen=True, eq=False)
class Match:
    people: Ints
    """Each record's person, or -1."""
    unmatched_ids: int
    notes: list[str]


def match(records: Column, people: Column, person: Ints, wider: bool, made_here: bool) -> Match:
    """`person` numbers the rows of `people`. If `wider`, the records are said to cover others too.

    If `made_here`, the people are our own output, which may have left some out.
    """
    of_value = np.empty(len(people.numbers), dtype=int)
    of_value[people.codes] = person
    found, notes = _places(records, people, of_value), []
    unmatched = found < 0
    if unmatched.any():
        alike = _look_alikes(records, people, unmatched)
        if is_many(int(alike.sum()), min(len(found), len(of_value))):
            raise records.error(
                f"{counted(int(alike.sum()), 'identifier')} would match {people.source} but for spaces, "
                "punctuation or leading zeros. Write them in the same way in both tables.",
                records.per_row(alike, False),
            )
        if alike.any():
            notes.append(
                f"Of the identifiers that do not match, {alike.sum():,} would but for spaces, punctuation "
                "or leading zeros. Check them."
            )
    expected = wider or (made_here and not unmatched.all())
    blank = int(records.missing.sum())
    if is_many(blank, len(records)):
        raise records.error("these records belong to nobody. Fill in their identifiers.", records.missing)
    if not expected and is_many(int(unmatched.sum()), len(found)):
        examples = listed(people.code_text(at) for at in range(min(len(of_value), 3)))
        raise records.error(
            f"{unmatched.sum():,} of its {len(found):,} identifiers are not in {people.source}, which has "
            f"the likes of {examples}. If they are the same people, their offences would be lost: write "
            "them in the same way. If the records cover other people too, add --wider-records.",
            records.per_row(unmatched, False),
            [Fix("The records cover other people too", "wider_records", "on")],
        )
    return Match(records.per_row(found, -1), int(unmatched.sum()), notes)


def is_many(count: int, of: int) -> bool:
    return count > of / 2 or (count >= FEW and count > MANY * of)


def _places(records: Column, people: Column, person: Ints) -> Ints:
    """For each distinct identifier of the records, its person or -1.

    One program keeps 007 and another writes 7, so leading zeros count only where they tell two people apart.
    """
    if all(each.is_numeric and (np.abs(each.numbers) < _EXACT_NUMBERS).all() for each in (records, people)):
        order, listed_order = np.argsort(records.numbers), np.argsort(people.numbers)
        numbers, listed_numbers = records.numbers[order], people.numbers[listed_order]
        if np.diff(numbers).all() and np.diff(listed_numbers).all():
            at = np.searchsorted(listed_numbers, numbers).clip(max=len(listed_numbers) - 1)
            found = np.empty(len(numbers), dtype=int)
            found[order] = np.where(listed_numbers[at] == numbers, person[listed_order[at]], -1)
            return found
    own, known = _keys(records), _keys(people)
    found = _looked_up(own, known, person)
    if (found >= 0).all():
        return found
    bare_own, bare_known = (keys.str.replace(r"^0+([0-9]+)$", r"\1", regex=True) for keys in (own, known))
    if bare_own.nunique() == own.nunique() and bare_known.nunique() == known.nunique():
        return _looked_up(bare_own, bare_known, person)
    return found


def _looked_up(own: pd.Index, known: pd.Index, person: Ints) -> Ints:
    codes, distinct = pd.factorize(known.append(own))
    by_code = np.full(len(distinct), -1)
    by_code[codes[: len(known)]] = person
    return by_code[codes[len(known) :]]


def _keys(column: Column) -> pd.Index:
    """Each distinct value as text, in which 7, 7.0 and a stored 7 are equal."""
    texts = column.texts
    if (stored := np.asarray(texts == "")).any():
        spelt = texts.to_numpy(object, copy=True)
        spelt[stored] = [number_text(number) for number in column.numbers[stored]]
        texts = pd.Index(spelt, dtype="str")
    return texts.str.lower().str.replace(r"^([0-9]+)[.,]0+$", r"\1", regex=True)


def _look_alikes(records: Column, people: Column, unmatched: Bools) -> Bools:
    # With \s or \D in a pattern, pandas would match in Python, which is five times slower.
    own, known = (
        keys.str.replace("[ \t\xa0./_-]", "", regex=True).str.replace("^([^0-9]*)0+", r"\1", regex=True)
        for keys in (_keys(records)[unmatched], _keys(people))
    )
    alike = unmatched.copy()
    alike[unmatched] = _looked_up(own, known, np.zeros(len(known), dtype=int)) == 0
    return alike
