"""Columns of numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from crimetrics.arrays import Bools, Floats
from crimetrics.data.column import Column
from crimetrics.data.declaring import missing_entry, typed
from crimetrics.data.roles.codes import detached, heaped_nines, labelled_unknown
from crimetrics.data.text import TWO_READINGS, listed, quoted
from crimetrics.errors import Fix, InputError

# Any other option may take categories, among which "Unknown" is one more.
_RATED = ("items", "score", "raters", "outcome")
_NUMBERED = ("predictors", "covariates", "control_covariates", "block", "time", "followed", "start")


def as_numbers(column: Column) -> Floats:
    """Each row's number; NaN where it is missing."""
    refuse_non_numbers(column)
    refuse_undeclared_codes(column)
    return column.to_numbers()


def refuse_non_numbers(column: Column) -> None:
    words = ~np.isfinite(column.numbers)
    if not words.any():
        return
    unclear = words & np.asarray(column.texts.str.fullmatch(TWO_READINGS))
    if unclear.any():
        raise column.error(
            "the mark is ambiguous: it could separate thousands or decimals. Write the numbers without a "
            "thousands separator and with a decimal point in a comma-separated file, or save them as Excel.",
            column.per_row(unclear, False),
        )
    raise stray_error(column, words, "this is not a finite number. Correct it")


def refuse_undeclared_codes(column: Column, *, categorical: bool = False) -> None:
    """Names the probable codes for "missing" here, and with them those in the other columns in use."""
    suspect = undeclared_codes(column, categorical=categorical)
    if not suspect.any():
        return
    if (suspect & labelled_unknown(column)).any():
        reason = "is labelled as unknown"
    elif (suspect & ~heaped_nines(column)).any() or (suspect & detached(column)).any():
        reason = "stands far apart from the column's other values"
    else:
        reason = "is far more common than its neighbours"
    found = _codes_in_use(column, suspect)
    declare = _declaration(column, found)
    # Among words, "none" could name an answer.
    in_words = {other.name for _, other in column.in_use if not other.is_numeric} - {column.name}
    real = {name: ("none",) for name in found if name not in in_words}
    keep = Fix("They are real values", "missing", missing_entry(column, real))
    raise column.error(
        f"this {reason}, like a code for a missing value.{_overview(found)} If missing is meant, add "
        f"--missing {typed(declare.value)}; for real values, add --missing {typed(keep.value)}.",
        column.per_row(suspect, False),
        [declare, keep],
    )


def undeclared_codes(column: Column, *, categorical: bool = False) -> Bools:
    """Which distinct values probably mean "missing". Among categories, one with a label is a category."""
    if column.codes_settled:
        return np.zeros(len(column.numbers), dtype=bool)
    if categorical:
        return detached(column) & np.array(
            [text not in column.value_labels.values() for text in column.shown]
        )
    found = labelled_unknown(column)
    rest = column.blank(found)
    found[~found] = detached(rest) | heaped_nines(rest)
    return found


def stray_error(column: Column, strays: Bools, problem: str, fixes: Sequence[Fix] = ()) -> InputError:
    """An error about some distinct values, which offers to take them as missing if they are few."""
    codes = undeclared_codes(column)
    if (strays & ~codes).sum() > 5:
        return column.error(f"{problem}.", column.per_row(strays, False), fixes)
    # A slip is one column's own affair, but a code is usually the whole file's.
    if (strays & codes).any():
        found = _codes_in_use(column, strays | codes)
    else:
        found = {column.name: _texts(column, strays)}
    declare = _declaration(column, found)
    overview = _overview(found) if len(found) > 1 else ""
    return column.error(
        f"{problem}.{overview} If it means that the value is missing, add --missing {typed(declare.value)}.",
        column.per_row(strays, False),
        [declare, *fixes],
    )


def _texts(column: Column, values: Bools) -> tuple[str, ...]:
    places = np.flatnonzero(values)
    return tuple(
        dict.fromkeys(column.code_text(int(at)) for at in places[np.argsort(column.numbers[places])])
    )


def _declaration(column: Column, found: Mapping[str, Sequence[str]]) -> Fix:
    codes = ",".join(dict.fromkeys(code for own in found.values() for code in own))
    where = f" in {len(found):,} columns" if len(found) > 1 else ""
    return Fix(f"Treat {quoted(codes)} as missing{where}", "missing", missing_entry(column, found))


def _codes_in_use(column: Column, suspect: Bools) -> dict[str, tuple[str, ...]]:
    """The probable codes of each column in use, among the rows that are left."""
    found = {column.name: _texts(column, suspect)}
    for _, other in column.in_use:
        if other.name in found or other.option not in (*_RATED, *_NUMBERED, column.option):
            continue
        other = other.take(np.isin(other.rows, column.rows))
        amounts = other.is_numeric or other.counts[other.words].sum() < other.counts.sum() / 2
        alike = other.option == column.option == "derive" and other.value_labels == column.value_labels
        rated = other.option in _RATED or (alike and other.is_labelled)
        if rated or (amounts and not other.nominal):
            codes = undeclared_codes(other, categorical=other.is_labelled and not rated)
            if codes.any():
                found[other.name] = _texts(other, codes)
    return found


def _overview(found: Mapping[str, Sequence[str]]) -> str:
    names: dict[tuple[str, ...], list[str]] = {}
    for name, codes in found.items():
        names.setdefault(tuple(codes), []).append(name)
    if sum(map(len, found.values())) == 1:
        return ""
    parts = [f"{', '.join(codes)} in {listed(own, most=30)}" for codes, own in names.items()]
    return f" The probable codes are {'; '.join(parts)}."
