"""What a cell's text carries besides its value, in formats that have no other place for it.

`[2] Theft` is a code with its label, as R's haven shows them, and `[2]` a code that is no quantity.
`[1 of 3] low` is a level of an ordered category. An apostrophe keeps a spreadsheet from running `'=1+1`,
and keeps `'1.234` from being read as a decimal where its source left open whether it is thousands.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from crimetrics.data import limits
from crimetrics.data.column import Column
from crimetrics.data.numerals import matches, parse_numbers
from crimetrics.data.text import TWO_READINGS

LEFT_OPEN = f"'{TWO_READINGS}"
_FORMULA = r"\s*[=+\-@].|[\t\r]"
_SIGNED_NUMBER = r"\s*[+-][0-9.,]+(?:[eE][+-]?[0-9]+)?%?\s*"
_CODE = re.compile(r"\[(.+?)\](?: (.+))?")
_RANK = re.compile(r"\[([1-9][0-9]{0,5}) of ([1-9][0-9]{0,5})\] (.+)")


def guarded(texts: pd.Series) -> pd.Series:
    """The texts, with an apostrophe before any that a spreadsheet would run as a formula."""
    # Patterns are slow, and in most columns every text starts with a letter or a digit.
    if all(start.isalnum() for start in texts.str.slice(0, 1).dropna().unique() if start):
        return texts
    runs = ~matches(texts.fillna(""), f"|{_SIGNED_NUMBER}")
    runs[runs] = texts[runs].str.match(_FORMULA)
    return texts.mask(runs, "'" + texts) if runs.any() else texts


def unguarded_text(text: str) -> str:
    is_guarded = text.startswith("'") and (re.match(_FORMULA, text[1:]) or re.fullmatch(LEFT_OPEN, text))
    return text[1:] if is_guarded else text


def code_mark(code: str, label: str = "") -> str:
    return f"[{code}] {label}".rstrip()


def rank_mark(rank: int, levels: int, label: str) -> str:
    return f"[{rank} of {levels}] {label}"


def is_whole_mark(label: str) -> bool:
    """Whether a value label is a mark that needs no code beside it: `[1 of 3] low` or `[20]`."""
    return bool(_RANK.fullmatch(label) or re.fullmatch(r"\[[-0-9.,]+\]", label))


def with_marks_read(column: Column) -> Column:
    """The column with the labels or the order that its marks state. Stray brackets are left as text."""
    in_labels = any(label.startswith("[") for label in column.value_labels.values())
    if not in_labels and (column.is_numeric or not column.texts.str.startswith("[").any()):
        return column
    return (
        _ranked(column) or (None if column.value_labels else _labelled(column)) or _nominal(column) or column
    )


def _ranked(column: Column) -> Column | None:
    marks = [mark for mark in map(_RANK.fullmatch, column.shown) if mark]
    sizes = {int(mark[2]) for mark in marks}
    if len(marks) < len(column.numbers) or len(sizes) != 1 or max(sizes) > limits.MAX_CATEGORIES:
        return None
    declared = filter(None, map(_RANK.fullmatch, column.value_labels.values()))
    levels = {int(mark[1]): mark[3] for mark in (*declared, *marks)}
    # A level that no row has still keeps its neighbours apart.
    order = tuple(levels.get(rank, f"level {rank}") for rank in range(1, max(sizes) + 1))
    return replace(_with_values(column, [mark[3] for mark in marks]), order=order, nominal=False)


def _labelled(column: Column) -> Column | None:
    marks = [_CODE.fullmatch(text) for text in column.shown]
    unmarked = np.array([mark is None for mark in marks])
    labels = {at: mark[2] for at, mark in enumerate(marks) if mark and mark[2]}
    if not labels or np.isnan(column.numbers[unmarked]).any():
        return None
    codes = [mark[1] if mark else text for mark, text in zip(marks, column.shown, strict=True)]
    coded = _with_values(column, codes)
    by_code = {coded.code_text(at): label for at, label in labels.items()}
    one_label_each = all(by_code[coded.code_text(at)] == label for at, label in labels.items())
    # "[18-25] years" and "[26-35] years" are two values, not two codes for one label.
    told_apart = coded.is_numeric or len(set(by_code.values())) == len(by_code)
    return replace(coded, value_labels=by_code, nominal=False) if one_label_each and told_apart else None


def _nominal(column: Column) -> Column | None:
    codes = [mark[1] for mark in map(_CODE.fullmatch, column.shown) if mark and not mark[2]]
    if len(codes) < len(column.numbers):
        return None
    coded = replace(_with_values(column, codes), nominal=True)
    return coded if not np.isnan(coded.numbers).all() else None


def _with_values(column: Column, values: list[str]) -> Column:
    texts = pd.Index(values, dtype="str")
    return replace(column, numbers=parse_numbers(texts), texts=texts, value_labels={})
