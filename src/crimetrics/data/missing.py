"""The option --missing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crimetrics.data.column import Column
from crimetrics.data.declaring import missing_entry, typed
from crimetrics.data.names import Header
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles.codes import among_real_values
from crimetrics.data.text import caseless, listed
from crimetrics.data.typed import comma_separated, entries, unbracketed
from crimetrics.errors import Fix

MissingSpec = str | float | Iterable[str | float] | Mapping[str, Any] | None

# Person 99 exists, and a pattern of answers can be given 9 times, whatever 9 means in a rating.
_NEVER_CODED = ("id", "cluster", "freq")
_REAL = "not "


@dataclass(frozen=True)
class MissingCodes:
    everywhere: tuple[str, ...]
    by_position: Mapping[int, tuple[str, ...]]
    derived: range = range(0)
    """The positions of derived columns. A total of 9 is real, whatever 9 means in its items."""

    @classmethod
    def parse(cls, spec: MissingSpec, header: Header) -> "MissingCodes":
        """In "9,age=99,999,score=-1", a code belongs to the last column named before it."""
        everywhere: list[str] = []
        by_position: dict[int, tuple[str, ...]] = {}
        for entry in entries(spec):
            positions = None
            for piece in _pieces(entry, header):
                columns, equals, code = piece.rpartition("=")
                positions = header.select(columns, "missing") if equals else positions
                if positions is None:
                    everywhere.append(unbracketed(code))
                for position in positions or ():
                    by_position[position] = (*by_position.get(position, ()), unbracketed(code))
        return cls(tuple(everywhere), by_position)

    def sparing_derived(self, header: Header) -> "MissingCodes":
        return replace(self, derived=range(len(header.own), len(header.names)))

    def codes_for(self, position: int, option: str = "") -> tuple[str, ...]:
        """The codes that mean "missing" in one column. Its own "not 99" exempts it from a 99 for all."""
        own = [code for code in self.by_position.get(position, ()) if _exempted(code) is None]
        return tuple(code for code in (*self._general(position, option), *own) if caseless(code) != "none")

    def apply(self, column: Column, position: int) -> Column:
        for code in self.codes_for(position, column.option):
            column = column.blank(column.named(code))
        settled = "none" in map(caseless, self.everywhere)
        if "none" in map(caseless, self.by_position.get(position, ())):
            # For a column that holds the word, as Python writes it for no date, the word is meant.
            word = np.isnan(column.numbers) & column.named("none")
            column, settled = column.blank(word), settled or not word.any()
        return replace(column, codes_settled=True) if settled else column

    def apply_together(
        self, read: Mapping[int, Column], chosen: Mapping[str, Sequence[int]]
    ) -> dict[str, tuple[Column, ...]]:
        """Each option's columns, without their codes, and each knowing the others."""
        raw = [(at, replace(read[at], option=option)) for option, places in chosen.items() for at in places]
        self._refuse_blanking_real_values(raw)
        in_use = tuple((at, self.apply(column, at)) for at, column in raw)
        return {
            option: tuple(replace(column, in_use=in_use) for _, column in in_use if column.option == option)
            for option in chosen
        }

    def _general(self, position: int, option: str) -> list[str]:
        exempt = {_exempted(code) for code in self.by_position.get(position, ())}
        if option in _NEVER_CODED or position in self.derived:
            return []
        return [code for code in self.everywhere if _key(code) not in exempt]

    def _refuse_blanking_real_values(self, columns: Sequence[tuple[int, Column]]) -> None:
        """A 99 that is meant for a total would also take away a follow-up of 99 days."""
        if sum(len(column.numbers) > 2 for _, column in columns) < 2:
            return
        doubts: dict[str, tuple[str, ...]] = {}
        for at, column in columns:
            own = set(map(_key, self.by_position.get(at, ())))
            general = [code for code in self._general(at, column.option) if _key(code) not in own]
            for code in general:
                others = np.any([column.named(other) & (other != code) for other in general], axis=0)
                rest = column.blank(others)
                if among_real_values(rest, rest.named(code)):
                    doubts[column.name] = tuple(dict.fromkeys((*doubts.get(column.name, ()), code)))
        if not doubts:
            return
        first = next(replace(each, in_use=tuple(columns)) for _, each in columns if each.name in doubts)
        code, *more = doubts[first.name]
        real = missing_entry(first, {name: [_REAL + code for code in own] for name, own in doubts.items()})
        gone = missing_entry(first, doubts)
        elsewhere = f" The same goes for {listed(list(doubts)[1:])}." if len(doubts) > 1 else ""
        raise first.error(
            f"--missing {','.join((code, *more))} applies to every column, but here {code} looks like a real "
            f"value among its neighbours.{elsewhere} If it is real, add --missing {typed(real)}; if it is "
            f"missing here too, add --missing {typed(gone)}.",
            first.equals(code),
            [Fix("It is a real value here", "missing", real), Fix("It is missing here too", "missing", gone)],
            "missing",
        )


def _key(code: str) -> str | float:
    """The form in which 99 and 99.0 are equal."""
    number = parse_number(code)
    return caseless(code) if np.isnan(number) else number


def _exempted(code: str) -> float | None:
    """99 for "not 99". "Not assessed" is a code like any other."""
    number = parse_number(code[len(_REAL) :]) if caseless(code).startswith(_REAL) else np.nan
    return None if np.isnan(number) else number


def _pieces(entry: str, header: Header) -> list[str]:
    """Split at commas, except those in a list of columns, as in "a,b=9,c,d=99"."""
    pieces: list[str] = []
    for piece in comma_separated(entry):
        if "=" in piece:
            # What follows an earlier "=" is a code, and so is a number, unless it starts the entry.
            start = len(pieces)
            while start and "=" not in pieces[start - 1]:
                start -= 1
            for first in range(start, len(pieces)):
                columns = ",".join([*pieces[first:], piece.rpartition("=")[0]])
                named = first == 0 or np.isnan(parse_number(pieces[first]))
                if named and header.share_found(columns) == 1:
                    piece, pieces = ",".join([*pieces[first:], piece]), pieces[:first]
                    break
        pieces.append(piece)
    return pieces
