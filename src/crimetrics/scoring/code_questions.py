"""Asking what a file's values stand for, where they could be matched with the study's in several ways."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from crimetrics.data.column import Column
from crimetrics.data.declaring import typed
from crimetrics.data.roles.direction import labelled_steps
from crimetrics.data.roles.scales import gist, scale_numbers, scale_of
from crimetrics.data.text import listed, number_text, quoted
from crimetrics.errors import Fix, InputError
from crimetrics.scoring.coding import Coding, numbers_of
from crimetrics.scoring.recoding import OPTION, SAME, key, pairs_text

FEWEST_SHIFTED = 2
"""Rows with a code just past the study's, where none has the code at the other end."""


def refuse_open_codings(pairs: Iterable[tuple[Coding, Column]], are_items: bool) -> None:
    """`are_items` says that inputs with the same levels are one checklist's, and so are written alike."""
    alike: dict[object, list[tuple[Coding, Column]]] = {}
    for coding, column in pairs:
        written = (
            coding.input.kind,
            tuple(coding.levels),
            coding.input.codes,
            tuple(column.value_labels.items()),
        )
        alike.setdefault(written, []).append((coding, column))
    for members in alike.values():
        coding, columns = members[0][0], [column for _, column in members]
        if unclear := [column for column in columns if coding.is_open(column)]:
            first = _values_in_order(unclear[:1])
            raise _question(coding, [c for c in unclear if are_items or _values_in_order([c]) == first])
        bare = [column for column in columns if not column.is_labelled]
        if bare and are_items and (shift := coding.shift(bare, FEWEST_SHIFTED)):
            raise _question(coding, bare, shift)
        # One item among rightly coded ones, or a number that may be a count, takes more evidence.
        fewest = FEWEST_SHIFTED + 1 if are_items or coding.input.kind == "number" else FEWEST_SHIFTED
        shifts = [coding.shift([column], fewest) for column in bare]
        if shift := next(filter(None, shifts), 0):
            raise _question(coding, [c for c, own in zip(bare, shifts, strict=True) if own == shift], shift)


def _question(coding: Coding, columns: Sequence[Column], shift: int = 0) -> InputError:
    """Asks what the values of these columns, which are written alike, stand for."""
    theirs = _values_in_order(columns)
    offers = list(_offers(coding, theirs, columns[0], shift))
    names = ",".join(column.name for column in columns)
    fixes = [
        Fix("; ".join(f"{a} is {quoted(b)}" for a, b in pairs), OPTION, f"{names}={pairs_text(pairs)}")
        for pairs in offers
    ]
    if shift or coding.is_ambiguous:
        fixes.append(Fix("They are written as in the study", OPTION, f"{names}={SAME}"))
    example = f"{names}={pairs_text([(theirs[0], next(iter(coding.levels)))])},..."
    advice = " or ".join(f"--codes {typed(value)}" for value in [fix.value for fix in fixes] or [example])
    labels = columns[0].value_labels
    found = listed(f"{value} = {labels[value]}" if value in labels else value for value in theirs)
    codes = coding.input.codes or coding.levels
    study = listed(
        c if c == level else f"{c} = {level}" for c, level in zip(codes, coding.levels, strict=True)
    )
    others = f" The same goes for {listed(column.name for column in columns[1:])}." if columns[1:] else ""
    return columns[0].error(
        f"its values are {found}, where the study had {study}.{others} Say what each stands for, with "
        f"{advice}.",
        fixes=fixes,
        option=OPTION,
    )


def _offers(coding: Coding, theirs: list[str], column: Column, shift: int) -> Iterator[list[tuple[str, str]]]:
    levels = (
        list(coding.numerals.values()) if len(coding.numerals) == len(coding.levels) else list(coding.levels)
    )
    if shift and len(coding.numerals) == len(levels):
        theirs = [number_text(code + shift) for code in coding.numerals]
    elif coding.is_ambiguous and not column.value_labels:
        yield [(number_text(code), level) for code, level in coding.numerals.items()]
        return
    elif column.is_numeric and theirs[0] in ("0", "1"):
        counted = [str(int(theirs[0]) + step) for step in range(len(levels))]
        theirs = counted if set(theirs) <= set(counted) else theirs
    if len(theirs) == len(levels) and (coding.input.kind != "category" or len(levels) == 2 or shift):
        yield list(zip(theirs, levels, strict=True))
        if len(levels) == 2 or not shift:
            yield list(zip(theirs, reversed(levels), strict=True))


def _values_in_order(columns: Sequence[Column]) -> list[str]:
    """Numbers by size, and words by their scale if they have one."""
    if steps := labelled_steps(columns[0]):
        return [number_text(code) for code in steps]
    texts = {key(text): text for c in columns for text in map(c.code_text, range(len(c.numbers)))}.values()
    if (scale := scale_of(map(gist, texts))) is not None:
        ranks = scale_numbers(scale, [gist(text) for text in texts])
        return sorted(texts, key=lambda text: ranks[gist(text)])
    order = np.nan_to_num(numbers_of(texts), nan=np.inf).tolist()
    return [text for _, text in sorted(zip(order, texts, strict=True))]
