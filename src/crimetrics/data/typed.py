"""Reading the numbers and lists that people type in an option, alike in the app and on the command line."""

import math
import re
from collections.abc import Callable, Iterable, Mapping

from crimetrics.data.text import TWO_READINGS, flag, quoted, value_text
from crimetrics.errors import Fix, InputError

_MOST_COMMAS = 12
_BRACKETED = r"\[[^][,]*,[^][]*\]"


def typed_number(
    value: object, option: str, possible: Callable[[float], bool] = lambda number: True
) -> float:
    """A number such as 0.7, 0,7, 70%, 2/3 or 12 500; NaN for anything else.

    2.000 and 1,500 each have two readings. They are asked about, unless only one is `possible`.
    """
    text = str(value).strip()
    if not isinstance(value, str):
        return _plain(text)
    if "/" in text:
        above, below = (typed_number(part, option) for part in text.split("/", 1))
        return above / below if below else math.nan
    if re.fullmatch(TWO_READINGS, text):
        small, large = float(text.replace(",", ".")), float(re.sub("[.,]", "", text))
        if possible(small) and possible(large):
            readings = unambiguous(large), unambiguous(small)
            raise InputError(
                f"In {flag(option)}, {quoted(text)} could mean {' or '.join(readings)}. Write one of those.",
                option,
                [Fix(f"I mean {reading}", option, reading) for reading in readings],
            )
        return large if possible(large) else small
    if math.isnan(number := _plain(text)):
        # This loads pandas, which plain numbers need not wait for.
        from crimetrics.data.numerals import parse_number

        return parse_number(text)
    return number


def typed_amount(text: str, option: str, largest: float = math.inf) -> float:
    """A number within an option's text, on a scale whose values go up to `largest` in size.

    1.125 is taken as it stands where 1125 would be far off that scale.
    """
    try:
        return typed_number(text, option, lambda number: "," in text or abs(number) < max(1000, 10 * largest))
    except InputError as error:
        # A fix would take the place of the whole text.
        raise InputError(str(error), option) from None


def typed_list(value: object, is_whole: Callable[[str], bool] = lambda text: False) -> list[object]:
    """The members of a list. A comma separates them, except in one that `is_whole`, or as in [No, never]."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) else [value]
    pieces, members = comma_separated(value), list[object]()
    while pieces:
        runs = range(min(len(pieces), _MOST_COMMAS), 1, -1)
        length = next((k for k in runs if is_whole(",".join(pieces[:k]).strip())), 1)
        members.append(unbracketed(",".join(pieces[:length])))
        del pieces[:length]
    return members


def entries(spec: object) -> list[str]:
    """A repeatable option's values as text. A mapping gives NAME=VALUE for each of a name's values."""
    if spec is None:
        return []
    if isinstance(spec, Mapping):
        return [f"{name}={value}" for name, values in spec.items() for value in entries(values)]
    if isinstance(spec, Iterable) and not isinstance(spec, str):
        return [value_text(entry) for entry in spec]
    return [value_text(spec)]


def comma_separated(text: str) -> list[str]:
    """The text between the commas that are not in a bracketed member, with any brackets still on."""
    pieces, start = [], 0
    for match in re.finditer(rf"(?:^|(?<=[,=]))\s*{_BRACKETED}(?=\s*(?:,|$))|(,)", text):
        if match[1]:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [*pieces, text[start:]]


def bracketed(member: str) -> str:
    """As it must be typed in a list."""
    return f"[{member}]" if "," in member else member


def unbracketed(member: str) -> str:
    member = member.strip()
    return member[1:-1] if re.fullmatch(_BRACKETED, member) else member


def unambiguous(number: float) -> str:
    """A text that `typed_number` reads back as this number without asking."""
    text = repr(number).removesuffix(".0")
    return f"{text}0" if re.fullmatch(TWO_READINGS, text) else text


def _plain(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan
