"""The options --cutoff and --bands: values on the scale of one score or of all."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from crimetrics.data.column import Column
from crimetrics.data.missing import MissingCodes, MissingSpec
from crimetrics.data.names import Header
from crimetrics.data.numerals import parse_number
from crimetrics.data.roles import Ordered
from crimetrics.data.text import caseless, flag, listed, quoted
from crimetrics.data.typed import bracketed, entries, typed_amount, typed_list
from crimetrics.errors import InputError


def level_of(text: str, column: Column, ordered: Ordered) -> float | None:
    """The place on a score's scale of a level's name or a number. A number is no place among words."""
    text = column.value_labels.get(text, text)
    for value, label in ordered.labels.items():
        if caseless(label) == caseless(text):
            return value
    text = re.sub(r"(?i)(?<=\d) ?points?$", "", text)
    # On a scale that runs past 1, "30%" is 30.
    number = parse_number(text.removesuffix("%").strip() if np.nanmax(ordered.values) > 1 else text)
    number, _ = ordered.span(number, number)
    return number if math.isfinite(number) and column.is_numeric else None


def thresholds_by_score(
    spec: MissingSpec, option: str, scales: Mapping[Column, Ordered]
) -> dict[Column, tuple[float, ...]]:
    """In "5,rating=high", a value belongs to the last score named before it, or else to all that it fits."""
    general, own = _split(spec, option, list(scales))
    found = {}
    for column, ordered in scales.items():
        typed = ", ".join(map(bracketed, own.get(column, general)))
        texts = [str(text) for text in typed_list(typed, column.has_text)] if typed else []
        if column.is_numeric:
            texts = _as_meant(texts, option, column)
        values = {value for text in texts if (value := level_of(text, column, ordered)) is not None}
        if values and all(level_of(text, column, ordered) is not None for text in texts):
            found[column] = tuple(sorted(values))
        elif column in own:
            raise _not_on_scale(texts, option, column, ordered)
    if general and found.keys() <= own.keys():
        column = next((each for each in scales if each not in own), next(iter(scales)))
        raise _not_on_scale(general, option, column, scales[column])
    return found


def named_bands(spec: MissingSpec, scores: Sequence[Column]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and starts in "low,moderate=20%,high=50%". Both are empty for any other form."""
    parts = [str(each).partition("=") for entry in entries(spec) for each in typed_list(entry)]
    if len(parts) < 2:
        return (), ()
    names, (first, *starts) = tuple(each[0].strip() for each in parts), [each[2].strip() for each in parts]
    is_score = {caseless(name) for name in names} & {caseless(column.name) for column in scores}
    if is_score or first not in ("", "0", "0%") or not all(starts) or math.isfinite(parse_number(names[0])):
        return (), ()
    return names, tuple(starts)


def _as_meant(texts: list[str], option: str, column: Column) -> list[str]:
    """Asks about a 1.500 that could be either. A cut-off is one number, so its 0,7 is no list."""
    if option == "cutoff" and len(texts) == 2 and texts[0] == "0" and texts[1].isdecimal():
        return [".".join(texts)] if float(texts[1]) > column.largest else texts
    for text in texts:
        typed_amount(text, option, column.largest)
    return texts


def _split(
    spec: MissingSpec, option: str, columns: Sequence[Column]
) -> tuple[tuple[str, ...], dict[Column, tuple[str, ...]]]:
    """The values for all scores and for single ones, written as those of --missing are."""
    names = [column.name for column in columns]
    try:
        values = MissingCodes.parse(spec, Header(names, "--score"))
    except InputError:
        raise InputError(
            f"{flag(option)} names a column that is not a --score. Choose from {listed(names)}.", option
        ) from None
    return values.everywhere, {columns[at]: texts for at, texts in values.by_position.items()}


def _not_on_scale(texts: Sequence[str], option: str, column: Column, ordered: Ordered) -> InputError:
    wanted = (
        "a number"
        if column.is_numeric and not ordered.of_codes
        else f"one of {listed(ordered.labels.values())}"
    )
    return InputError(
        f"{flag(option)} {quoted(','.join(texts))} is not on the scale of {quoted(column.name)}. Give "
        f"{wanted}; to give each score its own, write {flag(option)} COLUMN=VALUE.",
        option,
    )
